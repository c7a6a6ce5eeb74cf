"""The predictive distribution: at each row, a mixture of warped normals that each have a wide tail."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr, ndtr, ndtri

from bayes_petro.gp.vector_math import compiled, decay
from bayes_petro.gp.warp import Warp, latent, measured

# For the mean of a function of a standard normal. They reach further up, where permeability has its mass.
_NODES = np.arange(-5, 8, 0.25)
_STAGGER = 4  # many components each take every fourth node


class Mixture(NamedTuple):
    """k components at each of n rows. A component is normal on the latent scale of its own warp.

    Attributes:
        mean, variance: (k, n).
        warps: (k, 2) the fields of each component's Warp.
        weights: (k,), which sum to one.
        tail_rate: (n,) or a number: the probability that `tail_variance` is added.
    """

    mean: np.ndarray
    variance: np.ndarray
    warps: np.ndarray
    weights: np.ndarray
    tail_rate: np.ndarray | float
    tail_variance: float

    def _scores(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """(2, k, n) standard scores, variances and shares of the body and the tail, and (k, n) log slopes."""
        with np.errstate(invalid="ignore", divide="ignore"):
            warp = Warp(*self.warps.T[:, :, None])
            t, log_slope = warp.latent(y)
        beyond = ~np.isfinite(t)
        t = np.where(beyond, 1e3, t)
        variance = np.stack([self.variance, self.variance + self.tail_variance])
        rate = np.broadcast_to(self.tail_rate, y.shape)
        shares = np.stack([1 - rate, rate])[:, None]
        return (t - self.mean) / np.sqrt(variance), variance, shares, np.where(beyond, 0.0, log_slope)

    def below(self, y: np.ndarray) -> np.ndarray:
        """(k, n) each component's probability of a value below y (n,)."""
        z, _, shares, _ = self._scores(y)
        return (shares * ndtr(z)).sum(axis=0)

    def log_density(self, y: np.ndarray, censored: np.ndarray) -> np.ndarray:
        """(k, n) each component's log density at y (n,), or log probability below it where `censored`."""
        z, variance, shares, log_slope = self._scores(y)
        parts = log_slope - 0.5 * (z**2 + np.log(2 * np.pi * variance))
        parts[..., censored] = log_ndtr(z[..., censored])
        with np.errstate(divide="ignore"):
            return np.logaddexp(*(parts + np.log(shares)))

    def draw(self, rng: np.random.Generator, component: np.ndarray | None = None) -> np.ndarray:
        """(k, n) a value from each component; or (n,), from the given `component` of each row."""
        pick = np.s_[:, :] if component is None else (component, np.arange(len(component)))
        mean, variance = self.mean[pick], self.variance[pick]
        variance = variance + self.tail_variance * (rng.uniform(size=mean.shape) < self.tail_rate)
        warp = Warp(*(self.warps.T[:, :, None] if component is None else self.warps[component].T))
        return warp.measured(mean + np.sqrt(variance) * rng.standard_normal(mean.shape))

    def quantiles(self, levels: np.ndarray) -> np.ndarray:
        """(n, levels)."""
        centre = self.weights @ self.mean
        spread = np.sqrt(self.weights @ ((self.mean - centre) ** 2 + self.variance))
        guesses, usual = centre[:, None] + spread[:, None] * ndtri(levels), Warp(*self.weights @ self.warps)
        if len(self.weights) > 1:
            return _solve(*self._by_row(self.warps), levels, usual.measured(guesses))
        # One warp is monotone, so the quantiles can be found before it.
        return usual.measured(_solve(*self._by_row(np.array([Warp()])), levels, guesses))

    def moments(self, growth: float = 0.0, bounds: tuple[float, float] = (-1e300, 1e300)) -> np.ndarray:
        """(3, n) the means of y, of y^2 and of exp(growth y), with y held within `bounds`."""
        stagger = _STAGGER if len(self.weights) >= 4 * _STAGGER else 1
        nodes = _NODES.reshape(-1, stagger).T.copy()
        masses = np.exp(-0.5 * nodes**2)
        masses /= masses.sum(axis=1, keepdims=True)
        rate = np.broadcast_to(self.tail_rate, self.mean.shape[1:]).astype(float)
        sums = np.zeros((3, len(rate)))
        for index, (mean, variance, warp) in enumerate(
            zip(self.mean, self.variance, self.warps, strict=True)
        ):
            for share, more in ((1 - rate, 0.0), (rate, self.tail_variance)):
                if share.any():
                    rule = nodes[index % stagger], masses[index % stagger] * self.weights[index]
                    _add_moments(
                        mean, np.sqrt(variance + more), share, *rule, tuple(warp), growth, *bounds, sums
                    )
        return sums

    def _by_row(self, warps: np.ndarray) -> tuple:
        rate = np.broadcast_to(self.tail_rate, self.mean.shape[1:]).astype(float)
        mean, variance = self.mean.T.copy(), self.variance.T.copy()
        return mean, variance, warps.T.copy(), self.weights, rate, float(self.tail_variance)


@compiled
def _add_moments(
    mean: np.ndarray,
    sd: np.ndarray,
    share: np.ndarray,
    nodes: np.ndarray,
    masses: np.ndarray,
    warp: tuple[float, float],
    growth: float,
    least: float,
    most: float,
    sums: np.ndarray,
) -> None:
    first, second, grown = sums[0], sums[1], sums[2]
    for node in range(len(nodes)):
        z, mass = nodes[node], masses[node]
        for i in range(len(mean)):
            y = min(max(measured(mean[i] + z * sd[i], warp[0], warp[1]), least), most)
            weight, small = mass * share[i], decay(abs(growth * y))
            first[i] += weight * y
            second[i] += weight * y * y
            grown[i] += weight * (1.0 / small if y > 0 else small)


@compiled
def _solve(
    mean: np.ndarray,
    variance: np.ndarray,
    warps: np.ndarray,
    weights: np.ndarray,
    rate: np.ndarray,
    tail_variance: float,
    levels: np.ndarray,
    guesses: np.ndarray,
) -> np.ndarray:
    """Newton's method from the guesses, with bisection where a step could go to and fro in the bracket."""
    k = len(weights)
    offset, slope, scales = np.empty(k), np.empty(k), np.empty((2, k))
    for row in range(len(mean)):
        scales[0], scales[1] = (
            1 / np.sqrt(2 * variance[row]),
            1 / np.sqrt(2 * (variance[row] + tail_variance)),
        )
        for column in range(len(levels)):
            low, high, y = -1e300, 1e300, guesses[row, column]
            reach = 1 / scales[0].min()
            for _ in range(200):
                for j in range(k):
                    t, slope[j] = latent(y, warps[0, j], warps[1, j])
                    offset[j] = t - mean[row, j]
                excess, density = -levels[column], 1e-300
                for part in range(2 if rate[row] else 1):
                    share, scale = rate[row] if part else 1 - rate[row], scales[part]
                    for j in range(k):
                        z = offset[j] * scale[j]
                        excess += share * weights[j] * 0.5 * math.erfc(-z)
                        density += share * weights[j] * decay(z * z) * scale[j] * slope[j] * (abs(z) < 9)
                low, high = (low, y) if excess > 0 else (y, high)
                step = min(max(excess * math.sqrt(math.pi) / density, -reach), reach)
                if abs(step) > 0.5 * (high - low):
                    y = 0.5 * (low + high)
                    continue
                y -= step
                if abs(excess) < 1e-4:  # the step just taken squares this error
                    break
            guesses[row, column] = y
    return guesses
