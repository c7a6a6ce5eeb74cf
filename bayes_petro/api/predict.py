"""Porosity and permeability curves, with their intervals, for wells that have the model's logs."""

import os
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from bayes_petro.apply import curve_files as files
from bayes_petro.apply.batches import (
    Model,
    check_at_least,
    core_basis,
    model_notes,
    open_model,
    report_failures,
    rounds,
    runner_for,
)
from bayes_petro.apply.flags import MISSING, OUTSIDE
from bayes_petro.apply.input_wells import Subject, Subjects, samples_of
from bayes_petro.errors import InputError
from bayes_petro.execution.jobs import Failure, Job, Progress
from bayes_petro.execution.threads import one_thread
from bayes_petro.io.load import Data
from bayes_petro.io.writers.curves import OutputCurve
from bayes_petro.io.writers.out_paths import check_folder
from bayes_petro.model import prediction
from bayes_petro.model.draw_compression import Blend, blend_of
from bayes_petro.model.field_model import FieldModel
from bayes_petro.model.realisations import realisations as joint_draws
from bayes_petro.model.realisations import seconds_to_draw
from bayes_petro.wells.plugs import Samples
from bayes_petro.wells.well import Note

MAX_REALISATIONS = 1_000
MAX_REALISED_VALUES = 100_000_000  # of one target in one well
_ROWS_IN_A_JOB = 50_000


@dataclass(frozen=True)
class Predictions:
    """What `predict` made.

    Attributes:
        curves: a row for each depth: DEPT, PHI_Q10 ... FLAG; for several wells also WELL, DEPT_UNIT and
            TIED_TO. Empty without `keep_curves`.
        wells: a row for each well: its tie, depths, shares flagged 1 (`outside`) and 2 (`missing`), and file.
        basis: how each target's training core was measured.
        notes: what the user should check.
        failures: the wells or files that were skipped, and why.
    """

    curves: pd.DataFrame
    wells: pd.DataFrame
    basis: dict[str, str]
    notes: tuple[Note, ...]
    failures: tuple[Failure, ...]


def predict(
    model: Model,
    logs: Data,
    out: str | os.PathLike | None = None,
    *,
    well: str | None = None,
    new: bool = False,
    realisations: int = 0,
    seed: int = 0,
    draws: int | Literal["all"] | None = None,
    format: str | None = None,
    keep_curves: bool = True,
    jobs: int | None = None,
    dask: str | None = None,
    progress: Progress | None = None,
) -> Predictions:
    """Predict at every depth of `logs`: files, folders, a study file or a DataFrame.

    Args:
        model: a fitted model, or its file.
        out: a .las file for one well, a .csv file, or a folder for a file of `format` (las or csv) each.
        well: a name for the one well of `logs`, or the one to take from a file of several.
        new: tie no well to its core, even a training well.
        realisations: how many joint draws along depth to add, from `seed`.
        draws: predict from so many NUTS draws, or all, each exactly. By default 64 are blended.
        keep_curves: False returns no curves, so that a folder of any size fits in memory.

    A well that cannot be read is skipped, with a SkippedWellWarning. If none can be, that is an InputError.
    """
    check_at_least("--seed", seed, 0)
    if not 0 <= realisations <= MAX_REALISATIONS:
        raise InputError(f"--realisations is {realisations}. Give from 0 to {MAX_REALISATIONS:,}.")
    if draws not in (None, "all") and not (isinstance(draws, int) and draws > 0):
        raise InputError(f'--draws is {draws}. Give a number above 0, or "all".')
    model, model_files = open_model(model)
    subjects = Subjects(model, logs, well=well, new=new, others=model_files)
    destination = None
    if out is not None:
        check_folder(Path(out).parent)
        header = files.provenance(model, model_files)
        if realisations:
            header["Realisations"] = f"{realisations} joint draws, seed {seed}"
        destination = files.Destination(Path(out), format, subjects, header)

    run = partial(runner_for, jobs=jobs, dask=dask, progress=progress)
    blends: list[Blend] = []
    kept, summary = [], []
    for batch in rounds(_within_limit(subjects, realisations), 8 + len(model.fits) * realisations):
        if destination is not None:
            destination.check_wells(len(batch))
        with one_thread():
            blends = blends or [
                blend_of(gp, len(gp.draws) if draws == "all" else draws) for gp in model.chosen.values()
            ]
        for subject, curves in zip(
            batch, _curves(model, blends, batch, realisations, seed, run), strict=True
        ):
            if isinstance(curves, Failure):
                subjects.failures.append(Failure(subject.well.name, curves.message, curves.bad_input))
                continue
            try:
                path = None if destination is None else destination.add(subject, curves)
            except InputError as error:
                if destination is None or not destination.is_folder:
                    raise
                subjects.fail(subject.well.name, str(error))
                continue
            summary.append(_summary(subject, path))
            kept += [(subject, curves)] * keep_curves
    if destination is not None:
        destination.finish()
    report_failures(subjects.failures, len(summary))
    return Predictions(
        files.curve_table(kept) if kept else pd.DataFrame(),
        pd.DataFrame(summary),
        core_basis(model),
        (*model_notes(model), *subjects.notes),
        tuple(subjects.failures),
    )


