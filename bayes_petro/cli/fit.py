"""`bayes-petro fit`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from bayes_petro.cli.options import DataFiles, Example, data_paths, with_model_options, workflow_options
from bayes_petro.cli.progress import progress_bars


@with_model_options
def fit(
    data: DataFiles = None,
    example: Example = False,
    out: Annotated[Path, typer.Option(metavar="MODEL.nc", help="The model file.")] = Path("outputs/model.nc"),
    **options: Any,
) -> None:
    """Fit a model to all cored wells, and save it."""
    from bayes_petro.cli.terminal import print_text
    from bayes_petro.workflows.fit import fit as run

    paths, options = data_paths(data, example), workflow_options(options)
    with progress_bars() as progress:
        model = run(paths, out=out, progress=progress, **options)
    print_text(f"Inputs: {', '.join(model.inputs)}")
    print_text(f"Model: {out}")
