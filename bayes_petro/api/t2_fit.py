"""Gaussians, fluid volumes and permeability at each depth of a T2 log."""

import os
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

import joblib
import pandas as pd

from bayes_petro.apply.batches import check_at_least
from bayes_petro.apply.guessed_units import header_lines
from bayes_petro.errors import InputError
from bayes_petro.io.load import Data, study_of
from bayes_petro.io.writers.csv_file import write_csv
from bayes_petro.io.writers.curves import check_curve_path, write_curves
from bayes_petro.io.writers.outputs import Outputs
from bayes_petro.t2.bins import BinOptions, read_t2
from bayes_petro.t2.calibration import calibrate_to_core
from bayes_petro.t2.derived_curves import Cutoffs, derived_curves
from bayes_petro.t2.fit_results import draw_fits, fit_summary, mixture_curves
from bayes_petro.t2.mixture import Mixtures, fit_mixtures
from bayes_petro.t2.nmr_wells import join_nmr_files, nmr_wells
from bayes_petro.targets import PERMEABILITY
from bayes_petro.wells.marks import held_well
from bayes_petro.wells.study import Study
from bayes_petro.wells.well import Note, Well


@dataclass(frozen=True)
class T2Fit:
    """The outcome of `fit_t2`.

    Attributes:
        curves: a row for each depth: DEPT, ALPHA1 and the rest.
        summary: one row of counts, with the median R2 and the share of depths below 0.95.
        calibration: the formulas' constants with their 80% intervals; None without core.
    """

    mixtures: Mixtures
    curves: pd.DataFrame
    summary: pd.DataFrame
    calibration: pd.DataFrame | None
    notes: list[Note]
    files: list[Path]


def fit_t2(
    logs: Data,
    out: str | os.PathLike | None = None,
    bins: BinOptions = BinOptions(),  # noqa: B008
    cutoffs: Cutoffs = Cutoffs(),  # noqa: B008
    *,
    well: str | None = None,
    components: int = 2,
    figures: bool = True,
    seed: int = 0,
    force: bool = False,
    jobs: int | None = None,
) -> T2Fit:
    """Fit one well's T2 log. `out` (.las or .csv) gets the curves, with figures and calibration beside it."""
    check_at_least("--seed", seed, 0)
    threads = joblib.cpu_count() if jobs is None or jobs == -1 else jobs
    check_at_least("--jobs", threads, 1)
    study = join_nmr_files(study_of(logs), bins)
    chosen = _pick_well(study, well, bins)
    is_cored = bool(Study((chosen,)).cored(PERMEABILITY.name))
    outputs, names = None, []
    if out is not None:
        check_curve_path(out := Path(out))
        endings = ["_log.png", "_fits.png"] * figures + ["_calibration.csv"] * is_cored
        names = [out.name, *(out.stem + ending for ending in endings)]
        held = [held_well(chosen, study.files)]
        outputs = Outputs("t2 fit", out.parent, names, study.files, force=force, wells=held)
    log = read_t2(chosen, bins)
    if not (components in (1, 2, 3) and 3 * components < len(log.times_ms)):
        raise InputError(
            f"{chosen.origin}: cannot fit {components} components to {len(log.times_ms)} bins. Give "
            "--components 1, 2 or 3, with more than three bins for each."
        )
    mixtures = fit_mixtures(log.amplitudes, log.times_ms, components, threads)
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

    calibration = None
    if log.unit and is_cored:
        calibration, calibrated = calibrate_to_core(replace(chosen, curves=derived), seed, notes)
        derived |= calibrated
    curves = mixture_curves(mixtures, log.unit, derived)
    files = []
    if outputs:
        header = {
            "Made by": f"bayes-petro {version('bayes-petro')}, t2 fit, from {chosen.origin}",
            "Bin times (ms)": " ".join(f"{time:.4g}" for time in log.times_ms),
            "Model": "amplitude = sum of ALPHA * normal density(log10(T2 / ms); MU, SIGMA)",
        }
        with outputs.writing() as scratch:
            paths = [scratch / name for name in names]
            write_curves(paths[0], chosen, curves, header | header_lines(notes))
            if figures:
                draw_fits(chosen, log, mixtures, cutoffs, paths[1:3])
            if calibration is not None:
                write_csv(calibration, paths[-1])
            files = [outputs.folder / path.name for path in paths if path.exists()]
    table = pd.DataFrame({"DEPT": chosen.file_depth} | {curve.name: curve.values for curve in curves})
    return T2Fit(mixtures, table, fit_summary(mixtures), calibration, notes, files)


def _pick_well(study: Study, name: str | None, bins: BinOptions) -> Well:
    wells = nmr_wells(study, bins) if name is None else [study.well(name)]
    if len(wells) > 1:
        listed = ", ".join(well.name for well in wells)
        raise InputError(f"Several wells have T2 bins ({listed}). Pick one with --well.")
    return wells[0]
