"""What to fit and how, as plain data. It imports nothing heavy, as the command line shows its choices."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Self, get_args

from bayes_petro.errors import InputError

Kernel = Literal["se", "rq", "matern52", "matern32", "exp"]
Mean = Literal["zero", "constant", "linear"]
SolverChoice = Literal["auto", "exact", "sparse"]
Method = Literal["map", "nuts"]
KERNELS: tuple[Kernel, ...] = get_args(Kernel)


class Prior(NamedTuple):
    """A log-normal prior. One standard deviation multiplies by `factor`, so a factor of 1 fixes the value."""

    median: float
    factor: float


# Lengths are in standard deviations of the logs, depth_length in m, and slope_sd and detail_sd in standard
# deviations of the target. The rest are in units of the scatter around a least-squares trend.
# The kernel's and the depth residual's priors are firm. Left free, the kernel recognises a training well's
# beds by their logs, which fills gaps in that well and misleads in the next one.
DEFAULT_PRIORS = {
    "amplitude": Prior(0.35, 1.1),
    "length": Prior(2.0, 1.4),
    "shape": Prior(1.0, 2.0),
    "noise_sd": Prior(0.55, 2.0),
    "offset_sd": Prior(0.35, 2.0),
    "depth_sd": Prior(0.65, 1.2),
    "depth_length": Prior(8.0, 1.3),
    "slope_sd": Prior(0.4, 1.0),
    "well_slope_sd": Prior(0.08, 1.0),
    "detail_sd": Prior(0.1, 1.0),
}
# The paper maximises the likelihood alone, which priors this wide hardly move.
_PAPER_PRIORS = {name: Prior(1.0, 10.0) for name in ("amplitude", "length", "shape", "noise_sd")}


def check_choice(what: str, value: object, choices: tuple[object, ...]) -> None:
    if value not in choices:
        raise InputError(f"Unknown {what} {value!r}. Choose from {', '.join(map(str, choices))}.")


@dataclass(frozen=True)
class ModelSpec:
    """One GP. The defaults are the well-aware model; `ModelSpec.paper()` is the paper's.

    Attributes:
        mean: the trend in the standardised logs. "zero" is the training mean, with no uncertainty.
        length_per_log: one length scale for each log, or one for all.
        well_terms: each well's offset and slopes, the residual along depth, and calibration for new wells.
        robust: limit the pull of outlying plugs, of log spikes and of a well with a faulty log.
        priors: replacements for any of DEFAULT_PRIORS.
        inducing: the number of inducing points of the sparse solver.
    """

    kernel: Kernel = "exp"
    mean: Mean = "linear"
    length_per_log: bool = True
    well_terms: bool = True
    robust: bool = True
    log_permeability: bool = True
    log_resistivity: bool = True
    priors: dict[str, Prior] = field(default_factory=dict)
    solver: SolverChoice = "auto"
    inducing: int = 128

    def __post_init__(self) -> None:
        check_choice("kernel", self.kernel, KERNELS)
        check_choice("mean", self.mean, get_args(Mean))
        check_choice("solver", self.solver, get_args(SolverChoice))
        if not 2 <= self.inducing <= 4000:
            raise InputError(f"{self.inducing} inducing points: choose from 2 to 4,000.")
        priors = DEFAULT_PRIORS | {name: Prior(*map(float, prior)) for name, prior in self.priors.items()}
        for name, (median, factor) in priors.items():
            check_choice("prior", name, tuple(DEFAULT_PRIORS))
            if not (0 < median < math.inf and 1 <= factor < math.inf):
                raise InputError(f"The prior of {name} needs a median above 0 and a factor of 1 or more.")
        # Every prior is spelt out, so that a saved model does not depend on a later release's defaults.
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
        priors = _PAPER_PRIORS | changes.pop("priors", {})
        return cls(**(settings | changes), priors=priors)


@dataclass(frozen=True)
class Sampling:
    """How to infer the hyperparameters.

    Attributes:
        starts: starting points of the search for the mode: the prior's median, then draws from the prior.
        max_draws: where NUTS gives up, in draws for each chain.
    """

    method: Method = "map"
    seed: int = 0
    starts: int = 3
    chains: int = 4
    max_draws: int = 2000

    def __post_init__(self) -> None:
        check_choice("method", self.method, get_args(Method))
        for name, least in {"seed": 0, "starts": 1, "chains": 2, "max_draws": 20}.items():
            if getattr(self, name) < least:
                raise InputError(f"{name} is {getattr(self, name)}, but must be {least} or more.")
