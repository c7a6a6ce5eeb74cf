"""Which depths a T2 model can predict, and at which of them it extrapolates."""

from collections.abc import Sequence

import numpy as np

from bayes_petro.apply.flags import EDGE, FINE, TOO_FEW, Judged
from bayes_petro.apply.input_wells import input_readings
from bayes_petro.wells.well import Note, Well

FLAG_MEANING = "0 fine, 1 outside the training range, 2 input missing or impossible"
_MOSTLY = 0.5
_ROUNDING = 1e-5  # relative, so that a training plug's own logs, written and read again, are inside


def training_range(logs: np.ndarray, x: np.ndarray) -> np.ndarray:
    """(2, d) the least and greatest of (n, d) training logs. `x` is the same with resistivity as log10."""
    # One spike in training must not vouch for every reading up to it.
    low, high = np.quantile(x, 0.01, axis=0, method="higher"), np.quantile(x, 0.99, axis=0, method="lower")
    reach = np.where(high > low, high - low, np.inf)
    readings = np.where((x >= low - reach) & (x <= high + reach), logs, np.nan)
    least, greatest = np.nanmin(readings, axis=0), np.nanmax(readings, axis=0)
    return np.array([least - _ROUNDING * np.abs(least), greatest + _ROUNDING * np.abs(greatest)])


def judge_by_range(
    inputs: Sequence[str], units: Sequence[str], limits: np.ndarray, well: Well, notes: list[Note]
) -> Judged:
    """Every input is needed, and `limits` is their `training_range`. Warnings are added to `notes`."""
    logs, names = input_readings(well, inputs, units, notes), np.array(inputs)
    outside, usable = (logs < limits[0]) | (logs > limits[1]), np.isfinite(logs).all(axis=1)
    flag = np.select([~usable, outside.any(axis=1)], [TOO_FEW, EDGE], FINE).astype(np.int8)
    text = ""
    if not usable.any():
        empty = ", ".join(names[np.isnan(logs).all(axis=0)]) or "one input or another"
        text = f"Nothing is predicted: {empty} is missing or impossible at every depth."
    elif (share := (flag[usable] == EDGE).mean()) > _MOSTLY:
        by_log = outside[usable].mean(axis=0)
        worst = ", ".join(f"{names[i]} {by_log[i]:.0%}" for i in np.argsort(-by_log) if by_log[i] >= 0.05)
        text = f"{share:.0%} of the predicted depths are outside the training range ({worst})."
    notes += [Note("warning", well.name, text)] if text else []
    return Judged(logs, logs, flag, {})
