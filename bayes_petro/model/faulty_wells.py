"""Find training wells whose logs or core contradict the other wells, before any GP is fitted.

A well that is merely different carries information, so it takes two findings to set one aside: it is far
out of line, and the other wells are predicted better without it. Both come from linear regressions.
"""

from typing import NamedTuple

import numpy as np

_LEAST_PLUGS = 20
_MOST_PLUGS = 500  # of each well, evenly spaced: enough for a median
_CORE_OUT_OF_LINE = 3.0
_LOG_OUT_OF_LINE = 2.5
_SMALL_MISFIT = 0.07  # standard deviations; a multiple of less than this is still no fault
_HARM = 1.01


class Fault(NamedTuple):
    """`column` (a log's index, or d for the core) misfits by `ratio` times the other wells' median."""

    group: int
    column: int
    ratio: float


def _residual_map(gram: np.ndarray) -> np.ndarray:
    """Matrix that turns rows [logs, target, 1] into each column's residual on all the others."""
    precision = np.linalg.inv(gram + 1e-6 * np.eye(len(gram)))
    return (precision / precision.diagonal())[:, :-1]


def _misfit(residuals: np.ndarray) -> np.ndarray:
    """(2, columns) median distance of the residuals from zero, and from their own median."""
    return np.median(np.abs([residuals, residuals - np.median(residuals, axis=0)]), axis=1)


def _left_out_error(grams: dict[int, np.ndarray], total: np.ndarray) -> float:
    """Mean over `grams`' wells of the target's RMSE, each from a regression on `total` without that well."""
    errors = []
    for gram in grams.values():
        weights = _residual_map(total - gram)[:, -1]
        errors.append(np.sqrt(max(weights @ gram @ weights, 0.0)))
    return float(np.mean(errors))


def find_faulty_wells(
    x: np.ndarray, y: np.ndarray, spans: dict[int, slice], fluid: np.ndarray
) -> list[Fault]:
    """Faults among standardised logs x (n, d) and target y (n,). It takes three wells to outvote one.

    `fluid` (d,) marks logs that follow the fluids, and so differ between sound wells.
    """
    table = np.column_stack([x, y, np.ones(len(y))])
    wells = {
        group: table[span][:: 1 + (span.stop - span.start) // _MOST_PLUGS]
        for group, span in spans.items()
        if span.stop - span.start >= _LEAST_PLUGS
    }
    grams = {group: rows.T @ rows / len(rows) for group, rows in wells.items()}
    faults: list[Fault] = []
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
                suspects.append(Fault(group, column, float(ratios[column])))
        if not suspects:
            break
        faults.append(max(suspects, key=lambda fault: fault.ratio))
        del grams[faults[-1].group]
    return faults
