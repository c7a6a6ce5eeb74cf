"""The scalable solver: inducing points for the kernel, and every other term exact.

The covariance is U U' + B. U (n, M) holds the kernel's features on the inducing points, then the trend's.
B has a block for each group: the group's own trend plus T, which is the chains plus the noise. Time grows as
n M^2, and memory as 16 n M bytes.

The inducing points miss some of the kernel's variance at each row. FITC adds that to the row's noise.
The variational bound (Titsias, 2009) leaves it out of the covariance, and takes sum(missed / noise) / 2 off
the log density. Under both, a prediction has the missed variance of its own row.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag

from bayes_petro.gp.chain import Chains
from bayes_petro.gp.covariance import Evaluation, Marginal, Normal, Rows, Scales, log_normal
from bayes_petro.gp.kernels import kernel_gradient, kernel_matrix
from bayes_petro.gp.solver import Posterior, Solver, anchor_whitener, chunks
from bayes_petro.gp.triangular import add_product, row_squares, times_lower, whitener


class _Features:
    """The map from rows to U."""

    def __init__(self, kernel: str, scales: Scales, inducing: np.ndarray) -> None:
        self.kernel, self.scales, self.inducing = kernel, scales, inducing
        self.whiten = block_diag(anchor_whitener(kernel, scales, inducing), np.diag(scales.trend_sd))

    def unwhitened(self, rows: Rows, out: np.ndarray | None = None) -> np.ndarray:
        """(n, M) the kernel at the inducing points, then the trend's basis. U is this times `whiten`'."""
        out = np.empty((len(rows), len(self.whiten))) if out is None else out
        kernel_matrix(self.kernel, self.scales, rows.x, self.inducing, out=out)
        out[:, len(self.inducing) :] = rows.basis
        return out

    def __call__(self, rows: Rows, out: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """U (n, M), and the (n,) kernel variance that it misses."""
        u = times_lower(self.unwhitened(rows, out), self.whiten, transposed=True)
        return u, np.maximum(self.scales.amplitude**2 - row_squares(u[:, : len(self.inducing)]), 0.0)


class _Blocks:
    """B, whose inverse is T^-1 - E E' within each group."""

    def __init__(self, rows: Rows, scales: Scales, diagonal: np.ndarray) -> None:
        self.chains = Chains(rows.steps / scales.chain_length, rows.chain_sd, 1 / diagonal)
        self.log_determinant = self.chains.log_determinant()
        self.own = np.ascontiguousarray(scales.own_basis(rows))
        self.e = self.chains.solve(self.own, np.empty_like(self.own))
        self.own_traces = np.zeros(self.own.shape[1])
        self.spans = list(rows.spans.values()) if len(scales.group_sd) else []
        for span in self.spans:
            root = whitener(np.eye(self.own.shape[1]) + self.own[span].T @ self.e[span])
            self.log_determinant -= 2 * np.log(root.diagonal()).sum()
            self.own_traces += 1 - row_squares(root.T)
            self.e[span] = self.e[span] @ root.T

    def solve(self, columns: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        """B^-1 columns, for C-ordered columns (n, k)."""
        out = np.empty_like(columns) if out is None else out
        self.chains.solve(columns, out)
        for span in self.spans:
            add_product(out[span], self.e[span], columns[span].T @ self.e[span], -1.0)
        return out


class _Factors(NamedTuple):
    """The inverse covariance is B^-1 - C C'. `root` (M, M) whitens I + U' B^-1 U.

    `omitted` (n,) is the variance that this covariance lacks, and `penalty` what the density loses for that.
    """

    features: _Features
    u: np.ndarray
    blocks: _Blocks
    root: np.ndarray
    c: np.ndarray
    omitted: np.ndarray
    penalty: float

    def solve(self, columns: np.ndarray) -> np.ndarray:
        return self.blocks.solve(np.ascontiguousarray(columns)) - self.c @ (self.c.T @ columns)

    def gram(self, columns: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """B joins no two groups, so one column of ones serves for all their indicators."""
        solved = self.blocks.solve(np.column_stack([columns, np.ones(len(columns))]))
        sums = np.add.reduceat(solved, starts)
        within = np.block(
            [[columns.T @ solved[:, :-1], sums[:, :-1].T], [sums[:, :-1], np.diag(sums[:, -1])]]
        )
        spans = pairwise([*starts, len(columns)])
        shared = np.vstack([columns.T @ self.c, *(self.c[start:stop].sum(axis=0) for start, stop in spans)])
        return within - shared @ shared.T

    def marginal(self, y: np.ndarray) -> Marginal:
        blocks, weights = self.blocks, self.solve(y[:, None])[:, 0]
        precision = blocks.chains.inverse_diagonal - row_squares(blocks.e) - row_squares(self.c)
        log_determinant = blocks.log_determinant - 2 * np.log(self.root.diagonal()).sum()
        value = log_normal(y, weights, log_determinant) - self.penalty
        return Marginal(value, weights, lambda: precision, self.gram, self.omitted)


class SparseSolver(Solver):
    """`inducing` is (m, d). With the rows' own inputs as inducing points it equals the exact solver."""

    def __init__(self, kernel: str, inducing: np.ndarray, *, variational: bool = False) -> None:
        super().__init__(kernel)
        self.inducing, self.variational = inducing, variational

    def as_noise(self, missed: np.ndarray) -> np.ndarray:
        return np.zeros_like(missed) if self.variational else missed

    def _factors(self, scales: Scales, rows: Rows) -> _Factors:
        features = _Features(self.kernel, scales, self.inducing)
        work = self.work_space(2, len(rows), len(features.whiten))
        u, missed = features(rows, work[0])
        blocks = _Blocks(rows, scales, rows.noise + self.as_noise(missed))
        c = blocks.solve(u, work[1])
        root = whitener(np.eye(u.shape[1]) + u.T @ c)
        times_lower(c, root, transposed=True)
        omitted = missed - self.as_noise(missed)
        return _Factors(features, u, blocks, root, c, omitted, 0.5 * float(np.sum(omitted / rows.noise)))

    def marginal(self, scales: Scales, rows: Rows, y: np.ndarray) -> Marginal:
        return self._factors(scales, rows).marginal(y)

    def evaluate(self, scales: Scales, rows: Rows, y: np.ndarray) -> Evaluation:
        factors, m = self._factors(scales, rows), len(self.inducing)
        features, u, blocks, root, c, omitted, _ = factors
        found = factors.marginal(y)
        value, weights, precision = found.value, found.weights, found.precision

        by_sd, by_length = (-part for part in blocks.chains.determinant_gradient)
        for columns in (np.column_stack([weights, blocks.e]), c):
            sd, length = blocks.chains.quadratic_gradient(columns)
            by_sd, by_length = by_sd + sd, by_length + length
        by_group = -blocks.own_traces
        for span in blocks.spans:
            own = blocks.own[span]
            by_group += (weights[span] @ own) ** 2 + row_squares(own.T @ c[span])

        # Twice the gradient with respect to the missed variance.
        by_diagonal = -1 / rows.noise if self.variational else weights**2 - precision
        # C becomes minus the gradient with respect to U, and then with respect to k(rows, inducing).
        coefficients = weights @ u
        times_lower(c, root)
        add_product(c, weights[:, None], coefficients[:, None], -1.0)
        for chunk in chunks(len(c), 8 * m):
            c[chunk, :m] += by_diagonal[chunk, None] * u[chunk, :m]
        inner = u.T @ c
        times_lower(c, features.whiten)
        whiten = features.whiten[:m, :m]
        by_inducing = 0.5 * whiten.T @ inner[:m, :m] @ whiten
        by_kernel = kernel_gradient(self.kernel, scales, self.inducing, self.inducing, by_inducing)
        by_kernel -= kernel_gradient(self.kernel, scales, rows.x, self.inducing, c)
        gradient = Scales(
            amplitude=scales.amplitude**2 * by_diagonal.sum() - inner.diagonal()[:m].sum(),
            shape=by_kernel[1],
            lengths=by_kernel[2:],
            trend_sd=-inner.diagonal()[m:],
            group_sd=by_group,
            chain_length=0.5 * by_length,
        )
        return Evaluation(
            value, gradient, 0.5 * by_sd, weights, precision, omitted, 0.5 * omitted / rows.noise**2
        )

    def condition(self, scales: Scales, rows: Rows, y: np.ndarray) -> Posterior:
        return _SparsePosterior(self, scales, rows, y)

    def anchors(self, scales: Scales, known: np.ndarray, new: np.ndarray) -> np.ndarray:
        return self.inducing


class _Local(NamedTuple):
    """One group's kept rows, and the posterior of the shared and the group's own coefficients.

    `columns` (kept, M + q + k) is the rows' features, then their targets; `root` whitens the coefficients'
    precision, and `coefficients` (M + q, k) is their mean for each target.
    """

    position: np.ndarray
    chain_sd: np.ndarray
    precision: np.ndarray
    columns: np.ndarray
    root: np.ndarray
    coefficients: np.ndarray


class _SparsePosterior(Posterior):
    def __init__(self, solver: SparseSolver, scales: Scales, rows: Rows, y: np.ndarray) -> None:
        super().__init__(solver, scales, rows, y)
        self._features = _Features(self.kernel, scales, solver.inducing)
        self._u, missed = self._features(self.rows)
        self._diagonal = rows.noise + solver.as_noise(missed)
        self._solved = _Blocks(self.rows, scales, self._diagonal).solve(self._u)
        self._information = np.eye(self._u.shape[1]) + self._u.T @ self._solved

    def _chains(self, position: np.ndarray, sd: np.ndarray, precision: np.ndarray) -> Chains:
        steps = np.abs(np.diff(position, axis=0, prepend=position[:1]))
        return Chains(steps / self.scales.chain_length, sd, precision)

    def _local(self, span: slice, kept: np.ndarray, targets: np.ndarray, projected: np.ndarray) -> _Local:
        """Take the group in `span` out of the posterior, and put its `kept` rows back.

        `projected` is U' B^-1 targets over all rows.
        """
        rows, precision = self.rows.take(kept), 1 / self._diagonal[kept]
        own = self.scales.own_basis(rows)
        columns, size = np.hstack([self._u[kept], own, targets[kept]]), self._u.shape[1] + own.shape[1]
        solved = self._chains(rows.position, rows.chain_sd, precision).solve(columns, np.empty_like(columns))
        gram = columns[:, :size].T @ solved
        others = self._information - self._u[span].T @ self._solved[span]
        root = whitener(block_diag(others, np.eye(own.shape[1])) + gram[:, :size])
        evidence = gram[:, size:]
        evidence[: len(others)] += projected - self._solved[span].T @ targets[span]
        return _Local(rows.position, rows.chain_sd, precision, columns, root, root.T @ (root @ evidence))

    def _along(self, local: _Local, rows: Rows, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """At rows of one group, the chains' means (m, k) given `columns` (kept, k), and their
        variance (m,).
        """
        if not local.position.size:
            return np.zeros((len(rows), columns.shape[1])), row_squares(rows.chain_sd)
        # The new rows join the chain as rows that are not observed.
        position = np.concatenate([rows.position, local.position])
        order, sd = np.lexsort(position.T[::-1]), np.concatenate([rows.chain_sd, local.chain_sd])
        precision = np.concatenate([np.zeros(len(rows)), local.precision])
        chains = self._chains(position[order], sd[order], precision[order])
        new = np.argsort(order)[: len(rows)]
        return chains.smooth(columns[np.maximum(order - len(rows), 0)])[new], chains.variance[new]

    def _by_group(self, rows: Rows, targets: np.ndarray) -> Iterator[tuple[list[np.ndarray], _Local]]:
        """Indices of rows that share a posterior, in chunks, with that posterior."""
        projected = self._solved.T @ targets
        trained = np.where(np.isin(rows.group, list(self.rows.spans)), rows.group, -1)
        for group in np.unique(trained):
            span = self.rows.spans.get(group, slice(0, 0))
            local = self._local(span, np.arange(span.start, span.stop), targets, projected)
            members = np.flatnonzero(trained == group)
            # Each chunk runs the chain over the group's training rows, so it is no shorter than they are.
            width = local.columns.shape[1] // (1 + len(local.position) // 2048)
            yield [members[chunk] for chunk in chunks(len(members), width)], local

    def _normal(self, local: _Local, rows: Rows) -> Normal:
        u, missed = self._features(rows)
        features = np.hstack([u, self.scales.own_basis(rows)])
        means, variance = self._along(local, rows, local.columns)
        features -= means[:, :-1]
        mean = features @ local.coefficients[:, 0] + means[:, -1]
        return Normal(
            mean, missed + variance + row_squares(times_lower(features, local.root, transposed=True))
        )

    def predict(self, rows: Rows) -> Normal:
        mean, variance = np.empty(len(rows)), np.empty(len(rows))
        for indices, local in self._by_group(rows, self.y[:, None]):
            for index in indices:
                mean[index], variance[index] = self._normal(local, rows.take(index))
        return Normal(mean, variance)

    def regress(self, rows: Rows, targets: np.ndarray) -> np.ndarray:
        """Means need no variance, so only the k residuals run along the chains, and not every feature."""
        means, whiten = np.empty((len(rows), targets.shape[1])), self._features.whiten
        for indices, local in self._by_group(rows, targets):
            size = len(local.coefficients)
            residuals = local.columns[:, size:] - local.columns[:, :size] @ local.coefficients
            shared, own = whiten.T @ local.coefficients[: len(whiten)], local.coefficients[len(whiten) :]
            for index in indices:
                part = rows.take(index)
                trends = self._features.unwhitened(part) @ shared + self.scales.own_basis(part) @ own
                means[index] = trends + self._along(local, part, residuals)[0]
        return means

    def leave_out(self, labels: np.ndarray) -> Normal:
        mean, variance = np.empty(len(labels)), np.empty(len(labels))
        targets = self.y[:, None]
        projected = self._solved.T @ targets
        for span in self.rows.spans.values():
            members = np.arange(span.start, span.stop)
            for label in np.unique(labels[span]):
                out = labels[span] == label
                local = self._local(span, members[~out], targets, projected)
                mean[members[out]], variance[members[out]] = self._normal(local, self.rows.take(members[out]))
        return Normal(mean, variance + self.rows.noise)
