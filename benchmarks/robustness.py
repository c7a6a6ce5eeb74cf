"""Censored and wrong plugs in synthetic wells, and what robustness costs: python benchmarks/robustness.py"""

from dataclasses import replace

import numpy as np
import pandas as pd
from common import SHARED, seconds, show, synthetic_plugs

import bayes_petro
from bayes_petro.execution.threads import one_thread
from bayes_petro.inference.fit import fit_gp
from bayes_petro.model.prediction import predict
from bayes_petro.model.spec import ModelSpec, Sampling
from bayes_petro.targets import PERMEABILITY


def simulate(seed, solver):
    """Train on four wells and test on four. Tight rock is the fifth that the uncensored fit ranks lowest."""
    plugs, rng = synthetic_plugs(1600, wells=8, seed=seed), np.random.default_rng(seed)
    plugs = replace(plugs, target=PERMEABILITY, value=10 ** (25 * (plugs.value - 0.25)))
    train, test = plugs.take(plugs.well < "W4"), plugs.take(plugs.well >= "W4")
    limit = np.quantile(train.value, 0.2)
    low, at_limit = train.value < limit, replace(train, value=np.maximum(train.value, limit))
    factors = np.ones(len(train))
    factors[rng.choice(len(train), len(train) // 50, replace=False)] = 1000
    cases = {
        "clean": train,
        "a fifth censored": replace(at_limit, censored=low),
        "a fifth dropped": train.take(~low),
        "a fifth set to the limit": at_limit,
        "a fifth set to half the limit": replace(train, value=np.where(low, limit / 2, train.value)),
        "2% multiplied by 1,000": replace(train, value=train.value * factors),
    }
    spec = ModelSpec(solver=solver)
    points = {
        name: predict(fit_gp(spec, each, Sampling()), test).quantiles[:, 1] for name, each in cases.items()
    }
    tight = points["clean"] < np.quantile(points["clean"], 0.2)
    for name, point in points.items():
        errors = point - np.log10(test.value)
        yield {
            "solver": solver,
            "training plugs": name,
            "bias in tight rock": errors[tight].mean(),
            "RMSE": errors.dot(errors) ** 0.5 / len(errors) ** 0.5,
        }


def cost():
    for field, paths in {
        "Volve": [SHARED / "volve" / "plugs.csv"],
        "COSTA": sorted(SHARED.glob("costa/*.las")),
    }.items():
        study = bayes_petro.load_study(paths)
        for target in study.targets():
            plugs = study.plugs(target, study.default_inputs())
            fits = (
                lambda robust=robust, plugs=plugs: fit_gp(ModelSpec(robust=robust), plugs, Sampling())
                for robust in (True, False)
            )
            robust, plain = seconds(*fits, repeats=2)
            yield {
                "field": field,
                "target": target,
                "default, s": robust,
                "default / --no-robust": robust / plain,
            }


if __name__ == "__main__":
    with one_thread():
        runs = pd.DataFrame(
            row for solver in ("exact", "sparse") for seed in range(5) for row in simulate(seed, solver)
        )
        show(
            runs.groupby(["solver", "training plugs"], sort=False).mean().reset_index(),
            "log10 mD, mean of five fields",
        )
        show(pd.DataFrame(cost()), "One MAP fit")
