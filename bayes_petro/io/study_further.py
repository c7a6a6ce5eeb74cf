"""Apply what a study file says of a well's core to its further targets."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from bayes_petro.errors import InputError
from bayes_petro.io.meaning.columns import Exclusion, Reading
from bayes_petro.io.meaning.exclusions import without_excluded
from bayes_petro.io.study_file import WellEntry
from bayes_petro.targets import PERMEABILITY, TARGETS, VERTICAL_PERMEABILITY
from bayes_petro.wells.conditioning import correct_for_stress
from bayes_petro.wells.matching import match_core
from bayes_petro.wells.well import Core, FurtherCore, Well


def settle_further(well: Well, entry: WellEntry, given_shift: float | dict[str, float] | None) -> Well:
    """`well` has its own core at log depth already."""
    for excluded in entry.exclude:
        if excluded.target not in (None, *TARGETS, *well.further):
            raise InputError(f"exclude: well {well.name} has no {excluded.target}. Remove that entry.")
    return replace(
        well, further={name: _settled(each, well, entry, given_shift) for name, each in well.further.items()}
    )


def within_range(core: Core, entry: WellEntry) -> Core:
    if not entry.depth_range_m:
        return core
    outside = (core.depth < entry.depth_range_m[0]) | (core.depth > entry.depth_range_m[1])
    return core.drop(outside, "outside the study file's depth range")


def _settled(
    further: FurtherCore, well: Well, entry: WellEntry, given_shift: float | dict[str, float] | None
) -> FurtherCore:
    core, name, notes = further.core, further.target.name, list(further.notes)
    if core is None:
        return further
    for excluded in entry.exclude:
        reading = Reading(well.name, notes, exclude=(Exclusion(*excluded.depth, name),))
        if excluded.target == name:
            core = without_excluded(core, reading)
        elif excluded.target is None:
            with suppress(InputError):  # that plug has no value of this target
                core = without_excluded(core, reading)
    if name in core.basis and name in entry.basis:
        core = replace(core, basis={name: entry.basis[name]})
    if further.target == VERTICAL_PERMEABILITY and entry.stress:
        core = _stressed(core, well, entry)
    if well.core is not None and well.core.shifts:
        core = _shifted_with(core, well.core)
    elif well.core is None and (entry.core or given_shift is not None):
        core = (
            match_core(
                replace(well, core=core), notes, given=given_shift, automatic=entry.match is not False
            ).core
            or core
        )
    return replace(further, core=within_range(core, entry), notes=tuple(notes))


def _stressed(core: Core, well: Well, entry: WellEntry) -> Core:
    """Corrected as horizontal permeability is, so that kv/kh compares like with like."""
    assert entry.stress is not None
    name, alias = VERTICAL_PERMEABILITY.name, PERMEABILITY.name
    disguised = replace(
        core, values=core.values | {alias: core.values[name]}, basis={alias: core.basis.get(name, "")}
    )
    stressed = correct_for_stress(replace(well, core=disguised), [], **entry.stress.model_dump()).core
    assert stressed is not None
    return replace(
        core, values=core.values | {name: stressed.values[alias]}, basis={name: stressed.basis[alias]}
    )


def _shifted_with(core: Core, matched: Core) -> Core:
    """Each plug moves with the matched run that has its label, or else with the nearest."""
    runs = matched.shifts
    tops, bases, shifts = np.array([(run.top, run.base, run.shift) for run in runs]).T
    names = np.array([run.run for run in runs], dtype=object)
    depth = core.driller_depth[:, None]
    distance = np.maximum(np.maximum(tops - depth, depth - bases), 0)
    nearest = np.where(core.run[:, None] == names, -1, distance).argmin(axis=1)
    return replace(core, depth=core.driller_depth + shifts[nearest], run=names[nearest], row=None)
