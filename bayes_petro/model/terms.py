"""The terms that add up to the model. Each has its priors, what it gives the solver, and the way back."""

from types import ModuleType
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from bayes_petro.wells.mnemonics import POROSITY_LOGS
from bayes_petro.wells.plugs import ZONE

if TYPE_CHECKING:
    from bayes_petro.model.features import Features, Scaling
    from bayes_petro.model.spec import ModelSpec

type Values = dict[str, Any]
type Names = dict[str, tuple[str, ...]]

TOOL_ERROR = 0.1  # how far a log's calibration is off in one well, in standard deviations of the log
ROCK_NOISE = "rock-noise"


class Prior(NamedTuple):
    """A log-normal prior. One standard deviation multiplies by `factor`, so a factor of 1 fixes the value."""

    median: float
    factor: float


class Term:
    """One term, for a specification and its training plugs.

    Attributes:
        name: what `--without` calls it, if a model can go without it.
        priors: the usual prior of each hyperparameter that it may have.
        in_scatter: those whose unit is the scatter around a least-squares trend.
        chains: how many residuals along depth it has.
    """

    name: ClassVar[str] = ""
    priors: ClassVar[dict[str, Prior]] = {}
    in_scatter: ClassVar[tuple[str, ...]] = ()
    chains = 0

    def __init__(
        self,
        spec: "ModelSpec",
        scaling: "Scaling",
        logs: tuple[str, ...],
        sample: "Features",
        has_depth: bool,
    ) -> None:
        """`sample` is the features of any few rows."""
        self.spec, self.scaling, self.logs, self.sample = spec, scaling, logs, sample
        self.along_depth = spec.well_terms and has_depth

    @property
    def others(self) -> np.ndarray:
        """(d,) True for the logs other than the best porosity log; for none, if there is no such log."""
        first = next((log for log in POROSITY_LOGS if log in self.logs and self.spec.well_terms), None)
        return np.array([first not in (None, log) for log in self.logs])

    def applies(self) -> bool:
        return True

    def default_priors(self) -> dict[str, Prior]:
        return self.priors

    def hyperparameters(self) -> Names:
        """Those that it has here, each with the names of its elements; none for a single number."""
        return dict.fromkeys(self.priors, ())

    def inputs(self, features: "Features") -> np.ndarray:
        """(n, a) what it adds to the inputs of the kernel."""
        return features.x[:, :0]

    def basis(self, features: "Features") -> np.ndarray:
        """(n, p) its linear features."""
        return features.x[:, :0]

    def rock(self, features: "Features") -> np.ndarray:
        """(n, r) what its scales at each row depend on."""
        return features.x[:, :0]

    def scales(self, value: Values, rock: np.ndarray, xp: ModuleType) -> Values:
        """Its share of the solver's Scales and Rows.

        That is `lengths` for its inputs; `trend_sd` for its linear features, and `group_sd` if each well has
        them too; `chain_sd` (n, chains) and `chain_length` for its chains; and the variance `noise` (n,).
        The values are arrays of `xp`, which is NumPy for the solvers and PyTensor for the PyMC model.
        """
        return {}

    def gradient(self, value: Values, rock: np.ndarray, by: Values) -> Values:
        """From the gradient in the log of each of its `scales`, that in the log of each hyperparameter."""
        return {}


