"""Read formation tops: a zone and a top on each row, with an optional well and base."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from bayes_petro.errors import InputError
from bayes_petro.io.formats.read import read_sheets
from bayes_petro.io.formats.sheet import Column, Options, Sheet, listed
from bayes_petro.io.formats.typed_numbers import USUAL_NULLS, without_nulls
from bayes_petro.io.meaning.columns import ask_depth_unit, depth_column, numbers, stated_depth_unit
from bayes_petro.io.meaning.vertical_tops import datum_of, vertical_columns
from bayes_petro.io.meaning.well_column import filled_down, headed_or_known, label_columns, split_on
from bayes_petro.wells.core_columns import ZONE_HEADERS, DepthKind, depth_kind, is_vertical_depth, words_of
from bayes_petro.wells.labels import is_label_name
from bayes_petro.wells.names import is_distinctive, is_well_name, match_well
from bayes_petro.wells.units import METRES, canonical_unit
from bayes_petro.wells.well import Top, VerticalTop

ANY_WELL = ""
COLUMN_KEYS = ("well", "zone", "top", "base")
_NO_ZONE = (*USUAL_NULLS, "null", "undefined", "undef")
_MEASURED = frozenset({"md", "mmd", "ftmd", "topmd", "mdrkb", "mmdrkb", "measured"})
_REMEDY = (
    "Head the columns WELL, ZONE and TOP (m), or name them by header or position: --tops-columns "
    "zone=1,top=2, or tops_columns = { zone = 1, top = 2 } in a study file."
)

type Columns = dict[str, Column | None]


def read_tops(
    path: str | Path,
    *,
    unit: str | None = None,
    columns: Mapping[str, str | int] | None = None,
    wells: Collection[str] = (),
    encoding: str | None = None,
    label: str = "",
) -> dict[str, tuple[Top, ...]]:
    """Each well's tops in m, by depth. A file without a well column has the one key `ANY_WELL`.

    Those of a file that has only vertical depths are VerticalTops, which `TopsFile` converts.

    `unit` is the depth unit, for a file that does not state it. `columns` gives any of COLUMN_KEYS a
    header, a position counted from 1, or "" for none. `wells` are names to know a well column by.
    With a `label`, the file holds that label's intervals, whose categories stand as zones.
    """
    if unit is not None and canonical_unit(unit) not in METRES:
        raise InputError(f'"{unit}" is not a depth unit. Use m or ft.')
    given = {key: str(header) for key, header in (columns or {}).items()}
    if unknown := [key for key in given if key not in COLUMN_KEYS]:
        raise InputError(f'"{unknown[0]}" is not a column of tops. Use {", ".join(COLUMN_KEYS)}.')
    sheets = read_sheets(Path(path), Options(encoding, header_optional=True))
    with_depths = [
        sheet for sheet in sheets if (_find(sheet, given["top"]) if "top" in given else _top_column(sheet))
    ] or _alike(sheets)
    tops: dict[str, tuple[Top, ...]] = {}
    for sheet in map(_measured_rows, with_depths):
        found = _columns(sheet, given | _label_column(sheet, label) if label else given, wells)
        headers = {key: column.header for key, column in found.items() if column}
        for part in split_on(sheet, found["well"]):
            well = part.well or (part.title if len(with_depths) > 1 else ANY_WELL)
            both = (*tops.get(well, ()), *_tops(part, headers, unit, "labels" if label else "tops"))
            tops[well] = tuple(sorted(both, key=lambda top: top.depth))
    return _in_one_spelling(tops)


def tops_of(tops: Mapping[str, tuple[Top, ...]], *names: str) -> tuple[Top, ...]:
    """The tops of the well known by any of `names` (its name, its UWI, ...); () if the file has none."""
    for name in filter(None, names):
        if found := match_well(name, tops):
            return tops[found]
    return tops.get(ANY_WELL, ())


def _in_one_spelling(tops: dict[str, tuple[Top, ...]]) -> dict[str, tuple[Top, ...]]:
    """With "HUGIN FM" and "Hugin Fm." as the commoner of the two, so that a zone is one across wells."""

    def key(zone: str) -> str:
        return " ".join(unicodedata.normalize("NFKC", zone).casefold().split()).rstrip(".")

    spelling: dict[str, str] = {}
    for zone, _ in Counter(top.zone for of_well in tops.values() for top in of_well).most_common():
        spelling.setdefault(key(zone), unicodedata.normalize("NFC", zone))
    return {
        well: tuple(replace(top, zone=spelling[key(top.zone)]) for top in of_well)
        for well, of_well in tops.items()
    }


def _label_column(sheet: Sheet, label: str) -> dict[str, str]:
    """The one with the label's name, or else the only one that is not of depths or wells."""
    wells = headed_or_known(sheet, [])
    others = [column for column in sheet.columns if column is not wells and not depth_kind(column.header)]
    others = [column for column in others if is_label_name(column.name)] or others
    column = sheet.find(label) or (others[0] if len(others) == 1 else None)
    if column is None or depth_column(sheet, "top", "log", "plain") is None:
        raise InputError(
            f"{sheet.origin} has no plain intervals of {label} among {listed(sheet.columns)}. Head the "
            f"columns TOP (m), BASE (m) and {label.upper()}."
        )
    return {"zone": column.header}


