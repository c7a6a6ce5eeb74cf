import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from bayes_petro.errors import InputError
from bayes_petro.io.load import load_study, load_wells
from bayes_petro.io.meaning.tops import read_tops, tops_of
from bayes_petro.wells.well import Top

NAN = np.nan


def warnings(study):
    return " ".join(note.text for note in study.notes if note.level == "warning")


def test_aliases_and_units_come_to_one_convention_in_the_file_s_row_order(las):
    curves = ("DEPT.F", "AC.US/M", "LFP_DEN.K/M3", "NEU.PU", "ILD.OHMM", "LLD.OHMM", "PHIE.V/V")
    (well,) = load_wells(las("1000.5 300 2400 25 3 4 .2\n1000 250 2500 15 5 6 .1", curves)).wells
    assert (well.name, well.depth_unit, list(well.file_depth)) == ("W-1", "ft", [1000.5, 1000])
    assert_allclose(well.depth, [304.9524, 304.8])
    assert_allclose(
        well.log_matrix(["DT", "RHOB", "NPHI", "RT"]), [[91.44, 2.4, 0.25, 4], [76.2, 2.5, 0.15, 6]]
    )
    assert well.core is None


@pytest.mark.parametrize(
    ("data", "options", "gr", "warning"),
    [
        ("1 40 2.3\n2 -1.#IND00 2.4", {}, [40, NAN], "-1.#IND"),
        ("1 40 2.3\n2 -999.25 2.4", {"well": "WELL. W :"}, [40, NAN], "does not declare"),
        ("1 40 2.3\n2 7 2.4", {"well": "NULL. 7 :"}, [40, NAN], ""),
        ("1 40,125 2.3\n# remark\n\n2 50 2.4", {}, [40.125, 50], ""),
        ("1\n40\n2.3\n2\n50\n2.4", {"wrap": "YES"}, [40, 50], ""),
        ("1 40.0-999.25\n2 50 2.4", {}, [40, 50], ""),
        ("1 40.000102.300\n2 50 2.4", {}, [NAN, 50], "run together"),
        ('1 "fine sand" 40\n2 shale 50', {"curves": ("DEPT.M", "LITH.", "GR.API")}, [40, 50], ""),
        ("1 40 41\n2 50 51", {"curves": ("DEPT.M", "GR.API", "GR.API")}, [40, 50], "more than once"),
        ("1 40 2.3\n2 5000 2.4", {}, [40, NAN], "outside 0 to 1500"),
    ],
)
def test_las_quirks(las, data, options, gr, warning):
    study = load_wells(las(data, **options))
    assert_array_equal(study.wells[0].depth, [1, 2])
    assert_array_equal(study.wells[0].curves["GR"].values, gr)
    assert warning in warnings(study) if warning else not warnings(study)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ("1 40 2.3\n2 50\n3 60\n4 70", {}, "line 13: this depth does not have one value for each"),
        ("1\n40 2.3\n2\n50\n3\n60 2.5\n4\n70 2.6", {"wrap": "YES"}, "line 14"),
        ("1\n40 2.3\n2\n50 2.4", {}, "set WRAP to YES"),
        ("1 40 2.3 9\n2 50 2.4 9", {}, "each of the 3 curves"),
        ("1 40 2.3\n2 50 2.4", {"well": "STRT.FT 1 :"}, "depth units disagree"),
        ("1 40\n2 50", {"curves": ("DEPT.", "GR.")}, "unit of .DEPT. is not stated"),
        ("1 40\n2 50", {"curves": ("TIME.S", "DEPT.M")}, "not a depth"),
        ("0 40 2.3\n0 50 2.4", {}, "every depth"),
        ("", {}, "no data rows"),
    ],
)
def test_las_faults_are_refused(las, data, options, message):
    with pytest.raises(InputError, match=message):
        load_wells(las(data, **options))


def test_a_numeric_well_name_is_kept_as_written(las):
    assert load_wells(las("1 40 2.3", well="WELL. 007 : WELL")).wells[0].name == "007"


def test_core_curves_in_a_las_file_are_told_from_interpreted_ones(las):
    curves = ("DEPT.M", "GR.", "PERM.MD", "CPOR.%")
    study = load_study(las("1 40 5 20\n2 50 6 -999.25\n3 60 7 10", curves))
    assert study.targets() == ("porosity",)
    assert_allclose(study.plugs("porosity", ("GR",)).logs, [[40], [60]])


def test_array_curves_survive_json_parquet_and_merging(write, las, tmp_path):
    curves = [{"name": "MD", "unit": "mm"}, {"name": "T2_DIST", "unit": "pu", "dimensions": 3}]
    data = [[1000, [1, 2, 3]], [2000, [3, 4, 5]], [3000, None]]
    write("nmr.json", json.dumps([{"header": {"well": "N"}, "curves": curves, "data": data}]))
    pd.DataFrame(data, columns=["MD (mm)", "T2_DIST (pu)"]).to_parquet(tmp_path / "nmr.parquet")
    las("0.5 10 2.3\n1 20 2.3\n1.5 30 2.3\n2 40 2.3")
    for name in ("nmr.json", "nmr.parquet"):
        (well,) = load_wells(write("s.toml", f'[[well]]\nname = "N"\nlogs = ["w.las", "{name}"]')).wells
        assert_allclose(well.depth, [0.5, 1, 1.5, 2, 3])
        assert well.curves["T2_DIST"].unit == "pu"
        assert_allclose(well.curves["T2_DIST"].values[:, 0], [NAN, 1, 2, 3, NAN])
        assert_allclose(well.curves["GR"].values, [10, 20, 30, 40, NAN])


def test_tops(write):
    tops = read_tops(
        write("t.csv", "Well;Formation;Top MD (ft);Base MD (ft)\n15/9-A;Lower;200;300\n15/9-A;Upper;100;\n")
    )
    assert tops_of(tops, "15_9 a") == (Top("Upper", 30.48), Top("Lower", 60.96, 300 * 0.3048))
    assert tops_of(tops, "B") == ()
    bare = write("bare.csv", "Zone,Top\nUpper,100\n")
    assert tops_of(read_tops(bare, unit="m"), "any") == (Top("Upper", 100),)
    with pytest.raises(InputError, match="is not stated"):
        read_tops(bare)
