"""A cheap stand-in for a log posterior: its normal prior, plus an interpolant of the log likelihood.

The interpolant is a gradient-enhanced rational quadratic kernel. It is bounded, and the likelihood has a
maximum, so the surrogate's tails are the prior's and no lighter than the posterior's.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse.linalg import LinearOperator, minres

from bayes_petro.gp.triangular import row_squares

_LENGTH = 1.5  # in units of the points' distance from their centre
_ANISOTROPY = 0.7  # 1 would make the likelihood's gradient equally large in every direction
_NUGGET = 1e-3
_BENDS = np.linspace(-1.5, 1.5, 30)  # without zero, by which `_bent` divides
_BEND_SHARE = 0.6  # a full bend stretches the far side so much that its points stand alone
_ITERATIONS, _PRECONDITIONING = 120, 0.5

type _Kernel = tuple[np.ndarray, np.ndarray, np.ndarray]


class Evaluations(NamedTuple):
    """Points theta (n, size), with the exact log posterior (n,) and its gradient (n, size) at each."""

    theta: np.ndarray
    value: np.ndarray
    gradient: np.ndarray


class Prior(NamedTuple):
    """Independent normal priors, each field (size,)."""

    mean: np.ndarray
    sd: np.ndarray


class Surrogate:
    """Called with theta (size,), it gives a log density and its gradient.

    The kernel's input is theta in the prior's standard deviations, bent one parameter at a time, and then
    stretched along the directions in which the likelihood changes most.
    """

    def __init__(self, prior: Prior, known: Evaluations) -> None:
        z = (known.theta - prior.mean) / prior.sd
        value, gradient = known.value + 0.5 * (z**2).sum(axis=1), known.gradient * prior.sd + z
        self._prior, self._centre, self._level = prior, z.mean(axis=0), float(value.min())
        self._bend = _BEND_SHARE * _best_bends(z - self._centre, gradient)
        x, slope = _bent(z - self._centre, self._bend)
        gradient = gradient / slope

        # A point on a steep wall counts for less, or a few of them would decide everything.
        lengths = np.linalg.norm(gradient, axis=1, keepdims=True)
        steepness = np.maximum(lengths / (np.median(lengths) + 1e-12), 1.0)
        sizes, axes = np.linalg.eigh((gradient / steepness).T @ gradient)
        self._metric = axes * np.maximum(sizes, 1e-3 * np.median(sizes) + 1e-9) ** (_ANISOTROPY / 2)
        self._metric /= _LENGTH * np.sqrt((x @ self._metric).var(axis=0).sum())
        observed = np.column_stack([value - self._level, np.linalg.solve(self._metric, gradient.T).T])
        self._interpolant = _interpolant(x @ self._metric, observed, _NUGGET * steepness**2)

    def __call__(self, theta: np.ndarray) -> tuple[float, np.ndarray]:
        z = (theta - self._prior.mean) / self._prior.sd
        x, slope = _bent(z - self._centre, self._bend)
        x = x @ self._metric
        value, gradient = self._interpolant(x, self._interpolant.kernel(x))
        return self._level + value - 0.5 * (z @ z), (self._metric @ gradient * slope - z) / self._prior.sd


def _bent(z: np.ndarray, bend: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A Box-Cox transform of exp(z), and its slope."""
    slope = np.exp(np.minimum(bend * z, 30.0))
    return (slope - 1) / bend, slope


def _best_bends(z: np.ndarray, gradient: np.ndarray) -> np.ndarray:
    """(size,) those under which each gradient varies least, for centred z.

    A likelihood stops changing as an amplitude vanishes or a length grows, which the bend builds in.
    """
    return _BENDS[np.argmin([(gradient / _bent(z, bend)[1]).std(axis=0) for bend in _BENDS[:, None]], axis=0)]


class _Interpolant:
    """A sum of the kernel and of its derivatives at `points` (n, size), with `weights` (n, 1 + size)."""

    def __init__(self, points: np.ndarray, weights: np.ndarray) -> None:
        self._points, self._squares = points, row_squares(points)
        self._of_value, self._of_slope = weights[:, 0].copy(), weights[:, 1:].copy()
        self._offsets = np.einsum("ij,ij->i", points, self._of_slope)

    def kernel(self, x: np.ndarray) -> _Kernel:
        """(1 + r^2 / 4)^-2 between x (..., size) and the points; then, twice, minus its slope in r^2 / 2."""
        base = 4 / (x @ self._points.T * -2 + self._squares + (4 + (x * x).sum(axis=-1, keepdims=True)))
        value = base * base
        first = value * base
        return value, first, 1.5 * first * base

    def __call__(self, x: np.ndarray, kernel: _Kernel) -> tuple[np.ndarray, np.ndarray]:
        """The value (...) and gradient (..., size) at x."""
        value, first, second = kernel
        along = x @ self._of_slope.T - self._offsets
        pull = first * self._of_value + second * along
        return (
            value @ self._of_value + np.vecdot(first, along),
            first @ self._of_slope + pull @ self._points - pull.sum(axis=-1, keepdims=True) * x,
        )


def _interpolant(points: np.ndarray, observed: np.ndarray, nugget: np.ndarray) -> _Interpolant:
    """Through the values and gradients `observed` (n, 1 + size), within a `nugget` (n, 1).

    The system has a row for every number observed, so conjugate gradients solve it without forming it.
    """
    kernel, shape = _Interpolant(points, observed).kernel(points), (observed.size, observed.size)
    rough_inverse = np.linalg.inv(kernel[1] + np.diag(_PRECONDITIONING + nugget[:, 0]))

    def times(flat: np.ndarray) -> np.ndarray:
        weights = flat.reshape(observed.shape)
        return np.ravel(np.column_stack(_Interpolant(points, weights)(points, kernel)) + nugget * weights)

    weights, _ = minres(
        LinearOperator(shape, times, dtype=float),
        observed.ravel(),
        rtol=1e-8,
        maxiter=_ITERATIONS,
        M=LinearOperator(shape, lambda flat: np.ravel(rough_inverse @ flat.reshape(observed.shape))),
    )
    return _Interpolant(points, weights.reshape(observed.shape))
