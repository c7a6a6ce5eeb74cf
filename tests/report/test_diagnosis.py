from dataclasses import replace

import arviz_stats
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from scipy.special import ndtr, ndtri
from typer.testing import CliRunner

from bayes_petro import arviz_tree, diagnose, fit, save_model
from bayes_petro.cli.app import app
from bayes_petro.evaluation.diagnosis import review_fit
from bayes_petro.evaluation.sampler_run import SamplerRun
from bayes_petro.inference.fit import fit_gp
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.spec import ModelSpec, Sampling
from bayes_petro.report.diagnosis.draw_plots import power_scaling
from bayes_petro.report.diagnosis.figures import forest
from bayes_petro.report.diagnosis.page import diagnosis_page
from bayes_petro.report.diagnosis.verdict import main_effects, short_summary, verdict
from bayes_petro.report.page.html import Picture
from bayes_petro.report.predictive_plots import predictive_checks

DRAWN = ("theta", "plug_mean", "plug_variance", "effects")
WITHOUT_DRAWS = {"effects", "priors", "prior-predictive", "checks", "residuals"}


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
    assert drawn == WITHOUT_DRAWS | {"traces", "energy", "pairs", "power-scaling", "pareto-k"}
    assert "NUTS on a surrogate, and the exact posterior accepted 75% of" in diagnosis.verdict[1]
    assert not pyplot.get_fignums()


def test_a_users_own_short_chain_without_statistics_is_reviewed(sampled_model):
    found = sampled_model.gp().estimate
    draws = {name: getattr(found, name)[:1, :20] for name in DRAWN}
    model = altered(sampled_model, **draws, stats={"lp": found.stats["lp"][:1, :20]}, sampler="given")
    diagnosis = diagnose(model)
    for words in ("one chain cannot show convergence", "Sample again", "from your own sampler."):
        assert words in diagnosis.verdict[1]
    blocks = diagnosis_page(model, diagnosis).sections[1].blocks
    drawn = {each.name.removeprefix("permeability-exp-") for each in blocks if isinstance(each, Picture)}
    assert drawn == WITHOUT_DRAWS | {"traces", "pairs", "power-scaling", "pareto-k"}
    assert np.isinf(diagnosis.reviews[0].by_plug.pareto_k).all()


def test_chains_that_never_moved_fail_the_review(sampled_model):
    found, first = sampled_model.gp().estimate, np.zeros(50, dtype=int)
    draws = {name: getattr(found, name)[:, first] for name in DRAWN}
    model = altered(sampled_model, **draws, stats={name: v[:, first] for name, v in found.stats.items()})
    diagnosis = diagnose(model)
    assert diagnosis.verdict[0].startswith("Do not rely on this model")
    assert "accepted 50% of" in diagnosis_page(model, diagnosis).findings[1]


def test_power_scaling_is_drawn_for_a_single_hyperparameter(diagnosed):
    review = diagnosed[0].reviews[0]
    figure = power_scaling(replace(review, summary=review.summary.head(1)))
    assert [len(axes.lines) for axes in figure.axes] == [3, 3]


def test_the_verdict_claims_nothing_of_divergences_that_were_not_recorded(diagnosed):
    review = diagnosed[0].reviews[0]
    estimate = replace(
        review.fitted.estimate, stats={"lp": review.fitted.estimate.stats["lp"]}, sampler="given"
    )
    assert "None diverged" in verdict([review])[1]
    assert "Divergences were not recorded" in verdict([replace(review, run=SamplerRun.of(estimate))])[1]


EVEN = (np.arange(600) + 0.5) / 600


@pytest.fixture(scope="module")
def calm_review(make_field):
    review = review_fit(fit_gp(ModelSpec(), make_field(150), Sampling(starts=1)))
    return replace(review, by_group=replace(review.by_group, pit=EVEN))


@pytest.mark.parametrize(
    ("pit", "sound"),
    [
        (EVEN, True),
        (ndtr(ndtri(EVEN) + 0.25), False),
        (np.where(abs(EVEN - 0.5) < 0.3, 0.25 + EVEN / 2, EVEN), False),
        (0.5 + (EVEN - 0.5) * np.where(abs(EVEN - 0.5) < 0.3, 0.85, 1), False),
    ],
    ids=["calibrated", "biased", "peaked", "a little peaked"],
)
def test_the_verdict_and_the_loo_pit_plot_agree(calm_review, pit, sound):
    """In each case the 80% intervals hold about 80%, so only the PIT's shape is amiss."""
    review = replace(calm_review, by_plug=replace(calm_review.by_plug, pit=pit))
    lines = verdict([review])
    assert lines[2].count("about right") == 2
    assert ("nothing amiss" in lines[0]) == sound
    for name, p in review.by_plug.uniformity.items():
        assert (f"the {name}" in lines[0]) == (f"The {name} fails" in lines[2]) == (p < 0.01)
    panels = predictive_checks(review.fitted, review.by_plug, review.by_group, "checks").figure.axes[:2]
    for axes, p in zip(panels, review.by_plug.uniformity.values(), strict=True):
        marked = sum(
            np.isfinite(each.get_offsets().filled(np.nan)).all(axis=1).sum() for each in axes.collections
        )
        assert (marked > 0) == (p < 0.01)
        assert [text.get_text() for text in axes.texts] == ["p < 0.001" if p < 0.001 else f"p = {p:.3f}"]


def test_the_effects_table_and_forest_show_the_trees_draws(diagnosed, sampled_model):
    table = pd.read_csv(diagnosed[1] / "effects.csv").set_index(["effect", "of"])
    posterior = arviz_tree(sampled_model.gp())["posterior"]
    for name, labels in {"slope": ["RT"], "context_slope": ["1.5 m", "GR"], "well_offset": ["B"]}.items():
        expected = np.quantile(posterior[name].loc[:, :, *labels], [0.1, 0.5, 0.9])
        assert table.loc[(name, ", ".join(labels)), ["q10", "q50", "q90"]].tolist() == pytest.approx(expected)
    slope, review = table.loc["slope", "RT"], diagnosed[0].reviews[0]
    assert slope["unit"] == "log10 mD per decade of ohm.m"
    assert slope["log_sd"] == pytest.approx(np.log10(review.fitted.design.plugs.logs[:, 1]).std(), rel=0.1)
    (axes,) = forest(review, main_effects(review)).axes
    row = [label.get_text().split()[0] for label in axes.get_yticklabels()].index("slope[RT]")
    spans = [line.get_xdata() for line in axes.lines[1:] if line.get_ydata()[0] == row]
    np.testing.assert_allclose(spans[0], slope["log_sd"] * slope[["q10", "q90"]].to_numpy(float))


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
def test_a_narrow_prior_that_the_core_contradicts_is_in_conflict(plug_table, prior):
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
    assert "log10 mD per g/cm3" in " ".join(result.output.split())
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
    unmixed = replace(review, summary=summary, run=review.run._replace(r_hat=1.5))
    assert "length[GR]" in short_summary(unmixed)["Parameter"].tolist()
