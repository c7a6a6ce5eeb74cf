"""Calibrate Timur-Coates or SDR to core with PyMC. `nmr/power_law.py` states the model."""

from typing import NamedTuple

import numpy as np
import pymc as pm
from pytensor.compile import Mode

from bayes_petro.inference.nuts import worst_diagnostics
from bayes_petro.nmr.power_law import ERROR_FREEDOM, ERROR_PRIOR, PRIOR_SD, Formula, most_probable, textbook

_CHAINS, _WARM_UP, _DRAWS = 2, 150, 500
_MOST_RHAT, _LEAST_ESS = 1.02, 200


class Calibration(NamedTuple):
    """Draws of (level, m, n) as (draws, 3), and of the error's scale in log10 mD as (draws,)."""

    coefficients: np.ndarray
    scale: np.ndarray
    converged: bool


def calibration_model(
    formula: Formula, regressors: np.ndarray, log_k: np.ndarray, censored: np.ndarray
) -> pm.Model:
    """For (n, 3) regressors and (n,) log10 mD, which is a detection limit where `censored`."""
    with pm.Model(coords={"term": ("level", "m", "n")}) as model:
        coefficients = pm.Normal("coefficients", textbook(formula), PRIOR_SD, dims="term")
        scale = pm.LogNormal("scale", *ERROR_PRIOR)
        expected = regressors[~censored] @ coefficients
        pm.StudentT("log_k", nu=ERROR_FREEDOM, mu=expected, sigma=scale, observed=log_k[~censored])
        if censored.any():
            below = pm.StudentT.dist(nu=ERROR_FREEDOM, mu=regressors[censored] @ coefficients, sigma=scale)
            pm.Potential("below_limit", pm.logcdf(below, log_k[censored]).sum())
    return model


def calibrate(
    formula: Formula, regressors: np.ndarray, log_k: np.ndarray, censored: np.ndarray, seed: int
) -> Calibration:
    """Sample `calibration_model` by NUTS, from the mode, with least squares' covariance as the metric."""
    mode = most_probable(formula, regressors, log_k)
    scale = max(float(np.median(np.abs(log_k - regressors @ mode))) / 0.74, 0.01)
    precision = np.diag(np.append(PRIOR_SD**-2, len(log_k) + ERROR_PRIOR[1] ** -2))
    precision[:3, :3] += regressors.T @ regressors / scale**2
    model = calibration_model(formula, regressors, log_k, censored)
    start = {"coefficients": mode, "scale_log__": np.array(np.log(scale))}
    step = pm.NUTS(
        model=model,
        scaling=np.linalg.inv(precision),
        is_cov=True,
        step_scale=1.0,
        initial_point=start,
        # Compiling so small a graph would take longer than sampling it.
        compile_kwargs={"mode": Mode(linker="vm_nogc", optimizer="fast_compile")},
    )
    draws, divergences = np.empty((_CHAINS, _DRAWS, 4)), 0
    for chain in range(_CHAINS):
        point, step.tune = start, True
        step.setup_chain(np.random.default_rng([seed, chain]), _WARM_UP, _DRAWS)
        for index in range(-_WARM_UP, _DRAWS):
            if index == 0:
                step.stop_tuning()
            point, (stats,) = step.step(point)
            if index >= 0:
                draws[chain, index] = [*point["coefficients"], point["scale_log__"]]
                divergences += stats["diverging"]
    rhat, bulk, tail = worst_diagnostics(draws)
    pooled = draws.reshape(-1, 4)
    converged = rhat <= _MOST_RHAT and min(bulk, tail) >= _LEAST_ESS and not divergences
    return Calibration(pooled[:, :3], np.exp(pooled[:, 3]), converged)
