import json

import numpy as np
import pytest

from bayes_petro.errors import InputError
from bayes_petro.io.load import load_wells

VERTICAL = ["TVD.M", "TVDSS.M", "DEPT.MTVD", "Z.M", "DEPT.M : 1 True vertical depth", "DEPTH.M : Depth (TVD)"]


@pytest.mark.parametrize("index", VERTICAL)
@pytest.mark.parametrize(("curve", "metres"), [("MD.M", 1), ("AHD.FT : Measured depth", 0.3048)])
def test_a_vertical_index_gives_way_to_measured_depth(las, index, curve, metres):
    path = las("90 40 100\n91 50 102", (index, "GR.API", curve), well="STRT.M 90 :\nSTOP.M 99 :")
    (well,) = load_wells(path).wells
    np.testing.assert_allclose(well.depth, [100 * metres, 102 * metres])
    assert np.isnan(well.stated_base)


@pytest.mark.parametrize("index", VERTICAL)
def test_a_vertical_index_alone_is_refused_until_the_user_names_it(las, write, index):
    with pytest.raises(InputError, match="a vertical depth"):
        load_wells(las("90 40\n91 50", (index, "GR.API"), well="STRT.M 90 :"))
    study = f'[[well]]\nname = "W"\nlogs = "w.las"\ncurves = {{ depth = "{index.split(".")[0]}" }}'
    assert list(load_wells(write("s.toml", study)).wells[0].depth) == [90, 91]


def test_the_start_item_can_show_a_vertical_index(las):
    with pytest.raises(InputError, match="a vertical depth"):
        load_wells(las("90 40 2.3\n91 50 2.4", well="STRT.M 90 : First TVD"))


@pytest.mark.parametrize("index", ["TWT.MS", "DEPT.S", "ETIM.", "CALI.IN", "TENS.LBF"])
def test_other_indexes_are_no_depths_whatever_the_header_s_unit(las, index):
    with pytest.raises(InputError, match="not a depth"):
        load_wells(las("8 40\n9 50", (index, "GR.API"), well="STRT.M 8 :"))


@pytest.mark.parametrize(
    "index",
    [
        "PROF.M",
        "INDEX.",
        "DEPT.M : Measured depth, not TVD",
        "DEPT.M : Depth in a vertical well",
        "MD.M : KB",
    ],
)
def test_measured_depths_by_other_names(las, index):
    assert list(load_wells(las("8 40\n9 50", (index, "GR.API"), well="STRT.M 8 :")).wells[0].depth) == [8, 9]


@pytest.mark.parametrize("header", ["TVD (m)", "Depth (mTVD)", "Depth (m TVDSS)", "Depth (ms)"])
def test_tables(write, header):
    (well,) = load_wells(write("a.csv", f"{header},MD (m),GR\n90,100,40\n91,102,50\n")).wells
    assert list(well.depth) == [100, 102]
    assert np.isnan(load_wells(write("a.csv", f"{header},GR\n90,40\n91,50\n")).wells[0].depth).all()


@pytest.mark.parametrize(("name", "unit"), [("TIME", "ms"), ("TVD", "m"), ("CALI", "in")])
def test_a_json_log_that_is_not_by_measured_depth_is_skipped(write, name, unit):
    def log(name, unit, gr):
        return {"curves": [{"name": name, "unit": unit}, {"name": "GR"}], "data": [[1, gr], [2, gr]]}

    study = load_wells(write("a.json", json.dumps([log(name, unit, 7), log("MD", "m", 40)])))
    assert list(study.wells[0].curves["GR"].values) == [40, 40]
    assert any("skipped" in note.text for note in study.notes)
