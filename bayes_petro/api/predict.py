"""Curves of each target, with their intervals, for wells that have the model's logs."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

from bayes_petro.apply.batches import check_at_least, in_batches
from bayes_petro.apply.curve_files import Destination
from bayes_petro.apply.depth_units import in_one_depth_unit
from bayes_petro.apply.guessed_units import training_guesses
from bayes_petro.apply.opened_model import Model, core_basis, model_notes, open_model, wells_for
from bayes_petro.apply.predictions import Predictions, gather
from bayes_petro.apply.target_curves import curve_predictor, model_header, within_limit
from bayes_petro.apply.uncored import cored_formations, uncored_summary
from bayes_petro.apply.well_geology import placed_wells, values_a_row
from bayes_petro.apply.workers import runner_for
from bayes_petro.errors import InputError
from bayes_petro.execution.jobs import Progress
from bayes_petro.io.load import Data
from bayes_petro.io.tops_file import TopsColumns, TopsFile
from bayes_petro.model.spec import whole_names
from bayes_petro.report.predicted import PredictedPage
from bayes_petro.report.tracks.scales import USUAL_LOGS
from bayes_petro.wells.units import chosen_depth_unit

MAX_REALISATIONS = 1_000


def predict(
    model: Model,
    logs: Data,
    out: str | os.PathLike | None = None,
    *,
    tops: str | os.PathLike | None = None,
    tops_unit: str | None = None,
    tops_columns: TopsColumns = None,
    zones: str | Sequence[str] | None = None,
    well: str | None = None,
    new: bool = False,
    realisations: int = 0,
    seed: int = 0,
    draws: int | Literal["all"] | None = None,
    format: str | None = None,
    depth_unit: str | None = None,
    report: bool = True,
    keep_curves: bool = True,
    force: bool = False,
    jobs: int | None = None,
    dask: str | None = None,
    progress: Progress | None = None,
) -> Predictions:
    """Predict at every depth of `logs`: files, folders, a study file or a DataFrame.

    Args:
        model: a fitted model, or its file.
        out: a .las file for one well, a .csv file, or a folder for a file of `format` (las or csv) each.
        tops, tops_unit, tops_columns: as for `zones`.
        zones: the names of the zones whose depths to keep to.
        well: a name for the one well of `logs`, or the one to take from a file of several.
        new: tie no well to its core, even a training well.
        realisations: how many joint draws along depth to add, from `seed`.
        draws: predict from all NUTS draws, or from so many that stand for them; by default 16.
        depth_unit: "m" or "ft". By default each well keeps its own, and one table takes its first well's.
        report: False leaves out the page with the log viewer, which is written beside `out`.
        keep_curves: False returns no curves, so that a folder of any size fits in memory.

    A well that cannot be read is skipped, with a SkippedWellWarning. If none can be, that is an InputError.
    """
    check_at_least("--seed", seed, 0)
    if not 0 <= realisations <= MAX_REALISATIONS:
        raise InputError(f"--realisations is {realisations}. Give from 0 to {MAX_REALISATIONS:,}.")
    if draws not in (None, "all") and not (isinstance(draws, int) and draws > 0):
        raise InputError(f'--draws is {draws}. Give a number above 0, or "all".')
    depth_unit = chosen_depth_unit(depth_unit)
    model, model_files = open_model(model)
    picks = TopsFile.given(tops, tops_unit, tops_columns)
    others = model_files + ([picks.path] if picks else [])
    drawn = [name for name in USUAL_LOGS if name not in model.inputs and report and out is not None]
    wells = wells_for(model, logs, well=well, new=new, others=others, keep=drawn)
    destination = page = None
    cored = cored_formations(model, picks)
    if out is not None:
        header = model_header(model, model_files)
        if realisations:
            header["Realisations"] = f"{realisations} joint draws, seed {seed}"
        destination = Destination(
            "predict",
            Path(out),
            wells,
            header,
            guesses=training_guesses(model.notes),
            ending="predicted",
            file_format=format,
            force=force,
        )
        page = PredictedPage(model, cored, destination, wells, force=force) if report else None
    run = partial(runner_for, jobs=jobs, dask=dask, progress=progress)
    predictor = curve_predictor(model, wells, run, realisations=realisations, seed=seed, draws=draws)
    placed = within_limit(
        placed_wells(model, wells, picks, whole_names(zones), summing=False), wells, realisations
    )
    if depth_unit or not (destination and destination.is_folder):
        placed = in_one_depth_unit(placed, depth_unit)
    batches = in_batches(placed, values_a_row(model) + len(model.fits) * realisations)
    found = gather(
        batches,
        predictor,
        wells,
        destination,
        keep_curves,
        partial(uncored_summary, cored),
        page.add if page else None,
    )
    found = replace(found, notes=(*model_notes(model), *found.notes), basis=core_basis(model))
    if destination is None:
        return found
    written = page.write(found) if page else None
    return replace(found, page=written, notes=(*found.notes, *destination.retire_pages(written)))
