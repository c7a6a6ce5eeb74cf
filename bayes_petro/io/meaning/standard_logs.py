"""Find the columns that hold the standard logs, and bring each to its standard unit."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayes_petro.errors import InputError
from bayes_petro.io.formats.sheet import Column, Sheet, listed
from bayes_petro.io.meaning.columns import Reading, numbers, short, to_standard
from bayes_petro.wells.merge import fill_gaps
from bayes_petro.wells.mnemonics import (
    ALIASES,
    DEFAULT_INPUTS,
    alias_rank,
    describes_another,
    is_plain_alias,
    matrix_in,
    standard_name,
)
from bayes_petro.wells.neutron import LIMESTONE, STATE_IT, header_matrices
from bayes_petro.wells.units import QUANTITIES, canonical_unit, is_foreign_unit
from bayes_petro.wells.well import Curve

_OTHER_GR_UNITS = ("cps", "uR/h")  # their factor to API units depends on the tool
_REMARK = re.compile(
    r"deep|true|bulk|total|compress\w+|corr(ected)?|edit(ed)?|final|raw|spliced|merged|log|wireline|lwd"
    r"|run|\d|matrix|scale",
    re.IGNORECASE,
)
# A rival is spliced in if this share of its readings lies where the log has none. Below that it is more
# likely a version from before editing. Deep resistivity tools change with the mud, and their runs overlap.
_SHARE_TO_SPLICE = dict.fromkeys(ALIASES, 0.5) | {"RT": 0.1, "SP": np.inf}  # each run has its own SP baseline


def choose_standard(sheet: Sheet, columns: Sequence[Column], reading: Reading) -> dict[str, list[Column]]:
    """The columns that could be each standard log, with the one to use first."""
    chosen = {
        name: [column]
        for name, header in reading.curves.items()
        if name != "depth" and (column := sheet.find(header))
    }
    named: dict[str, list[Column]] = {}
    for column in columns:
        name = standard_name(column.name)
        if name and name not in reading.curves and all(column is not c for (c,) in chosen.values()):
            named.setdefault(name, []).append(column)
    rivals = {name: found for name in named if (found := _rivals(sheet, named[name], name, reading))}
    has_reading = {
        name: np.any([np.isfinite(column.values) for column in found], axis=0)
        for name, found in (rivals | chosen).items()
        if name in DEFAULT_INPUTS and found[0].values.ndim == 1
    }
    for name, found in rivals.items():
        others = np.sum([rows for other, rows in has_reading.items() if other != name], axis=0)
        chosen[name] = _best_first(found, others) if len(found) > 1 else found
    return {name: chosen[name] for name in (*ALIASES, *chosen) if name in chosen}


def _rivals(sheet: Sheet, named: Sequence[Column], name: str, reading: Reading) -> list[Column]:
    """Those of the columns with a log's name that can be that log, in order of preference.

    Failing any, it is one that plainly claims to be, so that the user is told what is wrong with it.
    """
    plain = [
        column
        for column in named
        if column.values.ndim == 1
        and (column.text is None or column.has_numbers() or column.name.upper() == name)
    ]
    plain.sort(key=lambda column: (alias_rank(column.name), _own_matrix(column) not in ("", LIMESTONE)))
    fitting = [
        column
        for column in plain
        if _unit_fits(_unit(sheet, column, name), name) and not describes_another(name, column.description)
    ]
    claiming = [
        column
        for column in plain
        if column.name.upper() == name
        or name in reading.units
        or (is_plain_alias(column.name) and not is_foreign_unit(column.unit))
    ]
    return fitting or claiming[:1]


def _unit(sheet: Sheet, column: Column, name: str) -> str:
    """The column's unit, without what is no part of one: the remark in "GR (corrected)", a neutron's rock."""

    def is_remark(word: str) -> bool:
        in_heading = not sheet.is_log and (_REMARK.fullmatch(word) or standard_name(word) == name)
        return bool(in_heading or (name == "NPHI" and matrix_in(word)))

    if canonical_unit(column.unit) is not None:
        return column.unit
    return re.sub(r"[^\W_]+", lambda word: "" if is_remark(word[0]) else word[0], column.unit).strip(" ,_-")


def _unit_fits(unit: str, name: str) -> bool:
    known = canonical_unit(unit)
    return known == "" or known in QUANTITIES[name].factors or (name == "GR" and known in _OTHER_GR_UNITS)


def _best_first(rivals: list[Column], other_logs: np.ndarray) -> list[Column]:
    """The first with half the readings of the fullest, counted where most `other_logs` (n,) are read too."""
    present = np.array([np.isfinite(column.values) for column in rivals])
    company = np.where(present.any(axis=0), other_logs, -1)
    counts = present[:, company == company.max()].sum(axis=1)
    best = int(np.argmax(2 * counts >= counts.max()))
    return [rivals[best], *(c for i, c in enumerate(rivals) if i != best and present[i].any())]


def standard_curve(sheet: Sheet, rivals: Sequence[Column], name: str, unit: str, reading: Reading) -> Curve:
    """The first of the `rivals` as the log `name`, spliced with those that cover other intervals.

    `unit` is that of the sheet's depths. An InputError says why the first cannot be used.
    """
    first, *others = rivals
    curve, passed_over = _curve(sheet, first, name, unit, reading), []
    for rival in others:
        spliced = _spliced(sheet, curve, rival, name, unit, reading)
        curve = spliced or curve
        passed_over += [] if spliced else [rival]
    if passed_over:
        is_tie = any(
            alias_rank(rival.name) == alias_rank(first.name)
            and _own_matrix(rival) == _own_matrix(first)
            and not np.array_equal(rival.values, first.values, equal_nan=True)
            for rival in passed_over
        )
        (reading.warn if is_tie else reading.tell)(
            f'{name} is "{first.header}" in {short(sheet.origin)}, rather than {listed(passed_over)}. '
            f'A study file can choose: curves = {{ {name} = "..." }}.'
        )
    return curve


def _spliced(
    sheet: Sheet, curve: Curve, rival: Column, name: str, unit: str, reading: Reading
) -> Curve | None:
    present = np.isfinite(rival.values)
    gained = (present & np.isnan(curve.values)).sum()
    if gained < _SHARE_TO_SPLICE[name] * present.sum():
        return None
    try:
        other = _curve(sheet, rival, name, unit, reading)
    except InputError:
        return None
    spliced = fill_gaps(curve, other, f'"{curve.source}"', reading.well, reading.notes)
    if spliced is not None:
        reading.tell(
            f'{name} is "{curve.source}" in {short(sheet.origin)}, spliced with "{rival.header}" at {gained} '
            f'depths where it has no reading. A study file can choose one: curves = {{ {name} = "..." }}.'
        )
    return spliced


def _curve(sheet: Sheet, column: Column, name: str, depth_unit: str, reading: Reading) -> Curve:
    values, quantity = numbers(sheet, column), QUANTITIES[name]
    matrix = _matrix(sheet, column, reading) if name == "NPHI" else ""
    column = replace(column, unit=_unit(sheet, column, name) or (depth_unit if name == "TVD" else ""))
    _check_quantity(sheet, column, name, reading)
    if name == "GR" and canonical_unit(column.unit) in _OTHER_GR_UNITS and name not in reading.units:
        return Curve(values, str(canonical_unit(column.unit)), column.header, column.description)
    values = to_standard(sheet, column, values, name, reading)
    low, high = quantity.possible
    impossible = (values < low) | (values > high)
    if impossible.any():
        (reading.warn if impossible.sum() > 0.05 * np.isfinite(values).sum() else reading.tell)(
            f'{impossible.sum()} values of "{column.header}" in {short(sheet.origin)} (first on line '
            f"{sheet.lines[np.argmax(impossible)]}) are outside {low:g} to {high:g} {quantity.unit}; read "
            "as missing."
        )
    return Curve(
        np.where(impossible, np.nan, values), quantity.unit, column.header, column.description, matrix
    )


def _check_quantity(sheet: Sheet, column: Column, name: str, reading: Reading) -> None:
    """Raise if the column holds something else. An unknown unit passes only if the values can be tested."""
    place, quantity = f'{sheet.origin}: "{column.header}"', QUANTITIES[name]
    if name not in reading.curves and describes_another(name, column.description):
        raise InputError(
            f'{place} is described as "{column.description}". If it is {name} all the same, say so in a '
            f'study file: curves = {{ {name} = "{column.header}" }}.'
        )
    if name in reading.units or _unit_fits(column.unit, name):
        return
    if is_foreign_unit(column.unit) or not quantity.typical:
        raise InputError(
            f'{place} is in "{column.unit}", which is not known as a unit of {name}. If the header is wrong, '
            f'correct it, or give the unit in a study file: units = {{ {name} = "{quantity.unit}" }}.'
        )


def _own_matrix(column: Column) -> str:
    if standard_name(column.name) not in ("NPHI", None):
        return ""
    return matrix_in(column.name) or matrix_in(column.unit) or matrix_in(column.description, in_prose=True)


def _matrix(sheet: Sheet, column: Column, reading: Reading) -> str:
    """The neutron's scale: as the user says, else as the curve says, else as the header's parameters do."""
    own = reading.neutron_matrix or _own_matrix(column)
    stated = [own] if own else header_matrices(sheet.header)
    if len(stated) > 1:
        raise InputError(
            f'{sheet.origin}: the header puts parts of "{column.header}" on the {" and ".join(stated)} '
            f"scales. Export it on one scale or, if it is on one, {STATE_IT}."
        )
    if stated:
        reading.tell(f'"{column.header}" in {short(sheet.origin)} is on the {stated[0]} scale.')
    return "".join(stated)
