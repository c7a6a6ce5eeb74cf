import html
import re
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from bayes_petro import compare, example_study, load_study
from bayes_petro.cli.app import app
from bayes_petro.cli.compare import _show
from bayes_petro.evaluation.sampler_run import SamplerRun
from bayes_petro.report.comparison.findings import cautions, findings, is_synthetic
from bayes_petro.report.comparison.page import MOST_WELLS, comparison_page
from bayes_petro.report.comparison.tables import convergence_table
from bayes_petro.report.page.html import Details, Picture, Table, write_page
from bayes_petro.report.page.panels import MOST_POINTS
from bayes_petro.report.tracks.core import core_tracks
from bayes_petro.report.tracks.depth_axis import DepthAxis
from bayes_petro.report.tracks.viewer import LogViewer
from bayes_petro.wells.well import Top

QUICK = {"kernels": "exp", "baselines": False, "starts": 1, "jobs": 1}


def text_of(path):
    body = path.read_text().partition("<body>")[2].partition("<script")[0]
    return html.unescape(re.sub(r"<[^>]*>", " ", body))


def blocks_of(page, kind):
    blocks = [block for section in page.sections for block in section.blocks]
    blocks += [inner for block in blocks if isinstance(block, Details) for inner in block.blocks]
    return [block for block in blocks if isinstance(block, kind)]


def changed(comparison, name, quantiles=lambda values: values, **changes):
    """The comparison for porosity alone, with one model altered."""
    result = comparison.targets["porosity"]
    model = result.models[name]
    forecast = replace(model.forecast, quantiles=quantiles(model.forecast.quantiles))
    models = result.models | {name: replace(model, forecast=forecast, **changes)}
    return replace(comparison, targets={"porosity": replace(result, models=models)})


def test_findings_say_who_won(comparison):
    result = comparison.targets["porosity"]
    best, truth = result.best_baseline("rmse"), result.held_out.observed[:, None]
    same = result.models[best].forecast.quantiles
    for quantiles, words in [
        (lambda values: values - values[:, [12]] + truth, f"gp beats the best baseline, {best}."),
        (lambda values: values + 0.1, f"the best baseline, {best}, beats gp."),
        (lambda _: same, f"too close to call between gp and the best baseline, {best}."),
    ]:
        assert findings(changed(comparison, "gp", quantiles))[0].startswith(f"Porosity: {words}")


@pytest.mark.parametrize(("factor", "words"), [(0.1, "(too narrow)"), (10, "100% of plugs (wider than")])
def test_findings_judge_the_intervals(comparison, factor, words):
    scaled = changed(comparison, "gp", lambda values: values[:, [12]] + factor * (values - values[:, [12]]))
    assert words in findings(scaled)[1]


def test_findings_name_only_the_clear_gains_of_terms(comparison):
    result = comparison.targets["porosity"]
    terms = result.terms.iloc[:3].assign(
        term=["zones", "context", "warp"],
        crps_gain=[0.1, -0.02, 0.03],
        low=[0.05, -0.03, -0.01],
        high=[0.2, -0.01, 0.1],
    )
    found = findings(replace(comparison, targets={"porosity": replace(result, terms=terms)}))[2]
    assert found.endswith(
        "lowered by zones (10.0%), and raised by context (2.0%); there is no clear change from warp."
    )


