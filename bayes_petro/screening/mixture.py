"""Gaussian mixtures over rows that may lack some of their columns (NaN)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

_ROUNDS = 12
_CHUNK = 16_384  # rows at a time, which keeps temporaries in the cache


@dataclass(frozen=True)
class Conditional:
    """One column given the others, at n rows: a mixture whose parts have these (n, K) parameters."""

    weights: np.ndarray
    means: np.ndarray
    sds: np.ndarray

    def density(self, values: np.ndarray) -> np.ndarray:
        """(n, G) at G values for each row."""
        precision = (np.sqrt(0.5) / self.sds).astype(np.float32)
        gaps = (values - self.means[:, :1]).astype(np.float32)[:, None, :]
        gaps = gaps - (self.means - self.means[:, :1]).astype(np.float32)[:, :, None]
        gaps *= precision[:, :, None]
        np.minimum(np.square(gaps, out=gaps), 30, out=gaps)  # subnormal numbers are slow
        heights = (np.maximum(self.weights, 1e-12) * precision / np.sqrt(np.pi)).astype(np.float32)
        return (heights[:, None, :] @ np.exp(-gaps, out=gaps))[:, 0].astype(float)

    def moments(self) -> tuple[np.ndarray, np.ndarray]:
        """(n,) means and standard deviations."""
        mean = (self.weights * self.means).sum(axis=1)
        variance = (self.weights * (self.sds**2 + (self.means - mean[:, None]) ** 2)).sum(axis=1)
        return mean, np.sqrt(variance)


@dataclass(frozen=True)
class Mixture:
    """K Gaussians in d columns: `weights` (K,), `means` (K, d) and `covariances` (K, d, d)."""

    weights: np.ndarray
    means: np.ndarray
    covariances: np.ndarray

    @classmethod
    def fit(cls, rows: np.ndarray, parts: int, floor: np.ndarray) -> "Mixture":
        """By EM from slices along the main axis. `floor` (d,) is added to each part's scatter.

        Every column needs a reading in some row.
        """
        centre, scale = np.nanmean(rows, axis=0), np.hypot(np.nanstd(rows, axis=0), floor)
        standard = np.nan_to_num((rows - centre) / scale)
        axis = np.linalg.eigh(standard.T @ standard)[1][:, -1]
        rank = np.argsort(np.argsort(standard @ (axis * np.sign(axis[np.abs(axis).argmax()])), kind="stable"))
        shares = np.eye(parts)[rank * parts // len(rows)]
        mixture = cls(
            shares.mean(axis=0), np.tile(centre, (parts, 1)), np.tile(np.diag(scale**2), (parts, 1, 1))
        )
        groups = list(_by_pattern(rows))
        for _ in range(_ROUNDS):
            mixture = mixture._refitted(rows, groups, shares, floor)
            for at, has in groups:
                shares[at] = mixture._shares(rows[at][:, has], has)
        return mixture

    @classmethod
    def blend(cls, mixtures: Sequence["Mixture"], weights: Sequence[float]) -> "Mixture":
        shares = np.concatenate([each.weights * w for each, w in zip(mixtures, weights, strict=True)])
        return cls(
            shares / shares.sum(),
            np.concatenate([each.means for each in mixtures]),
            np.concatenate([each.covariances for each in mixtures]),
        )

    def widened(self, covariance: np.ndarray) -> "Mixture":
        return Mixture(self.weights, self.means, self.covariances + covariance)

    def distance(self, rows: np.ndarray) -> np.ndarray:
        """(n,) Mahalanobis distance from the nearest part, in the columns that each row has; NaN for none."""
        distance = np.full(len(rows), np.nan)
        for at, has in _by_pattern(rows):
            if has.any():
                distance[at] = np.sqrt(self._squares(rows[at][:, has], has).min(axis=0))
        return distance

    def conditional(self, rows: np.ndarray, column: int) -> Conditional:
        """The column's distribution at each row, given the row's other readings."""
        others = rows.copy()
        others[:, column] = np.nan
        weights, means, sds = np.empty((3, len(rows), len(self.weights)))
        for at, has in _by_pattern(others):
            known = others[at][:, has]
            slopes, left = self._regression(has)
            slope = slopes[:, :, column]
            weights[at] = self._shares(known, has)
            means[at] = known @ slope.T + self.means[:, column] - (self.means[:, has] * slope).sum(axis=1)
            sds[at] = np.sqrt(left[:, column, column])
        return Conditional(weights, means, sds)

    def _squares(self, known: np.ndarray, has: np.ndarray) -> np.ndarray:
        """(K, n) squared distances of rows that hold just the columns in the mask `has`."""
        whiten = np.linalg.inv(np.linalg.cholesky(self.covariances[:, has][:, :, has]))
        gaps = whiten @ known.T
        gaps -= whiten @ self.means[:, has, None]
        return np.einsum("kdn,kdn->kn", gaps, gaps)

    def _shares(self, known: np.ndarray, has: np.ndarray) -> np.ndarray:
        """(n, K) the probability of each part."""
        volume = np.linalg.slogdet(self.covariances[:, has][:, :, has])[1]
        scores = (np.log(self.weights) - volume / 2)[:, None] - self._squares(known, has) / 2
        shares = np.exp(np.maximum(scores - scores.max(axis=0), -50))
        return (shares / shares.sum(axis=0)).T

    def _regression(self, has: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each part's slopes (K, known, d) of all columns on the known ones, and the covariance left."""
        cross = self.covariances[:, has]
        slopes = np.linalg.solve(cross[:, :, has], cross)
        return slopes, self.covariances - cross.mT @ slopes

    def _refitted(
        self,
        rows: np.ndarray,
        groups: list[tuple[np.ndarray, np.ndarray]],
        shares: np.ndarray,
        floor: np.ndarray,
    ) -> "Mixture":
        counts = shares.sum(axis=0) + 1e-9
        moves, squares = np.zeros_like(self.means), np.zeros_like(self.covariances)
        for at, has in groups:
            slopes, left = self._regression(has)
            filled = (rows[at][:, has] - self.means[:, None, has]) @ slopes
            weighted = filled * shares[at].T[:, :, None]
            moves += weighted.sum(axis=1)
            squares += weighted.mT @ filled + shares[at].sum(axis=0)[:, None, None] * left
        moves /= counts[:, None]
        covariances = squares / counts[:, None, None] - moves[:, :, None] * moves[:, None, :]
        return Mixture(counts / counts.sum(), self.means + moves, covariances + np.diag(floor**2))


def _by_pattern(rows: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Indices of rows that have the same columns, and the (d,) mask of those columns."""
    for start in range(0, len(rows), _CHUNK):
        present = np.isfinite(rows[start : start + _CHUNK])
        codes = np.packbits(present, axis=1)
        order = np.lexsort(codes.T)
        changes = np.flatnonzero((codes[order[1:]] != codes[order[:-1]]).any(axis=1)) + 1
        for at in np.split(order, changes):
            yield start + at, present[at[0]]
