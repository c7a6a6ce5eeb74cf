"""Plugs against their predictions, as `compare` and `diagnose` both show."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from bayes_petro.evaluation.loo import LeftOut
from bayes_petro.model.fitted import FittedGP
from bayes_petro.report.page.html import Block, Caution, Table
from bayes_petro.report.page.style import GREY, INK
from bayes_petro.report.wording import counted, fit_cautions

PLUG_FORMATS = {"Log depth (m)": ".2f", "Core depth": ".2f", "Residual (sd)": "+.1f"}
_MOST_LISTED = 30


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
