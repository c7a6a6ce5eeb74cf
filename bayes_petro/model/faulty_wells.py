"""Find training wells whose logs or core contradict the other wells, before any GP is fitted.

A well that is merely different carries information, so it takes two findings to set one aside: it is far
out of line, and the other wells are predicted better without it. Both come from linear regressions,
and it takes three wells to outvote one.
"""

from typing import NamedTuple

import numpy as np

from bayes_petro.model.spec import ModelSpec
from bayes_petro.model.transforms import Standardiser, model_logs, tame
from bayes_petro.wells.plugs import Plugs

_LEAST_PLUGS = 20
_MOST_PLUGS = 500  # of each well, evenly spaced: enough for a median
_CORE_OUT_OF_LINE = 3.0
_LOG_OUT_OF_LINE = 2.5
_SMALL_MISFIT = 0.07  # standard deviations; a multiple of less than this is still no fault
_HARM = 1.01


class FaultyWell(NamedTuple):
    """`curve` (a log, or the target) misfits the well's other curves by `ratio` times the usual."""

    well: str
    curve: str
    ratio: float


def _residual_map(gram: np.ndarray) -> np.ndarray:
    """Matrix that turns rows [logs, target, 1] into each column's residual on all the others."""
    precision = np.linalg.inv(gram + 1e-6 * np.eye(len(gram)))
    return (precision / precision.diagonal())[:, :-1]


def _misfit(residuals: np.ndarray) -> np.ndarray:
    """(2, columns) median distance of the residuals from zero, and from their own median."""
    return np.median(np.abs([residuals, residuals - np.median(residuals, axis=0)]), axis=1)


def _left_out_error(grams: dict[str, np.ndarray], total: np.ndarray) -> float:
    """Mean over `grams`' wells of the target's RMSE, each from a regression on `total` without that well."""
    errors = []
    for gram in grams.values():
        weights = _residual_map(total - gram)[:, -1]
        errors.append(np.sqrt(max(weights @ gram @ weights, 0.0)))
    return float(np.mean(errors))


def _standardised(values: np.ndarray) -> np.ndarray:
    return tame(Standardiser.fit(values, robust=True).forward(values), ModelSpec.linear_range)


def find_faulty_wells(plugs: Plugs, values: np.ndarray) -> list[FaultyWell]:
    """Faults among plugs sorted by well, with (n,) `values` on the target's scale."""
    # Resistivities follow the fluids, and so differ between sound wells.
    fluid = [unit == "ohm.m" for unit in plugs.units]
    logs, curves = model_logs(plugs, ModelSpec()), (*plugs.inputs, plugs.target.name)
    table = np.column_stack([_standardised(logs), _standardised(values), np.ones(len(values))])
    starts = np.flatnonzero(np.r_[True, plugs.well[1:] != plugs.well[:-1]])
    wells = {
        str(plugs.well[start]): rows[:: 1 + len(rows) // _MOST_PLUGS]
        for start, rows in zip(starts, np.split(table, starts[1:]), strict=True)
        if len(rows) >= _LEAST_PLUGS
    }
    grams = {group: rows.T @ rows / len(rows) for group, rows in wells.items()}
    faults: list[FaultyWell] = []
    while len(grams) >= 3 and len(faults) < len(wells) / 5:
        total = np.sum(list(grams.values()), axis=0)
        suspects = []
        for group, gram in grams.items():
            others = {other: grams[other] for other in grams if other != group}
            residuals = _residual_map(total - gram)
            own, *typical = (
                _misfit(wells[well] @ residuals) for well in [group, *list(others)[:: 1 + len(others) // 12]]
            )
            size, scatter = np.where(
                [*fluid, False], 0.0, own / np.maximum(np.median(typical, axis=0), _SMALL_MISFIT)
            )
            # A log that is only shifted, as gamma rays often are, is no fault until it misleads on the core.
            out_of_line = size[-1] > _CORE_OUT_OF_LINE or scatter[:-1].max() > _LOG_OUT_OF_LINE
            if out_of_line and _left_out_error(others, total) > _HARM * _left_out_error(others, total - gram):
                ratios = np.maximum(size, scatter)
                column = int(ratios[:-1].argmax()) if ratios[:-1].max() > _LOG_OUT_OF_LINE else len(fluid)
                suspects.append(FaultyWell(group, curves[column], float(ratios[column])))
        if not suspects:
            break
        faults.append(max(suspects, key=lambda fault: fault.ratio))
        del grams[faults[-1].well]
    return faults
