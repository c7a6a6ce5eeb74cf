"""What a reviewer checks in a fit: the sampler, the priors and the left-out predictions."""

import warnings
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from scipy.special import ndtri

from bayes_petro.evaluation.effect_summary import effect_summary
from bayes_petro.evaluation.loo import LeftOut, leave_out
from bayes_petro.evaluation.sampler_run import SamplerRun
from bayes_petro.gp.solver import spread_points
from bayes_petro.inference.convergence import MAX_RHAT, MIN_BFMI, MIN_ESS
from bayes_petro.inference.density import Density, density_of
from bayes_petro.inference.mode import climb
from bayes_petro.model.arviz_tree import arviz_tree
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.realisations import simulate_core
from bayes_petro.model.representative_draws import thinned

SENSITIVE = 0.05  # ArviZ's threshold for power-scaling
CONFLICT, SHARED = "in conflict", "prior and core"
WEAK, DATA_LED = "mostly prior", "mostly core"
_FAR = 3.0  # standard deviations
_LOOSE_SD = 1.5  # of a log hyperparameter whose prior is all but lifted
_SOME_NARROWING = (0.1, 0.5)
_PRIOR_DRAWS, _PRIOR_PLUGS, _ANCHORS = 40, 2_000, 64
_LEVELS = np.array([0.1, 0.5, 0.9])
_SAMPLER_COLUMNS = (
    "r_hat",
    "ess_bulk",
    "ess_tail",
    "mcse_mean",
    "prior_sensitivity",
    "likelihood_sensitivity",
)


@dataclass(frozen=True)
class Review:
    """The checks of one fit.

    Attributes:
        predicts: whether the model predicts its target with this fit.
        summary: a row for each free hyperparameter; docs/diagnostics.md has the columns.
        correlation: (size, size) of the log hyperparameters.
        pull: (n,) how far a plug moves the estimate of its own rock, in standard deviations of that estimate.
        prior_predictive: (draws, plugs) on the target's scale, with no physical bounds applied.
        effects: a row for each slope, effect and offset; see `effect_summary`.
        run: how the sampler ran; None under MAP.
        log_densities: the sampler's statistics, the log prior and the joint log likelihood of ArviZ's tree.
    """

    fitted: FittedGP
    predicts: bool
    summary: pd.DataFrame
    correlation: np.ndarray
    by_plug: LeftOut
    by_group: LeftOut
    pull: np.ndarray
    prior_predictive: np.ndarray
    effects: pd.DataFrame
    run: SamplerRun | None
    log_densities: xr.DataTree

    @property
    def diverged(self) -> bool:
        return self.run is not None and self.run.divergences > 0

    @property
    def problems(self) -> list[str]:
        """Why the fit is not to be trusted, judged afresh from its draws; empty if it converged."""
        found = []
        if run := self.run:
            rhat = f"R-hat reaches {run.r_hat:.3f} (limit {MAX_RHAT})"
            # An R-hat or ESS of NaN, as from a chain that never moved, fails. An unrecorded statistic does
            # not.
            failed = {
                rhat if run.chains > 1 else "one chain cannot show convergence": not run.r_hat <= MAX_RHAT,
                f"ESS falls to {run.ess:.0f} (needs {MIN_ESS})": not run.ess >= MIN_ESS,
                f"{run.divergences:.0f} of its transitions diverged": self.diverged,
                f"BFMI falls to {run.bfmi:.2f} (needs {MIN_BFMI})": run.bfmi < MIN_BFMI,
            }
            found = [text for text, fails in failed.items() if fails]
        return found or ([] if self.fitted.converged else [self.fitted.estimate.problem])


