"""Wells' logs as the samples that `predict` would give the model, for those who do the predicting
themselves.
"""

import os
import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayes_petro.apply.batches import report_failures
from bayes_petro.apply.opened_model import wells_for
from bayes_petro.apply.well_geology import placed_wells, samples_of
from bayes_petro.io.load import Data
from bayes_petro.io.tops_file import TopsColumns, TopsFile
from bayes_petro.model.field_model import FieldModel
from bayes_petro.model.spec import whole_names
from bayes_petro.wells.plugs import Samples


def read_samples(
    model: FieldModel,
    logs: Data,
    *,
    well: str | None = None,
    new: bool = False,
    tops: str | os.PathLike | None = None,
    tops_unit: str | None = None,
    tops_columns: TopsColumns = None,
    zones: str | Sequence[str] | None = None,
) -> tuple[Samples, np.ndarray]:
    """The depths that get a prediction, and (n,) the names of their wells. Notes become warnings."""
    picks = TopsFile.given(tops, tops_unit, tops_columns)
    wells = wells_for(model, logs, well=well, new=new, others=[picks.path] if picks else [])
    placed = list(placed_wells(model, wells, picks, whole_names(zones), summing=False))
    report_failures(wells.failures, len(placed))
    for note in wells.notes:
        if not note.well or note.well in (each.well.name for each in placed):
            warnings.warn(f"{note.well}: {note.text}" if note.well else note.text, stacklevel=4)
    samples, counts = (
        samples_of(model, [(each, each.usable) for each in placed]),
        [len(each.usable) for each in placed],
    )
    # Two new wells share nothing with each other, nor with a training well whose name one of them has.
    ties = [each.core_use.well or f"\0{number}" for number, each in enumerate(placed)]
    names = [each.well.name for each in placed]
    return replace(samples, well=np.repeat(np.array(ties, dtype=object), counts)), np.repeat(names, counts)
