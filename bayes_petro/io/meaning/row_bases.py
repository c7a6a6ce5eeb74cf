"""Part a column of measurements by the method or the confining pressure that each row states."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from bayes_petro.errors import InputError
from bayes_petro.io.formats.sheet import Column, Sheet
from bayes_petro.io.meaning.columns import Reading
from bayes_petro.targets import Target
from bayes_petro.wells.core_columns import Measure, describe, measure_of, words_of
from bayes_petro.wells.units import canonical_unit

_BASIS_WORDS = frozenset(
    {"method", "basis", "test", "measurement", "analysis", "condition", "conditions", "stress"}
)
_PRESSURE_WORDS = frozenset(
    {"confining", "overburden", "stress", "nob", "nobp", "ncs", "obp", "sleeve", "pconf"}
)
_NOT_CONFINING = frozenset({"pore", "mean", "inlet", "outlet", "capillary", "flow", "formation"})
_MOST_LEVELS = 8


def by_row_basis(
    sheet: Sheet, measure: Measure, column: Column, depth: np.ndarray, reading: Reading
) -> list[tuple[Measure, Column]]:
    """For each basis, best first, the column with the other rows emptied. `depth` is (n,), in any unit."""
    rows = np.flatnonzero(np.isfinite(column.values))
    others = [other for other in sheet.columns if other is not column and other.values.ndim == 1]
    others = [other for other in others if not _is_about_another(other, measure.target)]
    words = _stated_words(others, rows, depth, measure.target)
    pressures = _pressures(others, rows, depth)
    if not len(rows) or (words is None and pressures is None):
        return [(measure, column)]
    stated = pd.DataFrame(
        {"words": "" if words is None else words, "pressure": 0.0 if pressures is None else pressures}, rows
    )
    rows_on: dict[Measure, list[int]] = {}
    for (text, pressure), group in stated.groupby(["words", "pressure"]):
        rows_on.setdefault(_with(measure, text, pressure), []).extend(group.index)
    if len(rows_on) == 1:
        return [(next(iter(rows_on)), column)]
    fullest = max(map(len, rows_on.values()))
    bases = sorted(rows_on, key=lambda basis: (2 * len(rows_on[basis]) < fullest, basis.rank))
    if wanted := reading.basis.get(measure.target.name):
        bases = [_asked_for(sheet, column, bases, wanted)]
    return [(basis, _only(column, rows_on[basis])) for basis in bases]


def _is_about_another(column: Column, target: Target) -> bool:
    named = (measure_of(word) for word in words_of(column.name))
    targets = {measure.target.name for measure in named if measure}
    return bool(targets) and target.name not in targets


def _differs_at_a_depth(depth: np.ndarray, cells: np.ndarray) -> bool:
    """Whether plugs are listed several times with different cells, as more than a stray twin would be."""
    pairs = pd.DataFrame({"depth": depth, "cell": cells}).dropna().drop_duplicates()
    return bool(pairs.duplicated("depth").sum() >= max(1, 0.05 * len(pairs)))


def _stated_words(
    columns: list[Column], rows: np.ndarray, depth: np.ndarray, target: Target
) -> np.ndarray | None:
    """Each row's words on its basis.

    "Gas" may be the pore fluid, so it counts only under a header of methods or where plugs repeat.
    """
    words = None
    for column in columns:
        if column.text is None or len(distinct := set(column.words()[rows])) > _MOST_LEVELS:
            continue
        stated = [describe(target, words_of(text)) for text in distinct]
        if not any(each.method or each.stress for each in stated):
            continue
        header = words_of(column.name)
        is_headed = _BASIS_WORDS & set(header) or any(map(measure_of, header))
        is_plain = any(re.search("(?i)klink|ambient|overburden", text) for text in distinct)
        if is_headed or is_plain or _differs_at_a_depth(depth[rows], column.text[rows]):
            words = column.words()[rows] if words is None else words + " " + column.words()[rows]
    return words


def _pressures(columns: list[Column], rows: np.ndarray, depth: np.ndarray) -> np.ndarray | None:
    """Each row's confining pressure, or 0 for the lowest, where plugs were measured at several."""
    for column in columns:
        header = set(words_of(column.header))
        is_pressure = _PRESSURE_WORDS & header or ("pressure" in header and not _NOT_CONFINING & header)
        if (
            not is_pressure
            or canonical_unit(column.unit)
            or measure_of(column.name)
            or not column.has_numbers()
        ):
            continue
        pressure = np.nan_to_num(column.values[rows])  # a blank, or "ambient"
        if _differs_at_a_depth(depth[rows], pressure):
            if len(np.unique(pressure)) <= _MOST_LEVELS:
                return np.where(pressure > pressure.min(), pressure, 0.0)
            # Each plug has its own overburden, and all of those are one basis.
            lowest = pd.Series(pressure).groupby(depth[rows]).transform("min").to_numpy()
            raised = pressure > lowest
            return np.where(raised, np.median(pressure[raised]), 0.0)
    return None


def _with(measure: Measure, text: str, pressure: float) -> Measure:
    stated = describe(measure.target, words_of(text))
    stress = "stressed" if pressure else stated.stress or measure.stress
    numbers = [float(word) for word in words_of(text) if word.isdecimal() and stress == "stressed"]
    return replace(
        measure,
        method=stated.method or measure.method,
        stress=stress,
        pressure=pressure or max(numbers, default=0.0),
    )


def _asked_for(sheet: Sheet, column: Column, bases: list[Measure], wanted: str) -> Measure:
    asked = _with(describe(bases[0].target, []), wanted, 0.0)
    for basis in bases:
        is_stressed = basis.stress == "stressed"
        if (
            (not asked.method or basis.method in (asked.method, ""))
            and is_stressed == (asked.stress == "stressed")
            and asked.pressure in (0, basis.pressure)
        ):
            return basis
    raise InputError(
        f'{sheet.origin}: the study file gives the basis of "{column.header}" as "{wanted}", but its rows '
        f"are on these: {'; '.join(basis.basis for basis in bases)}. Give one of them."
    )


def _only(column: Column, rows: list[int]) -> Column:
    """With the other rows' numbers emptied. A lab's codes stay, as they are on no basis."""
    hidden = np.isfinite(column.values)
    hidden[rows] = False
    text = None if column.text is None else np.where(hidden, "", column.text)
    return replace(column, values=np.where(hidden, np.nan, column.values), text=text)
