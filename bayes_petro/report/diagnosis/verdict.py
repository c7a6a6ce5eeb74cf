"""A fitted model in plain words: what `fit` says of it, and the verdict of `diagnose`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bayes_petro.evaluation.diagnosis import CONFLICT, DATA_LED, SHARED, WEAK, Review
from bayes_petro.evaluation.loo import GOOD_K, PIT_LEVEL
from bayes_petro.inference.convergence import MAX_RHAT, MIN_ESS
from bayes_petro.model.field_model import FieldModel
from bayes_petro.report.merging import merged_warnings
from bayes_petro.report.wording import (
    METHODS,
    SAMPLERS,
    calibration,
    counted,
    describe_model,
    describe_solver,
    fit_cautions,
    fit_label,
    listing,
    suspect_plug_cautions,
)
from bayes_petro.wells.blocks import inner_unit
from bayes_petro.wells.study import USED

SUMMARY_FORMATS = {"R-hat": ".3f", "Bulk ESS": ".0f", "Tail ESS": ".0f"} | dict.fromkeys(
    ("Prior", "Q10", "Q50", "Q90"), "#.3g"
)
EFFECT_FORMATS = dict.fromkeys(("Q10", "Q50", "Q90"), "+#.3g")
_EFFECTS = {
    "slope": "Slope",
    "context_slope": "Context slope",
    "zone_effect": "Zone",
    "label_effect": "Label",
    "well_offset": "Well",
}
_MOST_ROWS, _WORST_MIXED = 10, 3
_MOST_OF_A_KIND = 12
_TESTED = {"LOO-PIT": "below a predicted quantile", "coverage": "inside a central interval"}
_REMEDIES = {
    "surrogate": "Fit again with --exact-gradients, a higher --max-draws, or fewer inputs",
    "given": "Sample again with more draws and chains",
}


def model_overview(model: FieldModel) -> list[str]:
    lead = model.gp()
    lines = [f"Inputs: {', '.join(model.inputs)}.", f"Model: {describe_model(lead)}."]
    for target, fits in model.fits.items():
        fitted, design = fits[0], fits[0].design
        dropped = sum(
            row["rows"] for row in model.record.get("account", {}).get(target, []) if row["reason"] != USED
        )
        counts = {
            "below the detection limit": design.plugs.censored.sum(),
            "taken as streaks": fitted.outliers.sum(),
        }
        plugs = counted(len(design.plugs), "plug") + f" in {listing(design.wells)}"
        if apart := [f"{count:,} {what}" for what, count in counts.items() if count]:
            plugs += f" ({'; '.join(apart)})"
        bases = dict.fromkeys(filter(None, model.record.get("basis", {}).get(target, {}).values()))
        parts = [
            f"{fitted.target.title} ({design.scale.name}): {fit_label(fitted)} by {METHODS[fitted.method]}, "
            f"on {plugs}.",
            f"{counted(dropped, 'row')} dropped." if dropped else "",
            f"Core basis: {'; '.join(bases)}." if bases else "",
            f"Solver: {describe_solver(fitted)}.",
            f"Also kept: {listing(map(fit_label, fits[1:]))}." if fits[1:] else "",
        ]
        lines.append(" ".join(filter(None, parts)))
    return lines


def model_cautions(model: FieldModel) -> list[str]:
    own = dict.fromkeys(
        line for fits in model.fits.values() for fitted in fits for line in fit_cautions(fitted)
    )
    suspects = [line for fitted in model.chosen.values() for line in suspect_plug_cautions(fitted)]
    return [*own, *suspects, *merged_warnings(model.notes)]


def review_title(review: Review) -> str:
    mark = " (unconverged)" if review.problems else ""
    return f"{review.fitted.target.title}, {review.fitted.name}{mark}"


def summary_table(review: Review) -> pd.DataFrame:
    headings = {"parameter": "Parameter", "prior_median": "Prior", "q10": "Q10", "q50": "Q50", "q90": "Q90"}
    if review.fitted.method == "nuts":
        headings |= {"r_hat": "R-hat", "ess_bulk": "Bulk ESS", "ess_tail": "Tail ESS"}
    headings["reading"] = "Reading"
    return review.summary[list(headings)].rename(columns=headings)


def short_summary(review: Review) -> pd.DataFrame:
    """The size of each term, any prior in conflict, and the few hyperparameters that mixed worst."""
    table = review.summary
    shown = table["parameter"].str.fullmatch(r"amplitude|\w+_sd|label_sd\[.*") | (len(table) <= _MOST_ROWS)
    shown |= table["reading"] == CONFLICT
    if review.problems and review.fitted.method == "nuts":
        shown |= table["r_hat"].rank(method="first", ascending=False, na_option="top") <= _WORST_MIXED
    return summary_table(review)[shown].drop(columns=["Bulk ESS", "Tail ESS"], errors="ignore")


def main_effects(review: Review) -> pd.DataFrame:
    """The review's effects without the slopes on the context, and of each kind only the largest few."""
    table = review.effects.query("effect != 'context_slope'")
    size = table["q50"].abs() * table["log_sd"].fillna(1.0)
    return table[size.groupby(table["effect"]).rank(method="first", ascending=False) <= _MOST_OF_A_KIND]


def effect_table(rows: pd.DataFrame) -> pd.DataFrame:
    names = {"Effect": rows["effect"].map(_EFFECTS), "Of": rows["of"]}
    quantiles = {name: rows[name.lower()] for name in EFFECT_FORMATS}
    return pd.DataFrame(names | quantiles | {"Unit": rows["unit"]})


