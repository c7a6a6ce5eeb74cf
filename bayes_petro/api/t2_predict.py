"""Synthetic T2 logs for wells without NMR."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bayes_petro.apply.batches import in_batches
from bayes_petro.apply.curve_files import Destination, WellCurves, provenance
from bayes_petro.apply.guessed_units import guess_curves, training_guesses
from bayes_petro.apply.input_wells import InputWell, InputWells
from bayes_petro.apply.predictions import Predictions, gather
from bayes_petro.io.load import Data
from bayes_petro.t2.derived_curves import Cutoffs
from bayes_petro.t2.nmr_wells import join_nmr_files
from bayes_petro.t2.synthesis.curves import synthetic_curves
from bayes_petro.t2.synthesis.model import T2Model
from bayes_petro.t2.synthesis.model_file import load_t2_model
from bayes_petro.t2.synthesis.training_range import judge_by_range


def predict_t2(
    model: T2Model | str | os.PathLike = "",
    logs: Data = (),
    out: str | os.PathLike | None = None,
    cutoffs: Cutoffs = Cutoffs(),  # noqa: B008
    *,
    well: str | None = None,
    format: str | None = None,
    keep_curves: bool = True,
    force: bool = False,
    model_path: str | os.PathLike | None = None,
) -> Predictions:
    """As `predict`, with the `model` of a `compare_t2` result or its file. `model_path` also names a file."""
    files = [] if isinstance(model, T2Model) else [Path(model_path or model)]
    fitted = model if isinstance(model, T2Model) else load_t2_model(files[0])
    judge = partial(judge_by_range, fitted.inputs, fitted.units, fitted.limits)
    wells = InputWells(judge, logs, well=well, others=files, join=join_nmr_files)
    header = provenance("t2 predict", fitted.inputs, fitted.units, files) | {
        "Synthetic": "not measured, but predicted from the inputs",
        "Training wells": ", ".join(fitted.wells),
    }
    destination, guessed = None, training_guesses(fitted.guesses)
    wells.notes += guessed
    if out is not None:
        destination = Destination(
            "t2 predict",
            Path(out),
            wells,
            header,
            guesses=guessed,
            ending="t2",
            file_format=format,
            force=force,
        )

    def synthesise(batch: list[InputWell]) -> Iterator[WellCurves]:
        for each in batch:
            yield each, synthetic_curves(fitted, each, cutoffs) + guess_curves(guessed, len(each.flag))

    return gather(in_batches(wells, 8), synthesise, wells, destination, keep_curves)
