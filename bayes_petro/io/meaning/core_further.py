"""Read the further targets of a well's sheets, apart from its core, so that they cannot disturb it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayes_petro.errors import InputError
from bayes_petro.io.formats.sheet import Column, Sheet
from bayes_petro.io.meaning.columns import Reading
from bayes_petro.io.meaning.core import (
    Candidate,
    announce,
    core_depths,
    join_cores,
    offer_of,
    read_core,
    runs_like_a_log,
)
from bayes_petro.io.meaning.core_values import marked_vertical
from bayes_petro.targets import (
    FURTHER_TARGETS,
    GRAIN_DENSITY,
    PERMEABILITY,
    VERTICAL_PERMEABILITY,
    WATER_SATURATION,
    Target,
)
from bayes_petro.wells.core_columns import Measure, describe, measure_among, words_of
from bayes_petro.wells.units import METRES, canonical_unit
from bayes_petro.wells.well import Core, FurtherCore

# A sheet, and for one of logs its (n,) depths and their unit.
type Source = tuple[Sheet, np.ndarray | None, str]

_NOT_OF_THE_PORES = frozenset({"bv", "bulk", "vb"})
_OF_A_FLOOD = frozenset({"irreducible", "irr", "residual", "initial", "final"})


def further_cores(
    sources: Sequence[Source], reading: Reading, log_depth: np.ndarray
) -> dict[str, FurtherCore]:
    """Each further or declared target that a sheet has. Its notes and faults wait until it is asked for."""
    found = {}
    for target in (*FURTHER_TARGETS.values(), *reading.declared):
        quiet = replace(reading, notes=[])
        try:
            cores = [
                core
                for source in _holding(sources, target, quiet)
                if (core := _read(source, target, quiet, log_depth))
            ]
        except InputError as error:
            found[target.name] = FurtherCore(target, problem=str(error))
            continue
        if cores:
            core = join_cores(cores, quiet)
            core = core if len(sources) == 1 else replace(core, row=None)
            found[target.name] = FurtherCore(target, core, tuple(quiet.notes))
        elif target.is_declared:
            found[target.name] = FurtherCore(target)
    for further in found.values():
        _tell_of(further, reading)
    return found


def has_further_target(sheet: Sheet, reading: Reading) -> bool:
    """Whether a core sheet has a further target that the user names, or one with a header of its own."""
    headers = (_header(target, reading) for target in (*FURTHER_TARGETS.values(), *reading.declared))
    return any(sheet.find(header) for header in headers if header) or any(
        _recognised(sheet, target, None) for target in (GRAIN_DENSITY, WATER_SATURATION)
    )


def _header(target: Target, reading: Reading) -> str:
    """The header that the user gives its column; "" if it is to be recognised."""
    return reading.columns.get(target.name) or (target.name if target.is_declared else "")


def _holding(sources: Sequence[Source], target: Target, reading: Reading) -> Sequence[Source]:
    """A named column need be in only one of the sheets. A declared one need not be in every well."""
    header = _header(target, reading)
    holding = [source for source in sources if not header or source[0].find(header)]
    if not holding and not target.is_declared:
        sources[0][0].named(header)
    return holding


def _read(source: Source, target: Target, reading: Reading, log_depth: np.ndarray) -> Core | None:
    sheet, file_depth, unit = source
    beside = None if file_depth is None else file_depth * METRES[unit]
    if header := _header(target, reading):
        column = sheet.named(header)
        rivals = [(describe(target, words_of(column.name), column.description), column)]
    elif target == VERTICAL_PERMEABILITY:
        rivals = _vertical(sheet, reading, beside)
    else:
        rivals = _recognised(sheet, target, beside)
    if not rivals:
        return None
    choice = {target.name: rivals[0]}
    announce(sheet, {target.name: rivals}, choice, reading)
    if file_depth is None:  # what there is to say of the depths was said with the core
        file_depth, unit, _ = core_depths(sheet, replace(reading, notes=[]), log_depth)
    if target == VERTICAL_PERMEABILITY and (stated := reading.units.get(PERMEABILITY.name)):
        reading = replace(reading, units={target.name: stated} | reading.units)
    return read_core(sheet, choice, file_depth, unit, reading, among_logs=beside is not None)


def _recognised(sheet: Sheet, target: Target, log_depth: np.ndarray | None) -> list[Candidate]:
    """The columns whose headers name the target, best first. `log_depth` is given for a sheet of logs."""
    rivals = []
    for column in filter(Column.has_numbers, sheet.columns):
        unit = column.unit.lower().replace("pv", "").strip() if target == WATER_SATURATION else column.unit
        measure = measure_among((target,), column.name, unit, column.description)
        if (
            measure is None
            or column.values.ndim != 1
            or (_NOT_OF_THE_PORES | _OF_A_FLOOD) & set(words_of(column.header))
        ):
            continue
        if log_depth is None or measure.from_core or _is_core_beside_logs(sheet, measure, column, log_depth):
            rivals.append((measure, replace(column, unit=unit) if canonical_unit(unit) else column))
    rivals.sort(key=lambda rival: rival[0].rank)
    return [(replace(measure, direction=""), column) for measure, column in rivals]  # a plug's is no basis


def _is_core_beside_logs(sheet: Sheet, measure: Measure, column: Column, depth: np.ndarray) -> bool:
    """A plain SW is an interpretation however it is sampled, and so is an unbroken RHOG."""
    return measure.target != WATER_SATURATION and measure.clear and not runs_like_a_log(sheet, column, depth)


def _vertical(sheet: Sheet, reading: Reading, log_depth: np.ndarray | None) -> list[Candidate]:
    """Columns of vertical permeability, and then the vertical plugs' rows of a column that holds both."""
    name = PERMEABILITY.name
    stated = reading.basis.get(VERTICAL_PERMEABILITY.name)
    quiet = replace(reading, notes=[], basis={name: stated} if stated else reading.basis)
    depth = {key: header for key, header in reading.columns.items() if key == "depth"}
    offered = offer_of(sheet, replace(quiet, columns=depth), log_depth)[name]
    if (header := reading.columns.get(name)) and sheet.find(header):
        offered = [rival for rival in offered if rival[1].header != sheet.named(header).header]
        offered = offer_of(sheet, replace(quiet, columns=depth | {name: header}), log_depth)[name] + offered
    rivals = [(measure, column) for measure, column in offered if measure.direction == "vertical"]
    if (rows := marked_vertical(sheet)).any():
        rivals += [(measure, _only(column, rows)) for measure, column in offered if not measure.direction]
    return [
        (replace(measure, target=VERTICAL_PERMEABILITY, direction="vertical"), column)
        for measure, column in rivals
        if column.has_numbers()
    ]


def _only(column: Column, rows: np.ndarray) -> Column:
    text = None if column.text is None else np.where(rows, column.text, "")
    return replace(column, values=np.where(rows, column.values, np.nan), text=text)


def _tell_of(further: FurtherCore, reading: Reading) -> None:
    """Say that a target is there to be asked for."""
    name, core = further.target.name, further.core
    if further.problem:
        reading.tell(f"--target {name} would be refused. {further.problem}")
    elif core is not None and name in core.source:
        reading.tell(f'--target {name} takes "{core.source[name]}", which has {core.has(name).sum()} values.')