@dataclass(frozen=True)
class Diagnosis:
    """The result of `diagnose`.

    Attributes:
        reviews: one for each fit in the model.
        verdict, warnings: sentences, as the page and the terminal show them.
        record: the settings, seed, versions and input checksums of the fit.
    """

    reviews: list[Review]
    verdict: list[str]
    warnings: list[str]
    record: dict[str, Any]

    @property
    def converged(self) -> bool:
        return not any(review.problems for review in self.reviews)

    @property
    def summary(self) -> pd.DataFrame:
        """What summary.csv holds: a row for each hyperparameter of each fit."""
        return self._stacked([review.summary for review in self.reviews])

    @property
    def effects(self) -> pd.DataFrame:
        """What effects.csv holds: a row for each slope, effect and offset of each fit."""
        return self._stacked([review.effects for review in self.reviews])

    def _stacked(self, tables: list[pd.DataFrame]) -> pd.DataFrame:
        parts = []
        for review, table in zip(self.reviews, tables, strict=True):
            fitted = review.fitted
            about = {"target": fitted.target.name, "model": fitted.name, "method": fitted.method}
            about_rows = pd.DataFrame(about | {"converged": not review.problems}, index=table.index)
            parts.append(about_rows.join(table))
        return pd.concat(parts, ignore_index=True)


def review_fit(fitted: FittedGP, *, predicts: bool = True) -> Review:
    density, tree = density_of(fitted), arviz_tree(fitted)
    laplace = density.laplace_covariance(fitted.estimate.mode)
    covariance = np.atleast_2d(np.cov(fitted.draws.T)) if fitted.method == "nuts" else laplace
    sd = np.sqrt(covariance.diagonal())
    log_densities = {name: tree[name].to_dataset() for name in ("sample_stats", "log_prior")}
    log_densities["log_likelihood"] = tree["log_likelihood"].to_dataset().sum("plug", dtype=float)
    return Review(
        fitted=fitted,
        predicts=predicts,
        summary=_summary(fitted, tree, sd, _conflict(density, fitted.estimate.mode, laplace)),
        correlation=covariance / np.outer(sd, sd),
        by_plug=leave_out(fitted),
        by_group=leave_out(fitted, by_group=True, replicates=0),
        pull=_pull(fitted),
        prior_predictive=_prior_predictive(fitted),
        effects=effect_summary(fitted),
        run=SamplerRun.of(fitted.estimate),
        log_densities=xr.DataTree.from_dict(log_densities),
    )


def _conflict(density: Density, mode: np.ndarray, laplace: np.ndarray) -> np.ndarray:
    """(size,) standard deviations between each prior's median and where the core alone would put the value.

    A narrow prior holds its posterior close, so the shift cannot show a conflict. This lifts the priors and
    takes a Newton step from the mode.
    """
    hyper = density.hyper
    loose = np.maximum(hyper.prior_sd, _LOOSE_SD) ** -2
    lifted = np.linalg.inv(np.linalg.inv(laplace) + np.diag(loose - hyper.prior_sd**-2))
    shift = mode - hyper.prior_mean
    wanted = shift + lifted @ (density.power * density.likelihood(mode).gradient - loose * shift)
    conflict = wanted / np.sqrt(hyper.prior_sd**2 + lifted.diagonal())
    usual = {name: prior for term in hyper.terms for name, prior in term.default_priors().items()}
    for name, span in hyper.free.items():
        if hyper.priors[name] != usual[name] and hyper.prior_sd[span.start] < _LOOSE_SD:
            refitted = _conflict_by_refit(density, mode, laplace, span, np.log(usual[name].median))
            conflict[span] = np.where(np.abs(refitted) > np.abs(conflict[span]), refitted, conflict[span])
    return conflict


def _conflict_by_refit(
    density: Density, mode: np.ndarray, laplace: np.ndarray, span: slice, usual: float
) -> np.ndarray:
    """The same for the `span` of a user's prior, from a search with a loose one around the `usual` value.

    A term that its prior holds near zero has a flat likelihood there, where a Newton step sees nothing.
    For a normal likelihood, the square root of twice the gain is the distance that `_conflict` finds.
    """
    hyper, loose = density.hyper, copy(density.hyper)
    inside = np.zeros(hyper.size, dtype=bool)
    inside[span] = True
    loose.prior_mean = np.where(inside, usual, hyper.prior_mean)
    loose.prior_sd = np.where(inside, _LOOSE_SD, hyper.prior_sd)
    guess = np.diag(np.where(inside, 0.25, laplace.diagonal()))
    theta = climb(replace(density, hyper=loose), np.where(inside, usual, mode), guess, 0.05).theta
    away = (theta - hyper.prior_mean)[span]
    gain = density(theta)[0] + 0.5 * np.sum((away / hyper.prior_sd[span]) ** 2) - density(mode)[0]
    return np.sqrt(2 * max(gain, 0.0)) * away / max(float(np.linalg.norm(away)), 1e-12)


