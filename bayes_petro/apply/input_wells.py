"""The wells that `predict` and `zones` work on, read one file at a time and checked against the model."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from bayes_petro.apply.cored_or_new import Tie, find_tie
from bayes_petro.apply.flags import MISSING, OUTSIDE, flags, outside, training_range
from bayes_petro.errors import InputError
from bayes_petro.execution.jobs import Failure
from bayes_petro.io.load import Data, load_wells, log_files, study_from_frame
from bayes_petro.model.field_model import FieldModel
from bayes_petro.wells.plugs import Samples
from bayes_petro.wells.study import Study
from bayes_petro.wells.units import canonical_unit
from bayes_petro.wells.well import Note, Well

_MOSTLY = 0.5


@dataclass(frozen=True)
class Subject:
    """A well to predict. `well` keeps its depths, identity and tops, and no curve but any TVD.

    Attributes:
        logs: (n, d) the model's inputs; NaN where missing or impossible. `flag` is (n,).
        names: what the well goes by: its name, then those in its header.
        stem: its file's name where the file holds no other well, else its own.
    """

    well: Well
    logs: np.ndarray
    flag: np.ndarray
    tie: Tie
    names: tuple[str, ...]
    stem: str

    @property
    def usable(self) -> np.ndarray:
        return np.flatnonzero(self.flag != MISSING)


def samples_of(model: FieldModel, parts: Sequence[tuple[Subject, np.ndarray]]) -> Samples:
    """These rows of these wells. A new well has no name, so that none is taken for a training well."""
    ties = np.array([subject.tie.well for subject, _ in parts], dtype=object)
    return Samples(
        np.repeat(ties, [len(rows) for _, rows in parts]),
        np.concatenate([subject.well.depth[rows] for subject, rows in parts]),
        np.concatenate([subject.logs[rows] for subject, rows in parts]),
        model.inputs,
        model.units,
    )


class Subjects:
    """Iterate once, for each well that can be predicted. The others are in `failures` by the end.

    Args:
        well: a name for the one well of LOGS, or the one to take from a file of several.
        new: tie no well to core.
        others: the run's other inputs, such as the tops. A folder may hold them beside the logs.
        tvd: a curve to keep.

    Attributes:
        inputs: every file that the run reads, which no output may replace.
    """

    def __init__(
        self,
        model: FieldModel,
        logs: Data,
        *,
        well: str | None,
        new: bool,
        others: Sequence[Path],
        tvd: str | None = None,
    ) -> None:
        self.model, self._well, self._new, self._tvd = model, well, new, tvd
        self._limits = training_range(model)
        self.notes: list[Note] = []
        self.failures: list[Failure] = []
        self.inputs = list(others)
        self.sources: list[Path | Study]
        if well is not None and not well.strip():
            raise InputError("--well is empty. Give the well's name, or leave the option out.")
        if isinstance(logs, pd.DataFrame | Study):
            study = study_from_frame(logs) if isinstance(logs, pd.DataFrame) else logs
            self.sources, self.inputs = [study], [*others, *study.files]
        else:
            files = _files([logs] if isinstance(logs, str | os.PathLike) else logs, others)
            self.sources = list(files)
            self.inputs += [*files, *(named for file in files for named in _named_in(file))]
        if well is not None and len(self.sources) > 1:
            raise InputError(f"--well names one well, but LOGS has {len(self.sources)} files. Give one file.")

    def fail(self, label: str, message: str) -> None:
        self.failures.append(Failure(label, message, bad_input=True))

    def __iter__(self) -> Iterator[Subject]:
        for source in self.sources:
            stem = source.stem if isinstance(source, Path) and not _is_study(source) else ""
            wells = self._read(source)
            alone = len(wells) == 1
            if self._well is not None and wells:
                wells = [
                    replace(wells[0], name=self._well) if alone else Study(tuple(wells)).well(self._well)
                ]
            while wells:  # so that a well's other curves are freed before it is predicted
                name = wells[0].name
                try:
                    yield self._subject(wells.pop(0), stem, alone)
                except InputError as error:
                    self.fail(name, str(error))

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
        if self._well is not None and self.failures:  # the one readable well must not take another's name
            wells = [well for well in wells if well.name == self._well]
        return wells

    def _subject(self, well: Well, stem: str, alone: bool) -> Subject:
        logs = self._inputs_of(well)
        flag = flags(logs, self._limits)
        self._doubt_logs(well.name, logs, flag)
        for rows in well.dropped:
            place = f"{Path(rows.file).name}, first on line {rows.lines[0]}"
            self._warn(well.name, f"{len(rows.lines)} row(s) are left out: {rows.reason} ({place}).")
        names = (well.name, *filter(None, map(well.identity.get, ("WBN", "WELL", "UWI", "API"))))
        tie = Tie()
        if not self._new:
            chosen = self._well is not None or well.name != stem or len(names) > 1
            tie = find_tie(self.model, names, well.depth, logs, chosen_name=chosen)
        if tie.doubt:
            self._warn(well.name, tie.doubt)
        kept = (
            {"TVD": well.curve(self._tvd)}
            if self._tvd
            else {k: c for k, c in well.curves.items() if k == "TVD"}
        )
        bare = replace(well, curves=kept, core=None)
        return Subject(bare, logs, flag, tie, names, stem if stem and alone else well.name)

    def _inputs_of(self, well: Well) -> np.ndarray:
        logs = well.log_matrix(self.model.inputs)
        for name, wanted, readings in zip(self.model.inputs, self.model.units, logs.T, strict=True):
            found = well.curve(name).unit
            ours, theirs = (_plain_unit(unit) for unit in (wanted, found))
            if ours and theirs and ours != theirs:
                raise InputError(
                    f'{well.origin}: {name} of well {well.name} is in "{found}", but the model was fitted to '
                    f'"{wanted}". Convert it, or load the well through a study file that prepares {name} as '
                    "the training wells' study file does."
                )
            if ours != theirs:
                units = f"{found or 'not stated'} here, and {wanted or 'not stated'} in the model"
                self._warn(well.name, f"The unit of {name} is {units}. Check that the two agree.")
            readings[~np.isfinite(readings) | ((readings <= 0) & (wanted == "ohm.m"))] = np.nan
        return logs

    def _doubt_logs(self, name: str, logs: np.ndarray, flag: np.ndarray) -> None:
        inputs, usable = np.array(self.model.inputs), flag != MISSING
        if not usable.any():
            empty = ", ".join(inputs[np.isnan(logs).all(axis=0)]) or "one input or another"
            self._warn(name, f"Nothing is predicted: {empty} is missing or impossible at every depth.")
        elif (share := (flag[usable] == OUTSIDE).mean()) > _MOSTLY:
            by_log = outside(logs, self._limits)[usable].mean(axis=0)
            worst = ", ".join(
                f"{inputs[i]} {by_log[i]:.0%}" for i in np.argsort(-by_log) if by_log[i] >= 0.05
            )
            self._warn(name, f"{share:.0%} of the predicted depths are outside the training range ({worst}).")

    def _warn(self, name: str, text: str) -> None:
        self.notes.append(Note("warning", name, text))


def _plain_unit(unit: str) -> str:
    known = canonical_unit(unit)
    return "".join(unit.split()).casefold() if known is None else known


def _is_study(path: Path) -> bool:
    return path.suffix.lower() == ".toml"


def _files(paths: Iterable[str | os.PathLike], others: Sequence[Path]) -> list[Path]:
    """The files named, and those in the folders but for the run's other inputs and our earlier results."""
    named, taken = [Path(path) for path in paths], {path.resolve() for path in others}
    files = [
        file
        for file in log_files(named)
        if file in named or not (file.resolve() in taken or _is_result(file))
    ]
    if not files:
        raise InputError("No logs were given. Name log files, a folder of them, or a study file.")
    return files


def _is_result(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            start = file.read(4096)
    except OSError:  # reading it as logs will say why
        return False
    marks = (b"DEPT,PHI_Q10,", b"DEPT,PERM_Q10,", b"well,zone,top,base,depth_unit,")
    return start.startswith(marks) or b"\nMade by: bayes-petro" in start


def _named_in(path: Path) -> list[Path]:
    """The files that a study file names, whether or not they can be read."""
    if not _is_study(path):
        return []
    from bayes_petro.io.study_file import read_study_file

    study = read_study_file(path)
    names = [study.shifts, *(name for each in study.wells() for name in (*each.logs, *each.core, each.tops))]
    return [path.parent / Path(name.replace("\\", "/")).expanduser() for name in names if name]
