"""Synthetic T2 logs for wells without NMR."""

import os
from pathlib import Path

from bayes_petro.apply.curve_files import Destination, provenance
from bayes_petro.apply.input_wells import InputWells, ModelInputs
from bayes_petro.apply.predictions import Predictions, gather
from bayes_petro.io.load import Data
from bayes_petro.t2.derived_curves import Cutoffs
from bayes_petro.t2.nmr_wells import join_nmr_files
from bayes_petro.t2.synthesis.curves import synthetic_curves
from bayes_petro.t2.synthesis.model import T2Model
from bayes_petro.t2.synthesis.model_file import load_t2_model


def predict_t2(
    model: T2Model | str | os.PathLike = "",
    logs: Data = (),
    out: str | os.PathLike | None = None,
    cutoffs: Cutoffs = Cutoffs(),  # noqa: B008
    *,
    well: str | None = None,
    format: str | None = None,
    keep_curves: bool = True,
    model_path: str | os.PathLike | None = None,
) -> Predictions:
    """As `predict`, with the `model` of a `compare_t2` result or its file. `model_path` also names a file."""
    files = [] if isinstance(model, T2Model) else [Path(model_path or model)]
    fitted = model if isinstance(model, T2Model) else load_t2_model(files[0])
    wanted = ModelInputs(fitted.inputs, fitted.units, fitted.limits)
    wells = InputWells(wanted, logs, well=well, others=files, join=join_nmr_files)
    header = provenance("t2 predict", fitted.inputs, fitted.units, files) | {
        "Synthetic": "not measured, but predicted from the inputs",
        "Training wells": ", ".join(fitted.wells),
    }
    destination = None if out is None else Destination(Path(out), format, wells, header, "t2")
    predicted = ((each, synthetic_curves(fitted, each, cutoffs)) for each in wells)
    return gather(predicted, wells, destination, keep_curves)
