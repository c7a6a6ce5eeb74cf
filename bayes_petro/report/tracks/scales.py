"""Which logs share a track, and their scales and colours, as the trade draws them."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from bayes_petro.targets import POROSITY, Target
from bayes_petro.wells.well import Curve

USUAL_LOGS = ("GR", "RT", "RHOB", "NPHI")  # drawn even where the model does not take them
_COLOURS = {"GR": "#00875F", "RHOB": "#C8321E", "NPHI": "#0072B2", "DT": "#9C4F96", "CALI": "#52606D"}
_OTHER_COLOURS = ("#1F2933", "#B36B00", "#0072B2", "#9C4F96")
_NEUTRON = (0.45, -0.15)
# With these, density and neutron overlie in clean, wet rock of the kind that the neutron is scaled for.
_DENSITY = {"limestone": (1.95, 2.95), "sandstone": (1.9, 2.9), "dolomite": (2.1, 3.1)}
_TAILS = [0.005, 0.995]  # one spike must not flatten the rest of a curve


class Scale(NamedTuple):
    """The values at a track's left and right edges."""

    left: float
    right: float
    log: bool = False


def log_tracks(logs: Mapping[str, Curve]) -> list[dict[str, Scale]]:
    """From left to right: GR, the resistivities, density with neutron, then a track for each other log."""
    resistivities = [name for name, curve in logs.items() if curve.unit == "ohm.m"]
    tracks = [{"GR": _log_scale("GR", logs["GR"])}] if "GR" in logs else []
    if resistivities:
        low, high = _reach(np.concatenate([logs[name].values for name in resistivities]), log=True)
        decades = max(0, np.ceil(np.log10(high / 2000))), max(0, np.ceil(np.log10(0.2 / low)))
        scale = Scale(0.2 / 10 ** decades[1], 2000 * 10 ** decades[0], log=True)
        tracks.append(dict.fromkeys(resistivities, scale))
    matrix = logs["NPHI"].matrix if "NPHI" in logs else ""
    pair = {"RHOB": ("g/cm3", _DENSITY.get(matrix, _DENSITY["limestone"])), "NPHI": ("v/v", _NEUTRON)}
    overlaid = {
        name: Scale(*edges)
        for name, (unit, edges) in pair.items()
        if name in logs and logs[name].unit == unit
    }
    tracks += [overlaid] if overlaid else []
    placed = {name for track in tracks for name in track}
    return tracks + [{name: _log_scale(name, curve)} for name, curve in logs.items() if name not in placed]


def log_colour(name: str, place_in_track: int) -> str:
    return _COLOURS.get(name, _OTHER_COLOURS[place_in_track % len(_OTHER_COLOURS)])


def target_scale(target: Target, field_values: np.ndarray) -> Scale:
    """With room for a band beyond the field's plugs. Porosity grows to the left, as the neutron does."""
    low, high = _reach(field_values, log=target.logarithmic)
    if target.logarithmic:
        return Scale(10 ** np.floor(np.log10(low / 2)), 10 ** np.ceil(np.log10(high * 2)), log=True)
    if target == POROSITY:
        return Scale(np.ceil(11.5 * high) / 10, 0)
    margin = 0.15 * (high - low)
    return _rounded(max(low - margin, target.bounds[0]), min(high + margin, target.bounds[1]))


def _log_scale(name: str, curve: Curve) -> Scale:
    low, high = _reach(curve.values)
    if (name, curve.unit) == ("GR", "gAPI"):
        return Scale(0, max(150, 50 * np.ceil(high / 50)))
    if (name, curve.unit) == ("DT", "us/ft"):
        return Scale(max(140, 40 + 50 * np.ceil((high - 40) / 50)), 40)
    return _rounded(low, high)


def _reach(values: np.ndarray, *, log: bool = False) -> tuple[float, float]:
    known = values[np.isfinite(values) & ((values > 0) | (not log))]
    low, high = np.quantile(known, _TAILS) if len(known) else (1.0, 1.0)
    return float(low), float(high)


def _rounded(low: float, high: float) -> Scale:
    if high <= low:
        return Scale(low - 1, high + 1)
    step = 10 ** np.floor(np.log10((high - low) / 2))
    return Scale(step * np.floor(low / step), step * np.ceil(high / step))
