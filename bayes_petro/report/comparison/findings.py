"""What a comparison shows, in plain words, for the terminal and the page alike."""

from collections import Counter

import numpy as np
import pandas as pd

from bayes_petro.evaluation.comparison import Comparison, TargetComparison
from bayes_petro.evaluation.scores import within
from bayes_petro.report.merging import merged_warnings
from bayes_petro.report.page.table_text import format_number
from bayes_petro.report.wording import (
    METHODS,
    SYNTHETIC,
    calibration,
    capped,
    counted,
    describe_model,
    describe_solver,
    fit_cautions,
    listing,
    suspect_plug_cautions,
)
from bayes_petro.targets import PERMEABILITY
from bayes_petro.wells.blocks import well_names
from bayes_petro.wells.study import Study

_LEAST_ZONES = 5
_NARROW = 0.72
_LEAST_RISE = 0.01


def model_label(result: TargetComparison, name: str) -> str:
    """The model's name, marked if a fit failed or did not converge in any fold."""
    model = result.models[name]
    if np.isnan(model.forecast.quantiles[:, 0]).any():
        return f"{name} (failed folds)"
    return name if model.converged else f"{name} (unconverged)"


def pooled_scores(result: TargetComparison) -> pd.DataFrame:
    """By model name. A model that failed in every fold has a row of NaN."""
    pooled = result.scores.drop_duplicates("model")  # each model's first row is its pooled one
    return pooled.set_index("model").reindex(list(result.models))


def held_out_how(comparison: Comparison) -> str:
    ways = {target: _folds(comparison, result) for target, result in comparison.targets.items()}
    if len(set(ways.values())) == 1:
        return next(iter(ways.values()))
    return "; ".join(f"for {target}, {how}" for target, how in ways.items())


def _folds(comparison: Comparison, result: TargetComparison) -> str:
    wells, scored = well_names(result.plugs), well_names(result.held_out.plugs)
    if comparison.record["settings"]["test"]:
        return f"{listing(scored)} held out; trained on {listing(w for w in wells if w not in scored)}"
    in_groups = f", in {counted(len(result.folds), 'group')}" if len(result.folds) < len(scored) else ""
    if len(scored) < len(wells):
        return f"only {listing(scored)} of {len(wells)} wells held out{in_groups}"
    if in_groups:
        return f"each of {len(wells)} wells held out once{in_groups}"
    if len(wells) > 1:
        return f"each of {len(wells)} wells held out in turn ({listing(wells)})"
    unit = "depth block" if np.isfinite(result.plugs.depth).any() else "run of rows"
    return f"one well ({wells[0]}), with each {unit} of {len(result.folds)} held out in turn"


def overview(comparison: Comparison) -> list[str]:
    """What was run: data, inputs, model and solver."""
    results = list(comparison.targets.values())
    lead, solvers = results[0].chosen, {}
    for result in results:
        used = {detail for fit in result.fits for detail in result.models[fit.name].details if detail}
        others = sorted(used - {result.chosen.solver_name})
        solvers[result.plugs.target] = describe_solver(result.chosen) + "".join(
            f", {other} in smaller folds" for other in others
        )
    same = set(solvers.values())
    solver = same.pop() if len(same) == 1 else "; ".join(f"{s} for {t}" for t, s in solvers.items())
    plugs = (f"{len(r.plugs):,} with {r.plugs.target} ({r.held_out.scale.name})" for r in results)
    return [
        f"Test: {held_out_how(comparison)}.",
        f"Plugs: {listing(plugs)}.",
        f"Inputs: {', '.join(lead.design.plugs.inputs)}.",
        f"Model: {describe_model(lead)}.",
        f"Method: {METHODS[lead.method]}. Solver: {solver}.",
    ]


def findings(comparison: Comparison) -> list[str]:
    lines = [SYNTHETIC] if is_synthetic(comparison.study) else []
    for result in comparison.targets.values():
        lines.append(f"{result.plugs.target.title}: {_accuracy(result)}{_declined(result)}")
        lines.append(f"{result.plugs.target.title} intervals: {_intervals(result)}{_formations(result)}")
        lines += _terms(result)
        if result.plugs.target == PERMEABILITY:
            lines += _flow_capacity(result)
    lines.append("Logs that matter: " + " ".join(map(_importance, comparison.targets.values())))
    lines.append("Kernel of gp: " + " ".join(map(_kernel, comparison.targets.values())))
    if any(len(np.unique(result.plugs.well)) == 1 for result in comparison.targets.values()):
        lines.append("With one cored well, the scores hold for that well. Expect a new well to do worse.")
    return lines


