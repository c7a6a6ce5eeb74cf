"""The vector that MAP and NUTS move: the logarithms of the hyperparameters that are free."""

from dataclasses import dataclass, replace
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from bayes_petro.gp.covariance import Evaluation, Rows, Scales
from bayes_petro.gp.warp import Warp
from bayes_petro.model.features import Features, Scaling
from bayes_petro.model.spec import ModelSpec
from bayes_petro.model.terms import TERMS, Ceiling, Term, Values

_JITTER = 1e-6
# The scales that have an element for each of a term's columns, and which of its columns those are.
_BY_COLUMN = {"lengths": "inputs", "trend_sd": "basis", "group_sd": "basis", "chain_length": "chains"}


@dataclass(frozen=True)
class Points(Rows):
    """Rows with what their `noise` and `chain_sd` depend on: the `rock` (n, r), and the features' `doubt`."""

    rock: np.ndarray
    doubt: np.ndarray


class Setting(NamedTuple):
    """What one theta comes to at some points."""

    scales: Scales
    rows: Points
    warp: Warp


class Combined(NamedTuple):
    """The same in any kind of array, with the points' `chain_sd` (n, c) and `noise` (n,) on their own."""

    scales: Scales
    chain_sd: Any
    noise: Any
    warp: Warp


class _Columns(NamedTuple):
    """One term's columns among the kernel's inputs, the basis, the rock's features and the chains."""

    inputs: slice
    basis: slice
    rock: slice
    chains: slice


