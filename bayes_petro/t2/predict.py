"""`t2 predict`: synthetic T2 logs for wells without NMR."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd

from bayes_petro.errors import InputError
from bayes_petro.io.writers.atomic import refuse_overwriting
from bayes_petro.io.writers.curves import OutputCurve, check_curve_path, write_curves
from bayes_petro.t2.bins import BinOptions
from bayes_petro.t2.derived_curves import Cutoffs, derived_curves
from bayes_petro.t2.loading import load_t2_study
from bayes_petro.t2.synthesis.features import smoothed_logs
from bayes_petro.t2.synthesis.model import T2Model
from bayes_petro.t2.synthesis.model_file import load_t2_model
from bayes_petro.t2.synthesis.samples import check_units
from bayes_petro.wells.well import Note, Well

FINE, OUTSIDE, MISSING = 0, 1, 2
_ROWS_AT_A_TIME = 20_000


@dataclass(frozen=True)
class T2Prediction:
    """The outcome of `predict_t2`: a row of counts for each well written, and why any other was not."""

    summary: pd.DataFrame
    failures: list[str]
    notes: list[Note]


def predict_t2(
    model_path: Path,
    logs: Sequence[Path],
    out: Path,
    cutoffs: Cutoffs = Cutoffs(),  # noqa: B008
    *,
    well: str | None = None,
) -> T2Prediction:
    """Write one well to `out` (.las or .csv), or each well as a LAS file into the folder `out`."""
    to_folder = out.is_dir() or not out.suffix
    if not to_folder:
        check_curve_path(out)
    model, study = load_t2_model(model_path), load_t2_study(logs, BinOptions())
    wells = study.wells if well is None else (study.well(well),)
    if len(wells) > 1 and not to_folder:
        raise InputError(
            f"{out} can hold one well, and there are {len(wells)} ({', '.join(w.name for w in wells)}). "
            "Give --out a folder, or pick one with --well."
        )
    paths = _file_names(wells, out) if to_folder else [out]
    refuse_overwriting(paths, [model_path, *study.files])
    provenance = {
        "Made by": f"bayes-petro {version('bayes-petro')}, t2 predict, with {model_path.name}",
        "Synthetic": f"not measured, but predicted from {', '.join(model.inputs)}",
        "Training wells": ", ".join(model.wells),
    }
    rows, failures = [], []
    for each, path in zip(wells, paths, strict=True):
        try:
            curves = synthetic_curves(model, each, cutoffs)
            write_curves(path, each, curves, provenance)
        except InputError as error:
            failures.append(str(error))
        else:
            rows.append((each.name, str(path), *np.bincount(curves[-1].values, minlength=3)))
    columns = ["well", "file", "fine", "outside training range", "input missing"]
    names = {"", *(each.name for each in wells)}
    return T2Prediction(
        pd.DataFrame(rows, columns=columns), failures, [n for n in study.notes if n.well in names]
    )


def synthetic_curves(model: T2Model, well: Well, cutoffs: Cutoffs) -> list[OutputCurve]:
    """The bins, the ends of their 80% bands, the derived curves and FLAG, on the well's depths."""
    check_units(well, model.inputs, model.units)
    smoothed, logs = smoothed_logs(well, model.inputs, model.features.window), well.log_matrix(model.inputs)
    rows = np.flatnonzero(np.isfinite(smoothed[:, 0]))
    if not len(rows):
        raise InputError(
            f"{well.origin}: no depth has all of {', '.join(model.inputs)}. Run t2 compare again with "
            "--inputs that this well has."
        )
    found = np.full((3, len(model.times_ms), len(logs)), np.nan, dtype=np.float32)
    for first in range(0, len(rows), _ROWS_AT_A_TIME):
        part = rows[first : first + _ROWS_AT_A_TIME]
        found[:, :, part] = np.transpose(model.predict(model.features.scores(smoothed[part])), (0, 2, 1))
    flag = np.full(len(logs), MISSING)
    flag[rows] = np.where(
        ((logs < model.limits[0]) | (logs > model.limits[1]))[rows].any(axis=1), OUTSIDE, FINE
    )

    times = [np.format_float_positional(time, 4, fractional=False, trim="-") for time in model.times_ms]
    kinds = {"": "Synthetic amplitude", "_LO": "Low end of the 80% band", "_HI": "High end of the 80% band"}
    curves = [
        OutputCurve(f"T2_{time.replace('.', 'P')}MS{suffix}", values, model.unit, f"{meaning} at {time} ms")
        for (suffix, meaning), bins in zip(kinds.items(), found, strict=True)
        for time, values in zip(times, bins, strict=True)
    ]
    for name, curve in derived_curves(found[0].T, model.times_ms, model.unit, cutoffs).items():
        curves.append(OutputCurve(name, curve.values, curve.unit, f"{curve.description} (synthetic)"))
    return [*curves, OutputCurve("FLAG", flag, "", "0 fine, 1 outside the training range, 2 input missing")]


def _file_names(wells: Sequence[Well], folder: Path) -> list[Path]:
    paths: dict[str, Path] = {}
    for well in wells:
        stem = re.sub(r"[^\w-]+", "_", well.name).strip("_")[:80] or "well"
        while stem.casefold() in paths:  # some file systems ignore case
            stem += "_"
        paths[stem.casefold()] = folder / f"{stem}_t2.las"
    return list(paths.values())
