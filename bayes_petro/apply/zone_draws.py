"""One well's joint draws as sums over its zones, and the tables that are made of such draws."""

import warnings
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from bayes_petro.apply.zone_rules import NetRules
from bayes_petro.apply.zone_sums import Sums, Weights, zone_sums
from bayes_petro.model.field_model import FieldModel
from bayes_petro.model.prediction import predict
from bayes_petro.model.realisations import realisations, response_share
from bayes_petro.wells.plugs import Samples

LEVELS = {"q10": 0.1, "q50": 0.5, "q90": 0.9}


class Drawn(NamedTuple):
    """What a well's draws come to.

    Attributes:
        net, pay: (n,) the share of the draws in which each sample is so.
        curves: by target, (n, 3) its LEVELS in its unit, if they were asked for.
    """

    sums: Sums
    net: np.ndarray
    pay: np.ndarray
    curves: dict[str, np.ndarray]


def draw_well(
    model: FieldModel,
    samples: Samples,
    readings: Mapping[str, np.ndarray],
    weights: Weights,
    rules: NetRules,
    count: int,
    seed: int,
    stream: str,
    with_curves: bool,
) -> Drawn:
    """`stream` names the well's own random numbers."""
    fits, found, passed = list(model.chosen.values()), [], np.zeros((2, len(samples)))
    batches = realisations(
        fits, samples, count, seed=seed, well=stream, coupling=model.coupling, mirrored=True
    )
    for batch in batches if len(samples) else [[np.empty((0, count))] * len(fits)]:
        values = {gp.target.name: gp.design.scale.physical(v) for gp, v in zip(fits, batch, strict=True)}
        values |= readings
        net, pay = rules.select(values)
        passed += [np.count_nonzero(each, axis=1) for each in (net, pay)]
        found.append(zone_sums(weights, model.targets, values, net, pay, rules))
        del batch, values  # or else they are kept while the next are drawn
    curves = {
        gp.target.name: gp.design.scale.physical(
            predict(gp, samples, tuple(LEVELS.values()), moments=False).quantiles
            if len(samples)
            else np.empty((0, len(LEVELS)))
        )
        for gp in fits
        if with_curves
    }
    sums = {name: np.hstack([batch[name] for batch in found]) for name in found[0]}
    return Drawn(sums, passed[0] / count, passed[1] / count, curves)


def summaries(quantities: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """A row for each zone of the quantities (zones, k): their quantiles, means and `response_share`."""
    columns: dict[str, np.ndarray] = {}
    for name, values in quantities.items():
        levels = list(LEVELS.values())
        quantiles = np.quantile(values, levels, axis=1)
        for row in np.flatnonzero(np.isnan(quantiles[0]) & np.isfinite(values).any(axis=1)):
            quantiles[:, row] = np.nanquantile(values[row], levels)
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # zones with no value
            mean = np.nanmean(values, axis=1)
        columns |= {f"{name}_{end}": v for end, v in zip([*LEVELS, "mean"], [*quantiles, mean], strict=True)}
    shares = {f"{name}_response_share": response_share(values) for name, values in quantities.items()}
    return pd.DataFrame(columns | shares)


def draw_table(keys: pd.DataFrame, quantities: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """A row for each draw of each zone that has figures. `keys` has a row that names each zone."""
    known = np.flatnonzero(np.isfinite(quantities["net_thickness"][:, 0]))
    count = quantities["net_thickness"].shape[1]
    columns = {"draw": np.tile(np.arange(1, count + 1), len(known))}
    columns |= {name: values[known].ravel() for name, values in quantities.items()}
    return keys.iloc[np.repeat(known, count)].reset_index(drop=True).assign(**columns)
