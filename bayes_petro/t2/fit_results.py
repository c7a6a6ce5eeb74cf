"""What `t2 fit` gives of a fitted T2 log: curves, a summary, the calibration to core, and figures."""

from pathlib import Path

import numpy as np
import pandas as pd

from bayes_petro.baselines.nmr_power_law import (
    FORMULAS,
    FREE_FLUID,
    LOG_MEAN,
    POROSITY,
    Measurements,
    constants,
    design,
)
from bayes_petro.io.writers.curves import OutputCurve
from bayes_petro.t2.bins import T2Log
from bayes_petro.t2.derived_curves import Cutoffs
from bayes_petro.t2.mixture import Mixtures
from bayes_petro.targets import PERMEABILITY
from bayes_petro.wells.well import Curve, Note, Well

POOR_FIT = 0.95
_FEWEST_PLUGS = 10
_CALIBRATED = {"timur-coates": ("NMR_KTC_CAL", FREE_FLUID), "sdr": ("NMR_KSDR_CAL", LOG_MEAN)}


def mixture_curves(mixtures: Mixtures, unit: str, derived: dict[str, Curve]) -> list[OutputCurve]:
    kinds = (
        ("ALPHA", unit, "Area over log10 T2"),
        ("MU", "log10ms", "Centre"),
        ("SIGMA", "decade", "Standard deviation"),
    )
    values, errors = [], []
    for peak, kind in np.ndindex(mixtures.parameters.shape[1:]):
        stem, kind_unit, meaning = kinds[kind]
        name, description = f"{stem}{peak + 1}", f"{meaning} of component {peak + 1}"
        values.append(OutputCurve(name, mixtures.parameters[:, peak, kind], kind_unit, description))
        errors.append(
            OutputCurve(f"{name}_SE", mixtures.errors[:, peak, kind], kind_unit, f"Standard error of {name}")
        )
    others = [
        OutputCurve(name, curve.values, curve.unit, curve.description) for name, curve in derived.items()
    ]
    return [*values, OutputCurve("R2", mixtures.r2, "", "R2 of the fit across bins"), *others, *errors]


def fit_summary(mixtures: Mixtures) -> pd.DataFrame:
    alpha = mixtures.parameters[..., 0]
    peaks, null = (alpha > 0).sum(axis=1), np.isnan(alpha[:, 0])
    r2 = pd.Series(mixtures.r2).dropna()
    row = {
        "depths": len(peaks),
        "null": null.sum(),
        "empty": (peaks[~null] == 0).sum(),
        "fitted": (peaks > 0).sum(),
        "one peak": (peaks == 1).sum(),
        "median R2": r2.median(),
        f"R2 below {POOR_FIT}": (r2 < POOR_FIT).mean(),
    }
    return pd.DataFrame([row])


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

    from bayes_petro.t2.calibration import calibrate

    log_core = np.log10(permeability[used])
    for formula in FORMULAS:
        name, second = _CALIBRATED[formula]
        regressors = design(formula, at_plugs[POROSITY][used], at_plugs[second][used])
        found = calibrate(formula, Measurements(regressors, log_core, censored[used]), seed)
        if not found.converged:
            notes.append(Note("warning", well.name, f"The calibration of {formula} did not converge."))
        for constant, draws in (constants(formula, found.coefficients) | {"scatter": found.scale}).items():
            rows.append((formula, constant, *np.quantile(draws, [0.1, 0.5, 0.9])))
        centre = found.coefficients.mean(axis=0)
        log_k = design(formula, well.curves[POROSITY].values, well.curves[second].values) @ centre
        used_constants = ", ".join(f"{key} {value:.4g}" for key, value in constants(formula, centre).items())
        curves[name] = Curve(10**log_k, "mD", name, f"{formula} calibrated to core, {used_constants}")
    return pd.DataFrame(rows, columns=["formula", "constant", "q10", "q50", "q90"]), curves


def draw_fits(well: Well, log: T2Log, mixtures: Mixtures, cutoffs: Cutoffs, paths: list[Path]) -> list[Path]:
    from bayes_petro.report.page.style import save_figure
    from bayes_petro.t2.figures import Axis, fit_log, sample_fits

    depth, unit = (well.file_depth, "ft") if well.depth_unit == "ft" else (well.depth, "m")
    shown = well.name, Axis(depth, unit, log.times_ms, log.unit), log.amplitudes, mixtures
    save_figure(fit_log(*shown, (cutoffs.clay, cutoffs.free)), paths[0])
    save_figure(sample_fits(*shown), paths[1])
    return paths
