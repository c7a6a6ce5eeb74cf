"""ArviZ's checks of predictions against plugs, which `compare` and `diagnose` both show."""

from typing import Any

import arviz_plots
import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from bayes_petro.evaluation.forecast import scoring_floor
from bayes_petro.evaluation.loo import PIT_LEVEL, PIT_TEST, LeftOut
from bayes_petro.model.fitted import DRAWS, FittedGP
from bayes_petro.report.page.arviz_panels import arviz_figure, on_panels
from bayes_petro.report.page.html import Picture
from bayes_petro.report.page.panels import legend_on_top, padded, panel_grid
from bayes_petro.report.page.style import BLUE, INK, ORANGE, RED, SKY
from bayes_petro.report.wording import fit_label
from bayes_petro.wells.blocks import inner_unit

_BARE: Any = dict.fromkeys(("title", "xlabel", "ylabel"), False)


def predictive_checks(fitted: FittedGP, by_plug: LeftOut, by_group: LeftOut, name: str) -> Picture:
    unit = inner_unit(fitted.design.plugs)
    caption = (
        f"{fit_label(fitted)} on its training plugs, each predicted without itself (blue) or without its "
        f"{unit} (orange). Left: the cumulative distribution of the PIT, less a uniform one. A calibrated "
        "model stays near zero, and a hump or a trough is bias. Middle: the share of plugs inside each "
        "central interval, less its nominal share; above zero, the intervals are too wide. The p-values are "
        f"ArviZ's test of the blue lines, and below {PIT_LEVEL} the plugs that cause the departure are red. "
        f"The orange lines are not tested, since the plugs of one {unit} err together. Right: the core "
        "against replicates drawn from the left-out predictions."
    )
    return Picture(name, _checks_figure(fitted, by_plug, by_group), caption)


@arviz_figure
def _checks_figure(fitted: FittedGP, by_plug: LeftOut, by_group: LeftOut) -> Figure:
    figure, (pit, coverage, replicated) = panel_grid(3, 3, 2.3, top=0.6, gap=(0.8, 0))
    design = fitted.design
    for axes in (pit, coverage):
        _pit(axes, by_plug.pit, by_group.pit, coverage=axes is coverage)
    pit.set(title="LOO-PIT", xlabel="PIT", ylabel="Excess over uniform")
    coverage.set(title="Coverage", xlabel="Central interval (%)", ylabel="Excess of plugs held")
    floor = scoring_floor(design.plugs, design.scale)
    simulated_and_core(replicated, fitted, np.maximum(by_plug.replicates, floor), margin=0.15)
    replicated.set_title("Replicated and observed")
    lines = {
        "plug left out": BLUE,
        f"{inner_unit(design.plugs)} left out": ORANGE,
        "replicates": SKY,
        "core": INK,
    }
    legend_on_top(figure, [Line2D([], [], color=shade, label=label) for label, shade in lines.items()])
    return figure


def _pit(axes: Axes, by_plug: np.ndarray, by_group: np.ndarray, *, coverage: bool) -> None:
    """ArviZ's `plot_loo_pit` is this plot of a PIT that it estimates from draws. Ours is exact,
    and needs none.
    """
    untested = dict.fromkeys(("suspicious_points", "p_value_text"), False)
    tested = {
        "suspicious_points": {"color": RED, "marker": "o", "size": 6, "width": 0, "zorder": 3},
        "p_value_text": {"text": _p_value, "x": 0.02, "y": 0.95, "transform": axes.transAxes},
    }
    reach = 0.0
    for values, shade, visuals in ((by_group, ORANGE, untested), (by_plug, BLUE, tested)):
        data = xr.Dataset({"pit": ("plug", values)})
        arviz_plots.plot_ecdf_pit(
            xr.DataTree.from_dict({"loo_pit": data}),
            group="loo_pit",
            sample_dims=["plug"],
            method=PIT_TEST,
            envelope_prob=1 - PIT_LEVEL,
            coverage=coverage,
            plot_collection=on_panels(data, axes),
            visuals=_BARE | visuals | {"ecdf_lines": {"color": shade}},
        )
        reach = max(reach, axes.get_ylim()[1])
    axes.set(xlim=(0, 1), ylim=(-1.25 * reach, 1.25 * reach))
    axes.yaxis.set_major_formatter(PercentFormatter(1.0))


def _p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def simulated_and_core(axes: Axes, fitted: FittedGP, simulated: np.ndarray, margin: float) -> None:
    """The densities of the core and of each row of `simulated`, shown to a `margin` beyond the
    core's range.
    """
    design = fitted.design
    core = design.scale.forward(design.plugs.value)
    draws = xr.Dataset({"y": ((*DRAWS, "plug"), simulated[None])})
    groups = {
        "posterior_predictive": draws,
        "observed_data": xr.Dataset({"y": ("plug", core)}),
    }
    arviz_plots.plot_ppc_dist(
        xr.DataTree.from_dict(groups),
        kind="kde",
        # One rule for the bandwidth, whose default adapts so much that like samples look unlike.
        stats={"predictive_dist": {"bw": "silverman"}, "observed_dist": {"bw": "silverman"}},
        num_samples=len(simulated),
        plot_collection=on_panels(draws.stack(sample=DRAWS), axes, aes={"overlay_ppc": ["sample"]}),
        visuals={
            "predictive_dist": {"color": SKY, "width": 0.6, "alpha": 0.6},
            "observed_dist": {"color": INK, "width": 1.6},
            "title": False,
            "remove_axis": False,
        },
    )
    label = f"{design.plugs.target.title} ({design.scale.name})"
    axes.set(xlim=padded(core, share=margin), ylim=(0, None), yticks=[], xlabel=label, ylabel="Density")
