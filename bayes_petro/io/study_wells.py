"""Load the wells that a study file names, and apply what it says about them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from bayes_petro.errors import InputError
from bayes_petro.io.formats.read import is_file_name, read_sheets
from bayes_petro.io.meaning.assemble import Delivery, assemble
from bayes_petro.io.meaning.columns import Exclusion, Reading, numbers
from bayes_petro.io.meaning.survey import with_survey
from bayes_petro.io.meaning.well_column import split_by_well
from bayes_petro.io.study_file import WellEntry, read_study_file
from bayes_petro.io.study_further import settle_further, within_range
from bayes_petro.io.study_overrules import with_overrules
from bayes_petro.io.study_sheets import StudySheets
from bayes_petro.io.study_surveys import StudySurveys
from bayes_petro.io.tops_file import TopsFile
from bayes_petro.targets import TARGETS
from bayes_petro.wells.conditioning import (
    correct_for_stress,
    exclude_bad_hole,
    normalise_gr,
    remove_sp_baseline,
)
from bayes_petro.wells.geology import intervals_between
from bayes_petro.wells.labels import ZONE_COLUMNS, Intervals, find_label, label_key
from bayes_petro.wells.matching import match_core
from bayes_petro.wells.names import match_well, well_key
from bayes_petro.wells.plugs import ZONE
from bayes_petro.wells.well import Note, Well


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
        reading = replace(_reading(entry, detection_limit, notes), declared=study.declared())
        logs = sheets.logs(entry, reading.curves.pop("well", None))
        core = sheets.core(entry, logs, reading) if with_core else []
        deliveries.append(Delivery(reading, logs, core, with_core=with_core))
    shifts = _read_shifts(locate(study.shifts), entries) if study.shifts else {}

    @cache
    def tops_in(name: str, unit: str | None, encoding: str | None, label: str, **columns: str) -> TopsFile:
        return TopsFile.read(locate(name), unit, columns, wells=sheets.names, encoding=encoding, label=label)

    surveys = StudySurveys(entries, locate)
    wells = []
    for entry, (well, in_drillers_depth) in zip(wanted, assemble(deliveries), strict=True):
        well = _condition(well, entry, notes)
        well = replace(well, alias=entry.alias, datum_elevation=entry.datum_elevation_m)
        if entry.survey:
            well = with_survey(well, surveys.of(entry), _reading(entry, None, notes))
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
        well = settle_further(well, entry, given) if with_core else well
        if well.core is not None:
            well = replace(well, core=within_range(well.core, entry))
        if entry.tops:
            tops = tops_in(entry.tops, entry.units.get("tops"), entry.encoding, "", **entry.tops_columns)
            tops.check_wells(sum(other.tops == entry.tops for other in entries))
            well = tops.attach(well, [], notes, 'Give its name there as alias = "...".')
        for label, name in entry.labels.items():
            source = None
            if is_file_name(name):
                intervals = tops_in(name, entry.units.get("labels"), entry.encoding, label)
                intervals.check_wells(sum(name in other.labels.values() for other in entries))
                source = intervals_between(intervals.of(well, []), well.depth.max())
            well = _with_label(well, label_key(label), name, source)
        wells.append(well)
    try:
        return with_overrules(wells, wanted, study)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _with_label(well: Well, label: str, name: str, intervals: Intervals | None) -> Well:
    """With the label named, from its file's `intervals` or else from any curve or column of that `name`."""
    key = find_label(name, well.label_names())
    label = ZONE if label.upper() in ZONE_COLUMNS and key in (None, ZONE) else label
    well = replace(well, named_labels=(*well.named_labels, label))
    if source := intervals or well.labels.get(key or ""):
        return replace(well, labels=well.labels | {label: source})
    if key and well.core is not None:
        return replace(
            well, core=replace(well.core, labels=well.core.labels | {label: well.core.labels[key]})
        )
    return well


def _reading(entry: WellEntry, detection_limit: float | None, notes: list[Note]) -> Reading:
    curves, units = dict(entry.curves), dict(entry.units)
    if not entry.core:  # one file holds both, so what is said of the core's depth is said of the logs'
        curves = {key: entry.columns[key] for key in ("depth", "well") if key in entry.columns} | curves
        units = ({"log_depth": units["depth"]} if "depth" in units else {}) | units
    limit = detection_limit or entry.detection_limit
    matrix = entry.neutron_matrix or ""
    exclude = tuple(Exclusion(*e.depth, e.target) for e in entry.exclude if e.target in (None, *TARGETS))
    return Reading(entry.name, notes, entry.columns, curves, units, limit, matrix, entry.basis, exclude)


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
