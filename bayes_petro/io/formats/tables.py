"""Read CSV and other delimited text, Excel workbooks, Parquet files and DataFrames."""

import csv
import io
import re
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from numbers import Real
from pathlib import Path

import numpy as np
import pandas as pd

from bayes_petro.errors import InputError
from bayes_petro.io.formats.headers import (
    HEAD_ROWS,
    Header,
    find_header,
    header_score,
    heading,
    holds_labels,
)
from bayes_petro.io.formats.sheet import Column, Options, Sheet, check_shape, numbered, read_text
from bayes_petro.io.formats.typed_numbers import looks_numeric, parse_columns
from bayes_petro.wells.core_columns import names_wells
from bayes_petro.wells.names import squeeze, well_key
from bayes_petro.wells.units import canonical_unit
from bayes_petro.wells.well import Note

MAX_UNPACKED_BYTES = 1_000_000_000
_DELIMITERS = (",", ";", "\t", "|", " ")
_WELL_TITLE = re.compile(
    r"(?im)(?:^|\t)well(?: name)? *[:=]\s*([^\t]+?)[ ,(-]*(?:\bcont(?:inued|'?d)?\.?\)?)? *(?:\t|$)"
)
_SUMMARY = (
    r"(?i)(grand |sub ?|arithmetic |geometric |arith\.? |geom\.? )?(totals?|sum|averages?|avg|mean|median"
    r"|min(imum)?|max(imum)?|count|std|st\.? ?dev|standard deviation|summary)\.?(:.*| \(.*| (of|for) .*)?"
)


def read_delimited(path: Path, options: Options) -> list[Sheet]:
    text = read_text(path, options.encoding)
    head = text[:2_000_000].split("\n", HEAD_ROWS)[:HEAD_ROWS]
    delimiter = max(_DELIMITERS, key=lambda delimiter: _fit(head, delimiter))
    rows, ends = _split(head, delimiter)
    header = _header(rows, options)
    if header is None:
        raise InputError(
            f"{path} has no header row. Put the columns' names above the numbers, such as WELL, DEPTH (m), "
            "GR, RHOB, POROSITY (%), PERMEABILITY (mD)."
        )
    skipped = [0, *ends][header.data_start]
    body = "".join(text.split("\n", skipped)[skipped:])
    width = len(header.cells)
    check_shape(path, body.count("\n"), width)
    headings = _headings(header.cells)
    labels = {i: "str" for i, column in enumerate(headings) if holds_labels(column.name)}
    cells = _read_cells(path, body, delimiter, width, skipped, labels)
    if any(cells[i].str.contains(r"\d,\d").any() for i in cells if cells[i].dtype == "str"):
        cells = _read_cells(path, body, delimiter, width, skipped, "str")  # so 1.234 is judged with the rest
    lines = np.arange(len(cells)) + skipped + 1
    _refuse_misaligned(path, cells, lines, header, delimiter)
    return [_sheet(str(path), path.stem, headings, [cells[i] for i in range(width)], lines, header)]


def _header(rows: Sequence[Sequence[str]], options: Options) -> Header | None:
    header = find_header(rows)
    first = next((i for i, row in enumerate(rows) if len(row) > 1 and any(map(looks_numeric, row))), None)
    if not options.header_optional or first is None:
        return header
    if header is None or any(map(looks_numeric, rows[header.data_start - 1])):
        return Header([""] * max(map(len, rows[first:])), first, [list(row) for row in rows[:first]])
    return header


