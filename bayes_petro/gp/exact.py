"""The exact solver: one n-by-n matrix, factorised and inverted in place."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy.linalg import blas, lapack

from bayes_petro.gp.kernels import kernel_gradient, kernel_matrix
from bayes_petro.gp.solver import Posterior, Solver, chunks, spread_points
from bayes_petro.gp.terms import Evaluation, Normal, Rows, Scales
from bayes_petro.gp.triangular import add_product, cholesky, row_squares, times_lower, whitener
from bayes_petro.gp.vector_math import compiled, decay

_EXTRA_ANCHORS = 256


@compiled
def _add_group_terms(
    out: np.ndarray, start: int, basis: np.ndarray, position: np.ndarray, chain_variance: float
) -> None:
    """Add one group's block, from row `start`, to the lower triangle. `basis` is (p, size), times its sd."""
    for row in range(len(position)):
        line, here = out[start + row, start:], position[row]
        for i in range(row + 1):
            line[i] += chain_variance * decay(here - position[i])
        for feature in basis:
            own = feature[row]
            for i in range(row + 1):
                line[i] += own * feature[i]


@compiled
def _contract_group_terms(
    weights: np.ndarray, start: int, basis: np.ndarray, position: np.ndarray
) -> np.ndarray:
    """(2 + p,) sums of the weights times the chain, the chain by distance, and each feature's product."""
    sums = np.zeros(2 + len(basis))
    for row in range(len(position)):
        line, here = weights[start + row, start:], position[row]
        plain = by_distance = 0.0
        for i in range(row + 1):
            term = line[i] * decay(here - position[i])
            plain += term
            by_distance += term * (here - position[i])
        sums[0] += plain
        sums[1] += by_distance
        for column in range(len(basis)):
            feature, total = basis[column], 0.0
            for i in range(row + 1):
                total += line[i] * feature[i]
            sums[2 + column] += total * feature[row]
    return sums


class ExactSolver(Solver):
    """Time grows as n^3, and memory as 8 n^2 bytes."""

    @cached_property
    def _work(self) -> np.ndarray:
        return np.zeros((len(self.rows), len(self.rows)))

    def _group_blocks(self, scales: Scales) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        if scales.chain_sd or scales.group_sd.any():
            for span in self.rows.spans.values():
                basis = np.ascontiguousarray((self.rows.basis[span] * scales.group_sd).T)
                yield span.start, basis, self.rows.position[span] / scales.chain_length

    def _covariance(self, scales: Scales, noise: np.ndarray, out: np.ndarray) -> np.ndarray:
        """Write the lower triangle of `out`."""
        kernel_matrix(self.kernel, scales, self.rows.x, self.rows.x, out=out, lower=True)
        if scales.trend_sd.size:
            blas.dsyrk(1.0, self.rows.basis * scales.trend_sd, beta=1.0, c=out.T, overwrite_c=True)
        for block in self._group_blocks(scales):
            _add_group_terms(out, *block, float(scales.chain_sd**2))
        out.reshape(-1)[:: len(out) + 1] += noise
        return out

    def evaluate(self, scales: Scales, y: np.ndarray, noise: np.ndarray) -> Evaluation:
        matrix = self._covariance(scales, noise, self._work)
        log_determinant = cholesky(matrix)
        trend = self.rows.basis * scales.trend_sd
        solved = lapack.dpotrs(matrix.T, np.column_stack([y, trend]))[0]
        weights = solved[:, 0]
        lapack.dpotri(matrix.T, overwrite_c=True)
        precision = matrix.diagonal().copy()

        # With its diagonal halved, the lower triangle of P - weights weights' is minus the density's
        # gradient with respect to the covariance's lower triangle.
        blas.dsyr(-1.0, weights, a=matrix.T, overwrite_a=True)
        matrix.reshape(-1)[:: len(matrix) + 1] *= 0.5
        by_kernel = -kernel_gradient(self.kernel, scales, self.rows.x, self.rows.x, matrix, lower=True)
        by_group = np.zeros(2 + len(scales.group_sd))
        for block in self._group_blocks(scales):
            by_group -= _contract_group_terms(matrix, *block)
        gradient = Scales(
            amplitude=by_kernel[0],
            shape=by_kernel[1],
            lengths=by_kernel[2:],
            trend_sd=(weights @ trend) ** 2 - (trend * solved[:, 1:]).sum(axis=0),
            group_sd=2 * by_group[2:],
            chain_sd=2 * scales.chain_sd**2 * by_group[0],
            chain_length=scales.chain_sd**2 * by_group[1],
        )
        value = -0.5 * (y @ weights + log_determinant + len(y) * np.log(2 * np.pi))
        return Evaluation(float(value), gradient, weights, precision)

    def condition(self, scales: Scales, y: np.ndarray, noise: np.ndarray) -> Posterior:
        covariance = self._covariance(scales, noise, np.zeros((len(y), len(y))))
        return _ExactPosterior(self, scales, y, noise, whitener(covariance))

    def anchors(self, x: np.ndarray) -> np.ndarray:
        return np.unique(np.vstack([self.rows.x, spread_points(x, _EXTRA_ANCHORS)]), axis=0)


