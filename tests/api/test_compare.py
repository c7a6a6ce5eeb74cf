import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import bayes_petro
from bayes_petro.cli.app import app
from bayes_petro.evaluation import compare_jobs
from bayes_petro.report.page.html import Page

SMALL = {"kernels": ["exp", "se"], "jobs": 1, "starts": 1}
ONE = {"kernels": "exp", "targets": "porosity", "baselines": False, "jobs": 1}


def numbers(comparison):
    return comparison.scores.drop(columns="fit_seconds")


def run(*arguments):
    return CliRunner().invoke(app, [str(each) for each in arguments])


def test_the_command_writes_the_contract(plug_table, tmp_path):
    plug_table.to_csv(tmp_path / "plugs.csv", index=False)
    result = run("compare", tmp_path / "plugs.csv", "--test", "c", "--jobs", 1, "--out", tmp_path / "out")
    assert result.exit_code == 0, result.output
    scores, predictions, loo = (
        pd.read_csv(tmp_path / "out" / f"{n}.csv") for n in ("scores", "predictions", "loo")
    )
    assert " ".join(scores.columns) == (
        "target model method converged well scale n r rmse mae bias crps coverage80 zone_coverage80 "
        "fit_seconds declined"
    )
    assert " ".join(predictions.columns).startswith("target model well depth observed q10 q50 q90")
    assert " ".join(scores["model"].unique()) == (
        "gp gp-se gp-rq gp-matern52 gp-matern32 gp-exp paper-gp "
        "bpnn grnn rbfnn linear forest density poroperm"
    )
    assert set(scores["well"]) == {"all", "C"}
    assert set(loo["left_out"]) == {"plug", "depth block"}
    pooled = scores.query("well == 'all'").set_index(["target", "model"])
    rmse = (
        predictions.eval("(q50 - observed) ** 2")
        .groupby([predictions["target"], predictions["model"]])
        .mean()
        ** 0.5
    )
    np.testing.assert_allclose(rmse[pooled.index], pooled["rmse"], rtol=1e-3)
    assert pooled["r"].xs("gp", level="model").min() > 0.9
    assert len(next(iter(json.loads((tmp_path / "out" / "run.json").read_text())["inputs"].values()))) == 64
    assert (tmp_path / "out" / "report.html").stat().st_size > 100_000


def test_a_changed_test_well_changes_no_model(plug_table):
    changed = plug_table.copy()
    changed.loc[changed["WELL"] == "C", "PERMEABILITY (mD)"] *= np.linspace(0.001, 3, 50)
    changed.loc[changed["WELL"] == "C", "POROSITY (v/v)"] *= 0.5
    before, after = (
        bayes_petro.compare(table, test="C", targets="permeability", **SMALL)
        for table in (plug_table, changed)
    )
    pd.testing.assert_frame_equal(
        *(each.predictions.drop(columns="observed") for each in (before, after)), check_exact=True
    )
    pd.testing.assert_frame_equal(before.loo, after.loo, check_exact=True)
    assert (before.scores["rmse"] < after.scores["rmse"]).all()


def test_linear_and_paper_models_equal_scikit_learn(plug_table):
    from sklearn.gaussian_process import GaussianProcessRegressor, kernels
    from sklearn.linear_model import LinearRegression

    found = bayes_petro.compare(
        plug_table, test="C", paper=True, targets="porosity", kernels="matern32", jobs=1
    )
    logs, y = plug_table.iloc[:, 2:5].to_numpy(copy=True), plug_table["POROSITY (v/v)"].to_numpy()
    logs[:, 1] = np.log10(logs[:, 1])
    x = (logs - logs[:100].mean(axis=0)) / logs[:100].std(axis=0)
    kernel = (
        kernels.ConstantKernel(1.0, "fixed") + 1.0 * kernels.Matern(3.0, nu=1.5) + kernels.WhiteKernel(0.1)
    )
    peers = {"linear": LinearRegression(), "gp": GaussianProcessRegressor(kernel, normalize_y=True)}
    for name, peer in peers.items():
        ours = found.predictions.query(f"model == {name!r}")["q50"]
        np.testing.assert_allclose(ours, peer.fit(x[:100], y[:100]).predict(x[100:]), atol=2e-3)


def test_fit_makes_the_choice_that_compare_scores(plug_table):
    compared = bayes_petro.compare(plug_table, test="C", baselines=False, **SMALL)
    model = bayes_petro.fit(plug_table.query("WELL != 'C'"), **SMALL)
    for target, fitted in model.chosen.items():
        assert compared.targets[target].models["gp"].details == (fitted.name,)
        np.testing.assert_array_equal(fitted.estimate.mode, compared.targets[target].chosen.estimate.mode)


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"method": "nuts", "max_draws": 25, "chains": 2, "test": "C"}])
def test_results_do_not_depend_on_the_jobs(plug_table, options):
    one, two = (bayes_petro.compare(plug_table, kernels="exp", jobs=jobs, **options) for jobs in (1, 2))
    pd.testing.assert_frame_equal(numbers(one), numbers(two), check_exact=True)
    assert one.scores.query("model == 'gp'")["converged"].all() == (not options)


