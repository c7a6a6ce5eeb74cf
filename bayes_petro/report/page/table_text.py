"""A DataFrame as text cells, with the same number formats on the page and in the terminal."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd

MISSING = "\N{EN DASH}"


@dataclass(frozen=True)
class Column:
    """A column's heading and cells. Numeric ones are aligned to the right and never broken."""

    name: str
    cells: list[str]
    numeric: bool


def format_columns(frame: pd.DataFrame, formats: Mapping[str, str] | None = None) -> list[Column]:
    """Format every column; a named index comes first.

    Args:
        formats: a format specification by column name, such as ".0%" or ".2f". Other columns of numbers
            get three significant digits or more, on a common decimal point where their range allows.
    """
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index()
    return [_column(str(name), values.tolist(), (formats or {}).get(name)) for name, values in frame.items()]


def format_number(value: float) -> str:
    """Three significant digits, and all the whole ones."""
    if value == 0 or not 1e-4 <= abs(value) < 1e9:
        return f"{value:.3g}"
    return f"{value:.{_decimals(abs(value))}f}"


def _column(name: str, values: list, spec: str | None) -> Column:
    present = [value for value in values if not _is_missing(value)]
    numbers = [value for value in present if _is_number(value)]
    spec = spec or _common_format(name, numbers)
    cells = [_cell(value, spec) for value in values]
    return Column(name, cells, numeric=len(numbers) == len(present))


def _common_format(name: str, numbers: list[float]) -> str | None:
    sizes = np.abs(np.array(numbers, dtype=float))
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    if sizes.size and sizes.max() >= 1e9:
        return None
    if np.all(sizes == sizes.round()):
        return ".0f"
    if any(word in name.lower() for word in ("depth", "top", "base (")) and sizes.max() >= 100:
        return ".2f"  # three digits of a depth would not find the plug
    if sizes.max() > 100 * sizes.min() or sizes.max() < 1e-3:
        return None
    return f".{_decimals(sizes.min())}f"


def _cell(value: object, spec: str | None) -> str:
    if _is_missing(value):
        return MISSING
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, Real):
        return format(value, spec) if spec else format_number(float(value))
    return str(value)


def _decimals(size: float) -> int:
    return max(0, 2 - math.floor(math.log10(size)))


def _is_missing(value: object) -> bool:
    return pd.isna(value) is True


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)
