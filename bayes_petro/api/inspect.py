"""Show what was read from the data, how it was understood, and every row that is dropped."""

from collections.abc import Sequence

from bayes_petro.errors import InputError
from bayes_petro.io.load import Data, study_of
from bayes_petro.model.spec import names
from bayes_petro.report.inspection import Inspection
from bayes_petro.wells.well import DEFAULT_INPUTS_NOTE, Note


def inspect(
    data: Data, *, inputs: Sequence[str] | None = None, detection_limit: float | None = None
) -> Inspection:
    """Read the data as `compare` and `fit` would. Logs without core, and core without logs, are shown too."""
    study = study_of(data, detection_limit)
    notes, chosen = study.notes, study.resolve_inputs(names(inputs)) if inputs else ()
    notes = tuple(note for note in notes if not (chosen and note.kind == DEFAULT_INPUTS_NOTE))
    if not chosen and study.targets():
        try:
            chosen = study.default_inputs()
        except InputError as error:
            notes += (Note("warning", "", str(error)),)
    return Inspection(study, chosen, notes)
