"""Enlarged or rough hole, where the tools that press on the wall read mud."""

import numpy as np
from scipy.ndimage import grey_opening

from bayes_petro.screening.log_model import LogModel
from bayes_petro.screening.rocks import PER_POROSITY
from bayes_petro.screening.track import Track
from bayes_petro.wells.conditioning import PAD_LOGS

_ENLARGED = 1.5  # in over the bit; a pad may still lie flat, so the other logs must agree
_CAVED = 5.0  # in; no pad reaches the wall
_HOLE_SECTION = 100.0  # m; a wider hole that lasts this long was drilled so
_CORRECTION = 0.15  # g/cm3; beyond this the spine-and-ribs correction fails
_LIGHT = 0.08  # g/cm3, five porosity units: with an enlarged hole
_VERY_LIGHT = 0.2  # g/cm3, twelve units: with no word on the hole
_IN_GAUGE = 0.5  # in
_SHORTEST, _BRIDGE = 0.5, 0.5  # m
_BESIDE_COAL = 2.0  # m; a light bed this near to a seam is another seam
_ORDINARY, _STRANGE = 3.0, 3.5  # distances from the cored rock


def strike_washouts(track: Track, model: LogModel, rock: np.ndarray) -> None:
    """`rock` (n,) is nonzero in coal and evaporites, which are light or strange in their own right."""
    pads = track.columns(PAD_LOGS)
    if not pads or not track.is_log:
        return
    excess, correction = _over_gauge(track), np.abs(track.log("DRHO"))
    lightness = _lightness(track, model, pads, excess > _ENLARGED)
    for rows in track.runs(excess > _ENLARGED, _SHORTEST, _BRIDGE):
        light, wide = lightness[rows].mean(), np.nanmedian(excess[rows])
        hole = f"The hole is up to {np.nanmax(excess[rows]):.1f} in over gauge"
        if wide > _CAVED:
            _strike(track, pads, rows, f"{hole}.")
        elif light > _LIGHT:
            _strike(track, pads, rows, f"{hole}, and {_too_porous(light)}.")
    for rows in track.runs(excess > _CAVED, _SHORTEST, _BRIDGE):
        _strike(track, pads, rows, f"The hole is up to {np.nanmax(excess[rows]):.1f} in over gauge.")
    for rows in track.runs(correction > _CORRECTION, 0.0, _BRIDGE):
        spoilt = pads if (excess[rows] > _ENLARGED).any() else track.columns(("RHOB", "PEF"))
        _strike(
            track, spoilt, rows, f"The density correction reaches {np.nanmax(correction[rows]):.2f} g/cm3."
        )
    if "RHOB" in track.roles:
        _strike_by_other_logs(track, model, pads, rock, suspect=~(excess < _IN_GAUGE))


def _strike_by_other_logs(
    track: Track, model: LogModel, pads: list[int], rock: np.ndarray, suspect: np.ndarray
) -> None:
    """Where density is lighter than any cored rock's, and the logs that read deeper see ordinary rock."""
    density = track.roles.index("RHOB")
    rows = np.flatnonzero(suspect & (track.logs[:, density] < model.limits[0, density]))
    deep = track.scaled[rows]
    deep[:, pads] = np.nan
    deep_distance = np.full(len(suspect), np.inf)
    deep_distance[rows] = model.near.distance(deep)
    lightness = _lightness(track, model, pads, deep_distance < _ORDINARY + 1)
    core = (deep_distance < _ORDINARY) & (lightness > _VERY_LIGHT)
    core[rows] &= model.near.distance(track.scaled[rows]) > _STRANGE
    # Gas lightens the density too, but mud raises the neutron and gas lowers it.
    core &= _lightness(track, model, pads, core, ("NPHI",)) >= 0
    beside = round(_BESIDE_COAL / track.step)
    for run in track.runs(lightness > _VERY_LIGHT / 2, _SHORTEST, _BRIDGE):
        around = slice(max(run.start - beside, 0), run.stop + beside)
        if core[run].mean() > 0.5 and not rock[around].any():
            evidence = f"The hole seems washed out: {_too_porous(np.median(lightness[run]))}."
            _strike(track, pads, run, evidence)


def _lightness(
    track: Track,
    model: LogModel,
    pads: list[int],
    where: np.ndarray,
    roles: tuple[str, ...] = ("RHOB", "NPHI"),
) -> np.ndarray:
    """(n,) g/cm3 by which the pad logs read more porous than the other logs imply; 0 outside `where`."""
    lightness = np.zeros(len(where))
    role = next((role for role in roles if role in track.roles), None)
    if role and where.any():
        column, deep = track.roles.index(role), track.scaled[where]
        deep[:, pads] = np.nan
        expected, _ = model.any_rock.conditional(deep, column).moments()
        porosity = (track.scaled[where, column] - expected) / PER_POROSITY[role]
        lightness[where] = np.nan_to_num(-PER_POROSITY["RHOB"] * porosity)
    return lightness


def _over_gauge(track: Track) -> np.ndarray:
    """(n,) in. Without a bit size, the gauge is the narrowest that the hole stays over a long section."""
    caliper, bit = track.log("CALI"), track.log("BS")
    known = np.flatnonzero(np.isfinite(caliper))
    if not len(known):
        return caliper
    gauge = np.full(len(caliper), np.nan)
    stride = max(round(1.0 / track.step), 1)
    metres = np.pad(caliper[known], (0, -len(known) % stride), mode="edge").reshape(-1, stride)
    # The widest reading of each metre, so that a ledge or a closing arm does not pass for the gauge.
    floor = grey_opening(metres.max(axis=1), size=round(_HOLE_SECTION / (stride * track.step)))
    gauge[known] = np.repeat(floor, stride)[: len(known)]
    return caliper - np.where(np.isfinite(bit), bit, gauge)


def _too_porous(lightness: float) -> str:
    porosity = lightness / -PER_POROSITY["RHOB"]
    return f"the pad logs show {porosity:.2f} v/v more porosity than the other logs imply"


def _strike(track: Track, columns: list[int], rows: slice, evidence: str) -> None:
    for column in columns:
        track.strike(column, rows, "washout", evidence)
