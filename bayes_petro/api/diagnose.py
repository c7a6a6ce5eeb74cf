"""Review a fitted model: its convergence, its priors and its left-out predictions."""

import os
from pathlib import Path

import numpy as np

from bayes_petro.evaluation.diagnosis import Diagnosis, review_fit
from bayes_petro.execution.threads import one_thread
from bayes_petro.inference.density import density_of
from bayes_petro.io.writers.atomic import refuse_overwriting
from bayes_petro.io.writers.csv_file import write_csv
from bayes_petro.io.writers.out_paths import check_folder
from bayes_petro.model.field_model import FieldModel
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.model_file import load_model
from bayes_petro.report.diagnosis.verdict import review_cautions, verdict

REPORT, SUMMARY = "diagnostics.html", "summary.csv"


def diagnose(model: FieldModel | str | os.PathLike, out: str | os.PathLike | None = None) -> Diagnosis:
    """Check every fit of a model or model file. With `out`, write the page and summary.csv there."""
    if out is not None:
        check_folder(Path(out))
    if not isinstance(model, FieldModel):
        if out is not None:
            refuse_overwriting([Path(out) / REPORT, Path(out) / SUMMARY], [Path(model)])
        model = load_model(Path(model))
    with one_thread():
        reviews = [
            review_fit(fitted, _covariance(fitted), predicts=fitted is fits[0])
            for fits in model.fits.values()
            for fitted in fits
        ]
    diagnosis = Diagnosis(reviews, verdict(reviews), review_cautions(model, reviews), model.record)
    if out is not None:
        from bayes_petro.report.diagnosis.page import diagnosis_page
        from bayes_petro.report.page.html import write_page

        write_csv(diagnosis.summary, Path(out) / SUMMARY)
        write_page(diagnosis_page(model, diagnosis), Path(out) / REPORT)
    return diagnosis


def _covariance(fitted: FittedGP) -> np.ndarray:
    if fitted.method == "nuts":
        return np.atleast_2d(np.cov(fitted.draws.T))
    return density_of(fitted).laplace_covariance(fitted.estimate.mode)
