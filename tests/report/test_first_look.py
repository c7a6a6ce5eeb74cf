import numpy as np
import pytest
from typer.testing import CliRunner

import bayes_petro as bp
from bayes_petro.cli.app import app
from bayes_petro.report.first_look.coverage import logged_intervals
from bayes_petro.report.first_look.page import inspection_page
from bayes_petro.report.page.html import Details, Picture


@pytest.fixture(scope="module")
def table(awkward_table):
    zones = np.where(np.arange(150) % 50 < 20, "Upper", "Lower")
    return awkward_table.assign(**{"NPHI (v/v)": awkward_table["POROSITY (v/v)"], "ZONE": zones})


def pictures(data, zones=(), unit=None, **options):
    page = inspection_page(bp.inspect(data, **options), zones, unit)
    blocks = [block for section in page.sections for block in section.blocks]
    blocks += [inner for block in blocks if isinstance(block, Details) for inner in block.blocks]
    found = {}
    for block in blocks:
        if isinstance(block, Picture):
            found.setdefault(block.name, []).extend(block.figure.axes)
    return found


def legend(axes):
    return [text.get_text() for text in axes.get_legend().get_texts()]


def test_crossplots_hold_each_wells_and_each_zones_points(table):
    drawn = pictures(table, unit="ft", detection_limit=1.0)
    (by_well,), (by_zone,) = drawn["poro-perm-by-well"], drawn["density-neutron-by-zone"]
    assert legend(by_well) == ["A (50)", "B (50)", "<i>C$_$[red] (50)"]
    assert legend(by_zone) == ["Upper (60)", "Lower (89)"]  # one lacks its density
    assert by_well.get_yscale() == "log" and by_zone.yaxis_inverted()
    limits = np.concatenate([line.get_ydata() for line in by_well.lines if line.get_marker() == "v"])
    assert limits.tolist() == [1.0] * (table["PERMEABILITY (mD)"] <= 1).sum()
    lower = table.loc[table["ZONE"] == "Lower", ["NPHI (v/v)", "RHOB (g/cm3)"]].dropna()
    assert by_zone.lines[0].get_xydata() == pytest.approx(lower.to_numpy())
    assert drawn["coverage"][0].get_ylabel() == "Depth (ft)"
    assert drawn["coverage"][0].get_ylim()[1] == pytest.approx(2000 / 0.3048, rel=0.01)
    median = drawn["histograms"][-1].lines[1].get_xdata()[0]
    assert median == pytest.approx(table["PERMEABILITY (mD)"][50:100].median())


def test_named_zones_alone_are_plotted(table):
    assert legend(pictures(table, zones=["upper"])["density-neutron-by-zone"][0]) == ["Upper (60)"]


def test_many_wells_get_a_panel_each_and_need_no_depths(plug_table):
    table = plug_table.iloc[:, [0, 2, 5, 6]].assign(WELL=[f"W{row // 8}" for row in range(150)])
    drawn = pictures(table)
    assert drawn.keys() == {"poro-perm-by-well", "histograms"}
    assert [axes.get_title().split()[0] for axes in drawn["poro-perm-by-well"]] == [
        f"W{n}" for n in range(19)
    ]


def test_a_log_is_broken_by_nulls_and_by_missing_rows():
    depth = np.r_[np.arange(100, 105, 0.5), np.arange(200, 202, 0.5)][::-1]
    found = logged_intervals(depth, depth != 102)
    assert found.tolist() == [[99.75, 101.75], [102.25, 104.75], [199.75, 201.75]]


def test_the_command_draws_logs_without_core_and_keeps_an_edited_page(table, tmp_path):
    table.iloc[:50, [1, 2, 4, 7]].to_csv(tmp_path / "logs.csv", index=False)
    command = ["inspect", str(tmp_path / "logs.csv"), "--out", str(tmp_path / "out")]
    assert CliRunner().invoke(app, command).exit_code == 0
    drawn = {path.stem for path in (tmp_path / "out/figures").iterdir()}
    assert drawn == {"coverage", "density-neutron-by-well", "histograms"}
    (tmp_path / "out/inspection.html").write_text("mine")
    assert CliRunner().invoke(app, command).exit_code == 2