class Level(Term):
    """The field's constant, and each well's offset from it."""

    priors: ClassVar = {"offset_sd": Prior(0.35, 1.5)}
    in_scatter = ("offset_sd",)
    _USUAL_WELLS = 2  # the usual median counts for as much as so many wells

    def default_priors(self) -> dict[str, Prior]:
        """Tempering leaves a few wells little say on how wells differ, so the prior takes it from them.

        Their biases hold their tools' errors already, and also the means of their residuals, which other
        terms stand for.
        """
        (usual, factor), scaling = self.priors["offset_sd"], self.scaling
        biases, freedom = scaling.well_biases / scaling.scatter, max(len(scaling.well_biases) - 1, 0)
        squares = np.sum(biases**2) * (freedom / (freedom + 1)) ** 2
        seen = max(squares - freedom * scaling.chance_variance, 0.0)
        expected = usual**2 + (TOOL_ERROR * scaling.explained / scaling.scatter) ** 2
        variance = (seen + self._USUAL_WELLS * expected) / (freedom + self._USUAL_WELLS)
        return {"offset_sd": Prior(float(np.sqrt(variance)), factor)}

    def hyperparameters(self) -> Names:
        return {"offset_sd": ()} if self.spec.well_terms else {}

    def basis(self, features: "Features") -> np.ndarray:
        return np.ones((len(features.x), 1))

    def scales(self, value: Values, rock: np.ndarray, xp: ModuleType) -> Values:
        own = {"group_sd": value["offset_sd"]} if self.spec.well_terms else {}
        return {"trend_sd": float(self.spec.mean != "zero")} | own

    def gradient(self, value: Values, rock: np.ndarray, by: Values) -> Values:
        return {"offset_sd": by["group_sd"]}


class Slopes(Term):
    """The field's slope on each log, and each well's departure from it.

    Physics says that the best porosity log matters. The other logs have to show that they do.
    """

    priors: ClassVar = {
        "slope_sd": Prior(0.7, 1.0),
        "other_slope_sd": Prior(0.16, 2.0),
        "well_slope_sd": Prior(0.04, 1.0),
    }
    in_scatter = ("well_slope_sd",)

    def applies(self) -> bool:
        return self.spec.mean == "linear"

    def default_priors(self) -> dict[str, Prior]:
        median, factor = self.priors["other_slope_sd"]
        return self.priors | {"other_slope_sd": Prior(median * self.scaling.explained, factor)}

    def hyperparameters(self) -> Names:
        wanted = {
            "slope_sd": True,
            "other_slope_sd": self.others.any(),
            "well_slope_sd": self.spec.well_terms,
        }
        return {name: () for name, has in wanted.items() if has}

    def basis(self, features: "Features") -> np.ndarray:
        return features.x

    def scales(self, value: Values, rock: np.ndarray, xp: ModuleType) -> Values:
        own = {"group_sd": value["well_slope_sd"]} if self.spec.well_terms else {}
        return {"trend_sd": xp.where(self.others, value.get("other_slope_sd", 0.0), value["slope_sd"])} | own

    def gradient(self, value: Values, rock: np.ndarray, by: Values) -> Values:
        first, others = by["trend_sd"][~self.others], by["trend_sd"][self.others]
        return {"slope_sd": first, "other_slope_sd": others, "well_slope_sd": by["group_sd"]}


class Response(Term):
    """The curved part of the response to the logs."""

    priors: ClassVar = {"amplitude": Prior(0.2, 2.5), "length": Prior(2.0, 2.0), "shape": Prior(1.0, 2.0)}
    in_scatter = ("amplitude",)

    def hyperparameters(self) -> Names:
        names = {"amplitude": (), "length": self.logs if self.spec.length_per_log else ()}
        return names | ({"shape": ()} if self.spec.kernel == "rq" else {})

    def inputs(self, features: "Features") -> np.ndarray:
        return features.x

    def scales(self, value: Values, rock: np.ndarray, xp: ModuleType) -> Values:
        return {"amplitude": value["amplitude"], "lengths": value["length"], "shape": value.get("shape", 1.0)}

    def gradient(self, value: Values, rock: np.ndarray, by: Values) -> Values:
        return {"amplitude": by["amplitude"], "length": by["lengths"], "shape": by["shape"]}


