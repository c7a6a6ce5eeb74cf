"""Read LAS 1.2, 2.0 and 3.0 log data.

lasio reads the header. The data section is parsed here, because lasio slides the cells of a short row
into the next one and reads -1.#IND as -1.
"""

import io
import logging
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bayes_petro.errors import InputError
from bayes_petro.io.formats.sheet import Column, Sheet, check_shape, numbered, read_text
from bayes_petro.io.formats.typed_numbers import USUAL_NULLS, parse_columns, without_nulls
from bayes_petro.wells.well import Note

_DATA_TITLE = re.compile(r"~\s*(A|LOG_DATA)", re.IGNORECASE)
_HEADER_TITLES = {"V": "~Version", "W": "~Well", "C": "~Curve"}
_DELIMITERS = {"COMMA": ",", "TAB": "\t"}
_INDEX_ITEMS = ("STRT", "STOP", "STEP")


def read_las(path: Path) -> list[Sheet]:
    text = "\n" + read_text(path)
    marks = list(re.finditer(r"\n[ \t]*(~[^\n]*)", text))
    ends = [mark.start() for mark in marks[1:]] + [len(text)]
    sections = list(zip(marks, ends, strict=False))
    data = [
        (mark, end)
        for mark, end in sections
        if _DATA_TITLE.match(mark[1]) and _has_rows(text, mark.end(), end)
    ]
    las, well_text = _read_header(
        path, [(m[1], text[m.end() : end]) for m, end in sections if not _DATA_TITLE.match(m[1])]
    )
    if not data:
        raise InputError(f"{path} has no data rows under ~A. Export the log again, with its data.")
    if len(data) > 1:
        raise InputError(f"{path} has {len(data)} data sections. Save each in a LAS file of its own.")
    mark, end = data[0]
    notes: list[Note] = []
    names = [curve.original_mnemonic.strip() or "UNNAMED" for curve in las.curves]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        notes.append(
            _warning(path, f"{', '.join(repeated)} is there more than once; kept as {repeated[0]}:1, :2")
        )
    headings = [
        Column(header, name, curve.unit.strip(), np.empty(0), str(curve.descr))
        for header, name, curve in zip(numbered(names), names, las.curves, strict=True)
    ]
    first_line = text.count("\n", 0, mark.end()) + 1
    cells, lines = _read_rows(path, text[mark.end() + 1 : end], first_line, len(names), las.version, notes)
    columns = _apply_nulls(path, parse_columns(headings, cells, lines), las.well, notes)
    _check_range(path, columns[0].values, las.well, notes)
    identity = _identity(las.well, well_text)
    units = {name: las.well[name].unit for name in _INDEX_ITEMS if name in las.well}
    well = identity.get("WBN") or identity.get("WELL") or identity.get("UWI", "")
    return [Sheet(str(path), tuple(columns), lines, True, well, path.stem, identity, units, tuple(notes))]


def _has_rows(text: str, start: int, end: int) -> bool:
    return re.compile(r"\n[ \t]*[^#\s]").search(text, start, end) is not None


def _warning(path: Path, text: str) -> Note:
    return Note("warning", "", f"{path.name}: {text}.")


def _read_header(path: Path, sections: list[tuple[str, str]]) -> tuple[Any, str]:
    import lasio

    logging.getLogger("lasio").setLevel(logging.ERROR)
    bodies: dict[str, str] = {}
    for title, body in sections:
        word = (title[1:].upper().split() or [""])[0]
        is_las3_extra = re.search("_(DEFINITION|DATA|PARAMETER)", word)
        letter = "C" if word.startswith("LOG_DEFINITION") else "" if is_las3_extra else word[:1]
        bodies.setdefault(letter, body)
    if not bodies.get("C", "").strip():
        raise InputError(f"{path} has no ~Curve section, so it is not a LAS well log. Export it as LAS 2.0.")
    check_shape(path, 0, bodies["C"].count("\n"))
    header = "".join(f"{title}{bodies.get(letter, '')}\n" for letter, title in _HEADER_TITLES.items())
    try:
        las = lasio.read(
            io.StringIO(header), ignore_data=True, ignore_header_errors=True, mnemonic_case="preserve"
        )
    except (KeyError, ValueError, IndexError, lasio.exceptions.LASHeaderError) as error:
        raise InputError(f"{path}: the header cannot be read ({error}). Export the log as LAS 2.0.") from None
    if not len(las.curves):
        raise InputError(f"{path} lists no curves under ~Curve. Export the log again.")
    las.version.mnemonic_transforms = las.well.mnemonic_transforms = True  # look items up in any case
    return las, bodies.get("W", "")


