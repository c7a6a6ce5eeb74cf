"""`bayes-petro compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bayes_petro.cli.options import DataFiles, Example, data_paths, with_model_options, workflow_options
from bayes_petro.cli.progress import progress_bars

if TYPE_CHECKING:
    from bayes_petro.evaluation.comparison import Comparison


@with_model_options
def compare(
    data: DataFiles = None,
    example: Example = False,
    test: Annotated[
        list[str] | None,
        typer.Option(metavar="WELL", help="A well to hold out. Repeatable.", show_default="each in turn"),
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the results go.")] = Path("outputs/compare"),
    baselines: Annotated[bool, typer.Option(help="Score the baselines and the paper's GP too.")] = True,
    **options: Any,
) -> None:
    """Score five GP kernels and the baselines on wells that they have not seen."""
    from bayes_petro.workflows.compare import compare as run

    paths, options = data_paths(data, example), workflow_options(options)
    with progress_bars() as progress:
        comparison = run(paths, test=test or (), baselines=baselines, out=out, progress=progress, **options)
    _show(comparison, out)
    if comparison.failures:
        raise typer.Exit(1)


def _show(comparison: "Comparison", out: Path) -> None:
    from bayes_petro.cli.terminal import print_table, print_text

    for target, result in comparison.targets.items():
        print_table(result.scores.query("well == 'all'"), target)
        print_table(result.loo, target)
    print_text(f"Report: {out / 'report.html'}")
