"""`--solver pymc` goes through PyMC, and finds what our own solver finds."""

from collections import Counter

import numpy as np
import pymc as pm
import pytest
from typer.testing import CliRunner

import bayes_petro as bp
from bayes_petro.cli.app import app
from bayes_petro.inference.density import density_of
from bayes_petro.inference.fit import fit_gp
from bayes_petro.model.limits import MAX_PYMC_PLUGS
from bayes_petro.model.spec import ModelSpec, Sampling


@pytest.fixture
def calls(monkeypatch):
    counts = Counter()

    def count(name, function):
        def counted(*args, **keywords):
            counts[name] += 1
            return function(*args, **keywords)

        monkeypatch.setattr(pm, name, counted)

    count("find_MAP", pm.find_MAP)
    count("sample", pm.sample)
    return counts


def test_pymc_alone_finds_the_mode_of_the_log_hyperparameters(make_plugs, calls, monkeypatch):
    """With so few plugs and such wide priors, the mode without the Jacobian is far from it."""
    ours = fit_gp(ModelSpec.paper(kernel="se"), make_plugs(20), Sampling(starts=1))
    monkeypatch.delattr("bayes_petro.inference.fit.find_mode")
    stock = fit_gp(ModelSpec.paper(kernel="se", solver="pymc"), make_plugs(20), Sampling(starts=1))
    assert calls == {"find_MAP": 1}
    assert stock.converged and stock.method == "map"
    np.testing.assert_allclose(stock.estimate.mode, ours.estimate.mode, atol=0.1)
    assert np.abs(density_of(ours)(stock.estimate.mode)[1]).max() < 0.01


def test_an_answer_that_is_no_mode_is_not_converged(make_plugs, monkeypatch):
    monkeypatch.setattr("bayes_petro.inference.pymc_fit.pymc_mode", lambda *_: np.zeros(3))
    assert not fit_gp(ModelSpec.paper(solver="pymc"), make_plugs(20), Sampling()).converged


def test_too_many_plugs_are_refused_before_any_fit(calls):
    x = np.random.default_rng(0).normal(size=(MAX_PYMC_PLUGS + 1, 2))
    with pytest.raises(bp.InputError, match=r"at most 2,000 plugs, and there are 2,001.*--solver auto"):
        bp.GPRegressor(solver="pymc").fit(x, x[:, 0])
    assert not calls


@pytest.mark.slow
def test_pm_sample_gives_the_posterior_of_our_own_nuts(plug_table, calls, tmp_path):
    options = {"targets": "porosity", "kernels": "matern32", "method": "nuts", "starts": 1, "jobs": 1}
    options |= {"well_terms": False, "robust": False, "length_per_log": False}
    table = plug_table.iloc[::3]
    bp.fit(table, solver="pymc", out=tmp_path / "model.nc", **options)
    assert calls["find_MAP"] == 1 and calls["sample"] >= 4
    model, ours = bp.load_model(tmp_path / "model.nc"), bp.fit(table, **options)
    stock, (mean, sd) = model.gp(), (ours.gp().draws.mean(axis=0), ours.gp().draws.std(axis=0))
    assert stock.estimate.sampler == "pymc" and stock.converged
    assert np.abs((stock.draws.mean(axis=0) - mean) / sd).max() < 0.25
    np.testing.assert_allclose(stock.draws.std(axis=0), sd, rtol=0.2)
    found, expected = (bp.predict(each, table, new=True).curves["PHI_Q90"] for each in (model, ours))
    np.testing.assert_allclose(found, expected, atol=0.003)
    assert bp.diagnose(model).summary["r_hat"].max() <= 1.01


@pytest.mark.slow
def test_compare_samples_inside_worker_processes(plug_table, tmp_path):
    plug_table.iloc[::3].to_csv(tmp_path / "plugs.csv", index=False)
    options = "--solver pymc --method nuts --paper --test C --target porosity --kernel se --kernel exp"
    short = "--chains 2 --max-draws 40 --starts 1 --no-baselines --jobs 2"
    arguments = ["compare", str(tmp_path / "plugs.csv"), "--out", str(tmp_path / "out")]
    result = CliRunner().invoke(app, [*arguments, *options.split(), *short.split()])
    said = " ".join(result.output.split())
    assert "Method: NUTS. Solver: stock PyMC." in said, said
    assert "gp-se" in said and "gp-exp" in said
