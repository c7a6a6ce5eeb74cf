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


@dataclass(frozen=True)
class Predictions:
    """What `predict` or `predict_t2` made.

    Attributes:
        curves: a row for each depth: DEPT and the curves; for several wells also WELL, DEPT_UNIT and
            TIED_TO. Empty without `keep_curves`.
        wells: a row for each well: its tie, depths, shares flagged 1 (`outside`) and 2 (`missing`), and file.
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
        titles = {"treated_as": "treated as", "outside": "outside range", "missing": "input missing"}
        return self.wells.drop(columns=["depth_unit", "file"]).rename(columns=titles)


def gather(
    batches: Iterable[list[InputWell]],
    predict: Callable[[list[InputWell]], Iterable[WellCurves]],
    wells: InputWells,
    destination: Destination | None,
    keep_curves: bool,
    show: Callable[[InputWell, list[OutputCurve]], None] | None = None,
) -> Predictions:
    """Predict and write `wells`, a batch at a time. `predict` leaves its failures in `wells`.

    `show` is given each well that was written.
    """
    kept, summary = [], []
    for batch in batches:
        if destination is not None:
            destination.expect(batch)
        predicted = predict(batch)
        for (each, curves), path in (
            destination.add(predicted) if destination else zip(predicted, repeat(None))
        ):
            summary.append(_summary(each, path))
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
