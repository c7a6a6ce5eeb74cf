"""Compiled least-squares search for a sum of Gaussians at each depth.

A parameter vector holds (height, mu, sigma) for each component. Heights converge in fewer steps than
areas, because widening a peak then leaves its top where it is.
"""

from functools import partial

import numpy as np

from bayes_petro.gp.vector_math import compiled

_compiled = partial(compiled, fastmath={"contract", "reassoc", "arcp"})

_MAX_STEPS = 200
_ROUGH, _FINE = 1e-3, 1e-9  # relative gains at which a start, and then the best of them, stop
_MAX_CUTS = 6


@_compiled
def _evaluate(x: np.ndarray, y: np.ndarray, p: np.ndarray, residual: np.ndarray, slopes: np.ndarray) -> float:
    """Fill the residual (b,) and the model's derivatives (3k, b); return the sum of squares."""
    for j in range(len(x)):
        residual[j] = y[j]
    for c in range(0, len(p), 3):
        for j in range(len(x)):
            z = (x[j] - p[c + 1]) / p[c + 2]
            bell = np.exp(-0.5 * z * z) if z * z < 60.0 else 0.0
            residual[j] -= p[c] * bell
            slopes[c, j] = bell
            slopes[c + 1, j] = p[c] * bell * z / p[c + 2]
            slopes[c + 2, j] = slopes[c + 1, j] * z
    total = 0.0
    for j in range(len(x)):
        total += residual[j] * residual[j]
    return total


@_compiled
def _solve(
    normal: np.ndarray, gradient: np.ndarray, damping: float, low: np.ndarray, step: np.ndarray
) -> None:
    """Marquardt's step by Cholesky, written out because a LAPACK call costs more than a 6 by 6 system."""
    size = len(step)
    for i in range(size):
        for j in range(i + 1):
            value = normal[i, j] if j < i else normal[i, i] * (1.0 + damping) + 1e-12
            for m in range(j):
                value -= low[i, m] * low[j, m]
            low[i, j] = value / low[j, j] if j < i else np.sqrt(value)
        value = gradient[i]
        for m in range(i):
            value -= low[i, m] * step[m]
        step[i] = value / low[i, i]
    for i in range(size - 1, -1, -1):
        for m in range(i + 1, size):
            step[i] -= low[m, i] * step[m]
        step[i] /= low[i, i]


@_compiled
def _descend(x: np.ndarray, y: np.ndarray, p: np.ndarray, bounds: np.ndarray, tolerance: float) -> float:
    """Levenberg-Marquardt inside `bounds` (2, 3), moving `p` in place. Returns the sum of squares."""
    size = len(p)
    residual, slopes = np.empty(len(x)), np.empty((size, len(x)))
    normal, low = np.empty((size, size)), np.empty((size, size))
    gradient, step, trial = np.empty(size), np.empty(size), np.empty(size)
    for i in range(size):
        p[i] = min(max(p[i], bounds[0, i % 3]), bounds[1, i % 3])
    best = _evaluate(x, y, p, residual, slopes)
    damping, moved = 1e-2, True
    for _ in range(_MAX_STEPS):
        if moved:
            for i in range(size):
                value = 0.0
                for j in range(len(x)):
                    value += slopes[i, j] * residual[j]
                gradient[i] = value
                for m in range(i + 1):
                    value = 0.0
                    for j in range(len(x)):
                        value += slopes[i, j] * slopes[m, j]
                    normal[i, m] = value
                if p[i] == bounds[0 if gradient[i] < 0.0 else 1, i % 3]:
                    normal[i, i] = 1e30  # pressed against a bound: the others move without it
        _solve(normal, gradient, damping, low, step)
        for i in range(size):
            trial[i] = min(max(p[i] + step[i], bounds[0, i % 3]), bounds[1, i % 3])
        total = _evaluate(x, y, trial, residual, slopes)
        settled = abs(best - total) < tolerance * best + 1e-20 and damping < 1.0
        moved = total < best
        if moved:
            best = total
            for i in range(size):
                p[i] = trial[i]
        damping = max(damping / 5.0, 1e-9) if moved else damping * 8.0
        if settled or damping > 1e8:
            break
    return best


