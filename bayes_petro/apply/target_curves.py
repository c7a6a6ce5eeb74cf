"""The curves that `predict` makes for each target: quantiles, the mean and realisations."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np

from bayes_petro.apply.curve_files import WellCurves, provenance
from bayes_petro.apply.flags import FLAG_MEANING
from bayes_petro.apply.guessed_units import guess_curves
from bayes_petro.apply.input_wells import InputWell, InputWells
from bayes_petro.apply.opened_model import core_basis
from bayes_petro.apply.screened_logs import logs_used
from bayes_petro.apply.well_geology import samples_of
from bayes_petro.errors import Failure
from bayes_petro.execution.jobs import Job, Runner
from bayes_petro.io.writers.curves import OutputCurve
from bayes_petro.model import prediction
from bayes_petro.model.field_model import FieldModel
from bayes_petro.model.realisations import realisations as joint_draws
from bayes_petro.model.realisations import seconds_to_draw
from bayes_petro.model.representative_draws import PREDICTION_DRAWS
from bayes_petro.targets import Target
from bayes_petro.wells.plugs import Samples

MAX_REALISED_VALUES = 100_000_000  # of one target in one well
_LEVELS = (0.1, 0.5, 0.9)
_ROWS_IN_A_JOB = 50_000


def curve_predictor(
    model: FieldModel,
    wells: InputWells,
    run: Callable[[float], Runner],
    *,
    realisations: int,
    seed: int,
    draws: int | Literal["all"] | None,
) -> Callable[[list[InputWell]], Iterator[WellCurves]]:
    """From a batch of `wells` to their curves. `run` gives a runner for so many seconds of work."""
    totals = [len(fitted.draws) for fitted in model.chosen.values()]
    used = [total if draws == "all" else min(total, draws or PREDICTION_DRAWS) for total in totals]

    def predict(batch: list[InputWell]) -> Iterator[WellCurves]:
        for each, curves in zip(batch, _curves(model, used, batch, realisations, seed, run), strict=True):
            if isinstance(curves, Failure):
                wells.failures.append(replace(curves, label=each.well.name))
            else:
                yield each, curves

    return predict


def model_header(model: FieldModel, files: Sequence[Path]) -> dict[str, str]:
    """What a LAS header says of the model, which is in `files` if it was read from one."""
    lines = provenance("predict", model.inputs, model.units, files)
    for target, fitted in model.chosen.items():
        state = "converged" if fitted.converged else f"NOT CONVERGED. {fitted.estimate.problem}"
        plugs = f"{len(fitted.design.y)} plugs of {len(fitted.design.wells)} well(s)"
        lines[f"{fitted.target.title} fit"] = f"{fitted.name} by {fitted.method.upper()} on {plugs}, {state}"
        lines[f"{fitted.target.title} core basis"] = core_basis(model)[target]
    lines["Scale"] = "what a plug at that depth would measure, on the basis of the training core"
    return lines


def within_limit(placed: Iterable[InputWell], wells: InputWells, count: int) -> Iterator[InputWell]:
    for each in placed:
        if (depths := len(each.flag)) * count <= MAX_REALISED_VALUES:
            yield each
        else:
            wells.fail(
                each.well.name,
                f"{count} realisations of {depths:,} depths in {each.well.origin} are past the limit of "
                f"{MAX_REALISED_VALUES:,} values. Ask for {MAX_REALISED_VALUES // depths} or fewer.",
            )


def _curves(
    model: FieldModel,
    draws: list[int],
    batch: list[InputWell],
    count: int,
    seed: int,
    run: Callable[[float], Runner],
) -> Iterator[list[OutputCurve] | Failure]:
    """Each well's curves. Small wells share a job, and a long one is split between several."""
    samples = samples_of(model, [(each, each.usable) for each in batch])
    edges = np.cumsum([0, *(len(each.usable) for each in batch)])
    parts = [slice(start, start + _ROWS_IN_A_JOB) for start in range(0, len(samples), _ROWS_IN_A_JOB)]
    jobs = [Job("Predicting", _summarise, (model, draws, samples.take(part))) for part in parts]
    seconds = 8e-6 * len(samples) * sum(draws)
    for each, start, stop in zip(batch, edges, edges[1:], strict=False) if count else ():
        jobs.append(
            Job("Drawing", _realise, (model, samples.take(slice(start, stop)), count, seed, each.well.name))
        )
        seconds += seconds_to_draw(list(model.chosen.values()), stop - start, count)
    with run(seconds) as runner:
        results = runner.run(jobs, "Predicting")

    for index, each in enumerate(batch):
        start, stop = edges[index : index + 2]
        mine = range(start // _ROWS_IN_A_JOB, -(-stop // _ROWS_IN_A_JOB) if stop > start else 0)
        drawn = results[len(parts) + index] if count else np.empty((len(model.fits), stop - start, 0))
        failures = [each for each in (*(results[part] for part in mine), drawn) if isinstance(each, Failure)]
        if failures:
            yield failures[0]
            continue
        values, usable = np.full((len(model.fits), len(each.flag), 4 + count), np.nan), each.usable
        values[:, usable, 4:] = drawn
        for part in mine:
            first = part * _ROWS_IN_A_JOB
            low, high = max(start, first), min(stop, first + _ROWS_IN_A_JOB)
            values[:, usable[low - start : high - start], :4] = results[part][:, low - first : high - first]
        targets = list(zip(model.targets, values, strict=True))
        yield [
            *(curve for target, own in targets for curve in _summary_curves(target, own[:, :4])),
            *_flag_curves(model, each),
            *(curve for target, own in targets for curve in _realisation_curves(target, own[:, 4:])),
        ]


def _summarise(model: FieldModel, draws: list[int], samples: Samples) -> np.ndarray:
    """(targets, n, 4) the quantiles and the mean, in each target's unit."""
    values = np.empty((len(draws), len(samples), 4))
    for own, fitted, count in zip(values, model.chosen.values(), draws, strict=True):
        found = prediction.predict(fitted, samples, _LEVELS, moments=fitted.target.logarithmic, draws=count)
        own[:, :3], own[:, 3] = fitted.design.scale.physical(found.quantiles), found.physical_mean
    return values


def _realise(model: FieldModel, samples: Samples, count: int, seed: int, well: str) -> np.ndarray:
    """(targets, n, count) joint draws in each target's unit."""
    fits, values, done = list(model.chosen.values()), np.empty((len(model.fits), len(samples), count)), 0
    for batch in (
        joint_draws(fits, samples, count, seed=seed, well=well, coupling=model.coupling)
        if len(samples)
        else ()
    ):
        for own, fitted, drawn in zip(values, fits, batch, strict=True):
            own[:, done : done + drawn.shape[1]] = fitted.design.scale.physical(drawn)
        done += batch[0].shape[1]
    return values


def _summary_curves(target: Target, values: np.ndarray) -> list[OutputCurve]:
    """From (n, 4) quantiles and the mean, in the target's unit."""
    meanings = {"Q10": "10% quantile (low)", "Q50": "median", "Q90": "90% quantile (high)", "MEAN": "mean"}
    return [
        OutputCurve(f"{target.mnemonic}_{suffix}", column, target.unit, f"{target.title}, {meaning}")
        for (suffix, meaning), column in zip(meanings.items(), values.T, strict=True)
        if target.logarithmic or suffix != "MEAN"
    ]


def _realisation_curves(target: Target, values: np.ndarray) -> list[OutputCurve]:
    return [
        OutputCurve(
            f"{target.mnemonic}_R{number}", column, target.unit, f"{target.title}, realisation {number}"
        )
        for number, column in enumerate(values.T, 1)
    ]


def _flag_curves(model: FieldModel, each: InputWell) -> list[OutputCurve]:
    codes = ", ".join(f"{1 << place} {name}" for place, name in enumerate(model.inputs))
    curves = [
        OutputCurve("FLAG", each.flag, "", FLAG_MEANING),
        OutputCurve("LOGS_USED", logs_used(each.logs, each.flag), "", f"The sum of {codes}"),
    ]
    if not model.converged:  # a curve, because a CSV file has no header to say it in
        curves.append(OutputCurve("CONVERGED", np.zeros_like(each.flag), "", "0, the fit did not converge"))
    return curves + guess_curves(model.notes, len(each.flag))
