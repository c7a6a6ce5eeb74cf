"""What `predict` and `zones` share: the model, where the jobs run, and what is said of failures."""

import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from bayes_petro.apply.input_wells import Subject
from bayes_petro.errors import InputError
from bayes_petro.execution.jobs import Failure, Progress, Runner
from bayes_petro.model.field_model import FieldModel
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.model_file import load_model
from bayes_petro.wells.well import Note

type Model = FieldModel | str | os.PathLike

_VALUES_IN_A_ROUND = 16_000_000
_SECONDS_FOR_WORKERS = 5.0  # less work than this ends before they have started


class SkippedWellWarning(UserWarning):
    """A well was left out of a result, whose `failures` say why."""


def open_model(model: Model) -> tuple[FieldModel, list[Path]]:
    """The fits that predict, small enough to send with every job, and the model's file if it has one."""
    files = [] if isinstance(model, FieldModel) else [Path(model)]
    full = model if isinstance(model, FieldModel) else load_model(files[0])
    return replace(full, fits={target: (_light(gp),) for target, gp in full.chosen.items()}), files


def _light(fitted: FittedGP) -> FittedGP:
    """Without the left-out plugs of every draw, which only diagnostics read."""
    found = fitted.estimate
    mean, variance = (values[:1, :1].copy() for values in (found.plug_mean, found.plug_variance))
    return FittedGP(fitted.design, replace(found, plug_mean=mean, plug_variance=variance, stats={}))


def model_notes(model: FieldModel) -> list[Note]:
    return [
        Note("warning", "", f"The {target} fit DID NOT CONVERGE, so do not rely on it: {gp.estimate.problem}")
        for target, gp in model.chosen.items()
        if not gp.converged
    ]


def core_basis(model: FieldModel) -> dict[str, str]:
    """How the training core of each target was measured, which is what the predictions stand for."""
    return {
        target: "; ".join(dict.fromkeys(filter(None, model.record.get("basis", {}).get(target, {}).values())))
        or "not stated"
        for target in model.fits
    }


def check_at_least(option: str, value: int, least: int) -> None:
    if value < least:
        raise InputError(f"{option} is {value}. Give {least} or more.")


def rounds(subjects: Iterable[Subject], values_a_row: int) -> Iterator[list[Subject]]:
    """As many wells at a time as bounded memory holds, so that a folder may be of any size."""
    held, rows = [], 0
    for subject in subjects:
        held.append(subject)
        rows += len(subject.flag)
        if rows * values_a_row >= _VALUES_IN_A_ROUND:
            yield held
            held, rows = [], 0
    if held:
        yield held


def runner_for(seconds: float, jobs: int | None, dask: str | None, progress: Progress | None) -> Runner:
    """For work of about so many seconds on one core."""
    if jobs is not None and jobs != -1:
        check_at_least("--jobs", jobs, 1)
    if dask is None and seconds < _SECONDS_FOR_WORKERS:
        return Runner(1)
    return Runner(jobs, dask, progress)


def report_failures(failures: Sequence[Failure], succeeded: int) -> None:
    """Raise if no well is left; else warn of each that was skipped."""
    if not succeeded:
        messages = list(dict.fromkeys(failure.message for failure in failures))
        more = [f"... and {len(messages) - 10} more."] if len(messages) > 10 else []
        kind = InputError if all(failure.bad_input for failure in failures) else RuntimeError
        raise kind("\n".join(messages[:10] + more))
    for failure in failures:
        warnings.warn(f"Skipped {failure.label}: {failure.message}", SkippedWellWarning, stacklevel=3)
