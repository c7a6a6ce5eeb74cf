"""Understand a sheet as logs: its depths, and its curves under standard names and units."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from bayes_petro.errors import InputError
from bayes_petro.io.formats.sheet import Column, Sheet, listed, numbered
from bayes_petro.io.formats.typed_numbers import unexplained
from bayes_petro.io.meaning.columns import (
    Reading,
    ask_depth_unit,
    depth_column,
    numbers,
    short,
    stated_depth_unit,
    to_standard,
)
from bayes_petro.wells.core_columns import depth_kind
from bayes_petro.wells.mnemonics import ALIASES, alias_rank
from bayes_petro.wells.sampling import depth_step
from bayes_petro.wells.units import METRES, QUANTITIES, canonical_unit
from bayes_petro.wells.well import Curve, Well

_HALF_FOOT = 0.1524  # m, the step of most wireline logs
_OTHER_GR_UNITS = ("cps", "uR/h")  # their factor to API units depends on the tool


def log_depths(sheet: Sheet, reading: Reading, *, need_unit: bool) -> tuple[Sheet, np.ndarray, str]:
    """The sheet without its depth columns and without rows that lack a depth; the depths; their unit.

    Unless `need_unit`, a table's depths may go without a unit, since they then only space the plugs.
    """
    column = _index(sheet, reading)
    if column is None:
        return sheet, np.full(len(sheet.lines), np.nan), "m"
    depth = numbers(sheet, column)
    used = [column]
    if depth_kind(column.header) == "top" and (base := depth_column(sheet, "base")):
        depth = np.where(np.isfinite(numbers(sheet, base)), (depth + base.values) / 2, depth)
        used.append(base)
    known = np.isfinite(depth)
    if sheet.is_log and (not known.any() or (known.sum() > 1 and np.ptp(depth[known]) == 0)):
        raise InputError(
            f'{sheet.origin}: every depth under "{column.header}" is the same or null, so it is not a log '
            "against depth. Export it again with its depths."
        )
    unit = _depth_unit(sheet, column, reading, need_unit)
    steps = np.diff(depth[known])
    if sheet.is_log and not ((steps > 0).all() or (steps < 0).all()):
        reading.warn(
            f"{short(sheet.origin)} has depths that repeat or turn back; plugs take a depth's first reading."
        )
    rest = tuple(other for other in sheet.columns if not any(other is taken for taken in used))
    return replace(sheet, columns=rest).drop(~known, "no depth"), depth[known], unit


def _index(sheet: Sheet, reading: Reading) -> Column | None:
    if named := reading.curves.get("depth"):
        return sheet.named(named)
    if not sheet.is_log:
        garbled = (
            c
            for c in sheet.columns
            if depth_kind(c.header) == "plain" and unexplained(c.words(), lab_codes=False).any()
        )
        return depth_column(sheet, "log", "plain", "core", "top") or next(garbled, None)
    first = sheet.columns[0]
    units = (first.unit, *sheet.header_depth_units.values())
    if depth_kind(first.header) or any(
        canonical_unit(unit) in METRES for unit in units if "TIM" not in first.name.upper()
    ):
        return first
    other = depth_column(sheet, "log", "plain", "core")
    raise InputError(
        f'{sheet.origin} is indexed by "{first.header}", which is not a depth. Export it against depth, or '
        f'name the depth curve in a study file: curves = {{ depth = "{other.header if other else "DEPT"}" }}.'
    )


def _depth_unit(sheet: Sheet, column: Column, reading: Reading, need_unit: bool) -> str:
    if stated := reading.units.get("log_depth"):
        return str(canonical_unit(stated))
    said = {column.header: stated_depth_unit(column)}
    if column is sheet.columns[0]:
        said |= {item: canonical_unit(unit) or "" for item, unit in sheet.header_depth_units.items()}
    said = {item: unit for item, unit in said.items() if unit in METRES}
    if len(set(said.values())) > 1:
        raise InputError(
            f"{sheet.origin}: the depth units disagree "
            f"({', '.join(f'{item} in {u}' for item, u in said.items())}). "
            'Correct the header, or say which is right in a study file: units = { log_depth = "m" }.'
        )
    if said:
        return next(iter(said.values()))
    if abs(depth_step(column.values) - _HALF_FOOT) < 5e-4:
        reading.tell(
            f'"{column.header}" in {short(sheet.origin)} states no unit; its step of 0.1524 shows metres.'
        )
    elif need_unit or sheet.is_log:
        raise ask_depth_unit(sheet, column, "log_depth")
    else:
        reading.warn(
            f'"{column.header}" in {short(sheet.origin)} states no unit and is read as metres. If it is in '
            f'feet, head it "{column.name} (ft)".'
        )
    return "m"


def read_logs(
    sheet: Sheet, file_depth: np.ndarray, unit: str, reading: Reading, skip: Collection[str] = ()
) -> Well:
    """A well with the sheet's curves, but for the headers in `skip`."""
    columns = [column for column in sheet.columns if column.header not in skip]
    chosen = _choose_standard(sheet, columns, reading)
    curves, unusable = {}, {}
    for name, column in chosen.items():
        values = numbers(sheet, column)
        try:
            curves[name] = _standard_curve(sheet, column, values, name, unit, reading)
        except InputError as error:  # it matters only to a run that needs this curve
            unusable[name] = str(error)
            reading.warn(f"{name} is left out. {error}")
    others = [c for c in columns if not any(c is taken for taken in chosen.values())]
    for key, column in zip(numbered([column.name for column in others]), others, strict=True):
        key = column.header if column.header.startswith(f"{column.name}:") else key
        key = f"{key} (other)" if key in chosen else key
        if (
            column.text is not None
            and not column.has_numbers()
            and unexplained(column.text, lab_codes=False).any()
        ):
            continue  # a column of text
        try:
            own_unit = (
                "ohm.m" if canonical_unit(column.unit) == "ohm.m" or _is_resistivity(column) else column.unit
            )
            values = numbers(sheet, column, lab_codes=True)
            values = np.where(values > 0, values, np.nan) if own_unit == "ohm.m" else values
            curves[key] = Curve(values, own_unit, column.header, column.description)
        except InputError as error:
            unusable[key] = str(error)
            reading.tell(f"{key} is left out. {error}")
    depth = file_depth * METRES[unit]
    origin = short(sheet.origin)
    return Well(
        reading.well,
        depth,
        file_depth,
        unit,
        curves,
        sheet.identity,
        origin=origin,
        unusable=unusable,
        dropped=sheet.dropped,
    )


