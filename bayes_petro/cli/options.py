"""Options that several commands share."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from bayes_petro.errors import InputError
from bayes_petro.model.spec import DEFAULT_PRIORS, KERNELS, ModelSpec, Sampling

_MODEL, _INFERENCE, _RUNNING = "Model", "Inference", "Running"


def _option(panel: str | None, text: str, *flags: str, **more: Any) -> Any:
    return typer.Option(*flags, help=text, rich_help_panel=panel, **more)


DataFiles = Annotated[
    list[Path] | None,
    typer.Argument(metavar="DATA...", help="A study file, or tables and LAS files that hold logs and core."),
]
Example = Annotated[bool, _option(None, "Use the synthetic example wells in place of DATA.", "--example")]
Jobs = Annotated[int | None, _option(_RUNNING, "Processes to use.", show_default="all cores")]
Dask = Annotated[str | None, _option(_RUNNING, "Run on this Dask scheduler's workers.", metavar="ADDRESS")]


def _model_options(
    targets: Annotated[
        list[str] | None,
        _option(None, "porosity or permeability. Repeatable.", "--target", show_default="all"),
    ] = None,
    inputs: Annotated[
        list[str] | None,
        _option(None, "Logs to use.", metavar="GR,DT,...", show_default="the usual logs that every well has"),
    ] = None,
    detection_limit: Annotated[
        float | None, _option(None, "Treat permeability at or below this as censored.", metavar="MD")
    ] = None,
    kernels: Annotated[
        list[str] | None,
        _option(_MODEL, f"{', '.join(KERNELS)}. Repeatable.", "--kernel", show_default="all"),
    ] = None,
    paper: Annotated[
        bool,
        _option(
            _MODEL, "The paper's GP: constant mean, one length scale, no well terms, k in mD.", "--paper"
        ),
    ] = False,
    mean: Annotated[str | None, _option(_MODEL, "zero, constant or linear.", show_default="linear")] = None,
    length_per_log: Annotated[
        bool | None,
        _option(_MODEL, "A length scale for each log.", "--length-per-log/--one-length", show_default="on"),
    ] = None,
    well_terms: Annotated[
        bool | None, _option(_MODEL, "Well offset and depth residual.", show_default="on")
    ] = None,
    robust: Annotated[
        bool | None, _option(_MODEL, "Resist outliers and faulty wells.", show_default="on")
    ] = None,
    log_permeability: Annotated[bool | None, _option(_MODEL, "Model log10 k.", show_default="on")] = None,
    log_resistivity: Annotated[bool | None, _option(_MODEL, "Take log10 RT.", show_default="on")] = None,
    priors: Annotated[
        list[str] | None,
        _option(
            _MODEL, f"NAME=MEDIAN,FACTOR: a log-normal prior for {', '.join(DEFAULT_PRIORS)}.", "--prior"
        ),
    ] = None,
    method: Annotated[str, _option(_INFERENCE, "map or nuts.")] = "map",
    seed: Annotated[int, _option(_INFERENCE, "The same seed gives the same numbers.")] = 0,
    solver: Annotated[str | None, _option(_INFERENCE, "auto, exact or sparse.", show_default="auto")] = None,
    inducing: Annotated[
        int | None, _option(_INFERENCE, "Points of the sparse solver.", show_default=str(ModelSpec.inducing))
    ] = None,
    starts: Annotated[
        int, _option(_INFERENCE, "Starting points of the search for the mode.")
    ] = Sampling.starts,
    chains: Annotated[int, _option(_INFERENCE, "NUTS chains.")] = Sampling.chains,
    max_draws: Annotated[int, _option(_INFERENCE, "Cap on each chain's draws.")] = Sampling.max_draws,
    jobs: Jobs = None,
    dask: Dask = None,
) -> None:
    """Only the signature is used."""


def with_model_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the options of `compare` and `fit` in place of the command's `**options`."""
    own = list(inspect.signature(command).parameters.values())[:-1]
    shared = inspect.signature(_model_options).parameters.values()
    command.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    return command


def workflow_options(options: dict[str, Any]) -> dict[str, Any]:
    """From the parsed options to the keywords of `compare` and `fit`."""
    priors = {}
    for text in options["priors"] or ():
        name, _, numbers = text.partition("=")
        try:
            median, factor = map(float, numbers.split(","))
        except ValueError:
            raise InputError(f"--prior {text} is not NAME=MEDIAN,FACTOR, such as length=2,1.5.") from None
        priors[name.strip().lower()] = (median, factor)
    words = {name: options[name].lower() for name in ("method", "mean", "solver") if options[name]}
    return options | words | {"priors": priors}


def data_paths(data: list[Path] | None, example: bool) -> list[Path]:
    if bool(data) == example:
        raise InputError("Name the DATA files, or give --example, but not both.")
    if data:
        return data
    from bayes_petro.api.example import example_study

    return [example_study()]
