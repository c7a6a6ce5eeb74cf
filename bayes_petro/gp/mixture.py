"""Quantiles of a mixture of normal distributions, row by row."""

import math

import numpy as np
from scipy.special import ndtri

from bayes_petro.gp.vector_math import compiled, decay


@compiled
def _solve(
    mean: np.ndarray, sd: np.ndarray, weights: np.ndarray, levels: np.ndarray, z: np.ndarray, out: np.ndarray
) -> None:
    """Newton's method from the guesses in `out`, inside the bracket of the components' own quantiles."""
    for row in range(len(mean)):
        centres, widths = mean[row], sd[row]
        for column in range(len(levels)):
            low, high = np.inf, -np.inf
            for k in range(len(weights)):
                own = centres[k] + z[column] * widths[k]
                low, high = min(low, own), max(high, own)
            x = min(max(out[row, column], low), high)
            for _ in range(100):
                excess, density = -levels[column], 0.0
                for k in range(len(weights)):
                    distance = (x - centres[k]) / widths[k]
                    excess += weights[k] * 0.5 * math.erfc(-distance * math.sqrt(0.5))
                    density += weights[k] * decay(0.5 * distance**2) / widths[k]
                low, high = (low, x) if excess > 0 else (x, high)
                x -= excess * math.sqrt(2 * math.pi) / density
                if not low <= x <= high:
                    x = 0.5 * (low + high)
                elif abs(excess) < 1e-4:  # the step just taken squares this error
                    break
            out[row, column] = x


def mixture_moments(mean: np.ndarray, sd: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The (n,) mean and sd of mixtures with components (n, k) and weights (k,) that sum to one."""
    centre = mean @ weights
    return centre, np.sqrt(((mean - centre[:, None]) ** 2 + sd**2) @ weights)


def mixture_quantiles(
    mean: np.ndarray, sd: np.ndarray, weights: np.ndarray, levels: np.ndarray
) -> np.ndarray:
    """(n, len(levels)) quantiles of those mixtures."""
    centre, spread = mixture_moments(mean, sd, weights)
    z = ndtri(levels)
    quantiles = centre[:, None] + spread[:, None] * z
    if len(weights) > 1:
        _solve(np.ascontiguousarray(mean), np.ascontiguousarray(sd), weights, levels, z, quantiles)
    return quantiles
