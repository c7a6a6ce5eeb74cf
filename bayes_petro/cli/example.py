"""The `example` command."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from bayes_petro.cli.options import Force
from bayes_petro.cli.terminal import print_text


def example(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write the files.")],
    force: Force = False,
) -> None:
    """Write a study of seven synthetic wells, to try the commands on and to copy for your own wells."""
    from bayes_petro.api.example import write_example

    study = shlex.quote(str(write_example(folder, force=force)))
    print_text(
        f"Wrote seven synthetic wells to {folder}. They show the workflow and are no evidence of accuracy."
    )
    print_text(f"Next:\n  bayes-petro inspect {study}\n  bayes-petro compare {study}")
