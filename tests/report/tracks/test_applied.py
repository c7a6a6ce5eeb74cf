from dataclasses import replace

import numpy as np

from bayes_petro.report.tracks.applied import uncored_zones
from bayes_petro.wells.zone_layout import Zone

ZONES = [Zone("Shale", 0, 10), Zone("Brent Group", 10, 30), Zone("TARBERT", 10, 20), Zone("Ness", 20, 30)]


def test_a_zone_is_uncored_unless_a_plug_lies_in_it_or_in_one_of_its_formations(make_plugs):
    plugs = replace(make_plugs(n=3), labels={"zone": np.array(["Tarbert", "Tarbert", ""], dtype=object)})
    assert uncored_zones(ZONES, [plugs]) == {"Shale", "Ness"}


def test_no_zone_is_called_uncored_if_the_training_wells_had_no_tops(make_plugs):
    assert not uncored_zones(ZONES, [make_plugs()])
