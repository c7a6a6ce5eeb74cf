"""Tables and lines for the terminal. No text is read as markup, and no number is cut short."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

if TYPE_CHECKING:
    import pandas as pd

    from bayes_petro.report.page.table_text import Column

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_GAP = 2
_UNBROKEN = 20  # text up to this long, such as a well's name, stays on one line


def print_text(text: str, style: str = "", stderr: bool = False) -> None:
    """Print a line as it is, in a rich style such as "bold" or "yellow"."""
    console = Console(stderr=stderr)
    console.print(Text(_printable(text, console), style), soft_wrap=True)


def print_list(title: str, items: Sequence[str], style: str = "", bullet: str = "- ") -> None:
    """Print sentences under a title, wrapped between words, and a blank line. Nothing if there are none."""
    if not items:
        return
    if title:
        print_text(title, f"bold {style}")
    wrapper = textwrap.TextWrapper(
        min(Console().width, 110), bullet, "  ", break_long_words=False, break_on_hyphens=False
    )
    print_text("\n".join(map(wrapper.fill, items)) + "\n", style)


def print_table(
    frame: "pd.DataFrame",
    title: str = "",
    formats: Mapping[str, str] | None = None,
    highlight: Sequence[int] = (),
    whole: bool = False,
) -> None:
    """Print a table. One too wide for the terminal comes in parts, each with the leading text columns.

    Args:
        formats: a format specification by column name, such as ".0%".
        highlight: the positions of the rows to print in bold.
        whole: never in parts. Text wraps between any words, and what still does not fit overruns.
    """
    from bayes_petro.report.page.table_text import Column, format_columns

    console = Console()
    columns = [
        Column(
            _printable(each.name, console), [_printable(cell, console) for cell in each.cells], each.numeric
        )
        for each in format_columns(frame, formats)
    ]
    if title:
        print_text(title, "bold")
    for part in [columns] if whole else _parts(columns, console.width):
        least = [_least_width(column) for column in part]
        if whole and _needed(part) > console.width:
            least = [_least_width(column, by_word=True) for column in part]
        widths = _widths(part, least, console.width)
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, _GAP - 1))
        for column, width in zip(part, widths, strict=True):
            heading = column.name if cell_len(column.name) <= width else column.name.replace("_", " ")
            table.add_column(
                Text(heading), justify="right" if column.numeric else "left", width=width, overflow="fold"
            )
        for row, cells in enumerate(zip(*(column.cells for column in part), strict=True)):
            table.add_row(*map(Text, cells), style="bold" if row in highlight else None)
        Console(width=max(console.width, _span(widths))).print(table)
        console.print()


def _parts(columns: list["Column"], width: int) -> list[list["Column"]]:
    keys = columns[:1]
    for column in columns[1:]:
        if column.numeric or _needed([*keys, column]) > width // 2:
            break
        keys.append(column)
    parts = [list(keys)]
    for column in columns[len(keys) :]:
        if len(parts[-1]) > len(keys) and _needed([*parts[-1], column]) > width:
            parts.append(list(keys))
        parts[-1].append(column)
    return parts


def _widths(columns: list["Column"], least: list[int], width: int) -> list[int]:
    """Each column's least width, with the spare room given to those whose text would wrap."""
    widths = list(least)
    full = [max(map(cell_len, [column.name, *column.cells])) for column in columns]
    spare = max(0, width - _span(least))
    for index in sorted(range(len(columns)), key=lambda index: full[index] - widths[index]):
        extra = min(spare, full[index] - widths[index])
        widths[index] += extra
        spare -= extra
    return widths


def _needed(columns: list["Column"]) -> int:
    return _span([_least_width(column) for column in columns])


def _span(widths: list[int]) -> int:
    return sum(widths) + _GAP * (len(widths) - 1)


def _least_width(column: "Column", by_word: bool = False) -> int:
    cells = max(map(cell_len, " ".join(column.cells).split() if by_word else column.cells), default=0)
    heading = max(map(cell_len, re.split(r"[\s_]", column.name)))
    return max(1, min(heading, _UNBROKEN), cells if column.numeric else min(cells, _UNBROKEN))


def _printable(text: str, console: Console) -> str:
    """Without the control characters that a terminal would obey, or characters that it cannot encode."""
    text = _CONTROL.sub(" ", text).replace("\N{EN DASH}", "-")
    return text.encode(console.encoding, "replace").decode(console.encoding)