def _within_limit(subjects: Subjects, count: int) -> Iterator[Subject]:
    for subject in subjects:
        if (depths := len(subject.flag)) * count <= MAX_REALISED_VALUES:
            yield subject
        else:
            subjects.fail(
                subject.well.name,
                f"{count} realisations of {depths:,} depths in {subject.well.origin} are past the limit of "
                f"{MAX_REALISED_VALUES:,} values. Ask for {MAX_REALISED_VALUES // depths} or fewer.",
            )


def _curves(
    model: FieldModel, blends: list[Blend], batch: list[Subject], count: int, seed: int, run: Any
) -> Iterator[list[OutputCurve] | Failure]:
    """Each well's curves. Small wells share a job, and a long one is split between several."""
    samples = samples_of(model, [(subject, subject.usable) for subject in batch])
    edges = np.cumsum([0, *(len(subject.usable) for subject in batch)])
    parts = [slice(start, start + _ROWS_IN_A_JOB) for start in range(0, len(samples), _ROWS_IN_A_JOB)]
    jobs = [Job("Predicting", _summarise, (model, blends, samples.take(part))) for part in parts]
    seconds = 2e-6 * len(samples) * sum(len(b.mean.exact) + 3 * len(b.variance.exact) for b in blends)
    for subject, start, stop in zip(batch, edges, edges[1:], strict=False) if count else ():
        # Each well has its own random numbers, whichever wells are predicted with it.
        own_seed = seed << 32 | zlib.crc32(subject.well.name.encode(errors="replace"))
        jobs.append(Job("Drawing", _realise, (model, samples.take(slice(start, stop)), count, own_seed)))
        seconds += seconds_to_draw(list(model.chosen.values()), stop - start, count)
    with run(seconds) as runner:
        results = runner.run(jobs, "Predicting")

    for index, subject in enumerate(batch):
        start, stop = edges[index : index + 2]
        mine = range(start // _ROWS_IN_A_JOB, -(-stop // _ROWS_IN_A_JOB) if stop > start else 0)
        drawn = results[len(parts) + index] if count else np.empty((len(model.fits), stop - start, 0))
        failures = [each for each in (*(results[part] for part in mine), drawn) if isinstance(each, Failure)]
        if failures:
            yield failures[0]
            continue
        values, usable = np.full((len(model.fits), len(subject.flag), 4 + count), np.nan), subject.usable
        values[:, usable, 4:] = drawn
        for part in mine:
            first = part * _ROWS_IN_A_JOB
            low, high = max(start, first), min(stop, first + _ROWS_IN_A_JOB)
            values[:, usable[low - start : high - start], :4] = results[part][:, low - first : high - first]
        targets = list(zip(model.targets, values, strict=True))
        yield [
            *(curve for target, own in targets for curve in files.summary_curves(target, own[:, :4])),
            *files.flag_curves(model, subject),
            *(curve for target, own in targets for curve in files.realisation_curves(target, own[:, 4:])),
        ]


def _summarise(model: FieldModel, blends: list[Blend], samples: Samples) -> np.ndarray:
    """(targets, n, 4) the quantiles and the mean, in v/v or mD."""
    values = np.empty((len(blends), len(samples), 4))
    for own, fitted, blend in zip(values, model.chosen.values(), blends, strict=True):
        quantiles, own[:, 3] = prediction.predict(fitted, samples, files.LEVELS, draws=blend)
        own[:, :3] = fitted.design.scale.physical(quantiles)
    return values


def _realise(model: FieldModel, samples: Samples, count: int, seed: int) -> np.ndarray:
    """(targets, n, count) joint draws in v/v or mD."""
    fits, values, done = list(model.chosen.values()), np.empty((len(model.fits), len(samples), count)), 0
    for batch in (
        joint_draws(fits, samples, count, seed=seed, coupling=model.coupling) if len(samples) else ()
    ):
        for own, fitted, drawn in zip(values, fits, batch, strict=True):
            own[:, done : done + drawn.shape[1]] = fitted.design.scale.physical(drawn)
        done += batch[0].shape[1]
    return values


def _summary(subject: Subject, path: Path | None) -> dict[str, Any]:
    return {
        "well": subject.well.name,
        "treated_as": str(subject.tie),
        "depths": len(subject.flag),
        "depth_unit": subject.well.depth_unit,
        "outside": (subject.flag == OUTSIDE).mean(),
        "missing": (subject.flag == MISSING).mean(),
        "file": str(path or ""),
    }
