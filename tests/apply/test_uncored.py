from bayes_petro.apply.uncored import uncored_zones
from bayes_petro.wells.zone_layout import Zone

ZONES = [Zone("Shale", 0, 10), Zone("Brent Group", 10, 30), Zone("Tarbert", 10, 20), Zone("Ness", 20, 30)]


def test_a_zone_is_uncored_unless_a_plug_lies_in_it_or_in_one_of_its_formations():
    assert uncored_zones(ZONES, lambda name: name == "Tarbert") == {"Shale", "Ness"}


def test_no_zone_is_called_uncored_if_the_training_wells_had_no_tops():
    assert not uncored_zones(ZONES, lambda name: None)
