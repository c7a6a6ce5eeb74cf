"""The formula in gp/covariance.py, with the beds of model/beds.py, from PyMC's covariance functions."""

from collections.abc import Callable
from functools import reduce
from operator import add
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pymc.gp.cov import Covariance

from bayes_petro.inference.pymc_inputs import Columns
from bayes_petro.model.design import Design
from bayes_petro.model.hyperparameters import Combined
from bayes_petro.model.terms import Values

_KERNELS: dict[str, Any] = {
    "se": pm.gp.cov.ExpQuad,
    "rq": pm.gp.cov.RatQuad,
    "matern52": pm.gp.cov.Matern52,
    "matern32": pm.gp.cov.Matern32,
    "exp": pm.gp.cov.Matern12,
}
_APART = 1e-4  # as a length, it leaves no correlation between two numbers half a unit apart


class _Matern12OnALine(pm.gp.cov.Matern12):
    """PyMC expands (a - b)^2, which at depths of kilometres loses the decimetres in the gradient."""

    def __init__(self, width: int, column: int, length: Any) -> None:
        super().__init__(width, ls=length, active_dims=[column])

    def full(self, X: Any, Xs: Any = None) -> Any:
        first, second = (pt.as_tensor(each[:, self.active_dims]) for each in (X, X if Xs is None else Xs))
        return self.full_from_distance(pt.abs(first - second.T) / self.ls)


def same(columns: Columns, column: int) -> Covariance:
    """1 between rows that have the same number in this column, and else 0."""
    return _Matern12OnALine(len(columns), column, _APART)


class CovarianceParts:
    """The covariance functions of X for the hyperparameters `value`, which are PyTensor variables."""

    def __init__(self, design: Design, columns: Columns, value: Values) -> None:
        self._design, self._columns, self._value = design, columns, value
        self._scales, _, _, self.warp = self._combined(pt.as_tensor(columns.training[:0]))

    def rock(self) -> Covariance:
        """Everything but a plug's own noise."""
        hyper, scales = self._design.hyper, self._scales
        sizes = hyper.at(hyper.prior_mean, self._design.rows.take(slice(0))).scales
        shared = [
            self._correlation() * scales.amplitude**2,
            self._trend(scales.trend_sd, len(sizes.trend_sd)),
        ]
        within_well = self._chains()
        if len(sizes.group_sd):
            within_well.append(self._trend(scales.group_sd, len(sizes.group_sd)))
        if within_well:
            shared.append(same(self._columns, self._columns.number("well")) * reduce(add, within_well))
        return reduce(add, shared)

    def noise(self) -> Covariance:
        """What no other row shares. A censored plug's pseudo-observation has more."""
        # PyMC keeps distances above zero, which takes a millionth off the diagonal of the kernel exp.
        lost = self._scales.amplitude**2 * (
            1 - self._correlation().full_from_distance(pt.zeros(()), squared=True)
        )

        def variance(X: Any) -> Any:
            noise = self._combined(X).noise
            if self._design.hyper.chains:  # the bed has the rest
                return (1 - self._design.spec.bed_share) * noise + self._column(X, "censoring")
            return noise + self._column(X, "streak") + self._column(X, "censoring")

        return self._scaled(lambda X: pt.sqrt(variance(X) + lost)) * pm.gp.cov.WhiteNoise(1.0)

    def _correlation(self) -> Any:
        kernel, span = self._design.spec.kernel, self._columns.blocks["kernel"]
        shape = {"alpha": self._scales.shape} if kernel == "rq" else {}
        return _KERNELS[kernel](len(self._columns), ls=self._scales.lengths, active_dims=np.r_[span], **shape)

    def _trend(self, sd: Any, count: int) -> Covariance:
        """Independent slopes on the first `count` linear features, with this `sd` (count,)."""
        start = self._columns.blocks["basis"].start
        return self._linear(lambda X: X[:, start : start + count] * sd, count)

    def _chains(self) -> list[Covariance]:
        """The residuals along depth and, if there are any, the beds."""
        columns, count = self._columns, self._design.hyper.chains
        beds = self._scaled(lambda X: pt.sqrt(self._bed_variance(X))) * same(
            columns, columns.blocks["bed"].start
        )
        return [*map(self._chain, range(count)), beds] if count else []

    def _chain(self, number: int) -> Covariance:
        column, length = self._columns.blocks["position"].start + number, self._scales.chain_length[number]
        correlation = _Matern12OnALine(len(self._columns), column, length)
        return self._scaled(lambda X: self._combined(X).chain_sd[:, number]) * correlation

    def _bed_variance(self, X: Any) -> Any:
        return self._design.spec.bed_share * self._combined(X).noise + self._column(X, "streak")

    def _scaled(self, sd: Callable[[Any], Any]) -> Covariance:
        """The product of two rows' `sd`, which is a function from X to (n,)."""
        return self._linear(lambda X: sd(X)[:, None], 1)

    def _linear(self, features: Callable[[Any], Any], count: int) -> Covariance:
        return pm.gp.cov.WarpedInput(len(self._columns), pm.gp.cov.Linear(count, c=0.0), features)

    def _combined(self, X: Any) -> Combined:
        rock = X[:, self._columns.blocks["rock"]]
        return self._design.hyper.combine(self._value, rock, self._column(X, "doubt"), pt)

    def _column(self, X: Any, block: str) -> Any:
        return X[:, self._columns.blocks[block].start]
