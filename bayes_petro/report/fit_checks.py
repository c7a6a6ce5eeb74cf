"""Checks of predictions against plugs, which `compare` and `diagnose` both show."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from bayes_petro.evaluation.forecast import scoring_floor
from bayes_petro.evaluation.loo import LeftOut
from bayes_petro.model.fitted import FittedGP
from bayes_petro.report.page.html import Block, Caution, Picture, Table
from bayes_petro.report.page.panels import padded, panel_grid
from bayes_petro.report.page.style import BLUE, GREY, INK, ORANGE, SKY, styled
from bayes_petro.report.wording import counted, fit_cautions, fit_label
from bayes_petro.wells.blocks import inner_unit

PLUG_FORMATS = {"Log depth (m)": ".2f", "Core depth": ".2f", "Residual (sd)": "+.1f"}
_MOST_LISTED = 30
_GRID = np.linspace(0, 1, 101)


def predictive_checks(fitted: FittedGP, by_plug: LeftOut, by_group: LeftOut, name: str) -> Picture:
    unit = inner_unit(fitted.design.plugs)
    caption = (
        f"{fit_label(fitted)} on its training plugs, each predicted without itself (blue) or without its "
        f"{unit} (orange). Left: the cumulative distribution of LOO-PIT less a uniform one. A calibrated "
        "model stays near zero; a hump or a trough is bias; a fall below zero and then a rise above it "
        "means that intervals are too wide. The grey band holds 99% at each point for independent plugs, "
        "which the orange ones are not. Right: core against replicates drawn from the left-out predictions."
    )
    return Picture(name, _checks_figure(fitted, by_plug, by_group), caption)


@styled
def _checks_figure(fitted: FittedGP, by_plug: LeftOut, by_group: LeftOut) -> Figure:
    figure, (pit, coverage, replicated) = panel_grid(3, 3, 2.3, gap=(0.8, 0))
    design = fitted.design
    band = 2.576 * np.sqrt(_GRID * (1 - _GRID) / len(design.y))
    pit.fill_between(_GRID, -band, band, color="#E4E7EB", linewidth=0)
    pit.axhline(0, color=INK, linewidth=0.7)
    for result, shade, unit in ((by_plug, BLUE, "plug"), (by_group, ORANGE, inner_unit(design.plugs))):
        values = result.pit
        pit.plot(_GRID, _share_below(values) - _GRID, color=shade)
        coverage.plot(_GRID, _share_below(2 * np.abs(values - 0.5)), color=shade, label=f"{unit} left out")
    pit.set(xlim=(0, 1), title="LOO-PIT", xlabel="PIT", ylabel="Excess over uniform")
    pit.yaxis.set_major_formatter(PercentFormatter(1.0))
    coverage_axes(coverage, "Coverage")
    floor = scoring_floor(design.plugs, design.scale)
    observed = design.scale.forward(design.plugs.value)
    distributions(replicated, observed, np.maximum(by_plug.replicates, floor), "replicates")
    replicated.set(
        title="Replicated and observed", xlabel=f"{design.plugs.target.title} ({design.scale.name})"
    )
    return figure


def coverage_axes(axes: Axes, title: str) -> None:
    axes.plot([0, 1], [0, 1], color=INK, linewidth=0.7, zorder=1)
    axes.text(
        0.97, 0.04, "below the line: too narrow", transform=axes.transAxes, ha="right", color=GREY, size=8
    )
    axes.set(xlim=(0, 1), ylim=(0, 1), title=title, xlabel="Central interval", ylabel="Share of plugs held")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks([0, 0.2, 0.4, 0.6, 0.8, 1])
        axis.set_major_formatter(PercentFormatter(1.0))
    axes.legend(loc="upper left", frameon=True, edgecolor="none", framealpha=0.7)


def plug_points(
    axes: Axes, x: np.ndarray, y: np.ndarray, censored: np.ndarray, shade: str, alpha: float = 0.6
) -> None:
    """A dot for each plug, or an arrowhead where it is censored."""
    for pick, marker, size in ((~censored, "o", 2.4), (censored, "<", 3.6)):
        axes.plot(x[pick], y[pick], marker, color=shade, ms=size, mew=0, alpha=alpha)


def distributions(
    axes: Axes, observed: np.ndarray, simulated: np.ndarray, label: str, share: float = 0.15
) -> None:
    """Frequency polygons of `observed` (n,) and of each row of `simulated`, with margins of `share`."""
    edges = np.linspace(*padded(observed, share=share), int(np.clip(np.sqrt(len(observed)), 12, 36)))
    centres = (edges[1:] + edges[:-1]) / 2

    def polygon(values: np.ndarray) -> np.ndarray:
        return np.column_stack([centres, np.histogram(values, edges)[0] / len(values)])

    lines = LineCollection(
        [polygon(values) for values in simulated], color=SKY, linewidth=0.6, alpha=0.6, label=label
    )
    axes.add_collection(lines)
    axes.plot(*polygon(observed).T, color=INK, linewidth=1.6, label="core")
    axes.set(ylim=(0, 1.2 * axes.get_ylim()[1]), ylabel="Share of plugs")
    axes.yaxis.set_major_formatter(PercentFormatter(1.0, decimals=0))
    axes.legend(loc="upper center", ncols=2, borderaxespad=0)


def plug_table(fitted: FittedGP, by_plug: LeftOut, rows: np.ndarray) -> pd.DataFrame:
    """The training plugs at `rows`, against what all the other plugs predict for each."""
    plugs, scale = fitted.design.plugs.take(rows), fitted.design.scale
    columns = {
        "Well": plugs.well,
        "Log depth (m)": plugs.depth,
        "Core depth": plugs.core_depth,
        f"Core ({scale.target.unit})": plugs.value,
        f"Expected ({scale.target.unit})": scale.physical(by_plug.expected[rows]),
        "Residual (sd)": by_plug.residual[rows].round(1),
    }
    below = {"Below limit": plugs.censored} if plugs.censored.any() else {}
    return pd.DataFrame(columns | below).dropna(axis=1, how="all")


def suspects(fitted: FittedGP, by_plug: LeftOut) -> list[Block]:
    """Outlying plugs."""
    if not fitted.design.spec.robust:
        return ["This model gives every plug its full weight, so none was singled out."]
    blocks: list[Block] = [Caution(line) for line in fit_cautions(fitted)]
    rows = np.flatnonzero(fitted.outliers)
    if not len(rows):
        return [*blocks, "No plug is an outlier."]
    worst = rows[np.argsort(-np.abs(by_plug.residual[rows]))][:_MOST_LISTED]
    caption = (
        "Outlying plugs, worst first." if len(worst) == len(rows) else f"The worst {len(worst)} outliers."
    )
    return [
        *blocks,
        f"{counted(len(rows), 'plug')} of {len(fitted.design.plugs):,} stand out as more likely a "
        "streak, a fracture or a mistake than the rock that the logs see. They have little pull on the "
        "trend, and count in full at their own depths. The study file can exclude those that are mistakes.",
        Table(plug_table(fitted, by_plug, worst), caption, PLUG_FORMATS),
    ]


def _share_below(values: np.ndarray) -> np.ndarray:
    return np.searchsorted(np.sort(values), _GRID, side="right") / len(values)
