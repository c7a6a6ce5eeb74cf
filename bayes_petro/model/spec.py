"""What to fit and how, as plain data. It imports nothing heavy, as the command line shows its choices.

Each field made by `option` is a keyword of `compare` and `fit`, and an option of their commands.
"""
# ruff: noqa: RUF009  (`option` makes a dataclass field)

import math
from collections.abc import Sequence
from dataclasses import Field, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Literal, Self, get_args

from bayes_petro.errors import InputError
from bayes_petro.targets import KNOWN_TARGETS, TARGETS

Kernel = Literal["se", "rq", "matern52", "matern32", "exp"]
Mean = Literal["zero", "constant", "linear"]
SolverChoice = Literal["auto", "exact", "sparse", "pymc"]
Method = Literal["map", "nuts"]
KERNELS: tuple[Kernel, ...] = get_args(Kernel)
OPTIONAL_TERMS = ("zones", "profile", "labels", "context", "rock-noise", "warp")


# The paper maximises the likelihood alone, which priors this wide hardly move.
_PAPER_PRIORS = dict.fromkeys(("amplitude", "length", "shape", "noise_sd"), (1.0, 10.0))


def check_choice(what: str, value: object, choices: tuple[object, ...]) -> None:
    if value not in choices:
        raise InputError(f"Unknown {what} {value!r}. Choose from {', '.join(map(str, choices))}.")


def option(default: Any, help: str, flag: str = "", panel: str | None = "Model", **shown: str) -> Any:
    """A field that users set. `flag` is by default its name; `shown` may hold metavar and show_default."""
    metadata = {"help": help, "flag": flag, "panel": panel, **shown}
    if callable(default):
        return field(default_factory=default, metadata=metadata)
    return field(default=default, metadata=metadata)


def options_of(declaring: type) -> list[Field]:
    return [each for each in fields(declaring) if each.metadata]


