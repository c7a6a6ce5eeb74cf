"""Joint draws, pathwise: a draw from the prior, plus the posterior mean of what it misses in the data.

No matrix of new rows by new rows is built. The chains and the trends are drawn exactly. The kernel is drawn
exactly on a set of anchors, and what they leave of its variance is drawn independently for each row.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bayes_petro.gp import chain
from bayes_petro.gp.covariance import Rows, Scales
from bayes_petro.gp.kernels import kernel_matrix
from bayes_petro.gp.solver import Posterior, anchor_whitener, chunks
from bayes_petro.gp.triangular import add_product, row_squares, times_lower


@dataclass(frozen=True)
class Shocks:
    """Random numbers for a draw. Two processes with equally seeded `shared` generators are coupled.

    Their group offsets, chains and noise at the new rows then correlate by the product of their loadings.
    """

    own: np.random.Generator
    shared: np.random.Generator | None = None
    loading: float = 0.0

    def coupled(self, *shape: int) -> np.ndarray:
        if self.shared is None:
            return self.own.standard_normal(shape)
        values = self.shared.standard_normal(shape)
        values *= self.loading
        if abs(self.loading) < 1:
            values += np.sqrt(1 - self.loading**2) * self.own.standard_normal(shape)
        return values


class Anchoring(NamedTuple):
    """Anchors (a, d), and the (n,) share of the kernel's variance that they miss at each row.

    The share costs as much as hundreds of draws, so batches at nearby scales may use the same.
    """

    points: np.ndarray
    missed: np.ndarray


def _anchored(kernel: str, scales: Scales, anchors: np.ndarray, x: np.ndarray) -> Anchoring:
    whiten, held = anchor_whitener(kernel, scales, anchors), np.empty(len(x))
    for chunk in chunks(len(x), len(anchors)):
        cross = kernel_matrix(kernel, scales, x[chunk], anchors)
        held[chunk] = row_squares(times_lower(cross, whiten, transposed=True))
    return Anchoring(anchors, np.maximum(1 - held / scales.amplitude**2, 0.0))


def anchoring(posterior: Posterior, rows: Rows) -> Anchoring:
    """What `draw` needs at these rows; `missed` covers the training rows, then them."""
    every = np.vstack([posterior.rows.x, rows.x])
    points = posterior.solver.anchors(posterior.scales, posterior.rows.x, rows.x)
    return _anchored(posterior.kernel, posterior.scales, points, every)


def draw_prior(
    kernel: str,
    scales: Scales,
    anchors: np.ndarray | Anchoring,
    rows: Rows,
    count: int,
    shocks: Shocks,
    known: int = 0,
) -> np.ndarray:
    """(n, count) prior draws, with their noise. The first `known` rows are never coupled."""
    rng = shocks.own

    def independent() -> np.ndarray:
        return np.vstack([rng.standard_normal((known, count)), shocks.coupled(len(rows) - known, count)])

    order = rows.order()
    ordered = rows.take(order)
    paths = np.zeros((len(rows), count))
    for steps, sd in zip((ordered.steps / scales.chain_length).T.copy(), ordered.chain_sd.T, strict=True):
        path = independent()[order]
        chain.walk(steps, path)
        path *= sd[:, None]
        paths += path
    # Two targets may have different bases, so only the offsets, which come first, are coupled.
    groups = list(dict.fromkeys(rows.group[known:].tolist()))
    offsets, own = (
        dict(zip(groups, shocks.coupled(len(groups), count), strict=True)),
        scales.own_basis(ordered),
    )
    for group, span in ordered.spans.items() if own.size else ():
        coefficients = rng.standard_normal((count, own.shape[1]))
        coefficients[:, 0] = offsets.get(group, coefficients[:, 0])
        add_product(paths[span], own[span], coefficients)
    prior = np.empty_like(paths)
    prior[order] = paths
    del paths

    add_product(prior, rows.basis * scales.trend_sd, rng.standard_normal((count, len(scales.trend_sd))))
    points, missed = anchors if isinstance(anchors, Anchoring) else _anchored(kernel, scales, anchors, rows.x)
    weights = times_lower(rng.standard_normal((count, len(points))), anchor_whitener(kernel, scales, points))
    for chunk in chunks(len(rows), len(points)):
        add_product(prior[chunk], kernel_matrix(kernel, scales, rows.x[chunk], points), weights)
    scatter = independent()
    scatter *= np.sqrt(rows.noise + scales.amplitude**2 * missed)[:, None]
    prior += scatter
    return prior


def draw(
    posterior: Posterior,
    rows: Rows,
    count: int,
    shocks: Shocks,
    anchors: Anchoring | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The mean (m, 1) at new rows, in any order, and (m, count) joint deviations from it, with noise."""
    known, every = len(posterior.rows), posterior.rows.join(rows)
    anchors = anchors or anchoring(posterior, rows)
    prior = draw_prior(posterior.kernel, posterior.scales, anchors, every, count, shocks, known)
    explained = posterior.regress(rows, np.column_stack([posterior.y, prior[:known]]))
    prior[known:] -= explained[:, 1:]
    return explained[:, :1].copy(), prior[known:]
