"""`bayes-petro fit`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from bayes_petro.cli.options import (
    MODEL_OPTIONS,
    RUNNING,
    DataFiles,
    Example,
    data_paths,
    for_api,
    passing_on,
)
from bayes_petro.cli.progress import progress_bars
from bayes_petro.cli.refits import announcing_refits
from bayes_petro.cli.terminal import print_list, print_text


@passing_on(**MODEL_OPTIONS, **RUNNING)
def fit(
    data: DataFiles = None,
    example: Example = False,
    out: Annotated[Path, typer.Option(metavar="MODEL.nc", help="The model file.")] = Path("outputs/model.nc"),
    **options: Any,
) -> None:
    """Fit a model to all cored wells, and save it."""
    from bayes_petro.api.fit import fit as run
    from bayes_petro.report.diagnosis.verdict import model_cautions, model_overview
    from bayes_petro.report.wording import SYNTHETIC

    paths, options = data_paths(data, example), for_api(options)
    with announcing_refits(), progress_bars() as progress:
        model = run(paths, out=out, progress=progress, **options)
    print_list("", ([SYNTHETIC] if example else []) + model_overview(model), bullet="")
    print_list("Warnings", model_cautions(model), style="yellow")
    print_text(f"Saved: {out}{'' if model.converged else ' (unconverged)'}", "bold")
    print_text("Check it with `bayes-petro diagnose`, and use it with `predict` and `zones`.")
