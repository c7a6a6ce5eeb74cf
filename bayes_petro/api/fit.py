"""Fit the model that `compare` scores as `gp` to all cored wells."""

import os
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from bayes_petro.errors import InputError
from bayes_petro.evaluation.choice import choose_kernel
from bayes_petro.execution.jobs import Progress, Runner
from bayes_petro.execution.threads import one_thread
from bayes_petro.inference.fit import fit_gp, sample
from bayes_petro.inference.migration import load_model
from bayes_petro.io.load import Data
from bayes_petro.model.field_model import REFITTED, FieldModel
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.limits import check_training
from bayes_petro.model.model_file import model_output, save_model
from bayes_petro.model.spec import Options, Sampling
from bayes_petro.model.training import Training
from bayes_petro.model.training_data import training_data
from bayes_petro.wells.well import Note


def fit(
    data: Data,
    *,
    out: str | os.PathLike | None = None,
    force: bool = False,
    jobs: int | None = None,
    dask: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> FieldModel:
    """Fit each target to every cored well, and save the model to `out` if that is given.

    The kernel is chosen from wells or depth blocks left out at the mode. Kernels that are named are all kept
    in the model; otherwise only the chosen one is. `options` are declared in model/spec.py.

    `data` may also be one model file, which is saved again in today's version.
    """
    settings = Options.of(**options)
    if earlier := model_file(data):
        return _saved_again(earlier, settings, out, force)
    study, plugs = training_data(data, settings)
    if out is not None:
        model_output(Path(out), study.files, force)
    training = Training.of(study, plugs, settings)
    plugs, specs, sampling = training.plugs, settings.specs, settings.sampling
    for each in plugs.values():
        check_training(specs[0], each, sampling)

    with Runner(jobs, dask, progress) as runner, one_thread():
        searches = [
            (spec, each, replace(sampling, method="map")) for each in plugs.values() for spec in specs
        ]
        modes: list[FittedGP] = runner.starmap("Fitting")(fit_gp, searches)
        fits: dict[str, tuple[FittedGP, ...]] = {}
        for target in plugs:
            candidates = [fitted for fitted in modes if fitted.target.name == target]
            chosen = choose_kernel(candidates)
            kept = [chosen, *(other for other in candidates if other is not chosen and settings.kernels)]
            fits[target] = tuple(_finish(runner, fitted, sampling) for fitted in kept)
        model = training.model(fits)

    if out is not None:
        save_model(model, Path(out), force=force)
    return model


def model_file(data: Data) -> Path | None:
    only = data[0] if isinstance(data, list | tuple) and len(data) == 1 else data
    return Path(only) if isinstance(only, str | os.PathLike) and Path(only).suffix.lower() == ".nc" else None


def _saved_again(path: Path, settings: Options, out: str | os.PathLike | None, force: bool) -> FieldModel:
    if replace(settings, tops_columns=settings.tops_columns or None) != Options.of():
        raise InputError(
            f"{path} is a model, which keeps its own settings. Give only --out, or fit to the study's files."
        )
    if out is not None:
        model_output(Path(out), [path], force)
    model = load_model(path)
    # The refit's own note says how to keep it, which is now done.
    kept = asdict(
        Note("warning", "", f"This model was refitted to the plugs of {path.name}, a version 1 file.")
    )
    notes = [kept if note.get("kind") == REFITTED else note for note in model.record.get("notes", [])]
    model = replace(model, record=model.record | {"notes": notes})
    if out is not None:
        save_model(model, Path(out), force=force)
    return model


def _finish(runner: Runner, fitted: FittedGP, sampling: Sampling) -> FittedGP:
    if sampling.method == "map":
        return fitted
    stage = f"Sampling {fitted.target} ({fitted.design.spec.kernel})"
    return sample(fitted, sampling, runner.starmap(stage))