def _identity(items: Any, written: str) -> dict[str, str]:
    identity = {}
    for item in items:
        name, value = item.original_mnemonic.upper(), str(item.value).strip()
        if not isinstance(item.value, str):  # lasio makes a number of a name such as 007 or 1.10
            line = re.search(rf"(?im)^\s*{re.escape(name)}\s*\.\S*(.*)$", written)
            parts = [part.strip() for part in line[1].split(":")] if line else []
            value = next((p for p in parts if pd.to_numeric(p, errors="coerce") == item.value), value)
        if value and name not in (*_INDEX_ITEMS, "NULL"):
            identity[name] = value
    return identity


def _read_rows(
    path: Path, body: str, first_line: int, width: int, version: Any, notes: list[Note]
) -> tuple[list[pd.Series], np.ndarray]:
    """Each curve's cells and each row's line number."""
    check_shape(path, body.count("\n"), 1)
    stripped = [line.strip(" ") for line in body.split("\n")]
    kept = [i for i, line in enumerate(stripped) if line and line[0] != "#" and not line.isspace()]
    rows, lines = [stripped[i] for i in kept], np.array(kept) + first_line
    delimiter = _DELIMITERS.get(str(version["DLM"].value).upper()) if "DLM" in version else None
    if delimiter is None and width > 1 and len(rows[0].split()) != width and rows[0].count(",") == width - 1:
        delimiter = ","
    try:
        table = np.loadtxt(rows, delimiter=delimiter, comments=None, ndmin=2)
        if table.shape[1] == width:
            return [pd.Series(column) for column in table.T], lines
    except ValueError:
        pass  # text, wrapping or a fault: look row by row
    tokens = [_tokens(row, delimiter) for row in rows]
    wrapped = "WRAP" in version and str(version["WRAP"].value).upper().startswith("Y")
    if any(len(row) != width for row in tokens):
        tokens = [row if len(row) == width else _separate(row) for row in tokens]
        if run_on := [line for line, row in zip(lines, tokens, strict=True) if _RUN_ON in row]:
            notes.append(
                _warning(path, f"numbers run together on {len(run_on)} lines from {run_on[0]}; read as null")
            )
        tokens, lines = _unwrap(path, tokens, lines, width, wrapped)
    return [_numbers(column) for column in zip(*tokens, strict=True)], lines


def _tokens(row: str, delimiter: str | None) -> list[str]:
    if '"' in row:
        pattern = r'"[^"]*"|\S+' if delimiter is None else rf'(?:^|{delimiter}) *("[^"]*"|[^{delimiter}]*)'
        return [token.strip('"') for token in re.findall(pattern, row)]
    return row.split(delimiter)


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


def _apply_nulls(path: Path, columns: list[Column], well: Any, notes: list[Note]) -> list[Column]:
    written = str(well["NULL"].value).replace(",", ".") if "NULL" in well else ""
    number = pd.to_numeric(written, errors="coerce")
    declared = [written if np.isnan(number) else float(number)] if written else []
    cleaned, undeclared, not_numbers = [], [], []
    for i, column in enumerate(columns):
        if i or declared != [0.0]:  # a depth of zero is a depth
            column, _ = without_nulls(column, declared)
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


def _check_range(path: Path, index: np.ndarray, well: Any, notes: list[Note]) -> None:
    index = index[np.isfinite(index)]
    if len(index) < 2 or "STRT" not in well or "STOP" not in well:
        return
    start, stop = (pd.to_numeric(well[name].value, errors="coerce") for name in ("STRT", "STOP"))
    slack = 1.5 * abs(index[1] - index[0])
    starts_elsewhere = min(abs(start - index[0]), abs(start - index[-1])) > slack
    if starts_elsewhere or min(abs(stop - index[-1]), abs(stop - index[0])) > slack:
        text = f"the header says {start:g} to {stop:g}, but the data run from {index[0]:g} to {index[-1]:g}"
        # Files cut short often keep their STOP; a wrong STRT hints at depths that were changed.
        note = _warning(path, f"{text}; the data's depths are used")
        notes.append(note if starts_elsewhere else replace(note, level="info"))
