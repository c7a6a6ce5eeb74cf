"""Which depths a model can predict, and at which of them it extrapolates."""

import numpy as np

FINE, OUTSIDE, MISSING = 0, 1, 2
FLAG_MEANING = "0 fine, 1 outside the training range, 2 input missing or impossible"
_ROUNDING = 1e-5  # relative, so that a training plug's own logs, written and read again, are inside


def training_range(logs: np.ndarray, x: np.ndarray) -> np.ndarray:
    """(2, d) the least and greatest of (n, d) training logs. `x` is the same with resistivity as log10."""
    # One spike in training must not vouch for every reading up to it.
    low, high = np.quantile(x, 0.01, axis=0, method="higher"), np.quantile(x, 0.99, axis=0, method="lower")
    reach = np.where(high > low, high - low, np.inf)
    readings = np.where((x >= low - reach) & (x <= high + reach), logs, np.nan)
    least, greatest = np.nanmin(readings, axis=0), np.nanmax(readings, axis=0)
    return np.array([least - _ROUNDING * np.abs(least), greatest + _ROUNDING * np.abs(greatest)])


def outside(logs: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """(n, d) True for readings beyond the `training_range`."""
    return (logs < limits[0]) | (logs > limits[1])


def flags(logs: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """(n,) FINE, OUTSIDE or MISSING for logs (n, d) that are NaN where missing or impossible."""
    conditions = [np.isnan(logs).any(axis=1), outside(logs, limits).any(axis=1)]
    return np.select(conditions, [MISSING, OUTSIDE], FINE).astype(np.int8)
