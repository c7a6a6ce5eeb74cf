"""Which logs a model learns from, where the user names none, and how few of them a depth can do with."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayes_petro.wells.mnemonics import DEFAULT_INPUTS, POROSITY_LOGS
from bayes_petro.wells.well import DEFAULT_INPUTS_NOTE, Curve, Note, Well

_COVERAGE = 0.6
_LEAST_SHARE = 0.2


def holding(well: Well, names: Sequence[str]) -> Well:
    """The well with an empty curve for each of these that it lacks."""
    empty = {
        name: Curve(np.full(len(well.depth), np.nan), "", "") for name in names if not well.find_curve(name)
    }
    return replace(well, curves=well.curves | empty) if empty else well


def enough_logs(inputs: Sequence[str], present: np.ndarray) -> np.ndarray:
    """(n,) where the logs `present` (n, d) include a porosity log; or half of them, if no input is one."""
    porosity = np.isin(inputs, POROSITY_LOGS)
    return present[:, porosity].any(axis=1) if porosity.any() else 2 * present.sum(axis=1) >= len(inputs)


def well_covered(wells: Sequence[Well], names: Sequence[str]) -> tuple[str, ...]:
    """Those logs that a fair share of all the plugs have; without core, of all the depths."""
    shares = _shares(wells, names)
    return tuple(name for name, share in zip(names, shares, strict=True) if share >= _LEAST_SHARE)


def account_for_inputs(wells: Sequence[Well]) -> list[Note]:
    """A warning for each usual log that is no default input, and for each well that mostly lacks
    one that is.
    """
    cored = [well for well in wells if well.is_cored()]
    if not cored:
        return []
    inputs, notes = well_covered(cored, DEFAULT_INPUTS), []
    for name, share in zip(DEFAULT_INPUTS, _shares(cored, DEFAULT_INPUTS), strict=True):
        if name not in inputs and any(name in well.curves for well in cored):
            text = (
                f"{name} is not among the default inputs: only {share:.0%} of the plugs have it. "
                "--inputs can name it."
            )
            notes.append(Note("warning", "", text, DEFAULT_INPUTS_NOTE))
    for well in cored:
        shares = dict(zip(inputs, _shares([well], inputs), strict=True))
        if lacks := [_lack(well, name, share) for name, share in shares.items() if share < _COVERAGE]:
            text = f"It {'; it '.join(lacks)}. Its plugs count wherever they have a porosity log."
            notes.append(Note("warning", well.name, text, DEFAULT_INPUTS_NOTE))
    return notes


def _shares(wells: Sequence[Well], names: Sequence[str]) -> np.ndarray:
    """(d,) of the plugs that have any of the logs, the share that has each."""
    parts = [np.zeros((0, len(names)), dtype=bool)]
    for well in wells:
        held = [column for column, name in enumerate(names) if name in well.curves]
        read = well.logs_at_plugs if well.is_cored() else well.log_matrix
        readings = read([names[column] for column in held])
        parts.append(np.zeros((len(readings), len(names)), dtype=bool))
        parts[-1][:, held] = np.isfinite(readings)
    present = np.vstack(parts)
    return present.sum(axis=0) / max(present.any(axis=1).sum(), 1)


def _lack(well: Well, name: str, share: float) -> str:
    if name in well.unusable:
        return f"has no usable {name}"
    return f"has {name} at only {share:.0%} of its plugs" if share else f"has no {name} at its plugs"
