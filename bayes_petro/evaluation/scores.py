"""Scores of forecasts on held-out plugs, and how sure we are of differences between them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayes_petro.evaluation.folds import scoring_zones
from bayes_petro.evaluation.forecast import LEVELS, Q10, Q50, Q90, Forecast, scoring_floor, zone_means
from bayes_petro.model.transforms import TargetScale
from bayes_petro.wells.blocks import depth_intervals, rows_by_well
from bayes_petro.wells.plugs import Plugs

_RESAMPLES = 1000
_WELLS_TO_RESAMPLE = 6
_LEAST_BLOCKS = 4


@dataclass(frozen=True)
class HeldOut:
    """The scored plugs of all folds, fold after fold, and the indices of each scoring zone among them."""

    plugs: Plugs
    scale: TargetScale
    fold: np.ndarray
    zones: list[np.ndarray]

    @classmethod
    def of(cls, plugs: Plugs, scale: TargetScale, tests: Sequence[np.ndarray]) -> "HeldOut":
        """From each fold's mask of test plugs."""
        zones: list[np.ndarray] = []
        sizes = [int(test.sum()) for test in tests]
        for test, start in zip(tests, np.cumsum([0, *sizes]), strict=False):
            zones += [start + zone for zone in scoring_zones(plugs.take(test))]
        order = np.concatenate([np.flatnonzero(test) for test in tests])
        return cls(plugs.take(order), scale, np.repeat(np.arange(len(tests)), sizes), zones)

    @cached_property
    def observed(self) -> np.ndarray:
        """(n,) on the target's scale; a censored plug's limit."""
        return self.scale.forward(self.plugs.value)

    @cached_property
    def floor(self) -> np.ndarray:
        return scoring_floor(self.plugs, self.scale)

    @cached_property
    def zone_well(self) -> np.ndarray:
        return self.plugs.well[[zone[0] for zone in self.zones]]

    @cached_property
    def members(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """The indices of the plugs and of the zones: of "all" wells, then of each."""
        zones, none = rows_by_well(self.zone_well), np.empty(0, dtype=int)
        each = {well: (rows, zones.get(well, none)) for well, rows in rows_by_well(self.plugs.well).items()}
        return {"all": (np.arange(len(self.plugs)), np.arange(len(self.zones)))} | each

    @cached_property
    def formations(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """The same for each zone of the tops. A 10 m zone counts for the one that holds its middle plug."""
        names = self.plugs.zone
        of_zone = names[[zone[len(zone) // 2] for zone in self.zones]]
        found = dict.fromkeys(names[np.argsort(self.plugs.depth, kind="stable")].tolist())
        return {
            name: (np.flatnonzero(names == name), np.flatnonzero(of_zone == name)) for name in found if name
        }

    @cached_property
    def zone_observed(self) -> np.ndarray:
        return zone_means(self.observed, self.zones)

    def errors(self, point: np.ndarray) -> np.ndarray:
        """(n,) predicted less measured."""
        return np.maximum(point, self.floor) - self.observed

    def crps(self, quantiles: np.ndarray) -> np.ndarray:
        """(n,) CRPS of (n, 25) quantiles, which are cut off at the detection limit like the plugs."""
        excess = self.observed[:, None] - np.maximum(quantiles, self.floor[:, None])
        return 2 * np.maximum(LEVELS * excess, (LEVELS - 1) * excess).mean(axis=1)

    def coverage(self, forecast: Forecast, lower: int = Q10) -> np.ndarray:
        """(n,) whether the central interval from LEVELS[lower] holds each plug.

        For a censored plug it is the chance of that, given that the plug lies below its limit. To count every
        interval that reaches below the limit as a hit would flatter the model.
        """
        low, high = forecast.quantiles[:, lower], forecast.quantiles[:, -1 - lower]
        inside = ((low <= self.observed) & (self.observed <= high)).astype(float)
        for row in np.flatnonzero(self.plugs.censored):
            below = np.interp(self.observed[row], forecast.quantiles[row], LEVELS, right=1.0)
            inside[row] = np.clip(below - LEVELS[lower], 0.0, 1 - 2 * LEVELS[lower]) / below
        return inside

    def scores(self, forecast: Forecast, by: str = "well") -> list[dict[str, object]]:
        """A row for all wells together, then one for each well; or, by "formation", one for each of those."""
        errors = self.errors(forecast.quantiles[:, Q50])
        crps, inside = self.crps(forecast.quantiles), self.coverage(forecast)
        zone_inside = within(forecast.zone_mean, self.zone_observed)
        scored = np.isfinite(errors)
        rows = []
        for name, (members, zone_members) in (self.members if by == "well" else self.formations).items():
            pick = members[scored[members]]
            zones = zone_members[np.isfinite(zone_inside[zone_members])]
            if len(pick):
                error, observed = errors[pick], self.observed[pick]
                rows.append(
                    {
                        by: name,
                        "scale": self.scale.name,
                        "n": len(pick),
                        "r": _pearson(observed + error, observed),
                        "rmse": np.sqrt(np.mean(error**2)),
                        "mae": np.abs(error).mean(),
                        "bias": error.mean(),
                        "crps": crps[pick].mean(),
                        "coverage80": inside[pick].mean(),
                        "zone_coverage80": zone_inside[zones].mean() if len(zones) else np.nan,
                    }
                )
        return rows

    def interval_scores(self, forecast: Forecast) -> tuple[np.ndarray, np.ndarray]:
        """The 80% interval score of each plug (n,) and of each zone mean (zones,). Lower is better."""
        plugs = np.maximum(forecast.quantiles[:, [Q10, Q50, Q90]], self.floor[:, None])
        return _interval_score(plugs, self.observed), _interval_score(forecast.zone_mean, self.zone_observed)

    @property
    def resampled_unit(self) -> str:
        """Whole wells where there are enough: 10 m intervals cannot show a well's own bias."""
        return "well" if len(np.unique(self.plugs.well)) >= _WELLS_TO_RESAMPLE else "10 m interval"

    def resampled_means(self, values: np.ndarray, seed: int) -> np.ndarray:
        """(1 + resamples, k) column means of values (n, k): first as they are, then under a block bootstrap.

        Rows that hold a NaN count in no column. With too few blocks to resample, the resamples are NaN.
        """
        by_well = self.resampled_unit == "well"
        blocks = (
            np.unique(self.plugs.well, return_inverse=True)[1] if by_well else depth_intervals(self.plugs)
        )
        kept = np.isfinite(values).all(axis=1)
        blocks = np.unique(blocks[kept], return_inverse=True)[1]
        sizes = np.bincount(blocks)
        sums = np.column_stack([np.bincount(blocks, column) for column in values[kept].T])
        counts = np.random.default_rng(seed).multinomial(
            len(sizes), np.full(len(sizes), 1 / len(sizes)), _RESAMPLES
        )
        counts = np.vstack([np.ones(len(sizes)), counts])
        means = counts @ sums / (counts @ sizes)[:, None]
        if len(sizes) < _LEAST_BLOCKS:
            means[1:] = np.nan
        return means


def pool(forecasts: Sequence[Forecast | None], held_out: HeldOut) -> Forecast:
    """Join each fold's forecast. A fold without one gives NaN."""
    zone_fold = held_out.fold[[zone[0] for zone in held_out.zones]]
    quantiles, zones = (
        np.full((len(held_out.fold), len(LEVELS)), np.nan),
        np.full((2, len(zone_fold), 3), np.nan),
    )
    mean = np.full(len(held_out.fold), np.nan)
    for fold, forecast in enumerate(forecasts):
        if forecast is not None:
            quantiles[held_out.fold == fold] = forecast.quantiles
            mean[held_out.fold == fold] = forecast.physical_mean
            zones[:, zone_fold == fold] = forecast.zone_mean, forecast.zone_physical_mean
    seconds = np.hstack([0.0 if forecast is None else forecast.seconds for forecast in forecasts])
    return Forecast(quantiles, mean, zones[0], zones[1], seconds)


def bootstrap_interval(name: str, resampled: np.ndarray) -> dict[str, float]:
    """From a column of `resampled_means`: the figure as it is, and the ends of its 90% interval."""
    low, high = np.quantile(resampled[1:], [0.05, 0.95])
    return {name: resampled[0], "low": low, "high": high}


def within(intervals: np.ndarray, values: np.ndarray) -> np.ndarray:
    """(n,) 1 where Q10 <= value <= Q90 for intervals (n, 3), else 0; NaN where there is no interval."""
    slack = 1e-12 * np.abs(values)  # a zone wholly below its limit equals its own Q10, but for rounding
    inside = (intervals[:, 0] <= values + slack) & (values - slack <= intervals[:, 2])
    return np.where(np.isnan(intervals[:, 0]), np.nan, inside)


def _interval_score(intervals: np.ndarray, values: np.ndarray) -> np.ndarray:
    low, high = intervals[:, 0], intervals[:, 2]
    return high - low + 10 * (np.maximum(low - values, 0) + np.maximum(values - high, 0))


def _pearson(a: np.ndarray, b: np.ndarray) -> float:
    return float(np.corrcoef(a, b)[0, 1]) if np.ptp(a) and np.ptp(b) else np.nan