def _alike(sheets: list[Sheet]) -> list[Sheet]:
    """The first sheet, and those with its headers."""
    return [sheet for sheet in sheets if listed(sheet.columns) == listed(sheets[0].columns)]


def _find(sheet: Sheet, given: str) -> Column | None:
    if given.isdecimal() and 1 <= int(given) <= len(sheet.columns):
        return sheet.columns[int(given) - 1]
    return sheet.find(given) if given else None


def _measured_rows(sheet: Sheet) -> Sheet:
    """Without the rows that a column of MD and TVD marks as vertical."""
    for column in sheet.columns:
        labels = pd.Series(column.labels(), dtype=object).str.lower()
        vertical = labels.str.fullmatch(r"(ss)?tvd ?\w*").to_numpy(bool)
        if vertical.any() and (vertical | labels.isin({"", *_MEASURED})).all():
            if vertical.all():
                raise _only_vertical(sheet, column)
            return sheet.take(~vertical)
    return sheet


def _only_vertical(sheet: Sheet, column: Column) -> InputError:
    return InputError(
        f'{sheet.origin}: "{column.header}" shows vertical depths, and it is not plain of what kind. Export '
        'the tops in MD, or head them "TOP TVD (m)" or "TOP TVDSS (m)", and any bases in the same way.'
    )


def _columns(sheet: Sheet, given: Mapping[str, str], wells: Collection[str]) -> Columns:
    """The column for each of COLUMN_KEYS: as given, else by its header, else by its values."""
    found: Columns = {key: _find(sheet, header) for key, header in given.items()}
    if missing := [header for key, header in given.items() if header and not found[key]]:
        raise InputError(
            f'{sheet.origin} has no column "{missing[0]}" among {listed(sheet.columns)}. {_REMEDY}'
        )

    def rest() -> Sheet:
        free = (c for c in sheet.columns if not any(c is taken for taken in found.values()))
        return replace(sheet, columns=tuple(free))

    found.setdefault("well", headed_or_known(rest(), list(filter(is_distinctive, wells))))
    found.setdefault("top", _top_column(rest()))
    found.setdefault("base", depth_column(rest(), "base"))
    found.setdefault("zone", rest().first_named(ZONE_HEADERS))
    if found["top"] is None:
        found["top"], base = _unnamed_depths(rest())
        found["base"] = found["base"] if "base" in given else found["base"] or base
    if found["top"] is None:
        found["top"], base = vertical_columns(rest())
        found["base"] = found["base"] if "base" in given else found["base"] or base
    top = found["top"]
    _check_datums(sheet, top, found["base"])
    texts = [column for column in rest().columns if _is_text(column)]
    if not found["zone"] and len(texts) == 2 and not found["well"] and texts[0].header.startswith("column "):
        found["well"] = texts.pop(0)  # if it is the zone instead, no well finds its tops
    zone = found["zone"] = found["zone"] or (texts[0] if len(texts) == 1 else None)
    if top is None or zone is None:
        raise InputError(
            f"{sheet.origin} has no column that is plainly of {'zone names' if top else 'measured depths'} "
            f"among {listed(sheet.columns)}. {_REMEDY}"
        )
    if ((top.values >= 1) & (top.values < 10)).all() and (top.values % 1).any():
        raise InputError(
            f'{sheet.origin}: every depth under "{top.header}" is below 10, as {top.values[0]:.3f} is. If '
            "the point parts thousands, or they are kilometres, write them in m or ft with no separator."
        )
    if not found["well"] and "well" not in given:
        found["well"] = next((c for c in label_columns(rest()) if _parts_wells(c, zone, top)), None)
    return found


