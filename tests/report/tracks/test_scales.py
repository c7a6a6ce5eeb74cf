import numpy as np
import pytest

from bayes_petro.report.tracks.scales import Scale, log_tracks, target_scale
from bayes_petro.targets import PERMEABILITY, POROSITY
from bayes_petro.wells.well import Curve


def curve(low, high, unit, matrix=""):
    return Curve(np.linspace(low, high, 1000), unit, "", matrix=matrix)


def test_logs_share_tracks_as_on_a_printed_log():
    logs = {
        "DT": curve(60, 160, "us/ft"),
        "NPHI": curve(0, 0.3, "v/v", "sandstone"),
        "RXO": curve(1, 50, "ohm.m"),
        "RHOB": curve(2, 2.7, "g/cm3"),
        "RT": curve(1, 9000, "ohm.m"),
        "GR": curve(10, 230, "gAPI"),
    }
    assert log_tracks(logs) == [
        {"GR": Scale(0, 250)},
        {"RXO": Scale(0.2, 20_000, True), "RT": Scale(0.2, 20_000, True)},
        {"RHOB": Scale(1.9, 2.9), "NPHI": Scale(0.45, -0.15)},
        {"DT": Scale(190, 40)},
    ]


def test_a_log_in_other_units_is_scaled_by_its_values_and_not_by_a_spike():
    counts = curve(820, 1480, "cps")
    counts.values[0] = 1e9
    assert log_tracks({"NPHI": counts}) == [{"NPHI": Scale(800, 1500)}]


def test_a_target_has_room_for_the_fields_plugs():
    assert target_scale(POROSITY, np.linspace(0.02, 0.31, 99)) == pytest.approx(Scale(0.4, 0))
    assert target_scale(PERMEABILITY, np.geomspace(0.03, 900, 99)) == Scale(0.01, 10_000, True)