def verdict(reviews: Sequence[Review]) -> list[str]:
    """One sentence on the whole model, then the evidence for each fit that predicts."""
    used = [review for review in reviews if review.predicts]
    if unsound := [review.fitted.target.name for review in used if review.problems]:
        lines = [f"Do not rely on this model: the fit for {listing(unsound)} did not converge."]
    elif doubts := [f"{doubt} for {r.fitted.target}" for r in used for doubt in _doubts(r)]:
        lines = [f"The model converged and can be used, but look at {listing(doubts)}."]
    else:
        lines = ["The model converged, and its checks on the training core show nothing amiss."]
    for review in used:
        target = review.fitted.target.title
        lines += [
            f"{review_title(review)}: {_convergence(review)}",
            f"{target} intervals: {_left_out(review)}",
            f"{target} priors: {_priors(review)}",
        ]
    return [
        *lines,
        "These checks use the training core. For accuracy in a new well, run bayes-petro compare.",
    ]


def review_cautions(model: FieldModel, reviews: Sequence[Review]) -> list[str]:
    unsound = [
        f"{review_title(review)}: {_convergence(review)}"
        for review in reviews
        if review.problems and not review.predicts
    ]
    suspects = [line for fitted in model.chosen.values() for line in suspect_plug_cautions(fitted)]
    return unsound + suspects + merged_warnings(model.notes)


def _convergence(review: Review) -> str:
    if not (run := review.run):
        if review.problems:
            return f"{listing(review.problems)}. Fit again with more --starts or fewer inputs."
        return "the search for the mode converged. MAP keeps that one point, so there are no chains to check."
    ran = f"The draws are from {SAMPLERS[run.sampler]}"
    ran += (
        "."
        if np.isnan(run.accepted)
        else f", and the exact posterior accepted {run.accepted:.0%} of its proposals."
    )
    if review.problems:
        remedy = _REMEDIES.get(run.sampler, "Fit again with a higher --max-draws, or fewer inputs")
        return f"{listing(review.problems)}. {remedy}. {ran}"
    divergences = "Divergences were not recorded" if np.isnan(run.divergences) else "None diverged"
    return (
        f"{run.chains} chains of {run.draws:,} draws agree, with R-hat at most {run.r_hat:.3f} "
        f"(limit {MAX_RHAT}) and ESS at least {run.ess:.0f} (needs {MIN_ESS}). {divergences}. {ran}"
    )


def _priors(review: Review) -> str:
    readings, text = review.summary["reading"], "none is in conflict with the core."
    if conflicts := review.summary.loc[readings == CONFLICT, "parameter"].tolist():
        text = f"the core pulls {listing(conflicts)} far from the prior; try a wider --prior."
    who = {DATA_LED: "the core decides", SHARED: "prior and core share", WEAK: "the prior decides"}
    shares = [f"{words} {count}" for reading, words in who.items() if (count := readings.eq(reading).sum())]
    return f"{text} Of {counted(len(readings), 'hyperparameter')}, {listing(shares)}." if shares else text


def _held(review: Review, *, by_group: bool = False) -> float:
    """The share of left-out plugs inside their 80% interval."""
    pit = (review.by_group if by_group else review.by_plug).pit
    return float(np.mean(np.abs(pit - 0.5) <= 0.4))


def _calibration(review: Review, *, by_group: bool = False) -> str:
    return calibration(_held(review, by_group=by_group), len(review.fitted.design.y))


def _left_out(review: Review) -> str:
    fitted = review.fitted
    text = (
        f"80% intervals hold {_held(review):.0%} of plugs left out alone ({_calibration(review)}), and "
        f"{_held(review, by_group=True):.0%} of those left out with their {inner_unit(fitted.design.plugs)} "
        f"({_calibration(review, by_group=True)})."
    )
    failed = _failed_tests(review)
    for name in failed:
        values = np.sort(review.by_plug.uniform_if_calibrated[name])
        gap = np.abs(values - np.linspace(0, 1, len(values))).max()
        text += (
            f" The {name} fails ArviZ's test of calibration (p below {PIT_LEVEL}): the share of plugs "
            f"{_TESTED[name]} is off by up to {100 * gap:.0f} percentage points."
        )
    if passed := [name for name in _TESTED if name not in failed]:
        text += f" The {listing(passed)} {'pass' if passed[1:] else 'passes'} ArviZ's test of calibration."
    if fitted.method == "nuts":
        high = _high_k(review)
        text += (
            f" Pareto k is above {GOOD_K} at {counted(high, 'plug')}."
            if high
            else f" Every Pareto k is below {GOOD_K}."
        )
    return text


def _doubts(review: Review) -> list[str]:
    doubts = {
        "the narrow intervals": "too narrow" in (_calibration(review), _calibration(review, by_group=True)),
        **{f"the {name}": True for name in _failed_tests(review)},
        "the plugs with a high Pareto k": _high_k(review),
        "the priors": review.summary["reading"].eq(CONFLICT).any(),
    }
    return [doubt for doubt, raised in doubts.items() if raised]


def _failed_tests(review: Review) -> list[str]:
    return [name for name, p in review.by_plug.uniformity.items() if not p >= PIT_LEVEL]


def _high_k(review: Review) -> int:
    return int((review.by_plug.pareto_k > GOOD_K).sum())
