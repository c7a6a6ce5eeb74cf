"""Joint draws, pathwise: a draw from the prior, plus the posterior mean of what it misses in the data.

No matrix of new rows by new rows is built. A draw departs from the mean by two independent parts. The
response holds the trends, the kernel, and the chains as far as their values at the training rows settle them.
The scatter is the rest of the chains, and the noise.

The chains and the trends are drawn exactly. The kernel is drawn exactly on a set of anchors, and what they
leave of its variance is drawn independently for each row.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bayes_petro.gp import chain
from bayes_petro.gp.covariance import Rows, Scales
from bayes_petro.gp.kernels import kernel_matrix
from bayes_petro.gp.solver import Posterior, anchor_whitener, chunks
from bayes_petro.gp.triangular import add_product, row_squares, times_lower

_TINY = 1e-30


class Anchoring(NamedTuple):
    """Anchors (a, d), and the (n,) share of the kernel's variance that they miss at each row.

    The first `common` anchors depend on no new row. The share costs as much as hundreds of draws, so batches
    at nearby scales may use the same.
    """

    points: np.ndarray
    common: int
    missed: np.ndarray


def anchoring(posterior: Posterior, rows: Rows) -> Anchoring:
    """What `Paths` needs at these rows; `missed` covers the training rows, then them."""
    solver, scales, known = posterior.solver, posterior.scales, posterior.rows.x
    common = solver.anchors(scales, known, known[:0])
    taken = set(map(np.ndarray.tobytes, common))
    more = [point for point in solver.anchors(scales, known[:0], rows.x) if point.tobytes() not in taken]
    points = np.vstack([common, *more])
    missed = _missed(posterior.kernel, scales, points, np.vstack([known, rows.x]))
    missed[: len(known)] = solver.as_noise(missed[: len(known)])
    return Anchoring(points, len(common), missed)


class Paths:
    """Joint draws at m new rows, in any order.

    Two of these for one posterior draw from one joint distribution, if their rows are of different groups
    and their `response` gets equally seeded `common` generators. That holds however the draws are split
    into calls, so groups can be drawn apart, one at a time.

    Attributes:
        new_groups: the groups among the rows that have no training row.
        layers: the number of independent parts of the scatter: the noise, then each chain.
    """

    def __init__(self, posterior: Posterior, rows: Rows, anchors: Anchoring) -> None:
        self._posterior, self._rows, self._anchors = posterior, rows, anchors
        known, scales = posterior.rows, posterior.scales
        self._whiten = anchor_whitener(posterior.kernel, scales, anchors.points)
        self._noise_sd = np.sqrt(np.r_[known.noise, rows.noise] + scales.amplitude**2 * anchors.missed)
        self._bridges = _bridges(known, rows, scales.chain_length)
        self.new_groups = [group for group in dict.fromkeys(rows.group.tolist()) if group not in known.spans]
        self.layers = 1 + len(scales.chain_length)

    def response(
        self, common: np.random.Generator, own: np.random.Generator, offsets: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The mean (m, 1), and (m, k) deviations from it. `offsets` (new groups, k) are standard normal."""
        posterior, rows, anchors, count = self._posterior, self._rows, self._anchors, offsets.shape[1]
        known, scales = posterior.rows, posterior.scales
        prior = _Prior.drawn(scales, known, anchors.common, count, common)
        more = own.standard_normal((count, len(anchors.points) - anchors.common))
        weights = times_lower(np.hstack([prior.kernel, more]), self._whiten)

        by_group = dict(prior.groups)
        for group, offset in zip(self.new_groups, offsets, strict=True):
            by_group[group] = own.standard_normal((count, len(scales.group_sd)))
            by_group[group][:, :1] = offset[:, None]
        at_known, at_new = (
            _smooth_part(posterior.kernel, scales, each, prior.trend, by_group, anchors.points, weights)
            for each in (known, rows)
        )
        at_known += prior.local_part(known, self._noise_sd[: len(known)])
        for path, bridge, sd in zip(prior.chains, self._bridges, rows.chain_sd.T, strict=True):
            for neighbour, weight in zip(bridge.neighbours, bridge.weights * sd, strict=True):
                near = np.flatnonzero(weight)
                at_new[near] += weight[near, None] * path[neighbour[near]]
        explained = posterior.regress(rows, np.column_stack([posterior.y, at_known]))
        at_new -= explained[:, 1:]
        return explained[:, :1].copy(), at_new

    def scatter(self, layer: int, shocks: np.ndarray) -> np.ndarray:
        """One of the `layers` (m, k), from standard normal `shocks` (m, k), which it may overwrite."""
        if not layer:
            shocks *= self._noise_sd[len(self._posterior.rows) :, None]
            return shocks
        bridge = self._bridges[layer - 1]
        path = shocks[bridge.order]
        path *= bridge.shock_sd[:, None]
        chain.walk(bridge.steps, path)
        shocks[bridge.order] = path
        shocks *= self._rows.chain_sd[:, layer - 1, None]
        return shocks


def draw_prior(
    kernel: str, scales: Scales, anchors: np.ndarray, rows: Rows, count: int, rng: np.random.Generator
) -> np.ndarray:
    """(n, count) prior draws with their noise, at sorted rows."""
    prior = _Prior.drawn(scales, rows, len(anchors), count, rng)
    weights = times_lower(prior.kernel, anchor_whitener(kernel, scales, anchors))
    noise = rows.noise + scales.amplitude**2 * _missed(kernel, scales, anchors, rows.x)
    smooth = _smooth_part(kernel, scales, rows, prior.trend, prior.groups, anchors, weights)
    return smooth + prior.local_part(rows, np.sqrt(noise))


