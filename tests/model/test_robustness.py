from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import truncnorm

from bayes_petro.errors import InputError
from bayes_petro.gp.covariance import Normal
from bayes_petro.inference.fit import fit_gp
from bayes_petro.model.likelihood import matching_sites
from bayes_petro.model.limits import check_training
from bayes_petro.model.prediction import predict
from bayes_petro.model.spec import ModelSpec, Sampling

QUICK = Sampling(starts=1)
SOLVERS = pytest.mark.parametrize(
    "spec",
    [
        ModelSpec(),
        ModelSpec(solver="sparse", inducing=32),
        ModelSpec(kernel="matern52", solver="sparse", inducing=32, fitc_up_to=1),
    ],
    ids=["exact", "sparse", "variational"],
)


def blind_errors(spec, train, test):
    return predict(fit_gp(spec, train, QUICK), test).quantiles[:, 1] - np.log10(test.value)


def rms(values):
    return np.sqrt(np.mean(values**2))


@pytest.fixture(scope="module")
def split(make_plugs):
    plugs = make_plugs(750, wells=5, target="permeability")
    return plugs.take(plugs.well < "W3"), plugs.take(plugs.well >= "W3")


@pytest.mark.parametrize("limit", [-6.0, -1.0, 0.3, 2.5])
def test_a_censored_site_gives_the_truncated_normals_moments(limit):
    cavity, y, censored = Normal(np.array([0.2]), np.array([0.49])), np.array([limit]), np.array([True])
    site = matching_sites(cavity, y, censored, np.zeros(1), 4.0)
    gain = 0.49 / (0.49 + site.extra[0])
    expected = truncnorm(-np.inf, (limit - 0.2) / 0.7, 0.2, 0.7)
    assert 0.2 + gain * (limit + site.shift[0] - 0.2) == pytest.approx(expected.mean())
    assert 0.49 * (1 - gain) == pytest.approx(expected.var())


@SOLVERS
def test_censoring_beats_dropping_and_substituting(split, spec):
    train, test = split
    limit = np.quantile(train.value, 0.2)
    low, at_limit = train.value < limit, replace(train, value=np.maximum(train.value, limit))
    tight = test.logs[:, 0] < -1
    ideal, censored, substituted, dropped = (
        blind_errors(spec, each, test)[tight].mean()
        for each in (train, replace(at_limit, censored=low), at_limit, train.take(~low))
    )
    assert abs(censored - ideal) < 0.5 * min(abs(substituted - ideal), abs(dropped - ideal))


@SOLVERS
def test_wrong_plugs_are_found_and_do_not_bend_the_fit(split, spec):
    train, test = split
    wrong = np.arange(len(train)) % 50 == 7
    spoilt = replace(train, value=np.where(wrong, 1000 * train.value, train.value))
    found = fit_gp(spec, spoilt, QUICK).outliers
    assert found[wrong].all()
    assert found[~wrong].sum() <= 2
    assert rms(blind_errors(spec, spoilt, test)) < 1.02 * rms(blind_errors(spec, train, test))


def test_one_training_well_still_widens_a_new_wells_intervals(make_plugs):
    plugs = make_plugs(100, wells=1)
    elsewhere = replace(plugs, well=np.full(100, "new"))
    widths = []
    for offset in (1e-3, 1.0):
        fitted = fit_gp(ModelSpec(priors={"offset_sd": (offset, 2)}), plugs, QUICK)
        widths.append(np.ptp(predict(fitted, elsewhere).quantiles, axis=1).mean())
    assert widths[1] > 1.4 * widths[0]


def test_predictions_far_from_the_data_stay_possible(make_plugs):
    for target, spec in [("porosity", ModelSpec(robust=False)), ("permeability", ModelSpec.paper())]:
        plugs = make_plugs(60, target=target)
        quantiles = predict(fit_gp(spec, plugs, QUICK), replace(plugs, logs=40 * plugs.logs)).quantiles
        assert quantiles.min() >= 0 and quantiles.max() <= 1 if target == "porosity" else quantiles.min() > 0


def test_wells_without_depths_mix_with_wells_that_have_them(make_plugs):
    plugs = make_plugs(90)
    for lacking in (plugs.well == "W1", np.ones(90, dtype=bool)):
        partly = replace(plugs, depth=np.where(lacking, np.nan, plugs.depth))
        fitted = fit_gp(ModelSpec(), partly, QUICK)
        assert fitted.converged
        assert rms(predict(fitted, partly).quantiles[:, 1] - plugs.value) < 0.02


def test_an_exact_fit_too_large_for_memory_is_refused_with_the_remedy(make_plugs):
    with pytest.raises(InputError, match="--solver sparse"):
        check_training(ModelSpec(solver="exact"), make_plugs(60_000), QUICK)
