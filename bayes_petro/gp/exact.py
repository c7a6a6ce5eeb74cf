"""The exact solver: one n-by-n matrix, factorised and inverted in place."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy.linalg import blas, lapack

from bayes_petro.gp.covariance import Evaluation, Normal, Rows, Scales
from bayes_petro.gp.kernels import kernel_gradient, kernel_matrix
from bayes_petro.gp.solver import Posterior, Solver, chunks, spread_points
from bayes_petro.gp.triangular import add_product, cholesky, row_squares, times_lower, whitener
from bayes_petro.gp.vector_math import compiled, decay

_EXTRA_ANCHORS = 256
_SINGLE_FROM = 2_000  # rows; for fewer, single precision saves no time that anyone would notice
_TRIAL_ROWS, _SINGLE_TOLERANCE = 128, 5e-4  # the tolerance is a share of the variance, noise included
_NEGLIGIBLE = 1e-15  # in single precision, products of smaller numbers are slow subnormals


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


@compiled
def _weigh_and_round(cross: np.ndarray, weights: np.ndarray, sums: np.ndarray, rounded: np.ndarray) -> None:
    """In one pass, write cross @ weights into `sums`, and `cross` into the single-precision `rounded`."""
    for row in range(len(cross)):
        line, copy, total = cross[row], rounded[row], 0.0
        for i in range(len(weights)):
            total += line[i] * weights[i]
            copy[i] = line[i] if abs(line[i]) > _NEGLIGIBLE else 0.0
        sums[row] = total


@compiled
def _add_own_terms(
    cross: np.ndarray, tied: np.ndarray, start: int, new: tuple, known: tuple, chain_variance: float
) -> None:
    """Add to the rows `tied` what they share with one group, whose columns begin at `start`.

    `new` holds every row's basis (m, p), times its variance, and position; `known` the group's (p, size).
    """
    for row in tied:
        line, here, position = cross[row, start:], new[1][row], known[1]
        for i in range(len(position)):
            line[i] += chain_variance * decay(abs(here - position[i]))
        for column in range(len(known[0])):
            own, feature = new[0][row, column], known[0][column]
            for i in range(len(position) if own else 0):
                line[i] += own * feature[i]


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
        own_terms = (known.spans if scales.chain_sd or scales.group_sd.any() else {}).keys()
        for chunk in chunks(len(rows), len(known)):
            part = rows.take(chunk)
            if len(buffer) != len(part):
                buffer = np.empty((len(part), len(known)))
            kernel_matrix(self.kernel, scales, part.x, known.x, out=buffer)
            add_product(buffer, part.basis * scales.trend_sd**2, known.basis)
            for group in own_terms & np.unique(part.group).tolist():
                span = known.spans[group]
                _add_own_terms(
                    buffer,
                    np.flatnonzero(part.group == group),
                    span.start,
                    (part.basis * scales.group_sd**2, part.position / scales.chain_length),
                    (np.ascontiguousarray(known.basis[span].T), known.position[span] / scales.chain_length),
                    float(scales.chain_sd**2),
                )
            yield chunk, buffer

    def predict(self, rows: Rows) -> Normal:
        if len(rows) < _SINGLE_FROM:
            return self._normal(rows, self._whiten)
        # Single precision halves the cost, but fails a fit with hardly any noise. So it is tried first.
        single = np.where(np.abs(self._whiten) > _NEGLIGIBLE, self._whiten, 0.0).astype(np.float32)
        farthest = self.scales.prior_variance(rows).argmax()
        trial = rows.take(np.r_[farthest, np.linspace(0, len(rows) - 1, _TRIAL_ROWS, dtype=int)])
        rough, exact = (self._normal(trial, whiten).variance for whiten in (single, self._whiten))
        is_near = np.abs(rough - exact) < _SINGLE_TOLERANCE * (exact + self.noise.min())
        return self._normal(rows, single if is_near.all() else self._whiten)

    def _normal(self, rows: Rows, whiten: np.ndarray) -> Normal:
        """The variance is reduced in the precision of `whiten`; the mean is always in double precision."""
        mean, variance = np.empty(len(rows)), self.scales.prior_variance(rows)
        buffer = np.empty((0, 0), np.float32)
        for chunk, cross in self._cross_covariances(rows):
            if whiten.dtype == np.float32:
                buffer = buffer if len(buffer) == len(cross) else np.empty(cross.shape, np.float32)
                _weigh_and_round(cross, self._weights, mean[chunk], buffer)
                whitened = blas.strmm(1.0, whiten.T, buffer.T, trans_a=True, overwrite_b=True).T
            else:
                mean[chunk] = cross @ self._weights
                whitened = times_lower(cross, whiten, transposed=True)
            variance[chunk] -= row_squares(whitened)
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