class _ExactPosterior(Posterior):
    def __init__(
        self, solver: Solver, scales: Scales, y: np.ndarray, noise: np.ndarray, whiten: np.ndarray
    ) -> None:
        super().__init__(solver, scales, y, noise)
        self._whiten = whiten
        self._weights = self._solve(y)

    def _solve(self, targets: np.ndarray) -> np.ndarray:
        return self._whiten.T @ (self._whiten @ targets)

    def _cross_covariances(self, rows: Rows) -> Iterator[tuple[slice, np.ndarray]]:
        """The covariance of each chunk of `rows` with the training rows, in one reused buffer."""
        scales, known, buffer = self.scales, self.rows, np.empty((0, 0))
        for chunk in chunks(len(rows), len(known)):
            part = rows.take(chunk)
            if len(buffer) != len(part):
                buffer = np.empty((len(part), len(known)))
            kernel_matrix(self.kernel, scales, part.x, known.x, out=buffer)
            add_product(buffer, part.basis * scales.trend_sd**2, known.basis)
            for group in known.spans.keys() & np.unique(part.group).tolist():
                span, tied = known.spans[group], part.group == group
                distance = np.abs(part.position[tied, None] - known.position[span]) / scales.chain_length
                buffer[tied, span] += (
                    scales.chain_sd**2 * np.exp(-np.minimum(distance, 200.0))
                    + (part.basis[tied] * scales.group_sd**2) @ known.basis[span].T
                )
            yield chunk, buffer

    def predict(self, rows: Rows) -> Normal:
        mean, variance = np.empty(len(rows)), self.scales.prior_variance(rows)
        for chunk, cross in self._cross_covariances(rows):
            mean[chunk] = cross @ self._weights
            variance[chunk] -= row_squares(times_lower(cross, self._whiten, transposed=True))
        return Normal(mean, np.maximum(variance, 0.0))

    def regress(self, rows: Rows, targets: np.ndarray) -> np.ndarray:
        weights, means = self._solve(targets), np.empty((len(rows), targets.shape[1]))
        for chunk, cross in self._cross_covariances(rows):
            np.matmul(cross, weights, out=means[chunk])
        return means

    def leave_out(self, labels: np.ndarray) -> Normal:
        mean, variance = np.empty(len(labels)), np.empty(len(labels))
        for label in np.unique(labels):
            block = np.flatnonzero(labels == label)
            columns = self._whiten[block[0] :, block]
            root = whitener(columns.T @ columns)
            mean[block] = self.y[block] - root.T @ (root @ self._weights[block])
            variance[block] = row_squares(root.T)
        return Normal(mean, variance)
