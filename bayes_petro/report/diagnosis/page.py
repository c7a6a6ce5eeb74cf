"""The report of `diagnose`: which sections it has, and what they say."""

import numpy as np
from matplotlib.figure import Figure

from bayes_petro.evaluation.diagnosis import SENSITIVE, Diagnosis, Review
from bayes_petro.evaluation.loo import GOOD_K
from bayes_petro.model.field_model import FieldModel
from bayes_petro.report.data_account import record_blocks
from bayes_petro.report.diagnosis import figures
from bayes_petro.report.diagnosis.verdict import (
    SUMMARY_FORMATS,
    model_overview,
    review_title,
    short_summary,
    summary_table,
)
from bayes_petro.report.fit_checks import PLUG_FORMATS, plug_table, predictive_checks, suspects
from bayes_petro.report.page.html import Block, Bullets, Details, Heading, Page, Picture, Section, Table
from bayes_petro.report.page.panels import MOST_POINTS
from bayes_petro.report.wording import METHODS, listing

_MOST_INFLUENTIAL = 10
_MEANINGS = {
    "offset_sd": "how much whole wells differ",
    "slope_sd": "the size of the slope on the best porosity log, in standard deviations of the core",
    "other_slope_sd": "the size of the slopes on the lesser logs, in standard deviations of the core",
    "well_slope_sd": "how much the slopes differ between wells",
    "amplitude": "the size of the kernel's departure from the trend",
    "length": "how far a log must change for the kernel to see other rock",
    "shape": "the rational quadratic kernel's mix of length scales",
    "detail_sd": "the size of the slopes on each band of context, in standard deviations of the core",
    "context_length": "how far the context must change for the kernel to see other rock",
    "zone_sd": "how much zones differ at the same logs",
    "zone_length": "how alike the kernel takes two zones to be; more is more alike",
    "place_length": "how far the place in a zone must change for the kernel to see other rock",
    "profile_sd": "the size of the profile along each zone that wells share",
    "profile_length": "the length of that profile's features, as a share of the zone",
    "label_sd": "how much the categories of a label differ at the same logs",
    "label_length": "how alike the kernel takes two categories to be; more is more alike",
    "depth_sd": "the size of the long residual along depth",
    "depth_length": "how far that residual reaches, in m",
    "noise_sd": "scatter between neighbouring plugs",
    "short_sd": "the size of the short residual along depth",
    "short_length": "how far that residual reaches, in m",
    "scatter_factor": "what each feature of the rock multiplies the noise and the short residual by",
    "ceiling": "how far the ceiling lies above the best plug, in standard deviations of the core",
    "ceiling_width": "how gradually the core approaches it, in the same unit",
}


def diagnosis_page(model: FieldModel, diagnosis: Diagnosis) -> Page:
    sections = [Section("The model", _model(model, diagnosis.reviews))]
    others: list[Block] = []
    for review in diagnosis.reviews:
        if review.predicts:
            sections.append(
                Section(review_title(review), [*_posterior(review), *_priors(review), *_plugs(review)])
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
        footer="summary.csv beside this page holds the hyperparameters in full, and figures/ the figures.",
    )


def _model(model: FieldModel, reviews: list[Review]) -> list[Block]:
    well_terms = model.gp().design.spec.well_terms
    unit = (
        "the core's scatter around a least-squares trend" if well_terms else "the core's standard deviation"
    )
    free = {name for review in reviews for name in review.fitted.design.hyper.free}
    return [
        Bullets(model_overview(model)),
        "Only the hyperparameters below are fitted; the trend and the kernel's function are integrated out. "
        f"Sizes are in units of {unit}, and the kernel's lengths in standard deviations of each log.",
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


def _posterior(review: Review) -> list[Block]:
    blocks: list[Block] = [Heading("Posterior"), *_summary(review)]
    if review.fitted.method == "nuts":
        return [*blocks, *_chains(review)]
    return [
        *blocks,
        "R-hat, ESS, traces, energy, pairs, power-scaling and Pareto k need draws: fit with --method nuts.",
    ]


def _chains(review: Review) -> list[Block]:
    if review.fitted.method != "nuts":
        return []
    caption = (
        "Chains that agree overlap in the trace, and each has an even share of every rank (the grey band "
        "holds 99% for independent draws)."
    )
    if len(review.summary) > figures.MOST_TRACES:
        caption += f" The {figures.MOST_TRACES} with the highest R-hat are drawn."
    if review.fitted.estimate.theta.shape[1] > figures.MOST_DRAWS:
        caption += f" Traces are thinned to {figures.MOST_DRAWS} draws."
    blocks: list[Block] = [_picture(review, "traces", figures.traces(review), caption)]
    caption = (
        "Left: the two distributions should be about as wide as each other; a much narrower transition "
        f"means that NUTS cannot reach the tails. Right: above {GOOD_K}, a plug sways the hyperparameters "
        "too much for PSIS-LOO."
    )
    blocks.append(_picture(review, "energy-pareto", figures.energy_and_pareto(review), caption))
    if len(review.summary) > 1:
        caption = "The most correlated pairs, as log10. Look for divergences (red crosses) that cluster."
        blocks.append(_picture(review, "pairs", figures.pairs(review), caption))
    return blocks


def _priors(review: Review) -> list[Block]:
    caption = "A posterior as wide as its prior has learnt nothing from the core."
    if (power := review.fitted.design.power) < 1:
        caption += (
            f" Many are, by design: they see the likelihood to the power {power:g}, so that they do not "
            "follow a few wells' quirks. Predictions use every plug in full."
        )
    if review.fitted.method == "nuts":
        caption += (
            " Right: how much each moves when the prior, or the joint likelihood, is raised to a power "
            f"near one. Above {SENSITIVE} (dashed) counts as sensitive."
        )
    draws, scale = review.prior_predictive, review.fitted.design.scale
    simulated = (
        f"{len(draws)} sets of core, simulated at the plugs' logs before any fit. They should surround the "
        "core's spread without copying its shape. Priors are in the core's own mean and standard "
        "deviation, so those agree by construction."
    )
    if (impossible := np.mean(scale.possible(draws) != draws)) >= 0.005:
        simulated += f" {impossible:.0%} of the values are impossible; predictions are bounded."
    return [
        Heading("Priors"),
        _picture(review, "priors", figures.prior_and_posterior(review), caption),
        _picture(review, "prior-predictive", figures.prior_predictive(review), simulated),
    ]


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
    if fitted.method == "nuts":
        table["Pareto k"] = review.by_plug.pareto_k[rows]
    return [
        Heading("Left-out predictions"),
        predictive_checks(fitted, review.by_plug, review.by_group, _name(review, "checks")),
        _picture(review, "residuals", figures.residuals_along_depth(review), caption),
        Heading("The most influential plugs"),
        "Pull is how far a plug moves the estimate of the rock at its own depth, in standard deviations of "
        "that estimate. Check these plugs' depths and values first.",
        Table(table, formats=PLUG_FORMATS | {"Pull (sd)": "+.2f", "Pareto k": ".2f"}),
        Heading("Outlying plugs"),
        *suspects(fitted, review.by_plug),
    ]
