import numpy as np
import pytest
from numpy.testing import assert_array_equal

from bayes_petro.errors import InputError
from bayes_petro.io.load import load_wells

NAN = np.nan


def warnings(study):
    return " ".join(note.text for note in study.notes if note.level == "warning")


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


@pytest.mark.parametrize(
    ("null", "depths", "kept"),
    [
        (999.25, [999, 999.25, 999.5], [999, 999.25, 999.5]),
        (999.25, [999.25, 999.5, 999.75], [999.25, 999.5, 999.75]),
        (1000, [1400, 1000, 990, 989], [1400, 1000, 990, 989]),
        (0, [0, 0.5, 1], [0, 0.5, 1]),
        (999.25, [10, 999.25, 11, 12], [10, 11, 12]),
        (0, [500, 501, 502, 0, 0], [500, 501, 502]),
    ],
)
def test_a_depth_that_equals_the_null_is_kept_where_it_is_in_step(las, null, depths, kept):
    data = "\n".join(f"{depth} {null} 2.3" for depth in depths)
    (well,) = load_wells(las(data, well=f"NULL. {null} :")).wells
    assert_array_equal(well.depth, kept)
    assert np.isnan(well.curves["GR"].values).all()


@pytest.mark.parametrize("unit", ["..1IN", " ..1in", ".0.1IN", ".0.1 in"])
def test_tenths_of_an_inch(las, unit):
    path = las("1200 40\n1260 50", (f"TDEP{unit}", "GR.API"), well=f"STRT{unit} 1200 :\nSTOP{unit} 1260 :")
    study = load_wells(path)
    assert_array_equal(study.wells[0].depth, np.array([1200, 1260]) * 0.00254)
    assert not warnings(study)


@pytest.mark.parametrize(
    ("cells", "curves"),
    [
        ("04-Mar-21 10:11:12", ["DATE."]),
        ("2021/03/04 9:11 PM", ["DATE."]),
        ("10:11:12.5 04.03.2021", ["DATE."]),
        ("4 March 2021", ["DATE."]),
        ("Mar 4, 2021 10:11:12 AM", ["DATE.", "TIME."]),
        ("04-Mar-21 10:11:12", ["DATE.", "TIME."]),
    ],
)
def test_dates_with_spaces(las, cells, curves):
    curves = ("DEPT.M", *curves, "GR.API", "RHOB.G/CC")
    (well,) = load_wells(las(f"1 {cells} 40 2.3\n2 {cells} 50 2.4", curves)).wells
    assert_array_equal(well.log_matrix(["GR", "RHOB"]), [[40, 2.3], [50, 2.4]])
    with pytest.raises(InputError, match="one value for each"):
        load_wells(las(f"1 {cells} 40 2.3\n2 {cells} 2.4\n3 {cells} 60 2.5", curves))


LAS3 = "~Version\nVERS. 3.0 :\n~Well\nSTRT.M 1 :\nSTOP.M 3 :\nWELL. A :\n"
GAMMA, DENSITY, TIMED = "\nDEPT.M :\nGR.API :\n", "\nDEPT.M :\nRHOB.G/CC :\n", "\nTIME.S :\nGR.API :\n"


@pytest.mark.parametrize(
    "sets",
    [
        f"~Curve{GAMMA}~Ascii\n1 40\n2 50\n~Curve{DENSITY}~Ascii\n2 2.3\n3 2.4\n",
        f"~Log_Definition[1]{GAMMA}~Log_Definition[2]{DENSITY}~Log_Definition[3]{TIMED}"
        "~Log_Data[2] | Log_Definition[2]\n2 2.3\n3 2.4\n~Log_Data[3] | Log_Definition[3]\n1 7\n2 7\n"
        "~Log_Data[1] | Log_Definition[1]\n1 40\n2 50\n",
    ],
)
def test_data_sets_are_merged(write, sets):
    study = load_wells(write("a.las", LAS3 + sets))
    assert_array_equal(study.wells[0].log_matrix(["GR", "RHOB"]), [[40, NAN], [50, 2.3], [NAN, 2.4]])
    assert not warnings(study)


def test_files_of_two_wells_joined_end_to_end_stay_two_wells(write):
    one = f"{LAS3}~Curve{GAMMA}~A\n1 40\n3 50\n"
    wells = load_wells(write("a.las", one + one.replace("WELL. A", "WELL. B").replace("40", "45"))).wells
    assert [(well.name, well.curves["GR"].values[0]) for well in wells] == [("A", 40), ("B", 45)]


@pytest.mark.parametrize(
    ("start", "stop", "depths", "base", "warns"),
    [
        (10, 50, (10, 11, 12), 50, True),
        (10, 13, (10, 11, 12), NAN, False),
        (12, 10, (10, 11, 12), NAN, False),
        (10, -999.25, (10, 11, 12), NAN, False),
        (500, 100, (500, 499, 498), NAN, True),
        (33, 39, (10, 11, 12), NAN, True),
    ],
)
def test_data_that_stop_short_of_the_header(las, start, stop, depths, base, warns):
    data = "\n".join(f"{depth} 40" for depth in depths)
    study = load_wells(las(data, ("DEPT.F", "GR.API"), well=f"STRT.F {start} :\nSTOP.F {stop} :"))
    assert_array_equal(study.wells[0].stated_base, base * 0.3048)
    assert bool(warnings(study)) == warns


def test_a_file_that_breaks_off_within_a_row(las):
    path = las("1 40 2.3\n2 50 2.4\n3 6", well="STRT.M 1 :\nSTOP.M 9 :")
    path.write_text(path.read_text().rstrip())
    (well,) = (study := load_wells(path)).wells
    assert (list(well.depth), well.stated_base, list(well.dropped[0].lines)) == ([1, 2], 9, [14])
    assert "breaks off within line 14" in warnings(study)