def cautions(comparison: Comparison) -> list[str]:
    """Failures, fits that did not converge, suspect plugs, and what the data's readers warned of."""
    lines = capped([f"Failed: {each}" for each in comparison.failures], 4, "failures are in the run's record")
    for target, result in comparison.targets.items():
        unsound = [name for name in result.models if model_label(result, name).endswith("(unconverged)")]
        if unsound:
            reason = next(filter(None, result.models[unsound[0]].problems))
            lines.append(
                f"{listing(unsound)} for {target} did not converge in every fold ({reason}). "
                "Do not rely on scores that are marked unconverged."
            )
        lines += dict.fromkeys(line for fitted in result.fits for line in fit_cautions(fitted))
        lines += suspect_plug_cautions(result.chosen)
    return lines + comparison.warnings + merged_warnings(comparison.study.notes)


def is_synthetic(study: Study) -> bool:
    """Whether the wells' headers say so, as the example's do."""
    return all("synthetic" in " ".join([well.name, *well.identity.values()]).lower() for well in study.wells)


def _declined(result: TargetComparison) -> str:
    if not len(result.declined):
        return ""
    return (
        f" No model is scored on {counted(len(result.declined), 'other plug')}, for which `predict` would "
        "give no value: the rock is unlike the training core, or too few logs are sound."
    )


def _accuracy(result: TargetComparison) -> str:
    pooled, gp = pooled_scores(result), model_label(result, "gp")
    own = pooled.loc["gp"]
    fit = "" if np.isnan(own["r"]) else f" and R {own['r']:.2f}"
    score = (
        f"RMSE {format_number(own['rmse'])} {own['scale']}{fit} on {counted(int(own['n']), 'held-out plug')}"
    )
    gaps = result.differences.query("model == 'gp'").set_index("score")
    if gaps.empty:
        return f"{gp} has {score}. There is no baseline to set it against."
    rmse, crps = gaps.loc["rmse"], gaps.loc["crps"]
    best = rmse["baseline"]
    lead = {
        "better": f"{gp} beats the best baseline, {best}.",
        "worse": f"the best baseline, {best}, beats {gp}.",
    }.get(rmse["verdict"], f"too close to call between {gp} and the best baseline, {best}.")
    by_crps = {"better": f"gp beats {crps['baseline']}", "worse": f"{crps['baseline']} beats gp"}.get(
        crps["verdict"], f"gp and {crps['baseline']} are too close to call"
    )
    share, low, high = (rmse[part] / pooled.loc[best, "rmse"] for part in ("difference", "low", "high"))
    interval = f"90% interval of the difference {low:+.1%} to {high:+.1%}"
    if np.isnan(low):
        interval = "too little core for an interval"
    return (
        f"{lead} gp has {score}, {abs(share):.1%} {'below' if share < 0 else 'above'} {best}'s "
        f"{format_number(pooled.loc[best, 'rmse'])} ({interval}). "
        f"By CRPS, which also scores the intervals, {by_crps}."
    )


def _intervals(result: TargetComparison) -> str:
    coverage, count = pooled_scores(result).loc["gp", ["coverage80", "n"]]
    plugs = f"the 80% intervals hold {coverage:.0%} of plugs ({calibration(coverage, int(count))})"
    wells = result.scores.query("model == 'gp'").iloc[1:].sort_values("coverage80")
    by_well = ""
    if len(wells) > 1:
        low, high = (f"{row['coverage80']:.0%} in {row['well']}" for row in (wells.iloc[0], wells.iloc[-1]))
        by_well = f" By well, they hold from {low} to {high}."
    inside = within(result.models["gp"].forecast.zone_mean, result.held_out.zone_observed)
    if not np.isfinite(inside).any():
        return f"{plugs}.{by_well} No 10 m zone has enough plugs with depths to check zone means."
    return f"{plugs} and the mean in {_zone_count(inside)}.{by_well}"


