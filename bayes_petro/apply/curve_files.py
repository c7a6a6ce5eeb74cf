"""The table and the files that hold predicted curves, from any kind of model."""

import re
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd

from bayes_petro.apply.depth_units import in_one_depth_unit
from bayes_petro.apply.guessed_units import header_lines
from bayes_petro.apply.input_wells import InputWell, InputWells
from bayes_petro.errors import InputError
from bayes_petro.execution.provenance import run_record
from bayes_petro.io.writers.csv_file import write_csv
from bayes_petro.io.writers.curves import DIGITS, OutputCurve, rounded, write_curves
from bayes_petro.io.writers.file_names import free_stem
from bayes_petro.io.writers.outputs import HeldWells, Outputs
from bayes_petro.model.spec import check_choice
from bayes_petro.wells.marks import HeldWell
from bayes_petro.wells.well import Note

type WellCurves = tuple[InputWell, list[OutputCurve]]

_FORMATS = ("las", "csv")
_NO_FOLDERS = {".txt", ".tsv", ".xls", ".xlsx", ".parquet", ".json", ".dlis", ".nc", ".toml"}


def curve_table(wells: Sequence[WellCurves], *, short: bool = False) -> pd.DataFrame:
    """DEPT and the curves; for several wells, then WELL, DEPT_UNIT and TIED_TO. `short` rounds the curves."""
    alike = list(in_one_depth_unit(each for each, _ in wells))
    columns = {"DEPT": np.concatenate([each.well.file_depth for each in alike])}
    for same in zip(*(curves for _, curves in wells), strict=True):
        values = np.concatenate([curve.values for curve in same])
        columns[same[0].name] = rounded(values, DIGITS) if short else values
    table = pd.DataFrame(columns, copy=False)
    if len(wells) == 1:
        return table
    labels = pd.DataFrame(
        [(each.well.name, each.well.depth_unit, each.core_use.well) for each in alike],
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

    The names of a folder's files end in `ending`. `guesses` are the model's `training_guesses`.
    """

    def __init__(
        self,
        command: str,
        out: Path,
        wells: InputWells,
        header: dict[str, str],
        *,
        guesses: Sequence[Note],
        ending: str,
        file_format: str | None,
        force: bool,
    ) -> None:
        self.out, self._wells, self.header, self._ending = out, wells, header, ending
        self._guesses = guesses
        suffix = "" if out.is_dir() else out.suffix.lower()
        self.is_folder = suffix[1:] not in _FORMATS
        self._format = (file_format or ("las" if self.is_folder else suffix[1:])).lower()
        self._taken: set[str] = set()
        self._names: dict[int, str] = {}  # of the files of a batch's wells, by their id()
        self._held: list[WellCurves] = []
        self._written: list[HeldWell] = []
        check_choice("format", self._format, _FORMATS)
        if self.is_folder and (suffix in _NO_FOLDERS or out.is_file()):
            raise InputError(
                f"Cannot write curves to {out}. Give --out a .las file, a .csv file or a folder."
            )
        if not self.is_folder and self._format != suffix[1:]:
            raise InputError(
                f"--format {self._format} contradicts --out {out}. It is for folders: leave it out."
            )
        folder, names = (out, []) if self.is_folder else (out.parent, [out.name])
        self._outputs = Outputs(command, folder, names, wells.inputs, force=force)
        self._check_count(len(wells.sources))

    def expect(self, batch: Sequence[InputWell]) -> None:
        """Refuse wells that may not be written, before they are predicted."""
        if self.is_folder:
            self._names = {
                id(each): f"{free_stem(each.stem, self._taken)}_{self._ending}.{self._format}"
                for each in batch
            }
            self._outputs.check({self._names[id(each)]: [each.held] for each in batch})
            return
        together = [*(each for each, _ in self._held), *batch]
        self._check_count(len(together))
        if self._wells.all_read:
            self._outputs.check({self.out.name: [each.held for each in together]})

    def add(self, predicted: Iterable[WellCurves]) -> Iterator[tuple[WellCurves, Path]]:
        """Write a batch to the folder, or hold them for the one file. Yields their files too."""
        if not self.is_folder:
            for found in predicted:
                self._held.append(found)
                yield found, self.out
            return
        written: dict[str, HeldWells] = {}
        with self._outputs.writing(written) as scratch:
            for each, curves in predicted:
                name = self._names[id(each)]
                try:
                    self._write(scratch / name, each, curves)
                except InputError as error:
                    self._wells.fail(each.well.name, str(error))
                    continue
                written[name] = [each.held]
                self._written.append(each.held)
                yield (each, curves), self.out / name

    def finish(self) -> None:
        if not self._held:
            return
        with self._outputs.writing({self.out.name: [each.held for each, _ in self._held]}) as scratch:
            if len(self._held) == 1:
                self._write(scratch / self.out.name, *self._held[0])
            else:
                write_csv(curve_table(self._held, short=True), scratch / self.out.name)

    @property
    def page_stem(self) -> str:
        """The name of the page that shows these curves, without any number or suffix."""
        return "logs" if self.is_folder else f"{self.out.stem}_logs"

    def retire_pages(self, current: Path | None) -> list[Note]:
        """Remove earlier pages whose curves have all been replaced, and warn of any other that is
        outdated.
        """
        pattern = re.compile(rf"{re.escape(self.page_stem)}(_\d+)?\.html")
        left = self._outputs.retire(
            lambda name: pattern.fullmatch(name) and self._outputs.folder / name != current,
            self._written if self.is_folder else None,
        )
        text = "still shows an earlier run's curves for a well that was predicted again."
        return [Note("warning", "", f"{self._outputs.folder / name} {text}") for name in left]

    def _check_count(self, count: int) -> None:
        if count > 1 and not self.is_folder and self._format == "las":
            raise InputError(
                f"{self.out} can hold one well, and LOGS has more. Give --out a folder, for a LAS file each, "
                "or a .csv file; or pick one well with --well."
            )

    def _write(self, path: Path, each: InputWell, curves: list[OutputCurve]) -> None:
        own = {"Logs": Path(each.well.origin).name or "a DataFrame", "Well treated as": str(each.core_use)}
        write_curves(
            path, each.well, curves, self.header | own | header_lines([*self._guesses, *each.guesses])
        )
