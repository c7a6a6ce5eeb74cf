"""The coefficients that a petrophysicist reads: slopes, the effects of zones and labels, and wells' offsets.

The likelihood integrates them out, but given the hyperparameters they are normal. With their prior covariance
S, their covariance C (n, p) with the plugs and the plugs' own covariance K, their mean is C' K^-1 t and their
covariance is S - C' K^-1 C.
"""

from typing import NamedTuple

import numpy as np

from bayes_petro.gp.covariance import Marginal
from bayes_petro.model.design import Design
from bayes_petro.model.hyperparameters import Hyperparameters, Points, Setting
from bayes_petro.model.terms import Context, Labels, Profile, Slopes, Zones
from bayes_petro.wells.plugs import ZONE

_SHARED = {Slopes: "slope", Context: "context_slope", Zones: "zone_effect", Labels: "label_effect"}


class Coefficients:
    """p coefficients: those of the terms that all wells share, then each well's offset.

    They are on the scale of the standardised target `y` (n,). The warp flattens a latent coefficient towards
    the ceiling, so each is multiplied by the warp's mean slope over the plugs.
    """

    def __init__(self, hyper: Hyperparameters, points: Points, y: np.ndarray) -> None:
        self.y = y
        weights = _weights(hyper, points)
        self._used = np.flatnonzero(weights.any(axis=1))
        self._basis, self._weights = points.basis[:, self._used], weights[self._used]
        wells = points.spans.values() if _has_offsets(hyper) else ()
        self._starts = np.array([span.start for span in wells], dtype=int)

    def given(self, setting: Setting, marginal: Marginal) -> tuple[np.ndarray, np.ndarray]:
        """Their mean (p,) and covariance (p, p) at one draw of the hyperparameters."""
        if not self._weights.size and not self._starts.size:
            return np.empty(0), np.empty((0, 0))
        shared = setting.scales.trend_sd[self._used, None] ** 2 * self._weights
        own = setting.scales.group_sd[:1].repeat(len(self._starts)) ** 2
        prior = np.diag(np.r_[(shared * self._weights).sum(axis=0), own])
        # An offset's column of C is its variance times the well's indicator, which is never built.
        cross, factors = self._basis @ shared, np.r_[np.ones(shared.shape[1]), own]
        mean = factors * np.r_[marginal.weights @ cross, np.add.reduceat(marginal.weights, self._starts)]
        explained = np.outer(factors, factors) * marginal.gram(cross, self._starts)
        slope = np.exp(-setting.warp.latent(self.y)[1]).mean()
        return slope * mean, slope**2 * (prior - explained)

    def draw(self, theta: np.ndarray, setting: Setting, marginal: Marginal) -> np.ndarray:
        """(p,) seeded by theta, so that it does not depend on which process asks, or when."""
        mean, covariance = self.given(setting, marginal)
        rng = np.random.default_rng(np.frombuffer(theta.tobytes(), np.uint32))
        values, vectors = np.linalg.eigh(covariance)
        # The symmetric root is unique, whereas the eigenvectors' signs depend on the machine.
        return mean + (vectors * np.sqrt(np.maximum(values, 0.0))) @ (
            rng.standard_normal(len(mean)) @ vectors
        )


class Effect(NamedTuple):
    """One variable of the posterior.

    Attributes:
        span: where it stands among the Coefficients.
        coords: the labels along each of its dimensions.
        factors: for each element of its last dimension, what brings a coefficient to the `units`.
    """

    span: slice
    coords: dict[str, list[str]]
    factors: np.ndarray
    units: list[str]

    def physical(self, coefficients: np.ndarray) -> np.ndarray:
        """Its part of `coefficients` (..., p), shaped as its dimensions and in its units."""
        shape = (*coefficients.shape[:-1], *map(len, self.coords.values()))
        return coefficients[..., self.span].reshape(shape) * self.factors


def named_effects(design: Design) -> dict[str, Effect]:
    """Those that this model has, by name."""
    scaling, spec, logs, unit = design.scaling, design.spec, list(design.plugs.inputs), design.scale.name
    labels = [
        f"{label} {category or '(none)'}"
        for label, categories in scaling.categories.items()
        if label != ZONE
        for category in categories
    ]
    coords = {
        "slope": {"log": logs},
        "context_slope": {"band": [f"{width:g} m" for width in spec.context_widths], "log": logs},
        "zone_effect": {"zone": [zone or "(no zone)" for zone in scaling.categories.get(ZONE, ())]},
        "label_effect": {"category": labels},
        "well_offset": {"well": design.wells},
    }
    per_log = {
        "slope": (scaling.logs.spread, spec.log_resistivity),
        "context_slope": (scaling.context_spread, True),
    }
    names = [*_basis_columns(design.hyper), *(["well_offset"] if _has_offsets(design.hyper) else [])]
    effects, start = {}, 0
    for name in names:
        shape = [len(each) for each in coords[name].values()]
        spread, units = np.ones(shape[-1]), [unit] * shape[-1]
        if name in per_log:
            spread, decades = per_log[name]
            units = [f"{unit} per {_step(each, decades)}".lstrip() for each in design.plugs.units]
        stop = start + int(np.prod(shape))
        effects[name] = Effect(slice(start, stop), coords[name], scaling.target.spread / spread, units)
        start = stop
    return effects


def _step(unit: str, decades: bool) -> str:
    return f"decade of {unit}" if decades and unit == "ohm.m" else unit or "unit"


def _has_offsets(hyper: Hyperparameters) -> bool:
    return "offset_sd" in hyper.elements


def _weights(hyper: Hyperparameters, points: Points) -> np.ndarray:
    """(basis, shared coefficients) what each is made of.

    Where positions in a zone are unknown, the profile is a second level for the zone. No core can tell it
    from the first, so it counts towards the zone's effect, by the share of the zone's plugs that have it.
    """
    identity = np.eye(points.basis.shape[1])
    parts = {name: identity[:, columns] for name, columns in _basis_columns(hyper).items()}
    for term, columns in hyper.terms.items():
        if isinstance(term, Profile):
            levels = identity[:, columns.basis][:, term.spec.profile_cosines :: term.spec.profile_cosines + 1]
            zones, counts = parts["zone_effect"], points.basis.sum(axis=0)
            parts["zone_effect"] = zones + levels[:, :-1] * (counts @ levels[:, :-1]) / np.maximum(
                counts @ zones, 1
            )
    return np.hstack([identity[:, :0], *parts.values()])


def _basis_columns(hyper: Hyperparameters) -> dict[str, np.ndarray]:
    """Each shared effect's columns of the basis, without those of the spare categories, which no
    plug is in.
    """
    found = {}
    for term, columns in hyper.terms.items():
        if name := _SHARED.get(type(term)):
            sets = term.labels if isinstance(term, Labels) else [ZONE] if isinstance(term, Zones) else []
            spare = np.cumsum([len(term.scaling.categories[each]) + 1 for each in sets], dtype=int) - 1
            found[name] = np.delete(np.arange(columns.basis.start, columns.basis.stop), spare)
    return found