class Hyperparameters:
    """The model's terms together: from theta (size,) to what the solver takes, and from its gradient back.

    Attributes:
        elements: the names of each hyperparameter's elements; none for a single number.
        priors: those in force: the specification's, or else the terms' defaults.
        free: where each that is not fixed stands in theta.
    """

    def __init__(
        self, spec: ModelSpec, scaling: Scaling, logs: tuple[str, ...], sample: Features, *, has_depth: bool
    ) -> None:
        every = (
            kind(spec, scaling, logs, sample, has_depth) for kind in TERMS if kind.name not in spec.without
        )
        self.scatter, self.terms = scaling.scatter, dict[Term, _Columns]()
        ends = np.zeros(4, dtype=int)
        for term in (term for term in every if term.applies()):
            widths = [part(sample).shape[1] for part in (term.inputs, term.basis, term.rock)]
            starts, ends = ends, ends + np.r_[widths, term.chains]
            self.terms[term] = _Columns(*map(slice, starts, ends))
        self.chains = int(ends[3])

        self.elements = {name: each for term in self.terms for name, each in term.hyperparameters().items()}
        defaults = {name: prior for term in self.terms for name, prior in term.default_priors().items()}
        self.priors = {name: spec.priors.get(name, defaults[name]) for name in self.elements}
        self.fixed: Values = {}
        self.free: dict[str, slice] = {}
        priors: list[tuple[float, float]] = []
        for name, elements in self.elements.items():
            (median, factor), size = self.priors[name], len(elements) or 1
            if factor == 1:
                self.fixed[name] = np.full(size, median) if elements else median
            else:
                self.free[name] = slice(len(priors), len(priors) + size)
                priors += [(median, factor)] * size
        self.prior_mean, self.prior_sd = np.log(np.reshape(priors, (-1, 2))).T
        self.size = len(priors)

    @property
    def names(self) -> list[str]:
        """In the order of theta, as ArviZ labels them."""
        return [
            label for name in self.free for label in [f"{name}[{e}]" for e in self.elements[name]] or [name]
        ]

    @property
    def dimensions(self) -> dict[str, str]:
        """For xarray and PyMC, the name of the axis of each free hyperparameter that has elements."""
        return {
            name: "log" if name == "length" else f"{name}_of" for name in self.free if self.elements[name]
        }

    def points(self, features: Features, group: np.ndarray, position: np.ndarray) -> Points:
        """Points whose `noise` and `chain_sd` await a theta. `group` and `position` are (n,)."""
        x, basis, rock = (
            np.hstack([getattr(term, part)(features) for term in self.terms])
            for part in ("inputs", "basis", "rock")
        )
        along = np.repeat(position[:, None], self.chains, axis=1)
        return Points(x, basis, group, along, np.zeros_like(along), np.zeros(len(x)), rock, features.doubt)

    def split(self, values: np.ndarray) -> dict[str, np.ndarray]:
        """Values (..., size) by the name of their hyperparameter."""
        return {
            name: values[..., span if self.elements[name] else span.start] for name, span in self.free.items()
        }

    def values(self, free: Values) -> Values:
        """Every hyperparameter as the terms take it, from the `free` ones in the units of their priors."""
        value = self.fixed | free
        in_scatter = (name for term in self.terms for name in term.in_scatter if name in value)
        return value | {name: self.scatter * value[name] for name in in_scatter}

    def at(self, theta: np.ndarray, points: Points) -> Setting:
        value = self.values(self.split(np.exp(theta)))
        scales, chain_sd, noise, warp = self.combine(value, points.rock, points.doubt, np)
        return Setting(
            scales._replace(amplitude=float(scales.amplitude), shape=float(scales.shape)),
            replace(points, chain_sd=chain_sd, noise=noise),
            Warp(*map(float, warp)),
        )

    def warp(self, theta: np.ndarray) -> Warp:
        """That of `at` alone, which is far cheaper for thousands of draws."""
        value = self.values(self.split(np.exp(theta)))
        ceilings = (
            term.scales(value, np.empty(0), np)["warp"] for term in self.terms if isinstance(term, Ceiling)
        )
        return Warp(*map(float, next(ceilings, ())))

    def combine(self, value: Values, rock: Any, doubt: Any, xp: ModuleType) -> Combined:
        """The terms' scales side by side, at points with this `rock` (n, r) and `doubt` (n,).

        `xp` is NumPy, or PyTensor for the PyMC model.
        """
        pieces: dict[str, list] = {name: [np.empty(0)] for name in _BY_COLUMN}
        chain_sd, noise = [xp.zeros((doubt.shape[0], 0))], _JITTER
        rest: Values = {"warp": ()}
        for term, columns in self.terms.items():
            scales = term.scales(value, rock[:, columns.rock], xp)
            for name, part in _BY_COLUMN.items():
                if name in scales:
                    span = getattr(columns, part)
                    pieces[name].append(scales.pop(name) * np.ones(span.stop - span.start))
            if term.chains:
                chain_sd.append(scales.pop("chain_sd") * xp.ones((doubt.shape[0], term.chains)))
            noise = noise + scales.pop("noise", 0.0)
            rest |= scales
        joined = {name: xp.concatenate(each) for name, each in pieces.items()}
        # What is not known of the logs runs along depth as the logs do, so the residuals share it.
        return Combined(
            Scales(amplitude=rest["amplitude"], shape=rest["shape"], **joined),
            xp.sqrt(xp.concatenate(chain_sd, axis=1) ** 2 + doubt[:, None] / max(self.chains, 1)),
            noise if self.chains else noise + doubt,
            Warp(*rest["warp"]),
        )

    def gradient(
        self, theta: np.ndarray, points: Points, found: Evaluation, by_warp: np.ndarray
    ) -> np.ndarray:
        """(size,) gradient of the log likelihood in theta, from points that are `at` theta.

        `by_warp` is the gradient in the fields of the Warp.
        """
        value = self.values(self.split(np.exp(theta)))
        by_scales, gradient = found.gradient, np.zeros(self.size)
        by_chain_sd = found.chain_sd_gradient * (
            1 - points.doubt[:, None] / (self.chains * points.chain_sd**2)
        )
        for term, columns in self.terms.items():
            rock = points.rock[:, columns.rock]
            by = by_scales._asdict() | {
                "lengths": by_scales.lengths[columns.inputs],
                "trend_sd": by_scales.trend_sd[columns.basis],
                "group_sd": by_scales.group_sd[columns.basis],
                "chain_sd": by_chain_sd[:, columns.chains],
                "chain_length": by_scales.chain_length[columns.chains],
                "warp": by_warp,
            }
            if "noise" in (scales := term.scales(value, rock, np)):
                by["noise"] = found.noise_gradient * scales["noise"]
            for name, part in term.gradient(value, rock, by).items():
                if name in self.free:  # one number may set several scales
                    gradient[self.free[name]] += part if self.elements[name] else np.sum(part)
        return gradient

    def log_prior(self, theta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The normal log density of each element of theta (..., size), and its derivative."""
        z = (theta - self.prior_mean) / self.prior_sd
        return -0.5 * z**2 - np.log(self.prior_sd * np.sqrt(2 * np.pi)), -z / self.prior_sd
