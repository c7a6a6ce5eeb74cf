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
