"""Gather each well's predicted curves into files and one result, for any kind of model."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import repeat
from pathlib import Path
from typing import Any

import pandas as pd

from bayes_petro.apply.batches import report_failures
from bayes_petro.apply.curve_files import Destination, WellCurves, curve_table
from bayes_petro.apply.flags import EDGE, FEWER_LOGS, TOO_FEW, UNLIKE
from bayes_petro.apply.input_wells import InputWell, InputWells
from bayes_petro.errors import Failure
from bayes_petro.io.writers.curves import OutputCurve
from bayes_petro.wells.well import Note

_TITLES = {
    "well": "well",
    "treated_as": "treated as",
    "depths": "depths",
    "outside": "edge (1)",
    "missing": "too few logs (2)",
    "fewer_logs": "fewer logs (3)",
    "unlike": "unlike core (4)",
    "uncored": "in uncored zones",
}


@dataclass(frozen=True)
class Predictions:
    """What `predict` or `predict_t2` made.

    Attributes:
        curves: a row for each depth: DEPT and the curves; for several wells also WELL, DEPT_UNIT and
            TIED_TO. Empty without `keep_curves`.
        wells: a row for each well: its tie, depths, file, and the shares flagged 1 (`outside`), 2
            (`missing`), 3 (`fewer_logs`) and 4 (`unlike`). `predict` adds the share that is predicted in
            formations with no training core (`uncored`), and their names (`uncored_zones`).
        notes: what the user should check.
        failures: the wells or files that were skipped, and why.
        basis: how each target's training core was measured, for a model that learnt from core.
        page: the file of the log viewer, if one was written.
    """

    curves: pd.DataFrame
    wells: pd.DataFrame
    notes: tuple[Note, ...]
    failures: tuple[Failure, ...]
    basis: dict[str, str] = field(default_factory=dict)
    page: Path | None = None

    def flag_shares(self) -> pd.DataFrame:
        """The wells as they are shown: their ties, depths, and the shares of those under each flag."""
        shown = self.wells.filter(items=_TITLES).dropna(axis=1, how="all")
        return shown.rename(columns=_TITLES)

    def uncored_zones(self) -> list[str]:
        """The formations that were predicted although no training well has core in them."""
        return list(dict.fromkeys(zone for own in self.wells.get("uncored_zones", ()) for zone in own))


def gather(
    batches: Iterable[list[InputWell]],
    predict: Callable[[list[InputWell]], Iterable[WellCurves]],
    wells: InputWells,
    destination: Destination | None,
    keep_curves: bool,
    describe: Callable[[InputWell], dict[str, Any]] = lambda each: {},
    show: Callable[[InputWell, list[OutputCurve]], None] | None = None,
) -> Predictions:
    """Predict and write `wells`, a batch at a time. `predict` leaves its failures in `wells`.

    `describe` gives further columns of the table of wells, and `show` is given each well that was written.
    """
    kept, summary = [], []
    for batch in batches:
        if destination is not None:
            destination.expect(batch)
        predicted = predict(batch)
        for (each, curves), path in (
            destination.add(predicted) if destination else zip(predicted, repeat(None))
        ):
            summary.append(_summary(each, path) | describe(each))
            kept += [(each, curves)] * keep_curves
            if show:
                show(each, curves)
    if destination is not None:
        destination.finish()
    report_failures(wells.failures, len(summary))
    table = curve_table(kept) if kept else pd.DataFrame()
    return Predictions(table, pd.DataFrame(summary), tuple(wells.notes), tuple(wells.failures))


def _summary(each: InputWell, path: Path | None) -> dict[str, Any]:
    return {
        "well": each.well.name,
        "treated_as": str(each.core_use),
        "depths": len(each.flag),
        "depth_unit": each.well.depth_unit,
        "outside": (each.flag == EDGE).mean(),
        "missing": (each.flag == TOO_FEW).mean(),
        "fewer_logs": (each.flag == FEWER_LOGS).mean(),
        "unlike": (each.flag == UNLIKE).mean(),
        "file": str(path or ""),
    }
