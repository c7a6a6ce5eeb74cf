"""A model of core properties made ready for `predict` and `zones`, and what their results say of it."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from bayes_petro.apply.cored_or_new import choose_core
from bayes_petro.apply.guessed_units import training_guesses
from bayes_petro.apply.input_wells import InputWells
from bayes_petro.apply.screened_logs import judge_logs
from bayes_petro.inference.migration import load_model
from bayes_petro.io.load import Data
from bayes_petro.model.field_model import REFITTED, FieldModel
from bayes_petro.model.fitted import FittedGP
from bayes_petro.wells.well import Note

type Model = FieldModel | str | os.PathLike


def open_model(model: Model) -> tuple[FieldModel, list[Path]]:
    """The fits that predict, small enough to send with every job, and the model's file if it has one."""
    files = [] if isinstance(model, FieldModel) else [Path(model)]
    full = model if isinstance(model, FieldModel) else load_model(files[0])
    fits = {target: (_light(gp),) for target, gp in full.chosen.items()}
    return replace(full, fits=dict(fits), first_version=None), files


def _light(fitted: FittedGP) -> FittedGP:
    """Without the left-out plugs of every draw, which only diagnostics read."""
    return FittedGP(fitted.design, replace(fitted.estimate.without_plug_draws(), stats={}))


def model_notes(model: FieldModel) -> list[Note]:
    unconverged = [
        Note("warning", "", f"The {target} fit DID NOT CONVERGE, so do not rely on it: {gp.estimate.problem}")
        for target, gp in model.chosen.items()
        if not gp.converged
    ]
    return (
        unconverged + [note for note in model.notes if note.kind == REFITTED] + training_guesses(model.notes)
    )


def core_basis(model: FieldModel) -> dict[str, str]:
    """How the training core of each target was measured, which is what the predictions stand for."""
    return {
        target: "; ".join(dict.fromkeys(filter(None, model.record.get("basis", {}).get(target, {}).values())))
        or "not stated"
        for target in model.fits
    }


def wells_for(
    model: FieldModel,
    logs: Data,
    *,
    well: str | None,
    new: bool,
    others: Sequence[Path],
    tvd: str | None = None,
    keep: Sequence[str] = (),
) -> InputWells:
    """The wells of `logs`, screened for the model. `new` ties none to core."""
    core_for = None if new else partial(choose_core, model)
    return InputWells(
        partial(judge_logs, model), logs, well=well, others=others, tvd=tvd, keep=keep, core_for=core_for
    )
