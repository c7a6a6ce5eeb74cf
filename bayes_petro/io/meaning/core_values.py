"""What each cell of a target's column says: a value, a limit, or a reason that there is none."""

from dataclasses import dataclass, replace

import numpy as np

from bayes_petro.errors import InputError
from bayes_petro.io.formats.sheet import Column, Sheet
from bayes_petro.io.formats.typed_numbers import unexplained
from bayes_petro.io.meaning.blanks import marker_rows, stray_zeros, zeros_in_good_rock
from bayes_petro.io.meaning.columns import Reading, numbers, short, to_standard
from bayes_petro.io.meaning.mixed_units import mend_percentages, refuse_thousandfold_run, row_units
from bayes_petro.targets import KNOWN_TARGETS, PERMEABILITY, POROSITY, VERTICAL_PERMEABILITY, Target
from bayes_petro.wells.core_columns import Measure, is_vertical_plug, only_qualifies, scale_factor
from bayes_petro.wells.units import QUANTITIES, canonical_unit

_BLANK_ZERO = "a blank written as 0"
_NEAR_ZERO = 1 / 40  # of the possible range: 2% of porosity


@dataclass(frozen=True)
class Measurements:
    """(n,) each: the values in the target's unit, which are censored, and why a filled cell gives none."""

    values: np.ndarray
    censored: np.ndarray
    reasons: np.ndarray


def measurements(
    sheet: Sheet,
    measure: Measure,
    column: Column,
    reading: Reading,
    porosity: Measurements | None,
    *,
    among_logs: bool,
) -> Measurements:
    """Read a column. The same rows' `porosity` shows what another target's odd values are."""
    target = measure.target
    raw = numbers(sheet, column, lab_codes=True, any_word=not among_logs)
    values, words, reasons = raw.copy(), column.words(), np.full(len(raw), "", dtype=object)
    is_code = unexplained(words, lab_codes=False)
    reasons[is_code] = [f'{target} given as "{word[:20]}"' for word in words[is_code]]
    if target != VERTICAL_PERMEABILITY:  # whose column's other rows are horizontal plugs
        reasons[np.isnan(raw) & np.isfinite(sheet.named(column.header).values)] = f"{target} on another basis"
    bound = np.zeros(len(raw), int) if column.bound is None else column.bound

    def leave_out(rows: np.ndarray, reason: str, what: str = "") -> None:
        values[rows], reasons[rows] = np.nan, reason
        if what and rows.any():
            first = np.argmax(rows)
            reading.warn(
                f'{rows.sum()} {what} of "{column.header}" are left out, first {raw[first]:g} on line '
                f"{sheet.lines[first]} of {short(sheet.origin)}."
            )

    markers = marker_rows(np.where(bound == 0, raw, np.nan))
    leave_out(markers, "a number that stands for a blank", "blanks among the values")
    values = _in_standard_unit(sheet, column, values, target, reading, porosity)
    impossible = (values < target.possible[0]) | (values > target.possible[1])
    leave_out(impossible, f"impossible {target}", "impossible values")
    if target.directional and not measure.direction:
        leave_out(_vertical_rows(sheet, target, np.isfinite(values), reading), "a vertical plug")
    bound = np.where(np.isfinite(values), bound, 0)
    if not target.logarithmic:
        leave_out(bound != 0, f"{target} given only as a limit")
        if not target.is_declared:  # nothing says that a declared property is seldom zero
            blank = stray_zeros(values, _NEAR_ZERO * target.possible[1])
            leave_out(blank, _BLANK_ZERO, "blanks among the values")
        return Measurements(values, np.zeros(len(raw), bool), reasons)
    if porosity is not None:
        blank = (values == 0) & (porosity.reasons == _BLANK_ZERO)
        if reading.detection_limit is None:
            blank |= zeros_in_good_rock(values, porosity.values)
        leave_out(blank, _BLANK_ZERO, "blanks among the values")
    zero = values == 0
    values, censored = _censor(target, values, bound, reading)
    leave_out(np.isnan(values) & zero, f"zero {target}, and no detection limit stated")
    return Measurements(values, censored, reasons)


