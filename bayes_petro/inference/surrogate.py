"""A cheap stand-in for a GP's log posterior: its normal prior, plus an interpolant of the log likelihood.

The likelihood holds minus the misfit m = y' K^-1 y / 2, which makes a steep, curved wall wherever the
variances together are too small. But log m is gentle, and so is the rest of the likelihood once c log m is
taken off it, where c is the usual m. So those two are interpolated, and the wall is rebuilt from them.

Both interpolants are bounded, and the likelihood has a maximum. The surrogate's tails are therefore the
prior's, and no lighter than the posterior's.
"""

import math
from typing import NamedTuple

import numpy as np

from bayes_petro.gp.triangular import row_squares
from bayes_petro.inference.interpolant import Interpolant

_LEAST_MISFIT = 1e-3  # keeps its log finite for a target that does not vary


class Evaluations(NamedTuple):
    """Points theta (n, size), with the log posterior and the misfit (n,), and their gradients (n, size)."""

    theta: np.ndarray
    value: np.ndarray
    gradient: np.ndarray
    misfit: np.ndarray
    misfit_gradient: np.ndarray


class Prior(NamedTuple):
    """Independent normal priors, each field (size,)."""

    mean: np.ndarray
    sd: np.ndarray


class Surrogate:
    """Called with theta (size,), it gives a log density and its gradient.

    A chain sticks where the surrogate is too low, whereas where it is too high one proposal is lost. It errs
    most where the `known` points are few, so it is raised there by the `optimism` of an Interpolant.
    """

    def __init__(self, prior: Prior, known: Evaluations, optimism: float = 0.0) -> None:
        z, misfit = (known.theta - prior.mean) / prior.sd, known.misfit + _LEAST_MISFIT
        self._prior, self._usual = prior, float(np.median(misfit))
        log_misfit, by_log_misfit = np.log(misfit), known.misfit_gradient * prior.sd / misfit[:, None]
        self._log_misfit = Interpolant(z, log_misfit, by_log_misfit)
        rest = known.value + 0.5 * row_squares(z) + misfit - self._usual * log_misfit
        by_rest = known.gradient * prior.sd + z + (misfit - self._usual)[:, None] * by_log_misfit
        self._rest = Interpolant(z, rest, by_rest, optimism)

    def __call__(self, theta: np.ndarray) -> tuple[float, np.ndarray]:
        z = (theta - self._prior.mean) / self._prior.sd
        (rest, by_rest), (log_misfit, by_log_misfit) = self._rest(z), self._log_misfit(z)
        misfit = math.exp(min(log_misfit, 50.0))
        return (
            rest - misfit + self._usual * log_misfit - 0.5 * (z @ z),
            (by_rest + (self._usual - misfit) * by_log_misfit - z) / self._prior.sd,
        )
