"""A fit as the groups that ArviZ expects."""

import numpy as np
import xarray as xr

from bayes_petro.model.fitted import FittedGP

DRAWS = ("chain", "draw")


def arviz_groups(fitted: FittedGP) -> dict[str, xr.Dataset]:
    """Datasets by group name. The observed variable has the target's name, and is on the target's scale.

    `log_likelihood` and `posterior_predictive` condition each plug on all other plugs, which is what
    `az.loo` and `az.loo_pit` need. They do not sum to the joint likelihood: that is
    `sample_stats["log_marginal_likelihood"]`. The draws saw it to the power in the attribute `tempering`.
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
    stats = found.stats | {
        "log_marginal_likelihood": (found.stats["lp"] - log_prior.sum(axis=-1)) / design.power
    }
    units = design.scale.name
    geology = {
        f"label_{number}": ("plug", values.astype(object), {"label": name})
        for number, (name, values) in enumerate(plugs.labels.items())
    }
    return {
        "posterior": by_hyperparameter(np.exp(found.theta)),
        "sample_stats": dataset({name: (DRAWS, values) for name, values in stats.items()}),
        "log_likelihood": by_plug(fitted.log_likelihood(), tempering=design.power),
        "log_prior": by_hyperparameter(log_prior - found.theta),
        "observed_data": dataset(
            {plugs.target.name: ("plug", design.scale.forward(plugs.value), {"units": units})}
        ),
        "posterior_predictive": by_plug(
            fitted.on_scale(fitted.left_out().draw(np.random.default_rng(0))), units=units
        ),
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


def arviz_tree(fitted: FittedGP) -> xr.DataTree:
    """What `az.summary`, `az.loo` and ArviZ's plots take."""
    return xr.DataTree.from_dict(arviz_groups(fitted))
