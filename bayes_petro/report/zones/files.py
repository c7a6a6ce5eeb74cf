"""The files of one run of `zones`, which are written together or not at all."""

import shutil
import tempfile
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from bayes_petro.apply.input_wells import InputWells
from bayes_petro.apply.zone_rules import NetRules
from bayes_petro.apply.zone_table import DrawnWell, ZoneTables
from bayes_petro.errors import InputError
from bayes_petro.io.writers.atomic import explaining_failure
from bayes_petro.io.writers.csv_file import append_csv, write_csv
from bayes_petro.io.writers.curves import DIGITS, rounded
from bayes_petro.io.writers.outputs import Outputs
from bayes_petro.model.field_model import FieldModel
from bayes_petro.report.merging import merged_warnings
from bayes_petro.report.page.html import write_page
from bayes_petro.report.tracks.viewer import LogViewer
from bayes_petro.report.zones.page import zone_logs, zone_page
from bayes_petro.report.zones.workbook import write_zone_workbook
from bayes_petro.wells.marks import HeldWell
from bayes_petro.wells.well import Note


class ZoneFiles:
    """Making this checks the files. `add` each well, then `write`.

    Attributes:
        paths: by kind: "wells", "field", "workbook", and any "page", "draws" and "field draws".
    """

    def __init__(
        self,
        out: Path,
        model: FieldModel,
        rules: NetRules,
        wells: InputWells,
        *,
        report: bool,
        draws: bool,
        force: bool,
    ) -> None:
        if out.suffix.lower() != ".csv":
            raise InputError(
                f"Cannot write the zone table to {out}. Give --out a file name that ends in .csv."
            )
        always = {"wells": out.suffix, "field": "_field.csv", "workbook": ".xlsx"}
        optional = {"page": ".html", "draws": "_draws.csv", "field draws": "_field_draws.csv"}
        asked = {kind: end for kind, end in optional.items() if (report if kind == "page" else draws)}
        self.paths = {kind: out.with_name(out.stem + end) for kind, end in (always | asked).items()}
        self._names = [path.name for path in self.paths.values()]
        others = [out.stem + end for end in optional.values()]
        self._outputs = Outputs("zones", out.parent, self._names, wells.inputs, force=force, optional=others)
        self._model, self._rules, self._wells = model, rules, wells
        self._viewer: LogViewer | None = None
        self._draws = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._draws.close)

    def check(self, held: Sequence[HeldWell]) -> None:
        self._outputs.check({self._names[0]: held})

    def add(self, well: DrawnWell) -> None:
        with explaining_failure(Path(tempfile.gettempdir())):
            if "page" in self.paths:
                self._viewer = self._viewer or LogViewer(well.depth_unit)
                self._viewer.add(zone_logs(self._model, self._rules, well))
            if "draws" in self.paths:
                append_csv(_short(well.draws()), self._draws)

    def write(self, tables: ZoneTables, about: Mapping[str, str], on_model: Sequence[Note]) -> None:
        """`about` says how the figures were made."""
        self.check(tables.held)
        warnings, doubts = merged_warnings(on_model), merged_warnings(self._wells.notes)
        doubts += [f"Skipped {failure.label}: {failure.message}" for failure in self._wells.failures]
        wells, field, targets = _short(tables.wells), _short(tables.field), self._model.targets
        with self._outputs.writing(dict.fromkeys(self._names, tables.held)) as scratch:
            path = {kind: scratch / each.name for kind, each in self.paths.items()}
            write_csv(wells, path["wells"])
            write_csv(field, path["field"])
            write_zone_workbook(wells, field, targets, about, warnings + doubts, path["workbook"])
            if "draws" in path:
                write_csv(_short(tables.field_draws), path["field draws"])
                self._draws.seek(0)
                with path["draws"].open("wb") as file:
                    shutil.copyfileobj(self._draws, file)
            if self._viewer:
                page = zone_page(wells, field, targets, self._viewer, about, warnings=warnings, doubts=doubts)
                write_page(page, path["page"])


def _short(table: pd.DataFrame) -> pd.DataFrame:
    figures = table.select_dtypes(float).drop(columns=["top", "base"], errors="ignore")
    short = {name: rounded(values.to_numpy(), DIGITS) for name, values in figures.items()}
    return pd.DataFrame({name: short.get(name, values) for name, values in table.items()})
