"""Turn cells as people type them into numbers: decimal commas, thousands, "<0.01", percent signs."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bayes_petro.io.formats.sheet import Column
from bayes_petro.wells.core_columns import depth_kind
from bayes_petro.wells.units import canonical_unit

# No log or plug reads exactly one of these, so they are nulls whether or not the file says so.
USUAL_NULLS = (-999.25, -999.0, -999.99, -999.9, -9999.0, -9999.25, -9999.99, -99999.0, -999999.0, -32768.0)

_NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
_EITHER = r"[+-]?[1-9]\d{{0,2}}{mark}\d{{3}}"  # 1,234 has decimals in Oslo and thousands in Houston
_GROUPED = r"[+-]?[1-9]\d{{0,2}}(?:{group}\d{{3}})+(?:{mark}\d*)?"
_DECIMAL = r"[+-]?\d*{mark}\d+(?:[eE][+-]?\d+)?"
_LONGEST_SAMPLE = 10  # m or ft
_MARKS = {".": (r"\.", ","), ",": (",", r"\.")}


def looks_numeric(cell: str) -> bool:
    digits = cell.strip().lstrip("<>=≤≥+-− ").rstrip("% ")  # noqa: RUF001
    return (
        digits.translate(str.maketrans("", "", ".,' \xa0\u202f"))
        .lower()
        .replace("e-", "")
        .replace("e+", "")
        .isdecimal()
    )


def parse_columns(headings: Sequence[Column], cells: Sequence[pd.Series], lines: np.ndarray) -> list[Column]:
    """Fill each heading with its cells. The columns of one file settle its decimal mark together."""
    texts = {i: _Text(column) for i, column in enumerate(cells) if not _is_numeric(column)}
    file_marks = set().union(*(text.marks for text in texts.values()))
    return [
        texts[i].fill(heading, file_marks, lines)
        if i in texts
        else replace(heading, values=_finite(column.to_numpy(float, na_value=np.nan)))
        for i, (heading, column) in enumerate(zip(headings, cells, strict=True))
    ]


def _is_numeric(cells: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(cells) and not pd.api.types.is_bool_dtype(cells)


def _finite(values: np.ndarray) -> np.ndarray:
    return np.where(np.abs(values) < 1e29, values, np.nan)  # 1e30 is some programs' null


def _shared_unit(text: pd.Series) -> tuple[str, pd.Series]:
    """The unit that follows every number, as in "12 mD", and the cells without it."""
    numbers = text[text.str.contains(r"\d")]
    suffix = re.fullmatch(r"[<>=\d.,\s+-]+(\D.*)", numbers.iloc[0]) if len(numbers) else None
    if suffix and canonical_unit(suffix[1]) and numbers.str.endswith(suffix[1]).all():
        return suffix[1], text.str.removesuffix(suffix[1])
    return "", text


class _Text:
    """A column with text in it. Each distinct cell is parsed once."""

    def __init__(self, cells: pd.Series) -> None:
        self.codes, distinct = pd.factorize(cells)
        self.stored = np.full(len(distinct), np.nan)
        if distinct.dtype == object:  # a spreadsheet's true numbers need no parsing
            self.stored[:] = [cell if type(cell) in (int, float) else np.nan for cell in distinct]
            distinct = [f"{cell:.15g}" if type(cell) is float else str(cell) for cell in distinct]
        self.text = (
            pd.Series(distinct).astype("str").str.replace("[\u200b\ufeff\x00]", "", regex=True).str.strip()
        )
        self.unit, bare = _shared_unit(self.text.str.normalize("NFKC"))
        self.digits = (
            bare.str.replace("[\u2212\u2013]", "-", regex=True)
            .str.replace(r"^['<>=≤≥\s]+|[\s%*]+$", "", regex=True)
            .str.replace("(\\d)[ '\u2019\xa0\u202f](\\d{3})", r"\1\2", regex=True)
            .where(np.isnan(self.stored), "")
        )
        self.marks = {mark for mark in _MARKS if self._proves(mark)}

    def _matching(self, pattern: str, mark: str) -> pd.Series:
        decimal, group = _MARKS[mark]
        return self.digits.str.fullmatch(pattern.format(mark=decimal, group=group))

    def _proves(self, mark: str) -> bool:
        other = "," if mark == "." else "."
        written = self._matching(_DECIMAL, mark) | self._matching(_GROUPED, mark)
        return bool((written & ~self._matching(_EITHER, mark) & ~self._matching(_EITHER, other)).any())

    def fill(self, heading: Column, file_marks: set[str], lines: np.ndarray) -> Column:
        marks = self.marks or file_marks
        mark = "," if marks == {","} else "."
        other = "," if mark == "." else "."
        digits = self.digits
        # With a decimal point proved nowhere, or a comma proved only in other columns, 1,234 stays open.
        open_question = len(marks) != 1 or (mark == "," and not self.marks)
        unsettled = self._matching(_EITHER, other) & open_question
        grouped = self._matching(_GROUPED, mark)
        digits = digits.where(~grouped, digits.str.replace(other, "", regex=False))
        digits = digits.str.replace(",", ".", regex=False)
        is_number = digits.str.fullmatch(_NUMBER).to_numpy(bool)
        values = self.stored.copy()
        values[is_number] = digits[is_number].to_numpy(object).astype(float)
        if depth_kind(heading.header):
            values = np.where(np.isnan(values), _midpoints(digits), values)
        doubt = ""
        if unsettled.any():
            first = int(np.argmax(unsettled))
            doubt = (
                f'line {lines[np.argmax(self.codes == first)]}: "{self.text[first]}" under '
                f'"{heading.header}" '
                "may have a decimal mark or a thousands separator. Save the numbers with a decimal point and "
                "no separator."
            )
        sign = self.text.str.match("[>≥]").to_numpy(np.int8) - self.text.str.match("[<≤]").to_numpy(np.int8)

        return replace(
            heading,
            unit=self.unit or heading.unit,
            values=np.append(_finite(values), np.nan)[self.codes],
            text=np.append(self.text.to_numpy(object), "")[self.codes],
            bound=np.append(sign, 0)[self.codes] if sign.any() else None,
            doubt=doubt,
        )


def _midpoints(cells: pd.Series) -> np.ndarray:
    """The middle of each interval written in one cell, as 7902.0-7903.0 or 7902-03; else NaN."""
    ends = cells.str.extract(r"^(\d+\.?\d*) *(?:-|to) *(\d+)(\.\d*)?$")
    top, written = ends[0].astype(float), (ends[1] + ends[2].fillna("")).astype(float)
    unit = 10.0 ** ends[1].str.len().clip(upper=9)  # the base may give only its last digits
    base = top // unit * unit + written
    base = base.where(base >= top, base + unit)
    return ((top + base) / 2).where(base - top <= _LONGEST_SAMPLE).to_numpy(float)


def without_nulls(column: Column, nulls: Sequence[float | str]) -> tuple[Column, int]:
    """The column with these numbers and words made empty, and how many cells that was."""
    numbers = np.array([null for null in nulls if not isinstance(null, str)], float)
    # Single-precision files hold -999.99 only roughly.
    is_null = np.isin(column.values, np.concatenate([numbers, numbers.astype(np.float32)]))
    words = [null.strip().casefold() for null in nulls if isinstance(null, str)]
    if words and column.text is not None:
        is_null |= pd.Series(column.text).str.casefold().isin(words).to_numpy()
    if not is_null.any():
        return column, 0
    text = None if column.text is None else np.where(is_null, "", column.text)
    return replace(column, values=np.where(is_null, np.nan, column.values), text=text), int(is_null.sum())


_EMPTY_WORDS = (
    r"(?i)[\W_]*|[#\\]?n[./ ]?a\.?|<na>|[+-]?nan|[+-]?inf(inity)?|null|none|nil|nat|\\n|missing|no data|blank"
    r"|n[./ ]?[dm]\.?|not (available|measured|determined)|#(value!|div/0!|num!|ref!|null!|name\?|nv)"
    r"|-?1\.#(ind|inf|qnan|io)\d*|-?nan\(ind\)"
)
_LAB_CODES = (
    r"(?i)n\.?[mp]\.?p\.?|n[./]?[aprst]\.?|tbfa|tstm|bdl|nes|nvp|frac\.?|f|fractured?|broken|failed|damaged"
    r"|lost|rubble|crumbled|friable|shale|preserved|unsuitable|no (plug|sample|test|flow|measurement)"
    r"|not (tested|possible|suitable|analy[sz]ed)"
)


def unexplained(words: np.ndarray, *, lab_codes: bool) -> np.ndarray:
    """(n,) True for text that is not a usual way to write "no value"."""
    if not words.any():
        return np.zeros(len(words), bool)
    codes, distinct = pd.factorize(words)
    pattern = _EMPTY_WORDS + ("|" + _LAB_CODES.removeprefix("(?i)") if lab_codes else "")
    return ~pd.Series(distinct, dtype=object).str.fullmatch(pattern).to_numpy(bool)[codes]
