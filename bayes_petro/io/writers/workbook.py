"""Write tables as the sheets of an Excel workbook, in which text is never a formula or a link."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path
from typing import Any

import pandas as pd
import xlsxwriter

from bayes_petro.io.writers.atomic import atomic_path
from bayes_petro.io.writers.own_files import MAKER

_NARROWEST, _WIDEST = 11, 90  # characters
_CREATED = datetime(2000, 1, 1, tzinfo=UTC)  # so that the same tables give the same bytes


@dataclass(frozen=True)
class Sheet:
    """A table under a row of headers.

    Attributes:
        units: by column, for a second row.
        formats: Excel's number formats, by column. The cells keep every digit.
        frozen: how many columns stay in view.
    """

    name: str
    frame: pd.DataFrame
    units: Mapping[str, str] = field(default_factory=dict)
    formats: Mapping[str, str] = field(default_factory=dict)
    frozen: int = 0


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
    head = {"bg_color": "#E8EDF2", "valign": "top"}
    headers = [(list(frame.columns), book.add_format(head | {"bold": True}))]
    if sheet.units:
        headers.append(
            ([sheet.units.get(name, "") for name in frame], book.add_format(head | {"italic": True}))
        )
    for index, (name, column) in enumerate(frame.items()):
        longest = max([len(str(name)), *(len(cell) for cell in column.unique() if isinstance(cell, str))])
        style = {"num_format": sheet.formats.get(str(name), "General"), "text_wrap": longest > _WIDEST}
        width = min(max(longest + 3, _NARROWEST), _WIDEST)
        page.set_column(index, index, width, book.add_format(style | {"valign": "top"}))
    page.freeze_panes(len(headers), sheet.frozen)
    if sheet.frozen:
        page.autofilter(len(headers) - 1, 0, len(headers) + len(frame) - 1, frame.shape[1] - 1)

    rows = [*headers, *((cells, None) for cells in frame.astype(object).to_numpy().tolist())]
    for row, (cells, cell_format) in enumerate(rows):
        for index, cell in enumerate(cells):
            if isinstance(cell, str):
                page.write_string(row, index, cell, cell_format)
            elif isinstance(cell, bool):
                page.write_boolean(row, index, cell)
            elif isinstance(cell, int | float) and math.isfinite(cell):
                page.write_number(row, index, cell)
