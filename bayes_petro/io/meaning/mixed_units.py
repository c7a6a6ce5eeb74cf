"""Find rows of one column that are in another unit than the rest."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from bayes_petro.errors import InputError
from bayes_petro.io.formats.sheet import Column, Sheet
from bayes_petro.io.meaning.columns import Reading, short
from bayes_petro.targets import PERMEABILITY, Target
from bayes_petro.wells.core_columns import measure_of, words_of
from bayes_petro.wells.mnemonics import standard_name
from bayes_petro.wells.units import canonical_unit

_LIKE_A_FRACTION = 0.006  # a fraction of up to 0.6 that was read as a percentage
_SHORTEST_RUN = 4
_FEWEST_TO_COMPARE = 8
_POROSITY_LOGS = ("RHOB", "NPHI", "DT")


def row_units(sheet: Sheet, column: Column, raw: np.ndarray, target: Target) -> np.ndarray | None:
    """The unit of each number in `raw`, if another column gives it."""
    rows = np.isfinite(raw)
    for other in sheet.columns:
        header = words_of(other.name)
        if other.text is None or not {"unit", "units", "uom"} & set(header):
            continue
        codes, labels = pd.factorize(other.text[rows])
        units = [canonical_unit(label or column.unit) for label in labels]
        is_named = any((m := measure_of(word)) and m.target == target for word in header)
        # Under a bare "Unit", a lone D is a rock unit.
        is_plain = is_named or any(len(label) > 1 or label == "%" for label in labels)
        if any(labels) and is_plain and all(unit in target.factors for unit in units):
            return np.array(units)[codes]
    return None


def mend_percentages(
    sheet: Sheet, column: Column, values: np.ndarray, target: Target, reading: Reading
) -> np.ndarray:
    """`values` (n,) in v/v, with fractions among percentages, or percentages among fractions, converted."""
    values, place = values.copy(), f'"{column.header}" in {short(sheet.origin)}'
    ordinary = (values > _LIKE_A_FRACTION) & (values <= target.possible[1])
    if ordinary.sum() < _SHORTEST_RUN:
        return values
    low, high = values[ordinary].min() / 2, values[ordinary].max() * 1.5
    in_percent = np.nanmax(np.abs(column.values[ordinary])) > 1
    odd, factor = ((values > 0) & (values <= _LIKE_A_FRACTION), 100) if in_percent else (values > 1, 0.01)
    # Tight rock comes with plugs that are nearly as tight.
    has_gap = not ((values > _LIKE_A_FRACTION) & (values < 0.02)).any()
    for rows in _runs_of(odd, np.isfinite(values), with_strays=has_gap and in_percent):
        if np.mean((values[rows] * factor >= low) & (values[rows] * factor <= high)) < 0.8:
            continue
        verdict = _are_fractions(sheet, values, rows, ordinary) if in_percent else True
        lines = f"{len(rows)} values on lines {sheet.lines[rows[0]]} to {sheet.lines[rows[-1]]}"
        if verdict:
            values[rows] *= factor
            unit = "fractions among percentages" if in_percent else "percentages among fractions"
            reading.guess(f"{place}: {lines} are {unit}, and were converted.")
        elif verdict is None and has_gap and np.median(values[ordinary]) > 0.05:
            raise InputError(
                f'{sheet.origin}: {lines} of "{column.header}" may be fractions among percentages, or very '
                "tight rock. Convert them, or if all are percentages, say so in a study file: units = { "
                f'{target} = "%" }}.'
            )
    return values


def _runs_of(odd: np.ndarray, measured: np.ndarray, *, with_strays: bool) -> Iterator[np.ndarray]:
    """The rows of each long stretch of odd values, and then all the other odd ones together."""
    rows = np.flatnonzero(measured)
    pieces = [piece for piece in np.split(rows, np.flatnonzero(np.diff(odd[rows])) + 1) if odd[piece[0]]]
    yield from (piece for piece in pieces if len(piece) >= _SHORTEST_RUN)
    strays = [row for piece in pieces if len(piece) < _SHORTEST_RUN for row in piece]
    if with_strays and len(strays) >= _SHORTEST_RUN:
        yield np.array(strays)


def _witnesses(sheet: Sheet) -> Iterator[np.ndarray]:
    """The columns that go with porosity: its logs, and the logarithm of permeability."""
    for column in sheet.columns:
        measure = measure_of(column.name, column.unit)
        if column.values.ndim == 1 and standard_name(column.name) in _POROSITY_LOGS:
            yield column.values
        elif (
            column.values.ndim == 1
            and measure
            and measure.target == PERMEABILITY
            and (column.values > 0).any()
        ):
            yield np.log10(np.maximum(column.values, column.values[column.values > 0].min()))


def _are_fractions(sheet: Sheet, values: np.ndarray, rows: np.ndarray, ordinary: np.ndarray) -> bool | None:
    """Whether the other columns put these rows with porous rock or with tight; None if they cannot say."""
    misfits = []
    for witness in _witnesses(sheet):
        known, asked = ordinary & np.isfinite(witness), rows[np.isfinite(witness[rows])]
        if (
            known.sum() < _SHORTEST_RUN
            or len(asked) < 3
            or not np.ptp(witness[known]) * np.ptp(values[known])
        ):
            continue
        if abs(np.corrcoef(values[known], witness[known])[0, 1]) > 0.4:
            line = np.polyfit(values[known], witness[known], 1)
            # A witness has a floor, such as the detection limit, that a line does not know of.
            expected = np.clip(
                np.polyval(line, np.outer([1, 100], values[asked])), np.nanmin(witness), np.nanmax(witness)
            )
            misfits.append(np.median(np.abs(expected - witness[asked]), axis=1) / np.std(witness[known]))
    if not misfits:
        return None
    as_written, as_fractions = np.mean(misfits, axis=0)
    return True if 2 * as_fractions < as_written else False if as_written <= as_fractions else None


def refuse_thousandfold_run(
    sheet: Sheet, column: Column, values: np.ndarray, porosity: np.ndarray, target: Target
) -> None:
    """Refuse a stretch of rows that lies three decades off the trend on porosity, in rock that is alike.

    Nothing is converted: either side may be in the stated unit, or be another rock after all.
    """
    rows = np.flatnonzero((values > 0) & np.isfinite(porosity))
    rows = rows[values[rows] > values[rows].min()] if len(rows) else rows
    if len(rows) < 2 * _FEWEST_TO_COMPARE:
        return
    decades, phi = np.log10(values[rows]), porosity[rows]
    # Differences between neighbours do not see a step from one run to the next.
    slope = np.diff(decades) @ np.diff(phi) / max(np.diff(phi) @ np.diff(phi), 1e-12)
    residual = decades - slope * phi
    few = (_FEWEST_TO_COMPARE - 1) // 2
    if np.ptp(np.sort(residual)[[few, -1 - few]]) < 2.5:
        return  # no two stretches can have medians that far apart
    level = pd.Series(residual).rolling(7, center=True, min_periods=1).median().to_numpy()
    low = level < (level.min() + level.max()) / 2
    if min(low.sum(), (~low).sum()) < _FEWEST_TO_COMPARE or np.diff(low).sum() > 4:
        return
    step = np.median(residual[~low]) - np.median(residual[low])
    scatter = max(np.subtract(*np.quantile(residual[side], [0.75, 0.25])) for side in (low, ~low))
    gamma = [c.values[rows] for c in sheet.columns if standard_name(c.name) == "GR" and c.values.ndim == 1]
    if (
        abs(step - 3) < 0.5
        and scatter < 1.2
        and all(_are_alike(each[low], each[~low]) for each in (phi, *gamma))
    ):
        lines = sheet.lines[rows[low]]
        raise InputError(
            f'{sheet.origin}: {low.sum()} values of "{column.header}" on lines {lines[0]} to {lines[-1]} '
            "are a thousand times below the rest at the same porosity, as darcies among millidarcies are. "
            f'Convert them, or give each row its unit in a column headed "{target.title} unit".'
        )


def _are_alike(first: np.ndarray, second: np.ndarray) -> bool:
    first, second = first[np.isfinite(first)], second[np.isfinite(second)]
    if not (len(first) and len(second)):
        return True
    return bool(abs(np.median(first) - np.median(second)) < 2 * max(first.std(), second.std()))
