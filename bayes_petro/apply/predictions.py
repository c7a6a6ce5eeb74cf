"""Gather each well's predicted curves into files and one result, for any kind of model."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from bayes_petro.apply.batches import report_failures
from bayes_petro.apply.curve_files import Destination, curve_table
from bayes_petro.apply.flags import MISSING, OUTSIDE
from bayes_petro.apply.input_wells import InputWell, InputWells
from bayes_petro.errors import InputError
from bayes_petro.execution.jobs import Failure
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
    """

    curves: pd.DataFrame
    wells: pd.DataFrame
    notes: tuple[Note, ...]
    failures: tuple[Failure, ...]
    basis: dict[str, str] = field(default_factory=dict)


def gather(
    predicted: Iterable[tuple[InputWell, list[OutputCurve]]],
    wells: InputWells,
    destination: Destination | None,
    keep_curves: bool,
) -> Predictions:
    """Write each well's curves as they come. `predicted` draws on `wells`, and leaves its failures there."""
    kept, summary = [], []
    for each, curves in predicted:
        try:
            path = None if destination is None else destination.add(each, curves)
        except InputError as error:
            if destination is None or not destination.is_folder:
                raise
            wells.fail(each.well.name, str(error))
            continue
        summary.append(_summary(each, path))
        kept += [(each, curves)] * keep_curves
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
        "outside": (each.flag == OUTSIDE).mean(),
        "missing": (each.flag == MISSING).mean(),
        "file": str(path or ""),
    }
