"""The page beside predicted curves, and the unit of their depths."""

import base64
import json
import re
import zlib

import lasio
import numpy as np
import pandas as pd
import pytest

import bayes_petro as bp


def wells_in(page):
    """Each well's description, and a function that reads one of its arrays."""
    for packed in re.findall(r'id="viewer-data-\d+">([^<]*)', page.read_text("utf-8")):
        described, arrays = map(base64.b64decode, packed.split())
        steps = np.frombuffer(zlib.decompress(arrays), np.uint8).reshape(4, -1).T.copy().view("<u4")
        numbers = np.cumsum(steps, dtype="<u4").view("<f4")
        yield json.loads(described), lambda span, numbers=numbers: numbers[slice(*span)]


@pytest.fixture
def in_feet(logs):
    return logs.assign(**{"DEPTH (m)": 7000 + 0.5 * np.arange(50)}).rename(
        columns={"DEPTH (m)": "DEPTH (ft)"}
    )


def test_the_page_holds_the_curves_and_a_tied_wells_plugs(fitted, plug_table, logs, tops, tmp_path):
    found = bp.predict(fitted, logs, tmp_path / "a.csv", well="A", tops=tops)
    assert found.page == tmp_path / "a_logs.html"
    ((well, array),) = wells_in(found.page)
    assert array(well["along"]["depth"]) == pytest.approx(found.curves["DEPT"])
    for target, name in zip(well["targets"], ("PHI", "PERM"), strict=True):
        for span, level in zip(target["quantiles"], (10, 50, 90), strict=True):
            assert array(span) == pytest.approx(found.curves[f"{name}_Q{level}"], rel=1e-4)
    assert array(well["targets"][0]["plugs"]["values"]) == pytest.approx(plug_table.iloc[:50, 5], rel=1e-4)
    assert array(well["flag"]).tolist() == found.curves["FLAG"].tolist()
    assert array(well["net"]).tolist() == found.curves.eval("PHI_Q50 >= 0.1 and PERM_Q50 >= 1").tolist()
    assert [(zone["name"], zone["top"]) for zone in well["zones"]] == [("Upper", 2000), ("Lower", 2008.1)]


def test_a_new_well_without_depths_goes_by_row_and_has_no_plugs(fitted, logs, tmp_path):
    ((well, array),) = wells_in(bp.predict(fitted, logs.iloc[:, 1:], tmp_path / "a.csv", new=True).page)
    assert (well["unit"], array(well["along"]["depth"]).tolist()) == ("", list(range(1, 51)))
    assert not len(array(well["targets"][0]["plugs"]["values"]))


def test_a_folder_filled_over_several_runs_keeps_every_wells_page(fitted, logs, in_feet, tmp_path, las):
    one, other = las(tmp_path / "one.las", logs, "One"), las(tmp_path / "two.las", in_feet * 1.01, "Two")
    pages = [bp.predict(fitted, each, tmp_path / "out").page.name for each in (one, other, other, one)]
    assert pages == ["logs.html", "logs_2.html", "logs_2.html", "logs.html"]


def test_a_page_of_the_users_is_refused_before_any_curve_is_written(model, logs, tmp_path, las, write, run):
    page, command = (
        write(tmp_path / "out/logs.html", "mine"),
        ["predict", model, las(tmp_path / "a.las", logs)],
    )
    assert run(*command, "--out", page.parent).exit_code == 2
    assert list(page.parent.iterdir()) == [page]
    assert run(*command, "--out", page.parent, "--no-report").exit_code == 0
    assert page.read_text() == "mine"
    assert "Log viewer" in run(*command, "--out", page.parent, "--force").output
    assert len(list(wells_in(page))) == 1


def test_the_depth_unit_holds_for_the_curves_and_the_page(fitted, logs, tmp_path):
    found = bp.predict(fitted, logs, tmp_path / "a.las", well="A", depth_unit="ft")
    written, ((well, array),) = lasio.read(tmp_path / "a.las"), wells_in(found.page)
    assert (written.curves["DEPT"].unit, well["unit"]) == ("FT", "ft")
    for depth in (
        written.index,
        array(well["along"]["depth"]),
        array(well["targets"][0]["plugs"]["along"]["depth"]),
    ):
        assert depth == pytest.approx(logs["DEPTH (m)"] / 0.3048)
    assert found.curves["PHI_Q50"].equals(bp.predict(fitted, logs, well="A").curves["PHI_Q50"])
    with pytest.raises(bp.InputError, match="Give m or ft"):
        bp.predict(fitted, logs, depth_unit="cm")


def test_one_table_has_one_unit_and_a_folders_files_keep_their_own(fitted, logs, in_feet, tmp_path, las):
    files = [las(tmp_path / "one.las", logs, "One"), las(tmp_path / "two.las", in_feet, "Two")]
    bp.predict(fitted, files, tmp_path / "both.csv")
    found = bp.predict(fitted, files, tmp_path / "out")
    for table in (pd.read_csv(tmp_path / "both.csv"), found.curves):
        assert set(table["DEPT_UNIT"]) == {"m"}
        assert table["DEPT"].iloc[[0, 50]].tolist() == [2000, 2133.6]
    assert lasio.read(tmp_path / "out/two_predicted.las").index[0] == 7000
    assert [well["unit"] for well, _ in wells_in(found.page)] == ["m", "ft"]


