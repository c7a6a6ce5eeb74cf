"""One baseline on one fold of `compare`, with intervals from its out-of-fold residuals."""

import time
from inspect import signature

import numpy as np

from bayes_petro.baselines.catalogue import BASELINES, make_baseline
from bayes_petro.baselines.geology_columns import geology_columns
from bayes_petro.evaluation.compare_jobs import FoldResult
from bayes_petro.evaluation.folds import Fold, scoring_zones
from bayes_petro.evaluation.forecast import LEVELS, Q50, Forecast, scoring_floor, zone_means
from bayes_petro.model.features import Scaling
from bayes_petro.model.spec import ModelSpec
from bayes_petro.model.transforms import TargetScale, model_logs
from bayes_petro.targets import POROSITY
from bayes_petro.wells.blocks import inner_groups
from bayes_petro.wells.plugs import Plugs

_LEAST_ZONES = 3


def baseline_job(
    name: str, spec: ModelSpec, plugs: Plugs, fold: Fold, porosity: np.ndarray, seed: int
) -> FoldResult:
    """Tune and fit a baseline on the training plugs, and forecast the test plugs.

    `porosity` (n,) is each plug's core porosity, or NaN. A censored plug stands at its limit.
    """
    train, test, scale = plugs.take(fold.train), plugs.take(fold.test), TargetScale.of(plugs.target, spec)
    own_scale = TargetScale(plugs.target, plugs.target.logarithmic) if BASELINES[name].target else scale
    estimator, y = make_baseline(name, plugs.inputs, seed), own_scale.forward(train.value)
    X = _filled_logs(plugs, train, spec)
    if "optional" in estimator.get_params():
        groups = geology_columns(plugs, fold.train)
        estimator.set_params(optional={group: columns.shape[1] for group, columns in groups.items()})
        X = np.column_stack([X, *groups.values()])
    extra = (
        {POROSITY.name: porosity[fold.train]} if POROSITY.name in signature(estimator.fit).parameters else {}
    )
    began = time.perf_counter()
    estimator.fit(X[fold.train], y, groups=inner_groups(train), **extra)
    seconds = time.perf_counter() - began
    point, left_out = estimator.predict(X[fold.test]), y - estimator.residuals_
    if own_scale != scale:
        point, left_out = own_scale.physical(point), own_scale.physical(left_out)
    forecast = forecast_from_residuals(
        point, scale.forward(train.value) - left_out, train, test, scale, seconds
    )
    return FoldResult(str(estimator.setting_), forecast)


def _filled_logs(plugs: Plugs, train: Plugs, spec: ModelSpec) -> np.ndarray:
    """(n, d) `model_logs`. A missing log has the value that the GP expects of it, given the others."""
    logs = model_logs(plugs, spec)
    if np.isfinite(logs).all():
        return logs
    scaling = Scaling.fit(spec, train, TargetScale.of(train.target, spec).forward(train.value))
    filled = np.where(np.isnan(logs), scaling.logs.back(scaling.features(spec, plugs).x), logs)
    return np.where(np.isfinite(train.logs).any(axis=0), filled, 0.0)  # a log that no training plug has


def forecast_from_residuals(
    point: np.ndarray, residuals: np.ndarray, train: Plugs, test: Plugs, scale: TargetScale, seconds: float
) -> Forecast:
    """Put the spread of a baseline's out-of-fold training residuals around its point predictions.

    Zone intervals come likewise from the training zones' errors, so they too allow for correlation.
    """
    spread = np.quantile(residuals, LEVELS)
    quantiles = scale.possible(point[:, None] + spread - spread[Q50])
    mean = quantiles.mean(axis=1)
    if scale.log:  # a mean of medians is too low, by as much as it was in training
        left_out = scale.physical(scale.possible(scale.forward(train.value) - residuals))
        mean = scale.physical(scale.possible(point)) * train.value.mean() / left_out.mean()
    zones, trained = scoring_zones(test), scoring_zones(train)
    by_zone = physical = np.full((len(zones), 3), np.nan)
    if len(trained) >= _LEAST_ZONES:
        median = np.maximum(quantiles[:, Q50], scoring_floor(test, scale))
        offsets = _interval(zone_means(residuals, trained))
        by_zone = physical = zone_means(median, zones)[:, None] + offsets - offsets[1]
        if scale.log:
            ratios = _interval(zone_means(train.value, trained) / zone_means(left_out, trained))
            physical = zone_means(scale.physical(median), zones)[:, None] * ratios
    return Forecast(quantiles, mean, by_zone, physical, np.array([seconds]))


def _interval(errors: np.ndarray) -> np.ndarray:
    return np.quantile(errors, [0.1, 0.5, 0.9], method="weibull")
