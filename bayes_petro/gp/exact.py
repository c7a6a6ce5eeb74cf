"""The exact solver: one n-by-n matrix, factorised and inverted in place."""

import operator
from collections.abc import Iterator

import numpy as np
from scipy.linalg import blas, lapack

from bayes_petro.gp.covariance import Evaluation, Marginal, Normal, Rows, Scales, log_normal
from bayes_petro.gp.kernels import kernel_gradient, kernel_matrix
from bayes_petro.gp.solver import Posterior, Solver, chunks, distinct_points, spread_points
from bayes_petro.gp.triangular import add_product, cholesky, row_squares, times_lower, whitener
from bayes_petro.gp.vector_math import compiled, decay

_EXTRA_ANCHORS = 256
_SINGLE_FROM = 2_000  # rows; for fewer, single precision saves no time that anyone would notice
_TRIAL_ROWS, _SINGLE_TOLERANCE = 128, 5e-4  # the tolerance is a share of the variance, noise included
_SINGLE_INVERSE_FROM = 300  # training rows
_NEGLIGIBLE = 1e-15  # in single precision, products of smaller numbers are slow subnormals
_REACH = 36.0  # lengths, at which a chain's correlation is lost in rounding

# One group's rows: the features of its own trend times their sd (q, size), and for each chain the positions
# in units of its length (c, size) and the sd (c, size).
type _Group = tuple[np.ndarray, np.ndarray, np.ndarray]


def _group(scales: Scales, rows: Rows) -> _Group:
    own, position, sd = scales.own_basis(rows), rows.position / scales.chain_length, rows.chain_sd
    return own.T.copy(), position.T.copy(), sd.T.copy()


@compiled
def _add_group(out: np.ndarray, start: int, group: _Group) -> None:
    """Add one group's block, from row `start`, to the lower triangle."""
    basis, positions, sds = group
    size = basis.shape[1]
    for row in range(size):
        line = out[start + row, start:]
        for column in range(len(basis)):
            feature, own = basis[column], basis[column, row]
            for i in range(row + 1):
                line[i] += own * feature[i]
    for chain in range(len(sds)):
        position, faded, first = positions[chain], sds[chain].copy(), 0
        for row in range(size):
            while position[row] - position[first] > _REACH:
                first += 1
            line, near, own = out[start + row, start + first :], faded[first : row + 1], faded[row]
            link = decay(position[row] - position[max(row - 1, 0)])
            for i in range(row - first):
                near[i] *= link
                line[i] += own * near[i]
            line[row - first] += own * own


@compiled
def _contract_group(weights: np.ndarray, start: int, group: _Group) -> tuple:
    """The gradient of the sum of `weights` times the group's block, in the logs of its own trend's sd (q,),
    of each chain's sd (c, size) and of each chain's length (c,).
    """
    basis, positions, sds = group
    size = basis.shape[1]
    by_own, by_sd, by_length = np.zeros(len(basis)), np.zeros_like(sds), np.zeros(len(sds))
    for row in range(size):
        line = weights[start + row, start:]
        for column in range(len(basis)):
            feature, total = basis[column], 0.0
            for i in range(row + 1):
                total += line[i] * feature[i]
            by_own[column] += 2.0 * total * feature[row]
    for chain in range(len(sds)):
        position, faded, first = positions[chain], sds[chain].copy(), 0
        for row in range(size):
            while position[row] - position[first] > _REACH:
                first += 1
            line, near, own = weights[start + row, start + first :], faded[first : row + 1], faded[row]
            places, sums, here = position[first:], by_sd[chain, first:], position[row]
            link, total, by_distance = decay(here - position[max(row - 1, 0)]), 0.0, 0.0
            for i in range(row - first):
                near[i] *= link
                term = line[i] * own * near[i]
                sums[i] += term
                total += term
                by_distance += term * (here - places[i])
            by_sd[chain, row] += total + 2.0 * line[row - first] * own * own
            by_length[chain] += by_distance
    return by_own, by_sd, by_length


