"""Write tables as the sheets of an Excel workbook, in which text is never a formula or a link."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path
from typing import Any

import pandas as pd
import xlsxwriter
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from bayes_petro.io.writers.atomic import atomic_path
from bayes_petro.io.writers.own_files import MAKER

_NARROWEST, _WIDEST, _MARGIN = 8, 90, 4  # characters
_LINE_HEIGHT = 15  # points
_TRUTH = '"TRUE";"TRUE";"FALSE"'  # or LibreOffice shows 1 and 0
_CREATED = datetime(2000, 1, 1, tzinfo=UTC)  # so that the same tables give the same bytes


@dataclass(frozen=True)
class Sheet:
    """A table under a row of headers.

    Attributes:
        units: by column, for a second row.
        formats: Excel's number formats, by column. The cells keep every digit.
        frozen: how many columns stay in view.
        opens: whether the workbook opens on this sheet.
    """

    name: str
    frame: pd.DataFrame
    units: Mapping[str, str] = field(default_factory=dict)
    formats: Mapping[str, str] = field(default_factory=dict)
    frozen: int = 0
    opens: bool = False


def write_workbook(sheets: Sequence[Sheet], path: Path) -> None:
    """Whole or not at all. Missing values are empty cells."""
    content = BytesIO()
    with xlsxwriter.Workbook(content, {"constant_memory": True}) as book:
        book.set_properties({"author": MAKER, "created": _CREATED})
        for sheet in sheets:
            _write_sheet(book, sheet)
    with atomic_path(path) as scratch:
        scratch.write_bytes(content.getbuffer())


def _write_sheet(book: Any, sheet: Sheet) -> None:
    page, frame = book.add_worksheet(sheet.name), sheet.frame
    headers = [("bold", list(frame.columns))]
    headers += [("italic", [sheet.units.get(name, "") for name in frame])] if sheet.units else []
    _lay_out(page, sheet, len(headers))
    sides = []
    for index, (name, column) in enumerate(frame.items()):
        longest = max([len(str(name)), *(len(cell) for cell in column.unique() if isinstance(cell, str))])
        number_format = _TRUTH if is_bool_dtype(column) else sheet.formats.get(str(name), "General")
        sides.append({"align": "right" if is_numeric_dtype(column) else "left", "indent": 1, "valign": "top"})
        style = book.add_format(sides[-1] | {"num_format": number_format, "text_wrap": longest > _WIDEST})
        page.set_column(index, index, min(max(longest, _NARROWEST), _WIDEST) + _MARGIN, style)

    for row, (font, names) in enumerate(headers):
        for index, (name, side) in enumerate(zip(names, sides, strict=True)):
            page.write_string(row, index, name, book.add_format(side | {"bg_color": "#E8EDF2", font: True}))
    for row, cells in enumerate(frame.astype(object).to_numpy().tolist(), len(headers)):
        _write_row(page, row, cells)


def _lay_out(page: Any, sheet: Sheet, header_rows: int) -> None:
    """For the screen and for paper."""
    page.freeze_panes(header_rows, sheet.frozen)
    page.set_landscape()
    page.repeat_rows(0, header_rows - 1)
    if sheet.frozen:
        page.autofilter(header_rows - 1, 0, header_rows + len(sheet.frame) - 1, sheet.frame.shape[1] - 1)
        page.repeat_columns(0, sheet.frozen - 1)
    else:
        page.fit_to_pages(1, 0)
    if sheet.opens:
        page.activate()


def _write_row(page: Any, row: int, cells: Sequence[object]) -> None:
    # Not every program makes a row tall enough for its wrapped text.
    if long := [cell for cell in cells if isinstance(cell, str) and len(cell) > _WIDEST]:
        page.set_row(row, _LINE_HEIGHT * max(len(textwrap.wrap(cell, _WIDEST)) for cell in long))
    for index, cell in enumerate(cells):
        if isinstance(cell, str):
            page.write_string(row, index, cell)
        elif isinstance(cell, bool):
            page.write_boolean(row, index, cell)
        elif isinstance(cell, int | float) and math.isfinite(cell):
            page.write_number(row, index, cell)
