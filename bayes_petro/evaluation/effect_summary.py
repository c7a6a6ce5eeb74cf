"""A fit's slopes, effects and offsets as a table."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.special import ndtri

from bayes_petro.model.effects import named_effects
from bayes_petro.model.fitted import FittedGP

LEVELS = {"q10": 0.1, "q25": 0.25, "q50": 0.5, "q75": 0.75, "q90": 0.9}


def effect_summary(fitted: FittedGP) -> pd.DataFrame:
    """A row for each element of each effect, with its quantiles in its `unit`. Under MAP, given the mode.

    `log_sd` is the standard deviation of a slope's log, in the unit that the slope is per.
    """
    levels = np.array(list(LEVELS.values()))
    if fitted.method == "nuts":
        quantiles = np.quantile(fitted.effects, levels, axis=(0, 1))
    else:
        mean, covariance = fitted.effects_at_mode
        quantiles = mean + np.outer(ndtri(levels), np.sqrt(np.maximum(covariance.diagonal(), 0.0)))
    rows, spread = [], float(fitted.design.scaling.target.spread)
    for name, effect in named_effects(fitted.design).items():
        physical = effect.physical(quantiles).reshape(len(levels), -1)
        for place, labels in enumerate(product(*effect.coords.values())):
            last = place % len(effect.units)
            log_sd = spread / effect.factors[last] if "log" in effect.coords else np.nan
            rows.append([name, ", ".join(labels), effect.units[last], *physical[:, place], log_sd])
    return pd.DataFrame(rows, columns=["effect", "of", "unit", *LEVELS, "log_sd"])
