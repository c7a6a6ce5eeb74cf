"""Options that several commands share."""

import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import MISSING, Field
from pathlib import Path
from typing import Annotated, Any

import typer

from bayes_petro.errors import InputError
from bayes_petro.model.spec import ModelSpec, Options, Sampling, options_of

type Declared = tuple[Any, Any]  # an annotation for Typer, and the default
type Command = Callable[..., None]

DataFiles = Annotated[
    list[Path] | None,
    typer.Argument(metavar="DATA...", help="A study file, or tables and LAS files that hold logs and core."),
]
Example = Annotated[bool, typer.Option("--example", help="Use the synthetic example wells in place of DATA.")]
Jobs = Annotated[
    int | None, typer.Option(help="Processes to use.", show_default="all cores", rich_help_panel="Running")
]
Dask = Annotated[
    str | None,
    typer.Option(help="Run on this Dask scheduler's workers.", metavar="ADDRESS", rich_help_panel="Running"),
]
Force = Annotated[
    bool,
    typer.Option("--force", help="Replace output files even if they are edited or not this run's own."),
]
RUNNING = {"force": (Force, False), "jobs": (Jobs, None), "dask": (Dask, None)}


def declare(kind: Any, default: Any, help: str, flag: str = "", **more: Any) -> Declared:
    return Annotated[kind, typer.Option(*filter(None, [flag]), help=help, **more)], default


def passing_on(**declared: Declared) -> Callable[[Command], Command]:
    """Show Typer these options in place of a command's `**options`, which it hands to the API unread."""

    def decorate(command: Command) -> Command:
        own = list(inspect.signature(command).parameters.values())[:-1]
        more = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=annotation, default=default)
            for name, (annotation, default) in declared.items()
        ]
        command.__signature__ = inspect.Signature([*own, *more])  # type: ignore[attr-defined]
        return command

    return decorate


def _declare_field(field: Field, *, paper_may_change: bool) -> Declared:
    more, default = dict(field.metadata), field.default
    more["rich_help_panel"] = more.pop("panel")
    kind = str | None if field.name == "tops_columns" else field.type
    if default is MISSING or isinstance(default, tuple):
        return declare(list[str] | None, None, **more)
    if isinstance(default, str):
        kind, more["callback"] = str, lambda word: word and word.lower()
    if paper_may_change:
        shown = {True: "on", False: "off"}[default] if kind is bool else str(default)
        return declare(kind, None, show_default=shown, **more)
    return declare(kind, default, **more)


MODEL_OPTIONS = {
    field.name: _declare_field(field, paper_may_change=declaring is ModelSpec)
    for declaring in (Options, Sampling, ModelSpec)
    for field in options_of(declaring)
}


ZONE_OPTIONS = {name: MODEL_OPTIONS[name] for name in ("tops", "tops_unit", "tops_columns", "zones")}


def for_api(options: dict[str, Any]) -> dict[str, Any]:
    """The parsed options, with any --prior and --tops-columns as the API takes them."""
    parsers: dict[str, Callable[[Any], Any]] = {"priors": _priors, "tops_columns": _columns}
    return options | {name: parse(options[name] or "") for name, parse in parsers.items() if name in options}


def _columns(text: str) -> dict[str, str | int]:
    """From "zone=1,top=Depth, m". A header may hold commas."""
    start, *parts = re.split(r"(?:^|,)\s*(\w+)\s*=", text)
    headers = [header.strip().strip("\"'") for header in parts[1::2]]
    if start.strip() or not all(headers):
        raise InputError(f"--tops-columns {text} is not a list such as zone=Formation,top=2.")
    return {
        key.lower(): int(header) if header.isdecimal() else header
        for key, header in zip(parts[::2], headers, strict=True)
    }


def _priors(texts: Sequence[str]) -> dict[str, tuple[float, float]]:
    priors = {}
    for text in texts:
        name, _, numbers = text.partition("=")
        try:
            median, factor = map(float, numbers.split(","))
        except ValueError:
            raise InputError(f"--prior {text} is not NAME=MEDIAN,FACTOR, such as length=2,1.5.") from None
        priors[name.strip().lower()] = (median, factor)
    return priors


def data_paths(data: list[Path] | None, example: bool) -> list[Path]:
    if bool(data) == example:
        raise InputError("Name the DATA files, or give --example, but not both.")
    if data:
        return data
    from bayes_petro.api.example import example_study

    return [example_study()]
