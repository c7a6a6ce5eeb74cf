"""Which logs a model learns from, where the user names none."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from bayes_petro.errors import InputError
from bayes_petro.targets import TARGETS
from bayes_petro.wells.mnemonics import DEFAULT_INPUTS
from bayes_petro.wells.well import DEFAULT_INPUTS_NOTE, Curve, Note, Well

_COVERAGE = 0.6
# Shares of a target's plugs: what one more log is worth giving up, and the most that all of them are.
_WORTH_OF_A_LOG = 0.07
_MOST_GIVEN_UP = 0.25


def covering_logs(names: Sequence[str], readings: np.ndarray) -> list[str]:
    """Those of d logs that cover most of a well's n training rows, given their (n, d) readings there."""
    present = np.isfinite(readings)
    logged = present[present.any(axis=1)]  # rows beyond every log say nothing on which log to use
    return [name for name, at in zip(names, logged.T, strict=True) if len(at) and at.mean() >= _COVERAGE]


def shared_logs(held: Mapping[str, Sequence[str]], origin: str, rows: str, remedy: str) -> tuple[str, ...]:
    """The usual logs that are among the `covering_logs` of every well. The rest words the refusal."""
    inputs = tuple(name for name in DEFAULT_INPUTS if all(name in logs for logs in held.values()))
    if not inputs:
        found = "; ".join(f"{name} has {', '.join(logs) or 'none'}" for name, logs in held.items())
        raise InputError(
            f"{origin}: no log among {', '.join(DEFAULT_INPUTS)} covers {_COVERAGE:.0%} of the {rows} in "
            f"every well ({found}). Name the columns to use with --inputs. {remedy}"
        )
    return inputs


def held_logs(wells: Sequence[Well]) -> dict[str, list[str]]:
    """Each well's usual logs that cover most of its plugs, or that have any reading if it has no core."""
    held = {}
    for well in wells:
        names = [name for name in DEFAULT_INPUTS if name in well.curves]
        if well.is_cored():
            assert well.core is not None
            measured = np.any([well.core.has(target) for target in TARGETS], axis=0)
            held[well.name] = covering_logs(names, well.logs_at_plugs(names)[measured])
        else:
            held[well.name] = [name for name in names if np.isfinite(well.curves[name].values).any()]
    return held


def deciding_wells(wells: Sequence[Well], held: Mapping[str, Sequence[str]]) -> dict[str, Sequence[str]]:
    """`held` without the wells whose few plugs are worth less than the logs that they would cost the rest."""
    if not all(well.is_cored() for well in wells):
        return dict(held)
    plugs = np.array([[well.core.has(target).sum() for target in TARGETS] for well in wells if well.core])
    shares = plugs / np.maximum(plugs.sum(axis=0), 1)
    has = np.array([[name in held[well.name] for name in DEFAULT_INPUTS] for well in wells])
    best, kept = 0.0, np.ones(len(wells), bool)
    for count in range(1, len(DEFAULT_INPUTS) + 1):
        for logs in combinations(range(len(DEFAULT_INPUTS)), count):
            complete = has[:, logs].all(axis=1)
            lost = shares[~complete].sum(axis=0).max()
            if lost <= _MOST_GIVEN_UP and (worth := count * _WORTH_OF_A_LOG - lost) > best:
                best, kept = worth, complete
    return {well.name: held[well.name] for well, keep in zip(wells, kept, strict=True) if keep}


def account_for_inputs(wells: Sequence[Well]) -> tuple[list[Well], list[Note]]:
    """A warning for each well and each log that the default inputs lose.

    Such a well is returned with an empty curve for each input that it lacks, so that its plugs are counted.
    """
    cored = [well for well in wells if well.is_cored()]
    if not cored:
        return list(wells), []
    held = held_logs(cored)
    deciding = deciding_wells(cored, held)
    inputs = [name for name in DEFAULT_INPUTS if all(name in logs for logs in deciding.values())]
    notes, filled = [], {}
    for name in DEFAULT_INPUTS if inputs else ():
        lacking = [well for well in cored if name not in held[well.name]]
        if name not in inputs and any(_coverage(well, name) for well in cored):
            reasons = "; ".join(f"{well.name} {_lack(well, name)}" for well in lacking[:10])
            more = f"; and {len(lacking) - 10} more wells" if len(lacking) > 10 else ""
            text = f"{name} is not among the default inputs: {reasons}{more}. --inputs can name it."
            notes.append(Note("warning", "", text, DEFAULT_INPUTS_NOTE))
    for well in (well for well in cored if well.name not in deciding):
        lacked = [name for name in inputs if name not in held[well.name]]
        empty = Curve(np.full(len(well.depth), np.nan), "", "")
        filled[well.name] = replace(
            well, curves=well.curves | {n: empty for n in lacked if n not in well.curves}
        )
        lost = np.isnan(filled[well.name].logs_at_plugs(inputs)).any(axis=1)
        text = (
            f"{lost.sum()} of its {len(lost)} plugs are left out, so that the other wells keep "
            f"{', '.join(lacked)} as inputs: it {'; it '.join(_lack(well, name) for name in lacked)}. To "
            "keep the plugs instead, name fewer logs with --inputs."
        )
        notes.append(Note("warning", well.name, text, DEFAULT_INPUTS_NOTE))
    return [filled.get(well.name, well) for well in wells], notes


def _coverage(well: Well, name: str) -> float:
    return float(np.isfinite(well.logs_at_plugs([name])).mean()) if name in well.curves else 0.0


def _lack(well: Well, name: str) -> str:
    if name in well.unusable:
        return f"has no usable {name}"
    coverage = _coverage(well, name)
    return f"has {name} at only {coverage:.0%} of its plugs" if coverage else f"has no {name} at its plugs"
