"""Understand a deviation survey, in a file of its own or as curves among the logs."""

import re
from collections.abc import Sequence

import numpy as np

from bayes_petro.errors import InputError
from bayes_petro.io.formats.sheet import Column, Sheet, listed
from bayes_petro.io.meaning.columns import (
    Reading,
    ask_depth_unit,
    depth_column,
    numbers,
    short,
    stated_depth_unit,
)
from bayes_petro.wells.core_columns import words_of
from bayes_petro.wells.mnemonics import standard_name
from bayes_petro.wells.survey import trajectory_of, with_trajectory
from bayes_petro.wells.units import METRES, canonical_unit
from bayes_petro.wells.well import Well

_HOLE = "(?:(?:bore)?hole |well )?"
_AFTER = r"(?: (?:angle|deg|degrees|rad|radians|grid|true|gn|tn|north))*"
_INCLINATION = re.compile(rf"{_HOLE}(?:inc|incl|inclin|inclination|dev|devi|deviation|[hs]dev|drift){_AFTER}")
_AZIMUTH = re.compile(rf"{_HOLE}(?:az|azi|azm|azim|azimuth|hazi|hazim|direction){_AFTER}")
_AGREEMENT = 1.0  # m


def with_survey(well: Well, sheet: Sheet, reading: Reading) -> Well:
    """The well with the TVD of the survey in `sheet`, in place of any that its logs have."""
    column = depth_column(sheet, "log", "plain")
    angles = _named(sheet, _INCLINATION), _named(sheet, _AZIMUTH)
    if column is None or angles[0] is None or angles[1] is None:
        raise InputError(
            f"{sheet.origin} is no deviation survey: it has {listed(sheet.columns)}. Head its columns "
            "MD (m), INC (deg) and AZI (deg)."
        )
    unit = canonical_unit(reading.units.get("survey", "")) or stated_depth_unit(column)
    if not unit:
        raise ask_depth_unit(sheet, column, "survey")
    depth = numbers(sheet, column) * METRES[unit]
    inclination, azimuth = (_degrees(sheet, angle, reading) for angle in angles if angle)
    azimuth = np.where(np.isnan(azimuth) & (inclination == 0), 0, azimuth)  # a vertical hole has none
    if (lacking := np.isnan(depth + inclination + azimuth)).any():
        raise InputError(
            f"{sheet.origin}, line {sheet.lines[lacking][0]}: the station lacks its depth or an angle. "
            "Complete or delete it."
        )
    rows = _stations(sheet, depth, inclination, azimuth)
    first_tvd = np.nan
    if tvd := next((c for c in sheet.columns if standard_name(c.name) == "TVD"), None):
        first_tvd = numbers(sheet, tvd)[rows[0]] * METRES[stated_depth_unit(tvd) or unit]
    trajectory = trajectory_of(depth[rows], inclination[rows], azimuth[rows], first_tvd)
    return _checked(well, with_trajectory(well, trajectory, short(sheet.origin)), reading)


def with_logged_survey(well: Well, logs: Sequence[tuple[Sheet, np.ndarray, str]], reading: Reading) -> Well:
    """A well without a TVD curve gets one from a curve of inclination. `logs` have their depths and unit."""
    for sheet, file_depth, unit in logs:
        angle = _named(sheet, _INCLINATION)
        if angle is None or "TVD" in well.curves or np.isnan(file_depth).any():
            continue
        try:
            inclination = _degrees(sheet, angle, reading)
            known = np.isfinite(inclination)
            logged, depth = sheet.take(known), file_depth[known] * METRES[unit]
            azimuth = np.zeros(len(depth))
            if (direction := _named(logged, _AZIMUTH)) is not None:
                azimuth = _filled(_degrees(logged, direction, reading))
            rows = _stations(logged, depth, inclination[known], azimuth)
        except InputError as error:
            reading.warn(f'"{angle.header}" gives no TVD, so thicknesses are along the hole. {error}')
            continue
        trajectory = trajectory_of(depth[rows], inclination[known][rows], azimuth[rows])
        return _checked(well, with_trajectory(well, trajectory, angle.header), reading)
    return well


def is_survey(sheet: Sheet) -> bool:
    return _named(sheet, _INCLINATION) is not None


def _named(sheet: Sheet, pattern: re.Pattern[str]) -> Column | None:
    plain = (column for column in sheet.columns if column.values.ndim == 1 and column.has_numbers())
    return next((column for column in plain if pattern.fullmatch(" ".join(words_of(column.name)))), None)


def _degrees(sheet: Sheet, column: Column, reading: Reading) -> np.ndarray:
    values, words = numbers(sheet, column), {*words_of(column.header), *words_of(column.unit)}
    if words & {"rad", "radian", "radians"}:
        return np.degrees(values)
    if not ("°" in column.header + column.unit or any(word.startswith("deg") for word in words)):
        is_sure = np.nanmax(np.abs(values)) > 2 * np.pi or not np.nan_to_num(values).any()
        text = f'"{column.header}" in {short(sheet.origin)} states no unit of angle; read as degrees.'
        reading.tell(text) if is_sure else reading.warn(text)
    return values


def _filled(azimuth: np.ndarray) -> np.ndarray:
    """With the last reading carried over each gap, which costs TVD nothing at the step of a log."""
    last = np.maximum.accumulate(np.where(np.isfinite(azimuth), np.arange(len(azimuth)), -1))
    return azimuth[np.where(last < 0, np.isfinite(azimuth).argmax(), last)]


def _stations(sheet: Sheet, depth: np.ndarray, inclination: np.ndarray, azimuth: np.ndarray) -> np.ndarray:
    """The rows to use, by depth. A station that is listed twice counts once."""
    impossible = (inclination < 0) | (inclination >= 180) | (np.abs(azimuth) > 360) | (depth < 0)
    if impossible.any():
        raise InputError(
            f"{sheet.origin}, line {sheet.lines[impossible][0]}: a station needs a depth of 0 or more, an "
            "inclination from 0 to 180 degrees and an azimuth of at most 360. Correct it."
        )
    _, rows, station = np.unique(depth, return_index=True, return_inverse=True)
    if (differs := np.abs(inclination - inclination[rows][station]) > 1).any():
        raise InputError(
            f"{sheet.origin}, line {sheet.lines[differs][0]}: that depth has another inclination earlier. "
            "Keep one survey of one wellbore."
        )
    if len(rows) < 2:
        raise InputError(f"{sheet.origin} has fewer than two stations. Give the whole survey.")
    return rows


def _checked(before: Well, well: Well, reading: Reading) -> Well:
    """Say where the well's new TVD comes from, and what is doubtful about it."""
    curve, trajectory = well.curves["TVD"], well.trajectory
    assert trajectory is not None
    text = f"TVD is computed from {curve.source}, by minimum curvature."
    if not trajectory.is_tied:
        text += " It starts in deviated hole, so it gives thicknesses, but no true depths."
    reading.tell(text)
    if np.isnan(curve.values).any():
        reading.warn(
            f"{curve.source} gives TVD from {trajectory.depth[0]:.0f} to {trajectory.depth[-1]:.0f} m, which "
            "is not all of the logs."
        )
    if "TVD" in before.curves and trajectory.is_tied:
        apart = np.nan_to_num(np.abs(before.curves["TVD"].values - curve.values)).max()
        if apart > _AGREEMENT:
            reading.warn(f"The logs' own TVD is up to {apart:.1f} m from the survey's, which replaces it.")
    return well
