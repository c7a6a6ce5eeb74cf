"""The vector that MAP and NUTS move: the logarithms of the hyperparameters that are free."""

import math
from collections import defaultdict
from itertools import pairwise

import numpy as np

from bayes_petro.gp.covariance import Evaluation, Rows, Scales
from bayes_petro.model.spec import ModelSpec
from bayes_petro.model.terms import TERMS, Values

_JITTER = 1e-6


class Hyperparameters:
    """The model's terms together: from theta (size,) to the solver's scales, and from its gradient back.

    Attributes:
        basis: (n, p) the terms' features at the training rows.
    """

    def __init__(self, spec: ModelSpec, rows: Rows, *, has_depth: bool, scatter: float = 1.0) -> None:
        every = (kind(spec, rows, along_depth=spec.well_terms and has_depth) for kind in TERMS)
        self.terms, self.scatter = [term for term in every if term.sizes is not None], scatter
        self.shapes = {name: shape for term in self.terms for name, shape in (term.sizes or {}).items()}
        self.fixed = {name: median for name, (median, factor) in spec.priors.items() if factor == 1}
        self.fixed = {name: median for name, median in self.fixed.items() if name in self.shapes}
        self.free: dict[str, slice] = {}
        priors: list[tuple[float, float]] = []
        for name, shape in self.shapes.items():
            if name not in self.fixed:
                self.free[name] = slice(len(priors), len(priors) + math.prod(shape))
                priors += [spec.priors[name]] * math.prod(shape)
        self.prior_mean, self.prior_sd = np.log(np.reshape(priors, (-1, 2))).T
        self.size = len(priors)
        parts = [term.basis(rows.x, training=True) for term in self.terms]
        self.basis = np.hstack(parts)
        self._columns = [slice(*ends) for ends in pairwise(np.cumsum([0, *(p.shape[1] for p in parts)]))]

    def new_basis(self, x: np.ndarray) -> np.ndarray:
        """(n, p) the terms' features at standardised logs x (n, d) to predict."""
        return np.hstack([term.basis(x, training=False) for term in self.terms])

    def split(self, values: np.ndarray) -> dict[str, np.ndarray]:
        """Values (..., size) by the name of their hyperparameter."""
        return {
            name: values[..., span if self.shapes[name] else span.start] for name, span in self.free.items()
        }

    def _values(self, theta: np.ndarray) -> Values:
        value: Values = self.fixed | self.split(np.exp(theta))
        in_scatter = (name for term in self.terms for name in term.in_scatter if name in value)
        return value | {name: self.scatter * value[name] for name in in_scatter}

    def scales(self, theta: np.ndarray) -> Scales:
        value, width = self._values(theta), self.basis.shape[1]
        linear: Values = {"trend_sd": np.zeros(width), "group_sd": np.zeros(width)}
        rest: Values = {"chain_sd": 0.0, "chain_length": 1.0}
        for term, columns in zip(self.terms, self._columns, strict=True):
            for name, scale in term.scales(value).items():
                if name in linear:
                    linear[name][columns] = scale
                elif name != "noise":
                    rest[name] = scale if np.ndim(scale) else float(scale)
        return Scales(**linear, **rest)

    def noise(self, theta: np.ndarray, rows: Rows) -> np.ndarray:
        """(n,) the variance of a plug's own scatter at each row."""
        value = self._values(theta)
        return sum((term.scales(value).get("noise", 0.0) for term in self.terms), np.full(len(rows), _JITTER))

    def gradient(self, theta: np.ndarray, evaluation: Evaluation) -> np.ndarray:
        """(size,) gradient of the log likelihood in theta."""
        value, by_scales = self._values(theta), evaluation.gradient._asdict()
        found: Values = defaultdict(float)
        for term, columns in zip(self.terms, self._columns, strict=True):
            by = by_scales | {name: by_scales[name][columns] for name in ("trend_sd", "group_sd")}
            by["noise"] = evaluation.noise_gradient * term.scales(value).get("noise", 0.0)
            for name, part in term.gradient(value, by).items():
                # One number may set several scales.
                found[name] += part if self.shapes.get(name) else np.sum(part)
        return np.hstack([found[name] for name in self.free])

    def log_prior(self, theta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The normal log density of each element of theta (..., size), and its derivative."""
        z = (theta - self.prior_mean) / self.prior_sd
        return -0.5 * z**2 - np.log(self.prior_sd * np.sqrt(2 * np.pi)), -z / self.prior_sd
