"""Calibrate Timur-Coates or SDR to core with PyMC. `baselines/nmr_power_law.py` states the model."""

from functools import partial
from typing import NamedTuple

import numpy as np

from bayes_petro.baselines.nmr_power_law import Formula, Measurements, log_posterior, most_probable, prior
from bayes_petro.inference.nuts import run_nuts
from bayes_petro.model.spec import Sampling


class Calibration(NamedTuple):
    """Draws of (level, m, n) as (draws, 3), and of the error's scale in log10 mD as (draws,)."""

    coefficients: np.ndarray
    scale: np.ndarray
    converged: bool


def calibrate(formula: Formula, core: Measurements, seed: int) -> Calibration:
    """Sample by NUTS, from the mode, with least squares' covariance as the metric."""
    mode = most_probable(formula, core)
    precision = np.diag(prior(formula)[1] ** -2 + [0, 0, 0, len(core.log_k)])
    precision[:3, :3] += core.regressors.T @ core.regressors / np.exp(2 * mode[3])
    density = partial(log_posterior, formula, core)
    draws, problem = run_nuts(lambda: density, mode, np.linalg.inv(precision), Sampling(seed=seed))
    pooled = draws["theta"].reshape(-1, 4)
    return Calibration(pooled[:, :3], np.exp(pooled[:, 3]), converged=not problem)
