"""What a solver is given: rows, and the scales of the covariance's parts.

cov(i, j) = amplitude^2 k(|x_i - x_j| / lengths)
          + sum_p trend_sd_p^2 basis_ip basis_jp
          + [same group] (sum_q group_sd_q^2 basis_iq basis_jq
                          + sum_c chain_sd_ic chain_sd_jc exp(-|position_ic - position_jc| / chain_length_c))
          + [i = j] noise_i
"""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np


@dataclass(frozen=True)
class Rows:
    """n points. A solver's training rows are sorted by group, then by position.

    Attributes:
        x: (n, d) kernel inputs.
        basis: (n, p) features of the trend. Each group's own trend has the first q of them.
        group: (n,) integers. A number that no training row has is a new group.
        position: (n, c) finite places along each of c chains, which must agree on the rows' order.
        chain_sd: (n, c) each chain's standard deviation.
        noise: (n,) variance that no other row shares.
    """

    x: np.ndarray
    basis: np.ndarray
    group: np.ndarray
    position: np.ndarray
    chain_sd: np.ndarray
    noise: np.ndarray

    def __len__(self) -> int:
        return len(self.group)

    def _arrays(self) -> list[np.ndarray]:
        return [getattr(self, each.name) for each in fields(self)]

    def take(self, index: np.ndarray | slice) -> Self:
        return type(self)(*(values[index] for values in self._arrays()))

    def join(self, other: Self) -> Self:
        return type(self)(*map(np.concatenate, zip(self._arrays(), other._arrays(), strict=True)))

    def order(self) -> np.ndarray:
        """The indices that sort the rows by group, then by position."""
        return np.lexsort((*self.position.T[::-1], self.group))

    @cached_property
    def spans(self) -> dict[int, slice]:
        """Each group's rows, for sorted rows."""
        edges = [0, *(np.flatnonzero(np.diff(self.group)) + 1), len(self)]
        return {int(self.group[start]): slice(start, stop) for start, stop in pairwise(edges)}

    @cached_property
    def steps(self) -> np.ndarray:
        """(n, c) distance from the previous row, for sorted rows; huge where a group starts."""
        steps = np.abs(np.diff(self.position, axis=0, prepend=0.0))
        steps[[span.start for span in self.spans.values()]] = 1e30
        return steps


class Scales(NamedTuple):
    """The covariance's parameters, or a gradient with respect to their logarithms.

    `lengths` is (d,), `trend_sd` (p,), `group_sd` (q,) and `chain_length` (c,). Only the rational quadratic
    kernel uses `shape`.
    """

    amplitude: float
    lengths: np.ndarray
    shape: float
    trend_sd: np.ndarray
    group_sd: np.ndarray
    chain_length: np.ndarray

    def own_basis(self, rows: Rows) -> np.ndarray:
        """(n, q) the features of a group's own trend, times their sd."""
        return rows.basis[:, : len(self.group_sd)] * self.group_sd

    def prior_variance(self, rows: Rows) -> np.ndarray:
        """(n,) variance before any data, without noise."""
        within_group = (self.own_basis(rows) ** 2).sum(axis=1) + (rows.chain_sd**2).sum(axis=1)
        return (
            self.amplitude**2
            + np.einsum("ij,ij,j->i", rows.basis, rows.basis, self.trend_sd**2)
            + within_group
        )


class Normal(NamedTuple):
    """Independent normal distributions, one for each row."""

    mean: np.ndarray
    variance: np.ndarray


class Marginal(NamedTuple):
    """The log marginal density without its gradient. Its arrays are as in an Evaluation.

    `gram(columns, starts)` is F' K^-1 F, where F has the columns (n, k) and then the indicators of all
    groups, whose first rows are `starts`; or of none, if that is empty. Both functions hold until the
    solver's next use.
    """

    value: float
    weights: np.ndarray
    find_precision: Callable[[], np.ndarray]
    gram: Callable[[np.ndarray, np.ndarray], np.ndarray]
    omitted: np.ndarray | float = 0.0

    @property
    def precision(self) -> np.ndarray:
        """Found on demand: it can cost as much as the value, and a rejected proposal does not need it."""
        return self.find_precision()


class Evaluation(NamedTuple):
    """The log marginal density, and what comes free with it.

    Attributes:
        gradient: with respect to the logarithm of each scale.
        chain_sd_gradient: (n, c) with respect to the logarithm of the rows' `chain_sd`.
        weights: (n,) inverse covariance times y, which is minus the gradient with respect to y.
        precision: (n,) diagonal of the inverse covariance.
        omitted: (n,) variance of each row that a variational solver leaves out of that covariance.
        by_penalty: (n,) what its penalty for doing so adds to the `noise_gradient`.
    """

    value: float
    gradient: Scales
    chain_sd_gradient: np.ndarray
    weights: np.ndarray
    precision: np.ndarray
    omitted: np.ndarray | float = 0.0
    by_penalty: np.ndarray | float = 0.0

    @property
    def noise_gradient(self) -> np.ndarray:
        """(n,) gradient with respect to each row's noise variance."""
        return 0.5 * (self.weights**2 - self.precision) + self.by_penalty


def log_normal(y: np.ndarray, weights: np.ndarray, log_determinant: float) -> float:
    """The log density of y (n,), where `weights` is the inverse covariance times y."""
    return float(-0.5 * (y @ weights + log_determinant + len(y) * np.log(2 * np.pi)))


def leave_one_out(y: np.ndarray, found: Evaluation | Marginal) -> Normal:
    """Each y given all the others, its noise included."""
    variance = 1 / found.precision
    return Normal(y - found.weights * variance, variance + found.omitted)
