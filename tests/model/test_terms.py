"""What the terms are for: categories that are never numbers, and streaks that reach kh."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import bayes_petro as bp
from bayes_petro.inference.fit import fit_gp
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.prediction import predict
from bayes_petro.model.realisations import realisations
from bayes_petro.model.spec import ModelSpec, Sampling

QUICK = Sampling(starts=1)


def relabelled(plugs, label, names):
    return replace(plugs, labels=plugs.labels | {label: np.broadcast_to(names, len(plugs))})


@pytest.fixture(scope="module")
def field(make_field):
    return make_field(240, wells=4, noise=0.1)


@pytest.fixture(scope="module")
def fitted(field):
    return fit_gp(ModelSpec(), field, QUICK)


@pytest.mark.parametrize(
    ("label", "seen", "size"), [("zone", "Upper", "zone_sd"), ("facies", "2", "label_sd")]
)
def test_an_unseen_category_gets_the_priors_width(fitted, field, label, seen, size):
    hyper, mode = fitted.design.hyper, fitted.estimate.mode
    points = (fitted.design.new_rows(relabelled(field, label, name), tied=False) for name in (seen, "Other"))
    known, unseen = (
        fitted.posterior(mode).predict(fitted.rows_at(mode, *fitted.find_beds(each))) for each in points
    )
    rows = hyper.at(mode, fitted.design.new_rows(relabelled(field, label, "Other"))).rows
    prior = (hyper.scatter * hyper.split(np.exp(mode))[size]) ** 2
    assert (unseen.variance > prior + (rows.chain_sd**2).sum(axis=1)).all()
    assert unseen.variance.mean() > known.variance.mean() + 0.8 * prior


def test_the_codes_of_a_label_are_not_numbers(fitted, field, make_field):
    """Facies 2 is the best rock, which no slope on its code could show."""
    test, codes = make_field(60, seed=1), {"1": "700", "2": "-5", "3": "0.5"}
    second, first, third = (
        predict(fitted, relabelled(test, "facies", code), tied=False).mean for code in "213"
    )
    assert (second - first).mean() == pytest.approx(0.6, abs=0.1)
    assert (second - third).mean() == pytest.approx(0.6, abs=0.1)
    train, renamed = (
        relabelled(each, "facies", np.vectorize(codes.get)(each.labels["facies"])) for each in (field, test)
    )
    again = predict(fit_gp(ModelSpec(), train, QUICK), renamed, tied=False)
    np.testing.assert_allclose(again.quantiles, predict(fitted, test, tied=False).quantiles, atol=1e-3)


@pytest.mark.parametrize("solver", ["exact", "sparse"])
def test_a_streak_neither_levers_the_trend_nor_vanishes_from_kh(make_plugs, solver):
    clean, spec = make_plugs(300, target="permeability", noise=0.2), ModelSpec(solver=solver, inducing=48)
    in_streak = np.isin(np.arange(300) % 100, [20, 21])
    streaky = replace(clean, value=np.where(in_streak, 100_000.0, clean.value))
    with_streaks, without = (fit_gp(spec, plugs, QUICK) for plugs in (streaky, clean))
    test = make_plugs(100, seed=1)
    moved = np.subtract(
        *(predict(each, test, tied=False).quantiles[:, 1] for each in (with_streaks, without))
    )
    assert abs(moved.mean()) < 0.04  # at full weight, the streaks would lift the level by 0.08
    assert np.abs(moved).mean() < 0.06
    logged = replace(streaky, depth=streaky.depth + 0.1)
    draws = 10 ** np.hstack([batch[0] for batch in realisations([with_streaks], logged, 300)])
    for well in ("W0", "W1", "W2"):
        rows = streaky.well == well
        assert 1 / 1.5 < np.median(draws[rows].sum(axis=0)) / streaky.value[rows].sum() < 1.5


def test_kh_of_fully_cored_wells_with_streaks_is_near_the_truth(shared_data):
    folder = shared_data.parent / "faults" / "streaks"
    model = bp.fit(folder / "study.toml", kernels="exp", starts=1, jobs=1)
    found = bp.zones(model, folder / "study.toml").table.query("zone == 'Res'").set_index("well")
    ratio = found["kh_q50"] / pd.read_csv(folder / "truth.csv", index_col="well")["kh"]
    assert ratio.between(1 / 1.5, 1.5).tolist() == [True] * 4, ratio


def test_an_unknown_place_gets_the_zones_average_profile_and_more_width(fitted, field):
    upper = relabelled(field.take(field.well == "W0"), "zone", "Upper")
    top, base, unknown = (
        predict(fitted, replace(upper, place=np.full(len(upper), place)), tied=False)
        for place in (0.05, 0.95, np.nan)
    )
    assert (top.mean - base.mean).mean() > 0.4
    assert unknown.mean.mean() == pytest.approx((top.mean + base.mean).mean() / 2, abs=0.05)
    assert unknown.sd.mean() > top.sd.mean()


def test_no_draw_of_the_ceiling_lets_mean_permeability_run_away(fitted, field):
    means = []
    for ceiling in (5.0, 50.0):
        theta = fitted.estimate.mode.copy()
        theta[fitted.design.hyper.free["ceiling"]] = np.log(ceiling)
        moved = FittedGP(fitted.design, replace(fitted.estimate, theta=theta[None, None]))
        means.append(predict(moved, field, tied=False).physical_mean.mean())
    assert means[1] == pytest.approx(means[0], rel=0.02)