def _in_standard_unit(
    sheet: Sheet,
    column: Column,
    raw: np.ndarray,
    target: Target,
    reading: Reading,
    porosity: Measurements | None,
) -> np.ndarray:
    if target.is_declared:
        return raw * _declared_factor(sheet, column, target, reading)
    units = None if target.name in reading.units else row_units(sheet, column, raw, target)
    if units is not None and len(set(units)) > 1:
        reading.tell(f'Each row of "{column.header}" in {short(sheet.origin)} is read in the unit beside it.')
        values = raw.copy()
        values[np.isfinite(raw)] *= [target.factors[unit] for unit in units]
        return values
    if units is not None:
        column = replace(column, unit=str(units[0]))
    if only_qualifies(column.unit) and canonical_unit(column.unit) is None:
        column = replace(column, unit="")
    # A -1 for a blank must not make fractions look like percentages. It stays, to be found impossible.
    negative = (raw < 0) & (target.possible[0] >= 0)
    values = to_standard(sheet, column, np.where(negative, np.nan, raw), target.name, reading)
    if target.name not in reading.units:
        if target == POROSITY:
            values = mend_percentages(sheet, column, values, target, reading)
        elif target.logarithmic and porosity is not None:
            refuse_thousandfold_run(sheet, column, values, porosity.values, target)
    return np.where(negative, raw, values)


def _declared_factor(sheet: Sheet, column: Column, target: Target, reading: Reading) -> float:
    """What brings a column to its declared unit. A column that states none is in that unit."""
    stated = reading.units.get(target.name)
    unit = stated or column.unit or target.unit
    ours, theirs = canonical_unit(target.unit), canonical_unit(unit)
    if stated or not scale_factor(column.header.replace(target.unit, " ")):
        if theirs == "" or "".join(unit.casefold().split()) == "".join(target.unit.casefold().split()):
            return 1.0
        if ours and ours == theirs:
            return 1.0
        for each in (KNOWN_TARGETS | QUANTITIES).values():
            factors = each.factors
            if ours in factors and theirs in factors:
                reading.tell(f'"{column.header}" in {short(sheet.origin)} was converted to {target.unit}.')
                return factors[theirs] / factors[ours]
    raise InputError(
        f'{sheet.origin}: "{column.header}" cannot be converted to {target.unit}, the declared unit of '
        f"{target}. Convert it, or if it is in that unit, say so in the study file: units = {{ {target} = "
        f'"{target.unit}" }}.'
    )


def marked_vertical(sheet: Sheet) -> np.ndarray:
    """(n,) True for the rows that a column of sample numbers or orientations marks as vertical plugs."""
    vertical = np.zeros(len(sheet.lines), bool)
    for column in sheet.columns:
        if column.text is not None:
            vertical |= is_vertical_plug(column.header, column.text)
    return vertical


def _vertical_rows(sheet: Sheet, target: Target, measured: np.ndarray, reading: Reading) -> np.ndarray:
    """(n,) the vertical plugs to leave out, where a lab lists them in one column with the horizontal ones."""
    vertical = marked_vertical(sheet) & measured
    if not vertical.any():
        return vertical
    place = short(sheet.origin)
    if vertical.sum() == measured.sum():
        reading.warn(f"Every {target} in {place} is of a plug marked as vertical.")
        return np.zeros(len(measured), bool)
    reading.warn(
        f"{vertical.sum()} plugs in {place} are marked as vertical (first on line "
        f"{sheet.lines[np.argmax(vertical)]}); their {POROSITY} is used, but not their {target}."
    )
    return vertical


def _censor(
    target: Target, value: np.ndarray, bound: np.ndarray, reading: Reading
) -> tuple[np.ndarray, np.ndarray]:
    """The values with each reading below detection replaced by its limit, and which those are."""
    censored = (bound < 0) & (value > 0)
    if censored.any():
        reading.tell(f'{censored.sum()} {target.plural} written with "<" are kept as below that limit.')
    if (bound > 0).any():
        reading.warn(f'{(bound > 0).sum()} {target.plural} written with ">" are taken at that value.')
    limit = reading.detection_limit if target.unit == PERMEABILITY.unit else None
    positive = value[value > 0]
    if limit is not None:
        below = value <= limit * (1 + 1e-9)
        reading.tell(
            f"{below.sum()} {target.plural} are at or below the stated detection limit of "
            f"{limit:g} {target.unit}."
        )
        return np.where(below, limit, value), censored | below
    if not len(positive):
        return np.full(len(value), np.nan), censored
    least, zero = positive.min(), value == 0
    remedy = "State the detection limit with --detection-limit, or detection_limit in a study file."
    if target.unit != PERMEABILITY.unit:
        remedy = 'Write the detection limit in their place, as "<0.1".'
    if zero.any():
        reading.warn(
            f"{zero.sum()} {target.plural} of zero are kept as below {least:g} {target.unit}, this core's "
            f"smallest positive value. {remedy}"
        )
    pile = ((value == least) & ~censored).sum()
    if pile >= max(5, 0.02 * len(positive)) and not censored.any():
        reading.warn(
            f"{pile} {target.plural} equal the minimum, {least:g} {target.unit}, and are taken as measured. "
            "If that is a detection limit and not rounding, state it with --detection-limit."
        )
    return np.where(zero, least, value), censored | zero
