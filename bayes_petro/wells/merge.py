"""Merge the log files of one well by depth."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayes_petro.wells.labels import Intervals, LabelCurve, categories
from bayes_petro.wells.mnemonics import ALIASES
from bayes_petro.wells.neutron import on_matrix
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
            curve = replace(curve, values=sample_at(part.depth, curve.values, depth))
            if name not in curves:
                curves[name] = curve
            elif filled := fill_gaps(curves[name], curve, "an earlier file", part.name, notes):
                curves[name] = filled
                text = (
                    f'{name} is also in {part.origin} ("{curve.source}"), which only fills the gaps of '
                    "earlier files."
                )
                notes.append(Note("info", part.name, text))
            else:
                curves[f"{name} ({part.origin})"] = curve
                text = f"{name} in {part.origin} has another unit or scale than earlier, and is not spliced."
                notes.append(Note("warning" if name in ALIASES else "info", part.name, text))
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
        header=tuple(item for part in parts for item in part.header),
        stated_base=np.fmax.reduce([part.stated_base for part in parts]),
        labels=_merged_labels(parts),
        named_labels=tuple(name for part in parts for name in part.named_labels),
    )


def _merged_labels(parts: Sequence[Well]) -> dict[str, LabelCurve | Intervals]:
    """Each on its own depths, as codes cannot be interpolated. Later files extend the first."""
    merged: dict[str, LabelCurve] = {}
    for name, later in (each for part in parts for each in part.labels.items()):
        assert isinstance(later, LabelCurve)
        if (first := merged.setdefault(name, later)) is not later:
            names = categories(first.cells)
            known = first.depth[names != ""]
            top, base = known.min(initial=np.inf), known.max(initial=-np.inf)
            own, new = (
                (first.depth >= top) & (first.depth <= base),
                (later.depth < top) | (later.depth > base),
            )
            depth = np.r_[first.depth[own], later.depth[new]]
            merged[name] = LabelCurve(depth, np.r_[names[own], categories(later.cells[new])])
    return dict(merged)


def fill_gaps(first: Curve, other: Curve, place: str, well: str, notes: list[Note]) -> Curve | None:
    """`first`, from `place`, with the readings of `other` where it has none; None if they are unalike."""
    if (first.unit, first.values.shape) != (other.unit, other.values.shape):
        return None
    gaps = np.isnan(first.values)
    if not (gaps & np.isfinite(other.values)).any():
        return first
    if gaps.all():
        return replace(first, values=other.values, matrix=other.matrix)
    alike = on_matrix(other, first.matrix, place, well, notes)
    if alike is None:
        return None
    return replace(
        first, values=np.where(gaps, alike.values, first.values), matrix=first.matrix or alike.matrix
    )
