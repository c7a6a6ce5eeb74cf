"""The report of `diagnose`: which sections it has, and what they say."""

import numpy as np
from matplotlib.figure import Figure

from bayes_petro.evaluation.diagnosis import Diagnosis, Review
from bayes_petro.evaluation.loo import GOOD_K
from bayes_petro.model.field_model import FieldModel
from bayes_petro.report.data_account import record_blocks
from bayes_petro.report.diagnosis import draw_plots, figures
from bayes_petro.report.diagnosis.verdict import (
    EFFECT_FORMATS,
    SUMMARY_FORMATS,
    effect_table,
    main_effects,
    model_overview,
    review_title,
    short_summary,
    summary_table,
)
from bayes_petro.report.fit_checks import PLUG_FORMATS, plug_table, suspects
from bayes_petro.report.page.html import Block, Bullets, Details, Heading, Page, Picture, Section, Table
from bayes_petro.report.page.panels import MOST_POINTS
from bayes_petro.report.predictive_plots import predictive_checks
from bayes_petro.report.wording import METHODS, listing

_MOST_INFLUENTIAL = 10
_MEANINGS = {
    "slope_sd": "standard deviation of the slope on the primary porosity log, in those of the core",
    "other_slope_sd": "standard deviation of the slopes on the other logs, in those of the core",
    "detail_sd": "the same for the slopes on the context, which is each log's contrast with the beds around",
    "amplitude": "standard deviation of the nonlinear response to the logs",
    "length": "length scale of that response in each log",
    "shape": "shape of the rational quadratic kernel",
    "context_length": "length scale of the nonlinear response in the context",
    "place_length": "its length scale in the position in the zone, as a share of the zone's thickness",
    "zone_length": "its length scale across zones; the larger, the more alike it is in different zones",
    "label_length": "the same across the categories of a label",
    "zone_sd": "standard deviation of the zone effects",
    "label_sd": "standard deviation of the effects of a label's categories",
    "profile_sd": "standard deviation of the vertical pattern within each zone that wells share",
    "profile_length": "length scale of that pattern, as a share of the zone's thickness",
    "offset_sd": "standard deviation of the wells' offsets",
    "well_slope_sd": "standard deviation of the wells' random slopes",
    "depth_sd": "standard deviation of the long residual along depth",
    "depth_length": "correlation length of the long residual, in m",
    "short_sd": "standard deviation of the short residual along depth",
    "short_length": "correlation length of the short residual, in m",
    "noise_sd": "standard deviation of the noise, which is independent between plugs",
    "scatter_factor": "factor by which one unit of each feature multiplies the noise and the short residual",
    "ceiling": "height of the warp's ceiling above the best plug, in standard deviations of the core",
    "ceiling_width": "width over which the warp bends towards the ceiling, in the same unit",
}


def diagnosis_page(model: FieldModel, diagnosis: Diagnosis) -> Page:
    sections = [Section("The model", _model(model, diagnosis.reviews))]
    others: list[Block] = []
    for review in diagnosis.reviews:
        if review.predicts:
            sections.append(
                Section(
                    review_title(review),
                    [*_effects(review), *_posterior(review), *_priors(review), *_plugs(review)],
                )
            )
        else:
            others += [
                Heading(review_title(review)),
                *_summary(review),
                *(_chains(review) if review.problems else []),
            ]
    sections += [
        Section("Kernels kept but not used", others),
        Section("Record of the fit", record_blocks(model.record)),
    ]
    lead = model.gp()
    return Page(
        title=f"Diagnostics of the {listing(model.fits)} model",
        subtitle=f"Fitted by {METHODS[lead.method]} to {listing(lead.design.wells)}.",
        findings=diagnosis.verdict,
        warnings=diagnosis.warnings,
        sections=sections,
        footer="Beside this page, summary.csv holds all hyperparameters, effects.csv all slopes and effects, "
        "and figures/ the figures.",
    )