class Context(Term):
    """Slopes on each log's departures from its own smoothings, with one scale for each band of thickness.

    A log's level differs between wells with its calibration and the fluids, while its contrasts do not. The
    best porosity log should have nearly the same slope at every scale, so it gets little of this.
    """

    name = "context"
    priors: ClassVar = {"detail_sd": Prior(0.1, 2.0), "context_length": Prior(2.0, 2.0)}

    def applies(self) -> bool:
        return self.along_depth and self.spec.mean == "linear"

    def hyperparameters(self) -> Names:
        return {
            "detail_sd": tuple(f"{width:g} m" for width in self.spec.context_widths),
            "context_length": (),
        }

    def basis(self, features: "Features") -> np.ndarray:
        return features.context.reshape(len(features.x), len(self.spec.context_widths) * len(self.logs))

    def inputs(self, features: "Features") -> np.ndarray:
        """All but the finest band."""
        return self.basis(features)[:, len(self.logs) :]

    def scales(self, value: Values, rock: np.ndarray, xp: ModuleType) -> Values:
        by_log = np.where(self.others | ~self.others.any(), 1.0, self.spec.best_log_context)
        return {
            "trend_sd": (value["detail_sd"][:, None] * by_log).ravel(),
            "lengths": value["context_length"],
        }

    def gradient(self, value: Values, rock: np.ndarray, by: Values) -> Values:
        by_band = by["trend_sd"].reshape(-1, len(self.logs)).sum(axis=1)
        return {"detail_sd": by_band, "context_length": by["lengths"]}


class Labels(Term):
    """An effect for each category of each label, such as a facies, and a response that may differ by it.

    One spare category, which no plug has, gives any unseen one its prior width.
    """

    name = "labels"
    priors: ClassVar = {"label_sd": Prior(0.3, 2.0), "label_length": Prior(2.0, 2.0)}
    in_scatter = ("label_sd",)

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(name for name in self.scaling.categories if name != ZONE)

    def applies(self) -> bool:
        return bool(self.labels)

    def hyperparameters(self) -> Names:
        return dict.fromkeys(self.priors, self.labels)

    def basis(self, features: "Features") -> np.ndarray:
        return np.hstack([indicators(self.scaling, features, name) for name in self.labels])

    inputs = basis

    @property
    def _label_of_column(self) -> np.ndarray:
        counts = [len(self.scaling.categories[name]) + 1 for name in self.labels]
        return np.repeat(np.arange(len(counts)), counts)

    def scales(self, value: Values, rock: np.ndarray, xp: ModuleType) -> Values:
        label = self._label_of_column
        return {"trend_sd": value["label_sd"][label], "lengths": value["label_length"][label]}

    def gradient(self, value: Values, rock: np.ndarray, by: Values) -> Values:
        label = self._label_of_column
        return {
            "label_sd": np.bincount(label, by["trend_sd"]),
            "label_length": np.bincount(label, by["lengths"]),
        }


class Zones(Term):
    """An effect for each zone, and a response that may differ by zone and by the place within it."""

    name = "zones"
    priors: ClassVar = {
        "zone_sd": Prior(0.3, 2.0),
        "zone_length": Prior(2.0, 2.0),
        "place_length": Prior(0.6, 2.0),
    }
    in_scatter = ("zone_sd",)

    def applies(self) -> bool:
        return self.spec.well_terms and ZONE in self.scaling.categories

    def basis(self, features: "Features") -> np.ndarray:
        return indicators(self.scaling, features, ZONE)

    def inputs(self, features: "Features") -> np.ndarray:
        return np.column_stack([np.nan_to_num(features.place, nan=0.5), self.basis(features)])

    def scales(self, value: Values, rock: np.ndarray, xp: ModuleType) -> Values:
        is_place = np.arange(len(self.scaling.categories[ZONE]) + 2) == 0
        lengths = xp.where(is_place, value["place_length"], value["zone_length"])
        return {"trend_sd": value["zone_sd"], "lengths": lengths}

    def gradient(self, value: Values, rock: np.ndarray, by: Values) -> Values:
        return {"zone_sd": by["trend_sd"], "place_length": by["lengths"][0], "zone_length": by["lengths"][1:]}


