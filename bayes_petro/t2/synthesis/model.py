"""A GP from ordinary logs to the principal components of the T2 distribution.

The standardised components share one covariance, so one factorisation predicts them all. Their rotation
back to bins is linear, which makes the mean the same as that of a GP on each bin; that is how it is computed.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bayes_petro.gp.covariance import Rows, Scales
from bayes_petro.gp.exact import ExactSolver
from bayes_petro.gp.solver import Posterior
from bayes_petro.model.spec import Kernel
from bayes_petro.t2.synthesis.features import Features
from bayes_petro.wells.well import Note

KERNEL: Kernel = "exp"
BAND = 0.8


class Synthetic(NamedTuple):
    """(n, b) amplitudes, and the ends of their 80% band. None is below zero."""

    amplitudes: np.ndarray
    low: np.ndarray
    high: np.ndarray


def gp_rows(x: np.ndarray, noise: float = 0.0) -> Rows:
    """Rows with a linear trend. Wells and depths play no part: the model is for wells without NMR."""
    basis, no_chains = np.column_stack([np.ones(len(x)), x]), x[:, :0]
    return Rows(x, basis, np.zeros(len(x), dtype=int), no_chains, no_chains, np.full(len(x), noise))


@dataclass(frozen=True)
class T2Process:
    """The GP given (m, d) features `x` and (m, b) `amplitudes`; `noise` is a standardised variance."""

    x: np.ndarray
    amplitudes: np.ndarray
    scales: Scales
    noise: float

    @cached_property
    def _posterior(self) -> Posterior:
        return ExactSolver(KERNEL).condition(self.scales, gp_rows(self.x, self.noise), np.zeros(len(self.x)))

    def predict(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(n, b) mean amplitudes, cut off at zero, and the (n, 1) sd of a standardised component."""
        rows, centre = gp_rows(x), self.amplitudes.mean(axis=0)
        mean = centre + self._posterior.regress(rows, self.amplitudes - centre)
        return np.maximum(mean, 0), np.sqrt(self._posterior.predict(rows).variance + self.noise)[:, None]


@dataclass(frozen=True)
class T2Model:
    """All that synthesis in another well needs.

    Attributes:
        inputs, units: the d logs, and `limits` (2, d) their `training_range`.
        times_ms: (b,) the bins' times; their amplitudes are in `unit`.
        wells: the training wells.
        band: (b,) half-width of each bin's band in the root of the amplitude, per standard deviation of
            the process. Errors grow with the amplitude, and the root evens them out.
        guesses: the notes on units that were guessed in reading the training wells.
    """

    inputs: tuple[str, ...]
    units: tuple[str, ...]
    limits: np.ndarray
    times_ms: np.ndarray
    unit: str
    wells: tuple[str, ...]
    features: Features
    process: T2Process
    band: np.ndarray
    guesses: tuple[Note, ...] = ()

    def predict(self, x: np.ndarray) -> Synthetic:
        """The distributions at (n, d) finite features."""
        mean, sd = self.process.predict(x)
        root, reach = np.sqrt(mean), self.band * sd
        low, high = np.maximum(root - reach, 0) ** 2, (root + reach) ** 2
        return Synthetic(mean, np.minimum(low, mean), np.maximum(high, mean))
