"""The wells that a model is applied to, read one file at a time and checked against its inputs."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from bayes_petro.apply.flags import Judged, has_value
from bayes_petro.apply.guessed_units import guesses
from bayes_petro.errors import Failure, InputError
from bayes_petro.io.formats.read import is_file_name
from bayes_petro.io.load import Data, load_wells, log_files, study_of
from bayes_petro.io.writers.own_files import is_result
from bayes_petro.wells.geology import Geology
from bayes_petro.wells.marks import HEADER_NAMES, HeldWell, held_well
from bayes_petro.wells.names import well_key
from bayes_petro.wells.neutron import for_model
from bayes_petro.wells.study import Study
from bayes_petro.wells.units import canonical_unit
from bayes_petro.wells.well import Note, Well


@dataclass(frozen=True)
class CoreUse:
    """The training well whose core is used; "" for a new well.

    `only` names the targets that the well has plugs of, if not all. `doubt` is for the user to check.
    """

    well: str = ""
    only: str | None = None
    doubt: str = ""

    def __str__(self) -> str:
        limit = f" ({self.only} only)" if self.only else ""
        return f"cored, tied to {self.well}{limit}" if self.well else "new"


class Surroundings(NamedTuple):
    """A whole well's depths (N,), logs (N, d) and geology, and the `rows` (n,) of it to be predicted."""

    depth: np.ndarray
    logs: np.ndarray
    geology: Geology
    rows: np.ndarray


@dataclass(frozen=True)
class InputWell:
    """A well to predict. `well` keeps its depths, identity, tops and core, and only the curves asked for.

    Attributes:
        raw_logs, logs, flag, extrapolated: as in Judged.
        names: what the well goes by: its name, then those in its header.
        stem: its file's name where the file holds no other well, else its own.
        held: how the record of an output knows it.
        guesses: the notes on units that were guessed in reading it.
        surroundings: for a model of core properties, once `placed_wells` has set them.
    """

    well: Well
    raw_logs: np.ndarray
    logs: np.ndarray
    flag: np.ndarray
    extrapolated: dict[str, np.ndarray]
    core_use: CoreUse
    names: tuple[str, ...]
    stem: str
    held: HeldWell
    guesses: list[Note]
    surroundings: Surroundings | None = None

    @property
    def usable(self) -> np.ndarray:
        return np.flatnonzero(has_value(self.flag))


