"""True vertical depth from a deviation survey, and measured depth from true vertical depth."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayes_petro.errors import InputError
from bayes_petro.wells.well import Curve, Top, Trajectory, VerticalTop, Well

_STEP = 1.0  # m; over this, an arc is straight to within a millimetre
_NEARLY_VERTICAL = 5.0  # degrees
_AT_THE_SURFACE = 50.0  # m
_BEYOND_THE_LAST_STATION = 50.0  # m; the sensor stops short of the bit, and the hole is projected straight on
_ONE_PLACE = 1.0  # m along the hole


def trajectory_of(
    depth: np.ndarray, inclination: np.ndarray, azimuth: np.ndarray, first_tvd: float = np.nan
) -> Trajectory:
    """By minimum curvature, from (n,) stations at ascending depths (m) with their angles in degrees.

    Without `first_tvd`, the hole is vertical at depth 0, unless the survey starts too late to tell.
    """
    from wellpathpy import deviation

    is_tied = bool(
        np.isfinite(first_tvd) or depth[0] <= _AT_THE_SURFACE or inclination[0] <= _NEARLY_VERTICAL
    )
    if is_tied and np.isnan(first_tvd) and depth[0] > 0:
        depth, inclination, azimuth = np.r_[0, depth], np.r_[0, inclination], np.r_[azimuth[0], azimuth]
    start = depth[0] if np.isnan(first_tvd) else first_tvd
    path = deviation(depth, inclination, azimuth % 360).minimum_curvature()
    if np.median(np.diff(depth)) > _STEP:
        depth = np.union1d(depth, np.arange(depth[0], depth[-1], _STEP))
        path = path.resample(depth)
    tvd = start + path.depth
    projected = tvd[-1] + _BEYOND_THE_LAST_STATION * np.cos(np.radians(inclination[-1]))
    return Trajectory(np.r_[depth, depth[-1] + _BEYOND_THE_LAST_STATION], np.r_[tvd, projected], is_tied)


def with_trajectory(well: Well, trajectory: Trajectory, source: str) -> Well:
    """The well with this trajectory, and with the TVD curve that follows from it."""
    tvd = np.interp(well.depth, trajectory.depth, trajectory.tvd, left=np.nan, right=np.nan)
    curve = Curve(tvd, "m", source, "True vertical depth, by minimum curvature")
    return replace(well, trajectory=trajectory, curves=well.curves | {"TVD": curve})


def in_measured_depth(tops: Sequence[Top], well: Well, origin: str) -> tuple[Top, ...]:
    """Tops that ascend, with any in vertical depth converted. Zones that the well never meets are
    left out.
    """
    vertical = [top for top in tops if isinstance(top, VerticalTop)]
    if not vertical:
        return tuple(tops)
    problem = f"{origin} gives the tops of well {well.name} in vertical depth, but"
    if len({top.is_subsea for top in vertical}) > 1 or len(vertical) < len(tops):
        raise InputError(f"{problem} not all in the same way. Give them all in measured depth.")
    path = _trajectory(well, problem)
    datum = _datum(well, vertical, problem) if vertical[0].is_subsea else 0.0
    converted = []
    for top, following in zip(tops, [*(each.depth for each in tops[1:]), np.inf], strict=True):
        base = datum + (following if top.base is None else top.base)
        if datum + top.depth > path.tvd.max() or base <= path.tvd.min():
            continue
        is_reached = top.base is not None and base <= path.tvd.max()
        start = _crossing(path, datum + top.depth, top.zone, problem)
        converted.append(
            Top(top.zone, start, _crossing(path, base, top.zone, problem) if is_reached else None)
        )
    if not converted:
        raise InputError(f"{problem} the well meets none of those zones. Check their unit and their datum.")
    return tuple(converted)


def _trajectory(well: Well, problem: str) -> Trajectory:
    remedy = 'Name one in a study file as survey = "...", or give the tops in measured depth.'
    if well.trajectory is not None:
        if not well.trajectory.is_tied:
            raise InputError(
                f"{problem} its survey starts at {well.trajectory.depth[0]:.0f} m in deviated hole, where "
                "the vertical depth is unknown. Give the survey from the surface, or with a TVD column."
            )
        return well.trajectory
    tvd = well.curves["TVD"].values if "TVD" in well.curves else np.full(len(well.depth), np.nan)
    known = np.isfinite(tvd) & np.isfinite(well.depth)
    depth, rows = np.unique(well.depth[known], return_index=True)
    if len(depth) < 2:
        raise InputError(
            f"{problem} it has no deviation survey or TVD curve. {remedy} If the well is vertical, head the "
            'column "TOP (m)" or "TOP (ft)" and give depths below the logs\' datum.'
        )
    return Trajectory(depth, tvd[known][rows], is_tied=True)


def _datum(well: Well, tops: Sequence[Top], problem: str) -> float:
    if well.datum_elevation is None:
        raise InputError(
            f"{problem} below sea level, and the height of its depth datum is not stated. Give it in a study "
            "file as datum_elevation_m, or give the tops in measured depth."
        )
    if max(abs(top.depth) for top in tops) < well.datum_elevation:
        raise InputError(
            f"{problem} the datum is so high that they could lie above sea level or below it. Give them in "
            "TVD or in measured depth."
        )
    return well.datum_elevation


def _crossing(path: Trajectory, tvd: float, zone: str, problem: str) -> float:
    """The one measured depth at which the well is at this vertical depth."""
    above = path.tvd - tvd
    steps = np.flatnonzero(above[:-1] * above[1:] <= 0)
    if not len(steps):
        raise InputError(
            f"{problem} {zone} starts above {path.tvd.min():.1f} m TVD, where the well's path is first "
            "known. Give a survey from the surface, or delete that zone."
        )
    drop = above[steps] - above[steps + 1]
    share = np.divide(above[steps], drop, out=np.zeros(len(steps)), where=drop != 0)
    depths = path.depth[steps] + share * np.diff(path.depth)[steps]
    if np.ptp(depths) > _ONE_PLACE:
        raise InputError(
            f"{problem} the well is at {tvd:.1f} m TVD, a boundary of {zone}, both at {depths[0]:.1f} and at "
            f"{depths[-1]:.1f} m. Give the tops in measured depth."
        )
    return float(depths.mean())