def _summary(fitted: FittedGP, tree: xr.DataTree, sd: np.ndarray, conflict: np.ndarray) -> pd.DataFrame:
    hyper, sampled = fitted.design.hyper, fitted.method == "nuts"
    centre = fitted.draws.mean(axis=0)
    quantiles = (
        np.quantile(fitted.draws, _LEVELS, axis=0) if sampled else centre + np.outer(ndtri(_LEVELS), sd)
    )
    table = pd.DataFrame(
        {
            "parameter": hyper.names,
            "prior_median": np.exp(hyper.prior_mean).round(12),
            "prior_factor": np.exp(hyper.prior_sd).round(12),
            **dict(zip(("q10", "q50", "q90"), np.exp(quantiles), strict=True)),
            "narrowing": 1 - sd / hyper.prior_sd,
            "shift": (centre - hyper.prior_mean) / hyper.prior_sd,
            "conflict": conflict,
            **dict(
                zip(
                    _SAMPLER_COLUMNS,
                    _sampler_columns(fitted, tree) if sampled else [np.nan] * 6,
                    strict=True,
                )
            ),
        }
    )
    by_prior, by_data = (table[f"{part}_sensitivity"] >= SENSITIVE for part in ("prior", "likelihood"))
    scaled = table["prior_sensitivity"].notna().all()
    readings = {
        CONFLICT: table[["shift", "conflict"]].abs().max(axis=1) > _FAR,
        SHARED: by_prior & by_data if scaled else table["narrowing"].between(*_SOME_NARROWING),
        WEAK: by_prior if scaled else table["narrowing"] < _SOME_NARROWING[0],
    }
    return table.assign(reading=np.select(list(readings.values()), list(readings), DATA_LED))


def _sampler_columns(fitted: FittedGP, tree: xr.DataTree) -> list[np.ndarray]:
    """What ArviZ says of the tree that users get."""
    from arviz_stats import psense
    from arviz_stats.base import array_stats

    names, values = list(fitted.design.hyper.free), np.moveaxis(np.exp(fitted.estimate.theta), -1, 0)

    def sensitivity(group: str) -> np.ndarray:
        try:
            found = psense(tree, var_names=names, group=group)
        except ValueError:  # too few distinct draws to smooth the weights
            return np.full(len(values), np.nan)
        return np.hstack([found[name].to_numpy() for name in names])

    # ArviZ warns of chains that never moved, which fail the checks, and of its own use of xarray.
    with warnings.catch_warnings(action="ignore"):
        return [
            array_stats.rhat(values),
            array_stats.ess(values, method="bulk"),
            array_stats.ess(values, method="tail", prob=(0.05, 0.95)),
            array_stats.mcse(values),
            sensitivity("prior"),
            sensitivity("likelihood"),
        ]


def _pull(fitted: FittedGP) -> np.ndarray:
    found, design = fitted.estimate, fitted.design
    _, rows, warp = design.hyper.at(found.mode, design.rows)
    mean, variance = (
        values.mean(axis=(0, 1), dtype=float) for values in (found.plug_mean, found.plug_variance)
    )
    miss = warp.latent(design.y)[0] + found.site_shift - mean
    return miss * np.sqrt(np.maximum(variance - rows.noise, 0.0)) / (variance + found.site_extra)


def _prior_predictive(fitted: FittedGP) -> np.ndarray:
    design, hyper, rng = fitted.design, fitted.design.hyper, np.random.default_rng(0)
    plugs = thinned(np.arange(len(fitted.design.y)), _PRIOR_PLUGS)
    anchors = spread_points(design.rows.x[plugs], _ANCHORS, np.ones(design.rows.x.shape[1]))
    thetas = rng.normal(hyper.prior_mean, hyper.prior_sd, (_PRIOR_DRAWS, hyper.size))
    return design.scaling.target.back(
        np.array([simulate_core(fitted, each, rng, plugs, anchors) for each in thetas])
    )