@dataclass(frozen=True)
class ModelSpec:
    """One GP. The defaults are the well-aware model; `ModelSpec.paper()` is the paper's.

    Attributes:
        mean: the trend in the standardised logs. "zero" is the training mean, with no uncertainty.
        well_terms: all that follows from wells and depths: the offsets and slopes of each well, the residuals
            along depth, context, zones, noise that depends on the rock, and tempering.
        robust: allow for streaks and mistakes, limit the pull of log spikes, and take out faulty logs.
        priors: (median, factor) in place of any of the terms' own.

    The last fields are the model's constants, which a model file keeps:
        best_log_context: the context slopes of the best porosity log, as a share of the other logs'.
        least_ceiling: the least gap above the greatest plug, in standard deviations of the target. Without
            one, the likelihood of several plugs at that value would grow without bound.
        ceiling_range: how much further the ceiling can rise, in the same unit.
        linear_range: the standard deviations beyond which a log counts only logarithmically.
        far_variance: in units of the squared scatter, what is added for logs whose squared distance from the
            plugs' is twice the usual.
        rock_noise_range: how far the logarithm of the rock's factor on the noise can go; None for no limit.
        fitc_up_to: the plugs for each inducing point beyond which the sparse solver is variational, if ever.
        streak_sd: in standard deviations of the target.
        bed_thickness, bed_share: a thin bed's thickness in m, and its share of a plug's noise variance.
    """

    kernel: Kernel = "exp"
    mean: Mean = option("linear", "The trend in the logs: zero, constant or linear.")
    length_per_log: bool = option(True, "A length scale for each log.", "--length-per-log/--one-length")
    well_terms: bool = option(True, "Model well offsets, correlation along depth, zones and log context.")
    robust: bool = option(True, "Allow for outlying plugs, log spikes and faulty logs.")
    log_permeability: bool = option(True, "Model log10 k.")
    log_resistivity: bool = option(True, "Take log10 of resistivities.")
    without: Sequence[str] = option(
        (), f"Leave out a term: {', '.join(OPTIONAL_TERMS)}. Repeatable.", metavar="TERM"
    )
    tempering: float = option(
        0.15, "The power to which the likelihood is raised for the hyperparameters; 1 is ordinary Bayes."
    )
    priors: dict[str, tuple[float, float]] = option(
        dict, "NAME=MEDIAN,FACTOR: a log-normal prior, such as amplitude=1,2.5. Repeatable.", "--prior"
    )
    solver: SolverChoice = option(
        "auto", "auto, exact, sparse, or pymc for stock PyMC, which is slow.", panel="Inference"
    )
    inducing: int = option(128, "Inducing points of the sparse solver.", panel="Inference")
    context_widths: tuple[float, ...] = (0.3, 1.5, 8.0)  # as wells.context smooths the logs
    best_log_context: float = 0.25
    profile_cosines: int = 6
    noise_cosines: int = 4
    least_ceiling: float = 0.1
    ceiling_range: float = 1.5
    linear_range: float = 3.0
    far_variance: float = 0.5
    rock_noise_range: float | None = 1.0
    fitc_up_to: int | None = 32
    streak_sd: float = 2.0
    bed_thickness: float = 0.32
    bed_share: float = 0.9

    def __post_init__(self) -> None:
        from bayes_petro.model.terms import USUAL_PRIORS, Prior

        check_choice("kernel", self.kernel, KERNELS)
        check_choice("mean", self.mean, get_args(Mean))
        check_choice("solver", self.solver, get_args(SolverChoice))
        object.__setattr__(self, "without", names(self.without, lower=True))
        object.__setattr__(self, "context_widths", tuple(self.context_widths))
        for term in self.without:
            check_choice("term", term, OPTIONAL_TERMS)
        if not 0 < self.tempering <= 1:
            raise InputError(f"--tempering is {self.tempering:g}. Give a power above 0 and at most 1.")
        if not 2 <= self.inducing <= 4000:
            raise InputError(f"{self.inducing} inducing points: choose from 2 to 4,000.")
        priors = {name: Prior(*map(float, prior)) for name, prior in self.priors.items()}
        for name, (median, factor) in priors.items():
            check_choice("prior", name, tuple(USUAL_PRIORS))
            if not (0 < median < math.inf and 1 <= factor < math.inf):
                raise InputError(f"The prior of {name} needs a median above 0 and a factor of 1 or more.")
        object.__setattr__(self, "priors", priors)

    @classmethod
    def paper(cls, **changes: Any) -> Self:
        """Constant mean, one length scale, independent Gaussian noise and untransformed targets."""
        settings: dict[str, Any] = {
            "mean": "constant",
            "length_per_log": False,
            "well_terms": False,
            "robust": False,
            "log_permeability": False,
        }
        priors = {**_PAPER_PRIORS, **changes.pop("priors", {})}
        return cls(**(settings | changes), priors=priors)


@dataclass(frozen=True)
class Sampling:
    """How to infer the hyperparameters. The search starts at the prior's median, then at draws from it."""

    method: Method = option(
        "map", "map finds the most probable hyperparameters; nuts samples their posterior.", panel="Inference"
    )
    seed: int = option(0, "The same seed gives the same numbers.", panel="Inference")
    starts: int = option(3, "Starting points of the search for the mode.", panel="Inference")
    chains: int = option(4, "NUTS chains.", panel="Inference")
    max_draws: int = option(2000, "The most draws in each chain.", panel="Inference")
    exact_gradients: bool = option(
        False, "Run NUTS on the exact density, without a surrogate.", "--exact-gradients", panel="Inference"
    )

    def __post_init__(self) -> None:
        check_choice("method", self.method, get_args(Method))
        for name, least in {"seed": 0, "starts": 1, "chains": 2, "max_draws": 20}.items():
            if getattr(self, name) < least:
                raise InputError(f"{name} is {getattr(self, name)}, but must be {least} or more.")


