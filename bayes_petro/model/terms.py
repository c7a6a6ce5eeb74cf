"""The terms that add up to the model. Each has its priors, what it gives the solver, and the way back."""

from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from bayes_petro.gp import chain
from bayes_petro.gp.covariance import Rows

if TYPE_CHECKING:
    from bayes_petro.model.spec import ModelSpec

type Values = dict[str, Any]

_DETAIL_LENGTH = 1.0  # m
# Resampled or smoothed core has no scatter between neighbours. A fit that believed it would take its slopes
# from differences across centimetres, which logs do not resolve.
_NOISE_SHARE = 0.5


class Prior(NamedTuple):
    """A log-normal prior. One standard deviation multiplies by `factor`, so a factor of 1 fixes the value."""

    median: float
    factor: float


class Term:
    """One term, for a specification and its training rows.

    Attributes:
        priors: the default prior of each hyperparameter that it may have.
        in_scatter: those whose unit is the scatter around a least-squares trend.
        sizes: the hyperparameters that it has here: () for a number, (d,) for one on each log. None if the
            model goes without the term.
    """

    priors: ClassVar[dict[str, Prior]] = {}
    in_scatter: ClassVar[tuple[str, ...]] = ()
    sizes: dict[str, tuple[int, ...]] | None

    def __init__(self, spec: "ModelSpec", rows: Rows, *, along_depth: bool) -> None:
        self.spec, self.rows, self.along_depth, self.logs = spec, rows, along_depth, rows.x.shape[1]
        self.sizes = self.hyperparameters()

    def hyperparameters(self) -> dict[str, tuple[int, ...]] | None:
        return dict.fromkeys(self.priors, ())

    def basis(self, x: np.ndarray, *, training: bool) -> np.ndarray:
        """(n, p) its linear features at standardised logs (n, d)."""
        return x[:, :0]

    def scales(self, value: Values) -> Values:
        """Its share of the solver's Scales, with a `trend_sd` and a `group_sd` for each of its features.

        "noise" is a variance, which is added to that of the other terms.
        """
        raise NotImplementedError

    def gradient(self, value: Values, by: Values) -> Values:
        """From the gradient in the log of each of its `scales`, that in the log of each hyperparameter."""
        raise NotImplementedError


class Response(Term):
    """The curved part of the response to the logs.

    Its priors are firm. Left free, it recognises a training well's beds by their logs, which fills gaps in
    that well and misleads in the next one.
    """

    priors: ClassVar = {"amplitude": Prior(0.35, 1.1), "length": Prior(2.0, 1.4), "shape": Prior(1.0, 2.0)}
    in_scatter = ("amplitude",)

    def hyperparameters(self) -> dict[str, tuple[int, ...]]:
        sizes = {"amplitude": (), "length": (self.logs,) if self.spec.length_per_log else ()}
        return sizes | ({"shape": ()} if self.spec.kernel == "rq" else {})

    def scales(self, value: Values) -> Values:
        lengths = value["length"] * np.ones(self.logs)
        return {"amplitude": value["amplitude"], "lengths": lengths, "shape": value.get("shape", 1.0)}

    def gradient(self, value: Values, by: Values) -> Values:
        return {"amplitude": by["amplitude"], "length": by["lengths"], "shape": by["shape"]}


class Noise(Term):
    """A plug's own scatter."""

    priors: ClassVar = {"noise_sd": Prior(0.55, 2.0)}
    in_scatter = ("noise_sd",)

    def scales(self, value: Values) -> Values:
        return {"noise": value["noise_sd"] ** 2}

    def gradient(self, value: Values, by: Values) -> Values:
        return {"noise_sd": 2 * by["noise"]}


class Level(Term):
    """The field's constant, and each well's offset from it."""

    priors: ClassVar = {"offset_sd": Prior(0.35, 2.0)}
    in_scatter = ("offset_sd",)

    def hyperparameters(self) -> dict[str, tuple[int, ...]]:
        return {"offset_sd": ()} if self.spec.well_terms else {}

    def basis(self, x: np.ndarray, *, training: bool) -> np.ndarray:
        return np.ones((len(x), 1))

    def scales(self, value: Values) -> Values:
        return {"trend_sd": float(self.spec.mean != "zero"), "group_sd": value.get("offset_sd", 0.0)}

    def gradient(self, value: Values, by: Values) -> Values:
        return {"offset_sd": by["group_sd"]}


class Residual(Term):
    """What the logs miss and neighbouring plugs share. It brings noise of half its variance."""

    priors: ClassVar = {"depth_sd": Prior(0.65, 1.2), "depth_length": Prior(8.0, 1.3)}
    in_scatter = ("depth_sd",)

    def hyperparameters(self) -> dict[str, tuple[int, ...]] | None:
        return super().hyperparameters() if self.along_depth else None

    def scales(self, value: Values) -> Values:
        sd = value["depth_sd"]
        return {"chain_sd": sd, "chain_length": value["depth_length"], "noise": _NOISE_SHARE * sd**2}

    def gradient(self, value: Values, by: Values) -> Values:
        return {"depth_sd": by["chain_sd"] + 2 * by["noise"].sum(), "depth_length": by["chain_length"]}


class Slopes(Term):
    """The field's slope on each log, and each well's departure from it."""

    priors: ClassVar = {"slope_sd": Prior(0.4, 1.0), "well_slope_sd": Prior(0.08, 1.0)}
    in_scatter = ("well_slope_sd",)

    def hyperparameters(self) -> dict[str, tuple[int, ...]] | None:
        if self.spec.mean != "linear":
            return None
        return super().hyperparameters() if self.spec.well_terms else {"slope_sd": ()}

    def basis(self, x: np.ndarray, *, training: bool) -> np.ndarray:
        return x

    def scales(self, value: Values) -> Values:
        return {"trend_sd": value["slope_sd"], "group_sd": value.get("well_slope_sd", 0.0)}

    def gradient(self, value: Values, by: Values) -> Values:
        return {"slope_sd": by["trend_sd"], "well_slope_sd": by["group_sd"]}


class Detail(Term):
    """Slopes on each log less its running mean, the part that tool resolution and depth errors blur most.

    A new depth gets the detail that is usual for its logs, so its prediction needs no neighbours.
    """

    priors: ClassVar = {"detail_sd": Prior(0.1, 1.0)}

    def hyperparameters(self) -> dict[str, tuple[int, ...]] | None:
        return super().hyperparameters() if self.along_depth and self.spec.mean == "linear" else None

    def basis(self, x: np.ndarray, *, training: bool) -> np.ndarray:
        trend = np.column_stack([np.ones(len(x)), x])
        if not training:
            return trend @ self._usual
        sums = chain.weighted_sums(self.rows.steps / _DETAIL_LENGTH, trend)
        detail = x - sums[:, 1:] / sums[:, :1]
        self._usual: np.ndarray = np.linalg.lstsq(trend, detail, rcond=1e-6)[0]
        return detail

    def scales(self, value: Values) -> Values:
        return {"trend_sd": value["detail_sd"]}

    def gradient(self, value: Values, by: Values) -> Values:
        return {"detail_sd": by["trend_sd"]}


TERMS = (Response, Noise, Level, Residual, Slopes, Detail)
DEFAULT_PRIORS = {name: prior for term in TERMS for name, prior in term.priors.items()}
