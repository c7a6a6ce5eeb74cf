"""The scalable solver: inducing points for the kernel, and every other term exact.

The covariance is U U' + B. U (n, M) holds the kernel's features on the inducing points, then the trend's.
B has a block for each group: the group's own trend plus T, which is the chain plus a diagonal. The diagonal
holds the noise and the kernel variance that the inducing points miss (FITC), so each row keeps its exact
prior variance. Time grows as n M^2, and memory as 16 n M bytes.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag

from bayes_petro.gp import chain
from bayes_petro.gp.covariance import Evaluation, Normal, Rows, Scales
from bayes_petro.gp.kernels import kernel_gradient, kernel_matrix
from bayes_petro.gp.solver import Posterior, Solver, anchor_whitener, chunks
from bayes_petro.gp.triangular import add_product, row_squares, times_lower, whitener


class _Features:
    """The map from rows to U."""

    def __init__(self, kernel: str, scales: Scales, inducing: np.ndarray) -> None:
        self.kernel, self.scales, self.inducing = kernel, scales, inducing
        self.whiten = block_diag(anchor_whitener(kernel, scales, inducing), np.diag(scales.trend_sd))

    def __call__(self, rows: Rows, out: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """U (n, M), and the (n,) kernel variance that it misses."""
        m = len(self.inducing)
        out = np.empty((len(rows), len(self.whiten))) if out is None else out
        kernel_matrix(self.kernel, self.scales, rows.x, self.inducing, out=out)
        out[:, m:] = rows.basis
        times_lower(out, self.whiten, transposed=True)
        return out, np.maximum(self.scales.amplitude**2 - row_squares(out[:, :m]), 0.0)


class _Blocks:
    """B, whose inverse is T^-1 - E E' within each group."""

    def __init__(self, rows: Rows, scales: Scales, diagonal: np.ndarray) -> None:
        self.rows, self.diagonal = rows, diagonal
        self.steps, self.variance = rows.steps / scales.chain_length, float(scales.chain_sd**2)
        self.log_determinant, *self.chain_traces = chain.log_determinant(self.steps, self.variance, diagonal)
        self.own = np.ascontiguousarray(rows.basis * scales.group_sd)
        self.e = np.empty_like(self.own)
        self.t_precision = self._solve_chain(self.own, self.e)
        self.own_traces = np.zeros(self.own.shape[1])
        self.spans = list(rows.spans.values()) if scales.group_sd.any() else []
        for span in self.spans:
            root = whitener(np.eye(self.own.shape[1]) + self.own[span].T @ self.e[span])
            self.log_determinant -= 2 * np.log(root.diagonal()).sum()
            self.own_traces += 1 - row_squares(root.T)
            self.e[span] = self.e[span] @ root.T

    def _solve_chain(self, columns: np.ndarray, out: np.ndarray) -> np.ndarray:
        """Write T^-1 columns into `out`, and return the diagonal of T^-1."""
        precision = 1 / self.diagonal
        left = chain.smooth(self.steps, self.variance, precision, columns, out)
        np.subtract(columns, out, out=out)
        out *= precision[:, None]
        return precision * (1 - left * precision)

    def solve(self, columns: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        """B^-1 columns, for C-ordered columns (n, k)."""
        out = np.empty_like(columns) if out is None else out
        self._solve_chain(columns, out)
        for span in self.spans:
            add_product(out[span], self.e[span], columns[span].T @ self.e[span], -1.0)
        return out


class SparseSolver(Solver):
    """`inducing` is (m, d). With the rows' own inputs as inducing points it equals the exact solver."""

    def __init__(self, kernel: str, rows: Rows, inducing: np.ndarray) -> None:
        super().__init__(kernel, rows)
        self.inducing = inducing

    @cached_property
    def _work(self) -> np.ndarray:
        return np.empty((2, len(self.rows), len(self.inducing) + self.rows.basis.shape[1]))

    def evaluate(self, scales: Scales, y: np.ndarray, noise: np.ndarray) -> Evaluation:
        m, features = len(self.inducing), _Features(self.kernel, scales, self.inducing)
        u, missed = features(self.rows, self._work[0])
        blocks = _Blocks(self.rows, scales, noise + missed)
        c = blocks.solve(u, self._work[1])
        root = whitener(np.eye(u.shape[1]) + u.T @ c)
        times_lower(c, root, transposed=True)  # now the inverse covariance is B^-1 - C C'
        weights = blocks.solve(y[:, None].copy())[:, 0] - c @ (y @ c)
        precision = blocks.t_precision - row_squares(blocks.e) - row_squares(c)
        log_determinant = blocks.log_determinant - 2 * np.log(root.diagonal()).sum()
        value = -0.5 * (y @ weights + log_determinant + len(y) * np.log(2 * np.pi))

        by_chain = -np.array(blocks.chain_traces)
        for columns in (weights[:, None].copy(), blocks.e, c):
            by_chain += chain.quadratic_gradient(blocks.steps, blocks.variance, columns)
        by_group = -blocks.own_traces
        for span in blocks.spans:
            own = blocks.own[span]
            by_group += (weights[span] @ own) ** 2 + row_squares(own.T @ c[span])

        # C becomes minus the gradient with respect to U, and then with respect to k(rows, inducing).
        coefficients, by_diagonal = weights @ u, weights**2 - precision
        times_lower(c, root)
        add_product(c, weights[:, None], coefficients[:, None], -1.0)
        for chunk in chunks(len(c), 8 * m):
            c[chunk, :m] += by_diagonal[chunk, None] * u[chunk, :m]
        inner = u.T @ c
        times_lower(c, features.whiten)
        whiten = features.whiten[:m, :m]
        by_inducing = 0.5 * whiten.T @ inner[:m, :m] @ whiten
        by_kernel = kernel_gradient(self.kernel, scales, self.inducing, self.inducing, by_inducing)
        by_kernel -= kernel_gradient(self.kernel, scales, self.rows.x, self.inducing, c)
        gradient = Scales(
            amplitude=scales.amplitude**2 * by_diagonal.sum() - inner.diagonal()[:m].sum(),
            shape=by_kernel[1],
            lengths=by_kernel[2:],
            trend_sd=-inner.diagonal()[m:],
            group_sd=by_group,
            chain_sd=0.5 * by_chain[0],
            chain_length=0.5 * by_chain[1],
        )
        return Evaluation(float(value), gradient, weights, precision)

    def condition(self, scales: Scales, y: np.ndarray, noise: np.ndarray) -> Posterior:
        return _SparsePosterior(self, scales, y, noise)

    def anchors(self, x: np.ndarray) -> np.ndarray:
        return self.inducing


class _Local(NamedTuple):
    """One group's kept rows, and the posterior of the shared and the group's own coefficients.

    `columns` (kept, M + p + k) is the rows' features, then their targets; `root` whitens the coefficients'
    precision, and `coefficients` (M + p, k) is their mean for each target.
    """

    position: np.ndarray
    precision: np.ndarray
    columns: np.ndarray
    root: np.ndarray
    coefficients: np.ndarray


class _SparsePosterior(Posterior):
    def __init__(self, solver: SparseSolver, scales: Scales, y: np.ndarray, noise: np.ndarray) -> None:
        super().__init__(solver, scales, y, noise)
        self._features = _Features(self.kernel, scales, solver.inducing)
        self._u, missed = self._features(self.rows)
        self._diagonal = noise + missed
        self._solved = _Blocks(self.rows, scales, self._diagonal).solve(self._u)
        self._information = np.eye(self._u.shape[1]) + self._u.T @ self._solved

    def _smooth(
        self, position: np.ndarray, precision: np.ndarray, columns: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        steps, means = np.diff(position, prepend=position[:1]), np.empty_like(columns)
        variance = float(self.scales.chain_sd**2)
        return means, chain.smooth(steps / self.scales.chain_length, variance, precision, columns, means)

    def _local(self, span: slice, kept: np.ndarray, targets: np.ndarray, projected: np.ndarray) -> _Local:
        """Take the group in `span` out of the posterior, and put its `kept` rows back.

        `projected` is U' B^-1 targets over all rows.
        """
        own = self.rows.basis[kept] * self.scales.group_sd
        columns = np.hstack([self._u[kept], own, targets[kept]])
        position, precision = self.rows.position[kept], 1 / self._diagonal[kept]
        size = self._u.shape[1] + own.shape[1]
        solved = (columns - self._smooth(position, precision, columns)[0]) * precision[:, None]
        gram = columns[:, :size].T @ solved
        others = self._information - self._u[span].T @ self._solved[span]
        root = whitener(block_diag(others, np.eye(own.shape[1])) + gram[:, :size])
        evidence = gram[:, size:]
        evidence[: len(others)] += projected - self._solved[span].T @ targets[span]
        return _Local(position, precision, columns, root, root.T @ (root @ evidence))

    def _given(self, local: _Local, rows: Rows) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Means (m, k) at rows of one group, the features that carry their variance, and the rest of it."""
        u, rest = self._features(rows)
        features = np.hstack([u, rows.basis * self.scales.group_sd])
        if not len(local.position):
            return features @ local.coefficients, features, rest + self.scales.chain_sd**2
        # The new rows join the chain as rows that are not observed.
        position = np.concatenate([rows.position, local.position])
        order = np.argsort(position, kind="stable")
        precision = np.concatenate([np.zeros(len(rows)), local.precision])[order]
        means, left = self._smooth(
            position[order], precision, local.columns[np.maximum(order - len(rows), 0)]
        )
        new = np.argsort(order)[: len(rows)]
        size = features.shape[1]
        features -= means[new, :size]
        return features @ local.coefficients + means[new, size:], features, rest + left[new]

    def _by_group(self, rows: Rows, targets: np.ndarray) -> Iterator[tuple[np.ndarray, _Local]]:
        """Indices of chunks of rows that share a posterior, with that posterior."""
        projected = self._solved.T @ targets
        trained = np.where(np.isin(rows.group, list(self.rows.spans)), rows.group, -1)
        for group in np.unique(trained):
            span = self.rows.spans.get(group, slice(0, 0))
            local = self._local(span, np.arange(span.start, span.stop), targets, projected)
            members = np.flatnonzero(trained == group)
            # Each chunk runs the chain over the group's training rows, so it is no shorter than they are.
            width = local.columns.shape[1] // (1 + len(local.position) // 2048)
            yield from ((members[chunk], local) for chunk in chunks(len(members), width))

    def _normal(self, local: _Local, rows: Rows) -> Normal:
        means, features, rest = self._given(local, rows)
        return Normal(means[:, 0], rest + row_squares(times_lower(features, local.root, transposed=True)))

    def predict(self, rows: Rows) -> Normal:
        mean, variance = np.empty(len(rows)), np.empty(len(rows))
        for index, local in self._by_group(rows, self.y[:, None]):
            mean[index], variance[index] = self._normal(local, rows.take(index))
        return Normal(mean, variance)

    def regress(self, rows: Rows, targets: np.ndarray) -> np.ndarray:
        means = np.empty((len(rows), targets.shape[1]))
        for index, local in self._by_group(rows, targets):
            means[index] = self._given(local, rows.take(index))[0]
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
        return Normal(mean, variance + self.noise)