@pytest.mark.parametrize("out", ["curves.csv", "folder"])
def test_no_page_outlives_its_curves(fitted, logs, tmp_path, las, out):
    file = las(tmp_path / "one.las", logs, "One")
    page = bp.predict(fitted, file, tmp_path / out).page
    bp.predict(fitted, file, tmp_path / out, report=False)
    assert not page.exists()
    bp.predict(fitted, file, tmp_path / out).page.write_text("mine")
    again = bp.predict(fitted, file, tmp_path / out, report=False, force=True)
    assert (page.read_text(), "earlier run's curves" in again.notes[-1].text) == ("mine", True)


def test_a_page_of_other_wells_stays(fitted, logs, in_feet, tmp_path, las, said):
    one, two = las(tmp_path / "one.las", logs, "One"), las(tmp_path / "two.las", in_feet, "Two")
    page = bp.predict(fitted, one, tmp_path / "out").page
    assert "earlier run" not in said(bp.predict(fitted, two, tmp_path / "out", report=False))
    assert page.exists()
    bp.predict(fitted, [one, two], tmp_path / "out")
    assert "earlier run" in said(bp.predict(fitted, two, tmp_path / "out", report=False))
    assert page.exists()


def test_a_comparison_shows_the_flags_and_the_net_of_held_out_wells(plug_table, tmp_path):
    table = plug_table.copy()
    table.loc[60, "GR (gAPI)"] = np.nan
    found = bp.compare(table, test="B", kernels="exp", baselines=False, starts=1, jobs=1, out=tmp_path)
    (held_out, read), (training, _), _ = wells_in(tmp_path / "report.html")
    assert np.flatnonzero(read(held_out["flag"]) == 3).tolist() == [10]
    porosity, log_k = (each.models["gp"].forecast.quantiles[:, 12] for each in found.targets.values())
    np.testing.assert_array_equal(read(held_out["net"]), (porosity >= 0.1) & (log_k >= 0))
    assert not {"flag", "net"} & set(training)


@pytest.fixture(scope="module")
def oil_leg_model(plug_table):
    resistivity = plug_table["RT (ohm.m)"]
    in_oil = (resistivity > 5) & (plug_table["WELL"] != "C")
    table = plug_table.assign(**{"CORE_SW (v/v)": (resistivity**-0.5).where(in_oil)})
    return bp.fit(table, targets="porosity,permeability,water_saturation", kernels="exp", starts=1, jobs=1)


def test_a_target_cored_in_part_of_the_rock_is_flagged_beyond_it(oil_leg_model, plug_table, said):
    found = bp.predict(oil_leg_model, plug_table[100:].iloc[:, :5])
    flag, resistivity = found.curves["FLAG"].to_numpy(), plug_table["RT (ohm.m)"][100:].to_numpy()
    assert set(flag[resistivity < 2]) == {1}
    assert np.median(flag[resistivity > 5]) == 0
    assert "Water saturation is extrapolated at" in said(found)
    assert found.wells["treated_as"].item() == "cored, tied to C (porosity and permeability only)"


def test_zones_say_beside_their_figures_where_a_target_is_extrapolated(oil_leg_model, plug_table, tmp_path):
    well = plug_table[100:].iloc[:, :5].assign(WELL="D")
    oil, water = (well[rows][:8] for rows in (well["RT (ohm.m)"] > 6, well["RT (ohm.m)"] < 2))
    well = pd.concat([oil, water]).assign(**{"DEPTH (m)": 3000.25 + 0.5 * np.arange(16)})
    tops = tmp_path / "tops.csv"
    tops.write_text("WELL,ZONE,TOP (m),BASE (m)\nD,Oil,3000,3004\nD,Water,3004,3020\n")
    found = bp.zones(oil_leg_model, well, tops, tmp_path / "zones.csv", realisations=20, jobs=1)
    share = "water_saturation_extrapolated_share"
    assert found.table[share].tolist() == pytest.approx([0, 1], abs=0.07)
    assert found.field[share].tolist() == pytest.approx([0, 1, 0.5], abs=0.07)
    assert list(found.table.filter(like="extrapolated")) == [share]
    assert share in pd.read_excel(found.files["workbook"], "Summary", engine="openpyxl")
    tables = re.findall("<table.*?</table>", found.files["page"].read_text("utf-8"), re.DOTALL)
    marked = ["water saturation extrapolated" in each for each in tables if "HC pore thickness" in each]
    assert marked == [True, True]


def test_uncored_formations_are_marked_and_logs_that_are_no_input_are_drawn(
    plug_table, logs, tops, tmp_path, las, run
):
    model, cored = tmp_path / "model.nc", plug_table.assign(ZONE="LOWER")
    bp.fit(cored, out=model, inputs="RHOB", targets="porosity", kernels="exp", starts=1, jobs=1)
    options = ["--new", "--tops", tops, "--out", tmp_path / "out"]
    result = run("predict", model, las(tmp_path / "a.las", logs), *options)
    assert "no core in any training well: Upper\n" in result.output
    assert "42%" in result.output  # 21 of 50 depths
    ((well, _),) = wells_in(tmp_path / "out/logs.html")
    assert [zone["uncored"] for zone in well["zones"]] == [True, False]
    assert [curve["name"] for track in well["tracks"] for curve in track] == ["GR", "RT", "RHOB"]