def _model(model: FieldModel, reviews: list[Review]) -> list[Block]:
    well_terms = model.gp().design.spec.well_terms
    regression = "the residual standard deviation of a linear regression of the core on the logs"
    unit = regression if well_terms else "the core's standard deviation"
    free = {name for review in reviews for name in review.fitted.design.hyper.free}
    return [
        Bullets(model_overview(model)),
        "The fit estimates the hyperparameters below. Unless another unit is given, standard deviations are "
        f"multiples of {unit}, and length scales are in standard deviations of each log.",
        Bullets([f"{name}: {meaning}." for name, meaning in _MEANINGS.items() if name in free]),
    ]


def _name(review: Review, what: str) -> str:
    return f"{review.fitted.target}-{review.fitted.design.spec.kernel}-{what}"


def _picture(review: Review, what: str, figure: Figure, caption: str) -> Picture:
    return Picture(_name(review, what), figure, f"{review_title(review)}. {caption}")


def _summary(review: Review) -> list[Block]:
    caption = "Quantiles of the draws. R-hat compares the chains, and ESS counts the draws as if independent."
    if review.fitted.method == "map":
        caption = (
            "Q50 is the mode, which predictions use. Q10 and Q90 come from the curvature there (Laplace), "
            "and are never further apart than the prior's."
        )
    caption += " Prior is the prior's median."
    short, whole = short_summary(review), Table(summary_table(review), caption, SUMMARY_FORMATS)
    if len(short) == len(whole.frame):
        return [whole]
    return [
        Table(short, caption, SUMMARY_FORMATS),
        Details(f"All {len(whole.frame)} hyperparameters", [whole]),
    ]


def _effects(review: Review) -> list[Block]:
    rows, design = main_effects(review), review.fitted.design
    if rows.empty:
        return []
    meaning = (
        "Each is the change in the target when all else stays the same. Logs and zones go together, so one "
        "can stand in for another, and the model's nonlinear response adds to all of them: a slope is only "
        "the linear part of a log's effect."
    )
    if "warp" in design.optional_terms:
        meaning += (
            " They are averages over the training plugs, since the warp flattens them in the best rock."
        )
    caption = "Medians with 50% and 80% intervals. Each slope is multiplied by its log's standard deviation."
    if review.fitted.method == "map":
        caption += " The intervals take the hyperparameters as known, at their mode."
    if len(rows) < review.effects["effect"].ne("context_slope").sum():
        caption += " Only the largest of each kind are shown."
    blocks: list[Block] = [
        Heading("Slopes and effects"),
        meaning,
        _picture(review, "effects", figures.forest(review, rows), caption),
        Table(effect_table(rows), formats=EFFECT_FORMATS),
    ]
    if len(rows) < len(review.effects):
        whole = Table(effect_table(review.effects), formats=EFFECT_FORMATS)
        blocks.append(Details(f"All {len(review.effects)} slopes and effects", [whole]))
    return blocks


def _posterior(review: Review) -> list[Block]:
    blocks: list[Block] = [Heading("Hyperparameters"), *_summary(review)]
    if review.fitted.method == "nuts":
        return [*blocks, *_chains(review)]
    return [
        *blocks,
        "R-hat, ESS, traces, energy, pairs, power-scaling and Pareto k need draws: fit with --method nuts.",
    ]


def _chains(review: Review) -> list[Block]:
    if not (run := review.run):
        return []
    caption = (
        "Chains that agree overlap in the trace (left). The cumulative distribution of each chain's ranks, "
        "less a uniform one, then stays near zero (right, with the draws thinned to their ESS)."
    )
    if len(review.summary) > draw_plots.MOST_TRACES:
        caption += f" The {draw_plots.MOST_TRACES} hyperparameters that mixed worst are drawn."
    blocks: list[Block] = [_picture(review, "traces", draw_plots.traces(review), caption)]
    if np.isfinite(run.bfmi):
        caption = (
            "The two distributions of the energy should be about as wide as each other. A much narrower "
            "transition, and a BFMI to the left of the line, mean that NUTS cannot reach the tails."
        )
        if run.sampler == "surrogate":
            caption += " Energies and divergences are those of the trajectories on the surrogate."
        blocks.append(_picture(review, "energy", draw_plots.energy(review), caption))
    if len(review.summary) > 1:
        caption = "The most correlated hyperparameters, as log10. Look for divergences (red) that cluster."
        blocks.append(_picture(review, "pairs", draw_plots.pairs(review), caption))
    return blocks


