import numpy as np
from numpy.testing import assert_allclose

from bayes_petro.wells.geology import Geology, locate
from bayes_petro.wells.labels import category_key
from bayes_petro.wells.well import Top

TOPS = (Top("Group", 0, 100), Top("Inner", 20, 40), Top("Last", 150))


def test_the_thinnest_zone_counts_and_an_open_one_goes_on():
    names, place = locate(TOPS, 200, np.array([-1, 10, 20, 40, 100, 120, 175, 300, np.nan]))
    assert names.tolist() == ["", "Group", "Inner", "Group", "Group", "", "Last", "Last", ""]
    assert_allclose(place, [np.nan, 0.1, 0, 0.4, 1, np.nan, 0.5, 1, np.nan])


def test_a_group_holds_its_formations():
    inside = Geology(TOPS, 200, {}).within(["group"], np.array([10, 30, 120, 160]))
    assert inside.tolist() == [True, True, False, False]


def test_spellings_are_one_category_and_codes_are_not():
    assert len({category_key(name) for name in ("Hugin Fm.", "HUGIN_FM", "hugin-fm")}) == 1
    assert len({category_key(name) for name in ("2", "2.0", "02")}) == 1
    assert len({category_key(name) for name in ("1", "-1", "1.5", "15", "1-5", "A+", "A-")}) == 7
