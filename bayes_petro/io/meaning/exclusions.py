"""Leave out the plugs that a study file excludes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayes_petro.errors import InputError
from bayes_petro.io.meaning.columns import Exclusion, Reading
from bayes_petro.wells.units import METRES
from bayes_petro.wells.well import Core

_ROUNDING = 0.0051  # in the file's unit, so that a depth may be copied from a sheet that shows two decimals


def without_excluded(cores: Sequence[Core], units: Sequence[str], reading: Reading) -> list[Core]:
    """One well's cores, still unshifted, whose files have these depth `units`."""
    depths = [core.depth / METRES[unit] for core, unit in zip(cores, units, strict=True)]
    kept = list(cores)
    for entry in reading.exclude:
        targets = [entry.target] if entry.target else list(cores[0].values if cores else ())
        hits = [(depth >= entry.top - _ROUNDING) & (depth <= entry.base + _ROUNDING) for depth in depths]
        if not any(core.has(t)[rows].any() for core, rows in zip(cores, hits, strict=True) for t in targets):
            raise InputError(_no_plug(entry, np.concatenate([[], *depths]), reading.well))
        kept = [_without(core, rows, targets) for core, rows in zip(kept, hits, strict=True)]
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
