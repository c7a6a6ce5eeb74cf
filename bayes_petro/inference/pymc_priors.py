"""The hyperparameters as named PyMC variables."""

from typing import Any

import pymc as pm

from bayes_petro.model.design import Design


def coordinates(design: Design) -> dict[str, Any]:
    hyper = design.hyper
    by_element = {dimension: hyper.elements[name] for name, dimension in hyper.dimensions.items()}
    return by_element | {"plug": range(len(design.y))}


def named_priors(design: Design) -> dict[str, Any]:
    """Give the model in context a log-normal variable for each free hyperparameter, in the order of theta."""
    hyper = design.hyper
    return {
        name: pm.LogNormal(
            name,
            hyper.prior_mean[span.start],
            hyper.prior_sd[span.start],
            shape=(span.stop - span.start,) if hyper.elements[name] else (),
            dims=hyper.dimensions.get(name),
        )
        for name, span in hyper.free.items()
    }
