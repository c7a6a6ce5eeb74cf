"""The result of `compare`: every model's forecasts for the held-out plugs, and the tables made from them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bayes_petro.evaluation.choice import compare_kernels
from bayes_petro.evaluation.forecast import Q10, Q50, Q90, Forecast, zone_means
from bayes_petro.evaluation.loo import LeftOut
from bayes_petro.evaluation.sampler_run import SamplerRun
from bayes_petro.evaluation.scores import HeldOut, bootstrap_interval, within
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.screened_plugs import Screened
from bayes_petro.targets import PERMEABILITY
from bayes_petro.wells.plugs import Plugs
from bayes_petro.wells.sampling import depth_step
from bayes_petro.wells.study import Study

TABLES = ("scores", "predictions", "loo", "differences", "importance", "zones", "formations", "kh", "terms")
_KH_COLUMNS = ["model", "well", "plugs", "thickness", "core_kh", "kh", "ratio", "q50_ratio"]


@dataclass(frozen=True)
class ScoredModel:
    """One model over all folds.

    Attributes:
        method: "map", "nuts" or "baseline".
        details: for each fold, a GP's solver; for `gp`, the kernel chosen; for a baseline, its setting.
        problems: for each fold, why the fit did not converge or failed; "" if it is sound.
        runs: for each fold, how the sampler ran, if one did.
    """

    forecast: Forecast
    method: str
    details: tuple[str, ...]
    problems: tuple[str, ...]
    runs: tuple[SamplerRun | None, ...]

    @property
    def converged(self) -> bool:
        return not any(self.problems)


@dataclass(frozen=True)
class TargetComparison:
    """One target.

    Attributes:
        plugs: all of its plugs that have enough sound logs.
        folds: the name of what each held out.
        declined: the well of each held-out plug that got no prediction, and on which no model is scored.
        uncored: the zones that some fold scored without any training plug in them.
        screened: for each held-out well, the screening of the fold that held it out.
        models: by name: `gp`, each kernel, `paper-gp`, then the baselines.
        fits: each kernel, fitted to the training wells; to all wells if each was held out once.
        chosen: the one of those that `fit` would choose.
        by_plug, by_group: for each of `fits`, its training plugs left out alone, and by well or block.
        shuffled: (n, 1 + d) `gp`'s squared errors on the held-out plugs: as they are, then with each log
            shuffled within each well.
        terms: what each optional term gained; see `term_gains`.
    """

    plugs: Plugs
    folds: list[str]
    declined: np.ndarray
    uncored: set[str]
    screened: dict[str, Screened]
    held_out: HeldOut
    models: dict[str, ScoredModel]
    fits: list[FittedGP]
    chosen: FittedGP
    by_plug: list[LeftOut]
    by_group: list[LeftOut]
    shuffled: np.ndarray
    terms: pd.DataFrame
    seed: int

    @cached_property
    def scores(self) -> pd.DataFrame:
        rows = []
        for name, model in self.models.items():
            for row in self.held_out.scores(model.forecast):
                folds = np.unique(self.held_out.fold[self.held_out.members[str(row["well"])][0]])
                converged = not any(model.problems[fold] for fold in folds)
                about = {"model": name, "method": model.method, "converged": converged}
                declined = (
                    len(self.declined) if row["well"] == "all" else (self.declined == row["well"]).sum()
                )
                rows.append(
                    about | row | {"fit_seconds": model.forecast.seconds[folds].sum(), "declined": declined}
                )
        return pd.DataFrame(rows)

    @cached_property
    def formations(self) -> pd.DataFrame:
        """Every model's scores in each zone of the tops; no rows without tops."""
        rows = [
            {"model": name} | row | {"formation_cored": row["formation"] not in self.uncored}
            for name, model in self.models.items()
            for row in self.held_out.scores(model.forecast, by="formation")
        ]
        return pd.DataFrame(
            rows,
            columns=["model", "formation", *self.scores.loc[:, "scale":"zone_coverage80"], "formation_cored"],
        )

    @cached_property
    def kh(self) -> pd.DataFrame:
        """Each model's mean kh in mD m, summed over all held-out plugs and over each well's, against core.

        A plug stands for its well's usual spacing, or for 1 m without depths. `q50_ratio` sums the medians of
        the 10 m zones instead, which do not add up to a median. Only permeability has rows.
        """
        held_out, plugs, rows = self.held_out, self.held_out.plugs, []
        thickness, zones = np.empty(len(plugs)), held_out.zones
        for members, _ in held_out.members.values():
            thickness[members] = depth_step(plugs.depth[members]) or 1.0
        zone_thickness, zone_core = (
            np.array([thickness[zone].sum() for zone in zones]),
            zone_means(plugs.value, zones),
        )
        for name, model in self.models.items() if plugs.target == PERMEABILITY else ():
            for well, (members, in_zones) in held_out.members.items():
                core, kh = (
                    thickness[members] @ v[members] for v in (plugs.value, model.forecast.physical_mean)
                )
                by_zones = [
                    zone_thickness[in_zones] @ v[in_zones]
                    for v in (model.forecast.zone_physical_mean[:, 1], zone_core)
                ]
                medians = by_zones[0] / by_zones[1] if len(in_zones) else np.nan
                rows.append(
                    (name, well, len(members), thickness[members].sum(), core, kh, kh / core, medians)
                )
        return pd.DataFrame(rows, columns=_KH_COLUMNS)

    @cached_property
    def predictions(self) -> pd.DataFrame:
        plugs = self.held_out.plugs
        known = {"well": plugs.well, "depth": plugs.depth, "observed": self.held_out.observed}
        return pd.concat(
            pd.DataFrame(
                {"model": name, **known}
                | dict(
                    zip(("q10", "q50", "q90"), model.forecast.quantiles[:, [Q10, Q50, Q90]].T, strict=True)
                )
                | {"scale": self.held_out.scale.name, "censored": plugs.censored}
                | {"fold": np.array(self.folds)[self.held_out.fold]}
            ).dropna(subset="q50")
            for name, model in self.models.items()
        )

    @cached_property
    def loo(self) -> pd.DataFrame:
        return pd.concat(
            compare_kernels(self.fits, results, by_group=by_group)
            for by_group, results in ((True, self.by_group), (False, self.by_plug))
        )

    def best_baseline(self, score: str) -> str | None:
        """By pooled "rmse" or "crps", among those that were scored on every plug."""
        pooled = self.scores.query("well == 'all' and method == 'baseline' and converged")
        return str(pooled.loc[pooled[score].idxmin(), "model"]) if len(pooled) else None

    @cached_property
    def differences(self) -> pd.DataFrame:
        """Each model's score less the best baseline's, with a 90% block-bootstrap interval."""
        held_out, rows = self.held_out, []
        losses = {
            "rmse": lambda forecast: held_out.errors(forecast.quantiles[:, Q50]) ** 2,
            "crps": lambda forecast: held_out.crps(forecast.quantiles),
        }
        for score, loss in losses.items():
            if (best := self.best_baseline(score)) is None:
                continue
            reference = loss(self.models[best].forecast)
            for name in self.models:
                own = loss(self.models[name].forecast)
                if name != best and np.isfinite(own).any():
                    means = held_out.resampled_means(np.column_stack([own, reference]), self.seed)
                    means = np.sqrt(means) if score == "rmse" else means
                    gap = bootstrap_interval("difference", means[:, 0] - means[:, 1])
                    verdict = (
                        "better" if gap["high"] < 0 else "worse" if gap["low"] > 0 else "too close to call"
                    )
                    rows.append({"model": name, "score": score, "baseline": best, **gap, "verdict": verdict})
        return pd.DataFrame(
            rows, columns=["model", "score", "baseline", "difference", "low", "high", "verdict"]
        )

    @cached_property
    def importance(self) -> pd.DataFrame:
        """The relative rise in `gp`'s RMSE when a log is shuffled, with a 90% block-bootstrap interval."""
        rmse = np.sqrt(self.held_out.resampled_means(self.shuffled, self.seed))
        rises = (rmse[:, 1:] / rmse[:, :1] - 1).T
        rows = [
            {"log": log, **bootstrap_interval("rmse_rise", rise)}
            for log, rise in zip(self.plugs.inputs, rises, strict=True)
        ]
        return pd.DataFrame(rows).sort_values("rmse_rise", ascending=False)

    @cached_property
    def zones(self) -> pd.DataFrame:
        """Each scoring zone's core mean in v/v or mD, against `gp`'s. For permeability it is kh per metre."""
        plugs, zones = self.held_out.plugs, self.held_out.zones
        predicted, core = self.models["gp"].forecast.zone_physical_mean, zone_means(plugs.value, zones)
        return pd.DataFrame(
            {
                "well": self.held_out.zone_well,
                "top": [plugs.depth[zone].min() for zone in zones],
                "base": [plugs.depth[zone].max() for zone in zones],
                "plugs": [len(zone) for zone in zones],
                "core": core,
                **dict(zip(("q10", "q50", "q90"), predicted.T, strict=True)),
                "inside": within(predicted, core),
            }
        )


@dataclass(frozen=True)
class Comparison:
    """Tables over all targets. The CSV files of `bayes-petro compare` hold the same.

    Attributes:
        record: settings, seed, versions and input checksums; and `groups`, the wells of each fold, if
            several were held out together without being named.
        warnings: what could not be scored for want of data.
        failures: jobs that broke, each with its message. The rest of the run stands.
        resumed: how many jobs were taken from an interrupted run.
    """

    study: Study
    targets: dict[str, TargetComparison]
    record: dict[str, Any]
    warnings: list[str]
    failures: list[str]
    resumed: int

    def table(self, name: str) -> pd.DataFrame:
        """One of TABLES, with a `target` column."""
        parts = {target: getattr(result, name) for target, result in self.targets.items()}
        return pd.concat(parts, names=["target"]).reset_index(level=0).reset_index(drop=True)

    @property
    def scores(self) -> pd.DataFrame:
        return self.table("scores")

    @property
    def predictions(self) -> pd.DataFrame:
        return self.table("predictions")

    @property
    def loo(self) -> pd.DataFrame:
        return self.table("loo")
