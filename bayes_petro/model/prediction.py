"""What a plug at each depth would measure, noise included, over the whole posterior."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bayes_petro.gp.mixture import Mixture
from bayes_petro.model.features import own_smoothings
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.hyperparameters import Points
from bayes_petro.model.representative_draws import PREDICTION_DRAWS, representative_draws
from bayes_petro.wells.plugs import Samples

_ROWS_AT_ONCE = 20_000
_VALUES_AT_ONCE = 1_600_000


class Prediction(NamedTuple):
    """Quantiles (n, levels), mean and sd (n,) on the target's scale, and the mean (n,) in its unit."""

    quantiles: np.ndarray
    mean: np.ndarray
    sd: np.ndarray
    physical_mean: np.ndarray


def predict(
    fitted: FittedGP,
    samples: Samples,
    levels: Sequence[float] | np.ndarray = (0.1, 0.5, 0.9),
    *,
    moments: bool = True,
    tied: bool = True,
    draws: int = PREDICTION_DRAWS,
) -> Prediction:
    """Predict at samples of any wells, in any order, in bounded memory. Without `moments`, those are NaN.

    With `tied`, a well that has a training well's name is tied to that core. Other wells are new.
    So many `draws` of the hyperparameters stand for all.
    """
    quantiles, found = np.empty((len(samples), len(levels))), np.full((3, len(samples)), np.nan)
    for chunk, mixture in _mixtures(fitted, samples, tied, draws):
        quantiles[chunk] = fitted.on_scale(mixture.quantiles(np.asarray(levels, dtype=float)))
        if moments:
            found[:, chunk] = mixture_moments(fitted, mixture)
    return Prediction(quantiles, *found)


def mixture_moments(fitted: FittedGP, mixture: Mixture) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The (n,) mean and sd on the target's scale, and the mean in the target's unit."""
    scale, scaler = fitted.design.scale, fitted.design.scaling.target
    least, most = np.clip(scaler.forward(scale.forward(np.array(scale.target.bounds))), -1e100, 1e100)
    first, second, grown = mixture.moments(np.log(10) * float(scaler.spread) * scale.log, (least, most))
    mean, sd = scaler.back(first), scaler.spread * np.sqrt(np.maximum(second - first**2, 0.0))
    return mean, sd, 10**scaler.centre * grown if scale.log else mean


def mixture_at(fitted: FittedGP, points: Points, thetas: np.ndarray) -> Mixture:
    """The standardised target, with a component for each of the log hyperparameters `thetas` (k, size)."""
    points, beds = fitted.find_beds(points)
    mean, variance = np.empty((2, len(thetas), len(points)))
    for index, theta in enumerate(thetas):
        rows = fitted.rows_at(theta, points, beds)
        mean[index], latent = fitted.posterior(theta).predict(rows)
        variance[index] = latent + rows.noise
    warps, (rate, streak_variance) = np.array([fitted.warp(theta) for theta in thetas]), fitted.streaks
    weights = np.full(len(thetas), 1 / len(thetas))
    # A plug has shown whether its own bed is a streak.
    return Mixture(mean, variance, warps, weights, rate * (beds.plug < 0), streak_variance)


def _mixtures(fitted: FittedGP, samples: Samples, tied: bool, draws: int) -> Iterator[tuple[slice, Mixture]]:
    thetas = representative_draws(fitted.draws, draws)
    samples = replace(samples, smoothed=own_smoothings(fitted.design.spec, samples))
    size = min(_ROWS_AT_ONCE, _VALUES_AT_ONCE // len(thetas))
    for start in range(0, len(samples), size):
        chunk = slice(start, start + size)
        yield chunk, mixture_at(fitted, fitted.design.new_rows(samples.take(chunk), tied=tied), thetas)


def predict_at_mode(fitted: FittedGP, samples: Samples) -> np.ndarray:
    """(n,) the median at the mode, on the target's scale: a cheap way to ask what the model responds to."""
    mode, in_beds = fitted.estimate.mode, fitted.find_beds(fitted.design.new_rows(samples))
    posterior, rows = fitted.posterior(mode), fitted.rows_at(mode, *in_beds)
    return fitted.on_scale(fitted.warp(mode).measured(posterior.regress(rows, posterior.y[:, None])[:, 0]))
