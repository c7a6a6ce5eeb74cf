"""`t2 fit`: Gaussians, fluid volumes and permeability at each depth of a T2 log."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

import joblib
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
from bayes_petro.errors import InputError
from bayes_petro.io.writers.atomic import refuse_overwriting
from bayes_petro.io.writers.csv_file import write_csv
from bayes_petro.io.writers.curves import OutputCurve, check_curve_path, write_curves
from bayes_petro.t2.bins import BinOptions, T2Log, has_t2, read_t2
from bayes_petro.t2.derived_curves import Cutoffs, derived_curves
from bayes_petro.t2.loading import load_t2_study
from bayes_petro.t2.mixture import Mixtures, fit_mixtures
from bayes_petro.wells.study import Study
from bayes_petro.wells.well import Curve, Note, Well

POOR_FIT = 0.95
_FEWEST_PLUGS = 10
_CALIBRATED = {"timur-coates": ("NMR_KTC_CAL", FREE_FLUID), "sdr": ("NMR_KSDR_CAL", LOG_MEAN)}


@dataclass(frozen=True)
class T2Fit:
    """The outcome of `fit_t2`.

    Attributes:
        curves: what was written, on the well's depths.
        summary: one row of counts, with the median R2 and the share of depths below 0.95.
        calibration: the formulas' constants with their 80% intervals; None without core.
    """

    mixtures: Mixtures
    curves: list[OutputCurve]
    summary: pd.DataFrame
    calibration: pd.DataFrame | None
    notes: list[Note]
    files: list[Path]


def fit_t2(
    logs: Sequence[Path],
    out: Path,
    bins: BinOptions = BinOptions(),  # noqa: B008
    cutoffs: Cutoffs = Cutoffs(),  # noqa: B008
    *,
    well: str | None = None,
    components: int = 2,
    figures: bool = True,
    seed: int = 0,
    jobs: int | None = None,
) -> T2Fit:
    """Fit one well's T2 log and write `out` (.las or .csv), with figures and any calibration beside it."""
    check_curve_path(out)
    beside = [out.with_name(out.stem + end) for end in ("_log.png", "_fits.png", "_calibration.csv")]
    study = load_t2_study(logs, bins)
    refuse_overwriting([out, *beside], study.files)
    chosen = _pick_well(study, well, bins)
    log = read_t2(chosen, bins)
    if not (components in (1, 2, 3) and 3 * components < len(log.times_ms)):
        raise InputError(
            f"{chosen.origin}: cannot fit {components} components to {len(log.times_ms)} bins. Give "
            "--components 1, 2 or 3, with more than three bins for each."
        )
    mixtures = fit_mixtures(log.amplitudes, log.times_ms, components, jobs or joblib.cpu_count())
    derived = derived_curves(log.amplitudes, log.times_ms, log.unit, cutoffs)
    notes = [note for note in study.notes if note.well in ("", chosen.name)]
    if chosen.core is None:  # how the ordinary logs were understood then has no bearing on the result
        notes = [note for note in notes if note.level == "warning"]
    notes += log.notes
    for rows in chosen.dropped:
        notes.append(Note("info", chosen.name, f"{len(rows.lines):,} rows are left out: {rows.reason}."))
    if not log.unit:
        text = "The bins are not in a porosity unit, so there are no volumes or permeability. See --bin-unit."
        notes.append(Note("warning", chosen.name, text))

    calibration, files = None, [out]
    if log.unit and Study((chosen,)).cored("permeability"):
        calibration, calibrated = _calibrate(replace(chosen, curves=derived), seed, notes)
        derived |= calibrated
    curves = _mixture_curves(mixtures, log.unit, derived)
    provenance = {
        "Made by": f"bayes-petro {version('bayes-petro')}, t2 fit, from {chosen.origin}",
        "Bin times (ms)": " ".join(f"{time:.4g}" for time in log.times_ms),
        "Model": "amplitude = sum of ALPHA * normal density(log10(T2 / ms); MU, SIGMA)",
    }
    write_curves(out, chosen, curves, provenance)
    if figures:
        files += _draw(chosen, log, mixtures, cutoffs, beside[:2])
    if calibration is not None:
        write_csv(calibration, beside[2])
        files.append(beside[2])
    return T2Fit(mixtures, curves, _summary(mixtures), calibration, notes, files)


