"""What a solver is given: rows, and the scales of the covariance's terms.

cov(i, j) = amplitude^2 k(|x_i - x_j| / lengths)
          + sum_p trend_sd_p^2 basis_ip basis_jp
          + [same group] (sum_p group_sd_p^2 basis_ip basis_jp
                          + chain_sd^2 exp(-|position_i - position_j| / chain_length))
          + [i = j] noise_i
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np


@dataclass(frozen=True)
class Rows:
    """n points. A solver's training rows are sorted by group, then by position.

    Attributes:
        x: (n, d) kernel inputs.
        basis: (n, p) features of the trend and of each group's own trend; p may be 0.
        group: (n,) integers. A number that no training row has is a new group.
        position: (n,) finite places along each group's chain.
    """

    x: np.ndarray
    basis: np.ndarray
    group: np.ndarray
    position: np.ndarray

    def __len__(self) -> int:
        return len(self.group)

    def take(self, index: np.ndarray | slice) -> "Rows":
        return Rows(self.x[index], self.basis[index], self.group[index], self.position[index])

    def join(self, other: "Rows") -> "Rows":
        return Rows(
            np.vstack([self.x, other.x]),
            np.vstack([self.basis, other.basis]),
            np.concatenate([self.group, other.group]),
            np.concatenate([self.position, other.position]),
        )

    def order(self) -> np.ndarray:
        """The indices that sort the rows by group, then by position."""
        return np.lexsort((self.position, self.group))

    @cached_property
    def spans(self) -> dict[int, slice]:
        """Each group's rows, for sorted rows."""
        edges = [0, *(np.flatnonzero(np.diff(self.group)) + 1), len(self)]
        return {int(self.group[start]): slice(start, stop) for start, stop in pairwise(edges)}

    @cached_property
    def steps(self) -> np.ndarray:
        """(n,) distance from the previous row, for sorted rows; huge where a group starts."""
        steps = np.diff(self.position, prepend=0.0)
        steps[[span.start for span in self.spans.values()]] = 1e30
        return steps


class Scales(NamedTuple):
    """The covariance's parameters, or a gradient with respect to their logarithms.

    `lengths` is (d,); `trend_sd` and `group_sd` are (p,). A zero sd switches its term off. Only the rational
    quadratic kernel uses `shape`.
    """

    amplitude: float
    lengths: np.ndarray
    shape: float
    trend_sd: np.ndarray
    group_sd: np.ndarray
    chain_sd: float
    chain_length: float

    def prior_variance(self, rows: Rows) -> np.ndarray:
        """(n,) variance before any data, without noise."""
        return self.amplitude**2 + self.chain_sd**2 + rows.basis**2 @ (self.trend_sd**2 + self.group_sd**2)


class Normal(NamedTuple):
    """Independent normal distributions, one for each row."""

    mean: np.ndarray
    variance: np.ndarray


class Evaluation(NamedTuple):
    """The log marginal density, and what comes free with it.

    Attributes:
        gradient: with respect to the logarithm of each scale.
        weights: (n,) inverse covariance times y.
        precision: (n,) diagonal of the inverse covariance.
    """

    value: float
    gradient: Scales
    weights: np.ndarray
    precision: np.ndarray

    @property
    def noise_gradient(self) -> np.ndarray:
        """(n,) gradient with respect to each row's noise variance."""
        return 0.5 * (self.weights**2 - self.precision)


def leave_one_out(y: np.ndarray, weights: np.ndarray, precision: np.ndarray) -> Normal:
    """Each y given all the others, its noise included."""
    return Normal(y - weights / precision, 1 / precision)
