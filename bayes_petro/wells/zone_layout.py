"""Zones between tops, and the thickness that each log sample has in each."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from bayes_petro.errors import InputError
from bayes_petro.wells.labels import category_key
from bayes_petro.wells.sampling import LONGEST_STEP, depth_step, sample_at
from bayes_petro.wells.well import Top


class Zone(NamedTuple):
    """Measured depths in m. `base` is NaN for a last top that lies below the logs."""

    name: str
    top: float
    base: float


class Overlap(NamedTuple):
    """The sorted samples that reach into a zone, with the measured depths (m) between which each does."""

    samples: slice
    upper: np.ndarray
    lower: np.ndarray


def zones_between(tops: Sequence[Top], last_depth: float) -> list[Zone]:
    """A zone ends at its base, else at the next deeper top, else at `last_depth`.

    Tops that give the same interval, as a group's and its first formation's do, share one zone. A top whose
    stated base is at its own depth makes none.
    """
    depths = sorted({top.depth for top in tops})
    ends = dict(zip(depths, [*depths[1:], last_depth if last_depth > depths[-1] else np.inf], strict=True))

    def interval(top: Top) -> tuple[float, float]:
        return top.depth, ends[top.depth] if top.base is None else top.base

    return [
        Zone(" / ".join(dict.fromkeys(top.zone for top in same)), start, end if end < np.inf else np.nan)
        for (start, end), same in groupby(sorted(tops, key=interval), interval)
        if end > start
    ]


def is_named(zone: str, wanted: Sequence[str]) -> bool:
    """Whether a user means this zone by any of `wanted`. One that tops share has each one's name."""
    return not {*map(category_key, wanted)}.isdisjoint(map(category_key, [zone, *zone.split(" / ")]))


def check_zones(wanted: Sequence[str], zones: Sequence[str]) -> None:
    """Refuse a --zone that is none of the wells' `zones`."""
    zones = list(dict.fromkeys(zones))
    for name in wanted:
        if not zones:
            raise InputError("--zone needs tops. Give --tops FILE, or name them in a study file.")
        if not any(is_named(zone, [name]) for zone in zones):
            listed = ", ".join(zones[:60]) + ", ..." * (len(zones) > 60)
            raise InputError(f'No well has a zone "{name}". Give --zone once for each of any of: {listed}')


def sample_bounds(depth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The interval that each of the distinct, ascending depths (n,) stands for.

    It reaches halfway to the next sample. Beside a gap, or at an end, it reaches as far as on its other side.
    """
    half = np.diff(depth) / 2
    bridged = np.isfinite(sample_at(depth, depth, depth[:-1] + half))
    reach, room = np.r_[np.nan, np.where(bridged, half, np.nan), np.nan], np.r_[np.inf, half, np.inf]
    alone = min(depth_step(depth), LONGEST_STEP) / 2
    either = np.nan_to_num(np.fmin(reach[:-1], reach[1:]), nan=alone)
    up, down = (np.where(np.isnan(side), either, side) for side in (reach[:-1], reach[1:]))
    return depth - np.minimum(up, room[:-1]), depth + np.minimum(down, room[1:])


def overlap(zone: Zone, upper: np.ndarray, lower: np.ndarray) -> Overlap:
    """The parts of the `sample_bounds` that lie in the zone: a sample across a top is split there."""
    start = int(np.searchsorted(lower, zone.top, side="right"))
    samples = slice(start, int(np.searchsorted(upper, zone.base)) if np.isfinite(zone.base) else start)
    return Overlap(samples, np.maximum(upper[samples], zone.top), np.minimum(lower[samples], zone.base))


def vertical_depth(depth: np.ndarray, tvd: np.ndarray, at: np.ndarray) -> np.ndarray:
    """TVD at measured depths, from two or more readings on ascending depths; NaN well beyond the readings."""
    reach = LONGEST_STEP / 2  # as far as an end sample can stand for
    slopes = np.diff(tvd)[[0, -1]] / np.diff(depth)[[0, -1]]
    longer = np.r_[depth[0] - reach, depth, depth[-1] + reach]
    values = np.r_[tvd[0] - reach * slopes[0], tvd, tvd[-1] + reach * slopes[1]]
    return np.interp(at, longer, values, left=np.nan, right=np.nan)
