"""Leave out the plugs that a study file excludes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayes_petro.errors import InputError
from bayes_petro.io.meaning.columns import Exclusion, Reading
from bayes_petro.wells.well import Core

_ROUNDING = 0.0051  # in the file's unit, so that a depth may be copied from a sheet that shows two decimals


def without_excluded(core: Core, reading: Reading) -> Core:
    kept = core
    for entry in reading.exclude:
        targets = [entry.target] if entry.target else list(core.values)
        rows = (core.file_depth >= entry.top - _ROUNDING) & (core.file_depth <= entry.base + _ROUNDING)
        if not any(core.has(target)[rows].any() for target in targets):
            raise InputError(_no_plug(entry, core.file_depth, reading.well))
        kept = _without(kept, rows, targets)
    return kept


def _without(core: Core, rows: np.ndarray, targets: Sequence[str]) -> Core:
    gone = {target: rows & core.has(target) for target in targets}
    reason = "excluded in the study file"
    return replace(
        core,
        values=core.values | {t: np.where(at, np.nan, core.values[t]) for t, at in gone.items()},
        censored=core.censored | {t: core.censored[t] & ~at for t, at in gone.items()},
        missing=core.missing | {t: np.where(at, reason, core.missing[t]) for t, at in gone.items()},
    )


def _no_plug(entry: Exclusion, depths: np.ndarray, well: str) -> str:
    place = (
        f"at {entry.top:.10g}" if entry.top == entry.base else f"from {entry.top:.10g} to {entry.base:.10g}"
    )
    depths = depths[np.isfinite(depths)]
    nearest = f" The nearest is at {depths[np.abs(depths - entry.top).argmin()]:.10g}." if len(depths) else ""
    plug = f"plug with {entry.target}" if entry.target else "plug"
    return (
        f"exclude: well {well} has no {plug} {place}.{nearest} "
        "Give depths as the core's file has them, in its unit and before any shift."
    )
