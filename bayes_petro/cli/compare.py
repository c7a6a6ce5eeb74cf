"""`bayes-petro compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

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
from bayes_petro.cli.terminal import print_list, print_table, print_text

if TYPE_CHECKING:
    from bayes_petro.evaluation.comparison import Comparison


@passing_on(**MODEL_OPTIONS, **RUNNING)
def compare(
    data: DataFiles = None,
    example: Example = False,
    test: Annotated[
        list[str] | None,
        typer.Option(metavar="WELL", help="A well to hold out. Repeatable.", show_default="each once"),
    ] = None,
    groups: Annotated[
        str | None,
        typer.Option(
            metavar="N|each",
            help='Hold more than N wells out in N groups, or with "each" one at a time.',
            show_default="10",
        ),
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the results go.")] = Path("outputs/compare"),
    baselines: Annotated[bool, typer.Option(help="Score the baselines and the paper's GP too.")] = True,
    **options: Any,
) -> None:
    """Score five GP kernels and the baselines on wells that they have not seen."""
    from bayes_petro.api.compare import compare as run

    paths, options = data_paths(data, example), for_api(options)
    count = int(groups) if groups and groups.isdecimal() else groups
    with progress_bars() as progress:
        comparison = run(
            paths, test=test or (), groups=count, baselines=baselines, out=out, progress=progress, **options
        )
    _show(comparison, out)
    if comparison.failures:
        raise typer.Exit(1)


def _show(comparison: "Comparison", out: Path) -> None:
    """Findings come last, where they stay on the screen."""
    from bayes_petro.report.comparison import tables
    from bayes_petro.report.comparison.findings import cautions, findings, overview
    from bayes_petro.report.wording import counted

    resumed = [f"Resumed: {counted(comparison.resumed, 'job')} came from an interrupted run."]
    print_list("", overview(comparison) + (resumed if comparison.resumed else []), bullet="")
    for target, result in comparison.targets.items():
        scores = tables.score_table(result, list(result.models)).filter(regex="^(?!MAE|Against)")
        scale = result.held_out.scale
        title = f"{scale.target.title} on held-out plugs ({scale.name}; held by 80% intervals)"
        print_table(scores, title, tables.formats(result), highlight=[0])
        if set(result.loo["verdict"]) == {"best", "too close to call"}:
            print_text("On left-out training plugs, the kernels are too close to call.")
        elif len(result.fits) > 1:
            title = f"Kernels for {target} on left-out training plugs (ELPD less the best one's)"
            print_table(tables.loo_side_by_side(result), title, tables.FORMATS)
    print_list("Findings", findings(comparison))
    print_list("Warnings", cautions(comparison), style="yellow")
    if comparison.failures:
        print_text("Run the same command again to retry the failed jobs and keep the rest.", "yellow")
    print_text(f"Report: {out / 'report.html'}", "bold")
    print_text(f"Tables (CSV), figures and run.json: {out}")
