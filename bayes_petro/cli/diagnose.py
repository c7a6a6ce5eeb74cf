"""`bayes-petro diagnose`."""

from pathlib import Path
from typing import Annotated

import typer

from bayes_petro.cli.options import Force
from bayes_petro.cli.refits import announcing_refits
from bayes_petro.cli.terminal import print_list, print_table, print_text


def diagnose(
    model: Annotated[Path, typer.Argument(metavar="MODEL.nc", help="A model file that `fit` wrote.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the results go.")] = Path(
        "outputs/diagnose"
    ),
    force: Force = False,
) -> None:
    """Check a model's convergence, priors and left-out predictions."""
    from bayes_petro.api.diagnose import EFFECTS, REPORT, SUMMARY
    from bayes_petro.api.diagnose import diagnose as run
    from bayes_petro.report.diagnosis.verdict import (
        EFFECT_FORMATS,
        SUMMARY_FORMATS,
        effect_table,
        main_effects,
        review_title,
        short_summary,
    )

    with announcing_refits() as announced:
        diagnosis = run(model, out, force=force)
    print_list("Verdict", diagnosis.verdict)
    print_list("Warnings", [text for text in diagnosis.warnings if text not in announced], style="yellow")
    for review in diagnosis.reviews:
        if review.predicts:
            if len(rows := main_effects(review)):
                print_table(
                    effect_table(rows), f"{review_title(review)}: main slopes and effects", EFFECT_FORMATS
                )
            print_table(
                short_summary(review), f"{review_title(review)}: main hyperparameters", SUMMARY_FORMATS
            )
    print_text(f"Report: {out / REPORT}", "bold")
    print_text(f"All hyperparameters: {out / SUMMARY}")
    print_text(f"All slopes and effects: {out / EFFECTS}")