def _check_datums(sheet: Sheet, top: Column | None, base: Column | None) -> None:
    """Refuse vertical depths whose header does not say what they are measured from."""
    if top is None:
        if vertical := [column for column in sheet.columns if is_vertical_depth(column.header)]:
            raise _only_vertical(sheet, vertical[0])
        return
    if base is not None and datum_of(base) != datum_of(top):
        raise _only_vertical(sheet, base if datum_of(base) else top)
    is_negative = 2 * ((top.values < 0) & ~np.isin(top.values, USUAL_NULLS)).sum() > len(top.values)
    if is_negative and datum_of(top) != "sea":
        raise _only_vertical(sheet, top)


def _top_column(sheet: Sheet) -> Column | None:
    """One that says that it is measured depth goes before one that might be."""
    measured = tuple(column for column in sheet.columns if _MEASURED & set(words_of(column.header)))
    kinds: tuple[DepthKind, ...] = ("top", "log", "plain")
    return depth_column(replace(sheet, columns=measured), *kinds) or depth_column(sheet, *kinds)


def _is_text(column: Column) -> bool:
    return bool((column.words() != "").any()) and not depth_kind(column.header)


def _unnamed_depths(sheet: Sheet) -> tuple[Column | None, Column | None]:
    """The top and base under headers that say nothing, where the numbers leave no doubt."""
    found = [
        column
        for column in sheet.columns
        if not _is_text(column)
        and column.has_numbers()
        and (stated_depth_unit(column) or column.header.startswith("column "))
        and not is_vertical_depth(column.header)
    ]
    if len(found) == 1 and 2 * (np.diff(found[0].values) > 0).sum() > len(sheet.lines) - 1:
        return found[0], None
    if len(found) == 2 and 2 * (found[0].values[1:] == found[1].values[:-1]).sum() >= max(
        1, len(sheet.lines) - 1
    ):
        return found[0], found[1]
    return None, None


def _parts_wells(column: Column, zone: Column, top: Column) -> bool:
    """Whether its labels are wells' names, or zones come again or depth starts again only under them."""
    rows = pd.DataFrame({"well": filled_down(column.labels()), "zone": zone.labels(), "top": top.values})
    rows = rows[~_gaps(zone)]
    if len(rows) and all(map(is_well_name, rows.well.unique())):
        return True
    if not 2 <= rows.well.nunique() < len(rows) + (not column.has_numbers()):
        return False
    changes = rows.well != rows.well.shift()
    back = rows.top.diff() < 0
    in_blocks = changes.sum() == rows.well.nunique() < len(rows)
    if rows.zone.duplicated().sum() > 2 * rows.duplicated(["well", "zone"]).sum():
        is_orderly = in_blocks or rows.zone.nunique() == 1
        return not (rows.top.diff().dropna() > 0).all() or (is_orderly and not column.has_numbers())
    return bool(in_blocks and back.any() and changes[back].all())


def _gaps(zone: Column) -> np.ndarray:
    """(n,) True where the name is a null, which marks the end of the zone above."""
    return (without_nulls(zone, _NO_ZONE)[0].labels() == "") & (zone.labels() != "")


def _tops(sheet: Sheet, headers: Mapping[str, str], stated: str | None, key: str) -> list[Top]:
    zone = sheet.named(headers["zone"])
    top = without_nulls(sheet.named(headers["top"]), USUAL_NULLS)[0]
    base = without_nulls(sheet.named(headers["base"]), USUAL_NULLS)[0] if "base" in headers else None
    unit = canonical_unit(stated or "") or stated_depth_unit(top) or (base and stated_depth_unit(base))
    if not unit:
        raise ask_depth_unit(sheet, top, key)
    depths = numbers(sheet, top) * METRES[unit]
    bases = np.full(len(depths), np.nan)
    if base is not None:
        bases = numbers(sheet, base) * METRES[unit if stated else stated_depth_unit(base) or unit]
    datum = datum_of(top)
    if datum == "sea" and -np.nanmin(depths, initial=0) > np.nanmax(depths, initial=0):
        depths, bases = -depths, -bases  # they are elevations
    kind = partial(VerticalTop, is_subsea=datum == "sea") if datum else Top
    gaps, tops = _gaps(zone) | ((zone.labels() == "") & (key == "labels")), []
    for name, depth, end, line, is_gap in zip(zone.labels(), depths, bases, sheet.lines, gaps, strict=True):
        if is_gap:
            continue
        if not name or np.isnan(depth) or end < depth:
            problem = "no name" if not name else "no top" if np.isnan(depth) else "its base above its top"
            raise InputError(f"{sheet.origin}, line {line}: the zone has {problem}. Correct or delete it.")
        if np.isnan(end) and gaps.any() and (below := depths > depth).any():
            following = depths[below].min()
            end = following if gaps[depths == following].all() else end
        tops.append(kind(name, float(depth), None if np.isnan(end) else float(end)))
    return tops