def _groups(scales: Scales, rows: Rows) -> dict[int, tuple[slice, _Group]]:
    """The groups of sorted rows, if groups have anything of their own."""
    spans = rows.spans if len(scales.group_sd) or len(scales.chain_length) else {}
    return {number: (span, _group(scales, rows.take(span))) for number, span in spans.items()}


class ExactSolver(Solver):
    """Time grows as n^3, and memory as 8 n^2 bytes."""

    def _covariance(self, scales: Scales, rows: Rows, groups: dict, out: np.ndarray) -> np.ndarray:
        """Write the lower triangle of `out`."""
        kernel_matrix(self.kernel, scales, rows.x, rows.x, out=out, lower=True)
        if scales.trend_sd.size:
            blas.dsyrk(1.0, rows.basis * scales.trend_sd, beta=1.0, c=out.T, overwrite_c=True)
        for span, group in groups.values():
            _add_group(out, span.start, group)
        out.reshape(-1)[:: len(out) + 1] += rows.noise
        return out

    def marginal(self, scales: Scales, rows: Rows, y: np.ndarray) -> Marginal:
        factor = self._covariance(scales, rows, _groups(scales, rows), self.work_space(len(y), len(y)))
        log_determinant = cholesky(factor, clean=True)
        weights = lapack.dtrtrs(factor.T, lapack.dtrtrs(factor.T, y, trans=True)[0])[0]

        def precision() -> np.ndarray:
            # The density owes nothing to this, and left-out plugs are kept in single precision anyway.
            inverse = factor.astype(np.float32 if len(y) >= _SINGLE_INVERSE_FROM else float)
            lapack.get_lapack_funcs("trtri", (inverse,))(inverse.T, overwrite_c=True)
            return row_squares(inverse.T).astype(float)

        def gram(columns: np.ndarray, starts: np.ndarray) -> np.ndarray:
            group = np.searchsorted(starts, np.arange(len(y)), side="right") - 1
            indicators = group[:, None] == np.arange(len(starts))
            whitened = lapack.dtrtrs(factor.T, np.hstack([columns, indicators]), trans=True)[0]
            return whitened.T @ whitened

        return Marginal(log_normal(y, weights, log_determinant), weights, precision, gram)

    def evaluate(self, scales: Scales, rows: Rows, y: np.ndarray) -> Evaluation:
        groups = _groups(scales, rows)
        matrix = self._covariance(scales, rows, groups, self.work_space(len(y), len(y)))
        log_determinant = cholesky(matrix)
        trend = rows.basis * scales.trend_sd
        whitened = lapack.dtrtrs(matrix.T, np.column_stack([y, trend]), trans=True)[0]
        weights = lapack.dtrtrs(matrix.T, whitened[:, 0])[0]
        lapack.dpotri(matrix.T, overwrite_c=True)
        precision = matrix.diagonal().copy()

        # The density's gradient with respect to the covariance is -(P - weights weights') / 2.
        blas.dsyr(-1.0, weights, a=matrix.T, overwrite_a=True)
        by_trend = (weights @ trend) ** 2 - row_squares(whitened[:, 1:].T)
        gradient, by_sd = self._contract(scales, rows, groups, matrix, by_trend)
        return Evaluation(log_normal(y, weights, log_determinant), gradient, by_sd, weights, precision)

    def without_data(self, scales: Scales, rows: Rows, y: np.ndarray, whole: Evaluation) -> Evaluation:
        """The data's part is taken off, which needs no factorisation."""
        weights = whole.weights
        matrix = np.outer(weights, weights, out=self.work_space(len(y), len(y)))
        by_trend = -((weights @ rows.basis * scales.trend_sd) ** 2)
        gradient, by_sd = self._contract(scales, rows, _groups(scales, rows), matrix, by_trend)
        return whole._replace(
            value=whole.value + 0.5 * y @ weights,
            gradient=Scales._make(map(operator.add, whole.gradient, gradient)),
            chain_sd_gradient=whole.chain_sd_gradient + by_sd,
            weights=np.zeros(len(y)),
        )

    def _contract(
        self, scales: Scales, rows: Rows, groups: dict, matrix: np.ndarray, by_trend: np.ndarray
    ) -> tuple[Scales, np.ndarray]:
        """The gradient of -trace(matrix @ covariance) / 2, in the scales and in the rows' `chain_sd`."""
        matrix.reshape(-1)[:: len(matrix) + 1] *= 0.5  # only the lower triangle is read
        by_kernel = -kernel_gradient(self.kernel, scales, rows.x, rows.x, matrix, lower=True)
        by_group, by_length = np.zeros(len(scales.group_sd)), np.zeros(len(scales.chain_length))
        by_sd = np.zeros_like(rows.chain_sd)
        for span, group in groups.values():
            own, sd, length = _contract_group(matrix, span.start, group)
            by_group, by_sd[span], by_length = by_group - own, -sd.T, by_length - length
        return Scales(by_kernel[0], by_kernel[2:], by_kernel[1], by_trend, by_group, by_length), by_sd

    def condition(self, scales: Scales, rows: Rows, y: np.ndarray) -> Posterior:
        covariance = self._covariance(scales, rows, _groups(scales, rows), np.zeros((len(y), len(y))))
        return _ExactPosterior(self, scales, rows, y, whitener(covariance))

    def anchors(self, scales: Scales, known: np.ndarray, new: np.ndarray) -> np.ndarray:
        return distinct_points(np.vstack([known, spread_points(new, _EXTRA_ANCHORS, scales.lengths)]))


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
def _add_shared(cross: np.ndarray, members: np.ndarray, start: int, new: _Group, known: _Group) -> None:
    """Add to the rows `members`, which are `new`, what they share with the group from column `start`."""
    for place, row in enumerate(members):
        line = cross[row, start:]
        for column in range(len(known[0])):
            own, feature = new[0][column, place], known[0][column]
            for i in range(len(feature)):
                line[i] += own * feature[i]
        for chain in range(len(known[1])):
            here, own = new[1][chain, place], new[2][chain, place]
            first = np.searchsorted(known[1][chain], here - _REACH)
            stop = np.searchsorted(known[1][chain], here + _REACH)
            near, position, sd = line[first:stop], known[1][chain, first:stop], known[2][chain, first:stop]
            for i in range(stop - first):
                near[i] += own * sd[i] * decay(abs(here - position[i]))


