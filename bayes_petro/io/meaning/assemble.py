"""Put wells together from their sheets."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bayes_petro.errors import InputError
from bayes_petro.io.formats.sheet import Sheet, listed
from bayes_petro.io.meaning.columns import Reading, short
from bayes_petro.io.meaning.core import (
    Choice,
    Offer,
    announce,
    choose,
    core_depths,
    join_cores,
    offer_of,
    point_out_unused,
    read_core,
    runs_like_a_log,
)
from bayes_petro.io.meaning.core_further import Source, further_cores, has_further_target
from bayes_petro.io.meaning.exclusions import without_excluded
from bayes_petro.io.meaning.logs import log_depths, read_logs
from bayes_petro.io.meaning.survey import with_logged_survey
from bayes_petro.targets import FURTHER_TARGETS, TARGETS
from bayes_petro.wells.core_columns import is_core_property, measure_of
from bayes_petro.wells.merge import merge_logs
from bayes_petro.wells.names import is_garbled
from bayes_petro.wells.plugs import ZONE
from bayes_petro.wells.units import METRES
from bayes_petro.wells.well import Core, Note, Well


@dataclass(frozen=True)
class Delivery:
    """The sheets of one well. Without `core` sheets, core is looked for beside the logs, if `with_core`."""

    reading: Reading
    logs: Sequence[Sheet]
    core: Sequence[Sheet] = ()
    needs_depth_unit: bool = True
    with_core: bool = True


def assemble(deliveries: Sequence[Delivery]) -> list[tuple[Well, bool]]:
    """Each well with its core unshifted, and whether that core is still in driller's depth."""
    indexed = [
        [log_depths(sheet, d.reading, need_unit=d.needs_depth_unit) for sheet in d.logs] for d in deliveries
    ]
    offers = [_offers(d, logs) for d, logs in zip(deliveries, indexed, strict=True)]
    choices = iter(choose([offer for of_well in offers for offer in of_well]))
    return [
        _well(delivery, logs, [(offer, next(choices)) for offer in of_well])
        for delivery, logs, of_well in zip(deliveries, indexed, offers, strict=True)
    ]


def _offers(delivery: Delivery, logs: Sequence[tuple[Sheet, np.ndarray, str]]) -> list[Offer]:
    reading, sheets = delivery.reading, delivery.core or [sheet for sheet, *_ in logs]
    if not delivery.with_core:
        return [{target: [] for target in TARGETS} for _ in sheets]
    offers = []
    for i, sheet in enumerate(sheets):
        # A named column must be in one of the well's sheets, not in each.
        absent = [
            key
            for key, header in reading.columns.items()
            if key in TARGETS and not sheet.find(header) and any(s.find(header) for s in sheets)
        ]
        here = replace(reading, columns={key: h for key, h in reading.columns.items() if key not in absent})
        offer = offer_of(sheet, here, None if delivery.core else logs[i][1] * METRES[logs[i][2]])
        offers.append({target: [] if target in absent else rivals for target, rivals in offer.items()})
    return offers


