"""Which of a well's logs a model of core properties can use at each depth, and whether it knows the rock."""

from collections.abc import Sequence

import numpy as np

from bayes_petro.apply.flags import EDGE, FEWER_LOGS, FINE, TOO_FEW, UNLIKE, Judged, has_value
from bayes_petro.apply.input_wells import input_readings
from bayes_petro.model.field_model import FieldModel
from bayes_petro.screening.findings import Screening
from bayes_petro.screening.notes import fault_notes
from bayes_petro.screening.rocks import ROCK_NAMES
from bayes_petro.screening.screen import screen
from bayes_petro.targets import Target
from bayes_petro.wells.context import with_log_resistivity
from bayes_petro.wells.default_inputs import enough_logs, holding
from bayes_petro.wells.neutron import for_model
from bayes_petro.wells.well import Note, Well

_MOSTLY = 0.5
_SOME = 0.01


def judge_logs(model: FieldModel, well: Well, notes: list[Note]) -> Judged:
    """Warnings are added to `notes`. A file with none of the inputs is refused."""
    known, inputs = model.log_model, model.inputs
    held = [column for column, name in enumerate(inputs) if well.find_curve(name)] or [0]
    raw = np.full((len(well.depth), len(inputs)), np.nan)
    raw[:, held] = input_readings(well, [inputs[i] for i in held], [model.units[i] for i in held], notes)
    on_scale = for_model(holding(well, known.inputs), known.inputs, known.units, [])[0]
    found = screen(on_scale, known, well.overrules, find_faults=model.gp().design.spec.robust)
    logs = np.where(found.faulty[:, [known.inputs.index(name) for name in inputs]], np.nan, raw)
    flag, extrapolated = flags_of(found, inputs, logs), {}
    for target, beyond in _beyond_own_plugs(model, logs).items():
        rows = extrapolated[target.name] = beyond.any(axis=1) & has_value(flag)
        flag[rows & (flag == FINE)] = EDGE
        if rows.sum() > _SOME * has_value(flag).sum():
            text = (
                f"{target.title} is extrapolated at {rows.sum() / has_value(flag).sum():.0%} of the "
                f"predicted depths, where {inputs[beyond[rows].sum(axis=0).argmax()]} or another log lies "
                "far outside the range of the plugs that have it. Do not rely on it there."
            )
            notes.append(Note("warning", well.name, text))
    judged = Judged(raw, logs, flag, extrapolated)
    notes += fault_notes(well, [fault for fault in found.faults if fault.log in inputs])
    notes += [Note("warning", well.name, text) for text in _doubts(well, inputs, judged, found.rock)]
    return judged


def flags_of(found: Screening, inputs: Sequence[str], logs: np.ndarray) -> np.ndarray:
    """(n,) FLAG, for `logs` (n, d) that are NaN where they are missing or faulty."""
    present = np.isfinite(logs)
    conditions = {
        UNLIKE: found.unlike,
        TOO_FEW: ~enough_logs(inputs, present),
        FEWER_LOGS: ~present.all(axis=1),
        EDGE: found.edge,
    }
    return np.select(list(conditions.values()), list(conditions), FINE).astype(np.int8)


def _beyond_own_plugs(model: FieldModel, logs: np.ndarray) -> dict[Target, np.ndarray]:
    """By target, (n, d) where a log is far outside the range of its plugs, but not of all the core.

    Screening knows the core as a whole, while a saturation may have been measured in the oil leg alone.
    """
    readings, beyond = with_log_resistivity(logs, model.units), {}
    for fitted in model.chosen.values():
        cored = with_log_resistivity(fitted.design.plugs.logs, model.units)
        margin = fitted.design.scaling.context_spread
        least, most = np.fmin.reduce(cored) - margin, np.fmax.reduce(cored) + margin
        beyond[fitted.target] = (readings < least) | (readings > most)
    for_all = np.logical_and.reduce(list(beyond.values()))
    return {target: own & ~for_all for target, own in beyond.items()}


def logs_used(logs: np.ndarray, flag: np.ndarray) -> np.ndarray:
    """(n,) the sum of 2^i over the logs i (n, d) that each depth was predicted from."""
    return (np.isfinite(logs) @ (1 << np.arange(logs.shape[1]))) * has_value(flag)


def _doubts(well: Well, inputs: tuple[str, ...], judged: Judged, rock: np.ndarray) -> list[str]:
    raw, flag = judged.raw_logs, judged.flag
    predicted, texts = has_value(flag), []
    absent = [name for name, values in zip(inputs, raw.T, strict=True) if np.isnan(values).all()]
    texts += [well.unusable[name] for name in absent if name in well.unusable]
    if absent and predicted.any():
        texts.append(
            f"It has no {', '.join(absent)}, so it is predicted from the other logs, with wider intervals. "
            "If "
            f'it has one under another name, say so in a study file: curves = {{ {absent[0]} = "..." }}.'
        )
    if (flag == TOO_FEW).all():
        lacking = f"it has no {', '.join(absent)}" if absent else "every depth has too few sound logs"
        texts.append(f"Nothing is predicted: {lacking}.")
    logged = flag != TOO_FEW
    if (unlike := flag == UNLIKE).sum() > _SOME * logged.sum():
        kinds = ", ".join(filter(None, (ROCK_NAMES[kind] for kind in np.unique(rock[unlike]))))
        texts.append(
            f"{unlike.sum() / logged.sum():.0%} of the logged depths are unlike any cored rock, and get no "
            "value" + (f" (some look like {kinds})." if kinds else ".")
        )
    if predicted.any() and (share := (flag[predicted] == EDGE).mean()) > _MOSTLY:
        texts.append(f"{share:.0%} of the predicted depths are at the edge of the training rock.")
    return texts