def _pick_well(study: Study, name: str | None, bins: BinOptions) -> Well:
    if name is not None:
        return study.well(name)
    wells = [well for well in study.wells if has_t2(well, bins)] or study.wells[:1]
    if len(wells) > 1:
        listed = ", ".join(well.name for well in wells)
        raise InputError(f"{study.files[0]}: several wells have T2 bins ({listed}). Pick one with --well.")
    return wells[0]


def _mixture_curves(mixtures: Mixtures, unit: str, derived: dict[str, Curve]) -> list[OutputCurve]:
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


def _summary(mixtures: Mixtures) -> pd.DataFrame:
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


def _calibrate(well: Well, seed: int, notes: list[Note]) -> tuple[pd.DataFrame | None, dict[str, Curve]]:
    """Constants and calibrated curves, for a well whose curves are the derived ones. Adds to `notes`."""
    assert well.core is not None
    core, rows, curves = well.core, [], {}
    at_plugs = dict(zip(well.curves, well.logs_at_plugs(list(well.curves)).T, strict=True))
    measured = np.isfinite(core.values["permeability"])
    used = measured & np.isfinite(at_plugs[LOG_MEAN])
    counted = f"{used.sum()} of {measured.sum()} permeability plugs have a T2 distribution at their depth"
    if (used & ~core.censored["permeability"]).sum() < _FEWEST_PLUGS:
        notes.append(
            Note("warning", well.name, f"{counted}; calibration needs {_FEWEST_PLUGS} above their limit.")
        )
        return None, {}
    notes.append(Note("info", well.name, f"{counted}, and calibrate the formulas."))

    from bayes_petro.t2.calibration import calibrate

    log_core = np.log10(core.values["permeability"][used])
    for formula in FORMULAS:
        name, second = _CALIBRATED[formula]
        regressors = design(formula, at_plugs[POROSITY][used], at_plugs[second][used])
        found = calibrate(
            formula, Measurements(regressors, log_core, core.censored["permeability"][used]), seed
        )
        if not found.converged:
            notes.append(Note("warning", well.name, f"The calibration of {formula} did not converge."))
        for constant, draws in (constants(formula, found.coefficients) | {"scatter": found.scale}).items():
            rows.append((formula, constant, *np.quantile(draws, [0.1, 0.5, 0.9])))
        centre = found.coefficients.mean(axis=0)
        log_k = design(formula, well.curves[POROSITY].values, well.curves[second].values) @ centre
        used_constants = ", ".join(f"{key} {value:.4g}" for key, value in constants(formula, centre).items())
        curves[name] = Curve(10**log_k, "mD", name, f"{formula} calibrated to core, {used_constants}")
    return pd.DataFrame(rows, columns=["formula", "constant", "q10", "q50", "q90"]), curves


def _draw(well: Well, log: T2Log, mixtures: Mixtures, cutoffs: Cutoffs, paths: list[Path]) -> list[Path]:
    from bayes_petro.report.page.style import save_figure
    from bayes_petro.t2.figures import Axis, fit_log, sample_fits

    depth, unit = (well.file_depth, "ft") if well.depth_unit == "ft" else (well.depth, "m")
    shown = well.name, Axis(depth, unit, log.times_ms, log.unit), log.amplitudes, mixtures
    save_figure(fit_log(*shown, (cutoffs.clay, cutoffs.free)), paths[0])
    save_figure(sample_fits(*shown), paths[1])
    return paths