def _well(
    delivery: Delivery, logs: Sequence[tuple[Sheet, np.ndarray, str]], chosen: Sequence[tuple[Offer, Choice]]
) -> tuple[Well, bool]:
    reading = delivery.reading
    for sheet in (*delivery.logs, *delivery.core):
        reading.notes.extend(sheet.notes)
        _doubt_encoding(sheet, reading)
    for name, header in reading.curves.items():
        if name != "depth" and not any(sheet.find(header) for sheet, *_ in logs):
            logs[0][0].named(header)
    parts, cores = [], []
    for i, (sheet, file_depth, unit) in enumerate(logs):
        offer, choice = ({}, {}) if delivery.core else chosen[i]
        measured = _measured_on_core(sheet, offer) if choice else []
        part = read_logs(sheet, file_depth, unit, reading, {header for header, _ in measured})
        parts.append(replace(part, core_columns=tuple(name for names in measured for name in names)))
        if choice:
            announce(sheet, offer, choice, reading)
            _doubt_plain_names(sheet, choice, part.depth, reading)
            point_out_unused(sheet, choice, reading, among_logs=True)
            cores.append(read_core(sheet, choice, file_depth, unit, reading, among_logs=True))
    if (len(parts) > 1 or delivery.core) and (bare := [p for p in parts if np.isnan(p.depth).any()]):
        raise InputError(
            f"{bare[0].origin} has no depth column, so it cannot be joined to the other files of well "
            f'{reading.well}. Name it in the study file: curves = {{ depth = "..." }}.'
        )
    well = with_logged_survey(merge_logs(parts, reading.notes), logs, reading)
    in_drillers_depth = False
    for sheet, (offer, choice) in zip(delivery.core, chosen, strict=False):
        if not choice:
            if has_further_target(sheet, reading) and (
                reading.declared or any(c for _, c in chosen) or FURTHER_TARGETS.keys() & reading.columns
            ):
                continue
            keys = ", ".join(f'{target} = "..."' for target in TARGETS)
            raise InputError(
                f"{sheet.origin} has no {' or '.join(TARGETS)} column among {listed(sheet.columns)}. Name "
                f"them in the study file: columns = {{ {keys} }}."
            )
        announce(sheet, offer, choice, reading)
        point_out_unused(sheet, choice, reading, among_logs=False)
        depth, unit, is_log_depth = core_depths(sheet, reading, well.depth)
        in_drillers_depth |= not is_log_depth
        cores.append(read_core(sheet, choice, depth, unit, reading, among_logs=False))
    core = _one_core(cores, len(parts), reading)
    if core is not None:
        core = without_excluded(core, reading)
        if ZONE in core.labels:
            well = replace(well, named_labels=(*well.named_labels, ZONE))
    sources: Sequence[Source] = [(sheet, None, "") for sheet in delivery.core] or logs
    further = further_cores(sources, reading, well.depth) if delivery.with_core else {}
    return replace(well, core=core, further=further), in_drillers_depth


def _doubt_encoding(sheet: Sheet, reading: Reading) -> None:
    names = (sheet.well, *(column.header for column in sheet.columns), *sheet.identity.values())
    if name := next(filter(is_garbled, names), None):
        reading.warn(
            f'"{name}" in {short(sheet.origin)} looks garbled. Save the file as UTF-8, or state its encoding '
            'in a study file, as in encoding = "windows-1251" for Cyrillic.'
        )


def _one_core(cores: Sequence[Core], log_sheets: int, reading: Reading) -> Core | None:
    if not any(len(core) for core in cores):
        return None
    core = join_cores(cores, reading)
    if core.row is None and (repeats := len(core) - len(np.unique(core.depth))):
        reading.tell(f"{repeats} plugs share their depth with another; each different value is kept.")
    return replace(core, row=None) if log_sheets > 1 else core


def _measured_on_core(sheet: Sheet, offer: Offer) -> list[tuple[str, str]]:
    """The header and the name of each column that an uncored well could not have."""
    offered = {column.header for rivals in offer.values() for _, column in rivals}
    return [
        (column.header, column.name)
        for column in sheet.columns
        if column.header in offered
        or is_core_property(column.name)
        or (
            (measure := measure_of(column.name, column.unit, column.description))
            and (measure.from_core or measure.direction)
            and measure.clear
        )
    ]


def _doubt_plain_names(sheet: Sheet, choice: Choice, depth: np.ndarray, reading: Reading) -> None:
    for measure, column in choice.values():
        is_dense = np.isfinite(column.values).mean() > 0.5
        if not measure.from_core and is_dense and (sheet.is_log or runs_like_a_log(sheet, column, depth)):
            reading.warn(
                f'"{column.header}" in {short(sheet.origin)} is taken as core {measure.target}, but it is '
                "as continuous as a log. If it is an interpretation, scores against it say nothing about "
                "core."
            )


def mixed_bases(wells: Sequence[Well], targets: Iterable[str] = TARGETS) -> list[Note]:
    """A warning for each target that the wells measured in ways that they state to be different."""
    notes = []
    for target in targets:
        wells_on: dict[str, list[str]] = {}
        for well in wells:
            if well.core is not None and target in well.core.basis:
                wells_on.setdefault(well.core.basis[target], []).append(well.name)
        if len(wells_on) > 1:
            found = "; ".join(f"{basis} in {', '.join(names)}" for basis, names in wells_on.items())
            text = (
                f"The wells' {target} is not on one stated basis ({found}). Choose columns that agree, or "
                "state the basis in the study file."
            )
            notes.append(Note("warning", "", text))
    return notes
