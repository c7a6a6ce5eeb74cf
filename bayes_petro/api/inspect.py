"""Show what was read from the data, how it was understood, and every row that is dropped."""

from typing import Any

from bayes_petro.errors import InputError
from bayes_petro.io.load import Data, study_of
from bayes_petro.model.spec import Options
from bayes_petro.model.training_geology import with_geology
from bayes_petro.report.inspection import Inspection
from bayes_petro.wells.well import DEFAULT_INPUTS_NOTE, Note


def inspect(data: Data, **options: Any) -> Inspection:
    """Read the data as `compare` and `fit` would. Logs without core, and core without logs, are shown too.

    `options` are theirs that select data: inputs, labels, tops, tops_unit, tops_columns, zones and
    detection_limit.
    """
    settings = Options.of(**options)
    study, logs = with_geology(study_of(data, settings.detection_limit), settings)
    notes, chosen = study.notes, study.resolve_inputs(logs) if logs else ()
    notes = tuple(note for note in notes if not (chosen and note.kind == DEFAULT_INPUTS_NOTE))
    if not chosen and study.targets():
        try:
            chosen = study.default_inputs()
        except InputError as error:
            notes += (Note("warning", "", str(error)),)
    return Inspection(study, chosen, notes)
