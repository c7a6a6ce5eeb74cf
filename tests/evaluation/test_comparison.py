"""The tables of a comparison, worked out again from its predictions and from the plugs."""

import numpy as np
import pandas as pd
import pytest

import bayes_petro as bp
from bayes_petro.evaluation.forecast import LEVELS
from bayes_petro.model.prediction import predict

QUICK = {"targets": "permeability", "starts": 1, "jobs": 1}


@pytest.fixture(scope="module")
def table(plug_table):
    """The upper zone is ten times as permeable at the same logs. C's plugs are twice as far apart."""
    row, spacing = np.arange(150) % 50, np.where(plug_table["WELL"] == "C", 1.0, 0.5)
    table = plug_table.assign(
        ZONE=np.where(row < 20, "Upper", "Lower"), **{"DEPTH (m)": 2000 + spacing * row}
    )
    table["PERMEABILITY (mD)"] *= np.where(row < 20, 10, 1)
    return table


@pytest.fixture(scope="module")
def written(table, tmp_path_factory):
    folder = tmp_path_factory.mktemp("compare")
    bp.compare(table, kernels="exp,se", out=folder, **QUICK)
    return lambda name: pd.read_csv(folder / f"{name}.csv")


def test_a_formation_that_only_the_test_well_cored_is_marked(plug_table):
    table = plug_table.assign(ZONE=np.where(plug_table.index < 25, "Cap", "Sand"))
    result = bp.compare(table, test="A", targets="porosity", kernels="exp", baselines=False, starts=1, jobs=1)
    found = result.table("formations").query("model == 'gp'").set_index("formation")["formation_cored"]
    assert found.to_dict() == {"Cap": False, "Sand": True}


def test_formations_hold_the_scores_of_their_own_plugs(table, written):
    plugs = written("predictions").merge(table, left_on=["well", "depth"], right_on=["WELL", "DEPTH (m)"])
    plugs = plugs.eval("bias = q50 - observed").eval("square = bias**2")
    by_zone = plugs.eval("coverage80 = q10 <= observed <= q90").groupby(["model", "ZONE"])
    found = written("formations").set_index(["model", "formation"])
    assert found.loc["gp", "n"].to_dict() == {"Upper": 60, "Lower": 90}
    for column in ("bias", "coverage80"):
        np.testing.assert_allclose(found[column], by_zone[column].mean()[found.index], atol=1e-4)
    np.testing.assert_allclose(found["rmse"] ** 2, by_zone["square"].mean()[found.index], rtol=1e-3)


def test_kh_sums_the_core_and_the_blind_means(table, written):
    found = written("kh").query("model == 'gp-exp'").set_index("well")
    core = table.groupby("WELL")["PERMEABILITY (mD)"].sum() * [0.5, 0.5, 1.0]
    assert found["thickness"].to_dict() == {"all": 100, "A": 25, "B": 25, "C": 50}
    np.testing.assert_allclose(found["core_kh"], [core.sum(), *core], rtol=1e-4)
    np.testing.assert_allclose(found["ratio"], found["kh"] / found["core_kh"], rtol=1e-4)
    assert found.loc["all", "kh"] == pytest.approx(found["kh"].iloc[1:].sum(), rel=1e-4)
    blind = bp.fit(table.query("WELL != 'A'"), kernels="exp", **QUICK).gp()
    every = bp.fit(table, kernels="exp", **QUICK).gp().design.plugs
    means = predict(blind, every.take(every.well == "A")).physical_mean
    assert found.loc["A", "kh"] == pytest.approx(0.5 * means.sum(), rel=0.02)


def test_a_terms_gain_is_that_of_fits_with_and_without_it(table, written):
    terms = written("terms").set_index("term")

    def crps(without):
        fitted = bp.fit(table, kernels=terms["kernel"].iloc[0], without=without, **QUICK).gp()
        quantiles = fitted.on_scale(fitted.left_out(by_group=True).quantiles(LEVELS))
        excess = np.log10(fitted.design.plugs.value)[:, None] - quantiles
        return np.mean(excess * (LEVELS - (excess < 0)))

    assert terms.loc["zones", "crps_gain"] == pytest.approx(1 - crps(()) / crps("zones"), abs=0.01)
    assert terms.loc["zones", "low"] > 0.05
    assert abs(terms.loc["context", "crps_gain"]) < 0.05
    assert "labels" not in terms.index


def test_gp_is_the_best_kernel_of_the_loo_table(table, written):
    by_well = written("loo").query("left_out == 'well'").set_index("verdict")
    assert by_well.loc["best", "elpd"] == by_well["elpd"].max()
    assert bp.fit(table, kernels="exp,se", **QUICK).gp().name == by_well.loc["best", "model"]
