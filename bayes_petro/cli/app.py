"""The Typer app. Command modules import their workflow inside the command, so `--help` starts at once."""

import atexit
import gc
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from bayes_petro.cli.compare import compare
from bayes_petro.cli.diagnose import diagnose
from bayes_petro.cli.example import example
from bayes_petro.cli.fit import fit
from bayes_petro.cli.inspect import inspect
from bayes_petro.cli.match import match
from bayes_petro.cli.predict import predict
from bayes_petro.cli.t2 import t2
from bayes_petro.cli.zones import zones
from bayes_petro.errors import InputError

_OBJECTS_BETWEEN_COLLECTIONS = 10_000


class _Commands(TyperGroup):
    """Turns bad input into one message and status 2."""

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except (InputError, OSError) as error:
            typer.echo(f"Error: {error}", err=True)
            raise typer.Exit(2) from None


app = typer.Typer(cls=_Commands, no_args_is_help=True, pretty_exceptions_enable=False)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"bayes-petro {version('bayes-petro')}")
        raise typer.Exit


@app.callback()
def main(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Porosity and permeability from well logs, with Bayesian Gaussian processes."""
    # The libraries make many lasting objects. Searching those for garbage, during the imports and again
    # at the exit, took a fifth of a short command.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


# In the order of a study, which `--help` keeps.
for command in (example, inspect, match, compare, fit, diagnose, predict, zones):
    app.command()(command)
app.add_typer(t2, name="t2")
