"""A PyMC model straight from a study, and its inputs at new wells."""

import numpy as np
import pytensor
import pytest

import bayes_petro as bp
from bayes_petro.inference.uncompiled import UNCOMPILED

OPTIONS = {"kernels": "exp", "starts": 1, "detection_limit": 3.0}


@pytest.fixture(scope="module")
def table(plug_table):
    return plug_table.iloc[::2]


@pytest.fixture(scope="module")
def model(table):
    return bp.fit(table, jobs=1, **OPTIONS)


def test_a_study_gives_the_model_that_a_fit_would(table, model):
    unfitted, fitted = bp.pymc_model(table, "permeability", **OPTIONS), bp.pymc_model(model, "permeability")
    assert unfitted.inputs()["censoring[0]"].any()
    assert unfitted.inputs().equals(fitted.inputs())
    np.testing.assert_array_equal(unfitted.fitted.sites, fitted.fitted.sites)


def test_without_pseudo_observations_nothing_is_fitted(table, monkeypatch):
    monkeypatch.delattr("bayes_petro.inference.fit.find_mode")
    model = bp.pymc_model(table, kernel="rq", paper=True)
    assert [each.name for each in model.free_RVs] == ["amplitude", "length", "shape", "noise_sd"]
    assert [each.name for each in model.observed_RVs] == ["porosity"]


def test_pymc_predicts_the_curves_of_predict(plug_table, model):
    """Well A is cored, and the other two go by new names."""
    logs = plug_table.iloc[:, :5].replace({"WELL": {"B": "X", "C": "Y"}})
    gp, fitted = bp.pymc_model(model), model.gp()
    with pytest.warns(UserWarning, match="Treated as new"):
        rows = gp.inputs(logs)
    number = rows.groupby("WELL")["well"].mean()
    assert number["A"] == 0 and 2 < number["X"] < number["Y"]
    point = fitted.design.hyper.split(np.exp(fitted.estimate.mode))
    with pytensor.config.change_flags(mode=UNCOMPILED):
        mean, _ = gp.marginal.predict(rows.to_numpy(), point, diag=True, model=gp)
    curves = bp.predict(model, logs).curves.dropna(subset="PHI_Q50")
    np.testing.assert_allclose(rows.index.get_level_values("DEPTH"), curves["DEPT"])
    np.testing.assert_allclose(gp.physical(mean, point), curves["PHI_Q50"], atol=2e-4)


def test_what_cannot_be_meant_is_refused(table, model):
    for words, source, options in [
        ("keeps its own settings", model, {"tempering": 1}),
        ("no such fit", model, {"kernel": "se"}),
        ("give the whole model", model.gp(), {"target": "permeability"}),
        ("one kernel", table, {"kernels": ["se", "exp"]}),
        ("Unknown kernel", table, {"kernel": "cubic"}),
        ("colour", table, {"target": "colour"}),
    ]:
        with pytest.raises(bp.InputError, match=words):
            bp.pymc_model(source, **options)
    with pytest.raises(bp.InputError, match="whole model"):
        bp.pymc_model(model.gp()).inputs(table)