class _Prior(NamedTuple):
    """The random numbers of k prior draws at n sorted rows, each of unit variance.

    `trend` is (k, p), `kernel` (k, a), each of `groups` (k, q), and `noise` and each of `chains` (n, k).
    """

    trend: np.ndarray
    kernel: np.ndarray
    groups: dict[int, np.ndarray]
    noise: np.ndarray
    chains: list[np.ndarray]

    @classmethod
    def drawn(
        cls, scales: Scales, rows: Rows, anchors: int, count: int, rng: np.random.Generator
    ) -> "_Prior":
        groups, own, layers = len(rows.spans), len(scales.group_sd), 1 + len(scales.chain_length)
        widths = [len(scales.trend_sd), anchors, *[own] * groups, *[len(rows)] * layers]
        # One draw after another, so that each has the same numbers however many are asked for at once.
        numbers = rng.standard_normal((count, sum(widths)))
        trend, kernel, *rest = np.split(numbers, np.cumsum(widths)[:-1], axis=1)
        noise, *chains = (values.T.copy() for values in rest[groups:])
        for steps, path in zip((rows.steps / scales.chain_length).T.copy(), chains, strict=True):
            chain.walk(steps, path)
        return cls(trend, kernel.copy(), dict(zip(rows.spans, rest[:groups], strict=True)), noise, chains)

    def local_part(self, rows: Rows, noise_sd: np.ndarray) -> np.ndarray:
        """(n, k) the noise and the chains."""
        parts = (sd[:, None] * path for sd, path in zip(rows.chain_sd.T, self.chains, strict=True))
        return sum(parts, noise_sd[:, None] * self.noise)


def _smooth_part(
    kernel: str,
    scales: Scales,
    rows: Rows,
    trend: np.ndarray,
    by_group: dict[int, np.ndarray],
    anchors: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """(n, k) the trend, each group's own, and the kernel, whose `weights` (k, a) are on the anchors."""
    values, own = (rows.basis * scales.trend_sd) @ trend.T, scales.own_basis(rows)
    for group in np.unique(rows.group).tolist() if own.size else ():
        members = np.flatnonzero(rows.group == group)
        values[members] += own[members] @ by_group[group].T
    for chunk in chunks(len(rows), len(anchors)):
        add_product(values[chunk], kernel_matrix(kernel, scales, rows.x[chunk], anchors), weights)
    return values


def _missed(kernel: str, scales: Scales, anchors: np.ndarray, x: np.ndarray) -> np.ndarray:
    whiten, held = anchor_whitener(kernel, scales, anchors), np.empty(len(x))
    for chunk in chunks(len(x), len(anchors)):
        cross = kernel_matrix(kernel, scales, x[chunk], anchors)
        held[chunk] = row_squares(times_lower(cross, whiten, transposed=True))
    return np.maximum(1 - held / scales.amplitude**2, 0.0)


class _Bridge(NamedTuple):
    """One chain of unit variance at m new rows, given its values at the training rows.

    Its mean has `weights` (2, m) on the `neighbours` (2, m), the training rows before and after. What is left
    is a chain too: down the rows in `order` (m,), it has these `steps` (m,) and shocks of `shock_sd` (m,).
    """

    neighbours: np.ndarray
    weights: np.ndarray
    order: np.ndarray
    steps: np.ndarray
    shock_sd: np.ndarray


def _bridges(known: Rows, rows: Rows, lengths: np.ndarray) -> list[_Bridge]:
    n, group = len(known), np.r_[known.group, rows.group]
    position = np.vstack([known.position, rows.position])
    every = np.lexsort((*position.T[::-1], group))
    places, known_places = np.flatnonzero(every >= n), np.flatnonzero(every < n)
    new, following = every[places], np.searchsorted(known_places, places)
    # Past either end stands -1, which is no row.
    before, after = (np.append(every[known_places], -1)[index] for index in (following - 1, following))
    previous, back = np.append(every, -1)[places - 1], np.argsort(new)

    def link_along(along: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        return lambda other: np.where(
            (other >= 0) & (group[other] == group[new]), np.exp(-np.abs(along[new] - along[other])), 0.0
        )

    bridges = []
    for link in map(link_along, (position / lengths).T):
        weights, _ = _between(link(before), link(after))
        (memory, _), variance = _between(link(previous), link(after))
        memory *= previous >= n  # at a training row, nothing is left
        shock_sd = np.sqrt(variance / np.maximum(1 - memory**2, _TINY))
        steps = -np.log(np.maximum(memory, _TINY))
        bridges.append(
            _Bridge(np.array([before, after])[:, back], weights[:, back], new - n, steps, shock_sd)
        )
    return bridges


def _between(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For points of a chain with these (m,) correlations to one on each side: the weights (2, m) on those
    two, and the (m,) variance that they leave.
    """
    second = np.where(first < 1, second, 0.0)  # all three may lie at one position
    free = 1 - (first * second) ** 2
    weights = np.array([first * (1 - second**2), second * (1 - first**2)]) / free
    return weights, (1 - first**2) * (1 - second**2) / free
