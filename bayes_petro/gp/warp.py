"""A monotone map from a Gaussian process t to a target y that has a ceiling.

    y = ceiling - width log(1 + exp((ceiling - t) / width))

More than a few widths below the ceiling, y is t.
"""

from typing import NamedTuple

import numpy as np

from bayes_petro.gp.vector_math import compiled, decay, inlined, log


@inlined
def measured(t: float, ceiling: float, width: float) -> float:
    return min(t, ceiling) - width * log(1.0 + decay(abs(ceiling - t) / width))


@inlined
def latent(y: float, ceiling: float, width: float) -> tuple[float, float]:
    """t and dt/dy. Above the ceiling, t is as far up as rounding allows."""
    slope = max(1.0 - decay(max(ceiling - y, 0.0) / width), 1e-300)
    return y - width * log(slope), 1.0 / slope


@compiled
def _below_ceiling(gap: np.ndarray) -> np.ndarray:
    """How far y is below the lesser of t and the ceiling, from the gap between those two, both in widths."""
    for i in range(len(gap)):
        gap[i] = log(1.0 + decay(abs(gap[i])))
    return gap


class Warp(NamedTuple):
    """By default the identity. The fields may be arrays that broadcast against the values."""

    ceiling: float = 1e100
    width: float = 1.0

    def measured(self, t: np.ndarray) -> np.ndarray:
        below = _below_ceiling(np.ravel((self.ceiling - t) / self.width)).reshape(np.shape(t))
        return np.minimum(t, self.ceiling) - self.width * below

    def latent(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """t, and the log of dt/dy, for y below the ceiling."""
        log_slope = -np.log(-np.expm1((y - self.ceiling) / self.width))
        return y + self.width * log_slope, log_slope

    def gradient(self, y: np.ndarray, by_latent: np.ndarray, by_log_slope: np.ndarray) -> np.ndarray:
        """(2,) gradient in the ceiling and the width, given those (n,) in both results of `latent`."""
        gap, log_slope = (self.ceiling - y) / self.width, self.latent(y)[1]
        by_gap = -(self.width * by_latent + by_log_slope) * np.expm1(log_slope)
        return np.array([by_gap.sum() / self.width, by_latent @ log_slope - by_gap @ gap / self.width])
