"""Coordinates in which a posterior is nearer to a standard normal, so that NUTS needs fewer steps.

The log of an amplitude that the data hardly need has a steep side and a long tail. No one step size suits
both, so each parameter is a skewed function of a coordinate u:

    theta = centre + scale (u + skew (sqrt(1 + u^2) - 1))
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

_SKEWS = np.linspace(-0.85, 0.85, 35)


@dataclass(frozen=True)
class Geometry:
    """`centre`, `scale` and `skew` are (size,). `covariance` (size, size) is that of u: NUTS's metric."""

    centre: np.ndarray
    scale: np.ndarray
    skew: np.ndarray
    covariance: np.ndarray

    @classmethod
    def normal(cls, mean: np.ndarray, covariance: np.ndarray) -> Self:
        sd = np.sqrt(covariance.diagonal())
        return cls(mean, sd, np.zeros(len(mean)), covariance / np.outer(sd, sd))

    def learnt(self, theta: np.ndarray, gradient: np.ndarray | None = None) -> Self:
        """Improved by draws (n, size), and by the log density's gradients at them if those are known."""
        count, size = theta.shape
        low, centre, high = np.quantile(theta, [0.1, 0.5, 0.9], axis=0)
        plain = replace(self, centre=centre, scale=np.maximum((high - low) / 2.56, 0.1 * self.scale))
        misfits = [replace(plain, skew=np.full(size, skew))._misfit(theta) for skew in _SKEWS]
        found = replace(plain, skew=_SKEWS[np.argmin(misfits + 4 * _SKEWS[:, None] ** 2 / count, axis=0)])

        u, share, ratio = found.coordinates(theta), count / (count + size), self.scale / found.scale
        before = self.covariance * np.outer(ratio, ratio)
        covariance = share * np.atleast_2d(np.cov(u.T)) + (1 - share) * before
        if gradient is not None:
            by_u = found.pull_back(u, gradient)[1]
            precision = share * by_u.T @ by_u / count + (1 - share) * np.linalg.inv(before)
            covariance = _geometric_mean(covariance, precision)
        return replace(found, covariance=covariance)

    def _misfit(self, theta: np.ndarray) -> np.ndarray:
        """(size,) minus the mean log likelihood of draws, if each u is normal."""
        u = self.coordinates(theta)
        return np.log(u.std(axis=0) + 1e-9) + np.log(self.slope(u)).mean(axis=0)

    def draw(self, rng: np.random.Generator, count: int, spread: float = 1.0) -> np.ndarray:
        """(count, size) values of theta at which u is normal, with `spread` times its usual sd."""
        shocks = rng.standard_normal((count, len(self.centre))) * spread
        return self.parameters(shocks @ np.linalg.cholesky(self.covariance).T)

    def parameters(self, u: np.ndarray) -> np.ndarray:
        return self.centre + self.scale * (u + self.skew * (np.hypot(u, 1) - 1))

    def coordinates(self, theta: np.ndarray) -> np.ndarray:
        shifted, rest = (theta - self.centre) / self.scale + self.skew, 1 - self.skew**2
        return (shifted - self.skew * np.sqrt(shifted**2 + rest)) / rest

    def slope(self, u: np.ndarray) -> np.ndarray:
        """Of theta in u, over the `scale`."""
        return 1 + self.skew * u / np.hypot(u, 1)

    def pull_back(self, u: np.ndarray, gradient: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What the Jacobian adds to a log density in theta, up to a constant; and the sum's gradient in u."""
        slope = self.slope(u)
        bend = self.skew / (np.hypot(u, 1) ** 3 * slope)
        return np.log(slope).sum(axis=-1), gradient * self.scale * slope + bend


def _geometric_mean(covariance: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """The metric M with M precision M = covariance, which allows for stiff directions that draws hide."""
    root = np.linalg.cholesky(covariance)
    values, vectors = np.linalg.eigh(root.T @ precision @ root)
    half = root @ vectors / values**0.25
    return half @ half.T