@dataclass(frozen=True)
class Options:
    """All that `compare` and `fit` are told: the data to select, the model and its inference."""

    spec: ModelSpec
    sampling: Sampling
    targets: Sequence[str] = option(
        (),
        f"{', '.join(KNOWN_TARGETS)}, or one that the study file declares. Repeatable.",
        "--target",
        panel=None,
        show_default=" and ".join(TARGETS),
    )
    inputs: Sequence[str] = option(
        (), "Logs to use.", panel=None, metavar="GR,DT,...", show_default="the usual logs"
    )
    labels: Sequence[str] = option(
        (), "A curve of categories, such as a facies. Repeatable.", "--label", panel=None, metavar="NAME"
    )
    tops: Path | None = option(
        None, "A table of WELL, ZONE and TOP.", panel=None, metavar="FILE", show_default="the study file's"
    )
    tops_unit: str | None = option(None, "m or ft, if the tops state no unit.", panel=None)
    tops_columns: dict[str, str | int] | None = option(
        None,
        "Headers or positions of the tops' well, zone, top and base.",
        panel=None,
        metavar="zone=NAME,top=2,...",
    )
    zones: Sequence[str] = option(
        (), "Use only this zone. Repeatable.", "--zone", panel=None, metavar="NAME", show_default="all"
    )
    detection_limit: float | None = option(
        None, "Treat permeability at or below this as censored.", panel=None, metavar="MD"
    )
    kernels: Sequence[Kernel] = option(
        (), f"{', '.join(KERNELS)}. Repeatable.", "--kernel", show_default="all"
    )
    paper: bool = option(
        False, "The paper's GP: constant mean, one length scale, no well terms, k in mD.", "--paper"
    )

    def __post_init__(self) -> None:
        for name in ("targets", "inputs", "labels", "kernels"):
            object.__setattr__(self, name, names(getattr(self, name), lower=name in ("targets", "kernels")))
        object.__setattr__(self, "zones", whole_names(self.zones))
        for kernel in self.kernels:
            check_choice("kernel", kernel, KERNELS)

    @classmethod
    def of(cls, **keywords: Any) -> Self:
        """From keywords named as the options of all three classes. None leaves one at its default."""

        def take(declaring: type) -> dict[str, Any]:
            given = {each.name: keywords.pop(each.name, None) for each in options_of(declaring)}
            return {name: value for name, value in given.items() if value is not None}

        spec = (ModelSpec.paper if keywords.get("paper") else ModelSpec)(**take(ModelSpec))
        return cls(spec, Sampling(**take(Sampling)), **keywords)

    @property
    def specs(self) -> list[ModelSpec]:
        """One for each kernel."""
        return [replace(self.spec, kernel=kernel) for kernel in self.kernels or KERNELS]

    def settings(self, targets: Sequence[str], inputs: Sequence[str]) -> dict[str, Any]:
        """Everything that decides the numbers, with the defaults filled in."""
        own = {each.name: getattr(self, each.name) for each in options_of(Options)}
        own |= {"targets": targets, "inputs": inputs, "kernels": self.kernels or KERNELS}
        model = {each.name: getattr(self.spec, each.name) for each in options_of(ModelSpec)}
        return own | vars(self.sampling) | model


def names(given: str | Sequence[str] | None, *, lower: bool = False) -> tuple[str, ...]:
    """Distinct names from a string or several, each of which may be a list with commas."""
    parts = (
        part.strip()
        for each in ([given] if isinstance(given, str) else given or ())
        for part in each.split(",")
    )
    return tuple(dict.fromkeys(part.lower() if lower else part for part in parts if part))


def whole_names(given: str | Sequence[str] | None) -> tuple[str, ...]:
    """From a string or several, which may hold commas, as a zone's name may."""
    return (given,) if isinstance(given, str) else tuple(map(str, given or ()))
