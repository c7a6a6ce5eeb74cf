"""Censored and outlying plugs as Gaussian pseudo-observations, which keeps the model marginal.

Each plug is compared with its cavity: what all the other plugs predict for it, noise included. All values
here are standardised.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_ndtr

from bayes_petro.gp.covariance import Normal

OUTLIER_RATE = 0.01
OUTLIER_VARIANCE = 4.0
IGNORED = 1e4  # an extra variance at which a plug has no say


class Sites(NamedTuple):
    """What the solver sees of each plug: a value (n,), and a variance (n,) on top of the noise."""

    y: np.ndarray
    extra: np.ndarray

    def cavity(self, left_out: Normal) -> Normal:
        """Turn left-out distributions of the pseudo-observations into those of the plugs."""
        return Normal(left_out.mean, np.maximum(left_out.variance - self.extra, 1e-7))


def _log_density(cavity: Normal, y: np.ndarray, censored: np.ndarray) -> np.ndarray:
    z = (y - cavity.mean) / np.sqrt(cavity.variance)
    density = -0.5 * (z**2 + np.log(2 * np.pi * cavity.variance))
    density[..., censored] = log_ndtr(z[..., censored])
    return density


def _clean_and_wrong(cavity: Normal, y: np.ndarray, censored: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    wide = Normal(cavity.mean, cavity.variance + OUTLIER_VARIANCE)
    return (
        np.log1p(-OUTLIER_RATE) + _log_density(cavity, y, censored),
        np.log(OUTLIER_RATE) + _log_density(wide, y, censored),
    )


def log_predictive(cavity: Normal, y: np.ndarray, censored: np.ndarray, *, robust: bool) -> np.ndarray:
    """(..., n) log density of each plug, or its log probability of lying below its limit."""
    return (
        np.logaddexp(*_clean_and_wrong(cavity, y, censored)) if robust else _log_density(cavity, y, censored)
    )


def outlier_probability(cavity: Normal, y: np.ndarray, censored: np.ndarray, scatter: float) -> np.ndarray:
    """(n,) probability that a plug is a fracture or a mistake rather than a measurement of the rock.

    It has to stand out from the field's ordinary `scatter` too. Against smooth neighbours alone, every bed
    boundary would be an outlier.
    """
    clean, wrong = _clean_and_wrong(Normal(cavity.mean, np.maximum(cavity.variance, scatter**2)), y, censored)
    return expit(wrong - clean)


def matching_sites(cavity: Normal, y: np.ndarray, censored: np.ndarray, wrong: np.ndarray | float) -> Sites:
    """One step of expectation propagation.

    A censored plug's site gives the mean and variance of its cavity cut off at the limit. An outlier's site
    adds the variance that leaves it the pull that it has under the contaminated normal, given
    the probability that it is `wrong`.
    """
    values, extra = y.copy(), np.zeros(len(y))
    mean, variance = cavity.mean[censored], cavity.variance[censored]
    z = np.clip((y[censored] - mean) / np.sqrt(variance), -30.0, 8.0)
    hazard = np.exp(-0.5 * z**2 - 0.5 * np.log(2 * np.pi) - log_ndtr(z))
    values[censored] = mean - np.sqrt(variance) / (hazard + z)
    extra[censored] = variance * (1 / (hazard * (hazard + z)) - 1)
    total = cavity.variance + extra
    pull = 1 - wrong * OUTLIER_VARIANCE / (total + OUTLIER_VARIANCE)
    return Sites(values, np.clip(extra + total * (1 / pull - 1), 0.0, IGNORED))
