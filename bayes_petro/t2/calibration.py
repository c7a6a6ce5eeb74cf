"""Calibrate Timur-Coates or SDR to core with PyMC. `baselines/nmr_power_law.py` states the model."""

from functools import partial

import numpy as np
import pandas as pd

from bayes_petro.baselines.nmr_power_law import (
    FORMULAS,
    FREE_FLUID,
    LOG_MEAN,
    POROSITY,
    Formula,
    Measurements,
    constants,
    design,
    log_posterior,
    most_probable,
    prior,
)
from bayes_petro.inference.convergence import convergence_problem
from bayes_petro.inference.geometry import Geometry
from bayes_petro.inference.nuts import run_nuts
from bayes_petro.model.spec import Sampling
from bayes_petro.targets import PERMEABILITY
from bayes_petro.wells.well import Curve, Note, Well

_FEWEST_PLUGS = 10
_CALIBRATED = {"timur-coates": ("NMR_KTC_CAL", FREE_FLUID), "sdr": ("NMR_KSDR_CAL", LOG_MEAN)}


def calibrate_to_core(
    well: Well, seed: int, notes: list[Note]
) -> tuple[pd.DataFrame | None, dict[str, Curve]]:
    """Constants and calibrated curves, for a well whose curves are the derived ones. Adds to `notes`."""
    assert well.core is not None
    permeability, censored = well.core.values[PERMEABILITY.name], well.core.censored[PERMEABILITY.name]
    rows, curves = [], {}
    at_plugs = dict(zip(well.curves, well.logs_at_plugs(list(well.curves)).T, strict=True))
    measured = np.isfinite(permeability)
    used = measured & np.isfinite(at_plugs[LOG_MEAN])
    counted = f"{used.sum()} of {measured.sum()} permeability plugs have a T2 distribution at their depth"
    if (used & ~censored).sum() < _FEWEST_PLUGS:
        notes.append(
            Note("warning", well.name, f"{counted}; calibration needs {_FEWEST_PLUGS} above their limit.")
        )
        return None, {}
    notes.append(Note("info", well.name, f"{counted}, and calibrate the formulas."))

    log_core = np.log10(permeability[used])
    for formula in FORMULAS:
        name, second = _CALIBRATED[formula]
        regressors = design(formula, at_plugs[POROSITY][used], at_plugs[second][used])
        draws, problem = _sample(formula, Measurements(regressors, log_core, censored[used]), seed)
        if problem:
            notes.append(Note("warning", well.name, f"The calibration of {formula} did not converge."))
        for constant, values in (constants(formula, draws[:, :3]) | {"scatter": np.exp(draws[:, 3])}).items():
            rows.append((formula, constant, *np.quantile(values, [0.1, 0.5, 0.9])))
        centre = draws[:, :3].mean(axis=0)
        log_k = design(formula, well.curves[POROSITY].values, well.curves[second].values) @ centre
        used_constants = ", ".join(f"{key} {value:.4g}" for key, value in constants(formula, centre).items())
        curves[name] = Curve(10**log_k, "mD", name, f"{formula} calibrated to core, {used_constants}")
    return pd.DataFrame(rows, columns=["formula", "constant", "q10", "q50", "q90"]), curves


def _sample(formula: Formula, core: Measurements, seed: int) -> tuple[np.ndarray, str]:
    """(draws, 4) points of `prior` and any problem, by NUTS with least squares' covariance as the metric."""
    mode = most_probable(formula, core)
    precision = np.diag(prior(formula)[1] ** -2 + [0, 0, 0, len(core.log_k)])
    precision[:3, :3] += core.regressors.T @ core.regressors / np.exp(2 * mode[3])
    density = partial(log_posterior, formula, core)
    draws = run_nuts(lambda: density, Geometry.normal(mode, np.linalg.inv(precision)), Sampling(seed=seed))
    return draws["theta"].reshape(-1, 4), convergence_problem(draws)
