"""A sum of exponential kernels along a line as a Markov chain, at a cost linear in the rows.

T is the sum over c chains of sd_i sd_j exp(-distance), plus a diagonal of noise. Each chain is a state of
unit variance, which a row observes through its `sd` (n, c). Everything is in covariance (Kalman) form,
because two rows at one position make the precision singular. `steps` (n, c) is each row's distance from the
one before, in units of each chain's length.
"""

import math

import numpy as np

from bayes_petro.gp.vector_math import compiled, decay


@compiled
def _filter(links: np.ndarray, sd: np.ndarray, precision: np.ndarray) -> tuple:
    """Before each row is seen: the states' covariance less the identity (n, c, c), their covariance with
    the row (n, c), and one over the row's variance (n,), which is zero if the row is not observed.
    """
    n, c = sd.shape
    known, cross, inverse = np.zeros((n, c, c)), sd.copy(), np.empty(n)
    for i in range(n):
        variance = 0.0
        for a in range(c):
            for b in range(c if i else 0):
                settled = known[i - 1, a, b] - cross[i - 1, a] * cross[i - 1, b] * inverse[i - 1]
                known[i, a, b] = links[i, a] * links[i, b] * settled
                cross[i, a] += known[i, a, b] * sd[i, b]
            variance += cross[i, a] * sd[i, a]
        inverse[i] = precision[i] / (1.0 + precision[i] * max(variance, 0.0))
    return known, cross, inverse


@compiled
def _look_back(steps: np.ndarray, links: np.ndarray, sd: np.ndarray, filtered: tuple) -> tuple:
    """The diagonal of T^-1 (n,), the chains' posterior variance (n,), and the derivatives of log |T| in
    log sd (n, c) and in each chain's log length (c,).
    """
    (known, cross, inverse), (n, c) = filtered, sd.shape
    diagonal, variance, by_sd, by_length = inverse.copy(), np.zeros(n), np.empty((n, c)), np.zeros(c)
    later, pull = np.zeros((c, c)), np.empty(c)  # the derivative of log |T| in the states' covariance
    for i in range(n - 1, -1, -1):
        for a in range(c):
            pull[a] = 0.0
            for b in range(c):
                pull[a] += later[a, b] * cross[i, b] * inverse[i]
            diagonal[i] += pull[a] * cross[i, a] * inverse[i]
        for a in range(c):
            spread = pull[a]
            variance[i] += cross[i, a] * sd[i, a]
            for b in range(c):
                spread += known[i, a, b] * pull[b]
                here = (
                    later[a, b] - sd[i, a] * pull[b] - pull[a] * sd[i, b] + diagonal[i] * sd[i, a] * sd[i, b]
                )
                variance[i] -= cross[i, a] * here * cross[i, b]
                by_length[a] += 2.0 * steps[i, a] * here * known[i, a, b]
                later[a, b] = links[i, a] * links[i, b] * here
            by_sd[i, a] = 2.0 * sd[i, a] * (diagonal[i] * cross[i, a] - spread)
    return diagonal, variance, by_sd, by_length


@compiled
def _apply(
    links: np.ndarray, sd: np.ndarray, filtered: tuple, columns: np.ndarray, solve: bool, out: np.ndarray
) -> None:
    (_, cross, inverse), (n, c), k = filtered, sd.shape, columns.shape[1]
    state, news = np.zeros((c, k)), np.empty(k)
    for i in range(n):
        seen, expected = columns[i], out[i]
        expected[:] = 0.0
        for a in range(c):
            line, link, weight = state[a], links[i, a], sd[i, a]
            for j in range(k):
                line[j] *= link
                expected[j] += weight * line[j]
        for a in range(c):
            line, gain = state[a], cross[i, a] * inverse[i]
            for j in range(k):
                line[j] += gain * (seen[j] - expected[j])
    state[:] = 0.0
    for i in range(n - 1, -1, -1):
        seen, here, scale = columns[i], out[i], inverse[i]
        for j in range(k):
            news[j] = scale * (seen[j] - here[j])
        for a in range(c):
            line, gain = state[a], cross[i, a] * scale
            for j in range(k):
                news[j] -= gain * line[j]
        for a in range(c):
            line, link, weight, share = state[a], links[i, a], sd[i, a], cross[i, a]
            for j in range(k):
                total = line[j] + weight * news[j]
                here[j] += share * total
                line[j] = link * total
        for j in range(k if solve else 0):
            here[j] = news[j]