class InputWells:
    """Iterate once, for each well that can be predicted. The others are in `failures` by the end.

    Args:
        judge: gives a well's inputs and flags, and adds its warnings to a list.
        well: a name for the one well of LOGS, or the one to take from a file of several.
        others: the run's other inputs, such as the tops. A folder may hold them beside the logs.
        tvd: a curve to keep as TVD.
        keep: other curves to keep, under these names, where a well has them.
        core_for: as `choose_core`, less its model. Without it every well is new.
        join: makes one study of the wells of all files, which are then held together.

    Attributes:
        inputs: every file that the run reads, which no output may replace.
        all_read: whether the last well has been yielded.
    """

    def __init__(
        self,
        judge: Callable[[Well, list[Note]], Judged],
        logs: Data,
        *,
        well: str | None,
        others: Sequence[Path],
        tvd: str | None = None,
        keep: Sequence[str] = (),
        core_for: Callable[..., CoreUse] | None = None,
        join: Callable[[Study], Study] | None = None,
    ) -> None:
        self._judge, self._well, self._core_for, self._tvd = judge, well, core_for, tvd
        self._keep = keep
        self.notes: list[Note] = []
        self.failures: list[Failure] = []
        self.inputs, self.all_read = list(others), False
        self.sources: list[Path | Study]
        if well is not None and not well.strip():
            raise InputError("--well is empty. Give the well's name, or leave the option out.")
        if isinstance(logs, pd.DataFrame | Study):
            study = study_of(logs)
            self.sources, self.inputs = [study], [*others, *study.files]
        else:
            files = _files([logs] if isinstance(logs, str | os.PathLike) else logs, others)
            self.sources = list(files)
            self.inputs += [*files, *(named for file in files for named in _named_in(file))]
        self._files = tuple(self.inputs[len(others) :])
        if join is not None:
            wells = tuple(each for source in self.sources for each in self._read(source))
            self.sources, self.notes = [join(Study(wells, notes=tuple(self.notes)))], []
        if well is not None and len(self.sources) > 1:
            raise InputError(f"--well names one well, but LOGS has {len(self.sources)} files. Give one file.")

    def fail(self, label: str, message: str) -> None:
        self.failures.append(Failure(label, message, bad_input=True))

    def __iter__(self) -> Iterator[InputWell]:
        for source in self.sources:
            stem = source.stem if isinstance(source, Path) and not _is_study(source) else ""
            earlier = len(self.notes)
            wells = self._read(source)
            guessed = guesses(self.notes[earlier:])
            if self._well is not None and self.failures:  # a readable well must not take another's name
                wells = [well for well in wells if well_key(well.name) == well_key(self._well)]
            alone = len(wells) == 1
            if self._well is not None and len(wells) > 1:
                wells = [Study(tuple(wells), self._files).well(self._well)]
            files = [source] if isinstance(source, Path) else self._files
            while wells:  # so that a well's other curves are freed before it is predicted
                name = (alone and self._well) or wells[0].name
                held = held_well(wells[0], files, name)
                own = [note for note in guessed if note.well in ("", wells[0].name)]
                try:
                    yield self._prepare(replace(wells.pop(0), name=name), stem if alone else "", held, own)
                except InputError as error:
                    self.fail(name, str(error))
        self.all_read = True

    def _read(self, source: Path | Study) -> list[Well]:
        try:
            study = source if isinstance(source, Study) else load_wells(source)
        except (InputError, OSError) as error:
            assert isinstance(source, Path)
            if _is_study(source):
                return self._read_apart(source)
            self.fail(str(source), str(error))
            return []
        self.notes += [note for note in study.notes if note.level == "warning"]
        return list(study.wells)

    def _read_apart(self, path: Path) -> list[Well]:
        """The readable wells of a study file that cannot be read whole."""
        from bayes_petro.io.study_file import read_study_file
        from bayes_petro.io.study_wells import read_study

        wells: list[Well] = []
        for entry in read_study_file(path).wells():
            notes: list[Note] = []
            try:
                wells += read_study(path, None, notes, [], only=entry.name)
            except (InputError, OSError) as error:
                self.fail(entry.name, str(error))
            self.notes += [note for note in notes if note.level == "warning"]
        return wells

    def _prepare(self, well: Well, stem: str, held: HeldWell, guessed: list[Note]) -> InputWell:
        judged = self._judge(well, self.notes)
        for rows in well.dropped:
            place = f"{Path(rows.file).name}, first on line {rows.lines[0]}"
            self._warn(well.name, f"{len(rows.lines)} row(s) are left out: {rows.reason} ({place}).")
        names = (well.name, *filter(None, map(well.identity.get, HEADER_NAMES)))
        core_use = self._core_for(names, well.depth, judged.raw_logs) if self._core_for else CoreUse()
        if core_use.doubt:
            self._warn(well.name, core_use.doubt)
        kept = (
            {"TVD": well.curve(self._tvd)}
            if self._tvd
            else {k: c for k, c in well.curves.items() if k == "TVD"}
        )
        kept |= {name: well.curve(name) for name in self._keep if well.find_curve(name)}
        bare = replace(well, curves=kept, trajectory=None if self._tvd else well.trajectory)
        return InputWell(bare, *judged, core_use, names, stem or well.name, held, guessed)

    def _warn(self, name: str, text: str) -> None:
        self.notes.append(Note("warning", name, text))


def input_readings(well: Well, names: Sequence[str], units: Sequence[str], notes: list[Note]) -> np.ndarray:
    """(n, d) logs, NaN where missing or impossible. Other units are refused, and unknown ones noted."""
    well, units = for_model(well, names, units, notes)
    logs = well.log_matrix(names)
    for name, wanted, readings in zip(names, units, logs.T, strict=True):
        found = well.curve(name).unit
        ours, theirs = (_plain_unit(unit) for unit in (wanted, found))
        if ours and theirs and ours != theirs:
            raise InputError(
                f'{well.origin}: {name} of well {well.name} is in "{found}", but the model takes it in '
                f'"{wanted}". Convert it, or load the well through a study file that prepares {name} as '
                "the training wells' study file does."
            )
        if ours != theirs:
            stated = f"{found or 'not stated'} here, and {wanted or 'not stated'} in the model"
            notes.append(
                Note("warning", well.name, f"The unit of {name} is {stated}. Check that the two agree.")
            )
        readings[~np.isfinite(readings) | ((readings <= 0) & (wanted == "ohm.m"))] = np.nan
    return logs


def _plain_unit(unit: str) -> str:
    known = canonical_unit(unit)
    return "".join(unit.split()).casefold() if known is None else known


def _is_study(path: Path) -> bool:
    return path.suffix.lower() == ".toml"


def _files(paths: Iterable[str | os.PathLike], others: Sequence[Path]) -> list[Path]:
    """The files named, and those in the folders but for the run's other inputs and our earlier results."""
    named, taken = [Path(path) for path in paths], {path.resolve() for path in others}
    files = [
        file for file in log_files(named) if file in named or not (file.resolve() in taken or is_result(file))
    ]
    if not files:
        raise InputError("No logs were given. Name log files, a folder of them, or a study file.")
    return files


def _named_in(path: Path) -> list[Path]:
    """The files that a study file names, whether or not they can be read."""
    if not _is_study(path):
        return []
    from bayes_petro.io.study_file import read_study_file

    study = read_study_file(path)
    names = [study.shifts]
    for each in study.wells():
        names += [*each.logs, *each.core, each.tops, each.survey, *filter(is_file_name, each.labels.values())]
    return [path.parent / Path(name.replace("\\", "/")).expanduser() for name in names if name]
