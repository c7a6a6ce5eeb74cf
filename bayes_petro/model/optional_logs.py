"""Logs that are inputs only where wells left out of the training data favour them."""

from collections.abc import Iterable

import numpy as np

from bayes_petro.model.transforms import Standardiser, TargetScale, tame
from bayes_petro.wells.blocks import rows_by_well
from bayes_petro.wells.context import with_log_resistivity
from bayes_petro.wells.mnemonics import OPTIONAL_INPUTS
from bayes_petro.wells.plugs import Plugs

_LEAST_PLUGS = 10
_LEAST_GAIN = 0.04  # in mean squared error; less is as likely to be the luck of a few wells
_RIDGE = 0.05  # of each well's weight


def unfavoured_logs(every: Iterable[Plugs]) -> set[str]:
    """The optional inputs that do not help a ridge regression in left-out wells, on average over the targets.

    It takes two wells that have a log to judge it.
    """
    gains: dict[str, list[float]] = {}
    for plugs in every:
        usual = [column for column, name in enumerate(plugs.inputs) if name not in OPTIONAL_INPUTS]
        for column in (column for column in range(len(plugs.inputs)) if column not in usual):
            having = plugs.take(np.isfinite(plugs.logs[:, column]))
            errors = _left_out_error(having, [*usual, column]), _left_out_error(having, usual)
            gains.setdefault(plugs.inputs[column], []).append(1 - errors[0] / errors[1])
    return {name for name, each in gains.items() if np.mean(each) < _LEAST_GAIN}


def _left_out_error(plugs: Plugs, columns: list[int]) -> float:
    """The mean over wells of the squared error; 1 if there are not two wells."""
    members = [rows for rows in rows_by_well(plugs.well).values() if len(rows) >= _LEAST_PLUGS]
    if len(members) < 2:
        return 1.0
    values = TargetScale(plugs.target, plugs.target.logarithmic).forward(plugs.value)
    table = np.column_stack([with_log_resistivity(plugs.logs, plugs.units)[:, columns], values])
    table = np.nan_to_num(tame(Standardiser.fit(table, robust=True).forward(table), 3.0))
    table = np.column_stack([np.ones(len(table)), table])
    wells = [table[rows] for rows in members]
    grams = np.array([rows.T @ rows / len(rows) for rows in wells])
    errors = []
    for own, others in zip(grams, grams.sum(axis=0) - grams, strict=True):
        slopes = np.linalg.solve(others[:-1, :-1] + _RIDGE * np.eye(len(own) - 1), others[:-1, -1])
        errors.append(np.r_[slopes, -1] @ own @ np.r_[slopes, -1])
    return max(float(np.mean(errors)), 1e-12)
