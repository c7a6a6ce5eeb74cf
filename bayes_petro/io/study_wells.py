"""Load the wells that a study file names, and apply what it says about them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from bayes_petro.errors import InputError
from bayes_petro.io.formats.read import clear_nulls, read_sheets, split_by_well
from bayes_petro.io.formats.sheet import Sheet
from bayes_petro.io.meaning.assemble import Delivery, assemble
from bayes_petro.io.meaning.columns import Reading, numbers
from bayes_petro.io.meaning.core import candidates
from bayes_petro.io.meaning.tops import ANY_WELL, read_tops, tops_of
from bayes_petro.io.study_file import WellEntry, read_study_file
from bayes_petro.targets import TARGETS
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

    @cache
    def parts(name: str, well_column: str | None) -> list[Sheet]:
        sheets = read_sheets(locate(name))
        named = [well_column if len(sheets) == 1 or s.find(well_column or "") else None for s in sheets]
        return [part for s, header in zip(sheets, named, strict=True) for part in split_by_well(s, header)]

    deliveries, wanted = [], [entry for entry in entries if only in (None, entry.name)]
    for entry in wanted:
        reading = _reading(entry, detection_limit, notes)
        logs = [s for name in entry.logs for s in _log_sheets(parts(name, reading.curves.get("well")), entry)]
        core = [
            s
            for name in (entry.core if with_core else ())
            for s in _core_sheets(parts(name, entry.columns.get("well")), entry, reading)
        ]
        reading.curves.pop("well", None)
        logs, core = ([clear_nulls(sheet, entry.null) for sheet in sheets] for sheets in (logs, core))
        deliveries.append(Delivery(reading, logs, core, with_core=with_core))
    shifts = _read_shifts(locate(study.shifts), entries) if study.shifts else {}
    tops_in = cache(lambda name, unit: read_tops(locate(name), unit=unit))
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
            tops = tops_in(entry.tops, entry.units.get("tops"))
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
    return Reading(entry.name, notes, entry.columns, curves, units, detection_limit or entry.detection_limit)


def _log_sheets(sheets: Sequence[Sheet], entry: WellEntry) -> list[Sheet]:
    if entry.sheet and not entry.core:
        sheets = _on_worksheet(sheets, entry.sheet)
    return _of_well(sheets, entry)


def _core_sheets(sheets: Sequence[Sheet], entry: WellEntry, reading: Reading) -> list[Sheet]:
    if entry.sheet:
        return _of_well(_on_worksheet(sheets, entry.sheet), entry)
    named = [entry.columns[target] for target in TARGETS if target in entry.columns]
    with_plugs = [
        sheet
        for sheet in sheets
        if all(map(sheet.find, named)) and any(candidates(sheet, reading, among_logs=False).values())
    ]
    return _of_well(with_plugs or sheets[:1], entry)


def _on_worksheet(sheets: Sequence[Sheet], title: str) -> list[Sheet]:
    found = [sheet for sheet in sheets if sheet.title.strip().casefold() == title.casefold()]
    if not found:
        titles = ", ".join(dict.fromkeys(f'"{sheet.title}"' for sheet in sheets))
        raise InputError(
            f'{sheets[0].origin}: the study file asks for sheet "{title}", but those with data are {titles}.'
        )
    return found


def _of_well(sheets: Sequence[Sheet], entry: WellEntry) -> list[Sheet]:
    """The sheets of a file that belong to a well: all if the file has one well, else those of its name."""
    names = list(dict.fromkeys(sheet.well or sheet.title for sheet in sheets))
    if len(names) > 1:
        found = match_well(entry.name, names) or match_well(entry.alias, names)
        if found is None:
            raise InputError(
                f"{sheets[0].origin}: the file holds {', '.join(names)}, and none is well {entry.name}. In "
                'the study file, give the well\'s name there as alias = "...", or its worksheet as '
                'sheet = "...".'
            )
        sheets = [sheet for sheet in sheets if (sheet.well or sheet.title) == found]
    if len(sheets) > 1 and not sheets[0].is_log:
        titles = ", ".join(f'"{sheet.title}"' for sheet in sheets)
        raise InputError(
            f'{sheets[0].origin}: well {entry.name} is on the sheets {titles}. Choose one with sheet = "...".'
        )
    return list(sheets)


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
