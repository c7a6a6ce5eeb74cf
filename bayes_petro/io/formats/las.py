"""Read LAS 1.2, 2.0 and 3.0 log data.

lasio reads the header. The data section is parsed here, because lasio slides the cells of a short row
into the next one and reads -1.#IND as -1.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from bayes_petro.errors import InputError
from bayes_petro.io.formats.las_header import Header, Section, applying_to, data_sets, number_in
from bayes_petro.io.formats.log_index import by_depth
from bayes_petro.io.formats.sheet import Column, Sheet, check_shape, numbered, read_text
from bayes_petro.io.formats.typed_numbers import USUAL_NULLS, parse_columns, without_nulls
from bayes_petro.wells.header import INDEX_ITEMS
from bayes_petro.wells.well import Note

_DELIMITERS = {"COMMA": ",", "TAB": "\t"}
_RANGE = ("STRT", "STOP", "NULL")
_MANY_ROWS = 100
_DATE = r"(?:\d{1,4}[-/.]\w{1,9}[-/.]\d{1,4}|\d\d? [A-Za-z]{3,9} \d{2,4}|[A-Za-z]{3,9} \d\d?,? \d{4})(?!\S)"
_TIME = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?(?:[AP]M|Z|UTC|GMT|[+-]\d\d:\d\d))?(?!\S)"
# Ways to part a row with spaces in a date or a time: the two as a cell each, or as one.
_DATED_CELLS = (
    re.compile(rf"{_DATE}|{_TIME}|\S+"),
    re.compile(rf"{_DATE} +{_TIME}|{_TIME} +{_DATE}|\S+"),
)


def read_las(path: Path, encoding: str | None = None) -> list[Sheet]:
    sheets = [_sheet(path, header, data) for header, data in data_sets(path, read_text(path, encoding))]
    of_well: dict[str, list[Sheet]] = {}
    for sheet in by_depth(path, sheets):
        of_well.setdefault(sheet.well, []).append(sheet)
    return [sheet for same in of_well.values() for sheet in (_with_range(path, same), *same[1:])]


def _sheet(path: Path, header: Header, data: Section) -> Sheet:
    notes: list[Note] = []
    names = [curve.original_mnemonic.strip() or "UNNAMED" for curve in header.curves]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        notes.append(
            _warning(path, f"{', '.join(repeated)} is there more than once; kept as {repeated[0]}:1, :2")
        )
    headings = [
        Column(numbered_name, name, curve.unit.strip(), np.empty(0), str(curve.descr))
        for numbered_name, name, curve in zip(numbered(names), names, header.curves, strict=True)
    ]
    cells, lines = _cells(path, data, len(names), header.version, notes)
    stated = {item.mnemonic: item for item in reversed(header.items) if item.section == "well"}
    null = stated["NULL"].value if "NULL" in stated else ""
    columns = _apply_nulls(path, parse_columns(headings, cells, lines), null, notes)
    identity = {
        item.mnemonic: item.value
        for item in header.items
        if item.section == "well" and item.value and item.mnemonic not in (*INDEX_ITEMS, "NULL")
    }
    return Sheet(
        str(path),
        tuple(columns),
        lines,
        is_log=True,
        well=identity.get("WBN") or identity.get("WELL") or identity.get("UWI", ""),
        title=path.stem,
        identity=identity,
        header_depth_units={name: stated[name].unit for name in INDEX_ITEMS if name in stated},
        notes=tuple(notes),
        header=applying_to(header.items, columns[0].values),
    )


def _warning(path: Path, text: str) -> Note:
    return Note("warning", "", f"{path.name}: {text}.")


def _cells(
    path: Path, data: Section, width: int, version: dict[str, str], notes: list[Note]
) -> tuple[list[pd.Series], np.ndarray]:
    """Each curve's cells, and the line on which each depth starts."""
    check_shape(path, data.body.count("\n") - 1, 1)
    stripped = [line.strip(" ") for line in data.body.split("\n")]
    kept = [i for i, line in enumerate(stripped) if line and line[0] != "#" and not line.isspace()]
    rows, lines = [stripped[i] for i in kept], np.array(kept) + data.line
    delimiter = _DELIMITERS.get(version.get("DLM", ""))
    if delimiter is None and width > 1 and len(rows[0].split()) != width and rows[0].count(",") == width - 1:
        delimiter = ","
    try:
        table = np.loadtxt(rows, delimiter=delimiter, comments=None, ndmin=2)
        if table.shape[1] == width:
            return [pd.Series(column) for column in table.T], lines
    except ValueError:
        pass  # text, wrapping or a fault: look row by row
    tokens = [_tokens(row, delimiter) for row in rows]
    if delimiter is None and max(map(len, tokens)) > width:
        tokens = _with_dates(rows, tokens, width)
    wrapped = version.get("WRAP", "").startswith("Y")
    if any(len(row) != width for row in tokens):
        tokens = [row if len(row) == width else _separate(row) for row in tokens]
        if run_on := [line for line, row in zip(lines, tokens, strict=True) if _RUN_ON in row]:
            notes.append(
                _warning(path, f"numbers run together on {len(run_on)} lines from {run_on[0]}; read as null")
            )
        if stripped[-1] and not wrapped and len(tokens[-1]) < width == len(tokens[0]):
            notes.append(_warning(path, f"the file breaks off within line {lines[-1]}, which is left out"))
            tokens[-1] = ["nan"] * width
        tokens, lines = _unwrap(path, tokens, lines, width, wrapped)
    return [_numbers(column) for column in zip(*tokens, strict=True)], lines


