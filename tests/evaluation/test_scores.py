from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm, pearsonr
from sklearn.gaussian_process.kernels import RBF, Matern

from bayes_petro.evaluation.choice import choose_kernel, compare_kernels
from bayes_petro.evaluation.folds import GAP, outer_folds, scoring_zones
from bayes_petro.evaluation.forecast import LEVELS, Forecast
from bayes_petro.evaluation.loo import leave_out
from bayes_petro.evaluation.scores import HeldOut
from bayes_petro.inference.fit import fit_gp
from bayes_petro.model.spec import ModelSpec, Sampling
from bayes_petro.model.transforms import TargetScale
from bayes_petro.wells.blocks import inner_groups


def normal_forecast(plugs, mean, sd):
    held_out = HeldOut.of(plugs, TargetScale(plugs.target, log=True), [np.ones(len(plugs), dtype=bool)])
    unknown = np.full((len(held_out.zones), 3), np.nan)
    return held_out, Forecast(mean[:, None] + sd * norm.ppf(LEVELS), 10**mean, unknown, unknown, np.zeros(1))


def test_scores_equal_their_closed_forms(make_plugs):
    plugs = make_plugs(2000, target="permeability")
    y, mean = np.log10(plugs.value), 1.1 + plugs.logs[:, 0]
    held_out, forecast = normal_forecast(plugs, mean, 0.4)
    pooled, *wells = held_out.scores(forecast)
    z = (y - mean) / 0.4
    crps = 0.4 * (z * (2 * norm.cdf(z) - 1) + 2 * norm.pdf(z) - 1 / np.sqrt(np.pi))
    assert pooled["crps"] == pytest.approx(crps.mean(), rel=0.005)
    assert pooled["r"] == pytest.approx(pearsonr(mean, y)[0])
    assert pooled["rmse"] == pytest.approx(np.sqrt(np.mean((mean - y) ** 2)))
    assert pooled["bias"] == pytest.approx(np.mean(mean - y))
    assert pooled["coverage80"] == pytest.approx(np.mean(np.abs(z) <= norm.ppf(0.9)))
    assert [row["well"] for row in wells] == ["W0", "W1", "W2"]


def test_censored_scores_reward_the_true_distribution(make_plugs):
    plugs = make_plugs(6000, target="permeability")
    mean = plugs.logs[:, 0]
    truth = 10 ** np.random.default_rng(1).normal(mean, 0.5)
    plugs = replace(plugs, value=np.maximum(truth, 0.5), censored=truth < 0.5)
    scores = {}
    for shift in (-0.15, 0.0, 0.15):
        held_out, forecast = normal_forecast(plugs, mean + shift, 0.5)
        scores[shift] = held_out.scores(forecast)[0]
    assert min(scores, key=lambda shift: scores[shift]["crps"]) == 0.0
    assert scores[0.0]["coverage80"] == pytest.approx(0.8, abs=0.02)


def test_the_bootstrap_resamples_blocks_and_not_plugs(make_plugs):
    plugs = make_plugs(1200, wells=12, target="permeability")
    held_out, _ = normal_forecast(plugs, np.zeros(1200), 1.0)
    by_well = np.random.default_rng(0).normal(size=12)
    means = held_out.resampled_means(np.repeat(by_well, 100)[:, None], seed=0)
    assert means[0, 0] == pytest.approx(by_well.mean())
    assert means[1:].std() == pytest.approx(by_well.std() / np.sqrt(12), rel=0.1)


def test_one_well_is_held_out_in_blocks_with_a_gap(make_plugs):
    plugs = make_plugs(200, wells=1)
    folds = outer_folds(plugs)
    assert (np.sum([fold.test for fold in folds], axis=0) == 1).all()
    for fold in folds:
        assert np.abs(plugs.depth[fold.train, None] - plugs.depth[fold.test]).min() >= GAP
    assert (np.diff(inner_groups(plugs)) >= 0).all()


def test_zones_are_ten_metres_of_one_well_with_ten_plugs(make_plugs):
    plugs = make_plugs(80, wells=2)  # W0 from 2000 to 2011.7 m, W1 from 2012 to 2023.7 m
    assert [len(zone) for zone in scoring_zones(plugs)] == [34, 27, 13]


def test_a_clearly_better_kernel_is_chosen_and_a_close_call_is_named(make_plugs):
    plugs = make_plugs(240, noise=0.0)
    smooth = replace(plugs, value=0.2 + 0.05 * np.sin(2 * plugs.logs[:, 0]) * np.cos(plugs.logs[:, 1]))
    for data, verdict in [(make_plugs(60, noise=1.0), "too close to call"), (smooth, "worse")]:
        fits = [fit_gp(ModelSpec.paper(kernel=kernel), data, Sampling()) for kernel in ("se", "exp")]
        table = compare_kernels(fits, [leave_out(fitted, by_group=True) for fitted in fits], by_group=True)
        assert choose_kernel(fits).name == table["model"][0]
        assert list(table["verdict"]) == ["best", verdict]
        assert table["weight"].sum() == pytest.approx(1)
    assert table["model"][0] == "gp-se"


def test_left_out_pit_is_uniform_for_a_sound_model(make_plugs):
    result = leave_out(fit_gp(ModelSpec(), make_plugs(500), Sampling(starts=1)))
    assert np.mean(np.abs(result.pit - 0.5) <= 0.4) == pytest.approx(0.8, abs=0.05)
    assert result.pit.mean() == pytest.approx(0.5, abs=0.03)


def test_too_few_blocks_give_no_interval(make_plugs):
    held_out, _ = normal_forecast(make_plugs(40, wells=1, target="permeability"), np.zeros(40), 1.0)
    means = held_out.resampled_means(np.arange(40.0)[:, None], seed=0)
    assert means[0, 0] == 19.5
    assert np.isnan(means[1:]).all()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("kernel", "truth"), [("se", RBF()), ("exp", Matern(nu=0.5))])
def test_the_default_model_tells_a_smooth_response_from_a_rough_one(make_plugs, kernel, truth, seed):
    plugs, rng = make_plugs(400, wells=4, seed=seed), np.random.default_rng(10 + seed)
    logs = plugs.logs[:, :2]
    y = np.linalg.cholesky(truth(logs) + 0.01 * np.eye(400)) @ rng.normal(size=400)
    plugs = replace(plugs, logs=logs, inputs=("A", "B"), units=("", ""), value=0.2 + 0.03 * y)
    fits = [fit_gp(ModelSpec(each), plugs, Sampling(starts=1)) for each in ("se", "exp")]
    table = compare_kernels(fits, [leave_out(fitted, by_group=True) for fitted in fits], by_group=True)
    assert table["verdict"].tolist() == ["best", "worse"]
    assert choose_kernel(fits).name == table["model"][0] == f"gp-{kernel}"
