"""Joint draws, pathwise: a draw from the prior, plus the posterior mean of what it misses in the data.

No matrix of new rows by new rows is built. The chain and the trends are drawn exactly. The kernel is drawn
exactly on a set of anchors, and what they leave of its variance is drawn independently for each row.
"""

from dataclasses import dataclass

import numpy as np

from bayes_petro.gp import chain
from bayes_petro.gp.kernels import kernel_matrix
from bayes_petro.gp.solver import Posterior, anchor_whitener, chunks
from bayes_petro.gp.terms import Rows
from bayes_petro.gp.triangular import add_product, row_squares, times_lower


@dataclass(frozen=True)
class Shocks:
    """Random numbers for a draw. Two processes with equally seeded `shared` generators are coupled.

    Their group trends, chains and noise at the new rows then correlate by the product of their loadings.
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


def draw(posterior: Posterior, rows: Rows, noise: np.ndarray, count: int, shocks: Shocks) -> np.ndarray:
    """(m, count) joint draws at new rows, in any order, with their (m,) `noise` variance included."""
    scales, known, rng = posterior.scales, len(posterior.rows), shocks.own
    every = posterior.rows.join(rows)

    def independent() -> np.ndarray:
        return np.vstack([rng.standard_normal((known, count)), shocks.coupled(len(rows), count)])

    order = every.order()
    ordered = every.take(order)
    paths = independent()[order]
    chain.walk(ordered.steps / scales.chain_length, paths)
    paths *= scales.chain_sd
    new_groups = set(np.unique(rows.group).tolist())
    for group, span in ordered.spans.items():
        shape = (count, len(scales.group_sd))
        coefficients = shocks.coupled(*shape) if group in new_groups else rng.standard_normal(shape)
        add_product(paths[span], ordered.basis[span] * scales.group_sd, coefficients)
    prior = np.empty_like(paths)
    prior[order] = paths
    del paths

    add_product(prior, every.basis * scales.trend_sd, rng.standard_normal((count, len(scales.trend_sd))))
    anchors = posterior.anchors(rows)
    whiten = anchor_whitener(posterior.kernel, scales, anchors)
    weights = rng.standard_normal((count, len(anchors)))
    white = np.concatenate([posterior.noise, noise])
    for chunk in chunks(len(every), len(anchors)):
        features = kernel_matrix(posterior.kernel, scales, every.x[chunk], anchors)
        times_lower(features, whiten, transposed=True)
        add_product(prior[chunk], features, weights)
        white[chunk] += np.maximum(scales.amplitude**2 - row_squares(features), 0.0)
    scatter = independent()
    scatter *= np.sqrt(white)[:, None]
    prior += scatter
    del scatter

    draws = posterior.regress(rows, posterior.y[:, None] - prior[:known])
    draws += prior[known:]
    return draws
