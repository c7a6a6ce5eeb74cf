"""What screening finds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from bayes_petro.wells.well import Well

type Kind = Literal["shifted", "rescaled", "unrelated", "flat", "off depth", "washout", "casing", "stated"]


@dataclass(frozen=True)
class Fault:
    """A log that is faulty from `top` to `base` (m, inclusive; NaN in a table without depths)."""

    log: str
    kind: Kind
    top: float
    base: float
    evidence: str


@dataclass(frozen=True)
class Screening:
    """A well's n depths, in its own row order. No depth is in two of `edge`, `unlike` and `too_few`.

    Attributes:
        logs: (n, d) the model's inputs in standard units; NaN where missing or faulty.
        faulty: (n, d) True where a reading was taken out.
        distance: (n,) from the nearest kind of cored rock, in standard deviations; NaN without any log.
        edge: (n,) at the edge of the cored rock.
        unlike: (n,) unlike any cored rock.
        too_few: (n,) too few logs to predict from.
        rock: (n,) what unlike rock looks like, as an index into `rocks.ROCK_NAMES`; 0 if nothing known.
    """

    logs: np.ndarray
    faulty: np.ndarray
    faults: tuple[Fault, ...]
    distance: np.ndarray
    edge: np.ndarray
    unlike: np.ndarray
    too_few: np.ndarray
    rock: np.ndarray


def without_readings(well: Well, inputs: Sequence[str], faulty: np.ndarray) -> Well:
    """The well with nulls in its inputs where `faulty` (n, d) is true."""
    curves = dict(well.curves)
    for name, rows in zip(inputs, faulty.T, strict=True):
        if rows.any() and (key := well.find_curve(name)):
            curves[key] = replace(curves[key], values=np.where(rows, np.nan, curves[key].values))
    return replace(well, curves=curves)
