"""Take numbers, depths and units from a sheet's columns, with what the user has said about them."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bayes_petro.errors import InputError
from bayes_petro.io.formats.sheet import Column, Sheet
from bayes_petro.io.formats.typed_numbers import USUAL_NULLS, unexplained
from bayes_petro.targets import KNOWN_TARGETS, Target
from bayes_petro.wells.core_columns import (
    POWER_OF_TEN,
    DepthKind,
    depth_kind,
    length_unit_in,
    scale_factor,
    words_of,
)
from bayes_petro.wells.mnemonics import standard_name
from bayes_petro.wells.units import FEWEST_TO_OVERRULE, METRES, QUANTITIES, canonical_unit, choose_unit
from bayes_petro.wells.well import GUESSED_UNIT, Note


class Exclusion(NamedTuple):
    """Plugs to leave out, in their file's own depths and unit; with a `target`, only their values of it."""

    top: float
    base: float
    target: str | None = None


@dataclass(frozen=True)
class Reading:
    """What the user has said about one well's files, and the list that notes on it go to."""

    well: str
    notes: list[Note]
    columns: dict[str, str] = field(default_factory=dict)
    curves: dict[str, str] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    detection_limit: float | None = None
    neutron_matrix: str = ""
    basis: dict[str, str] = field(default_factory=dict)
    exclude: tuple[Exclusion, ...] = ()
    declared: tuple[Target, ...] = ()

    def named(self, sheet: Sheet, key: str) -> Column | None:
        """The column that the user names under this key of `columns`, if any."""
        return sheet.named(self.columns[key]) if self.columns.get(key) else None

    def tell(self, text: str) -> None:
        self.notes.append(Note("info", self.well, text))

    def warn(self, text: str) -> None:
        self.notes.append(Note("warning", self.well, text))

    def guess(self, text: str, *, sure: bool = False) -> None:
        """Say that a unit was not taken from the file or the user. It is a warning unless `sure`."""
        self.notes.append(Note("info" if sure else "warning", self.well, text, GUESSED_UNIT))


@cache
def short(origin: str) -> str:
    """A sheet's origin without its folders."""
    file, comma, worksheet = origin.partition(', sheet "')
    return Path(file).name + comma + worksheet


def numbers(sheet: Sheet, column: Column, *, lab_codes: bool = False, any_word: bool = False) -> np.ndarray:
    """The column's values. Text that is no usual way to write "no value" is refused.

    `any_word` lets every cell without a digit pass, as a lab's remark.
    """
    if column.doubt:
        raise InputError(f"{sheet.origin}, {column.doubt}")
    if column.text is not None:
        words = column.words()
        for row in np.flatnonzero(unexplained(words, lab_codes=lab_codes)):
            if not any_word or any(character.isdigit() for character in words[row]):
                word = words[row][:40]
                raise InputError(
                    f'{sheet.origin}, line {sheet.lines[row]}: "{word}" under "{column.header}" is not a '
                    f'number. Correct or empty the cell, or list it in a study file: null = ["{word}"].'
                )
    return column.values


def depth_column(sheet: Sheet, *kinds: DepthKind) -> Column | None:
    """The depth column of the earliest of these kinds; among equals, one that states its unit."""
    found = [
        (kinds.index(kind), not stated_depth_unit(column), i)
        for i, column in enumerate(sheet.columns)
        if (kind := depth_kind(column.header)) in kinds
        and column.values.ndim == 1
        and _is_mostly_numbers(column)
    ]
    return sheet.columns[min(found)[2]] if found else None


def _is_mostly_numbers(column: Column) -> bool:
    if column.text is None:
        return column.has_numbers()
    return np.isfinite(column.values).sum() > unexplained(column.words(), lab_codes=True).sum()


def stated_depth_unit(column: Column) -> str:
    unit = canonical_unit(column.unit)
    return unit if unit in METRES else length_unit_in(column.header)


def ask_depth_unit(sheet: Sheet, column: Column, key: str) -> InputError:
    in_file = (
        "Put it after the mnemonic, as in DEPT.M"
        if sheet.is_log
        else f'Head it "{column.name} (m)" or "{column.name} (ft)"'
    )
    on_command_line = "with --tops-unit or " if key == "tops" else ""
    return InputError(
        f'{sheet.origin}: the unit of "{column.header}" is not stated, or is not a length. {in_file}, or '
        f'say so {on_command_line}in a study file: units = {{ {key} = "m" }}.'
    )