def test_duplicate_rows_count_once_and_are_accounted_for(plug_table):
    clean, doubled = (bayes_petro.compare(pd.concat([plug_table] * copies), **ONE) for copies in (1, 2))
    pd.testing.assert_frame_equal(numbers(clean), numbers(doubled))
    account = doubled.study.account("porosity", ("GR", "RT", "RHOB")).groupby("reason")["rows"].sum()
    assert account.to_dict() == {"a copy of an earlier row": 150, "used": 150}


def test_a_table_without_wells_or_depths_works(plug_table):
    scores = bayes_petro.compare(plug_table.drop(columns=["WELL", "DEPTH (m)"]), **ONE).scores
    assert scores["r"][0] > 0.95
    assert 0.7 < scores["coverage80"][0] < 0.92


@pytest.fixture
def no_report(monkeypatch):
    monkeypatch.setattr("bayes_petro.report.comparison.page.comparison_page", lambda _: Page("Quick"))


def test_an_interrupted_run_goes_on_only_with_the_same_data_and_settings(plug_table, tmp_path, no_report):
    def interrupt(stage, done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        bayes_petro.compare(plug_table, out=tmp_path, progress=interrupt, **ONE)
    assert bayes_petro.compare(plug_table, out=tmp_path, seed=1, **ONE).resumed == 0
    assert bayes_petro.compare(plug_table.iloc[1:], out=tmp_path, **ONE).resumed == 0
    resumed = bayes_petro.compare(plug_table, out=tmp_path, **ONE)
    assert resumed.resumed == 2
    pd.testing.assert_frame_equal(
        numbers(resumed), numbers(bayes_petro.compare(plug_table, **ONE)), check_exact=True
    )
    assert not (tmp_path / ".unfinished").exists()


def test_one_failed_fit_is_reported_and_loses_nothing_else(plug_table, tmp_path, monkeypatch):
    fit_gp = compare_jobs.fit_gp

    def flaky(spec, plugs, sampling):
        if spec.kernel == "se" and "B" not in plugs.well:
            raise MemoryError("out of memory")
        return fit_gp(spec, plugs, sampling)

    monkeypatch.setattr(compare_jobs, "fit_gp", flaky)
    plug_table.to_csv(tmp_path / "plugs.csv", index=False)
    options = ["--kernel", "se,exp", "--target", "porosity", "--no-baselines", "--jobs", 1, "--out", tmp_path]
    result = run("compare", tmp_path / "plugs.csv", *options)
    assert result.exit_code == 1
    assert "out of memory" in result.output
    pooled = pd.read_csv(tmp_path / "scores.csv").query("well == 'all'").set_index("model")
    assert pooled["n"].to_dict() == {"gp": 150, "gp-se": 100, "gp-exp": 150}
    assert pooled["converged"].to_dict() == {"gp": True, "gp-se": False, "gp-exp": True}


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        (None, ["--kernel", "cubic"], "matern52"),
        (None, ["--test", "Z"], "A, B, C"),
        (None, ["--test", "A", "--test", "B", "--test", "C"], "at least one"),
        (None, ["--inputs", "GR,PEF"], "PEF"),
        (None, ["--prior", "lenght=1,2"], "length"),
        (None, ["--prior", "length=1"], "MEDIAN,FACTOR"),
        (None, ["--method", "vi"], "map, nuts"),
        (lambda table: table.iloc[::30], [], "a fit needs 10"),
        (lambda table: table.assign(**{"GR (gAPI)": 50.0}), ["--inputs", "GR,RHOB"], "constant"),
        (lambda table: table.iloc[:, :5], [], "no core porosity"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(plug_table, tmp_path, change, options, words):
    (change(plug_table) if change else plug_table).to_csv(tmp_path / "plugs.csv", index=False)
    result = run("compare", tmp_path / "plugs.csv", "--out", tmp_path / "out", *options)
    assert result.exit_code == 2
    assert words in result.output
    assert not (tmp_path / "out").exists()


def test_outputs_never_replace_an_input(plug_table, tmp_path):
    plug_table.to_csv(tmp_path / "scores.csv", index=False)
    for command, out in [("compare", tmp_path), ("fit", tmp_path / "scores.csv")]:
        assert run(command, tmp_path / "scores.csv", "--out", out).exit_code == 2
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "scores.csv"), plug_table)
