"""The curves that `predict` makes, and the files that hold them."""

import re
import unicodedata
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd

from bayes_petro.apply.batches import core_basis
from bayes_petro.apply.flags import FLAG_MEANING
from bayes_petro.apply.input_wells import Subject, Subjects
from bayes_petro.errors import InputError
from bayes_petro.execution.provenance import run_record
from bayes_petro.io.writers.atomic import refuse_overwriting
from bayes_petro.io.writers.csv_file import write_csv
from bayes_petro.io.writers.curves import DIGITS, OutputCurve, rounded, write_curves
from bayes_petro.model.field_model import FieldModel
from bayes_petro.model.spec import check_choice
from bayes_petro.targets import Target

LEVELS = (0.1, 0.5, 0.9)
_FORMATS = ("las", "csv")
_NO_FOLDERS = {".txt", ".tsv", ".xls", ".xlsx", ".parquet", ".json", ".dlis", ".nc", ".toml"}
_LONGEST_STEM = 60  # letters, of up to four bytes each


def summary_curves(target: Target, values: np.ndarray) -> list[OutputCurve]:
    """From (n, 4) quantiles and the mean, in v/v or mD."""
    meanings = {"Q10": "10% quantile (low)", "Q50": "median", "Q90": "90% quantile (high)", "MEAN": "mean"}
    return [
        OutputCurve(f"{target.mnemonic}_{suffix}", column, target.unit, f"{target.title}, {meaning}")
        for (suffix, meaning), column in zip(meanings.items(), values.T, strict=True)
        if target.logarithmic or suffix != "MEAN"
    ]


def realisation_curves(target: Target, values: np.ndarray) -> list[OutputCurve]:
    return [
        OutputCurve(
            f"{target.mnemonic}_R{number}", column, target.unit, f"{target.title}, realisation {number}"
        )
        for number, column in enumerate(values.T, 1)
    ]


def flag_curves(model: FieldModel, subject: Subject) -> list[OutputCurve]:
    curves = [OutputCurve("FLAG", subject.flag, "", FLAG_MEANING)]
    if not model.converged:  # a curve, because a CSV file has no header to say it in
        curves.append(
            OutputCurve("CONVERGED", np.zeros_like(subject.flag), "", "0, the fit did not converge")
        )
    return curves


def curve_table(wells: Sequence[tuple[Subject, list[OutputCurve]]], *, short: bool = False) -> pd.DataFrame:
    """DEPT and the curves; for several wells, then WELL, DEPT_UNIT and TIED_TO. `short` rounds the curves."""
    columns = {"DEPT": np.concatenate([subject.well.file_depth for subject, _ in wells])}
    for same in zip(*(curves for _, curves in wells), strict=True):
        values = np.concatenate([curve.values for curve in same])
        columns[same[0].name] = rounded(values, DIGITS) if short else values
    table = pd.DataFrame(columns, copy=False)
    if len(wells) == 1:
        return table
    labels = pd.DataFrame(
        [(subject.well.name, subject.well.depth_unit, subject.tie.well) for subject, _ in wells],
        columns=["WELL", "DEPT_UNIT", "TIED_TO"],
    )
    rows = np.repeat(labels.index, [len(subject.flag) for subject, _ in wells])
    return pd.concat([table, labels.take(rows).reset_index(drop=True)], axis=1)


def provenance(model: FieldModel, files: Sequence[Path]) -> dict[str, str]:
    """What a LAS header says of the model, which is in `files` if it was read from one."""
    lines = {"Made by": f"bayes-petro {version('bayes-petro')} predict"}
    for path, checksum in run_record({}, files)["inputs"].items():
        lines["Model"] = f"{Path(path).name}, SHA-256 {checksum}"
    inputs = (
        f"{name} ({unit})" if unit else name for name, unit in zip(model.inputs, model.units, strict=True)
    )
    lines["Inputs"] = ", ".join(inputs)
    for target, fitted in model.chosen.items():
        state = "converged" if fitted.converged else f"NOT CONVERGED. {fitted.estimate.problem}"
        plugs = f"{len(fitted.design.y)} plugs of {len(fitted.design.wells)} well(s)"
        lines[f"{target.capitalize()} fit"] = f"{fitted.name} by {fitted.method.upper()} on {plugs}, {state}"
        lines[f"{target.capitalize()} core basis"] = core_basis(model)[target]
    lines["Scale"] = "what a plug at that depth would measure, on the basis of the training core"
    return lines


class Destination:
    """`out` as one LAS file, one CSV file for any number of wells, or a folder with a file for each well."""

    def __init__(
        self, out: Path, file_format: str | None, subjects: Subjects, header: dict[str, str]
    ) -> None:
        self.out, self._subjects, self._header = out, subjects, header
        suffix = "" if out.is_dir() else out.suffix.lower()
        self.is_folder = suffix[1:] not in _FORMATS
        self._format = (file_format or ("las" if self.is_folder else suffix[1:])).lower()
        self._taken: set[str] = set()
        self._held: list[tuple[Subject, list[OutputCurve]]] = []
        check_choice("format", self._format, _FORMATS)
        refuse_overwriting([out], subjects.inputs)
        if self.is_folder and (suffix in _NO_FOLDERS or out.is_file()):
            raise InputError(
                f"Cannot write curves to {out}. Give --out a .las file, a .csv file or a folder."
            )
        if not self.is_folder and self._format != suffix[1:]:
            raise InputError(
                f"--format {self._format} contradicts --out {out}. It is for folders: leave it out."
            )
        self.check_wells(len(subjects.sources))

    def check_wells(self, count: int) -> None:
        if count > 1 and not self.is_folder and self._format == "las":
            raise InputError(
                f"{self.out} can hold one well, and LOGS has more. Give --out a folder, for a LAS file each, "
                "or a .csv file; or pick one well with --well."
            )

    def add(self, subject: Subject, curves: list[OutputCurve]) -> Path:
        """Write a well to the folder, or hold it for the one file. Returns the file."""
        if not self.is_folder:
            self._held.append((subject, curves))
            self.check_wells(len(self._held))
            return self.out
        path = self._free_path(subject.stem)
        if path.exists():
            refuse_overwriting([path], self._subjects.inputs)
        self._write(path, subject, curves)
        return path

    def finish(self) -> None:
        if len(self._held) == 1:
            self._write(self.out, *self._held[0])
        elif self._held:
            write_csv(curve_table(self._held, short=True), self.out)

    def _write(self, path: Path, subject: Subject, curves: list[OutputCurve]) -> None:
        own = {"Logs": Path(subject.well.origin).name or "a DataFrame", "Well treated as": str(subject.tie)}
        write_curves(path, subject.well, curves, self._header | own)

    def _free_path(self, stem: str) -> Path:
        """A plain name that no other well has, even where the file system ignores case."""
        plain = (
            re.sub(r"[^\w-]+", "_", unicodedata.normalize("NFKC", stem))[:_LONGEST_STEM].strip("_-") or "well"
        )
        name, number = plain, 1
        while name.casefold() in self._taken:
            number += 1
            name = f"{plain}_{number}"
        self._taken.add(name.casefold())
        return self.out / f"{name}_predicted.{self._format}"