def _priors(review: Review) -> list[Block]:
    caption = "A posterior as wide as its prior has learnt nothing from the core."
    if (power := review.fitted.design.power) < 1:
        caption += (
            f" Many are, by design: they see the likelihood to the power {power:g}, so that they do not "
            "follow a few wells' quirks. Predictions use every plug in full."
        )
    blocks: list[Block] = [
        Heading("Priors"),
        _picture(review, "priors", figures.prior_and_posterior(review), caption),
    ]
    if review.summary["prior_sensitivity"].notna().all():
        caption = (
            "The posterior's cumulative distribution when the prior (above) or the likelihood (below) is "
            "raised to a power, for the hyperparameters that are most sensitive to both. Curves that part "
            "in both rows mean that prior and core pull different ways. summary.csv has every sensitivity."
        )
        blocks.append(_picture(review, "power-scaling", draw_plots.power_scaling(review), caption))
    draws, scale = review.prior_predictive, review.fitted.design.scale
    simulated = (
        f"{len(draws)} sets of core (blue), simulated from the prior at the plugs' logs. They should "
        "surround the real core (black) without copying its shape. Priors are scaled by the core's own mean "
        "and standard deviation, so those agree by construction."
    )
    if (impossible := np.mean(scale.possible(draws) != draws)) >= 0.005:
        simulated += f" {impossible:.0%} of the values are impossible; predictions are bounded."
    return [*blocks, _picture(review, "prior-predictive", figures.prior_predictive(review), simulated)]


def _plugs(review: Review) -> list[Block]:
    fitted, spans = review.fitted, review.fitted.design.rows.spans.values()
    caption = (
        "Core less its left-out prediction; the band should hold 80%. Orange runs to one side are beds or "
        "wells that the logs do not explain. Blue runs are structure that the model has missed. Far values "
        "stand at the edge."
    )
    if len(spans) > figures.MOST_WELLS:
        caption += f" The {figures.MOST_WELLS} wells with the most plugs are drawn."
    if max(span.stop - span.start for span in spans) > MOST_POINTS:
        caption += f" At most {MOST_POINTS:,} evenly spaced plugs of a well are drawn."
    rows = np.argsort(-np.abs(review.pull))[:_MOST_INFLUENTIAL]
    if fitted.method == "nuts":
        k = review.by_plug.pareto_k
        high = np.argsort(-k)[:_MOST_INFLUENTIAL]
        rows = np.array(list(dict.fromkeys([*high[k[high] > GOOD_K], *rows])))
    table = plug_table(fitted, review.by_plug, rows).assign(**{"Pull (sd)": review.pull[rows]})
    pareto = []
    if fitted.method == "nuts":
        table["Pareto k"] = review.by_plug.pareto_k[rows]
        meaning = f"Above {GOOD_K}, a plug sways the hyperparameters too much for PSIS-LOO to leave it out."
        pareto = [_picture(review, "pareto-k", draw_plots.pareto_k(review), meaning)]
    return [
        Heading("Left-out predictions"),
        predictive_checks(fitted, review.by_plug, review.by_group, _name(review, "checks")),
        _picture(review, "residuals", figures.residuals_along_depth(review), caption),
        Heading("The most influential plugs"),
        *pareto,
        "Pull is how far a plug moves the estimate of the rock at its own depth, in standard deviations of "
        "that estimate. Check these plugs' depths and values first.",
        Table(table, formats=PLUG_FORMATS | {"Pull (sd)": "+.2f", "Pareto k": ".2f"}),
        Heading("Outlying plugs"),
        *suspects(fitted, review.by_plug),
    ]
