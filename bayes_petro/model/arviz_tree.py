"""A fit as the groups that ArviZ expects."""

import numpy as np
import xarray as xr

from bayes_petro.model.design import Design
from bayes_petro.model.effects import named_effects
from bayes_petro.model.fitted import DRAWS, FittedGP
from bayes_petro.model.plug_shares import plug_shares


def arviz_groups(fitted: FittedGP) -> dict[str, xr.Dataset]:
    """Datasets by group name. The observed variable has the target's name, and is on the target's scale.

    `posterior` has the hyperparameters, and the slopes, effects and offsets in physical units.
    `log_likelihood` has each plug's share of the likelihood that the draws saw, and `posterior_predictive` a
    draw of each plug given all others. ArviZ's LOO, LOO-PIT and power-scaling are right on them as they are.
    """
    design, found = fitted.design, fitted.estimate
    hyper, plugs = design.hyper, design.plugs
    coords = {
        "chain": np.arange(found.theta.shape[0]),
        "draw": np.arange(found.theta.shape[1]),
        "log": list(plugs.inputs),
        "plug": np.arange(len(plugs)),
        "smoothing": list(design.spec.context_widths),
    } | {dimension: list(hyper.elements[name]) for name, dimension in hyper.dimensions.items()}

    def dataset(variables: dict[str, tuple]) -> xr.Dataset:
        group = xr.Dataset(variables)
        return group.assign_coords({name: values for name, values in coords.items() if name in group.dims})

    def by_hyperparameter(values: np.ndarray) -> xr.Dataset:
        parts = hyper.split(values).items()
        return dataset(
            {name: ((*DRAWS, hyper.dimensions.get(name))[: part.ndim], part) for name, part in parts}
        )

    def by_plug(values: np.ndarray, **attrs: object) -> xr.Dataset:
        shaped = values.astype(np.float32).reshape(*found.theta.shape[:2], -1)
        return dataset({plugs.target.name: ((*DRAWS, "plug"), shaped, attrs)})

    log_prior = hyper.log_prior(found.theta)[0]
    tempered = found.stats["lp"] - log_prior.sum(axis=-1)
    stats: dict[str, tuple] = {name: (DRAWS, values) for name, values in found.stats.items()}
    stats["log_marginal_likelihood"] = (DRAWS, tempered / design.power, {"tempering": design.power})
    units, (observed, replicated) = design.scale.name, _observed_and_replicated(fitted)
    geology = {
        f"label_{number}": ("plug", values.astype(object), {"label": name})
        for number, (name, values) in enumerate(plugs.labels.items())
    }
    return {
        "posterior": by_hyperparameter(np.exp(found.theta)).assign(
            effect_variables(fitted.design, fitted.effects)
        ),
        "sample_stats": dataset(stats),
        # `tempering` is the power that is still to be applied, which users' own LOO weights may read.
        "log_likelihood": by_plug(plug_shares(fitted, tempered.ravel()), tempering=1.0),
        "log_prior": by_hyperparameter(log_prior - found.theta),
        "observed_data": dataset({plugs.target.name: ("plug", observed, {"units": units})}),
        "posterior_predictive": by_plug(replicated, units=units),
        "constant_data": dataset(
            {
                "well": ("plug", plugs.well.astype(object)),
                "depth": ("plug", plugs.depth, {"units": "m"}),
                "logs": (("plug", "log"), plugs.logs),
                "smoothed": (("plug", "smoothing", "log"), plugs.smoothed),
                "core_depth": ("plug", plugs.core_depth),
                "place": ("plug", plugs.place),
                "value": ("plug", plugs.value, {"units": plugs.target.unit}),
                "censored": ("plug", plugs.censored),
            }
            | geology
        ),
    }


def effect_variables(design: Design, coefficients: np.ndarray) -> dict[str, xr.DataArray]:
    """`coefficients` (chains, draws, p) by name, in physical units.

    The attribute `units` is one text, or for slopes one for each log.
    """
    return {
        name: xr.DataArray(
            effect.physical(coefficients),
            dims=(*DRAWS, *effect.coords),
            coords=effect.coords,
            attrs={"units": effect.units if "log" in effect.coords else effect.units[0]},
        )
        for name, effect in named_effects(design).items()
    }


def _observed_and_replicated(fitted: FittedGP) -> tuple[np.ndarray, np.ndarray]:
    """The plugs (n,), and (draws, n) each drawn given all the others.

    A censored plug's draws below its limit equal the limit to the last bit. ArviZ breaks such ties at random.
    """
    design, censored = fitted.design, fitted.design.plugs.censored
    observed = design.scale.forward(design.plugs.value)
    observed = np.where(censored, observed.astype(np.float32), observed)
    replicated = fitted.on_scale(fitted.left_out().draw(np.random.default_rng(0)))
    return observed, np.maximum(replicated, np.where(censored, observed, -np.inf))


def arviz_tree(fitted: FittedGP) -> xr.DataTree:
    """What `az.summary`, `az.loo`, `az.compare`, `az.psense_summary` and ArviZ's plots take."""
    return xr.DataTree.from_dict(arviz_groups(fitted))