def _is_resistivity(column: Column) -> bool:
    return not column.unit and (alias_rank(column.name) or ("",))[0] in ("RT", "RMED", "RXO")


def _choose_standard(sheet: Sheet, columns: list[Column], reading: Reading) -> dict[str, Column]:
    """Each standard log's column: the first by alias order among those with half the rows of the fullest."""
    chosen = {
        name: column
        for name, header in reading.curves.items()
        if name != "depth" and (column := sheet.find(header))
    }
    candidates: dict[str, list[tuple[int, int, Column]]] = {}
    for column in columns:
        found = alias_rank(column.name)
        if (
            found
            and found[0] not in reading.curves
            and _could_be(column, found[0])
            and all(column is not c for c in chosen.values())
        ):
            candidates.setdefault(found[0], []).append(
                (found[1], int(np.isfinite(column.values).sum()), column)
            )
    for name, rivals in candidates.items():
        fullest = max(rows for _, rows, _ in rivals)
        best = min((rival for rival in rivals if 2 * rival[1] >= fullest), key=lambda rival: rival[0])
        chosen[name] = best[2]
        others = [rival for rival in rivals if rival is not best and rival[1]]
        if others:
            is_tie = any(
                rank == best[0] and not np.array_equal(c.values, best[2].values, equal_nan=True)
                for rank, _, c in others
            )
            (reading.warn if is_tie else reading.tell)(
                f'{name} is "{best[2].header}" in {short(sheet.origin)}, rather than '
                f"{listed([c for *_, c in others])}. "
                f'A study file can choose: curves = {{ {name} = "..." }}.'
            )
    return {name: chosen[name] for name in (*ALIASES, *chosen) if name in chosen}


def _could_be(column: Column, name: str) -> bool:
    """False where the unit shows another quantity, as for a neutron log in counts."""
    unit = canonical_unit(column.unit)
    is_text = column.text is not None and not column.has_numbers() and column.name.upper() != name
    fits = not unit or unit in QUANTITIES[name].factors or (name == "GR" and unit in _OTHER_GR_UNITS)
    return column.values.ndim == 1 and not is_text and (fits or column.name.upper() == name)


def _standard_curve(
    sheet: Sheet, column: Column, values: np.ndarray, name: str, depth_unit: str, reading: Reading
) -> Curve:
    quantity = QUANTITIES.get(name)
    if quantity is None or (
        name == "GR" and canonical_unit(column.unit) in _OTHER_GR_UNITS and name not in reading.units
    ):
        return Curve(values, canonical_unit(column.unit) or column.unit, column.header, column.description)
    if name == "TVD" and not column.unit:
        column = replace(column, unit=depth_unit)
    values = to_standard(sheet, column, values, name, reading)
    low, high = quantity.possible
    impossible = (values < low) | (values > high)
    if impossible.any():
        (reading.warn if impossible.sum() > 0.05 * np.isfinite(values).sum() else reading.tell)(
            f'{impossible.sum()} values of "{column.header}" in {short(sheet.origin)} (first on line '
            f"{sheet.lines[np.argmax(impossible)]}) are outside {low:g} to {high:g} {quantity.unit}; read "
            "as missing."
        )
    return Curve(np.where(impossible, np.nan, values), quantity.unit, column.header, column.description)
