"""Read formation tops: a zone and a top on each row, with an optional well and base."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from bayes_petro.errors import InputError
from bayes_petro.io.formats.read import clear_nulls, read_sheets, split_by_well
from bayes_petro.io.formats.sheet import Column, Sheet, listed
from bayes_petro.io.meaning.columns import ask_depth_unit, depth_column, numbers, stated_depth_unit
from bayes_petro.wells.core_columns import ZONE_HEADERS
from bayes_petro.wells.names import match_well
from bayes_petro.wells.units import METRES, canonical_unit
from bayes_petro.wells.well import Top

ANY_WELL = ""
COLUMN_KEYS = ("well", "zone", "top", "base")


def read_tops(
    path: str | Path, *, unit: str | None = None, columns: Mapping[str, str | int] | None = None
) -> dict[str, tuple[Top, ...]]:
    """Each well's tops in m, by depth. A file without a well column has the one key `ANY_WELL`.

    `unit` is the depth unit, for a file that does not state it. `columns` gives any of COLUMN_KEYS a
    header, or a position counted from 1.
    """
    if unit is not None and canonical_unit(unit) not in METRES:
        raise InputError(f'"{unit}" is not a depth unit. Use m or ft.')
    sheets = [clear_nulls(sheet) for sheet in read_sheets(Path(path))]
    with_depths = [sheet for sheet in sheets if depth_column(sheet, "top", "log", "plain")] or sheets[:1]
    tops: dict[str, tuple[Top, ...]] = {}
    for sheet in with_depths:
        named = {key: _named(sheet, key, str(given)).header for key, given in (columns or {}).items()}
        for part in split_by_well(sheet, named.get("well")):
            well = part.well or (part.title if len(with_depths) > 1 else ANY_WELL)
            tops[well] = tuple(
                sorted((*tops.get(well, ()), *_tops(part, unit, named)), key=lambda top: top.depth)
            )
    return tops


def tops_of(tops: Mapping[str, tuple[Top, ...]], *names: str) -> tuple[Top, ...]:
    """The tops of the well known by any of `names` (its name, its UWI, ...); () if the file has none."""
    for name in filter(None, names):
        if found := match_well(name, tops):
            return tops[found]
    return tops.get(ANY_WELL, ())


def _named(sheet: Sheet, key: str, given: str) -> Column:
    if key not in COLUMN_KEYS:
        raise InputError(f'"{key}" is not a column of tops. Use {", ".join(COLUMN_KEYS)}.')
    if given.isdecimal() and 1 <= int(given) <= len(sheet.columns):
        return sheet.columns[int(given) - 1]
    return sheet.named(given)


def _tops(sheet: Sheet, stated: str | None, named: Mapping[str, str]) -> list[Top]:
    top = sheet.named(named["top"]) if "top" in named else depth_column(sheet, "top", "log", "plain")
    base = sheet.named(named["base"]) if "base" in named else depth_column(sheet, "base")
    zone = sheet.named(named["zone"]) if "zone" in named else _zone_column(sheet)
    if top is None or zone is None:
        raise InputError(
            f"{sheet.origin} has no column of {'zone names' if top else 'measured depths'} among "
            f"{listed(sheet.columns)}. Head the columns WELL, ZONE and TOP (m)."
        )
    unit = canonical_unit(stated or "") or stated_depth_unit(top) or (base and stated_depth_unit(base))
    if not unit:
        raise ask_depth_unit(sheet, top, "tops")
    depths = numbers(sheet, top) * METRES[unit]
    bases = np.full(len(depths), np.nan)
    if base is not None:
        bases = numbers(sheet, base) * METRES[unit if stated else stated_depth_unit(base) or unit]
    tops = []
    for name, depth, end, line in zip(zone.labels(), depths, bases, sheet.lines, strict=True):
        if not name or np.isnan(depth) or end < depth:
            problem = "no name" if not name else "no top" if np.isnan(depth) else "its base above its top"
            raise InputError(f"{sheet.origin}, line {line}: the zone has {problem}. Correct or delete it.")
        tops.append(Top(name, float(depth), None if np.isnan(end) else float(end)))
    return tops


def _zone_column(sheet: Sheet) -> Column | None:
    of_text = [column for column in sheet.columns if not column.has_numbers() and any(column.labels())]
    named = sheet.first_named(ZONE_HEADERS)
    return named or (of_text[0] if len(of_text) == 1 else None)
