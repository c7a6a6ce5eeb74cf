"""Ordinary logs as inputs to T2 synthesis. Every model, the baselines included, gets the same features.

Logs are smoothed along depth, because NMR averages over more rock than they do, and then turned into normal
scores, because a few hot shales or tight streaks would otherwise set the scale for all other rocks.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtri

from bayes_petro.wells.plugs import Samples
from bayes_petro.wells.thinning import spaced

WINDOWS = (0.0, 0.5, 1.0, 2.0)  # m; the training depths choose among them
_KNOTS = 25
_LEVELS = np.linspace(0.005, 0.995, _KNOTS)
_SCORES = ndtri(np.linspace(0.02, 0.98, _KNOTS))
_CHOICE_ROWS = 4000


@dataclass(frozen=True)
class T2Samples(Samples):
    """Samples with a measured distribution, by well and then by depth.

    Attributes:
        by_window: (n, windows, d) `smoothed_logs` at each of WINDOWS.
        amplitudes: (n, b) in `unit`, none below zero.
    """

    by_window: np.ndarray
    amplitudes: np.ndarray
    times_ms: tuple[float, ...]
    unit: str


def smoothed_logs(depth: np.ndarray, logs: np.ndarray, units: Sequence[str], window: float) -> np.ndarray:
    """(n, d) `input_readings`, resistivity as log10, under a triangle that reaches `window` m up and down.

    A depth that lacks any log stays null, and has no part in its neighbours' averages.
    """
    logs, resistivities = logs.astype(float), [unit == "ohm.m" for unit in units]
    logs[:, resistivities] = np.log10(logs[:, resistivities])
    complete = np.isfinite(logs).all(axis=1)
    logs[~complete] = np.nan
    rows = np.flatnonzero(complete & np.isfinite(depth))
    if not window or not len(rows):
        return logs
    rows = rows[np.argsort(depth[rows], kind="stable")]
    depth, values = depth[rows], logs[rows]
    reach = window / 2 + 1e-4  # so that rounding does not decide whether a sample at the edge counts
    first, stop = np.searchsorted(depth, depth - reach), np.searchsorted(depth, depth + reach)
    for _ in range(2):  # a running mean of a running mean is the triangle
        sums = np.vstack([np.zeros(len(units)), np.cumsum(values, axis=0)])
        values = (sums[stop] - sums[first]) / (stop - first)[:, None]
    logs[rows] = values
    return logs


@dataclass(frozen=True)
class Features:
    """A smoothing window in m, and (knots, d) training quantiles of the logs smoothed with it."""

    window: float
    knots: np.ndarray

    @classmethod
    def fit(cls, train: T2Samples) -> Self:
        """Take the window under which a quadratic in each log explains the most of the distributions."""
        rows = train.take(spaced(len(train), _CHOICE_ROWS))
        candidates = [
            cls(window, np.quantile(rows.by_window[:, index], _LEVELS, axis=0))
            for index, window in enumerate(WINDOWS)
        ]

        def misfit(features: Self) -> float:
            x = features.of(rows)
            basis = np.column_stack([np.ones(len(x)), x, x**2])
            return float(np.sum((rows.amplitudes - basis @ np.linalg.lstsq(basis, rows.amplitudes)[0]) ** 2))

        # A wider window must earn its place: logs sampled coarsely give every narrow one the same misfit.
        return min(candidates, key=lambda features: misfit(features) * (1 + 1e-3 * features.window))

    def scores(self, smoothed: np.ndarray) -> np.ndarray:
        """(n, d) normal scores of logs that were smoothed with `window`."""
        pairs = zip(smoothed.T, self.knots.T, strict=True)
        # Rounding keeps a constant stretch of log, whose running means differ in the last bit, on one knot.
        return np.column_stack([np.interp(log.round(7), knots.round(7), _SCORES) for log, knots in pairs])

    def of(self, samples: T2Samples) -> np.ndarray:
        return self.scores(samples.by_window[:, WINDOWS.index(self.window)])
