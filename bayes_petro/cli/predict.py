"""`bayes-petro predict`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from bayes_petro.cli.options import ZONE_OPTIONS, declare, for_api, passing_on
from bayes_petro.cli.refits import announcing_refits
from bayes_petro.cli.well_commands import (
    PAGE_OPTIONS,
    WELL_OPTIONS,
    LogFiles,
    ModelFile,
    finish_curves,
    running,
)


@passing_on(
    format=declare(str | None, None, "las or csv, for the files of a folder.", show_default="las"),
    realisations=declare(int, 0, "Also write this many simulated curves of each target."),
    **PAGE_OPTIONS,
    **ZONE_OPTIONS,
    **WELL_OPTIONS,
)
def predict(
    model: ModelFile,
    logs: LogFiles,
    out: Annotated[
        Path,
        typer.Option(metavar="PATH", help="FILE.las for one well, FILE.csv, or a folder for a file each."),
    ] = Path("outputs/predict"),
    draws: Annotated[
        str | None,
        typer.Option(metavar="N|all", help="Posterior draws of a NUTS fit to use.", show_default="16"),
    ] = None,
    **options: Any,
) -> None:
    """Write porosity and permeability curves, with their 80% intervals."""
    from bayes_petro.api.predict import predict as run

    count: Any = draws and (int(draws) if draws.isdecimal() else draws.lower())
    with announcing_refits(), running() as progress:
        result = run(model, logs, out, draws=count, keep_curves=False, progress=progress, **for_api(options))
    finish_curves(result, out)
