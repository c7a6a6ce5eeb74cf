"""Options and messages that `predict` and `zones` share."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bayes_petro.cli.options import RUNNING, declare
from bayes_petro.cli.progress import progress_bars
from bayes_petro.cli.terminal import print_table, print_text

if TYPE_CHECKING:
    from bayes_petro.api.zones import ZoneSummary
    from bayes_petro.apply.predictions import Predictions
    from bayes_petro.wells.well import Note

ModelFile = Annotated[Path, typer.Argument(metavar="MODEL.nc", help="A model that `fit` wrote.")]
LogFiles = Annotated[
    list[Path], typer.Argument(metavar="LOGS...", help="Log files, folders of them, or a study file.")
]
WellName = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Give a single well this name, or pick this well from several."),
]
Seed = Annotated[int, typer.Option(help="The same seed gives the same numbers.")]
WELL_OPTIONS = {
    "well": (WellName, None),
    "new": declare(bool, False, "Treat every well as uncored, even one that was trained on.", "--new"),
    "seed": (Seed, 0),
    **RUNNING,
}
PAGE_OPTIONS = {
    "depth_unit": declare(
        str | None,
        None,
        "The unit of the depths that are written.",
        metavar="m|ft",
        show_default="the data's",
    ),
    "report": declare(bool, True, "Write a page with the log viewer.", "--report/--no-report"),
}


@contextmanager
def running() -> Iterator[Callable[[str, int, int], None]]:
    """Progress bars, and no Python warning for the skipped wells that `finish` lists."""
    from bayes_petro.apply.batches import SkippedWellWarning

    with warnings.catch_warnings(action="ignore", category=SkippedWellWarning), progress_bars() as progress:
        yield progress


def print_notes(notes: Sequence["Note"]) -> None:
    from bayes_petro.report.merging import merged_warnings

    for note in notes:
        if note.level == "info":
            print_text(str(note))
    for text in merged_warnings(notes):
        print_text(f"Warning: {text}", "yellow", stderr=True)


def finish(result: "Predictions | ZoneSummary", written: str) -> None:
    """Say what to check and what was skipped. Skipped wells give status 2, or 1 if not for bad input."""
    from bayes_petro.model.field_model import REFITTED

    if result.basis:
        print_text("Core basis: " + "; ".join(f"{target} {basis}" for target, basis in result.basis.items()))
    print_notes([note for note in result.notes if note.kind != REFITTED])  # that was announced
    for failure in result.failures:
        print_text(f"Skipped {failure.label}: {failure.message}", "red", stderr=True)
    print_text(written)
    if result.failures:
        raise typer.Exit(2 if all(failure.bad_input for failure in result.failures) else 1)


def finish_curves(result: "Predictions", out: Path) -> None:
    shown = result.flag_shares()
    print_table(shown, formats=dict.fromkeys(shown.select_dtypes(float), ".0%"))
    if uncored := result.uncored_zones():
        print_text(f"Predicted, but with no core in any training well: {', '.join(uncored)}")
    written = result.wells["file"].unique()
    curves = f"Curves: {written[0]}" if len(written) == 1 else f"Curves: {len(written)} files in {out}"
    finish(result, curves + (f"\nLog viewer: {result.page}" if result.page else ""))
