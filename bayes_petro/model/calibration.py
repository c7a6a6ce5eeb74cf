"""Corrections that the normal model needs in new wells, learnt from wells or blocks left out in training.

`left_out` is those plugs' standardised distribution, and `noise` (n,) is each plug's own variance.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr, ndtri

from bayes_petro.gp.covariance import Normal
from bayes_petro.model.design import Design

# A little above 80%, because the hyperparameters have seen the left-out plugs, which flatters the intervals.
_COVERAGE = 0.84
# A new well may be faulty too, but one bad well should not set the intervals of all the sound ones.
_FAULTY_WEIGHT = 0.6
_SKEW_PLUGS = 200  # the skew of so many plugs is half believed
_MOST_SKEW = 0.35
_TAIL_SHARE = 0.015
_TAIL_SLOPES = np.linspace(0.25, 1.0, 4)
_MOST_PLUGS = 20_000

# For the mean of a function of a standard normal. They reach further up, where permeability has its mass.
NODES = np.linspace(-5, 7, 49)
NODE_WEIGHTS = np.exp(-0.5 * NODES**2) / np.exp(-0.5 * NODES**2).sum()


class Shape(NamedTuple):
    """Bends a normal. Deviations grow by `skew` upwards and shrink by it downwards; above `tail_start`,
    values go on with the slope `tail_slope`.
    """

    skew: float
    tail_start: float
    tail_slope: float

    def __call__(self, centre: np.ndarray, deviation: np.ndarray | float) -> np.ndarray:
        values = centre + (deviation + self.skew * np.abs(deviation) if self.skew else deviation)
        if self.tail_slope == 1:
            return values
        return np.minimum(values, self.tail_start + self.tail_slope * (values - self.tail_start))


def widened(left_out: Normal, noise: np.ndarray, widening: float | np.ndarray) -> Normal:
    return Normal(left_out.mean, widening**2 * np.maximum(left_out.variance - noise, 0.0) + noise)


def calibrate(design: Design, left_out: Normal, noise: np.ndarray) -> tuple[float, Shape]:
    """The widening, and for log permeability the shape. A model without well terms gets neither."""
    shape = Shape(0.0, float(np.quantile(design.y, 1 - _TAIL_SHARE)), 1.0)
    if not design.spec.well_terms:
        return 1.0, shape
    widening = _widening(design, left_out, noise)
    if design.scale.log:
        left_out = widened(left_out, noise, widening)
        shape = shape._replace(skew=_skew(design, left_out))
        shape = shape._replace(tail_slope=_tail_slope(design, left_out, shape))
    return widening, shape


def _widening(design: Design, left_out: Normal, noise: np.ndarray) -> float:
    """The factor, at least 1, on the sd of all but the noise, at which 80% intervals hold the left-out plugs.

    The noise is spared: what a new well gets wrong is shared by its neighbouring plugs.
    """
    excess = left_out.mean - design.y
    miss = np.where(design.plugs.censored, np.maximum(excess, 0.0), excess)
    needed = ((miss / ndtri(0.9)) ** 2 - noise) / np.maximum(left_out.variance - noise, 1e-9)
    weights = np.where(design.in_faulty_well, _FAULTY_WEIGHT, 1.0)
    return float(np.sqrt(max(np.quantile(needed, _COVERAGE, weights=weights, method="inverted_cdf"), 1.0)))


def _skew(design: Design, left_out: Normal) -> float:
    """From the residuals' 10%, 50% and 90% points. Vugs and coarse streaks, which carry kh, all lie above."""
    z = (design.y - left_out.mean) / np.sqrt(left_out.variance)
    mean_below = -np.exp(-0.5 * z**2 - log_ndtr(z)) / np.sqrt(2 * np.pi)
    z = np.where(design.plugs.censored, mean_below, z)[~design.in_faulty_well]
    low, middle, high = np.quantile(z, [0.1, 0.5, 0.9])
    skew = (high + low - 2 * middle) / max(high - low, 1e-9) * len(z) / (len(z) + _SKEW_PLUGS)
    # Imputed plugs say little about the lower side.
    return float(np.clip(skew, -_MOST_SKEW, _MOST_SKEW) * (1 - design.plugs.censored.mean()) ** 2)


def _tail_slope(design: Design, left_out: Normal, shape: Shape) -> float:
    """The slope at which the left-out plugs' mean permeability is the core's.

    Rock has a best grade, and a normal in log k has none, so its mean k is often several times too high.
    """
    some = slice(None, None, 1 + len(design.y) // _MOST_PLUGS)
    centre, deviation = left_out.mean[some, None], np.sqrt(left_out.variance[some, None]) * NODES
    means = []
    for slope in _TAIL_SLOPES:
        values = design.target_scaler.back(shape._replace(tail_slope=slope)(centre, deviation))
        means.append(np.mean(design.scale.physical(values) @ NODE_WEIGHTS))
    return float(np.interp(np.log(design.plugs.value.mean()), np.log(means), _TAIL_SLOPES))
