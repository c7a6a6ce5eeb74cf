"""Show what was read from the data, how it was understood, and every row that is dropped."""

import os
from typing import Any

from bayes_petro.errors import InputError
from bayes_petro.io.load import Data, study_of
from bayes_petro.io.writers.outputs import Outputs
from bayes_petro.model.spec import Options
from bayes_petro.model.training_geology import with_geology
from bayes_petro.report.inspection import Inspection
from bayes_petro.wells.units import chosen_depth_unit
from bayes_petro.wells.well import DEFAULT_INPUTS_NOTE, Note

PAGE = "inspection.html"


def inspect(
    data: Data,
    out: str | os.PathLike | None = None,
    *,
    depth_unit: str | None = None,
    force: bool = False,
    **options: Any,
) -> Inspection:
    """Read the data as `compare` and `fit` would. Logs without core, and core without logs, are shown too.

    `options` are theirs that select data: inputs, labels, tops, tops_unit, tops_columns, zones and
    detection_limit. `out` is a folder for a page of crossplots, histograms and the logs' coverage, whose
    depths are in `depth_unit`, or else in the data's.
    """
    settings, depth_unit = Options.of(**options), chosen_depth_unit(depth_unit)
    study, logs = with_geology(study_of(data, settings.detection_limit), settings)
    outputs = None if out is None else Outputs("inspect", out, [PAGE], study.files, force=force)
    notes, chosen = study.notes, study.resolve_inputs(logs) if logs else ()
    notes = tuple(note for note in notes if not (chosen and note.kind == DEFAULT_INPUTS_NOTE))
    if not chosen and study.targets():
        try:
            chosen = study.default_inputs()
        except InputError as error:
            notes += (Note("warning", "", str(error)),)
    found = Inspection(study, chosen, notes)
    if outputs:
        # Drawing needs Matplotlib, which takes longer to import than most data take to read.
        from bayes_petro.report.first_look.page import inspection_page
        from bayes_petro.report.page.html import write_page

        with outputs.writing() as scratch:
            write_page(inspection_page(found, settings.zones, depth_unit), scratch / PAGE)
    return found
