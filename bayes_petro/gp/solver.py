"""What every solver offers. Neither side shows a factorisation, so one solver can stand in for another."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from bayes_petro.gp.covariance import Evaluation, Marginal, Normal, Rows, Scales
from bayes_petro.gp.kernels import kernel_matrix
from bayes_petro.gp.triangular import row_squares, whitener

_JITTER = 1e-8
_DECIMALS = 9


class Solver(ABC):
    """A zero-mean GP. It is given sorted rows, and their observations `y` (n,).

    A solver reuses its work space, so it serves one thread. It raises LinAlgError where the covariance is
    numerically singular.
    """

    def __init__(self, kernel: str) -> None:
        self.kernel = kernel
        self._work = np.empty(0)

    def work_space(self, *shape: int) -> np.ndarray:
        if self._work.shape != shape:
            self._work = np.zeros(shape)
        return self._work

    @abstractmethod
    def marginal(self, scales: Scales, rows: Rows, y: np.ndarray) -> Marginal:
        """The log marginal density, at about half the cost of `evaluate`."""

    @abstractmethod
    def evaluate(self, scales: Scales, rows: Rows, y: np.ndarray) -> Evaluation:
        """The log marginal density with its gradient."""

    def without_data(self, scales: Scales, rows: Rows, y: np.ndarray, whole: Evaluation) -> Evaluation:
        """What `evaluate` would give if y were zero. `whole` is what it gave for y."""
        return self.evaluate(scales, rows, np.zeros(len(y)))

    @abstractmethod
    def condition(self, scales: Scales, rows: Rows, y: np.ndarray) -> "Posterior":
        """The process given y."""

    @abstractmethod
    def anchors(self, scales: Scales, known: np.ndarray, new: np.ndarray) -> np.ndarray:
        """(a, d) inputs that carry the kernel's correlation in joint draws at `known` and `new` inputs."""

    def as_noise(self, missed: np.ndarray) -> np.ndarray:
        """Of the (n,) variance that the anchors miss at the training rows, what the posterior allows for."""
        return missed


class Posterior(ABC):
    """A GP given its data, at one set of scales."""

    def __init__(self, solver: Solver, scales: Scales, rows: Rows, y: np.ndarray) -> None:
        self.solver, self.kernel = solver, solver.kernel
        self.scales, self.rows, self.y = scales, rows, y

    @abstractmethod
    def predict(self, rows: Rows) -> Normal:
        """The process at new rows, in any order, without their noise."""

    @abstractmethod
    def regress(self, rows: Rows, targets: np.ndarray) -> np.ndarray:
        """(m, k) posterior means at new rows, had each column of `targets` (n, k) been observed."""

    @abstractmethod
    def leave_out(self, labels: np.ndarray) -> Normal:
        """Each y, noise included, given the rows of all other labels. No label spans two groups."""


def anchor_whitener(kernel: str, scales: Scales, anchors: np.ndarray) -> np.ndarray:
    """(a, a) W such that the features k(x, anchors) W' have independent standard normal weights."""
    matrix = kernel_matrix(kernel, scales, anchors, anchors, lower=True)
    matrix[np.diag_indices(len(anchors))] *= 1 + _JITTER
    return whitener(matrix)


def distinct_points(x: np.ndarray) -> np.ndarray:
    """The distinct rows of x (n, d), sorted. Errors of rounding change neither their number nor order."""
    return np.unique(x.round(_DECIMALS), axis=0)


def spread_points(x: np.ndarray, count: int, lengths: np.ndarray) -> np.ndarray:
    """At most `count` distinct points that stand for x (n, d), with distances in `lengths` (d,).

    Two thirds are centres of k-means. The rest are the rows farthest from any point so far: the rare rocks.
    """
    from scipy.cluster.vq import vq

    rng, x = np.random.default_rng(0), x.round(_DECIMALS) / lengths
    pool = np.unique(x[rng.permutation(len(x))[: 64 * count]], axis=0)
    if len(pool) <= count:
        return pool * lengths
    centres = pool[rng.permutation(len(pool))[: count - count // 3]]
    for _ in range(8):
        nearest = vq(pool, centres, check_finite=False)[0]
        sums = np.zeros_like(centres)
        np.add.at(sums, nearest, pool)
        members = np.bincount(nearest, minlength=len(centres))[:, None]
        centres = np.where(members, sums / np.maximum(members, 1), centres)
    distance, far = vq(x, centres, check_finite=False)[1] ** 2, []
    for _ in range(count // 3):
        far.append(distance.argmax())
        np.minimum(distance, row_squares(x - x[far[-1]]), out=distance)
    return distinct_points(np.vstack([centres, x[far]]) * lengths)


def chunks(count: int, width: int) -> Iterator[slice]:
    """Slices of `count` rows whose `width` columns take about 4 MB, and so stay in the cache."""
    size = max(256, 2**19 // max(width, 1))
    return (slice(start, min(start + size, count)) for start in range(0, count, size))
