"""Tell a database's blanks from measurements, by the company that they keep in their column."""

import re

import numpy as np

_ALWAYS = re.compile(r"9{4,}(\.(9+|25))?|999\.(25|99+)|(\d)\4{4,}|32767|65535|2147483647")
_IF_PILED = re.compile(r"9{2,3}(\.9+)?")
_FEWEST_ZEROS = 5


def marker_rows(raw: np.ndarray) -> np.ndarray:
    """(n,) True for a number such as 99999 that stands for no value. `raw` is as written, in any unit."""
    values, counts = np.unique(raw[raw >= 99], return_counts=True)
    markers = []
    could_be = (values > 999) | (counts > 1)
    for value, count in zip(values[could_be].tolist(), counts[could_be].tolist(), strict=True):
        if _ALWAYS.fullmatch(f"{value:.10g}"):
            markers.append(value)
        elif count > 1 and _IF_PILED.fullmatch(f"{value:.10g}"):
            neighbours = (np.abs(raw / value - 1) < 0.1).sum() - count
            markers += [value] if count > 2 * neighbours + (value < 999) * 2 else []
    is_marker = np.isin(raw, markers)
    return is_marker | _lone_pile(np.where(is_marker, np.nan, raw))


def _lone_pile(raw: np.ndarray) -> np.ndarray:
    """(n,) True for a greatest value that comes here and there, far above all the others."""
    values = np.unique(raw[raw > 0])
    if len(values) < 10 or values[-1] < 10 * values[-2]:
        return np.zeros(len(raw), bool)
    pile = raw == values[-1]
    rows = np.flatnonzero(pile)
    return pile & (len(rows) >= 3 and np.ptp(rows) >= len(rows))


def stray_zeros(values: np.ndarray, near: float) -> np.ndarray:
    """(n,) True for exact zeros, if they outnumber the values up to `near`, as those of tight rock do not."""
    zeros = values == 0
    return zeros & (zeros.sum() > ((values > 0) & (values <= near)).sum())


def zeros_in_good_rock(values: np.ndarray, porosity: np.ndarray) -> np.ndarray:
    """(n,) True for zeros whose plugs are too porous to be below detection."""
    zeros, measured = (values == 0) & np.isfinite(porosity), (values > 0) & np.isfinite(porosity)
    if (
        zeros.sum() < _FEWEST_ZEROS
        or measured.sum() < 20
        or not np.ptp(values[measured]) * np.ptp(porosity[measured])
    ):
        return np.zeros(len(values), bool)
    follows_porosity = np.corrcoef(np.log(values[measured]), porosity[measured])[0, 1] > 0.5
    tightest = porosity[measured & (values <= np.quantile(values[measured], 0.25))]
    return (values == 0) & (follows_porosity and np.median(porosity[zeros]) > np.quantile(tightest, 0.75))
