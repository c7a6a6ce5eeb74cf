"""A smooth, bounded function through given values and gradients, by a gradient-enhanced kernel.

With the kernel k(r) = (1 + r^2 / 4)^-2, and points x_i, it is the sum of a_i k + (b_i . (x - x_i)) k1. Here
k1 and k2 are minus the first derivative of k in r^2 / 2, and the second.
"""

import numpy as np
from scipy.sparse.linalg import LinearOperator, minres
from scipy.spatial.distance import cdist

from bayes_petro.gp.vector_math import compiled

_LENGTH = 1.3  # in units of the points' distance from their centre
_ANISOTROPY = 0.6  # 1 would make the gradient equally large in every direction
_NUGGET = 2e-3
_BENDS = np.linspace(-1.5, 1.5, 30)  # without zero, by which `_bent` divides
_BEND_SHARE = 0.5  # a full bend stretches the far side so much that its points stand alone
_ITERATIONS, _PRECONDITIONING = 80, 0.5


class Interpolant:
    """Through `value` (n,) and `gradient` (n, size) at z (n, size). A call at one z gives both.

    The kernel's input x is z, bent one parameter at a time, and then stretched along the directions in which
    the function changes most. Where points are few it is raised, by a term whose sd over them is `optimism`.
    """

    def __init__(self, z: np.ndarray, value: np.ndarray, gradient: np.ndarray, optimism: float = 0.0) -> None:
        centre, self._level = z.mean(axis=0), float(np.median(value))
        bend = _BEND_SHARE * _best_bends(z - centre, gradient)
        bent, slope = _bent(z - centre, bend)
        gradient = gradient / slope

        # A point on a steep wall counts for less, or a few of them would decide everything.
        lengths = np.linalg.norm(gradient, axis=1, keepdims=True)
        steepness = np.maximum(lengths / (np.median(lengths) + 1e-12), 1.0)
        sizes, axes = np.linalg.eigh((gradient / steepness).T @ gradient)
        metric = axes * np.maximum(sizes, 1e-3 * np.median(sizes) + 1e-9) ** (_ANISOTROPY / 2)
        metric /= _LENGTH * np.sqrt((bent @ metric).var(axis=0).sum())

        points = bent @ metric
        kernel = _kernel(cdist(points, points, "sqeuclidean"))
        observed = np.column_stack([value - self._level, np.linalg.solve(metric, gradient.T).T])
        weights = _weights(points, kernel, observed, _NUGGET * steepness**2)
        weights[:, 0] -= optimism / kernel[0].sum(axis=1).std()
        self._arrays = tuple(map(np.ascontiguousarray, (centre, bend, metric, points.T, weights.T)))

    def __call__(self, z: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = _at_one_point(z, *self._arrays)
        return self._level + value, gradient


@compiled
def _bent(z: np.ndarray, bend: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A Box-Cox transform of exp(z), and its slope."""
    slope = np.exp(np.minimum(bend * z, 30.0))
    return (slope - 1) / bend, slope


def _best_bends(z: np.ndarray, gradient: np.ndarray) -> np.ndarray:
    """(size,) those under which each gradient varies least, for centred z.

    A likelihood stops changing as an amplitude vanishes or a length grows, which the bend builds in.
    """
    spreads = [(gradient / _bent(z, np.full(z.shape[1], bend))[1]).std(axis=0) for bend in _BENDS]
    return _BENDS[np.argmin(spreads, axis=0)]


@compiled
def _kernel(squares: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """k, k1 and k2 at these squared distances."""
    base = 4 / (4 + squares)
    value = base * base
    return value, value * base, 1.5 * value * value


@compiled
def _at_one_point(
    z: np.ndarray,
    centre: np.ndarray,
    bend: np.ndarray,
    metric: np.ndarray,
    points: np.ndarray,
    weights: np.ndarray,
) -> tuple[float, np.ndarray]:
    """`points` is (size, n), and `weights` (1 + size, n). NUTS calls this at every step."""
    (size, count), (bent, slope) = points.shape, _bent(z - centre, bend)
    x, squares, along = np.zeros(size), np.zeros(count), np.zeros(count)
    for axis in range(size):
        for other in range(size):
            x[axis] += bent[other] * metric[other, axis]
        here, line, weight = x[axis], points[axis], weights[1 + axis]
        for i in range(count):
            squares[i] += (here - line[i]) ** 2
            along[i] += (here - line[i]) * weight[i]
    kernel, first, second = _kernel(squares)
    pull, gradient = first * weights[0] + second * along, np.zeros(size)
    for axis in range(size):
        here, line, weight, total = x[axis], points[axis], weights[1 + axis], 0.0
        for i in range(count):
            total += first[i] * weight[i] - pull[i] * (here - line[i])
        for other in range(size):
            gradient[other] += metric[other, axis] * total
    return (kernel * weights[0] + first * along).sum(), gradient * slope


def _weights(points: np.ndarray, kernel: tuple, observed: np.ndarray, nugget: np.ndarray) -> np.ndarray:
    """The a and b that give the values and gradients `observed` (n, 1 + size), within a `nugget` (n, 1).

    The system has a row for every number observed, so it is solved iteratively and never formed.
    """
    (value, first, second), shape = kernel, (observed.size, observed.size)
    rough_inverse = np.linalg.inv(first + np.diag(_PRECONDITIONING + nugget[:, 0]))

    def times(flat: np.ndarray) -> np.ndarray:
        weights = flat.reshape(observed.shape)
        a, b = weights[:, 0], weights[:, 1:]
        along = points @ b.T - np.vecdot(points, b)
        pull = first * a + second * along
        gradients = first @ b + pull @ points - pull.sum(axis=1, keepdims=True) * points
        return np.ravel(np.column_stack([value @ a + np.vecdot(first, along), gradients]) + nugget * weights)

    weights, _ = minres(
        LinearOperator(shape, times, dtype=float),
        observed.ravel(),
        rtol=1e-8,
        maxiter=_ITERATIONS,
        M=LinearOperator(shape, lambda flat: np.ravel(rough_inverse @ flat.reshape(observed.shape))),
    )
    return weights.reshape(observed.shape)
