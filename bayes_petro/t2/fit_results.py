"""What `t2 fit` gives of a fitted T2 log: curves, a summary and figures."""

from pathlib import Path

import numpy as np
import pandas as pd

from bayes_petro.io.writers.curves import OutputCurve
from bayes_petro.t2.bins import T2Log
from bayes_petro.t2.derived_curves import Cutoffs
from bayes_petro.t2.mixture import Mixtures
from bayes_petro.wells.well import Curve, Well

POOR_FIT = 0.95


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


def draw_fits(well: Well, log: T2Log, mixtures: Mixtures, cutoffs: Cutoffs, paths: list[Path]) -> None:
    from bayes_petro.report.page.style import save_figure
    from bayes_petro.t2.figures import Axis, fit_log, sample_fits

    depth, unit = (well.file_depth, "ft") if well.depth_unit == "ft" else (well.depth, "m")
    shown = well.name, Axis(depth, unit, log.times_ms, log.unit), log.amplitudes, mixtures
    save_figure(fit_log(*shown, (cutoffs.clay, cutoffs.free)), paths[0])
    save_figure(sample_fits(*shown), paths[1])
