"""The exponential kernel along a line as a Markov chain, at a cost linear in the rows.

T is chain_sd^2 exp(-distance / chain_length) plus a diagonal of noise. Everything here is in covariance
(Kalman) form, because two rows at one position make the tridiagonal precision singular.
`steps` (n,) is each row's distance from the one before, in units of chain_length.
"""

import math

import numpy as np

from bayes_petro.gp.vector_math import compiled, decay


@compiled
def smooth(
    steps: np.ndarray, variance: float, precision: np.ndarray, columns: np.ndarray, out: np.ndarray
) -> np.ndarray:
    """The chain's posterior mean, in `out`, given each of `columns` (n, k) as its noisy observations.

    `precision` (n,) is one over the noise, and zero at a row that is not observed. Returns the (n,)
    posterior variance.
    """
    n, k = columns.shape
    link, ahead, settled = np.empty(n), np.empty(n), np.empty(n)
    for i in range(n):
        link[i] = decay(steps[i]) if i else 0.0
        before = max(i - 1, 0)
        ahead[i] = variance + (link[i] ** 2 * (settled[before] - variance) if i else 0.0)
        settled[i] = ahead[i] / (1.0 + ahead[i] * precision[i])
        gain = settled[i] * precision[i]
        carry = (1.0 - gain) * link[i]
        here, seen = out[i], columns[i]
        last = out[before] if i else seen
        for j in range(k):
            here[j] = carry * last[j] + gain * seen[j]
    for i in range(n - 2, -1, -1):
        gain = settled[i] * link[i + 1] / max(ahead[i + 1], 1e-300)
        keep = 1.0 - gain * link[i + 1]
        here, following = out[i], out[i + 1]
        for j in range(k):
            here[j] = keep * here[j] + gain * following[j]
        settled[i] += gain * gain * (settled[i + 1] - ahead[i + 1])
    return settled


@compiled
def log_determinant(steps: np.ndarray, variance: float, noise: np.ndarray) -> tuple[float, float, float]:
    """log |T|, and its derivatives in log chain_sd and log chain_length."""
    total = total_sd = total_length = 0.0
    settled, settled_sd, settled_length = variance, 2.0 * variance, 0.0
    for i in range(len(steps)):
        link2 = decay(2.0 * steps[i])
        ahead = variance + link2 * (settled - variance)
        ahead_sd = 2.0 * variance + link2 * (settled_sd - 2.0 * variance)
        ahead_length = link2 * (settled_length + 2.0 * steps[i] * (settled - variance))
        spread = ahead + noise[i]
        total += math.log(spread)
        total_sd += ahead_sd / spread
        total_length += ahead_length / spread
        kept = noise[i] / spread
        settled, settled_sd, settled_length = ahead * kept, ahead_sd * kept**2, ahead_length * kept**2
    return total, total_sd, total_length


@compiled
def quadratic_gradient(steps: np.ndarray, variance: float, columns: np.ndarray) -> np.ndarray:
    """(2,) derivatives of the sum of c' T c over `columns` (n, k), in log chain_sd and log chain_length."""
    n, k = columns.shape
    earlier, earlier_by_distance = np.zeros(k), np.zeros(k)
    by_sd = by_length = 0.0
    for i in range(n):
        link, step, here = decay(steps[i]), steps[i], columns[i]
        for j in range(k):
            carried = link * earlier[j]
            earlier_by_distance[j] = link * earlier_by_distance[j] + step * carried
            by_sd += here[j] * (here[j] + 2.0 * carried)
            by_length += here[j] * earlier_by_distance[j]
            earlier[j] = carried + here[j]
    return 2.0 * variance * np.array([by_sd, by_length])


@compiled
def walk(steps: np.ndarray, shocks: np.ndarray) -> None:
    """Turn independent standard normal `shocks` (n, k) into k paths of unit variance, in place."""
    for i in range(1, len(steps)):
        link = decay(steps[i])
        fresh = math.sqrt(max(1.0 - link * link, 0.0))
        for j in range(shocks.shape[1]):
            shocks[i, j] = link * shocks[i - 1, j] + fresh * shocks[i, j]


@compiled
def weighted_sums(steps: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """For each row, the sum of `columns` (n, k) over all rows, weighted by exp(-distance)."""
    before, after = columns.copy(), np.zeros_like(columns)
    n, k = columns.shape
    for i in range(1, n):
        for j in range(k):
            before[i, j] += decay(steps[i]) * before[i - 1, j]
            after[n - 1 - i, j] = decay(steps[n - i]) * (after[n - i, j] + columns[n - i, j])
    return before + after
