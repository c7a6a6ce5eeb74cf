"""Find which column of a table names its wells, by its header or else by its values, and split by it."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from bayes_petro.errors import InputError
from bayes_petro.io.formats.sheet import Column, Sheet
from bayes_petro.io.formats.typed_numbers import USUAL_NULLS
from bayes_petro.io.meaning.columns import depth_column, short
from bayes_petro.io.meaning.labels import is_whole
from bayes_petro.wells.core_columns import (
    WELL_HEADERS,
    depth_kind,
    measure_of,
    names_parts_of_a_well,
    names_wells,
    only_qualifies,
    words_of,
)
from bayes_petro.wells.mnemonics import DEFAULT_INPUTS, standard_name
from bayes_petro.wells.names import is_well_name, well_key
from bayes_petro.wells.well import Note

MAX_WELLS = 10_000
_OVERLAP = 3.0  # m or ft; core runs may overlap by this much
_JUMP = 30.0  # m or ft; more than a core barrel
_NUMBERED_NAME = re.compile(r"[^\W\d_][^\d]*\d+[A-Za-z]{0,2}\d?")  # W1, OAK-12A, Smith #1


def split_by_well(sheet: Sheet, header: str | None = None, known: Collection[str] = ()) -> list[Sheet]:
    """One sheet for each well of a table, in order of first appearance.

    `header` is the well column as the user names it, or "" for none. `known` are names that it may hold.
    """
    if header is not None or sheet.is_log:
        return split_on(sheet, sheet.named(header) if header else None)
    if column := headed_or_known(sheet, known):
        return split_on(sheet, column)
    if column := holding_well_names(sheet):
        text = (
            f'"{column.header}" in {short(sheet.origin)} is read as the well: its labels are wells\' names.'
        )
        return split_on(_with_warning(sheet, text), column)
    return _split_by_depths(sheet)


def _with_warning(sheet: Sheet, text: str) -> Sheet:
    return replace(sheet, notes=(*sheet.notes, Note("warning", "", text)))


def holding_well_names(sheet: Sheet) -> Column | None:
    """The column with several labels, each of which can only be a well's and stands for several rows."""
    for column in label_columns(sheet):
        if column.text is not None and is_well_name(column.text[0]):
            labels = set(column.text) - {""}
            if 2 <= len(labels) <= len(column.text) / 2 and all(map(is_well_name, labels)):
                return column
    return None


def headed_or_known(sheet: Sheet, known: Collection[str]) -> Column | None:
    """The column that holds the `known` wells' names, or else one that is headed as a well column."""
    headed = [sheet.first_named(WELL_HEADERS), *(c for c in sheet.columns if names_wells(c.name))]
    filled = [column for column in headed if column and any(column.labels())]
    keys = set(map(well_key, known))

    def holds_known(column: Column) -> bool:
        labels = pd.unique(column.labels())
        return len(labels) <= MAX_WELLS and any(well_key(label) in keys for label in labels if label)

    if keys and (column := next(filter(holds_known, filled), None)):
        return column
    # Beside a well column that names other wells, a column such as "Offset well" proves nothing.
    if (
        keys
        and (column := next(filter(holds_known, label_columns(sheet)), None))
        and not _parts_otherwise(filled, column)
    ):
        return column
    return next(iter(filled), None)


def _parts_otherwise(headed: list[Column], column: Column) -> bool:
    """Whether a well column parts the rows otherwise than `column` does."""
    groups = pd.factorize(column.labels())[0]
    return any(not np.array_equal(groups, pd.factorize(other.labels())[0]) for other in headed[:1])


def label_columns(sheet: Sheet, *, with_parts: bool = False) -> Iterator[Column]:
    """Columns of text, and then of whole numbers, that could name wells for all that their headers say.

    `with_parts` adds those that are headed like parts of one well, as "Sample source" is.
    """
    for column in sorted(sheet.columns, key=lambda column: column.has_numbers()):
        if column.values.ndim != 1 or not len(column.values) or column.unit:
            continue
        if (
            (column.text is not None or is_whole(column))
            and column.take(np.arange(1)).labels()[0]
            and (with_parts or not names_parts_of_a_well(column.name))
            and not (depth_kind(column.header) or standard_name(column.name) or measure_of(column.name))
        ):
            yield column


def filled_down(labels: np.ndarray) -> np.ndarray:
    return pd.Series(labels, dtype=object).mask(labels == "").ffill().fillna("").to_numpy(object)


def _depths(sheet: Sheet) -> np.ndarray:
    column = depth_column(sheet, "log", "plain", "core", "top")
    if column is None:
        return np.full(len(sheet.lines), np.nan)
    return np.where(np.isin(column.values, USUAL_NULLS), np.nan, column.values)