def _split(lines: Sequence[str], delimiter: str) -> tuple[list[list[str]], list[int]]:
    """The rows' stripped cells, and the line on which each row ends."""
    if delimiter == " ":  # a unit in brackets stays with its name
        cell = r'"[^"]*"|\S+(?: [(\[][^)\]]*[)\]])?'
        rows = [
            re.findall(cell if line.strip()[:1] not in "([" else r"\S+", line.lstrip("# ")) for line in lines
        ]
        return [[cell.strip('"') for cell in row] for row in rows], list(range(1, len(lines) + 1))
    reader = csv.reader((line[:100_000] + "\n" for line in lines), delimiter=delimiter, skipinitialspace=True)
    try:
        numbered_rows = [([" ".join(cell.split()) for cell in row], reader.line_num) for row in reader]
    except csv.Error:
        return [], []
    return [row for row, _ in numbered_rows], [end for _, end in numbered_rows]


def _fit(lines: Sequence[str], delimiter: str) -> tuple[bool, float]:
    """How well a delimiter explains the first lines: a good header, and rows as wide as it."""
    rows = [row for row in _split(lines[:80], delimiter)[0] if len(row) > 1]
    if not rows:
        return False, 0.0
    best = max(rows[:60], key=header_score)
    for rival in ";\t" if delimiter == "," else "":  # "Depth, m;Por, %" over "2140,5;12,1" parts evenly too
        if rival in "".join(best) and 2 * sum(rival in "".join(row) for row in rows) > len(rows):
            return False, 0.0
    regular = sum(len(row) == len(best) for row in rows) / sum(bool(line.strip()) for line in lines[:80])
    parts_most = delimiter != " " and 2 * len(rows) > len(lines[:80]) - lines[:80].count("")
    return parts_most, max(header_score(best), 0.1) * (0.1 + regular)


def _read_cells(
    path: Path, body: str, delimiter: str, width: int, skipped: int, dtype: str | dict[int, str]
) -> pd.DataFrame:
    if delimiter == " ":
        widest = max(len(line.split()) for line in body.split("\n"))
    else:
        widest = max(line.count(delimiter) for line in body.split("\n")) + 1
    check_shape(path, body.count("\n"), widest)
    widest = max(width, widest)
    # pandas sizes the table by its first row, so that is a full one, of zeros.
    first_row = delimiter.join(["0"] * widest) + "\n"
    try:
        cells = pd.read_csv(
            io.StringIO(first_row + body),
            sep=r"\s+" if delimiter == " " else delimiter,
            header=None,
            dtype=dtype,
            keep_default_na=False,
            na_values=[""],
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
        )
    except pd.errors.ParserError as error:
        row = re.search(r"(?:row|line) (\d+)", str(error))
        place = f", line {int(row[1]) + skipped}" if row else ""
        raise InputError(f"{path}{place}: a quotation mark is not closed. Remove it or close it.") from None
    return cells.iloc[1:].reset_index(drop=True)


def _refuse_misaligned(
    path: Path, cells: pd.DataFrame, lines: np.ndarray, header: Header, delimiter: str
) -> None:
    width = len(header.cells)
    filled = cells.notna().to_numpy()
    has_numbers = np.zeros(len(cells), bool)
    wrong = filled[:, width:].any(axis=1)
    if delimiter == " ":  # with no delimiter to hold its place, an empty cell moves the rest
        wrong |= filled.any(axis=1) & ~filled[:, width - 1]
    suspects = cells[wrong].apply(pd.to_numeric, errors="coerce")
    has_numbers[wrong] = suspects.notna().sum(axis=1) >= 2  # a footnote may have any number of cells
    if has_numbers.any():
        row = int(np.argmax(has_numbers))
        raise InputError(
            f"{path}, line {lines[row]}: {np.flatnonzero(filled[row])[-1] + 1} cells under a header of "
            f"{width}. "
            "Give every column a header and every row a cell for each; quote cells that hold the separator, "
            "or use semicolons with decimal commas."
        )


