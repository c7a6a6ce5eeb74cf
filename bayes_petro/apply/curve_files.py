"""The table and the files that hold predicted curves, from any kind of model."""

import re
import unicodedata
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd

from bayes_petro.apply.input_wells import InputWell, InputWells
from bayes_petro.errors import InputError
from bayes_petro.execution.provenance import run_record
from bayes_petro.io.writers.atomic import refuse_overwriting
from bayes_petro.io.writers.csv_file import write_csv
from bayes_petro.io.writers.curves import DIGITS, OutputCurve, rounded, write_curves
from bayes_petro.io.writers.out_paths import check_folder
from bayes_petro.model.spec import check_choice

_FORMATS = ("las", "csv")
_NO_FOLDERS = {".txt", ".tsv", ".xls", ".xlsx", ".parquet", ".json", ".dlis", ".nc", ".toml"}
_LONGEST_STEM = 60  # letters, of up to four bytes each


def curve_table(wells: Sequence[tuple[InputWell, list[OutputCurve]]], *, short: bool = False) -> pd.DataFrame:
    """DEPT and the curves; for several wells, then WELL, DEPT_UNIT and TIED_TO. `short` rounds the curves."""
    columns = {"DEPT": np.concatenate([each.well.file_depth for each, _ in wells])}
    for same in zip(*(curves for _, curves in wells), strict=True):
        values = np.concatenate([curve.values for curve in same])
        columns[same[0].name] = rounded(values, DIGITS) if short else values
    table = pd.DataFrame(columns, copy=False)
    if len(wells) == 1:
        return table
    labels = pd.DataFrame(
        [(each.well.name, each.well.depth_unit, each.core_use.well) for each, _ in wells],
        columns=["WELL", "DEPT_UNIT", "TIED_TO"],
    )
    rows = np.repeat(labels.index, [len(each.flag) for each, _ in wells])
    return pd.concat([table, labels.take(rows).reset_index(drop=True)], axis=1)


def provenance(
    command: str, inputs: Sequence[str], units: Sequence[str], files: Sequence[Path]
) -> dict[str, str]:
    """What a LAS header says of any model, which is in `files` if it was read from one."""
    lines = {"Made by": f"bayes-petro {version('bayes-petro')} {command}"}
    for path, checksum in run_record({}, files)["inputs"].items():
        lines["Model"] = f"{Path(path).name}, SHA-256 {checksum}"
    logs = (f"{name} ({unit})" if unit else name for name, unit in zip(inputs, units, strict=True))
    return lines | {"Inputs": ", ".join(logs)}


class Destination:
    """`out` as one LAS file, one CSV file for any number of wells, or a folder with a file for each well.

    The names of a folder's files end in `ending`.
    """

    def __init__(
        self, out: Path, file_format: str | None, wells: InputWells, header: dict[str, str], ending: str
    ) -> None:
        self.out, self._wells, self._header, self._ending = out, wells, header, ending
        check_folder(out.parent)
        suffix = "" if out.is_dir() else out.suffix.lower()
        self.is_folder = suffix[1:] not in _FORMATS
        self._format = (file_format or ("las" if self.is_folder else suffix[1:])).lower()
        self._taken: set[str] = set()
        self._held: list[tuple[InputWell, list[OutputCurve]]] = []
        check_choice("format", self._format, _FORMATS)
        refuse_overwriting([out], wells.inputs)
        if self.is_folder and (suffix in _NO_FOLDERS or out.is_file()):
            raise InputError(
                f"Cannot write curves to {out}. Give --out a .las file, a .csv file or a folder."
            )
        if not self.is_folder and self._format != suffix[1:]:
            raise InputError(
                f"--format {self._format} contradicts --out {out}. It is for folders: leave it out."
            )
        self.check_wells(len(wells.sources))

    def check_wells(self, count: int) -> None:
        if count > 1 and not self.is_folder and self._format == "las":
            raise InputError(
                f"{self.out} can hold one well, and LOGS has more. Give --out a folder, for a LAS file each, "
                "or a .csv file; or pick one well with --well."
            )

    def add(self, each: InputWell, curves: list[OutputCurve]) -> Path:
        """Write a well to the folder, or hold it for the one file. Returns the file."""
        if not self.is_folder:
            self._held.append((each, curves))
            self.check_wells(len(self._held))
            return self.out
        path = self._free_path(each.stem)
        if path.exists():
            refuse_overwriting([path], self._wells.inputs)
        self._write(path, each, curves)
        return path

    def finish(self) -> None:
        if len(self._held) == 1:
            self._write(self.out, *self._held[0])
        elif self._held:
            write_csv(curve_table(self._held, short=True), self.out)

    def _write(self, path: Path, each: InputWell, curves: list[OutputCurve]) -> None:
        own = {"Logs": Path(each.well.origin).name or "a DataFrame", "Well treated as": str(each.core_use)}
        write_curves(path, each.well, curves, self._header | own)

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
        return self.out / f"{name}_{self._ending}.{self._format}"