def _zone_count(inside: np.ndarray) -> str:
    hits, count = int(np.nansum(inside)), int(np.isfinite(inside).sum())
    verdict = calibration(hits / count, count) if count >= _LEAST_ZONES else "too few to judge"
    return f"{hits / count:.0%} of 10 m zones ({hits:,} of {count:,}, {verdict})"


def _flow_capacity(result: TargetComparison) -> list[str]:
    sums = result.kh.dropna(subset="ratio").set_index(["model", "well"])
    if ("gp", "all") not in sums.index:
        return []
    ratio = sums.loc[("gp", "all"), "ratio"]
    text = f"Flow capacity: summed over the held-out plugs, mean kh is {ratio:.2f} times core kh"
    if len(wells := sums.loc["gp", "ratio"].iloc[1:].sort_values()) > 1:
        text += (
            f" (from {wells.iloc[0]:.2f} in {wells.index[0]} to {wells.iloc[-1]:.2f} in {wells.index[-1]})"
        )
    if (best := result.best_baseline("crps")) is not None and (best, "all") in sums.index:
        text += f", and {best}'s is {sums.loc[(best, 'all'), 'ratio']:.2f} times"
    if (zones := result.zones.dropna(subset="q50")).empty:
        return [f"{text}."]
    return [
        f"{text}. The 80% interval holds core kh in {_zone_count(zones['inside'].to_numpy())}. Those zones' "
        f"Q50 sum to {sums.loc[('gp', 'all'), 'q50_ratio']:.2f} times their core kh, so add up means and "
        "never medians."
    ]


def _formations(result: TargetComparison) -> str:
    """The formations in which the intervals fail, which a pooled coverage would hide."""
    rows = result.formations.query("model == 'gp'")
    if len(rows) < 2:
        return ""
    narrow = rows[rows["coverage80"] < _NARROW]
    listed = [
        f"{row.formation} ({row.coverage80:.0%} of {row.n:,} plugs)"
        for row in narrow.itertuples()
        if calibration(row.coverage80, row.n) == "too narrow"
    ]
    if listed:
        return f" They are too narrow in {listing(listed, 4)}."
    return f" By formation, they hold from {rows['coverage80'].min():.0%} to {rows['coverage80'].max():.0%}."


def _terms(result: TargetComparison) -> list[str]:
    if result.terms.empty:
        return []
    terms, unit = result.terms, result.terms["left_out"].iloc[0]
    matters = terms["crps_gain"].abs() >= _LEAST_RISE
    helps, harms = matters & (terms["low"] > 0), matters & (terms["high"] < 0)
    changes = [
        f"{verb} by " + listing(f"{row.term} ({abs(row.crps_gain):.1%})" for row in terms[pick].itertuples())
        for verb, pick in (("lowered", helps), ("raised", harms))
        if pick.any()
    ]
    text = f"the CRPS is {', and '.join(changes)}" if changes else "no optional term clearly changes the CRPS"
    if changes and len(rest := terms.loc[~helps & ~harms, "term"]):
        text += f"; there is no clear change from {listing(rest)}"
    return [f"{result.plugs.target.title} terms: with each training {unit} left out, {text}."]


def _importance(result: TargetComparison) -> str:
    clear = result.importance.query("low > 0 and rmse_rise >= @_LEAST_RISE")
    if clear.empty:
        return f"No single log clearly matters for {result.plugs.target}."
    logs = listing((f"{row.log} ({row.rmse_rise:+.0%})" for row in clear.itertuples()), 5)
    return f"RMSE of {result.plugs.target} rises most on shuffling {logs}."


def _kernel(result: TargetComparison) -> str:
    picks = Counter(name.removeprefix("gp-") for name in result.models["gp"].details if name)
    final = result.chosen.design.spec.kernel
    choice = f"For {result.plugs.target} it is {final}."
    if list(picks) == [final]:
        return choice
    shares = listing(f"{name} ({counted(count, 'fold')})" for name, count in picks.most_common())
    return f"{choice} Each fold of the test chose its own, so the scores are those of {shares}."
