"""Where a depth lies: in which zone, how far down it, and under which labels, such as a facies."""

from collections.abc import Sequence

import numpy as np

from bayes_petro.wells.well import Top
from bayes_petro.wells.zone_layout import zones_between


def locate(tops: Sequence[Top], last_depth: float, at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The zone of each depth `at` (m,), and its place from 0 at the zone's top to 1 at its base.

    They are "" and NaN outside every zone. Where zones overlap, as a group's and a formation's do, the
    thinnest counts. `last_depth` ends a last zone that has no base.
    """
    names, place = np.full(len(at), "", dtype=object), np.full(len(at), np.nan)
    zones = [zone for zone in zones_between(tops, last_depth) if zone.base > zone.top] if tops else []
    for ends in (True, False):  # a depth at a base belongs to that zone only if no other starts there
        for zone in sorted(zones, key=lambda zone: zone.top - zone.base):
            inside = np.abs(at - zone.base) < 1e-3 if ends else (at >= zone.top - 1e-6) & (at < zone.base)
            names[inside], place[inside] = zone.name, (at[inside] - zone.top) / (zone.base - zone.top)
    return names, np.clip(place, 0.0, 1.0)
