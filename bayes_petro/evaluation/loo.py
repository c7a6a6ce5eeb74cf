"""Leave-out comparison of kernels through ArviZ, and checks of the left-out predictions.

A marginal GP is one multivariate observation, so ArviZ is given each plug's density conditional on the other
plugs. Under NUTS, PSIS then corrects the draws for having seen that plug.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logsumexp, ndtr

from bayes_petro.evaluation.choice import block_error, too_close_to_call
from bayes_petro.model.fitted import FittedGP
from bayes_petro.wells.blocks import depth_intervals, inner_unit

GOOD_K = 0.7
REPLICATES = 30


@dataclass(frozen=True)
class LeftOut:
    """Each training plug predicted without itself, or without its well or depth block. Arrays are (n,).

    Attributes:
        elpd: log predictive density on the target's scale; log probability for a censored plug.
        pareto_k: PSIS's diagnostic; NaN where no importance sampling was needed.
        mean, sd: of the left-out prediction.
        pit: the predicted probability of a lower value; drawn at random below the limit if censored.
        replicates: (count, n) draws from the left-out predictions, independent between plugs.
    """

    elpd: np.ndarray
    pareto_k: np.ndarray
    mean: np.ndarray
    sd: np.ndarray
    pit: np.ndarray
    replicates: np.ndarray

    @property
    def coverage80(self) -> float:
        return float(np.mean(np.abs(self.pit - 0.5) <= 0.4))


def leave_out(fitted: FittedGP, *, by_group: bool = False, replicates: int = REPLICATES) -> LeftOut:
    """PSIS-LOO under NUTS. In closed form at the mode under MAP, and for wells or blocks."""
    plugs, rng = fitted.design.plugs, np.random.default_rng(0)
    density = fitted.log_likelihood(by_group=by_group)
    chains, draws, n = density.shape
    log_weights, pareto_k = np.zeros((1, n)), np.full(n, np.nan)
    if draws > 1:
        from arviz_stats.base import array_stats

        efficiency = np.mean(array_stats.ess(fitted.estimate.theta, 0, 1, method="mean", relative=True))
        smoothed, pareto_k = array_stats.psislw(density.reshape(-1, n).T, r_eff=float(efficiency))
        log_weights = smoothed.T - logsumexp(smoothed, axis=1)
    weights = np.exp(log_weights)
    means, variances = (values.reshape(-1, n) for values in fitted.left_out(by_group=by_group))
    mean = (weights * means).sum(axis=0)
    sd = np.sqrt((weights * (variances + (means - mean) ** 2)).sum(axis=0))
    pit = (weights * ndtr((fitted.design.scale.forward(plugs.value) - means) / np.sqrt(variances))).sum(
        axis=0
    )
    return LeftOut(
        elpd=logsumexp(log_weights + density.reshape(chains * draws, n), axis=0),
        pareto_k=pareto_k,
        mean=mean,
        sd=sd,
        pit=np.where(plugs.censored, rng.uniform(size=n) * pit, pit),
        replicates=fitted.design.scale.possible(mean + sd * rng.standard_normal((replicates, n))),
    )


def compare_kernels(fits: Sequence[FittedGP], results: Sequence[LeftOut], *, by_group: bool) -> pd.DataFrame:
    """ArviZ's comparison of fits to the same plugs, best first, over the plugs that were not set aside.

    Left-out wells or blocks are stacked on their plugs' densities, and their standard errors are by 10 m
    interval, since the errors of neighbouring plugs go together.
    """
    import arviz_stats

    lead, kept = fits[0], ~fits[0].set_aside
    plugs = lead.design.plugs.take(kept)
    elpds = {fit.name: _elpd_data(result, kept) for fit, result in zip(fits, results, strict=True)}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # what ArviZ warns of is in the table, and in its verdict
        table = arviz_stats.compare(elpds, round_to="none")
    if by_group:
        blocks = depth_intervals(plugs)
        best = elpds[table.index[0]].elpd_i.to_numpy()
        for name, each in elpds.items():
            pointwise = each.elpd_i.to_numpy()
            table.loc[name, "se"] = block_error(pointwise, blocks)
            table.loc[name, "dse"] = block_error(pointwise - best, blocks)
        table["p_worse"] = ndtr(-table["elpd_diff"] / table["dse"].replace(0.0, np.nan))
    close = too_close_to_call(table["elpd_diff"].to_numpy(), table["dse"].to_numpy())
    by_name = {fit.name: (fit, result) for fit, result in zip(fits, results, strict=True)}
    table = table.drop(columns="p").assign(
        verdict=["best", *np.where(close[1:], "too close to call", "worse")],
        max_pareto_k=[by_name[name][1].pareto_k[kept].max() for name in table.index],
        converged=[by_name[name][0].converged for name in table.index],
    )
    table.insert(0, "left_out", inner_unit(lead.design.plugs) if by_group else "plug")
    table.insert(
        1, "estimate", "PSIS-LOO" if lead.method == "nuts" and not by_group else "closed form at the mode"
    )
    return table.rename_axis("model").reset_index()


def _elpd_data(result: LeftOut, kept: np.ndarray) -> Any:
    import xarray as xr
    from arviz_stats.utils import ELPDDataLOO

    pointwise, pareto_k = result.elpd[kept], result.pareto_k[kept]
    return ELPDDataLOO(
        elpd=float(pointwise.sum()),
        se=float(np.sqrt(len(pointwise) * pointwise.var())),
        p=0.0,
        n_samples=1,
        n_data_points=len(pointwise),
        scale="log",
        warning=bool((pareto_k > GOOD_K).any()),
        good_k=GOOD_K,
        # ArviZ exponentiates these to stack them; a hopeless plug must not underflow for every kernel.
        elpd_i=xr.DataArray(np.maximum(pointwise, -300.0), dims="plug"),
        pareto_k=xr.DataArray(pareto_k, dims="plug"),
    )