def _split_by_depths(sheet: Sheet) -> list[Sheet]:
    """Two readings of the logs at one depth prove two wells. Depth that starts again is a reason to ask."""
    depth = _depths(sheet)
    rows = np.isfinite(depth)
    steps = np.diff(depth[rows])
    if (steps > 0).all() or (steps < 0).all():
        return [_as_one_well(sheet, depth)]
    logs = [c.values for c in sheet.columns if c.values.ndim == 1 and standard_name(c.name) in DEFAULT_INPUTS]
    readings = pd.DataFrame(np.column_stack([depth, *logs])[rows]).drop_duplicates()
    clashes = readings.duplicated(0).sum()
    are_many = clashes >= max(3, 0.1 * len(readings))
    proved, suspected = [], []
    for column in label_columns(sheet, with_parts=True):
        groups, labels = pd.factorize(filled_down(column.labels())[rows])
        if not 2 <= len(labels) <= len(groups) / 3 or _are_bases(labels):
            continue
        explains = (
            are_many
            and readings.assign(well=groups[readings.index]).duplicated([0, "well"]).sum() <= clashes / 20
        )
        if names_parts_of_a_well(column.name):
            # Of a well's parts, only its logging runs have different logs at one depth.
            if explains and not {"run", "pass"} & set(words_of(column.name)):
                suspected.append((column.has_numbers(), -len(labels), column))
        elif explains:
            proved.append((column.has_numbers(), len(labels), column))
        elif _restarts(depth[rows], groups):
            suspected.append((column.has_numbers(), -len(labels), column))
    if proved:
        column = min(proved, key=lambda found: found[:2])[2]
        text = (
            f'"{column.header}" in {short(sheet.origin)} is read as the well: its labels have different '
            "logs at one depth."
        )
        return split_on(_with_warning(sheet, text), column)
    if suspected:
        column = min(suspected, key=lambda found: found[:2])[2]
        shown = _some(pd.unique(filled_down(column.labels())))
        raise InputError(
            f'{sheet.origin}: depth starts again under the labels of "{column.header}" ({shown}), so they '
            "may be wells. If they are, head the column WELL, or write columns = { well = "
            f'"{column.header}" }} in a study file. If it is all one well, sort the rows by depth, or write '
            'columns = { well = "" }.'
        )
    if are_many and len(logs) > 1:
        text = (
            f"{clashes} rows of {short(sheet.origin)} have other logs than an earlier row at their depth, "
            "but it is read as one well. If it holds several, add a WELL column."
        )
        return [_with_warning(sheet, text)]
    return [_as_one_well(sheet, depth)]


def _as_one_well(sheet: Sheet, depth: np.ndarray) -> Sheet:
    """With a warning if labels are numbered as wells are, or depth jumps wherever they change.

    Zones and rock types may do either, so neither is a reason to refuse.
    """
    for column in label_columns(sheet):
        groups, labels = pd.factorize(filled_down(column.labels()))
        if not 2 <= len(labels) <= len(groups) / 3:
            continue
        jumps = np.abs(np.diff(depth))[np.diff(groups) != 0]
        if all(map(_NUMBERED_NAME.fullmatch, labels)) or (jumps > _JUMP).all():
            return _with_warning(
                sheet,
                f'{short(sheet.origin)} is read as one well. If the labels of "{column.header}" '
                f"({_some(labels)}) are wells, head that column WELL.",
            )
    return sheet


def _some(labels: np.ndarray) -> str:
    return ", ".join(label[:30] for label in labels[:4])


def _are_bases(labels: np.ndarray) -> bool:
    """True for "Air" and "Brine", but not for letters and numbers alone, which wells may be called."""
    return any(label.isalpha() and len(label) > 2 for label in labels) and all(map(only_qualifies, labels))


def _restarts(depth: np.ndarray, groups: np.ndarray) -> bool:
    """Whether the rows come group by group, and depth goes back from one group to the next."""
    starts = np.flatnonzero(np.diff(groups)) + 1
    if len(starts) > 1.25 * groups.max():
        return False
    steps = np.diff(depth)
    forward = 1 if (steps > 0).sum() >= (steps < 0).sum() else -1
    return bool((forward * steps[starts - 1] < -_OVERLAP).any())


def split_on(sheet: Sheet, column: Column | None) -> list[Sheet]:
    """One sheet for each well in this column, which they no longer have."""
    if column is None or not any(column.labels()):
        return [sheet]
    labels, notes = column.labels(), sheet.notes
    if (labels == "").any():
        labels = _without_blanks(sheet, column)
        notes += (
            Note("info", "", f"{sheet.origin}: rows with no well name belong to the well beside them."),
        )
    codes, written = pd.factorize(labels)
    if len(written) > MAX_WELLS:
        raise InputError(
            f'{sheet.origin}: "{column.header}" names over {MAX_WELLS:,} wells, the limit. Split the table.'
        )
    others = tuple(replace(c, whole=c.values) for c in sheet.columns if c is not column)
    sheet = replace(sheet, columns=others, well_above="")
    # Two spellings of one well would put it on both sides of a blind test.
    first: dict[tuple[str, ...], int] = {}
    same_as = np.array([first.setdefault(well_key(name), i) for i, name in enumerate(written)])
    parts = []
    for code, rows in pd.Series(codes).groupby(same_as[codes]).indices.items():
        respelt = tuple(
            Note("warning", written[code], f'"{written[other]}" in {sheet.origin} is read as this well.')
            for other in np.unique(codes[rows])[1:]
        )
        dropped = sheet.dropped if code == 0 else ()
        parts.append(replace(sheet.take(rows), well=written[code], notes=notes + respelt, dropped=dropped))
    return parts


def _without_blanks(sheet: Sheet, column: Column) -> np.ndarray:
    """(n,) the labels, with each empty cell given the well that its neighbours leave no doubt of."""
    labels = column.labels()
    blank, named = labels == "", labels[labels != ""]
    above, below = filled_down(labels), filled_down(labels[::-1])[::-1]
    if len(set(map(well_key, set(named)))) == 1 and not (
        blank.sum() > 2 and _restarts(_depths(sheet), blank.astype(int))
    ):
        return np.where(blank, named[0], labels)
    if not blank[0] and len(set(named)) == len(named):  # merged cells, named once each
        return above
    comes_well_by_well = (named[1:] != named[:-1]).sum() < len(set(named))
    unsettled = blank & ((above != below) | (not comes_well_by_well))
    if unsettled.any():
        raise InputError(
            f'{sheet.origin}, line {sheet.lines[np.argmax(unsettled)]}: "{column.header}" is empty, so the '
            "row belongs to no well. Fill it in, or delete the row."
        )
    return above
