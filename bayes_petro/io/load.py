"""Load wells from whatever the user has: a study file, log files, tables or a DataFrame."""

import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd

from bayes_petro.errors import InputError
from bayes_petro.io.formats.headers import is_known
from bayes_petro.io.formats.read import clear_nulls, log_files, read_sheets
from bayes_petro.io.formats.sheet import Sheet
from bayes_petro.io.formats.tables import frame_sheet
from bayes_petro.io.meaning.assemble import Delivery, assemble, mixed_bases
from bayes_petro.io.meaning.columns import Reading, short
from bayes_petro.io.meaning.well_column import split_by_well
from bayes_petro.wells.copies import without_copies
from bayes_petro.wells.default_inputs import account_for_inputs
from bayes_petro.wells.names import well_key
from bayes_petro.wells.neutron import on_one_matrix
from bayes_petro.wells.study import Study
from bayes_petro.wells.well import Note, Well

__all__ = ["Data", "load_study", "load_wells", "log_files", "study_from_frame", "study_of"]

type Data = str | os.PathLike | Sequence[str | os.PathLike] | pd.DataFrame | Study


def study_of(data: Data, detection_limit: float | None = None) -> Study:
    """The study in a path, several paths or a DataFrame. A Study is returned as it is."""
    if isinstance(data, Study):
        return data
    if isinstance(data, pd.DataFrame):
        return study_from_frame(data, detection_limit=detection_limit)
    paths = [data] if isinstance(data, str | os.PathLike) else data
    return load_study([Path(path) for path in paths], detection_limit=detection_limit)


def load_study(paths: str | Path | Iterable[str | Path], *, detection_limit: float | None = None) -> Study:
    """Read DATA: study files, or tables and log files that hold logs and core together.

    Core that comes in its own file is depth-matched. Permeability at or below `detection_limit` (mD) is
    kept as censored; the argument overrides a study file's.
    """
    files = log_files([paths] if isinstance(paths, str | Path) else paths)
    if not files:
        raise InputError("No data were given. Name a study file, or tables or LAS files with logs and core.")
    return _load(files, detection_limit, with_core=True)


def load_wells(path: str | Path) -> Study:
    """Read one LOGS argument, but none of its core."""
    return _load(log_files([path]), None, with_core=False)


def study_from_frame(frame: pd.DataFrame, *, detection_limit: float | None = None) -> Study:
    """A study from a DataFrame with the columns of a joined table; units go in the names, as "DEPTH (m)"."""
    _check_limit(detection_limit)
    sheet = frame_sheet(frame, "the DataFrame", "well")
    if not len(sheet.lines):
        raise InputError("The DataFrame has no rows of numbers. Give it a row for each plug or depth.")
    notes: list[Note] = []
    wells = _loose_wells(split_by_well(clear_nulls(sheet)), notes, detection_limit, with_core=True)
    return _study(wells, [], notes)


def _load(files: Sequence[Path], detection_limit: float | None, *, with_core: bool) -> Study:
    _check_limit(detection_limit)
    notes: list[Note] = []
    wells: list[Well] = []
    read = list(files)
    loose = [file for file in files if file.suffix.lower() != ".toml"]
    for file in files:
        if file not in loose:
            from bayes_petro.io.study_wells import read_study  # pydantic is slow to import

            wells += read_study(file, detection_limit, notes, read, with_core=with_core)
    sheets = [part for file in loose for part in _well_sheets(file, notes)]
    wells += _loose_wells(sheets, notes, detection_limit, with_core=with_core)
    return _study(on_one_matrix(wells, notes) if with_core else wells, read, notes)


def _check_limit(limit: float | None) -> None:
    if limit is not None and not 0 < limit < math.inf:
        raise InputError(f"The detection limit is {limit:g}. Give a permeability above zero, in mD.")


def _well_sheets(path: Path, notes: list[Note]) -> list[Sheet]:
    sheets = read_sheets(path)
    if len(sheets) > 1 and not sheets[0].is_log:  # a workbook may have sheets of notes and summaries
        known = [
            sum(is_known(column.header) for column in sheet.columns if column.has_numbers())
            for sheet in sheets
        ]
        is_data = [count >= min(2, max(known)) and 2 * count > max(known) - 1 for count in known]
        for sheet in compress(sheets, np.logical_not(is_data)):
            text = f"{short(sheet.origin)} does not have the columns of a well's data and was skipped."
            notes.append(Note("warning", "", text))
        sheets = list(compress(sheets, is_data))
    if len(sheets) == 1:
        sheets = [replace(sheets[0], title=path.stem)]
    return [part for sheet in sheets for part in split_by_well(clear_nulls(sheet))]


def _loose_wells(
    sheets: Sequence[Sheet], notes: list[Note], detection_limit: float | None, *, with_core: bool
) -> list[Well]:
    """A well for each sheet, but the frames of one log file make one well."""
    groups: dict[tuple[str, str], list[Sheet]] = {}
    for sheet in sheets:
        groups.setdefault((sheet.origin, sheet.well or sheet.title), []).append(sheet)
    deliveries = []
    for (_, name), logs in groups.items():
        reading = Reading(name, notes, detection_limit=detection_limit)
        deliveries.append(Delivery(reading, logs, needs_depth_unit=not with_core, with_core=with_core))
    return [well for well, _ in assemble(deliveries)]


def _study(wells: Sequence[Well], files: Sequence[Path], notes: Sequence[Note]) -> Study:
    wells, notes = without_copies(wells, notes)
    named: dict[tuple[str, ...], Well] = {}
    for well in wells:
        other = named.get(well_key(well.name))
        if other is not None:
            if well.core is not None or other.core is not None:  # as two, it would be its own blind test
                raise InputError(
                    f"{other.origin} and {well.origin} both hold well {well.name}. In a study file, list "
                    "them under one [[well]] to merge them, or under two names if they are different wells."
                )
            while well_key(well.name) in named:
                well = replace(well, name=f"{well.name} ({well.origin})", namesake=well.namesake or well.name)
        named[well_key(well.name)] = well
    wells = list(named.values())
    lost = account_for_inputs(wells)
    all_notes = _gathered([*notes, *mixed_bases(wells), *lost], len(wells))
    return Study(tuple(wells), tuple(dict.fromkeys(files)), all_notes)


def _gathered(notes: Sequence[Note], wells: int) -> tuple[Note, ...]:
    """The notes, with one that every well has said once."""
    holders: dict[str, set[str]] = {}
    for note in notes:
        holders.setdefault(note.text, set()).add(note.well)
    return tuple(
        dict.fromkeys(replace(n, well="") if 1 < len(holders[n.text]) == wells else n for n in notes)
    )
