"""One kind of prediction for GPs and baselines alike, so that one code path scores them all."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bayes_petro.evaluation.folds import scoring_zones
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.prediction import predict
from bayes_petro.model.realisations import realisations
from bayes_petro.model.transforms import TargetScale
from bayes_petro.wells.plugs import Plugs

# Evenly spaced, so that their mean pinball loss is half the CRPS, and they hold 10%, 50% and 90%.
LEVELS = (np.arange(25) + 0.5) / 25
Q10, Q50, Q90 = 2, 12, 22
_ZONE_DRAWS = 1000


@dataclass(frozen=True)
class Forecast:
    """A model's predictions for n held-out plugs, on the target's scale.

    Attributes:
        quantiles: (n, 25) at LEVELS. The median is the point prediction.
        physical_mean: (n,) the mean in the target's unit.
        zone_mean: (zones, 3) Q10, Q50 and Q90 of the mean over each of `scoring_zones`; NaN if unknown.
        zone_physical_mean: the same for the mean in v/v or mD, which for permeability is kh per metre.
        seconds: (folds,) time to fit, any search included.
    """

    quantiles: np.ndarray
    physical_mean: np.ndarray
    zone_mean: np.ndarray
    zone_physical_mean: np.ndarray
    seconds: np.ndarray


def scoring_floor(plugs: Plugs, scale: TargetScale) -> np.ndarray:
    """(n,) the value below which predictions are not told apart; -inf in a well with no censored plug.

    A censored plug's floor is its limit. Its well's other plugs get the lowest such limit too, because a
    score that is cut off only where the truth was low would reward predicting low.
    """
    values, floor = scale.forward(plugs.value), np.full(len(plugs), -np.inf)
    for well in np.unique(plugs.well[plugs.censored]):
        members = plugs.well == well
        floor[members] = np.minimum(values[members], values[members & plugs.censored].min())
    return np.where(plugs.censored, values, floor)


def zone_means(values: np.ndarray, zones: Sequence[np.ndarray]) -> np.ndarray:
    """(zones, ...) means of values (n, ...)."""
    return np.array([values[zone].mean(axis=0) for zone in zones]).reshape(len(zones), *values.shape[1:])


def forecast_gp(fitted: FittedGP, test: Plugs, seed: int) -> Forecast:
    """Plug quantiles from the posterior mixture, and zone means from joint draws."""
    scale, zones = fitted.design.scale, scoring_zones(test)
    by_zone = np.empty((2, 0, 3))
    if zones:
        floor, means = scoring_floor(test, scale)[:, None], []
        for (draws,) in realisations([fitted], test, _ZONE_DRAWS, seed=seed, mirrored=True):
            draws = np.maximum(draws, floor)
            means.append([zone_means(draws, zones), zone_means(scale.physical(draws), zones)])
        by_zone = np.moveaxis(np.quantile(np.concatenate(means, axis=2), [0.1, 0.5, 0.9], axis=2), 0, -1)
    found = predict(fitted, test, LEVELS)
    return Forecast(
        found.quantiles, found.physical_mean, by_zone[0], by_zone[1], np.array([fitted.estimate.seconds])
    )
