"""The five kernels, as functions of the scaled distance r = |x - x'| / lengths.

    se        exp(-r^2 / 2)
    rq        (1 + r^2 / (2 shape))^-shape
    matern52  (1 + sqrt(5) r + 5 r^2 / 3) exp(-sqrt(5) r)
    matern32  (1 + sqrt(3) r) exp(-sqrt(3) r)
    exp       exp(-r)

Loops work one row at a time on short buffers, so no matrix is built for any derivative.
"""

import math

import numpy as np

from bayes_petro.gp.covariance import Scales
from bayes_petro.gp.vector_math import compiled, decay, log

_CODES = {"se": 0, "rq": 1, "matern52": 2, "matern32": 3, "exp": 4}


@compiled
def _profile(code: int, shape: float, r2: np.ndarray, value: np.ndarray, slope: np.ndarray) -> None:
    """Fill k and -2 dk/d(r^2). The rational quadratic also overwrites r2 with dk/d(log shape)."""
    if code == 0:
        for i in range(len(r2)):
            value[i] = slope[i] = decay(0.5 * r2[i])
    elif code == 1:
        for i in range(len(r2)):
            slope[i] = log(1.0 + r2[i] * (0.5 / shape))
        for i in range(len(r2)):
            exponent = shape * slope[i]
            value[i] = decay(exponent)
            slope[i] = value[i] / (1.0 + r2[i] * (0.5 / shape))
            r2[i] = 0.5 * r2[i] * slope[i] - exponent * value[i]
    elif code == 2:
        for i in range(len(r2)):
            r = math.sqrt(5.0 * r2[i])
            tail = decay(r)
            value[i] = (1.0 + r + r * r * (1 / 3)) * tail
            slope[i] = (5 / 3) * (1.0 + r) * tail
    elif code == 3:
        for i in range(len(r2)):
            r = math.sqrt(3.0 * r2[i])
            tail = decay(r)
            value[i] = (1.0 + r) * tail
            slope[i] = 3.0 * tail
    else:
        for i in range(len(r2)):
            r = math.sqrt(r2[i])
            value[i] = decay(r)
            # At r = 0 the slope is infinite, but it only ever multiplies a squared distance of zero.
            slope[i] = value[i] / max(r, 1e-100)


@compiled
def _squared_distances(point: np.ndarray, others: np.ndarray, out: np.ndarray) -> None:
    """From `point` (d,) to the first len(out) columns of `others` (d, m)."""
    out[:] = 0.0
    for axis in range(len(point)):
        line, centre = others[axis], point[axis]
        for i in range(len(out)):
            out[i] += (line[i] - centre) ** 2


@compiled
def _fill(
    code: int, shape: float, variance: float, a: np.ndarray, b: np.ndarray, lower: bool, out: np.ndarray
) -> None:
    r2, slope = np.empty(b.shape[1]), np.empty(b.shape[1])
    for row in range(len(a)):
        size = row + 1 if lower else b.shape[1]
        line = out[row, :size]
        _squared_distances(a[row], b, r2[:size])
        _profile(code, shape, r2[:size], line, slope[:size])
        for i in range(size):
            line[i] *= variance


@compiled
def _contract(
    code: int, shape: float, a: np.ndarray, b: np.ndarray, lower: bool, weights: np.ndarray
) -> np.ndarray:
    sums = np.zeros(2 + len(b))
    r2, value, slope = np.empty(b.shape[1]), np.empty(b.shape[1]), np.empty(b.shape[1])
    for row in range(len(a)):
        size = row + 1 if lower else b.shape[1]
        line = weights[row]
        _squared_distances(a[row], b, r2[:size])
        _profile(code, shape, r2[:size], value[:size], slope[:size])
        by_value = by_shape = 0.0
        for i in range(size):
            by_value += line[i] * value[i]
            by_shape += line[i] * r2[i]
            slope[i] *= line[i]
        sums[0] += 2.0 * by_value
        sums[1] += by_shape if code == 1 else 0.0
        for axis in range(len(b)):
            others, centre, total = b[axis], a[row, axis], 0.0
            for i in range(size):
                total += slope[i] * (others[i] - centre) ** 2
            sums[2 + axis] += total
    return sums


def _scaled(scales: Scales, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.ascontiguousarray(a / scales.lengths), np.ascontiguousarray((b / scales.lengths).T)


def kernel_matrix(
    kernel: str,
    scales: Scales,
    a: np.ndarray,
    b: np.ndarray,
    *,
    out: np.ndarray | None = None,
    lower: bool = False,
) -> np.ndarray:
    """amplitude^2 k between a (n, d) and b (m, d), in the first m columns of `out` (n, >= m; C order).

    With `lower`, a is b and only the lower triangle is written.
    """
    if out is None:
        out = np.zeros((len(a), len(b)))
    _fill(_CODES[kernel], float(scales.shape), float(scales.amplitude**2), *_scaled(scales, a, b), lower, out)
    return out


def kernel_gradient(
    kernel: str, scales: Scales, a: np.ndarray, b: np.ndarray, weights: np.ndarray, *, lower: bool = False
) -> np.ndarray:
    """(2 + d,) gradient of sum(weights * kernel_matrix) in log amplitude, log shape and log lengths."""
    sums = _contract(_CODES[kernel], float(scales.shape), *_scaled(scales, a, b), lower, weights)
    return scales.amplitude**2 * sums