class Profile(Term):
    """A profile down each zone, which all wells share: cosines with the spectrum of a Matern 3/2 kernel."""

    name = "profile"
    priors: ClassVar = {"profile_sd": Prior(0.3, 2.0), "profile_length": Prior(0.3, 2.0)}
    in_scatter = ("profile_sd",)

    def applies(self) -> bool:
        return (
            self.spec.well_terms and ZONE in self.scaling.categories and Zones.name not in self.spec.without
        )

    def basis(self, features: "Features") -> np.ndarray:
        # Where the place is unknown, so is the profile: a last feature has its variance and no mean.
        waves = np.nan_to_num(cosines(features.place, self.spec.profile_cosines))
        waves = np.column_stack([waves, np.isnan(features.place)])
        zones = indicators(self.scaling, features, ZONE)
        return (zones[:, :, None] * waves[:, None]).reshape(len(waves), zones.shape[1] * waves.shape[1])

    def _spectrum(self, value: Values, xp: ModuleType = np) -> tuple[np.ndarray, np.ndarray]:
        """Each feature's share of the variance, and the derivative of its log in the log of the length."""
        squared = (np.pi * np.arange(1, self.spec.profile_cosines + 1) * value["profile_length"]) ** 2
        shares, slopes = (3 + squared) ** -2, -4 * squared / (3 + squared)
        shares = shares / shares.sum()
        return xp.concatenate([shares, np.ones(1)]), xp.concatenate([slopes - shares @ slopes, np.zeros(1)])

    def scales(self, value: Values, rock: np.ndarray, xp: ModuleType) -> Values:
        sd = value["profile_sd"] * xp.sqrt(self._spectrum(value, xp)[0])
        return {"trend_sd": xp.tile(sd, len(self.scaling.categories[ZONE]) + 1)}

    def gradient(self, value: Values, rock: np.ndarray, by: Values) -> Values:
        by_cosine = by["trend_sd"].reshape(-1, self.spec.profile_cosines + 1).sum(axis=0)
        return {"profile_sd": by_cosine, "profile_length": by_cosine * self._spectrum(value)[1] / 2}


class Residual(Term):
    """What the logs miss and a well's plugs share over metres."""

    priors: ClassVar = {"depth_sd": Prior(0.65, 2.0), "depth_length": Prior(8.0, 2.0)}
    in_scatter = ("depth_sd",)
    chains = 1

    def applies(self) -> bool:
        return self.along_depth

    def scales(self, value: Values, rock: np.ndarray, xp: ModuleType) -> Values:
        return {"chain_sd": value["depth_sd"], "chain_length": value["depth_length"]}

    def gradient(self, value: Values, rock: np.ndarray, by: Values) -> Values:
        return {"depth_sd": by["chain_sd"], "depth_length": by["chain_length"]}


class Scatter(Term):
    """A plug's own noise, and a residual over decimetres. Both grow and shrink with the kind of rock."""

    priors: ClassVar = {
        "noise_sd": Prior(0.55, 2.0),
        "short_sd": Prior(0.4, 2.0),
        "short_length": Prior(0.4, 2.0),
        "scatter_factor": Prior(1.0, 1.22),
    }
    in_scatter = ("noise_sd", "short_sd")

    @property
    def chains(self) -> int:  # type: ignore[override]
        return int(self.along_depth)

    @property
    def _varies(self) -> bool:
        return self.spec.well_terms and ROCK_NOISE not in self.spec.without

    def _kinds_of_rock(self, features: "Features") -> dict[str, np.ndarray]:
        """Named (n,) features, each of about unit spread and bounded."""
        scaling, without = self.scaling, self.spec.without
        found = dict(zip(self.logs, 2 * np.tanh(features.x.T / 2), strict=True))
        found["trend squared"] = (2 * np.tanh(features.trend / 2)) ** 2 - 0.7
        if self.along_depth and Context.name not in without:
            # Near a bed boundary, a small error in depth is a large one in the rock.
            contrast = np.abs(features.context @ scaling.trend[1:]) / scaling.explained
            names = (f"contrast over {width:g} m" for width in self.spec.context_widths)
            found |= dict(zip(names, 1.5 * (1 + np.log(0.15 + contrast.T)), strict=True))
        for label, categories in scaling.categories.items():
            if (Zones if label == ZONE else Labels).name in without:
                continue
            if len(categories) > 1:
                names = (f"{label} {each or 'none'}" for each in categories)
                found |= dict(zip(names, indicators(scaling, features, label).T[:-1], strict=True))
            if label == ZONE:
                waves = np.nan_to_num(cosines(features.place, self.spec.noise_cosines))
                found |= {f"cosine {number}": wave for number, wave in enumerate(waves.T, 1)}
        return found

    def hyperparameters(self) -> Names:
        names: Names = {"noise_sd": ()} | ({"short_sd": (), "short_length": ()} if self.chains else {})
        return names | ({"scatter_factor": tuple(self._kinds_of_rock(self.sample))} if self._varies else {})

    def rock(self, features: "Features") -> np.ndarray:
        return (
            np.column_stack(list(self._kinds_of_rock(features).values()))
            if self._varies
            else features.x[:, :0]
        )

    def _log_factor(self, value: Values, rock: np.ndarray, xp: ModuleType) -> np.ndarray:
        """(n,) bounded, or else many plugs let the factors grow until whole kinds of rock have no say."""
        if not self._varies:
            return xp.zeros(rock.shape[0])
        linear, most = rock @ xp.log(value["scatter_factor"]), self.spec.rock_noise_range
        return linear if most is None else most * xp.tanh(linear / most)

    def scales(self, value: Values, rock: np.ndarray, xp: ModuleType) -> Values:
        factor = xp.exp(self._log_factor(value, rock, xp))
        noise = {"noise": (value["noise_sd"] * factor) ** 2}
        if not self.chains:
            return noise
        return noise | {
            "chain_sd": value["short_sd"] * factor[:, None],
            "chain_length": value["short_length"],
        }

    def gradient(self, value: Values, rock: np.ndarray, by: Values) -> Values:
        by_noise, by_short = 2 * by["noise"], by["chain_sd"].sum(axis=1)
        found = {"noise_sd": by_noise, "short_sd": by_short, "short_length": by["chain_length"]}
        slope = 1 - (self._log_factor(value, rock, np) / (self.spec.rock_noise_range or np.inf)) ** 2
        return found | {"scatter_factor": ((by_noise + by_short) * slope) @ rock}