@compiled
def _quadratic_gradient(
    steps: np.ndarray, links: np.ndarray, sd: np.ndarray, columns: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    (n, c), k = sd.shape, columns.shape[1]
    by_sd, by_length = np.zeros((n, c)), np.zeros(c)
    for a in range(c):
        sums, by_distance = np.zeros(k), np.zeros(k)
        for i in range(n):
            here, link, step, weight = columns[i], links[i, a], steps[i, a], sd[i, a]
            total = farther = 0.0
            for j in range(k):
                carried = link * sums[j]
                by_distance[j] = link * by_distance[j] + step * carried
                sums[j] = carried + weight * here[j]
                total += here[j] * sums[j]
                farther += here[j] * by_distance[j]
            by_sd[i, a] = 2.0 * weight * total
            by_length[a] += 2.0 * weight * farther
        sums[:] = 0.0
        for i in range(n - 1, -1, -1):
            here, link, weight, total = columns[i], links[i, a], sd[i, a], 0.0
            for j in range(k):
                total += here[j] * sums[j]
                sums[j] = link * (sums[j] + weight * here[j])
            by_sd[i, a] += 2.0 * weight * total
    return by_sd, by_length


def _links(steps: np.ndarray) -> np.ndarray:
    return np.where(steps < 50, np.exp(-np.minimum(steps, 50)), 0.0)


class Chains:
    """T for n rows. `precision` (n,) is one over the noise, and zero at a row that is not observed.

    Attributes:
        inverse_diagonal: (n,) of T^-1.
        variance: (n,) of the chains' sum, given the observed rows.
        determinant_gradient: of log |T|, in log sd (n, c) and in each chain's log length (c,).
    """

    def __init__(self, steps: np.ndarray, sd: np.ndarray, precision: np.ndarray) -> None:
        self._steps, self._sd = np.ascontiguousarray(steps), np.ascontiguousarray(sd)
        self._links = _links(self._steps)
        self._filtered = _filter(self._links, self._sd, precision)
        self.inverse_diagonal, self.variance, *self.determinant_gradient = _look_back(
            self._steps, self._links, self._sd, self._filtered
        )

    def log_determinant(self) -> float:
        return -float(np.log(self._filtered[2]).sum())

    def solve(self, columns: np.ndarray, out: np.ndarray) -> np.ndarray:
        """T^-1 columns, in `out`. Both are (n, k) and C-ordered."""
        _apply(self._links, self._sd, self._filtered, columns, True, out)
        return out

    def smooth(self, columns: np.ndarray) -> np.ndarray:
        """The posterior mean of the chains' sum, given each of `columns` (n, k) as its observations."""
        out = np.empty_like(columns)
        _apply(self._links, self._sd, self._filtered, columns, False, out)
        return out

    def quadratic_gradient(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of the sum of v' T v over `columns` (n, k), as `determinant_gradient` is of log |T|."""
        return _quadratic_gradient(self._steps, self._links, self._sd, columns)


@compiled
def walk(steps: np.ndarray, shocks: np.ndarray) -> None:
    """Turn standard normal `shocks` (n, k) into k paths of one chain with `steps` (n,), in place."""
    for i in range(1, len(steps)):
        link = decay(steps[i])
        fresh = math.sqrt(max(1.0 - link * link, 0.0))
        for j in range(shocks.shape[1]):
            shocks[i, j] = link * shocks[i - 1, j] + fresh * shocks[i, j]