def read_workbook(path: Path, options: Options) -> list[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                    raise InputError(f"{path} unpacks to more than the limit of 1 GB. Save the sheet as CSV.")
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        hidden = {each.name for each in book.sheets_metadata if each.visible != SheetVisibleEnum.Visible}
        grids = {}
        for name in book.sheet_names:
            worksheet = book.get_sheet_by_name(name, load_merged_cells=False)
            if worksheet.height:
                check_shape(path, worksheet.total_height + 1, worksheet.total_width + 1)
                grids[name] = worksheet.to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{path} cannot be read as a workbook ({error}). Save it again as .xlsx or CSV."
        ) from None
    sheets = []
    for name, grid in grids.items():
        head = [[" ".join(_cell_text(cell).split()) for cell in row] for row in grid[:HEAD_ROWS]]
        header = _header(head, options)
        if header is not None:
            body = pd.DataFrame(grid[header.data_start :], columns=range(len(header.cells)), dtype=object)
            origin = f'{path}, sheet "{name}"' if len(grids) > 1 else str(path)
            lines = np.arange(len(body)) + header.data_start + 1
            sheet = _sheet(origin, name, _headings(header.cells), [body[i] for i in body], lines, header)
            sheets.append(replace(sheet, hidden=name in hidden))
    if not sheets:
        raise InputError(f"{path} has no sheet with a header row. Put the columns' names above the numbers.")
    return sheets


def _cell_text(cell: object) -> str:
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)


def read_parquet(path: Path, options: Options) -> list[Sheet]:
    import pyarrow
    from pyarrow import parquet

    try:
        with path.open("rb") as stream:
            file = parquet.ParquetFile(stream)
            check_shape(path, file.metadata.num_rows, file.metadata.num_columns)
            frame = file.read().to_pandas()
    except pyarrow.ArrowException as error:
        raise InputError(f"{path} cannot be read as Parquet ({error}). Export it again.") from None
    return [frame_sheet(frame, str(path), path.stem)]


