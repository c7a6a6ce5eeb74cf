"""Write a table as CSV, so that a spreadsheet shows its text as text."""

import csv
import io
import re
from pathlib import Path
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from bayes_petro.io.writers.atomic import atomic_path

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_NEEDS_QUOTES = re.compile(r'[,;"\t\r\n]')


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Write the columns, without the index, as UTF-8, whole or not at all.

    Numbers keep all their digits and missing values are empty. Text that a spreadsheet would run as
    a formula gets a leading apostrophe.
    """
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        append_csv(frame, file)


def append_csv(frame: pd.DataFrame, file: IO[bytes]) -> None:
    """Add rows as `write_csv` writes them, after their header if the file is still empty."""
    names = [_as_text(name) for name in frame.columns]
    arrays, quoted = [], False
    for _, column in frame.items():
        if column.dtype.kind in "iuf":
            arrays.append(pa.array(column, from_pandas=True))
            continue
        # A million rows hold only a few names, so each is checked once.
        codes, distinct = pd.factorize(column.astype("str") if column.dtype == object else column)
        texts = [_as_text(value) for value in distinct]
        quoted = quoted or any(map(_NEEDS_QUOTES.search, texts))
        arrays.append(pa.array(texts, pa.string()).take(pa.array(codes, mask=codes < 0)))

    header = io.StringIO()
    quoting = csv.QUOTE_ALL if any(map(_NEEDS_QUOTES.search, names)) else csv.QUOTE_MINIMAL
    csv.writer(header, lineterminator="\n", quoting=quoting).writerow(names)  # type: ignore[arg-type]
    options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="needed" if quoted else "none")
    if not file.tell():
        file.write(header.getvalue().encode())
    pyarrow.csv.write_csv(pa.table(arrays, names=names), file, options)


def _as_text(value: object) -> str:
    text = str(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
