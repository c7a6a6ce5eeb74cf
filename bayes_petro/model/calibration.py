"""Two corrections for new wells, learnt from training plugs that were left out by well or depth block.

`left_out` is those plugs' standardised distribution, and `noise` is a plug's own variance.
"""

import numpy as np
from scipy.special import ndtri

from bayes_petro.gp.terms import Normal
from bayes_petro.model.design import Design

# A little above 80%, because the hyperparameters have seen the left-out plugs, which flatters the intervals.
_COVERAGE = 0.83
_TAIL_SHARE = 0.025
_TAIL_SLOPES = np.linspace(0.25, 1.0, 4)
_MOST_PLUGS = 20_000

# For the mean of a function of a standard normal. They reach further up, where permeability has its mass.
NODES = np.linspace(-5, 7, 49)
NODE_WEIGHTS = np.exp(-0.5 * NODES**2) / np.exp(-0.5 * NODES**2).sum()


def widened(left_out: Normal, noise: float | np.ndarray, widening: float | np.ndarray) -> Normal:
    return Normal(left_out.mean, widening**2 * np.maximum(left_out.variance - noise, 0.0) + noise)


def find_widening(design: Design, left_out: Normal, noise: float) -> float:
    """The factor, at least 1, on the sd of all but the noise, at which 80% intervals hold the left-out plugs.

    The noise is spared: what a new well gets wrong is shared by its neighbouring plugs.
    """
    excess = left_out.mean - design.y
    miss = np.where(design.plugs.censored, np.maximum(excess, 0.0), excess)
    needed = ((miss / ndtri(0.9)) ** 2 - noise) / np.maximum(left_out.variance - noise, 1e-9)
    return float(np.sqrt(max(np.quantile(needed, _COVERAGE), 1.0)))


def tail_start(design: Design) -> float:
    return float(np.quantile(design.y, 1 - _TAIL_SHARE))


def shorten_tail(standardised: np.ndarray, start: float, slope: float) -> np.ndarray:
    return standardised if slope == 1 else np.minimum(standardised, start + slope * (standardised - start))


def find_tail_slope(design: Design, left_out: Normal) -> float:
    """The slope above `tail_start` at which the left-out plugs' mean permeability is the core's.

    Rock has a best grade, and a normal in log k has none, so its mean k is often several times too high.
    """
    some = slice(None, None, 1 + len(design.y) // _MOST_PLUGS)
    values = left_out.mean[some, None] + np.sqrt(left_out.variance[some, None]) * NODES
    start = tail_start(design)
    means = [
        np.mean(
            design.scale.physical(design.target_scaler.back(shorten_tail(values, start, slope)))
            @ NODE_WEIGHTS
        )
        for slope in _TAIL_SLOPES
    ]
    return float(np.interp(np.log(design.plugs.value.mean()), np.log(means), _TAIL_SLOPES))
