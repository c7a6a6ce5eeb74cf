"""The `match` command."""

from pathlib import Path
from typing import Annotated

import typer

from bayes_petro.cli.options import Force
from bayes_petro.cli.terminal import print_table, print_text


def match(
    study: Annotated[
        Path, typer.Argument(metavar="STUDY.toml", help="A study file whose wells have core files.")
    ],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Where to write the shifts, plugs and plots.")
    ] = Path("outputs/match"),
    depth_unit: Annotated[
        str | None,
        typer.Option(metavar="m|ft", help="The unit of the plugs' depths.", show_default="the data's"),
    ] = None,
    force: Force = False,
) -> None:
    """Shift each core run to log depth, and show the evidence. The other commands apply the same shifts."""
    from bayes_petro.api.match import match as run
    from bayes_petro.report.matching import SHIFT_FORMATS, uncertain_runs

    shifts = run(study, out=out, depth_unit=depth_unit, force=force)
    print_table(shifts.drop(columns=["reason", "base_m"]), "Log depth = core depth + shift", SHIFT_FORMATS)
    for warning in uncertain_runs(shifts):
        print_text(f"Warning: {warning}", "yellow")
    print_text(f"Wrote {out / 'shifts.csv'}, and the plots in {out / 'matching.html'}.")
    print_text(
        f"The shifted plugs and their logs are in {out / 'plugs.csv'}, and in a LAS file for each well."
    )
