"""The `inspect` command."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bayes_petro.cli.options import (
    MODEL_OPTIONS,
    RUNNING,
    ZONE_OPTIONS,
    DataFiles,
    Example,
    data_paths,
    for_api,
    passing_on,
)
from bayes_petro.cli.terminal import print_table, print_text
from bayes_petro.cli.well_commands import PAGE_OPTIONS

if TYPE_CHECKING:
    from bayes_petro.wells.well import Well

_SPANS_SHOWN = 4
_CATEGORIES_SHOWN = 40


@passing_on(
    **{name: MODEL_OPTIONS[name] for name in ("inputs", "labels", *ZONE_OPTIONS, "detection_limit")},
    depth_unit=PAGE_OPTIONS["depth_unit"],
    force=RUNNING["force"],
)
def inspect(
    data: DataFiles = None,
    example: Example = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print a list with an object for each well.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Draw crossplots, histograms and log coverage here.")
    ] = None,
    **options: Any,
) -> None:
    """Show what was read, how it was understood, and every row dropped with the reason."""
    from bayes_petro.api.inspect import PAGE
    from bayes_petro.api.inspect import inspect as run
    from bayes_petro.report.merging import merged_warnings

    found = run(data_paths(data, example), out, **for_api(options))
    if as_json:
        typer.echo(json.dumps(found.records(), indent=2))
    else:
        for well in found.study.wells:
            print_table(found.curves(well), _title(well), whole=True)
            for label, counts in found.categories(well).items():
                print_text(_counted(label, counts))
        if len(rows := found.rows()):
            rows["lines"] = rows["lines"].map(_first_spans)
            print_table(
                rows,
                f"Rows used and dropped, with the inputs {', '.join(found.inputs) or '(none)'}",
                whole=True,
            )
        for note in found.notes:
            if note.level == "info":
                print_text(str(note))
    for warning in merged_warnings(found.notes):
        print_text(f"Warning: {warning}", "yellow", stderr=as_json)
    if out is not None:
        print_text(f"Pictures: {out / PAGE}", stderr=as_json)


def _title(well: "Well") -> str:
    import numpy as np

    top, base = well.file_depth.min(), well.file_depth.max()
    parts = [
        f"{len(well.depth):,} rows",
        "no depths" if np.isnan(top) else f"{top:.10g} to {base:.10g} {well.depth_unit}",
    ]
    parts.append("no core" if well.core is None else f"{len(well.core):,} plugs")
    if well.tops:
        parts.append(f"{len(well.tops)} tops")
    return f"Well {well.name} ({well.origin}): {', '.join(parts)}"


def _counted(label: str, counts: dict[str, int]) -> str:
    """The categories that have plugs, or all if none has."""
    cored = [f"{name or 'none'} ({count:,})" for name, count in counts.items() if count]
    shown = cored or list(counts)
    listed = ", ".join(shown[:_CATEGORIES_SHOWN]) + ", ... (all in --json)" * (len(shown) > _CATEGORIES_SHOWN)
    return f"{label.capitalize()}{' (plugs)' if cored else ''}: {listed}\n"


def _first_spans(lines: str) -> str:
    spans = lines.split(", ")
    return ", ".join(spans[:_SPANS_SHOWN]) + (" (all in --json)" if len(spans) > _SPANS_SHOWN else "")
