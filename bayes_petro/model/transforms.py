"""Between physical units and the scales on which models work. Everything is learnt from training plugs."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bayes_petro.model.spec import ModelSpec
from bayes_petro.targets import Target
from bayes_petro.wells.context import with_log_resistivity
from bayes_petro.wells.plugs import Samples


@dataclass(frozen=True)
class TargetScale:
    """The scale on which a target is modelled and scored."""

    target: Target
    log: bool

    @classmethod
    def of(cls, target: Target, spec: ModelSpec) -> Self:
        return cls(target, target.logarithmic and spec.log_permeability)

    @property
    def name(self) -> str:
        return f"log10 {self.target.unit}" if self.log else self.target.unit

    def forward(self, values: np.ndarray) -> np.ndarray:
        return np.log10(values) if self.log else np.asarray(values, dtype=float)

    def physical(self, values: np.ndarray) -> np.ndarray:
        """In the target's unit."""
        return np.exp(np.log(10) * values) if self.log else values

    def possible(self, values: np.ndarray) -> np.ndarray:
        """Move what no rock could measure to the nearest value that it could."""
        return np.clip(values, *self.forward(np.array(self.target.bounds)))


def model_logs(samples: Samples, spec: ModelSpec) -> np.ndarray:
    """(n, d) logs as every model gets them: resistivities as log10, the others as they are."""
    return with_log_resistivity(samples.logs, samples.units) if spec.log_resistivity else samples.logs


@dataclass(frozen=True)
class Standardiser:
    """Centre and spread of each column."""

    centre: np.ndarray
    spread: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray, *, robust: bool) -> Self:
        """With `robust`, the outer 2.5% at each end count as if they lay at those quantiles.

        A column with no value gets the centre NaN, so that it counts as missing wherever it does have one.
        """
        never_seen = np.isnan(values).all(axis=0)
        values = np.where(never_seen, 0.0, values)
        spread = np.nanstd(values, axis=0)
        if robust:
            values = np.clip(values, *np.nanquantile(values, [0.025, 0.975], axis=0))
            spread = np.where((inner := np.nanstd(values, axis=0)) > 1e-6 * spread, inner, spread)
        return cls(
            np.where(never_seen, np.nan, np.nanmean(values, axis=0)), np.where(spread > 0, spread, 1.0)
        )

    def forward(self, values: np.ndarray) -> np.ndarray:
        return (values - self.centre) / self.spread

    def back(self, values: np.ndarray) -> np.ndarray:
        return values * self.spread + self.centre


def tame(standardised: np.ndarray, linear_range: float) -> np.ndarray:
    """Let far readings grow only logarithmically, so that a washout or a coal cannot lever the trend."""
    inside = np.clip(standardised, -linear_range, linear_range)
    return inside + 0.25 * np.arcsinh(4 * (standardised - inside))
