"""Figures of a fit's effects, priors and residuals, which need no draws."""

import arviz_plots
import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from scipy.special import ndtri

from bayes_petro.evaluation.diagnosis import Review
from bayes_petro.report.fit_checks import plug_points
from bayes_petro.report.page.arviz_panels import arviz_figure, on_panels
from bayes_petro.report.page.panels import legend_on_top, logarithmic, panel_grid, spaced
from bayes_petro.report.page.style import BLUE, GREY, INK, ORANGE, PAGE_WIDTH, colour, shortened, styled
from bayes_petro.report.predictive_plots import simulated_and_core
from bayes_petro.report.tracks.depth_axis import DepthAxis
from bayes_petro.wells.blocks import inner_unit

MOST_WELLS = 6
_PALE = "#D9DEE4"


@arviz_figure
def forest(review: Review, rows: pd.DataFrame) -> Figure:
    """ArviZ's forest plot of `rows` of the review's effects. Slopes are for one sd of their log,
    to share an axis.
    """
    figure, (axes,) = panel_grid(1, 1, 0.2 * len(rows) + 0.1, width=8.0, left=3.2, top=0.15)
    places, steps = np.arange(len(rows)), rows["log_sd"].fillna(1.0).to_numpy()

    def quantiles(*names: str) -> xr.Dataset:
        coords = {"row": places, "ci_bound": ["lower", "upper"][: len(names)]}
        return xr.Dataset({"effect": (list(coords), rows[list(names)].to_numpy() * steps[:, None])}, coords)

    medians = quantiles("q50").squeeze("ci_bound", drop=True)
    data, shades = medians.expand_dims(draw=[0]), [colour(kind) for kind in pd.factorize(rows["effect"])[0]]
    axes.axvline(0, color=INK, linewidth=0.7)
    arviz_plots.plot_forest(
        xr.DataTree.from_dict({"posterior": data}),
        sample_dims=["draw"],
        labels=[],
        plot_collection=on_panels(data, axes, aes={"y": ["row"], "color": ["row"]}, y=places, color=shades),
        stats={"twig": quantiles("q10", "q90"), "trunk": quantiles("q25", "q75"), "point_estimate": medians},
        visuals={"twig": {"width": 1.2}, "trunk": {"width": 3}, "ticklabels": False, "remove_axis": False},
    )
    labels = [
        f"{row.effect}[{shortened(row.of, 28)}]"
        + (f" \N{MULTIPLICATION SIGN} {step:.3g}" if row.effect == "slope" else "")
        for row, step in zip(rows.itertuples(), steps, strict=True)
    ]
    design = review.fitted.design
    axes.set(yticks=places, yticklabels=labels, ylim=(len(rows) - 0.4, -0.6))
    axes.set_xlabel(f"Change in {design.plugs.target.title.lower()} ({design.scale.name})")
    return figure


@styled
def prior_and_posterior(review: Review) -> Figure:
    """80% intervals before and after the core. ArviZ's plot of this has a panel for each, which is
    too many.
    """
    table, sampled = review.summary, review.fitted.method == "nuts"
    places, reach = np.arange(len(table)), table["prior_factor"] ** ndtri(0.9)
    figure, (axes,) = panel_grid(1, 1, 0.19 * len(table) + 0.2, left=2.7, top=0.4)
    logarithmic(axes, "x", 8)
    axes.hlines(
        places, table["prior_median"] / reach, table["prior_median"] * reach, color=_PALE, lw=9, label="prior"
    )
    label = "posterior" if sampled else "posterior (Laplace)"
    axes.hlines(places, table["q10"], table["q90"], color=BLUE, lw=2, label=label)
    axes.plot(table["q50"], places, "o", color=BLUE)
    axes.set(xlabel="Value, with 80% intervals", yticks=places, yticklabels=table["parameter"].str[:40])
    axes.set_ylim(len(table) - 0.4, -0.6)
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    return figure


@arviz_figure
def prior_predictive(review: Review) -> Figure:
    figure, (axes,) = panel_grid(1, 1, 2.1, width=6.4, top=0.15)
    simulated_and_core(axes, review.fitted, review.prior_predictive, margin=0.6)
    return figure


@styled
def residuals_along_depth(review: Review) -> Figure:
    """For the wells with the most plugs."""
    fitted, plugs = review.fitted, review.fitted.design.plugs
    spans = fitted.design.rows.spans
    largest = sorted(sorted(spans, key=lambda group: spans[group].start - spans[group].stop)[:MOST_WELLS])
    width = min(PAGE_WIDTH, 1.6 + 3.0 * len(largest))
    figure, panels = panel_grid(len(largest), len(largest), 4.2, width=width, top=0.65, gap=(0.55, 0))
    series = {
        f"{inner_unit(plugs)} left out": (review.by_group.residual, ORANGE),
        "plug left out": (review.by_plug.residual, BLUE),
    }
    limit = float(np.clip(max(np.abs(values).max() for values, _ in series.values()), 3, 6))
    for axes, group in zip(panels, largest, strict=True):
        rows = spans[group].start + spaced(spans[group].stop - spans[group].start)
        has_depth = np.isfinite(plugs.depth[rows]).all()
        depth = plugs.depth[rows] if has_depth else rows - rows[0] + 1.0
        axis, censored = DepthAxis(depth), plugs.censored[rows]
        axes.axvspan(-ndtri(0.9), ndtri(0.9), color=_PALE, alpha=0.5, linewidth=0)
        axes.axvline(0, color=INK, linewidth=0.7)
        for values, shade in series.values():
            plug_points(axes, np.clip(values[rows], -limit, limit), axis.place(depth), censored, shade, 0.75)
        axis.dress(axes, labelled=True)
        axes.set_title(fitted.design.wells[group][: 90 // (len(largest) + 1)], size=9)
        axes.set(xlim=(-1.08 * limit, 1.08 * limit), xlabel="Residual (sd)")
        if axes is panels[0]:
            axes.set_ylabel("Depth (m)" if has_depth else "Plug, in file order")
    keys = [
        Line2D([], [], marker="o", ls="", color=shade, label=label) for label, (_, shade) in series.items()
    ]
    if plugs.censored.any():
        keys.append(Line2D([], [], marker="<", ls="", color=GREY, label="at most (censored)"))
    legend_on_top(figure, keys)
    return figure