def frame_sheet(frame: pd.DataFrame, origin: str, title: str) -> Sheet:
    """A DataFrame as a sheet. A named index counts as columns, and a column of lists as an array curve."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    check_shape(origin, *frame.shape)
    headings = _headings([" ".join(map(str, n)) if isinstance(n, tuple) else str(n) for n in frame.columns])
    cells, arrays, nested = [], {}, []
    for i in range(frame.shape[1]):
        column = frame.iloc[:, i].reset_index(drop=True)
        present = column.dropna() if column.dtype == object else column.iloc[:0]
        if any(issubclass(kind, dict | list | tuple | set | np.ndarray) for kind in set(map(type, present))):
            if _holds_arrays(present):
                arrays[i] = stack_arrays(column.tolist(), f'{origin}: "{headings[i].header}"')
            else:
                nested.append(i)
            column = pd.Series(arrays[i][:, 0] if i in arrays else np.full(len(column), np.nan))
        cells.append(column.astype(object) if isinstance(column.dtype, pd.CategoricalDtype) else column)
    lines = np.arange(len(frame)) + 1
    columns = parse_columns(headings, cells, lines)
    columns = [replace(c, values=arrays[i]) if i in arrays else c for i, c in enumerate(columns)]
    kept = tuple(column for i, column in enumerate(columns) if i not in nested)
    notes = tuple(
        Note("warning", "", f'{origin}: "{headings[i].header}" is nested, and is left out.') for i in nested
    )
    return _data_rows(Sheet(origin, kept, lines, title=title, notes=notes))


def _holds_arrays(cells: pd.Series) -> bool:
    """Whether the cells are equally long lists of numbers, as a T2 distribution is."""
    if not all(isinstance(cell, list | np.ndarray) for cell in cells) or len(set(map(len, cells))) > 1:
        return False
    return len(cells.iloc[0]) > 0 and all(x is None or isinstance(x, Real) for x in cells.iloc[0])


def stack_arrays(cells: Sequence[object], place: str) -> np.ndarray:
    """(n, bins) from a list, or a null, at each depth."""
    bins = max((len(cell) for cell in cells if isinstance(cell, list | np.ndarray)), default=1)
    check_shape(place, len(cells), bins)
    try:
        return np.array(
            [c if isinstance(c, list | np.ndarray) else [None] * bins for c in cells], dtype=float
        )
    except (ValueError, TypeError):
        raise InputError(f"{place} must hold equally long lists of numbers. Export it again.") from None


def _headings(headers: Sequence[str]) -> list[Column]:
    columns = [heading(header or f"column {i + 1}") for i, header in enumerate(headers)]
    unique = numbered([column.header for column in columns])
    return [replace(column, header=header) for column, header in zip(columns, unique, strict=True)]


def _sheet(
    origin: str, title: str, headings: list[Column], cells: list[pd.Series], lines: np.ndarray, header: Header
) -> Sheet:
    columns = [
        column
        for column, written in zip(parse_columns(headings, cells, lines), header.cells, strict=True)
        if written or column.has_numbers() or any(column.labels())
    ]
    whole = Sheet(origin, tuple(columns), lines, title=title)
    data = _data_rows(whole)
    others = whole.take(np.isin(lines, np.concatenate([[], *(rows.lines for rows in data.dropped)])))
    columns = [
        _doubt_new_unit(c, other, others.lines) for c, other in zip(data.columns, others.columns, strict=True)
    ]
    return _with_well_titles(replace(data, columns=tuple(columns)), others, header)


def _doubt_new_unit(column: Column, between: Column, lines: np.ndarray) -> Column:
    """The column, in doubt if a header or unit row further down gives it another unit."""
    if between.text is None or not canonical_unit(column.unit):
        return column
    for line, cell in zip(lines, between.text, strict=True):
        again = heading(cell[:80])
        unit = canonical_unit(again.unit if squeeze(again.name) == squeeze(column.name) else cell)
        if unit and unit != canonical_unit(column.unit):
            doubt = f'line {line}: the unit of "{column.header}" changes to {unit}. Give every row one unit.'
            return replace(column, doubt=doubt)
    return column


def _with_well_titles(data: Sheet, others: Sheet, header: Header) -> Sheet:
    """`data` with the well that a row such as "Well: A-1" names, or a well column if they name several."""
    if any(names_wells(column.name) for column in data.columns):
        return data
    rows = zip(others.lines, zip(*(column.labels() for column in others.columns), strict=True), strict=False)
    titles = {0: ""}
    for line, cells in (*((0, row) for row in header.above), *rows):
        if found := _WELL_TITLE.search("\t".join(filter(None, cells))):
            titles[line] = found[1].strip()
    names = np.array(list(titles.values()), dtype=object)[np.searchsorted(list(titles), data.lines) - 1]
    if len({well_key(name) for name in set(names) if name}) < 2:
        return replace(data, well_above=max(set(names), default=""))
    column = Column("WELL", "WELL", "", np.full(len(names), np.nan), text=names)
    return replace(data, columns=(*data.columns, column))


def _data_rows(sheet: Sheet) -> Sheet:
    """Without empty rows, repeated headers, footnotes and totals."""
    has_number, has_text, is_summary = (np.zeros(len(sheet.lines), bool) for _ in range(3))
    for column in sheet.columns:
        has_number |= np.isfinite(column.values).any(axis=tuple(range(1, column.values.ndim)))
        if column.text is not None:
            codes, words = pd.factorize(column.words())
            summary = pd.Series(words, dtype=object).str.fullmatch(_SUMMARY).to_numpy(bool)[codes]
            repeats = np.diff(codes) == 0
            summary &= ~(np.append(repeats, False) | np.append(False, repeats))[
                : len(codes)
            ]  # a well called Max
            is_summary |= summary & ~has_number  # the word leads the row, unlike a remark such as "max."
            has_text |= column.text != ""
    kept = has_number | has_text
    if not kept.all():
        sheet, has_number, is_summary = sheet.take(kept), has_number[kept], is_summary[kept]
    return sheet.drop(~has_number, "text only").drop(is_summary[has_number], "a total or an average")
