"""Merge the log files of one well by depth."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayes_petro.wells.sampling import depth_step, sample_at
from bayes_petro.wells.units import METRES
from bayes_petro.wells.well import Curve, Note, Well


def merge_logs(parts: Sequence[Well], notes: list[Note]) -> Well:
    """One well on the depths of the most finely sampled part, extended by the others' where it has none.

    Where two parts have a curve, the first listed wins and later ones fill its gaps.
    """
    if len(parts) == 1:
        return parts[0]
    by_step = sorted(parts, key=lambda part: round(depth_step(part.depth), 3) or np.inf)
    unit = by_step[0].depth_unit
    file_depth = np.unique(by_step[0].file_depth)
    for part in by_step[1:]:
        covered = np.isfinite(sample_at(file_depth * METRES[unit], file_depth, part.depth))
        beyond = part.file_depth[~covered] * (METRES[part.depth_unit] / METRES[unit])
        file_depth = np.union1d(file_depth, beyond)
    depth = file_depth * METRES[unit]
    curves: dict[str, Curve] = {}
    for part in parts:
        for name, curve in part.curves.items():
            values = sample_at(part.depth, curve.values, depth)
            first = curves.get(name)
            if first is None:
                curves[name] = replace(curve, values=values)
            elif (first.unit, first.values.shape) != (curve.unit, values.shape):
                curves[f"{name} ({part.origin})"] = replace(curve, values=values)
            else:
                curves[name] = replace(first, values=np.where(np.isnan(first.values), values, first.values))
                text = (
                    f'{name} is also in {part.origin} ("{curve.source}"), which only fills the gaps of '
                    "earlier files."
                )
                notes.append(Note("info", part.name, text))
    return replace(
        parts[0],
        depth=depth,
        file_depth=file_depth,
        depth_unit=unit,
        curves=curves,
        identity={item: value for part in reversed(parts) for item, value in part.identity.items()},
        origin=", ".join(dict.fromkeys(part.origin for part in parts)),
        core_columns=tuple(name for part in parts for name in part.core_columns),
        unusable={name: why for part in parts for name, why in part.unusable.items() if name not in curves},
        dropped=tuple(rows for part in parts for rows in part.dropped),
    )