def _tokens(row: str, delimiter: str | None) -> list[str]:
    if '"' in row:
        pattern = r'"[^"]*"|\S+' if delimiter is None else rf'(?:^|{delimiter}) *("[^"]*"|[^{delimiter}]*)'
        return [token.strip('"') for token in re.findall(pattern, row)]
    return row.split(delimiter)


def _with_dates(rows: list[str], tokens: list[list[str]], width: int) -> list[list[str]]:
    """The rows parted so that a date or time with spaces is one cell, if that gives the longest `width`."""
    longest, _ = max(zip(rows, tokens, strict=True), key=lambda pair: len(pair[1]))
    cell = next((cell for cell in _DATED_CELLS if len(cell.findall(longest)) == width), None)
    return [cell.findall(row) for row in rows] if cell else tokens


_RUN_ON = " "


def _separate(row: list[str]) -> list[str]:
    """Part fixed-width numbers that touch: 7.3-195.9 is plain, but 7.020101130.188 could be cut anywhere."""
    cells = []
    for token in row:
        if token.count(".") < 2:
            cells.append(token)
        elif re.fullmatch(r"-?\d*\.\d+(-\d*\.\d+)+", token):
            cells += re.findall(r"-?\d*\.\d+", token)
        elif re.fullmatch(r"-?\d+(\.\d{3,})+\.\d+", token):
            cells += [_RUN_ON] * token.count(".")
        else:
            cells.append(token)
    return cells


def _unwrap(
    path: Path, rows: list[list[str]], lines: np.ndarray, width: int, wrapped: bool
) -> tuple[list[list[str]], np.ndarray]:
    """Rows of exactly `width` cells. In a wrapped file each record must be laid out like the first."""
    records: list[list[str]] = []
    starts = []
    for row, line in zip(rows, lines, strict=True):
        if not records or len(records[-1]) >= width or not wrapped:
            if records and (len(records[-1]) != width or (wrapped and len(rows[0]) == 1 and len(row) != 1)):
                break
            records.append([])
            starts.append(line)
        records[-1] += row
    else:
        if len(records[-1]) == width:
            return records, np.array(starts)
    raise InputError(
        f"{path}, line {starts[-1]}: this depth does not have one value for each of the {width} curves under "
        "~Curve, so its values cannot be placed. Put the null value in each empty cell, or export the log "
        "again."
        + ("" if wrapped or len(records) > 1 else " If each depth takes several lines, set WRAP to YES.")
    )


