"""Load the wells that a study file names, and apply what it says about them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from bayes_petro.errors import InputError
from bayes_petro.io.formats.read import read_sheets
from bayes_petro.io.meaning.assemble import Delivery, assemble
from bayes_petro.io.meaning.columns import Reading, numbers
from bayes_petro.io.meaning.tops import ANY_WELL, read_tops, tops_of
from bayes_petro.io.meaning.well_column import split_by_well
from bayes_petro.io.study_file import WellEntry, read_study_file
from bayes_petro.io.study_sheets import StudySheets
from bayes_petro.wells.conditioning import (
    correct_for_stress,
    exclude_bad_hole,
    normalise_gr,
    remove_sp_baseline,
)
from bayes_petro.wells.matching import match_core
from bayes_petro.wells.names import match_well, well_key
from bayes_petro.wells.well import Note, Top, Well


def read_study(
    path: Path,
    detection_limit: float | None,
    notes: list[Note],
    files: list[Path],
    only: str | None = None,
    *,
    with_core: bool = False,
) -> list[Well]:
    """The study's wells, or `only` one. Notes are added to `notes`, and each file that is read to `files`.

    Wells to predict need no core, so its faults neither warn of them nor stop them.
    """
    study = read_study_file(path)
    entries = study.wells()
    if len({well_key(entry.name) for entry in entries}) < len(entries):
        raise InputError(f"{path}: two [[well]] tables have the same name. Merge them, or rename one.")

    def locate(name: str) -> Path:
        file = path.parent / Path(name.replace("\\", "/")).expanduser()
        if not file.is_file():
            raise InputError(
                f'{path} names "{name}", but there is no file {file}. Paths are relative to the study file.'
            )
        files.append(file)
        return file

    sheets = StudySheets(entries, locate)
    deliveries, wanted = [], [entry for entry in entries if only in (None, entry.name)]
    for entry in wanted:
        reading = _reading(entry, detection_limit, notes)
        logs = sheets.logs(entry, reading.curves.pop("well", None))
        core = sheets.core(entry, logs, reading) if with_core else []
        deliveries.append(Delivery(reading, logs, core, with_core=with_core))
    shifts = _read_shifts(locate(study.shifts), entries) if study.shifts else {}

    @cache
    def tops_in(
        name: str, unit: str | None, encoding: str | None, **columns: str
    ) -> dict[str, tuple[Top, ...]]:
        return read_tops(locate(name), unit=unit, columns=columns, wells=sheets.names, encoding=encoding)

    wells = []
    for entry, (well, in_drillers_depth) in zip(wanted, assemble(deliveries), strict=True):
        well = _condition(well, entry, notes)
        given = shifts.get(entry.name) if entry.shift_m is None else entry.shift_m
        automatic = in_drillers_depth if entry.match is None else entry.match
        if well.core is not None and (automatic or given is not None):
            try:
                well = match_core(well, notes, given=given, automatic=automatic, max_shift=entry.max_shift_m)
            except InputError as error:
                raise InputError(f"{path}: {error}") from None
        elif entry.core and with_core:
            text = "The core is taken to be at log depth already, and is not shifted."
            notes.append(Note("info", well.name, text))
        if entry.depth_range_m and (plugs := well.core) is not None:
            outside = (plugs.depth < entry.depth_range_m[0]) | (plugs.depth > entry.depth_range_m[1])
            well = replace(well, core=plugs.drop(outside, "outside the study file's depth range"))
        if entry.tops:
            tops = tops_in(entry.tops, entry.units.get("tops"), entry.encoding, **entry.tops_columns)
            if ANY_WELL in tops and sum(other.tops == entry.tops for other in entries) > 1:
                raise InputError(
                    f"{path}: {entry.tops} has no well column, so it can serve one well only. Add a WELL "
                    "column."
                )
            well = _with_tops(well, entry, tops, notes)
        wells.append(well)
    return wells


def _with_tops(well: Well, entry: WellEntry, tops: dict[str, tuple[Top, ...]], notes: list[Note]) -> Well:
    in_header = (well.identity.get(item, "") for item in ("WBN", "WELL", "UWI"))
    found = tops_of(tops, entry.name, entry.alias, *in_header)
    if not found:
        text = f"{entry.tops} has no tops for it, only for {', '.join(tops)}."
        notes.append(Note("warning", well.name, f'{text} Give its name there as alias = "...".'))
    return replace(well, tops=found)


def _reading(entry: WellEntry, detection_limit: float | None, notes: list[Note]) -> Reading:
    curves, units = dict(entry.curves), dict(entry.units)
    if not entry.core:  # one file holds both, so what is said of the core's depth is said of the logs'
        curves = {key: entry.columns[key] for key in ("depth", "well") if key in entry.columns} | curves
        units = ({"log_depth": units["depth"]} if "depth" in units else {}) | units
    limit = detection_limit or entry.detection_limit
    return Reading(
        entry.name, notes, entry.columns, curves, units, limit, entry.neutron_matrix or "", entry.basis
    )


def _condition(well: Well, entry: WellEntry, notes: list[Note]) -> Well:
    if hole := entry.bad_hole:
        well = exclude_bad_hole(
            well, notes, washout=hole.washout_in, bit_size=hole.bit_size_in, drho=hole.drho
        )
    if entry.normalise_gr:
        well = normalise_gr(well, notes, *entry.normalise_gr)
    if entry.sp_baseline_m:
        well = remove_sp_baseline(well, notes, entry.sp_baseline_m)
    if well.core is not None and entry.basis:
        basis = {target: entry.basis.get(target, found) for target, found in well.core.basis.items()}
        well = replace(well, core=replace(well.core, basis=basis))
    if stress := entry.stress:
        well = correct_for_stress(well, notes, **stress.model_dump())
    return well


def _read_shifts(path: Path, entries: Sequence[WellEntry]) -> dict[str, dict[str, float]]:
    """Each well's shifts by run, from a table such as `match` writes."""
    shifts: dict[str, dict[str, float]] = {}
    for sheet in split_by_well(read_sheets(path)[0], "well"):
        # A CSV file of ours guards a name that starts with = or - from spreadsheets with an apostrophe.
        name = match_well(sheet.well.removeprefix("'"), [entry.name for entry in entries])
        if name is None:
            raise InputError(
                f"{path} has shifts for well {sheet.well}, which the study does not have. Correct or delete "
                "its rows."
            )
        by_run = zip(sheet.named("core").labels(), numbers(sheet, sheet.named("shift_m")), strict=True)
        shifts[name] = {run: float(shift) for run, shift in by_run if np.isfinite(shift)}
    return shifts