def test_page_and_terminal_share_the_findings(comparison, comparison_file, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    _show(replace(comparison, resumed=3), comparison_file.parent)
    shown, page = capsys.readouterr().out, text_of(comparison_file)
    for line in findings(comparison):
        assert line in page
        assert line in " ".join(shown.split())
    for words in ("Inputs: GR, RT, RHOB.", "Solver: exact.", "<i>C$_$[red]", "mean kh"):
        assert words in page
        assert words in " ".join(shown.split())
    assert "Resumed: 3 jobs" in shown
    assert max(len(line) for line in shown.splitlines() if str(comparison_file.parent) not in line) <= 80
    assert not re.search(r"\bnan\b", page + shown, re.IGNORECASE)
    for words in ("closed form at the mode", "RHOB missing, impossible or faulty", "Seed 0"):
        assert words in page


def test_tables_hold_the_data_and_the_planted_outlier(comparison, awkward_table):
    frames = {table.caption: table.frame for table in blocks_of(comparison_page(comparison), Table)}
    statistics = next(frame for caption, frame in frames.items() if caption.startswith("Well B,"))
    porosity = awkward_table.loc[awkward_table["WELL"] == "B", "POROSITY (v/v)"]
    shown = statistics.set_index("Curve").loc["Porosity", ["Plugs", "Min", "Max", "Mean", "SD"]]
    assert shown.tolist() == pytest.approx(
        [50, porosity.min(), porosity.max(), porosity.mean(), porosity.std(ddof=0)]
    )
    worst = frames["Outlying plugs, worst first."].iloc[0]
    assert (worst["Well"], worst["Log depth (m)"]) == ("A", awkward_table.loc[10, "DEPTH (m)"])


def test_an_unconverged_fit_is_marked_in_tables_figures_and_findings(comparison):
    unsound = changed(comparison, "gp", problems=("R-hat 1.3",))
    page = comparison_page(unsound)
    assert "gp (unconverged)" in page.findings[0]
    assert "R-hat 1.3" in cautions(unsound)[0]
    assert any("gp (unconverged)" in table.frame.to_numpy() for table in blocks_of(page, Table))
    for picture in blocks_of(page, Picture):
        texts = {text.get_text() for text in picture.figure.findobj(lambda each: hasattr(each, "get_text"))}
        assert not texts & {"gp", "gp, Q50", "10 m zones, gp", "Porosity, gp"}, picture.name


def test_a_failed_model_is_reported_and_the_rest_stands(comparison, tmp_path):
    failed = changed(comparison, "forest", lambda values: values * np.nan, problems=("the fit failed",))
    write_page(comparison_page(replace(failed, failures=["forest: out of memory"])), tmp_path / "report.html")
    page = text_of(tmp_path / "report.html")
    assert "forest (failed folds)" in page
    assert "Failed: forest: out of memory" in page
    assert not re.search(r"\bnan\b", page)


def test_tracks_run_downward_and_break_at_gaps(comparison):
    well = replace(comparison.study.well("B"), tops=(Top("Upper", 1900.0), Top("Lower", 2050.0)))
    results = list(comparison.targets.values())
    track = core_tracks(well, results).axes[-1]
    assert track.yaxis_inverted()
    assert track.get_xscale() == "log"
    assert np.flatnonzero(np.isnan(track.lines[0].get_ydata())).tolist() == [25]
    (censored,) = (line for line in track.lines if line.get_marker() == "<")
    assert len(censored.get_xdata()) == results[1].held_out.plugs.censored.sum() > 0
    assert [text.get_text() for text in track.texts] == ["Upper", "Lower"]


def test_tracks_are_in_the_wells_own_depth_unit(comparison):
    well = replace(comparison.study.well("B"), depth_unit="ft")
    track = core_tracks(well, list(comparison.targets.values())).axes[0]
    assert track.get_ylabel() == "Depth (ft)"
    assert float(track.get_yticklabels()[0].get_text()) == pytest.approx(track.get_yticks()[0] / 0.3048)


def test_the_viewer_has_every_cored_well_and_the_held_out_one_first(comparison):
    (viewer,) = blocks_of(comparison_page(comparison), LogViewer)
    assert viewer.names == ["B", "A", "<i>C$_$[red]"]


def test_only_long_gaps_are_cut_from_the_depth_axis():
    depths = np.r_[1000:1020, 1030:1050, 1800:1820].astype(float)
    axis = DepthAxis(depths)
    steps = np.diff(axis.place(depths))
    assert np.delete(steps, 39) == pytest.approx(np.delete(np.diff(depths), 39))
    assert 0 < steps[39] < 10
    assert axis.shows(np.array([900, 1025, 1400, 1810])).tolist() == [False, True, False, True]


@pytest.mark.parametrize(
    ("dropped", "options", "words"),
    [
        (
            ["WELL"],
            {"paper": True},
            ["each depth block", "with errors in mD", "Expect a new well to do worse"],
        ),
        (["WELL", "DEPTH (m)"], {}, ["each run of rows", "No 10 m zone", "no baseline", "no choice to make"]),
    ],
)
def test_one_well_with_or_without_depths(plug_table, tmp_path, dropped, options, words):
    compare(plug_table.drop(columns=dropped), targets="permeability", out=tmp_path, **QUICK, **options)
    page = text_of(tmp_path / "report.html")
    assert [each for each in words if each not in page] == []
    assert not re.search(r"\bnan\b", page)


def test_only_the_example_is_called_synthetic(comparison):
    assert is_synthetic(load_study(example_study()))
    assert not is_synthetic(comparison.study)


@pytest.mark.slow
def test_what_is_drawn_is_bounded(plug_table):
    table = plug_table.sample(3600, replace=True, random_state=0).reset_index(drop=True)
    table = table.assign(
        WELL=[f"W{row // 300}" for row in table.index], **{"DEPTH (m)": 2000 + 0.3 * table.index}
    )
    tested = [f"W{number}" for number in range(11)]
    page = comparison_page(compare(table, targets="porosity", test=tested, **QUICK))
    pictures = {picture.name: picture for picture in blocks_of(page, Picture)}
    assert sum(name.startswith("tracks-") for name in pictures) == MOST_WELLS
    assert any("Of 12 wells, 10 are drawn" in text for text in blocks_of(page, str))
    crossplot = pictures["porosity-crossplots"]
    assert len(crossplot.figure.axes[0].lines[-2].get_xdata()) == MOST_POINTS
    assert "Of 3,300 plugs" in crossplot.caption


@pytest.mark.slow
def test_the_example_says_what_it_is(tmp_path):
    options = "--example --test B --kernel exp --target porosity --no-baselines --jobs 1 --out"
    result = CliRunner().invoke(app, ["compare", *options.split(), str(tmp_path)])
    assert result.exit_code == 0, result.output
    page = text_of(tmp_path / "report.html")
    assert "no evidence of accuracy" in " ".join(result.output.split())
    assert "no evidence of accuracy" in page
    assert "test wells was depth-matched too" in page


def test_the_convergence_table_names_each_sampler(comparison, sampled_model):
    assert convergence_table(comparison).empty
    result, run = comparison.targets["permeability"], SamplerRun.of(sampled_model.gp().estimate)
    runs = {"gp-exp": run, "gp-se": run._replace(sampler="exact", accepted=np.nan)}
    models = result.models | {name: replace(result.models[name], runs=(each,)) for name, each in runs.items()}
    sampled = replace(comparison, targets={"permeability": replace(result, models=models)})
    table = convergence_table(sampled).set_index("Model")
    assert table.loc["gp-exp", ["Held out", "Sampler", "Draws", "Accepted"]].tolist() == [
        "B",
        "NUTS on a surrogate",
        1000,
        0.75,
    ]
    assert table.loc["gp-se", "Sampler"] == "NUTS with exact gradients"