@_compiled
def _moments(x: np.ndarray, y: np.ndarray, first: int, stop: int, p: np.ndarray, c: int) -> None:
    """Set component `c` of `p` to the top, mean and spread of bins first to stop - 1."""
    top, mass, mean, square = 0.0, 0.0, 0.0, 0.0
    for j in range(first, stop):
        weight = max(y[j], 0.0) ** 2 + 1e-12  # squares keep a low tail from dragging the start off its peak
        top = max(top, y[j])
        mass += weight
        mean += weight * x[j]
        square += weight * x[j] * x[j]
    mean /= mass
    p[3 * c] = top
    p[3 * c + 1] = mean
    p[3 * c + 2] = np.sqrt(2.0 * max(square / mass - mean * mean, 0.0))


@_compiled
def _hills(y: np.ndarray, edges: np.ndarray) -> int:
    """Fill `edges` with the (first, stop) bins of the strongest hills of `y`; return how many."""
    strength = np.empty(len(edges))
    count, first, energy = 0, 0, 0.0
    for j in range(len(y)):
        energy += max(y[j], 0.0) ** 2
        if j < len(y) - 1 and not (j > first and y[j - 1] >= y[j] < y[j + 1]):
            continue
        slot = count
        if count == len(edges):
            slot = 0
            for other in range(count):
                if strength[other] < strength[slot]:
                    slot = other
        if energy > (strength[slot] if slot < count else 0.0):
            strength[slot], edges[slot, 0], edges[slot, 1] = energy, first, j + 1
            count = max(count, slot + 1)
        first, energy = j + 1, 0.0
    return count


@_compiled
def _starts(x: np.ndarray, y: np.ndarray, fewer: np.ndarray, starts: np.ndarray) -> int:
    """Fill `starts` with guesses that have one more component than the fit `fewer`; return how many."""
    new = len(fewer) // 3
    residual = np.empty(len(x))
    _evaluate(x, y, fewer, residual, np.empty((len(fewer), len(x))))
    for row in range(len(starts)):
        for i in range(len(fewer)):
            starts[row, i] = fewer[i]
    edges = np.empty((3, 2), np.int64)
    count = _hills(residual, edges)
    for row in range(count):  # a peak where the fit falls short
        _moments(x, residual, edges[row, 0], edges[row, 1], starts[row], new)
    _moments(x, residual, 0, len(x), starts[count], new)  # a broad floor
    count += 1
    for old in range(new):  # an old component gives way to the bins on either side of a cut
        for cut in range(_MAX_CUTS):
            middle = fewer[3 * old + 1] + fewer[3 * old + 2] * (cut - 0.5 * (_MAX_CUTS - 1)) * 0.6
            split = 0
            while split < len(x) and x[split] < middle:
                split += 1
            if 0 < split < len(x):
                for j in range(len(x)):
                    z = (x[j] - fewer[3 * old + 1]) / fewer[3 * old + 2]
                    residual[j] += fewer[3 * old] * np.exp(-0.5 * z * z)
                _moments(x, residual, 0, split, starts[count], old)
                _moments(x, residual, split, len(x), starts[count], new)
                _evaluate(x, y, fewer, residual, np.empty((len(fewer), len(x))))
                count += 1
    return count


@_compiled
def search(
    x: np.ndarray, y: np.ndarray, bounds: np.ndarray, fewer: np.ndarray, found: np.ndarray
) -> np.ndarray:
    """Find the best mixture with one more component than `fewer`, at each of n depths.

    Args:
        x: (b,) rising log10 T2.
        y: (n, b) finite amplitudes, each row scaled to a top of one.
        bounds: (2, 3) the least and the greatest height, mu and sigma.
        fewer: (n, 3k) the best mixtures of k components; k may be zero.
        found: (n, 3k + 3), filled with the result.

    Returns:
        (n,) residual sums of squares.
    """
    size = found.shape[1]
    sums = np.empty(len(y))
    starts = np.empty((4 + _MAX_CUTS * (size // 3), size))
    for row in range(len(y)):
        best, least = 0, np.inf
        for start in range(_starts(x, y[row], fewer[row], starts)):
            total = _descend(x, y[row], starts[start], bounds, _ROUGH)
            if total < least:
                best, least = start, total
        sums[row] = _descend(x, y[row], starts[best], bounds, _FINE)
        for i in range(size):
            found[row, i] = starts[best, i]
    return sums
