"""The options that `compare` and `fit` share, and the data that they select."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from bayes_petro.io.load import load_study, study_from_frame
from bayes_petro.model.limits import MIN_PLUGS
from bayes_petro.model.spec import (
    KERNELS,
    Kernel,
    Mean,
    Method,
    ModelSpec,
    Sampling,
    SolverChoice,
    check_choice,
)
from bayes_petro.targets import TARGETS
from bayes_petro.wells.plugs import Plugs
from bayes_petro.wells.study import Study
from bayes_petro.wells.well import Note

type Data = str | os.PathLike | Sequence[str | os.PathLike] | pd.DataFrame | Study

_SPEC_OPTIONS = (
    "mean",
    "length_per_log",
    "well_terms",
    "robust",
    "log_permeability",
    "log_resistivity",
    "solver",
    "inducing",
)


@dataclass(frozen=True, kw_only=True)
class Options:
    """The command line's options under the same names. None leaves a setting to the model; see ModelSpec.

    Attributes:
        priors: (median, factor) by hyperparameter.
        detection_limit: permeability at or below this, in mD, is censored.
    """

    targets: Sequence[str] = ()
    inputs: Sequence[str] = ()
    kernels: Sequence[Kernel] = ()
    paper: bool = False
    method: Method = "map"
    seed: int = 0
    detection_limit: float | None = None
    mean: Mean | None = None
    length_per_log: bool | None = None
    well_terms: bool | None = None
    robust: bool | None = None
    log_permeability: bool | None = None
    log_resistivity: bool | None = None
    priors: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    solver: SolverChoice | None = None
    inducing: int | None = None
    starts: int = Sampling.starts
    chains: int = Sampling.chains
    max_draws: int = Sampling.max_draws

    def __post_init__(self) -> None:
        for name in ("targets", "inputs", "kernels"):
            object.__setattr__(self, name, names(getattr(self, name), lower=name != "inputs"))
        for target in self.targets:
            check_choice("target", target, tuple(TARGETS))
        _ = self.specs, self.sampling  # refuse a bad setting before any file is read

    @property
    def specs(self) -> list[ModelSpec]:
        """One for each kernel."""
        changes: dict[str, Any] = {
            name: value for name in _SPEC_OPTIONS if (value := getattr(self, name)) is not None
        }
        changes["priors"] = dict(self.priors)
        spec = (ModelSpec.paper if self.paper else ModelSpec)(**changes)
        return [replace(spec, kernel=kernel) for kernel in self.kernels or KERNELS]

    @property
    def sampling(self) -> Sampling:
        return Sampling(self.method, self.seed, self.starts, self.chains, self.max_draws)

    def load(self, data: Data) -> tuple[Study, dict[str, Plugs]]:
        """The study, and the plugs of each target with the same inputs. By default, of those with enough."""
        if isinstance(data, Study):
            study = data
        elif isinstance(data, pd.DataFrame):
            study = study_from_frame(data, detection_limit=self.detection_limit)
        else:
            paths = [data] if isinstance(data, str | os.PathLike) else data
            study = load_study([Path(path) for path in paths], detection_limit=self.detection_limit)
        inputs = study.resolve_inputs(self.inputs) if self.inputs else study.default_inputs()
        targets = [target for target in TARGETS if target in (self.targets or study.targets() or TARGETS)]
        plugs = {target: study.plugs(target, inputs) for target in targets}
        enough = {target: each for target, each in plugs.items() if len(each) >= MIN_PLUGS}
        if self.targets or not enough:
            return study, plugs
        texts = (
            f"{each.target.title} is left out: a fit needs {MIN_PLUGS} plugs that have it and every input, "
            f"and the data have {len(each)}."
            for target, each in plugs.items()
            if target not in enough
        )
        return replace(study, notes=(*(Note("warning", "", text) for text in texts), *study.notes)), enough

    def settings(self, plugs: dict[str, Plugs]) -> dict[str, Any]:
        """Everything that decides the numbers, with the defaults filled in."""
        model = {name: value for name, value in vars(self.specs[0]).items() if name != "kernel"}
        return {
            "targets": list(plugs),
            "inputs": next(iter(plugs.values())).inputs,
            "kernels": [spec.kernel for spec in self.specs],
            "paper": self.paper,
            "detection_limit": self.detection_limit,
            **vars(self.sampling),
            **model,
        }


def names(given: str | Sequence[str] | None, *, lower: bool = False) -> tuple[str, ...]:
    """Distinct names from a string or several, each of which may be a list with commas."""
    parts = (
        part.strip()
        for each in ([given] if isinstance(given, str) else given or ())
        for part in each.split(",")
    )
    return tuple(dict.fromkeys(part.lower() if lower else part for part in parts if part))
