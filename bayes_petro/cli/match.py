"""The `match` command."""

from pathlib import Path
from typing import Annotated

import typer

from bayes_petro.cli.terminal import print_table, print_text


def match(
    study: Annotated[
        Path, typer.Argument(metavar="STUDY.toml", help="A study file whose wells have core files.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write shifts.csv and the plots.")] = Path(
        "outputs/match"
    ),
) -> None:
    """Shift each core run to log depth, and show the evidence. The other commands apply the same shifts."""
    from bayes_petro.api.match import match as run

    shifts = run(study, out=out)
    formats = dict.fromkeys(("r_before", "r_after", "probability"), ".2f") | {"shift_m": "+.2f"}
    print_table(shifts.drop(columns=["reason", "base_m"]), "Log depth = core depth + shift", formats)
    for row in shifts[shifts["status"] == "uncertain"].itertuples():
        print_text(f"Warning: {row.well}, core {row.core} is uncertain: {row.reason}.", "yellow")
    print_text(f"Wrote {out / 'shifts.csv'}, and the plots in {out / 'matching.html'}.")