class _ExactPosterior(Posterior):
    def __init__(self, solver: Solver, scales: Scales, rows: Rows, y: np.ndarray, whiten: np.ndarray) -> None:
        super().__init__(solver, scales, rows, y)
        self._whiten = whiten
        self._weights = self._solve(y)

    def _solve(self, targets: np.ndarray) -> np.ndarray:
        return self._whiten.T @ (self._whiten @ targets)

    def _cross_covariances(self, rows: Rows) -> Iterator[tuple[slice, np.ndarray]]:
        """The covariance of each chunk of `rows` with the training rows, in one reused buffer."""
        scales, known, buffer = self.scales, self.rows, np.empty((0, 0))
        groups = _groups(scales, known)
        for chunk in chunks(len(rows), len(known)):
            part = rows.take(chunk)
            if len(buffer) != len(part):
                buffer = np.empty((len(part), len(known)))
            kernel_matrix(self.kernel, scales, part.x, known.x, out=buffer)
            add_product(buffer, part.basis * scales.trend_sd**2, known.basis)
            for number in groups.keys() & np.unique(part.group).tolist():
                (span, group), members = groups[number], np.flatnonzero(part.group == number)
                _add_shared(buffer, members, span.start, _group(scales, part.take(members)), group)
            yield chunk, buffer

    def predict(self, rows: Rows) -> Normal:
        if len(rows) < _SINGLE_FROM:
            return self._normal(rows, self._whiten)
        # Single precision halves the cost, but fails a fit with hardly any noise. So it is tried first.
        single = np.where(np.abs(self._whiten) > _NEGLIGIBLE, self._whiten, 0.0).astype(np.float32)
        farthest = self.scales.prior_variance(rows).argmax()
        trial = rows.take(np.r_[farthest, np.linspace(0, len(rows) - 1, _TRIAL_ROWS, dtype=int)])
        rough, exact = (self._normal(trial, whiten).variance for whiten in (single, self._whiten))
        is_near = np.abs(rough - exact) < _SINGLE_TOLERANCE * (exact + self.rows.noise.min())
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
