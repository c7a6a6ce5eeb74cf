"""The report of `compare`: which sections it has, and what they say."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from bayes_petro.baselines.catalogue import BASELINES
from bayes_petro.evaluation.comparison import Comparison, TargetComparison
from bayes_petro.evaluation.loo import GOOD_K
from bayes_petro.report.comparison import figures, tables
from bayes_petro.report.comparison.findings import cautions, findings, held_out_how, model_label, overview
from bayes_petro.report.data_account import data_blocks, folded, record_blocks
from bayes_petro.report.fit_checks import suspects
from bayes_petro.report.page.html import (
    Block,
    Bullets,
    Caution,
    Details,
    Heading,
    Page,
    Picture,
    Section,
    Table,
)
from bayes_petro.report.page.panels import spaced, thinning_note
from bayes_petro.report.predictive_plots import predictive_checks
from bayes_petro.report.tracks.core import MOST_LOGS, core_tracks
from bayes_petro.report.tracks.held_out import comparison_viewer
from bayes_petro.report.wording import fit_label, listing
from bayes_petro.wells.blocks import inner_unit

MOST_WELLS = 10
_OPEN_WELLS = 3
_MODELS = {
    "gp": "What bayes-petro fit would use: the kernel that ArviZ ranks first on "
    "wells or depth blocks left out of the training data. It never sees the test well.",
    "gp-se": "GP with the squared exponential kernel, the smoothest.",
    "gp-rq": "GP with the rational quadratic kernel.",
    "gp-matern52": "GP with the Matérn 5/2 kernel.",
    "gp-matern32": "GP with the Matérn 3/2 kernel.",
    "gp-exp": "GP with the exponential kernel, the roughest.",
    "paper-gp": "The GP of Asante-Okyere et al. (2018): exponential kernel, constant mean, one length scale.",
} | {name: baseline.description for name, baseline in BASELINES.items()}


def comparison_page(comparison: Comparison) -> Page:
    results = list(comparison.targets.values())

    def by_target(blocks: Callable[[TargetComparison], list[Block]]) -> list[Block]:
        return [part for each in results for part in (Heading(each.plugs.target.title), *blocks(each))]

    wells = max(len(np.unique(result.held_out.plugs.well)) for result in results)
    how = held_out_how(comparison)
    if not comparison.record["settings"]["test"]:  # else it may start with a well's name
        how = how[0].upper() + how[1:]
    return Page(
        title=f"{listing(each.plugs.target.title for each in results).capitalize()} from logs: a blind test",
        subtitle=f"{how}.",
        findings=findings(comparison),
        warnings=cautions(comparison),
        sections=[
            Section("What was compared", _setting(comparison)),
            Section("Accuracy on held-out core", [_SCORES, *by_target(_accuracy)]),
            Section("Logs, core and predictions", _tracks(comparison)),
            Section("Do the intervals hold?", [_INTERVALS, *by_target(_intervals)]),
            Section("Well by well", by_target(_wells) if wells > 1 else []),
            Section(
                "Formation by formation",
                by_target(_formations) if any(len(r.formations) for r in results) else [],
            ),
            Section("Flow capacity", [block for result in results for block in _flow_capacity(result)]),
            Section(
                "What each term gained",
                [_TERMS, *by_target(_terms)] if any(len(r.terms) for r in results) else [],
            ),
            Section("Which logs matter", _importance(results)),
            Section("Kernels", [_leaving_out(results[0]), *by_target(_kernels)]),
            Section("Predictive checks", by_target(_checks)),
            Section("Outlying plugs", [_SUSPECTS, *by_target(_suspects)]),
            Section("The data", data_blocks(comparison)),
            Section(
                "Record of the run",
                [*_convergence(comparison), *_problems(comparison), *record_blocks(comparison.record)],
            ),
        ],
        footer="Beside this page are its scores and predictions as CSV files, and its figures.",
    )


_SCORES = (
    "Each model's median (Q50) is scored on core that it never saw. R is Pearson's correlation, and bias "
    "is predicted less measured. CRPS scores the whole predicted distribution; lower is better. Plugs held "
    "and zones held are the shares of plugs and of 10 m zone means inside the 80% interval. Time covers "
    "all folds and any search, which for gp is a fit of every kernel."
)
_INTERVALS = (
    "An 80% interval should hold about 80% of held-out plugs. Zone means are the harder test, and the one "
    "that matters for volumes: plug scatter averages out, while an error that a whole well or bed shares "
    "does not."
)
_TERMS = (
    "The model is fitted again without each term, and the gain is the share by which the term lowers the "
    "CRPS. Zones are each zone's level and its response to the logs, together with the profile, which runs "
    "from a zone's top to its base. Labels are facies and the like. Context is how the logs depart from "
    "their own averages over the nearby beds. Rock-noise lets the scatter depend on the rock. The warp gives "
    "the target a ceiling, which matters more for mean permeability than for the CRPS. --without leaves a "
    "term out."
)
_SUSPECTS = "These affect training only. A held-out plug or well is always scored, however odd it is."


def _setting(comparison: Comparison) -> list[Block]:
    names = {name for result in comparison.targets.values() for name in result.models}
    glossary = pd.DataFrame(
        [row for row in _MODELS.items() if row[0] in names], columns=["Model", "What it is"]
    )
    return [
        Bullets(overview(comparison)),
        "Scaling, tuning and the choice of kernel used the training plugs alone.",
        *_groups(comparison),
        Table(glossary),
    ]


def _groups(comparison: Comparison) -> list[Block]:
    rows = [(name, ", ".join(wells)) for name, wells in comparison.record.get("groups", {}).items()]
    caption = (
        "Each group was predicted by models that were trained on all the other groups. "
        "--groups each holds out one well at a time instead, which takes longer."
    )
    table = Table(pd.DataFrame(rows, columns=["Held out", "Wells"]), caption)
    return [Details("The wells that were held out together", [table])] if rows else []


def _crossplots(result: TargetComparison, names: list[str], kind: str) -> Picture:
    caption = (
        f"Predicted against measured {result.plugs.target} on held-out plugs, with RMSE in "
        f"{result.held_out.scale.name}. The line is perfect "
        f"agreement.{thinning_note(len(result.held_out.plugs))}"
    )
    if result.held_out.plugs.censored.any():
        caption += " As in the scores, a prediction below a well's detection limit stands at the limit."
    return Picture(f"{result.plugs.target}-{kind}", figures.crossplots(result, names), caption)


def _accuracy(result: TargetComparison) -> list[Block]:
    names, held_out = tables.rival_names(result), result.held_out
    caption = f"All {len(held_out.plugs):,} held-out plugs, with errors in {held_out.scale.name}."
    blocks: list[Block] = [Table(tables.score_table(result, names), caption, tables.formats(result), [0])]
    if len(result.differences):
        caption = (
            "Each model against the best baseline (blue), with 90% intervals from a bootstrap over each "
            f"{held_out.resampled_unit}. Green is clearly better, red clearly worse, and grey too close to "
            "call. The best baseline is picked with hindsight, which favours it."
        )
        blocks.append(Picture(f"{result.plugs.target}-differences", figures.differences(result), caption))
    return [*blocks, _crossplots(result, names, "crossplots")]


def _tracks(comparison: Comparison) -> list[Block]:
    results = list(comparison.targets.values())
    ranked = results[0].scores.query("model == 'gp'").iloc[1:].sort_values("rmse")["well"].tolist()
    cored = list(dict.fromkeys(well for result in results for well in result.plugs.well.tolist()))
    picked = {ranked[place] for place in spaced(len(ranked), MOST_WELLS)}
    names = [well for well in cored if well in picked]
    names = (names + [well for well in cored if well not in ranked])[:MOST_WELLS]
    text = (
        "The prediction in a well comes from a model that never saw the core beside it. It is drawn at the "
        "plugs, and broken where core is missing. A hatched bar cuts out a long stretch without core. Any "
        "tops are dashed lines."
    )
    if len(names) < len(cored):
        text += (
            f" Of {len(cored)} wells, {len(names)} are drawn: held-out wells first, spread from the best "
            f"predicted to the worst for {results[0].plugs.target}."
        )
    if len(results[0].plugs.inputs) > MOST_LOGS:
        text += f" Only the first {MOST_LOGS} inputs are drawn."
    pictures: list[Block] = []
    for well in sorted(
        (w for w in comparison.study.wells if w.name in names), key=lambda w: names.index(w.name)
    ):
        having = [result for result in results if well.name in result.plugs.well]
        # Without depths, the plugs of two targets have no common axis.
        for group in [having] if np.isfinite(well.depth).any() else [[result] for result in having]:
            plugs = max(int((result.plugs.well == well.name).sum()) for result in group)
            caption = f"Well {well.name}: input logs, and core {listing(r.plugs.target.name for r in group)}."
            pictures.append(
                Picture(f"tracks-{well.name}", core_tracks(well, group), caption + thinning_note(plugs))
            )
    rest = pictures[_OPEN_WELLS:]
    if (viewer := comparison_viewer(comparison)).names:
        return [viewer, Details("The same as static figures", [text, *pictures])]
    return [text, *pictures[:_OPEN_WELLS], *([Details("Tracks of the other wells", rest)] if rest else [])]


def _intervals(result: TargetComparison) -> list[Block]:
    caption = "The share of held-out plugs inside central intervals of each width; the line is the ideal."
    caption += thinning_note(len(result.held_out.plugs), most=figures.COVERAGE_PLUGS)
    if len(result.zones):
        caption += (
            " Right: each 10 m zone with ten plugs or more, with Q50 and the 80% interval from joint draws."
        )
        caption += thinning_note(len(result.zones), "zones", figures.MOST_ZONES)
    return [Picture(f"{result.plugs.target}-calibration", figures.calibration(result), caption)]


def _wells(result: TargetComparison) -> list[Block]:
    table = tables.well_table(result)
    caption = (
        f"{model_label(result, 'gp')} in each held-out well, with errors in {result.held_out.scale.name}."
    )
    if best := result.best_baseline("rmse"):
        wins = int((table["RMSE"] < table["Baseline's RMSE"]).sum())
        caption += f" The baseline is {best}; gp has the lower RMSE in {wins} of {len(table)}."
    if "kh ratio" in table:
        caption += " The kh ratio is mean kh over core kh, each summed over the well's plugs."
    return [folded(Table(table, caption, tables.formats(result)), "Scores by well")]


def _formations(result: TargetComparison) -> list[Block]:
    if result.formations.empty:
        return ["No held-out plug lies in a formation."]
    caption = (
        f"{model_label(result, 'gp')} in each formation, with errors in {result.held_out.scale.name}. "
        "Zones held counts the 10 m zones whose middle plug is in it."
    )
    if best := result.best_baseline("rmse"):
        caption += f" The baseline is {best}."
    if result.uncored - {""}:
        caption += " * No training well had core in this formation when it was held out."
    return [
        folded(Table(tables.formation_table(result), caption, tables.formats(result)), "Scores by formation")
    ]


def _flow_capacity(result: TargetComparison) -> list[Block]:
    if result.kh.empty:
        return []
    caption = (
        "Each model's mean kh, summed over the held-out plugs, as a multiple of core kh. A plug stands for "
        "its well's usual spacing."
    )
    formats = dict.fromkeys(tables.rival_names(result), ".2f")
    return [folded(Table(tables.kh_table(result), caption, formats, [0]), "kh by well")]


def _terms(result: TargetComparison) -> list[Block]:
    if result.terms.empty:
        return ["No term was weighed."]
    unit, kernel = result.terms[["left_out", "kernel"]].iloc[0]
    caption = (
        f"With the {kernel} kernel and each training {unit} left out at the mode, with 90% block-bootstrap "
        "intervals. A gain below zero is a loss. The hyperparameters have seen these plugs, so small gains "
        "are flattered."
    )
    return [Table(tables.term_table(result), caption, tables.FORMATS)]


def _importance(results: list[TargetComparison]) -> list[Block]:
    caption = "With 90% block-bootstrap intervals. Grey logs cannot be told from no effect."
    if len(results[0].plugs.inputs) > figures.MOST_IMPORTANT:
        caption += f" Only the first {figures.MOST_IMPORTANT} are drawn."
    return [
        "Each log in turn is shuffled among the plugs of each held-out well. The rise in RMSE shows how "
        "much this model leans on it. Logs that carry the same information share the credit, so a low one "
        "may still do well alone.",
        Picture("importance", figures.importance(results), caption),
    ]


def _leaving_out(result: TargetComparison) -> str:
    unit = inner_unit(result.chosen.design.plugs)
    return (
        f"Leaving out a whole {unit} asks how a kernel does away from any core, as in a new well, and that "
        "decides gp. Leaving out one plug asks how it fills a gap in a cored well, where the neighbours "
        "give much away. ELPD is the summed log density of the left-out plugs; higher is better. SE is the "
        "standard error of the difference from the best, and Weight the stacking weight. A difference "
        "under two standard errors, or under 4, is too close to call."
    )


def _kernels(result: TargetComparison) -> list[Block]:
    names, target = tables.kernel_names(result), result.plugs.target
    scores = tables.score_table(result, names).filter(regex="^(?!Against)")
    caption = f"Each kernel on the held-out plugs, with errors in {result.held_out.scale.name}."
    blocks: list[Block] = [Table(scores, caption, tables.formats(result))]
    if len(names) > 1:
        blocks.append(_crossplots(result, names, "kernel-crossplots"))
    trained = listing(result.chosen.design.wells)
    blocks.append(
        f"Fitted to {trained}, the choice is {fit_label(result.chosen)}."
        if len(result.fits) > 1
        else f"Only {fit_label(result.chosen)} was fitted to {trained}, so there was no choice to make."
    )
    for title, table in tables.loo_tables(result).items():
        chosen = np.flatnonzero(table["Kernel"] == fit_label(result.chosen)).tolist()
        blocks.append(Table(table, f"{title}.", tables.FORMATS, chosen))
    if (result.loo["max_pareto_k"] > GOOD_K).any():
        blocks.append(Caution(f"A Pareto k above {GOOD_K} makes that kernel's PSIS-LOO estimate unreliable."))
    if len(result.fits) > 1:
        for (unit, estimate), rows in result.loo.groupby(["left_out", "estimate"], sort=False):
            caption = (
                f"Each {unit} left out ({estimate}): each kernel's ELPD less the best one's, with one "
                "standard error on either side."
            )
            blocks.append(Picture(f"{target}-loo-{unit}", figures.kernel_differences(result, rows), caption))
    return blocks


def _checks(result: TargetComparison) -> list[Block]:
    place = _chosen_place(result)
    name = f"{result.plugs.target}-checks"
    return [predictive_checks(result.chosen, result.by_plug[place], result.by_group[place], name)]


def _suspects(result: TargetComparison) -> list[Block]:
    return suspects(result.chosen, result.by_plug[_chosen_place(result)])


def _chosen_place(result: TargetComparison) -> int:
    return [fitted.name for fitted in result.fits].index(result.chosen.name)


def _convergence(comparison: Comparison) -> list[Block]:
    table = tables.convergence_table(comparison)
    caption = (
        "Each sampled fit. Accepted is the share of the surrogate's proposals that the exact posterior "
        "accepted. R-hat and ESS are the worst among the hyperparameters."
    )
    return [folded(Table(table, caption, tables.FORMATS), "Convergence")] if len(table) else []


def _problems(comparison: Comparison) -> list[Block]:
    rows = [
        (target, name, fold, problem)
        for target, result in comparison.targets.items()
        for name, model in result.models.items()
        for fold, problem in zip(result.folds, model.problems, strict=True)
        if problem
    ]
    blocks: list[Block] = []
    if rows:
        table = pd.DataFrame(rows, columns=["Target", "Model", "Held out", "Problem"])
        blocks.append(folded(Table(table, "Fits that failed or did not converge."), "Unsound fits"))
    if comparison.failures:
        blocks += [
            "These jobs failed. The same command tries them again and keeps the rest.",
            Bullets(comparison.failures),
        ]
    return blocks