class Ceiling(Term):
    """The best grade of rock, which the target approaches through a `Warp`. It keeps mean k finite."""

    name = "warp"
    priors: ClassVar = {"ceiling": Prior(0.3, 2.5), "ceiling_width": Prior(0.8, 2.0)}

    def applies(self) -> bool:
        return self.spec.well_terms or self.spec.robust

    def default_priors(self) -> dict[str, Prior]:
        """At the usual medians, tempering would leave a target bent that has no ceiling within reach."""
        if self.scaling.warp_medians is None:
            return self.priors
        return {
            name: Prior(float(median), usual.factor)
            for (name, usual), median in zip(self.priors.items(), self.scaling.warp_medians, strict=True)
        }

    def scales(self, value: Values, rock: np.ndarray, xp: ModuleType) -> Values:
        gap = ceiling_gap(self.spec, value["ceiling"], xp)
        return {"warp": (self.scaling.greatest + gap, value["ceiling_width"])}

    def gradient(self, value: Values, rock: np.ndarray, by: Values) -> Values:
        by_ceiling, by_width = by["warp"]
        slope = 1 - np.tanh(value["ceiling"] / self.spec.ceiling_range) ** 2
        return {
            "ceiling": value["ceiling"] * slope * by_ceiling,
            "ceiling_width": value["ceiling_width"] * by_width,
        }


def ceiling_gap(spec: "ModelSpec", ceiling: Any, xp: ModuleType) -> Any:
    """From the greatest plug up to the ceiling. Unbounded, a few draws would make up most of mean k."""
    return spec.least_ceiling + spec.ceiling_range * xp.tanh(ceiling / spec.ceiling_range)


def indicators(scaling: "Scaling", features: "Features", label: str) -> np.ndarray:
    """(n, categories + 1) ones and zeros. The last column is for any unseen category."""
    return np.eye(len(scaling.categories[label]) + 1)[features.category[label]]


def cosines(place: np.ndarray, count: int) -> np.ndarray:
    """(n, count) of unit mean square over a zone, from half a wave upwards."""
    return np.sqrt(2) * np.cos(np.pi * np.outer(place, np.arange(1, count + 1)))


# The terms that each well has for itself come first, as the solver takes them from the first features.
TERMS = (Level, Slopes, Response, Context, Zones, Profile, Labels, Residual, Scatter, Ceiling)
USUAL_PRIORS = {name: prior for term in TERMS for name, prior in term.priors.items()}