def _header_unit(sheet: Sheet, column: Column, values: np.ndarray, target: Target) -> str:
    """The unit, wherever the header has it. Values cannot show a wrong one, so any doubt is refused."""
    unit, factors = column.unit, target.factors
    if not canonical_unit(unit):
        among = [w for w in words_of(column.header)[1:] if len(w) > 1 and canonical_unit(w) in factors]
        unit = among[0] if len(among) == 1 else unit
    positive = values[values > 0]
    if not canonical_unit(unit) and len(positive) and positive.max() < target.bounds[0]:
        raise InputError(
            f'{sheet.origin}: "{column.header}" is too small to be in {target.unit}. Give one of '
            f'{", ".join(factors)} in the header, or in a study file: units = {{ {target} = "..." }}.'
        )
    return unit


def _scale_of(column: Column, factors: Collection[str]) -> str:
    """Any scale factor in the header, but for one that is part of a known unit, as in 10-3 um2."""
    header = column.header if column.unit in column.header else f"{column.header} ({column.unit})"
    if standard_name(column.name):  # the digits of a mnemonic such as AT10-2 are no factor
        header = header.replace(column.name.split()[0], "log", 1)
    is_long_unit = len(column.unit) > 3 and canonical_unit(column.unit)
    if found := scale_factor(header.replace(column.unit, " ") if is_long_unit else header):
        return found
    # A bare power of ten is one only before the unit, or in brackets of its own: elsewhere it is a pressure.
    bare = rf"(?<![\w.,]){POWER_OF_TEN}(?:'?s(?: of)?)? ?([^\s()\[\],]*)(?=[)\]]|$)"
    for number in re.finditer(bare, header):
        is_alone = not number[1] and header[number.start() - 1] == "("
        if (is_alone or canonical_unit(number[1]) in factors) and canonical_unit(number[0]) is None:
            return number[0]
    return ""


def _without_scale(sheet: Sheet, column: Column, values: np.ndarray, name: str) -> Column:
    """Refuse a scale factor: "k x 1000" is written both for k times 1000 and for thousands."""
    quantity = KNOWN_TARGETS.get(name) or QUANTITIES[name]
    scale = _scale_of(column, quantity.factors)
    if not scale:
        return column
    is_hundred = re.fullmatch(r"\D*(100|10\D{0,2}2|0?\.01)\D*", unicodedata.normalize("NFKC", scale))
    if is_hundred and canonical_unit(column.unit) != "%" and choose_unit(quantity, "", values) == "%":
        return replace(column, unit="%")  # a fraction times 100, as the values show
    raise InputError(
        f'{sheet.origin}: "{column.header}" has a scale factor, {scale}, which may multiply or divide. Give '
        f"the values in one of {', '.join(quantity.factors)}, or say in a study file which of those they "
        f'are in: units = {{ {name} = "..." }}.'
    )


def to_standard(sheet: Sheet, column: Column, values: np.ndarray, name: str, reading: Reading) -> np.ndarray:
    """`values` in the standard unit of the quantity `name`."""
    target = KNOWN_TARGETS.get(name)
    quantity = target or QUANTITIES[name]
    stated = reading.units.get(name)
    if not stated:
        column = _without_scale(sheet, column, values, name)
    if target and not target.typical and not stated:
        column = replace(column, unit=_header_unit(sheet, column, values, target))
    declared = canonical_unit(column.unit)
    is_few = np.isfinite(values).sum() < FEWEST_TO_OVERRULE
    whole = column.whole[~np.isin(column.whole, USUAL_NULLS)] if is_few and column.whole is not None else None
    unit = canonical_unit(stated) if stated else choose_unit(quantity, column.unit, values, whole)
    if unit is None:
        problem = (
            f'is in "{column.unit}", which is not known'
            if declared != ""
            else "states no unit, and its values do not settle it"
        )
        raise InputError(
            f'{sheet.origin}: "{column.header}" {problem}. State one of {", ".join(quantity.factors)} in '
            f'the header, as in "{column.name} ({quantity.unit})", or in a study file: '
            f'units = {{ {name} = "{quantity.unit}" }}.'
        )
    place = f'"{column.header}" in {short(sheet.origin)}'
    if stated or declared == unit or not np.isfinite(values).any():
        if unit != quantity.unit:
            reading.tell(f"{place} was converted from {unit} to {quantity.unit}.")
    elif declared is None and not quantity.typical:
        reading.guess(f'{place} is in "{column.unit}", which is not known; read as {unit}, the usual one.')
    elif declared != "":
        reading.guess(
            f"{place} is declared as {column.unit}, but its values are those of {unit}; read as {unit}."
        )
    elif quantity.typical:
        reading.guess(f"{place} states no unit; its values are those of {unit}.", sure=True)
    else:
        reading.guess(f"{place} states no unit; read as {unit}, the usual one.", sure=not target)
    return values / 100 if unit == "%" else values * quantity.factors[unit]
