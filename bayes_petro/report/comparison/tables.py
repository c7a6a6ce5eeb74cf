"""A comparison's tables under readable headings, for the terminal and the page alike."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bayes_petro.evaluation.comparison import Comparison, TargetComparison
from bayes_petro.report.comparison.findings import model_label, pooled_scores
from bayes_petro.report.wording import SAMPLERS, fit_label
from bayes_petro.targets import PERMEABILITY

FORMATS = {
    "R": ".3f",
    "Plugs held": ".0%",
    "Zones held": ".0%",
    "kh held": ".0%",
    "kh ratio": ".2f",
    "Time (s)": ".2f",
    "ELPD": ".1f",
    "Diff.": ".1f",
    "SE": ".1f",
    "Weight": ".2f",
    "Pareto k": ".2f",
    "Accepted": ".0%",
    "R-hat": ".3f",
    "ESS": ".0f",
} | dict.fromkeys(("Gain", "90% from", "to"), "+z.1%")
_HEADINGS = {
    "r": "R",
    "rmse": "RMSE",
    "mae": "MAE",
    "bias": "Bias",
    "crps": "CRPS",
    "coverage80": "Plugs held",
    "zone_coverage80": "Zones held",
    "fit_seconds": "Time (s)",
}


def kernel_names(result: TargetComparison) -> list[str]:
    return [name for name in result.models if name.startswith("gp-")]


def rival_names(result: TargetComparison) -> list[str]:
    """`gp`, the paper's GP and the baselines."""
    return [name for name in result.models if not name.startswith("gp-")]


def formats(result: TargetComparison) -> dict[str, str]:
    """Errors of one target share their decimals, so that a small bias does not look precise."""
    rmse = max(float(pooled_scores(result).loc["gp", "rmse"]), 1e-6)
    decimals = max(0, 2 - int(np.floor(np.log10(rmse))))
    errors = dict.fromkeys(("RMSE", "MAE", "CRPS", "Baseline's RMSE"), f".{decimals}f")
    return FORMATS | errors | {"Bias": f"+z.{decimals}f"}


def score_table(result: TargetComparison, names: Sequence[str]) -> pd.DataFrame:
    """Pooled scores of the named models, with their RMSE's standing against the best baseline's."""
    table = pooled_scores(result).loc[list(names), list(_HEADINGS)].rename(columns=_HEADINGS)
    if best := result.best_baseline("rmse"):
        verdicts = result.differences.query("score == 'rmse'").set_index("model")["verdict"].to_dict()
        table[f"Against {best}"] = [(verdicts | {best: "best baseline"}).get(name) for name in names]
    table.insert(0, "Model", [model_label(result, name) for name in names])
    return table.reset_index(drop=True)


def well_table(result: TargetComparison) -> pd.DataFrame:
    """`gp` in each held-out well, beside the baseline that is best over all wells."""

    def by_well(name: str) -> pd.DataFrame:
        return result.scores[result.scores["model"] == name].iloc[1:].set_index("well")

    own = by_well("gp")
    table = own[["n", "r", "rmse", "bias", "crps", "coverage80", "zone_coverage80"]]
    table = table.rename(columns=_HEADINGS | {"n": "Plugs"})
    if best := result.best_baseline("rmse"):
        table.insert(3, "Baseline's RMSE", by_well(best)["rmse"])
    if result.plugs.target == PERMEABILITY and len(zones := result.zones):
        table["kh ratio"] = result.kh.query("model == 'gp'").set_index("well")["ratio"]
        table["kh held"] = zones.groupby("well")["inside"].mean()
    labels = [well if sound else f"{well} (unconverged)" for well, sound in own["converged"].items()]
    table.insert(0, "Well", labels)
    return table.reset_index(drop=True)


def formation_table(result: TargetComparison) -> pd.DataFrame:
    """`gp` in each formation, beside the baseline that is best over all wells."""
    by_model = result.formations.set_index(["model", "formation"])
    table = by_model.loc["gp", ["n", "rmse", "bias", "crps", "coverage80", "zone_coverage80"]]
    table = table.rename(columns=_HEADINGS | {"n": "Plugs"})
    if best := result.best_baseline("rmse"):
        table.insert(2, "Baseline's RMSE", by_model.loc[best, "rmse"])
    table = table.rename(index={name: f"{name} *" for name in result.uncored})
    return table.rename_axis("Formation").reset_index()


def kh_table(result: TargetComparison) -> pd.DataFrame:
    """Each well's core kh, and the mean kh of `gp` and its rivals as a multiple of that."""
    ratios = result.kh.pivot(index="well", columns="model", values="ratio")[rival_names(result)]
    core = result.kh.query("model == 'gp'").set_index("well")["core_kh"].rename("Core kh (mD m)")
    return pd.concat([core, ratios], axis=1).rename_axis("Well").reset_index()


def term_table(result: TargetComparison) -> pd.DataFrame:
    headings = {"term": "Term", "crps_gain": "Gain", "low": "90% from", "high": "to"}
    return result.terms[list(headings)].rename(columns=headings).dropna(axis=1, how="all")


def convergence_table(comparison: Comparison) -> pd.DataFrame:
    """How the sampler ran for each kernel in each fold; no rows under MAP."""
    rows = [
        {
            "Target": target,
            "Model": name,
            "Held out": fold,
            "Sampler": SAMPLERS[run.sampler],
            "Draws": run.chains * run.draws,
            "Accepted": run.accepted,
            "R-hat": run.r_hat,
            "ESS": run.ess,
            "Divergences": run.divergences,
        }
        for target, result in comparison.targets.items()
        for name in kernel_names(result)
        for fold, run in zip(result.folds, result.models[name].runs, strict=True)
        if run
    ]
    return pd.DataFrame(rows)


def loo_tables(result: TargetComparison) -> dict[str, pd.DataFrame]:
    """ArviZ's comparisons by title: wells or blocks left out, then single plugs."""
    labels, tables = {fitted.name: fit_label(fitted) for fitted in result.fits}, {}
    for (unit, estimate), rows in result.loo.groupby(["left_out", "estimate"], sort=False):
        columns = {
            "Kernel": rows["model"].map(labels),
            "ELPD": rows["elpd"],
            "Diff.": rows["elpd_diff"],
            "SE": rows["dse"],
            "Weight": rows["weight"],
            "Pareto k": rows["max_pareto_k"],
            "Verdict": rows["verdict"],
        }
        tables[f"Each {unit} left out ({estimate})"] = pd.DataFrame(columns).dropna(axis=1, how="all")
    return tables


def loo_side_by_side(result: TargetComparison) -> pd.DataFrame:
    """Both of `loo_tables` in few columns: each kernel's ELPD less the best one's, and the verdict."""
    labels, columns = {fitted.name: fit_label(fitted) for fitted in result.fits}, {}
    for (unit, estimate), rows in result.loo.set_index("model").groupby(["left_out", "estimate"], sort=False):
        cells = rows["elpd_diff"].map("{:z.1f} ".format) + rows["verdict"]
        heading = f"{unit.capitalize()} out ({'PSIS-LOO' if estimate == 'PSIS-LOO' else 'at the mode'})"
        columns[heading] = cells.where(rows["verdict"] != "best", "best")
        if rows["max_pareto_k"].notna().any():
            columns["Pareto k"] = rows["max_pareto_k"]
    return pd.concat(columns, axis=1).rename(index=labels).rename_axis("Kernel").reset_index()