def _numbers(cells: tuple[str, ...]) -> pd.Series:
    try:
        return pd.Series(np.array(cells, dtype=float))
    except ValueError:
        # LAS has no thousands separators, so a comma is a decimal mark.
        return pd.Series(cells, dtype="str").str.replace(r"^(-?\d*),(\d+)$", r"\1.\g<2>0000", regex=True)


def _apply_nulls(path: Path, columns: list[Column], null: str, notes: list[Note]) -> list[Column]:
    declared = [null if np.isnan(number_in(null)) else number_in(null)] if null else []
    cleaned, undeclared, not_numbers = [], [], []
    for i, column in enumerate(columns):
        written = column.values
        column, _ = without_nulls(column, declared)
        if i == 0:
            column = replace(
                column, values=np.where(_in_step(written, column.values), written, column.values)
            )
        column, count = without_nulls(column, USUAL_NULLS)
        if count:
            undeclared.append(column.header)
        if (
            column.text is not None
            and (windows := pd.Series(column.text).str.contains(r"1\.#").to_numpy()).any()
        ):
            not_numbers.append(column.header)
            column = replace(column, text=None if windows.all() else np.where(windows, "", column.text))
        cleaned.append(column)
    for headers, value in (
        (undeclared, "a null such as -999.25 that the header does not declare"),
        (not_numbers, "values such as -1.#IND (not a number)"),
    ):
        if headers:
            notes.append(_warning(path, f"{', '.join(headers)} has {value}; read as null"))
    return cleaned


def _in_step(written: np.ndarray, index: np.ndarray) -> np.ndarray:
    """(n,) True where a depth follows on from a neighbour, and so is a depth even if it equals the null."""
    steps = np.abs(np.diff(index[np.isfinite(index)]))
    reach = 2 * np.median(steps) if len(steps) else np.inf
    above, below = np.r_[np.nan, index[:-1]], np.r_[index[1:], np.nan]
    is_between = (above - written) * (written - below) > 0
    return is_between | (np.fmin(np.abs(written - above), np.abs(written - below)) <= reach)


def _with_range(path: Path, sheets: Sequence[Sheet]) -> Sheet:
    """The first of a well's sheets, with a note if their depths are not those from STRT to STOP."""
    first = sheets[0]
    stated = {
        item.mnemonic: number_in(item.value) for item in reversed(first.header) if item.mnemonic in _RANGE
    }
    start, stop, null = (stated.get(name, np.nan) for name in _RANGE)
    alike = [sheet.columns[0].values for sheet in sheets if sheet.columns[0].unit == first.columns[0].unit]
    index = np.concatenate(alike)
    index = index[np.isfinite(index)]
    if len(index) < 2 or np.isnan(start + stop) or stop in (null, *USUAL_NULLS):
        return first
    step, top, base = abs(index[1] - index[0]), index.min(), index.max()
    slack = 1.5 * step
    off_start, off_stop = (np.abs(end - np.r_[top, base, index[[0, -1]]]).min() for end in (start, stop))
    if max(off_start, off_stop) <= slack:
        return first
    text = f"the header says {start:g} to {stop:g}, but the data run from {index[0]:g} to {index[-1]:g}"
    is_cut = off_start <= slack and stop > base
    outcome = (
        "it may be cut short, and the rest counts as unlogged" if is_cut else "the data's depths are used"
    )
    note = _warning(path, f"{text}; {outcome}")
    # A wrong STRT hints at depths that were changed. A few rows that are missing at the top shorten no zone.
    if not is_cut and off_start <= slack and off_stop < _MANY_ROWS * step:
        note = replace(note, level="info")
    return replace(first, notes=(*first.notes, note), stated_base=stop if is_cut else np.nan)
