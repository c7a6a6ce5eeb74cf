"""The page that `predict` writes beside its curves."""

from itertools import count
from pathlib import Path

import numpy as np

from bayes_petro.apply.curve_files import Destination
from bayes_petro.apply.input_wells import InputWell, InputWells
from bayes_petro.apply.opened_model import model_notes
from bayes_petro.apply.predictions import Predictions
from bayes_petro.apply.uncored import uncored_zones
from bayes_petro.errors import InputError
from bayes_petro.io.writers.curves import OutputCurve
from bayes_petro.io.writers.outputs import Outputs
from bayes_petro.model.cored_formations import CoredFormations
from bayes_petro.model.field_model import FieldModel
from bayes_petro.report.merging import merged_warnings
from bayes_petro.report.page.html import Bullets, Page, Section, Table, write_page
from bayes_petro.report.tracks.applied import applied_logs
from bayes_petro.report.tracks.viewer import LogViewer
from bayes_petro.report.tracks.well_logs import median_net
from bayes_petro.wells.marks import HeldWell


class PredictedPage:
    """NAME_logs.html beside one file of curves, or logs.html in a folder. Making this checks that file."""

    def __init__(
        self,
        model: FieldModel,
        cored: CoredFormations,
        destination: Destination,
        wells: InputWells,
        *,
        force: bool,
    ) -> None:
        out = destination.out
        folder, self._stem = out if destination.is_folder else out.parent, destination.page_stem
        self._outputs = Outputs("predict", folder, [f"{self._stem}.html"], wells.inputs, force=force)
        self._model, self._header, self._viewer = model, destination.header, LogViewer()
        self._cored, self._held = cored, list[HeldWell]()

    def add(self, each: InputWell, curves: list[OutputCurve]) -> None:
        values, targets = {curve.name: curve.values for curve in curves}, self._model.targets
        quantiles = {
            target.name: np.column_stack([values[f"{target.mnemonic}_Q{level}"] for level in (10, 50, 90)])
            for target in targets
        }
        net, meaning = median_net({target: quantiles[target.name][:, 1] for target in targets})
        self._viewer.add(
            applied_logs(
                self._model,
                each,
                quantiles,
                uncored=uncored_zones(self._cored, each),
                net=net,
                net_meaning=meaning,
            )
        )
        self._held.append(each.held)

    def write(self, found: Predictions) -> Path:
        name = self._free_name()
        with self._outputs.writing({name: self._held}) as scratch:
            write_page(self._page(found), scratch / name)
        return self._outputs.folder / name

    def _free_name(self) -> str:
        """A folder may be filled over several runs, so a page that holds other wells is left standing."""
        names = (f"{self._stem}{f'_{number}' * (number > 1)}.html" for number in count(1))
        return next(filter(self._may_replace, names))

    def _may_replace(self, name: str) -> bool:
        try:
            self._outputs.check({name: self._held})
        except InputError:
            return False
        return True

    def _page(self, found: Predictions) -> Page:
        on_model = model_notes(self._model)
        doubts = merged_warnings([note for note in found.notes if note not in on_model])
        doubts += [f"Skipped {failure.label}: {failure.message}" for failure in found.failures]
        wells = found.flag_shares().assign(file=[Path(file).name for file in found.wells["file"]])
        shares = dict.fromkeys(wells.select_dtypes(float), ".0%")
        return Page(
            "Predicted logs",
            warnings=merged_warnings(on_model),
            sections=[
                Section("Logs", [self._viewer]),
                Section("Wells", [Table(wells, "The share of each well's depths under each flag.", shares)]),
                Section("What to check", [Bullets(doubts)] if doubts else []),
                Section("Model", [Bullets([f"{label}: {text}" for label, text in self._header.items()])]),
            ],
        )
