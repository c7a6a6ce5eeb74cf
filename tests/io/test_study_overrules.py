import numpy as np
import pytest

from bayes_petro.errors import InputError
from bayes_petro.io.load import load_wells
from bayes_petro.io.study_wells import read_study
from bayes_petro.wells.well import Overrule


@pytest.fixture
def two_wells(las, write):
    """A is in feet and has a density log, and B has none."""

    def two_wells(shared="", in_a="", in_b=""):
        las("1000 50 2.3\n1001 60 2.4\n1002 70 2.5", ("DEPT.F", "GR.GAPI", "DEN.G/CC"), name="a.las")
        las("200 55\n201 65\n202 75", ("DEPT.M", "GR.GAPI"), name="b.las")
        wells = f'[[well]]\nname = "A"\nlogs = "a.las"\n{in_a}\n[[well]]\nname = "B"\nlogs = "b.las"\n{in_b}'
        return write("study.toml", f"{shared}\n{wells}\n")

    return two_wells


def test_statements_are_in_metres_with_standard_names_and_exceptions_last(two_wells):
    in_a = 'sound = [{ log = "den", from = 1000, to = 1001 }, { log = "GR", from = 1001 }]\nfaulty = "gr"'
    path = two_wells('faulty = ["RHOB"]', in_a)
    a, b = load_wells(path).wells
    assert a.overrules == (
        Overrule("RHOB", False),
        Overrule("GR", False),
        Overrule("GR", True, 1001 * 0.3048, np.inf),
        Overrule("RHOB", True, 1000 * 0.3048, 1001 * 0.3048),
    )
    assert b.overrules == read_study(path, None, [], [], only="B")[0].overrules == ()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"in_b": 'sound = "RHOB"'}, "RHOB .* not a log of well B. Use one of GR"),
        ({"shared": 'sound = "RHBO"'}, "RHBO .* not a log of any well"),
        ({"in_a": 'faulty = { log = "GR", from = 304, to = 306 }'}, "no depth in well A"),
        ({"in_a": 'faulty = { log = "GR", from = 1002, to = 1000 }'}, "smaller number first"),
        ({"in_a": 'faulty = { log = "GR", form = 1000 }'}, 'nearest is "from"'),
        ({"in_a": 'faulty = "DEN"\nsound = "RHOB"'}, "both sound and faulty"),
    ],
)
def test_statements_about_nothing_are_refused(two_wells, keys, message):
    with pytest.raises(InputError, match=message):
        load_wells(two_wells(**keys))
