"""Censored plugs and streaks as Gaussian pseudo-observations, which keeps the model marginal.

Each plug is compared with its cavity: what all the other plugs predict for it, noise included. All values
here are on the latent scale.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_ndtr

from bayes_petro.gp.covariance import Normal

USUAL_STREAK_RATE = 0.01
IGNORED = 1e4  # an extra variance at which a plug has no say
_RATE_PLUGS = 200  # the usual rate counts for as much as so many plugs


class Sites(NamedTuple):
    """What the solver sees of each plug: its value moved by `shift` (n,), with `extra` (n,) variance."""

    shift: np.ndarray
    extra: np.ndarray

    def cavity(self, left_out: Normal) -> Normal:
        """Turn left-out distributions of the pseudo-observations into those of the plugs."""
        return Normal(left_out.mean, np.maximum(left_out.variance - self.extra, 1e-7))


class Streaks(NamedTuple):
    """With probability `rate`, a thin bed departs from the rest of the model with this `variance`."""

    rate: float
    variance: float

    def probability(self, cavity: Normal, t: np.ndarray, censored: np.ndarray, scatter: float) -> np.ndarray:
        """(n,) that each plug is in a streak, or is a fracture or a mistake.

        It has to stand out from the field's ordinary `scatter` too. Against smooth neighbours alone, every
        bed boundary would be a streak.
        """
        if not self.rate:
            return np.zeros(len(t))
        usual = np.maximum(cavity.variance, scatter**2)
        body, tail = (_log_density(t - cavity.mean, v, censored) for v in (usual, usual + self.variance))
        return expit(tail - body + np.log(self.rate / (1 - self.rate)))

    def given(self, probability: np.ndarray) -> "Streaks":
        """With the rate's posterior mean, given each plug's `probability`."""
        rate = (probability.sum() + USUAL_STREAK_RATE * _RATE_PLUGS) / (len(probability) + _RATE_PLUGS)
        return self._replace(rate=float(rate))


def _log_density(miss: np.ndarray, variance: np.ndarray, censored: np.ndarray) -> np.ndarray:
    z = miss / np.sqrt(variance)
    return np.where(censored, log_ndtr(z), -0.5 * (z**2 + np.log(2 * np.pi * variance)))


def matching_sites(
    cavity: Normal, t: np.ndarray, censored: np.ndarray, in_streak: np.ndarray, streak_variance: float
) -> Sites:
    """One step of expectation propagation.

    A censored plug's site gives the mean and variance of its cavity cut off at the limit. Any site then gets
    the variance that leaves it the pull that it has under the mixture, given the probability `in_streak`.
    """
    shift, extra = np.zeros((2, len(t)))
    mean, variance = cavity.mean[censored], cavity.variance[censored]
    z = np.clip((t[censored] - mean) / np.sqrt(variance), -30.0, 8.0)
    hazard = np.exp(-0.5 * z**2 - 0.5 * np.log(2 * np.pi) - log_ndtr(z))
    shift[censored] = mean - np.sqrt(variance) / (hazard + z) - t[censored]
    extra[censored] = variance * (1 / (hazard * (hazard + z)) - 1)
    total = cavity.variance + extra
    pull = 1 - in_streak * streak_variance / (total + streak_variance)
    return Sites(shift, np.clip(extra + total * (1 / pull - 1), 0.0, IGNORED))
