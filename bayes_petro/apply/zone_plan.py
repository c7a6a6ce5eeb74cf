"""Lay a well's zones over its logs: which samples to draw, how thick each is, and what is not covered."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from bayes_petro.apply.flags import EDGE, FEWER_LOGS, TOO_FEW, UNLIKE, has_value
from bayes_petro.apply.input_wells import InputWell
from bayes_petro.apply.zone_columns import EXTRAPOLATED
from bayes_petro.errors import InputError
from bayes_petro.wells.units import METRES, canonical_unit
from bayes_petro.wells.well import Well
from bayes_petro.wells.zone_layout import (
    Zone,
    is_named,
    overlap,
    sample_bounds,
    vertical_depth,
    zones_between,
)

_STEEPEST = 1.02  # TVD over measured depth, with room for rounding


@dataclass(frozen=True)
class ZonePlan:
    """One well's zones, as spans of depth.

    Attributes:
        spans: the `zones`, and then, if any overlap, the pieces into which they cut each other.
        parts: the spans that cover all the zones once, by index, each with the names of the zones over it.
        rows: (m,) the well's rows that get a value and lie in some zone, by depth.
        weights: for each span, its slice of `rows` and their thickness in it, in `unit`.
        facts: for each span, the columns of the zone table that need no draws.
    """

    zones: list[Zone]
    spans: list[Zone]
    parts: dict[int, list[str]]
    rows: np.ndarray
    weights: list[tuple[slice, np.ndarray]]
    facts: list[dict[str, Any]]
    unit: str
    survey: tuple[np.ndarray, np.ndarray] | None

    def thickness(self, span: int, upper: np.ndarray, lower: np.ndarray) -> np.ndarray:
        """Between measured depths in m, on that span's basis and in `unit`; 0 beyond the TVD curve."""
        if self.survey is not None and self.facts[span]["thickness_basis"] == "TVD":
            upper, lower = vertical_depth(*self.survey, upper), vertical_depth(*self.survey, lower)
        return np.nan_to_num(np.abs(lower - upper)) / METRES[self.unit]


def plan_zones(logged: InputWell, wanted: Sequence[str], unit: str, *, along_hole: bool) -> ZonePlan:
    """For the `wanted` zones of the well's tops, or all if none is named. `unit` is m or ft."""
    well, tops = logged.well, logged.well.tops
    if np.isnan(well.depth).any():
        raise InputError(f'{well.origin} has no depths, which zones need. Add a column headed "DEPTH (m)".')
    # Where a depth repeats, its first row with a value stands for it.
    order = np.lexsort((~has_value(logged.flag), well.depth))
    depth, first = np.unique(well.depth[order], return_index=True)
    rows = order[first]
    flag, bounds = logged.flag[rows], sample_bounds(depth)
    zones = zones_between(tops, np.fmax(depth[-1], well.stated_base))
    zones = [zone for zone in zones if not wanted or is_named(zone.name, wanted)]
    spans, parts = _cut_apart(zones)
    overlaps = [overlap(span, *bounds) for span in spans]
    if not any(len(each.upper) for each in overlaps):
        ranges = [
            f"{min(ends) / METRES[unit]:g} to {max(ends) / METRES[unit]:g} {unit}"
            for ends in ([top.depth for top in tops], depth)
        ]
        raise InputError(
            f"No zone of well {well.name} reaches its logs: the tops run from {ranges[0]}, and {well.origin} "
            f"from {ranges[1]}. Check the depths and their units."
        )
    survey = None if along_hole else _survey(well, rows)
    drawn = np.zeros(len(rows), dtype=bool)
    for each in overlaps:
        drawn[each.samples] = has_value(flag[each.samples])
    before = np.r_[0, np.cumsum(drawn)]

    weights, facts = [], []
    for zone, (samples, upper, lower) in zip(spans, overlaps, strict=True):
        length, pieces, usable = zone.base - zone.top, lower - upper, drawn[samples]
        unlike = flag[samples] == UNLIKE
        thickness, gross, basis = pieces, length, "along hole"
        if survey is not None:
            vertical = np.abs(vertical_depth(*survey, lower) - vertical_depth(*survey, upper))
            inside = survey[0][slice(*np.searchsorted(survey[0], [zone.top, zone.base]))]
            whole = np.abs(np.diff(vertical_depth(*survey, np.r_[zone.top, inside, zone.base]))).sum()
            counted = vertical[usable | unlike]
            if np.isfinite(counted).all() if len(counted) else np.isfinite(whole):
                thickness, gross, basis = vertical, whole, "TVD"
        weights.append((slice(before[samples.start], before[samples.stop]), thickness[usable] / METRES[unit]))
        shares = {
            "outside_share": pieces[flag[samples] == EDGE].sum() / length,
            "missing_share": pieces[flag[samples] == TOO_FEW].sum() / length,
            "fewer_logs_share": pieces[flag[samples] == FEWER_LOGS].sum() / length,
            "unlogged_share": 1 - pieces.sum() / length if len(pieces) else 1.0,
        }
        for target, beyond in logged.extrapolated.items():
            part = thickness[beyond[rows[samples]]].sum()
            shares[target + EXTRAPOLATED] = part and part / thickness[usable].sum()
        facts.append(
            {
                "well": well.name,
                "zone": zone.name,
                "top": round(zone.top / METRES[unit], 6),
                "base": round(zone.base / METRES[unit], 6),
                "depth_unit": unit,
                "thickness_basis": basis,
                "gross_thickness": gross / METRES[unit],
                "predicted_thickness": thickness[usable].sum() / METRES[unit],
                "unlike_thickness": thickness[unlike].sum() / METRES[unit],
                **{name: round(float(np.nan_to_num(share)), 9) + 0.0 for name, share in shares.items()},
            }
        )
    return ZonePlan(zones, spans, parts, rows[drawn], weights, facts, unit, survey)


def _cut_apart(zones: list[Zone]) -> tuple[list[Zone], dict[int, list[str]]]:
    """The `spans` and the `parts` of zones that are in the order of their tops."""
    if not any(below.top < above.base for above, below in pairwise(zones)):
        return zones, {index: [zone.name] for index, zone in enumerate(zones)}
    spans, parts = list(zones), {}
    for top, base in pairwise(np.unique([(zone.top, zone.base) for zone in zones]).tolist()):
        if names := [zone.name for zone in zones if zone.top <= top and base <= zone.base]:
            parts[len(spans)] = names
            spans.append(Zone("", top, base))
    return spans, parts


def _survey(well: Well, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """Measured and true vertical depths in m, from the deviation survey, or else from a TVD curve."""
    if well.trajectory is not None:  # it may reach beyond the logs
        return well.trajectory.depth, well.trajectory.tvd
    curve = well.curves.get("TVD")
    if curve is None:
        return None
    unit = canonical_unit(curve.unit) if curve.unit else well.depth_unit
    remedy = "Correct it, name another with --tvd, or give --along-hole."
    if unit not in METRES or curve.values.ndim != 1:
        raise InputError(f'{well.origin}: "{curve.source}" is not a depth in m or ft. {remedy}')
    rows = rows[np.isfinite(curve.values[rows])]
    if len(rows) < 2:
        return None
    depth, tvd = well.depth[rows], curve.values[rows] * METRES[unit]
    if not 0 < np.ptp(tvd) <= _STEEPEST * np.ptp(depth) + 0.1:
        raise InputError(
            f'{well.origin}: "{curve.source}" spans {np.ptp(tvd):.1f} m over {np.ptp(depth):.1f} m of hole, '
            f"so it is no true vertical depth, or its unit is wrong. {remedy}"
        )
    return depth, tvd
