"""Tell measured depth from what else a log may be indexed by: vertical depth, time or another curve."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from bayes_petro.io.formats.sheet import Column, Sheet
from bayes_petro.wells.core_columns import depth_kind, words_of
from bayes_petro.wells.mnemonics import standard_name
from bayes_petro.wells.units import METRES, canonical_unit
from bayes_petro.wells.well import Note

_VERTICAL_WORD = re.compile(r".*tvd.*|(m|ft?)?ss|subsea|ssdepth|vert(ical)?|(dept)?vert|dver")
_ELEVATIONS = ("Z", "ELEV", "ELEVATION", "ALTITUDE")
_VERTICAL_PHRASE = re.compile(r"tvd|true vert|vert\w*\.? depth|depth\W+vertical\W*$|sub\W?sea", re.IGNORECASE)
_MEASURED_PHRASE = re.compile(r"^[\W\d]*(measured|md\b|along\W?hole)|\bnot? (tvd|true)", re.IGNORECASE)
_MEASURED_DEPTH = re.compile(r"[\W\d]*(measured|along\W?hole) depth\W*", re.IGNORECASE)
_TIME_WORD = re.compile(r"(date|e)?time?(stamp)?\d?|date|[ot]wt+")
_TIME_UNIT = re.compile(r"[mu]?s(ec(ond)?s?)?|min(ute)?s?|h(ou)?rs?|h|days?|hhmmss", re.IGNORECASE)


def _is_vertical(column: Column) -> bool:
    """Whether the name, the unit or the description says that a depth is not along the hole."""
    is_named = any(map(_VERTICAL_WORD.fullmatch, words_of(f"{column.header} {column.unit}")))
    return is_named or column.name.upper() in _ELEVATIONS or _says_vertical(column.description)


def _says_vertical(description: str) -> bool:
    return bool(_VERTICAL_PHRASE.search(description)) and not _MEASURED_PHRASE.search(description)


def could_be_measured_depth(column: Column) -> bool:
    is_time = any(map(_TIME_WORD.fullmatch, words_of(column.name))) or _TIME_UNIT.fullmatch(column.unit)
    return not is_time and not _is_vertical(column)


def has_vertical_index(sheet: Sheet) -> bool:
    first = sheet.columns[0]
    if _is_vertical(first):
        return True
    is_measured = first.name.upper() == "MD" or _MEASURED_PHRASE.search(first.description)
    start = (item for item in sheet.header if item.mnemonic == "STRT")
    return not is_measured and any(_says_vertical(f"{item.description} {item.unit}") for item in start)


def depth_curve(sheet: Sheet) -> Column | None:
    """A curve other than the index that is named as a measured depth."""
    named = (
        column
        for column in sheet.columns[1:]
        if depth_kind(column.header) in ("log", "plain") or _MEASURED_DEPTH.fullmatch(column.description)
    )
    usable = (c for c in named if could_be_measured_depth(c) and c.values.ndim == 1 and c.has_numbers())
    return next(usable, None)


def measured_depth(sheet: Sheet) -> Column | None:
    """A log's measured depth: its index, or its MD curve if the index is a vertical depth."""
    first = sheet.columns[0]
    if has_vertical_index(sheet):
        return depth_curve(sheet)
    if not could_be_measured_depth(first) or first.values.ndim != 1:
        return None
    units = [first.unit] if first.unit else sheet.header_depth_units.values()
    is_length = any(canonical_unit(unit) in METRES for unit in units) and not standard_name(first.name)
    return first if is_length or depth_kind(first.header) else None


def by_depth(path: Path, sheets: Sequence[Sheet], skipped: int = 0) -> list[Sheet]:
    """A file's sets of curves without those that have no measured depth, unless none has.

    `skipped` counts the sets that the reader has left out already.
    """
    kept = [sheet for sheet in sheets if measured_depth(sheet)] or list(sheets)
    if skipped := skipped + len(sheets) - len(kept):
        text = f"{path.name}: {skipped} set(s) of curves not indexed by measured depth were skipped."
        kept[0] = replace(kept[0], notes=(*kept[0].notes, Note("info", "", text)))
    return kept
