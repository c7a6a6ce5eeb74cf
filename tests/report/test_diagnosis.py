from dataclasses import replace

import arviz_stats
import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from bayes_petro import arviz_tree, diagnose, fit, save_model
from bayes_petro.cli.app import app
from bayes_petro.evaluation.diagnosis import review_fit
from bayes_petro.inference.fit import fit_gp
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.spec import ModelSpec, Sampling
from bayes_petro.report.diagnosis.page import diagnosis_page
from bayes_petro.report.diagnosis.verdict import short_summary


def altered(model, **changes):
    fitted = model.gp()
    return replace(
        model, fits={"permeability": (FittedGP(fitted.design, replace(fitted.estimate, **changes)),)}
    )


def test_the_summary_is_arvizs(diagnosed, sampled_model):
    summary = pd.read_csv(diagnosed[1] / "summary.csv").set_index("parameter")
    tree = arviz_tree(sampled_model.gp())
    names = list(sampled_model.gp().design.hyper.free)
    expected = arviz_stats.summary(tree, names, round_to="none")
    sensitivity = arviz_stats.psense_summary(tree, names, round_to=8)
    assert set(summary.index) == set(expected.index)
    for column in ("r_hat", "ess_bulk", "mcse_mean"):
        assert summary.loc[expected.index, column].tolist() == pytest.approx(expected[column].tolist())
    for part in ("prior", "likelihood"):
        found = summary.loc[sensitivity.index, f"{part}_sensitivity"]
        assert found.tolist() == pytest.approx(sensitivity[part].tolist(), abs=1e-6)


def test_sound_draws_pass(diagnosed):
    diagnosis, folder = diagnosed
    assert diagnosis.converged
    assert diagnosis.verdict[0].startswith("The model converged")
    assert "in conflict" not in diagnosis.summary["reading"].tolist()
    drawn = {path.stem.removeprefix("permeability-exp-") for path in (folder / "figures").iterdir()}
    assert drawn == {"traces", "energy-pareto", "pairs", "priors", "prior-predictive", "checks", "residuals"}


def test_each_fault_of_a_sampler_is_named(sampled_model):
    found = sampled_model.gp().estimate
    diverging = np.arange(1000).reshape(4, -1) < 3
    faults = {
        "theta": found.theta + np.array([0, 0, 0, 1])[:, None, None],
        "stats": found.stats | {"diverging": diverging, "energy": np.sort(found.stats["energy"])},
    }
    model = altered(sampled_model, **faults)
    diagnosis = diagnose(model)
    assert not diagnosis.converged
    assert not diagnosis.summary["converged"].any()
    assert diagnosis.verdict[0].startswith("Do not rely on this model")
    for words in ("R-hat reaches", "ESS falls", "3 of its transitions diverged", "BFMI falls"):
        assert words in diagnosis.verdict[1]
    assert diagnosis_page(model, diagnosis).sections[1].title == "Permeability, gp-exp (unconverged)"


@pytest.mark.parametrize(
    "prior",
    [{"noise_sd": (8.0, 1.3)}, {"noise_sd": (8.0, 1.02)}, {"amplitude": (0.05, 1.1), "short_sd": (0.01, 1)}],
)
def test_a_firm_prior_that_the_core_contradicts_is_in_conflict(plug_table, prior):
    """Porosity is given a curved response to GR, which only the kernel can follow."""
    table = plug_table.copy()
    table["POROSITY (v/v)"] += 0.04 * np.sin(table["GR (gAPI)"] / 10)
    diagnosis = diagnose(fit(table, targets="porosity", kernels="exp", priors=prior, jobs=1))
    assert diagnosis.summary.set_index("parameter").loc[next(iter(prior)), "reading"] == "in conflict"
    assert "the priors" in diagnosis.verdict[0]


@pytest.mark.parametrize("seed", range(3))
def test_a_sound_fit_has_no_conflict(make_field, seed):
    priors = {"length": (2.5, 1.1), "depth_sd": (0.2, 1.3)} if seed == 2 else {}
    fitted = fit_gp(ModelSpec(priors=priors), make_field(150, seed=seed), Sampling(starts=1))
    assert "in conflict" not in review_fit(fitted).summary["reading"].tolist()


def test_pull_is_the_change_from_deleting_the_plug(map_model):
    fitted = map_model.gp()
    pull = diagnose(map_model).reviews[0].pull
    design, sites, row = fitted.design, fitted.sites, int(np.abs(pull).argmax())
    scales, rows, warp = design.hyper.at(fitted.estimate.mode, design.rows)
    rows, values = replace(rows, noise=rows.noise + sites.extra), warp.latent(design.y)[0] + sites.shift
    solver, everyone = design.solver(fitted.estimate.inducing), np.arange(len(pull))
    given, without = (
        solver.condition(scales, rows.take(kept), values[kept]).predict(rows.take(np.array([row])))
        for kept in (everyone, np.delete(everyone, row))
    )
    assert pull[row] == pytest.approx(((given.mean - without.mean) / np.sqrt(without.variance))[0], rel=1e-4)


def test_the_command_reviews_a_map_fit_and_refuses_bad_input(map_model, tmp_path):
    path, out = tmp_path / "model.nc", tmp_path / "review"
    save_model(altered(map_model, problem="the search for the mode did not settle"), path)
    result = CliRunner().invoke(app, ["diagnose", str(path), "--out", str(out)])
    assert result.exit_code == 0, result.output
    assert result.output.startswith("Verdict\n- Do not rely")
    assert "--method nuts" in (out / "diagnostics.html").read_text()
    summary = pd.read_csv(out / "summary.csv")
    assert summary["r_hat"].isna().all()
    assert summary["q50"].tolist() == pytest.approx(np.exp(map_model.gp().estimate.mode))
    assert (summary["q10"] < summary["q50"]).all()
    for arguments in ([str(tmp_path / "none.nc"), "--out", str(out)], [str(path), "--out", str(path)]):
        assert CliRunner().invoke(app, ["diagnose", *arguments]).exit_code == 2


def test_fit_says_what_it_made(awkward_table, tmp_path):
    awkward_table.to_csv(tmp_path / "plugs.csv", index=False)
    options = ["--kernel", "exp", "--jobs", "1", "--detection-limit", "1", "--out", str(tmp_path / "m.nc")]
    result = CliRunner().invoke(app, ["fit", str(tmp_path / "plugs.csv"), *options])
    shown = " ".join(result.output.split())
    for words in ("Inputs: GR, RT, RHOB.", "gp-exp by MAP, on 149 plugs", "1 row dropped", "Solver: exact"):
        assert words in shown


def test_the_short_summary_has_the_terms_sizes_and_any_conflict(diagnosed):
    review = diagnosed[0].reviews[0]
    sizes = ["offset_sd", "other_slope_sd", "amplitude", "depth_sd", "noise_sd", "short_sd"]
    assert short_summary(review)["Parameter"].tolist() == sizes
    summary = review.summary.copy()
    summary.loc[summary["parameter"] == "ceiling", "reading"] = "in conflict"
    assert short_summary(replace(review, summary=summary))["Parameter"].tolist() == [*sizes, "ceiling"]
    summary.loc[summary["parameter"] == "length[GR]", "r_hat"] = 1.5
    assert "length[GR]" in short_summary(replace(review, summary=summary))["Parameter"].tolist()
