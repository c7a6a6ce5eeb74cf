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
from scipy.sparse.linalg import LinearOperator, minres

from bayes_petro.gp.triangular import row_squares

_LENGTH = 1.3  # in units of the points' distance from their centre
_ANISOTROPY = 0.6  # 1 would make the likelihood's gradient equally large in every direction
_LEAST_MISFIT = 1e-3  # keeps its log finite for a target that does not vary
_NUGGET = 2e-3
_BENDS = np.linspace(-1.5, 1.5, 30)  # without zero, by which `_bent` divides
_BEND_SHARE = 0.5  # a full bend stretches the far side so much that its points stand alone
_ITERATIONS, _PRECONDITIONING = 80, 0.5

type _Kernel = tuple[np.ndarray, np.ndarray, np.ndarray]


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
    most where the `known` points are few, so it is raised there: by a term whose sd over them is `optimism`.
    """

    def __init__(self, prior: Prior, known: Evaluations, optimism: float = 0.0) -> None:
        z, misfit = (known.theta - prior.mean) / prior.sd, known.misfit + _LEAST_MISFIT
        self._prior, self._usual = prior, float(np.median(misfit))
        log_misfit, by_log_misfit = np.log(misfit), known.misfit_gradient * prior.sd / misfit[:, None]
        self._log_misfit = _Approximation(z, log_misfit, by_log_misfit, 0.0)
        rest = known.value + 0.5 * row_squares(z) + misfit - self._usual * log_misfit
        by_rest = known.gradient * prior.sd + z + (misfit - self._usual)[:, None] * by_log_misfit
        self._rest = _Approximation(z, rest, by_rest, optimism)

    def __call__(self, theta: np.ndarray) -> tuple[float, np.ndarray]:
        z = (theta - self._prior.mean) / self._prior.sd
        (rest, by_rest), (log_misfit, by_log_misfit) = self._rest(z), self._log_misfit(z)
        misfit = math.exp(min(log_misfit, 50.0))
        return (
            rest - misfit + self._usual * log_misfit - 0.5 * (z @ z),
            (by_rest + (self._usual - misfit) * by_log_misfit - z) / self._prior.sd,
        )


class _Approximation:
    """To a function with `value` (n,) and `gradient` (n, size) at z (n, size), by a gradient-enhanced kernel.

    The kernel's input is z, bent one parameter at a time, and then stretched along the directions in which
    the function changes most.
    """

    def __init__(self, z: np.ndarray, value: np.ndarray, gradient: np.ndarray, optimism: float) -> None:
        self._centre, self._level = z.mean(axis=0), float(np.median(value))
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
        points = x @ self._metric
        kernel = _Interpolant(points, observed).kernel(points)
        weights = _weights(points, kernel, observed, _NUGGET * steepness**2)
        weights[:, 0] -= optimism / kernel[0].sum(axis=1).std()
        self._interpolant = _Interpolant(points, weights)

    def __call__(self, z: np.ndarray) -> tuple[float, np.ndarray]:
        x, slope = _bent(z - self._centre, self._bend)
        x = x @ self._metric
        value, gradient = self._interpolant(x, self._interpolant.kernel(x))
        return self._level + float(value), self._metric @ gradient * slope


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


def _weights(points: np.ndarray, kernel: _Kernel, observed: np.ndarray, nugget: np.ndarray) -> np.ndarray:
    """Those that give the values and gradients `observed` (n, 1 + size), within a `nugget` (n, 1).

    The system has a row for every number observed, so it is solved iteratively and never formed.
    """
    shape = observed.size, observed.size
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
    return weights.reshape(observed.shape)
