"""Understand a sheet as logs: its depths, and its curves under standard names and units."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from bayes_petro.errors import InputError
from bayes_petro.io.formats.log_index import (
    could_be_measured_depth,
    depth_curve,
    has_vertical_index,
    measured_depth,
)
from bayes_petro.io.formats.sheet import Column, Sheet, numbered
from bayes_petro.io.formats.typed_numbers import unexplained
from bayes_petro.io.meaning.columns import (
    Reading,
    ask_depth_unit,
    depth_column,
    numbers,
    short,
    stated_depth_unit,
)
from bayes_petro.io.meaning.labels import label_cells
from bayes_petro.io.meaning.standard_logs import choose_standard, standard_curve
from bayes_petro.wells.core_columns import depth_kind
from bayes_petro.wells.labels import LabelCurve, is_label_name
from bayes_petro.wells.mnemonics import standard_name
from bayes_petro.wells.plugs import ZONE
from bayes_petro.wells.sampling import depth_step
from bayes_petro.wells.units import METRES, canonical_unit
from bayes_petro.wells.well import Curve, Well

_HALF_FOOT = 0.1524  # m, the step of most wireline logs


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
    if column is not sheet.columns[0]:
        sheet = replace(sheet, stated_base=np.nan)  # the header's range is that of the index
        if sheet.is_log and has_vertical_index(sheet) and depth_kind(rest[0].header):
            rest = (replace(rest[0], name="TVD"), *rest[1:])  # a DEPT that is described as vertical
    return replace(sheet, columns=rest).drop(~known, "no depth"), depth[known], unit


def _index(sheet: Sheet, reading: Reading) -> Column | None:
    if named := reading.curves.get("depth"):
        return sheet.named(named)
    if not sheet.is_log:
        sheet = replace(sheet, columns=tuple(filter(could_be_measured_depth, sheet.columns)))
        garbled = (
            c
            for c in sheet.columns
            if depth_kind(c.header) == "plain" and unexplained(c.words(), lab_codes=False).any()
        )
        return depth_column(sheet, "log", "plain", "core", "top") or next(garbled, None)
    first, column = sheet.columns[0], measured_depth(sheet)
    if column is None and has_vertical_index(sheet):
        raise InputError(
            f'{sheet.origin} is indexed by "{first.header}", a vertical depth, and has no curve of measured '
            "depth, which core and tops are in. Export it against measured depth. If the two are equal in "
            f'this well, say so in a study file: curves = {{ depth = "{first.header}" }}.'
        )
    if column is None:
        hint = other.header if (other := depth_curve(sheet)) else "DEPT"
        raise InputError(
            f'{sheet.origin} is indexed by "{first.header}", which is not a depth. Export it against depth, '
            f'or name the depth curve in a study file: curves = {{ depth = "{hint}" }}.'
        )
    if column is not first:
        reading.tell(
            f'{short(sheet.origin)} is indexed by vertical depth; the depths are those of "{column.header}".'
        )
    return column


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
            "Correct the header, or say which is right in a study file: "
            f'units = {{ log_depth = "{[*said.values()][-1]}" }}.'
        )
    if said:
        return next(iter(said.values()))
    if abs(depth_step(column.values) - _HALF_FOOT) < 5e-4:
        reading.guess(
            f'"{column.header}" in {short(sheet.origin)} states no unit; its step of 0.1524 shows metres.',
            sure=True,
        )
    elif need_unit or sheet.is_log:
        raise ask_depth_unit(sheet, column, "log_depth")
    else:
        reading.guess(
            f'"{column.header}" in {short(sheet.origin)} states no unit and is read as metres. If it is in '
            f'feet, head it "{column.name} (ft)".'
        )
    return "m"


def read_logs(
    sheet: Sheet, file_depth: np.ndarray, unit: str, reading: Reading, skip: Collection[str] = ()
) -> Well:
    """A well with the sheet's curves, but for the headers in `skip`."""
    columns = [column for column in sheet.columns if column.header not in skip]
    chosen = choose_standard(sheet, [column for column in columns if not is_label_name(column.name)], reading)
    curves, unusable = {}, {}
    for name, rivals in chosen.items():
        numbers(sheet, rivals[0])  # text among a standard log's numbers is a fault of the whole file
        try:
            curves[name] = standard_curve(sheet, rivals, name, unit, reading)
        except InputError as error:  # it matters only to a run that needs this curve
            unusable[name] = str(error)
            reading.warn(f"{name} is left out. {error}")
    others = [c for c in columns if not any(c is rivals[0] for rivals in chosen.values())]
    for key, column in zip(numbered([column.name for column in others]), others, strict=True):
        key = column.header if column.header.startswith(f"{column.name}:") else key
        if key.upper() in unusable:
            continue  # it lost to the curve that is left out, and would be found in its place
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
    labels = label_cells(others)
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
        header=sheet.header,
        stated_base=sheet.stated_base * METRES[unit],
        labels={name: LabelCurve(depth, cells) for name, cells in labels.items()},
        named_labels=(ZONE,) if ZONE in labels and not sheet.is_log else (),
    )


def _is_resistivity(column: Column) -> bool:
    return not column.unit and standard_name(column.name) in ("RT", "RMED", "RXO")
