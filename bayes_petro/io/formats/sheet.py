"""What every reader returns: named columns, as the file has them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from bayes_petro.errors import InputError
from bayes_petro.wells.names import squeeze
from bayes_petro.wells.well import Dropped, HeaderItem, Note

MAX_ROWS = 5_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 200_000_000


@dataclass(frozen=True)
class Options:
    """What a reader is told about a file.

    Attributes:
        header_optional: a table may start with its numbers; its columns are then "column 1" and so on.
        worksheets: those to read even if they are hidden.
    """

    encoding: str | None = None
    header_optional: bool = False
    worksheets: tuple[str, ...] = ()


@dataclass(frozen=True)
class Column:
    """One column of n cells.

    Attributes:
        header: as written; `name` is the same without the unit.
        values: (n,) or (n, bins) floats; NaN where a cell is empty, null or text.
        text: (n,) each cell as written, or None if the column holds only numbers.
        bound: (n,) -1 for a cell such as "<0.01", 1 for ">10000", else 0; None if there are none.
        doubt: why the numbers cannot be trusted, to be raised only if the column is used.
        whole: the values of every well, where this is one well's part of a table.
    """

    header: str
    name: str
    unit: str
    values: np.ndarray
    description: str = ""
    text: np.ndarray | None = None
    bound: np.ndarray | None = None
    doubt: str = ""
    whole: np.ndarray | None = None

    def take(self, rows: np.ndarray) -> Self:
        text, bound = (None if cells is None else cells[rows] for cells in (self.text, self.bound))
        return replace(self, values=self.values[rows], text=text, bound=bound)

    def has_numbers(self) -> bool:
        return bool(np.isfinite(self.values).any())

    def labels(self) -> np.ndarray:
        """(n,) the cells as text; "" where empty."""
        if self.text is not None:
            return self.text
        codes, numbers = pd.factorize(self.values)
        return np.array([*(f"{number:.15g}" for number in numbers), ""], dtype=object)[codes]

    def words(self) -> np.ndarray:
        """(n,) the text of the cells that are not numbers; "" elsewhere."""
        if self.text is None:
            return np.full(len(self.values), "", dtype=object)
        return np.where(np.isnan(self.values), self.text, "")


@dataclass(frozen=True)
class Sheet:
    """A table, a worksheet, a LAS data section or a DLIS frame.

    Attributes:
        origin: the file, and the worksheet if there are several, for messages.
        lines: (n,) each row's number in the file.
        is_log: the format is one for logs, so the first column is the index.
        well: the well that the file's header names, or "". `title` is a name to fall back on.
        well_above: the well that a title row names, as in "Well: A-1", or "".
        hidden: it is a worksheet that its workbook does not show.
        header_depth_units: the depth units that a LAS header states, by item.
        stated_base: where the header says that the data end, in the index's unit, if they stop short of it.
    """

    origin: str
    columns: tuple[Column, ...]
    lines: np.ndarray
    is_log: bool = False
    well: str = ""
    title: str = ""
    identity: dict[str, str] = field(default_factory=dict)
    header_depth_units: dict[str, str] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    dropped: tuple[Dropped, ...] = ()
    header: tuple[HeaderItem, ...] = ()
    stated_base: float = np.nan
    well_above: str = ""
    hidden: bool = False

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, columns=tuple(c.take(rows) for c in self.columns), lines=self.lines[rows])

    def drop(self, rows: np.ndarray, reason: str) -> Self:
        """Without the masked rows, which are put on record."""
        if not rows.any():
            return self
        record = Dropped(reason, self.origin, self.lines[rows])
        return replace(self.take(~rows), dropped=(*self.dropped, record))

    def first_named(self, names: Iterable[str]) -> Column | None:
        """The column with the earliest of these squeezed names."""
        by_name = {squeeze(column.name): column for column in reversed(self.columns)}
        return next((by_name[name] for name in names if name in by_name), None)

    def find(self, header: str) -> Column | None:
        """The column that a user names, with or without its unit, whatever the case and spacing."""
        for matches in (
            [c for c in self.columns if c.header == header],
            [c for c in self.columns if squeeze(c.header) == squeeze(header)],
            [c for c in self.columns if squeeze(c.name) == squeeze(header)],
        ):
            if len(matches) > 1:
                raise InputError(
                    f'{self.origin}: "{header}" could be any of {listed(matches)}. Give the whole header.'
                )
            if matches:
                return matches[0]
        return None

    def named(self, header: str) -> Column:
        found = self.find(header)
        if found is None:
            raise InputError(
                f'{self.origin} has no column "{header}". Correct the name in the study file; the columns '
                f"are {listed(self.columns)}."
            )
        return found


def listed(columns: Sequence[Column]) -> str:
    shown = ", ".join(f'"{column.header[:60]}"' for column in columns[:40])
    return shown + (f" and {len(columns) - 40} more" if len(columns) > 40 else "")


def numbered(names: Sequence[str]) -> list[str]:
    """Names made unique: a repeated GR becomes GR:1 and GR:2."""
    counts, turns = Counter(names), {name: count(1) for name in names}
    return [f"{name}:{next(turns[name])}" if counts[name] > 1 else name for name in names]


def check_shape(origin: str | Path, rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"{origin} has {rows:,} rows of {columns:,} columns; the limits are {MAX_ROWS:,} rows, "
            f"{MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells. Export the wells, depths and curves you need."
        )


def read_text(path: Path, encoding: str | None = None) -> str:
    """The file's text with "\\n" line ends, in the stated encoding or else in any usual one."""
    from charset_normalizer import from_bytes

    data = path.read_bytes()
    text = data.decode(encoding, "replace") if encoding else from_bytes(data, cp_isolation=_ENCODINGS).best()
    if text is None:
        raise InputError(
            f"{path} is not a text file in a known encoding. Save it as UTF-8, or state its encoding in a "
            'study file: encoding = "...".'
        )
    return str(text).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a\x00")


# A file of numbers has too few letters to tell rare code pages apart, and a wrong one garbles µ.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
