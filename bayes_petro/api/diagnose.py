"""Review a fitted model: its convergence, its effects, its priors and its left-out predictions."""

import os
from pathlib import Path

from bayes_petro.evaluation.diagnosis import Diagnosis, review_fit
from bayes_petro.execution.threads import one_thread
from bayes_petro.inference.migration import load_model
from bayes_petro.io.writers.csv_file import write_csv
from bayes_petro.io.writers.outputs import Outputs
from bayes_petro.model.field_model import FieldModel
from bayes_petro.report.diagnosis.verdict import review_cautions, verdict

REPORT, SUMMARY, EFFECTS = "diagnostics.html", "summary.csv", "effects.csv"


def diagnose(
    model: FieldModel | str | os.PathLike, out: str | os.PathLike | None = None, *, force: bool = False
) -> Diagnosis:
    """Check every fit of a model or model file. With `out`, write the page and the tables there."""
    files = [] if isinstance(model, FieldModel) else [Path(model)]
    outputs = (
        None if out is None else Outputs("diagnose", out, [REPORT, SUMMARY, EFFECTS], files, force=force)
    )
    if not isinstance(model, FieldModel):
        model = load_model(Path(model))
    with one_thread():
        reviews = [
            review_fit(fitted, predicts=fitted is fits[0]) for fits in model.fits.values() for fitted in fits
        ]
    diagnosis = Diagnosis(reviews, verdict(reviews), review_cautions(model, reviews), model.record)
    if outputs:
        from bayes_petro.report.diagnosis.page import diagnosis_page
        from bayes_petro.report.page.html import write_page

        with outputs.writing() as scratch:
            write_csv(diagnosis.summary, scratch / SUMMARY)
            write_csv(diagnosis.effects, scratch / EFFECTS)
            write_page(diagnosis_page(model, diagnosis), scratch / REPORT)
    return diagnosis
