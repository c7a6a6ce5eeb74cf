"""Kernels compared through ArviZ. `gp` is the one that it ranks first on left-out wells or depth blocks."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from bayes_petro.evaluation.loo import GOOD_K, LeftOut
from bayes_petro.model.fitted import FittedGP
from bayes_petro.wells.blocks import depth_intervals, inner_unit

_CLEAR_ERRORS = 2
_CLEAR_DIFFERENCE = 4.0  # log density; below it, standard errors are not to be trusted


def choose_kernel(fits: Sequence[FittedGP]) -> FittedGP:
    """The fit that `compare_kernels` calls best on left-out groups. All are to the same plugs."""
    if len(fits) == 1:
        return fits[0]
    ranked = _ranked(fits, [fitted.log_likelihood(by_group=True)[0, 0] for fitted in fits], "pseudo-BMA")
    return next(fitted for fitted in fits if fitted.name == ranked.index[0])


def compare_kernels(fits: Sequence[FittedGP], results: Sequence[LeftOut], *, by_group: bool) -> pd.DataFrame:
    """ArviZ's comparison of fits to the same plugs, best first.

    Left-out wells or blocks are stacked on their plugs' densities, and their standard errors are by 10 m
    interval, since the errors of neighbouring plugs go together.
    """
    lead = fits[0]
    table = _ranked(fits, [result.elpd for result in results], "stacking")
    by_name = {fit.name: (fit, result) for fit, result in zip(fits, results, strict=True)}
    fits_and_results = [by_name[name] for name in table.index]
    blocks = depth_intervals(lead.design.plugs) if by_group else np.arange(len(lead.design.y))
    pointwise = np.array([_finite(result.elpd) for _, result in fits_and_results])
    gaps = pointwise - pointwise[0]
    table["se"], table["dse"] = ([_block_error(each, blocks) for each in v] for v in (pointwise, gaps))
    table["elpd_diff"], table["rank"] = gaps.sum(axis=1), np.arange(len(table))
    table["p_worse"] = ndtr(-table["elpd_diff"] / table["dse"].replace(0.0, np.nan))
    close = table["elpd_diff"].abs() < np.maximum(_CLEAR_ERRORS * table["dse"], _CLEAR_DIFFERENCE)
    verdicts = np.select(
        [~np.array([_found(fit) for fit, _ in fits_and_results]), close],
        ["unconverged", "too close to call"],
        "worse",
    )
    table = table.drop(columns="p").assign(
        verdict=["best", *verdicts[1:]],
        max_pareto_k=[result.pareto_k.max() for _, result in fits_and_results],
        converged=[fit.converged for fit, _ in fits_and_results],
    )
    table.insert(0, "left_out", inner_unit(lead.design.plugs) if by_group else "plug")
    table.insert(
        1, "estimate", "PSIS-LOO" if lead.method == "nuts" and not by_group else "closed form at the mode"
    )
    return table.rename_axis("model").reset_index()


def _found(fitted: FittedGP) -> bool:
    """Groups are left out at the mode, so a mode that was not found counts, and a short NUTS run does not."""
    return fitted.converged or fitted.method == "nuts"


def _ranked(fits: Sequence[FittedGP], densities: Sequence[np.ndarray], weights: str) -> pd.DataFrame:
    """ArviZ's table, with any fit whose mode was not found moved to the end."""
    import arviz_stats

    elpds = {fit.name: elpd_data(each) for fit, each in zip(fits, densities, strict=True)}
    with warnings.catch_warnings(action="ignore"):  # what ArviZ warns of is in the table, and in its verdict
        table = arviz_stats.compare(elpds, method=weights, round_to="none")
    lost = [fitted.name for fitted in fits if not _found(fitted)]
    return table.iloc[np.argsort(table.index.isin(lost), kind="stable")].copy()


def _block_error(pointwise: np.ndarray, blocks: np.ndarray) -> float:
    """The standard error of the sum of `pointwise` (n,), with its `blocks` (n,) taken as independent."""
    sums = np.bincount(blocks, pointwise - pointwise.mean())
    return float(np.sqrt((sums**2).sum() * len(sums) / max(len(sums) - 1, 1)))


def _finite(pointwise: np.ndarray) -> np.ndarray:
    """ArviZ exponentiates these to stack them; a hopeless plug must not underflow for every kernel."""
    return np.maximum(pointwise, -300.0)


def elpd_data(pointwise: np.ndarray, pareto_k: np.ndarray | float = np.nan) -> Any:
    """Left-out log densities (n,) as the result of ArviZ's `loo`."""
    import xarray as xr
    from arviz_stats.utils import ELPDDataLOO

    pointwise = _finite(pointwise)
    return ELPDDataLOO(
        elpd=float(pointwise.sum()),
        se=float(np.sqrt(len(pointwise) * pointwise.var())),
        p=0.0,
        n_samples=1,
        n_data_points=len(pointwise),
        scale="log",
        warning=False,
        good_k=GOOD_K,
        elpd_i=xr.DataArray(pointwise, dims="plug"),
        pareto_k=xr.DataArray(np.full(len(pointwise), pareto_k), dims="plug"),
    )
