"""The one rule for whether a formation has core."""

from dataclasses import replace

import numpy as np
import pytest

from bayes_petro.model.cored_formations import CoredFormations
from bayes_petro.wells.well import Top
from bayes_petro.wells.zone_layout import zones_between

TOPS = [Top("Shale", 0, 10), Top("Brent Group", 10, 30), Top("Tarbert", 10, 20), Top("Ness", 20, 30)]
ZONES = zones_between(TOPS, 30)


@pytest.fixture
def plugs(make_plugs):
    return replace(make_plugs(30), depth=np.linspace(11, 19, 30))


def test_a_group_is_cored_if_one_of_its_formations_is(plugs):
    cored = CoredFormations([replace(plugs, labels={"zone": np.full(30, "TARBERT")})])
    cored.add(TOPS)
    assert cored.lacking(ZONES) == {"Shale", "Ness"}
    assert (cored.of("Brent Group"), cored.of("Brent Group / Ness")) == (True, False)


def test_only_a_training_wells_tops_place_its_plugs(plugs):
    cored = CoredFormations([plugs])
    cored.add(TOPS, "another")
    assert (cored.of("Tarbert"), cored.lacking(ZONES)) == (None, frozenset())
    cored.add(TOPS, "W0")
    assert cored.lacking(ZONES) == {"Shale", "Ness"}
