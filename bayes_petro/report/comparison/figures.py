"""Figures of held-out predictions and their scores."""

from collections.abc import Sequence
from dataclasses import replace

import arviz_plots
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from bayes_petro.evaluation.comparison import TargetComparison
from bayes_petro.evaluation.forecast import LEVELS, Q50
from bayes_petro.evaluation.scores import HeldOut
from bayes_petro.report.comparison.findings import model_label, pooled_scores
from bayes_petro.report.fit_checks import coverage_axes, plug_points
from bayes_petro.report.page.arviz_panels import arviz_figure, own_figure
from bayes_petro.report.page.panels import legend_on_top, logarithmic, padded, panel_grid, spaced
from bayes_petro.report.page.style import (
    BAND,
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PAGE_WIDTH,
    RED,
    colour,
    styled,
)
from bayes_petro.report.page.table_text import format_number
from bayes_petro.report.wording import fit_label
from bayes_petro.targets import PERMEABILITY

MOST_ZONES = 300
MOST_IMPORTANT = 12
COVERAGE_PLUGS = 10_000
_COLOURED_WELLS = 6
_VERDICT_COLOURS = {"better": GREEN, "worse": RED, "best": BLUE}


@styled
def crossplots(result: TargetComparison, names: Sequence[str]) -> Figure:
    """Each model's Q50 against core, as scored, on shared axes."""
    held_out, scale, pooled = result.held_out, result.held_out.scale, pooled_scores(result)
    rows = spaced(len(held_out.plugs))
    plugs = held_out.plugs.take(rows)
    points = {
        name: scale.physical(
            np.maximum(result.models[name].forecast.quantiles[rows, Q50], held_out.floor[rows])
        )
        for name in names
    }
    usual = np.nanquantile(np.concatenate([plugs.value, *points.values()]), [0.005, 0.995])
    limits = padded(np.r_[plugs.value, usual], log=scale.log)
    wells = list(dict.fromkeys(plugs.well.tolist()))
    groups = {well: plugs.well == well for well in wells} if len(wells) <= _COLOURED_WELLS else {}

    columns = len(names) if len(names) <= 5 else 4
    side = min(2.8, (PAGE_WIDTH - 0.95 - 0.15 * (columns - 1)) / columns)
    width = 0.95 + columns * side + 0.15 * (columns - 1)
    across = int(width / 1.5)
    top = 0.45 + 0.17 * -(-(len(groups) + plugs.censored.any()) // across)
    figure, panels = panel_grid(len(names), columns, side, width=width, top=top, gap=(0.15, 0.45))
    for index, (axes, name) in enumerate(zip(panels, names, strict=True)):
        if scale.log:
            logarithmic(axes, "xy", 4)
        axes.plot(limits, limits, color=INK, linewidth=0.7, zorder=3)
        point = np.clip(points[name], *limits)
        for number, members in enumerate(groups.values() or [np.ones(len(plugs), dtype=bool)]):
            plug_points(axes, plugs.value[members], point[members], plugs.censored[members], colour(number))
        r, rmse = pooled.loc[name, ["r", "rmse"]]
        text = "no prediction" if np.isnan(rmse) else f"R {r:.3f}\nRMSE {format_number(rmse)}"
        axes.text(0.04, 0.97, text, transform=axes.transAxes, va="top", size=8)
        label = model_label(result, name)
        axes.set_title(label, size=9 if label == name else 7)
        axes.set(xlim=limits, ylim=limits)
        axes.tick_params(
            which="both", labelleft=index % columns == 0, labelbottom=index + columns >= len(names)
        )
    figure.supxlabel(f"Core {scale.target} ({scale.target.unit})", y=0.08 / figure.get_figheight())
    figure.supylabel(f"Predicted ({scale.target.unit})", x=0.06 / width)
    keys = [
        Line2D([], [], marker="o", ls="", color=colour(i), label=f" {w[:20]}") for i, w in enumerate(groups)
    ]
    if plugs.censored.any():
        keys.append(Line2D([], [], marker="<", ls="", color=GREY, label="Below detection limit"))
    if keys:
        legend_on_top(figure, keys, across)
    return figure


@styled
def differences(result: TargetComparison) -> Figure:
    """Each model's RMSE and CRPS relative to the best baseline's."""
    pooled = pooled_scores(result)
    names = [name for name in result.models if np.isfinite(pooled.loc[name, "rmse"])]
    figure, panels = panel_grid(2, 2, 0.19 * len(names) + 0.1, left=1.75, gap=(0.35, 0))
    for axes, score in zip(panels, ("rmse", "crps"), strict=True):
        best = result.best_baseline(score)
        rows = result.differences[result.differences["score"] == score].set_index("model").reindex(names)
        shares = rows[["difference", "low", "high"]].fillna({"difference": 0.0}) / pooled.loc[best, score]
        labels = [model_label(result, name) for name in names] if axes is panels[0] else []
        _forest(axes, shares.to_numpy(dtype=float), labels, _colours(rows["verdict"].fillna("best")))
        axes.xaxis.set_major_formatter(_signed_percent)
        axes.set(title=f"{score.upper()} against {best}", xlabel="Difference (lower is better)")
    return figure


@arviz_figure
def kernel_differences(result: TargetComparison, rows: pd.DataFrame) -> Figure:
    """ArviZ's plot of one of the comparisons in `result.loo`."""
    labels, height = {fitted.name: fit_label(fitted) for fitted in result.fits}, 0.7 + 0.24 * len(rows)
    figure = own_figure(
        arviz_plots.plot_compare,
        rows.set_index("model").rename(index=labels),
        visuals={"title": False, "point_estimate": {"color": BLUE}, "error_bar": {"color": BLUE}},
    )
    figure.set_size_inches(6.4, height)
    figure.subplots_adjust(left=0.3, right=0.97, top=1 - 0.1 / height, bottom=0.5 / height)
    figure.axes[0].margins(y=0.5 / len(rows))
    return figure


@styled
def importance(results: Sequence[TargetComparison]) -> Figure:
    count = min(len(results[0].plugs.inputs), MOST_IMPORTANT)
    figure, panels = panel_grid(
        len(results), len(results), 0.26 * count + 0.2, width=4.8 * len(results), left=1.1, gap=(1.2, 0)
    )
    for axes, result in zip(panels, results, strict=True):
        rows = result.importance.head(count)
        colours = [BLUE if low > 0 else GREY for low in rows["low"]]
        _forest(
            axes, rows[["rmse_rise", "low", "high"]].to_numpy(), [log[:14] for log in rows["log"]], colours
        )
        axes.xaxis.set_major_formatter(_signed_percent)
        title = f"{result.plugs.target.title}, {model_label(result, 'gp')}"
        axes.set(title=title, xlabel="Rise in RMSE when the log is shuffled")
    return figure


@styled
def calibration(result: TargetComparison) -> Figure:
    """Coverage of plugs at every width, and each 10 m zone's mean against core."""
    zones = result.zones.dropna(subset="q50")
    count = 2 if len(zones) else 1
    figure, panels = panel_grid(count, count, 3.0, width=4.8 * count, gap=(1.0, 0))
    rows, axes = spaced(len(result.held_out.plugs), COVERAGE_PLUGS), panels[0]
    sample = HeldOut(result.held_out.plugs.take(rows), result.held_out.scale, result.held_out.fold[rows], [])
    lowers = range(0, Q50, 2)
    shown = {"gp": BLUE, "paper-gp": ORANGE, result.best_baseline("crps"): GREEN}
    for name, shade in shown.items():
        if name in result.models:
            forecast = result.models[name].forecast
            forecast = replace(forecast, quantiles=forecast.quantiles[rows])
            if (scored := np.isfinite(forecast.quantiles[:, Q50])).any():
                held = [sample.coverage(forecast, lower)[scored].mean() for lower in lowers]
                axes.plot(1 - 2 * LEVELS[lowers], held, "o-", color=shade, label=model_label(result, name))
    coverage_axes(axes, "Plugs")
    if len(zones):
        _zones(panels[1], zones.iloc[spaced(len(zones), MOST_ZONES)], result)
    return figure


def _zones(axes: Axes, zones: pd.DataFrame, result: TargetComparison) -> None:
    target, log = result.plugs.target, result.plugs.target.logarithmic
    if log:
        logarithmic(axes, "xy", 6)
    limits = padded(
        zones[["core", "q50", "q90"] if log else ["core", "q10", "q90"]].to_numpy(), log=log, share=0.1
    )
    axes.plot(limits, limits, color=INK, linewidth=0.7)
    for inside, shade, bar, label in ((1, BLUE, BAND, "holds core"), (0, RED, "#F3C9A9", "misses core")):
        rows = zones[zones["inside"] == inside]
        axes.vlines(rows["core"], rows["q10"], rows["q90"], color=bar, linewidth=1.6)
        axes.plot(rows["core"], rows["q50"], "o", color=shade, ms=3.5, label=f"80% interval {label}")
    what = "kh per metre (mD)" if target == PERMEABILITY else f"mean {target} ({target.unit})"
    title = f"10 m zones, {model_label(result, 'gp')}"
    axes.set(xlim=limits, ylim=limits, title=title, xlabel=f"Core {what}", ylabel=f"Predicted {what}")
    axes.legend(loc="lower right")


def _signed_percent(share: float, _: float) -> str:
    return f"{round(100 * share, 6):+g}%" if abs(share) > 1e-9 else "0"


def _colours(verdicts: pd.Series) -> list[str]:
    return [_VERDICT_COLOURS.get(verdict, GREY) for verdict in verdicts]


def _forest(axes: Axes, spans: np.ndarray, labels: Sequence[str], colours: list[str]) -> None:
    """A row for each of `spans` (n, 3): the estimate, then the ends of its interval."""
    places = np.arange(len(spans))
    axes.axvline(0, color=INK, linewidth=0.7)
    axes.hlines(places, spans[:, 1], spans[:, 2], colors=colours, linewidth=2)
    axes.scatter(spans[:, 0], places, c=colours, s=24, zorder=3)
    axes.set_yticks(places[: len(labels)], labels)
    axes.set_ylim(len(spans) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(False, axis="y")
