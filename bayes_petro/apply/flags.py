"""Which depths a model can predict, and at which of them it extrapolates."""

import numpy as np

from bayes_petro.model.field_model import FieldModel
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.transforms import model_logs

FINE, OUTSIDE, MISSING = 0, 1, 2
FLAG_MEANING = "0 fine, 1 outside the training range, 2 input missing or impossible"
_ROUNDING = 1e-5  # relative, so that a training plug's own logs, written and read again, are inside


def training_range(model: FieldModel) -> np.ndarray:
    """(2, d) the least and greatest reading of each log that every target's fit has seen."""
    lows, highs = zip(*map(_range, model.chosen.values()), strict=True)
    return np.array([np.max(lows, axis=0), np.min(highs, axis=0)])


def _range(fitted: FittedGP) -> tuple[np.ndarray, np.ndarray]:
    plugs = fitted.design.plugs.take(~fitted.set_aside)
    x = model_logs(plugs, fitted.design.spec)
    # One spike among the plugs must not vouch for every reading up to it.
    low, high = np.quantile(x, 0.01, axis=0, method="higher"), np.quantile(x, 0.99, axis=0, method="lower")
    reach = np.where(high > low, high - low, np.inf)
    readings = np.where((x >= low - reach) & (x <= high + reach), plugs.logs, np.nan)
    least, greatest = np.nanmin(readings, axis=0), np.nanmax(readings, axis=0)
    return least - _ROUNDING * np.abs(least), greatest + _ROUNDING * np.abs(greatest)


def outside(logs: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """(n, d) True for readings beyond the `training_range`."""
    return (logs < limits[0]) | (logs > limits[1])


def flags(logs: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """(n,) FINE, OUTSIDE or MISSING for logs (n, d) that are NaN where missing or impossible."""
    conditions = [np.isnan(logs).any(axis=1), outside(logs, limits).any(axis=1)]
    return np.select(conditions, [MISSING, OUTSIDE], FINE).astype(np.int8)
