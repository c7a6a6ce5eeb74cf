"""ArviZ's plots of a fit's draws. A model has dozens of hyperparameters, so each plot shows a telling few."""

from collections.abc import Sequence
from typing import Any

import arviz_plots
import numpy as np
import xarray as xr
from arviz_base.labels import MapLabeller
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from bayes_petro.evaluation.choice import elpd_data
from bayes_petro.evaluation.diagnosis import Review
from bayes_petro.evaluation.loo import GOOD_K
from bayes_petro.inference.convergence import MAX_RHAT, MIN_BFMI, MIN_ESS
from bayes_petro.model.fitted import DRAWS
from bayes_petro.report.page.arviz_panels import arviz_figure, on_panels, own_figure
from bayes_petro.report.page.panels import legend_on_top, panel_grid
from bayes_petro.report.page.style import BLUE, INK, ORANGE, PALETTE, RED, colour, shortened

MOST_TRACES = 4
MOST_PAIRED = 3
MOST_SENSITIVE = 3
POWERS = (0.8, 1.25)
_LEAST_RANKED = 20  # draws of each chain
_BARE: Any = dict.fromkeys(("title", "xlabel"), False)


def _tree(review: Review, shown: Sequence[int]) -> tuple[xr.DataTree, dict[str, str]]:
    """log10 of the `shown` hyperparameters, and their labels. A zone's name may not name a variable."""
    theta, names = review.fitted.estimate.theta, review.summary["parameter"]
    labels = {f"p{index}": shortened(names[index], 44) for index in shown}
    values = {f"p{index}": (DRAWS, theta[..., index] / np.log(10)) for index in shown}
    tree = review.log_densities.copy()
    tree["posterior"] = xr.Dataset(values, coords=tree["sample_stats"].coords)
    return tree, labels


def _worst(values: np.ndarray, count: int) -> list[int]:
    """Where the greatest `values` stand, NaN first."""
    return np.argsort(-np.nan_to_num(values, nan=np.inf), kind="stable")[:count].tolist()


@arviz_figure
def traces(review: Review) -> Figure:
    """Trace and rank plots of the hyperparameters that mixed worst. One chain has no ranks to compare."""
    table, (chains, draws, _) = review.summary, review.fitted.estimate.theta.shape
    ess = np.minimum(table["ess_bulk"], table["ess_tail"]).to_numpy()
    shown = _worst(np.fmax((table["r_hat"].to_numpy() - 1) / (MAX_RHAT - 1), MIN_ESS / ess), MOST_TRACES)
    (tree, labels), columns = _tree(review, shown), 2 if chains > 1 else 1
    figure, panels = panel_grid(columns * len(shown), columns, 0.95, top=0.6, gap=(0.7, 0.5))
    data, colours = tree["posterior"].to_dataset(), [colour(chain) for chain in range(chains)]
    by_chain = {"aes": {"color": ["chain"], "overlay": ["chain"]}, "color": colours}
    arviz_plots.plot_trace(
        tree,
        plot_collection=on_panels(data, dict(zip(labels, panels[::columns], strict=True)), **by_chain),
        visuals=_BARE | {"trace": {"width": 0.5, "alpha": 0.8}, "ticklabels": False},
    )
    panels[-columns].set_xlabel("Draw")
    for axes, label in zip(panels[::columns], labels.values(), strict=True):
        axes.set_title(f"{label} (log10)", size=8, loc="left")
    if chains > 1:
        # ArviZ's test takes repeated draws, which a surrogate's rejections leave, for chains that disagree.
        step = np.fmin(chains * draws / ess[shown].min(), draws / _LEAST_RANKED)
        arviz_plots.plot_rank(
            tree.isel(draw=slice(None, None, int(np.ceil(step)))),
            plot_collection=on_panels(data, dict(zip(labels, panels[1::2], strict=True)), **by_chain),
            visuals=_BARE | {"ecdf_lines": {"width": 0.9}, "remove_axis": False},
        )
        panels[-1].set_xlabel("Rank among all draws")
        for axes, index in zip(panels[1::2], shown, strict=True):
            title = f"R-hat {table['r_hat'][index]:.3f}, ESS {ess[index]:.0f}"
            axes.set_title(title, size=8, weight="normal", loc="left")
    keys = [
        Line2D([], [], color=shade, label=f"chain {n}") for n, shade in enumerate(colours[: len(PALETTE) - 1])
    ]
    if review.diverged:
        keys.append(Line2D([], [], marker="|", ms=8, ls="", color=INK, label="divergence"))
    legend_on_top(figure, keys)
    return figure


@arviz_figure
def energy(review: Review) -> Figure:
    figure = own_figure(
        arviz_plots.plot_energy,
        review.log_densities,
        kind="kde",
        threshold=MIN_BFMI,
        visuals={"legend": {"loc": "upper right"}},
        figure_kwargs={"figsize": (6.4, 2.2)},
    )
    figure.axes[0].yaxis.set_major_locator(MaxNLocator(4, integer=True))
    figure.subplots_adjust(left=0.1, right=0.97, top=0.86, bottom=0.15)
    return figure


@arviz_figure
def pairs(review: Review) -> Figure:
    """The hyperparameters in the most correlated pairs."""
    first, second = np.triu_indices(len(review.summary), 1)
    strongest = _worst(np.abs(review.correlation[first, second]), MOST_PAIRED**2)
    members = dict.fromkeys(np.column_stack([first, second])[strongest].ravel().tolist())
    tree, labels = _tree(review, list(members)[:MOST_PAIRED])
    figure = own_figure(
        arviz_plots.plot_pair,
        tree,
        marginal=False,
        labeller=MapLabeller({name: label.replace("[", "\n[") for name, label in labels.items()}),
        visuals={
            "scatter": {"size": 4, "alpha": 0.4},
            "divergence": review.diverged and {"color": RED, "size": 20},
        },
        figure_kwargs={"figsize": (6.4, 5.4)},
    )
    figure.subplots_adjust(0.08, 0.06, 0.98, 0.98, wspace=0.08, hspace=0.08)
    return figure


@arviz_figure
def pareto_k(review: Review) -> Figure:
    figure, (axes,) = panel_grid(1, 1, 1.7, top=0.15)
    shown = np.minimum(review.by_plug.pareto_k, 2.0)  # an infinite k must be seen too
    result = elpd_data(review.by_plug.elpd, shown)
    arviz_plots.plot_khat(
        result,
        hline_values=[GOOD_K],
        plot_collection=on_panels(result.pareto_k.to_dataset(name="pareto_k"), axes),
        visuals={
            "khat": {"size": 7, "width": 0},
            "hlines": {"color": RED},
            "xlabel": {"text": "Plug, by well and depth"},
            "ylabel": {"text": "Pareto k"},
        },
    )
    return figure


@arviz_figure
def power_scaling(review: Review) -> Figure:
    """The hyperparameters that are most sensitive to both the prior and the likelihood."""
    table, parts = review.summary, ["prior", "likelihood"]
    shown = _worst(table[[f"{part}_sensitivity" for part in parts]].min(axis=1).to_numpy(), MOST_SENSITIVE)
    tree, labels = _tree(review, shown)
    figure, panels = panel_grid(2 * len(shown), len(shown), 1.2, top=0.65, gap=(0.5, 0.35))
    grid = np.array(panels, dtype=object).reshape(2, -1)
    coords: dict[str, list] = {"component_group": parts, "alpha": [POWERS[0], 1, POWERS[1]]}
    by_part = {
        name: xr.DataArray(column, coords={"component_group": parts})
        for name, column in zip(labels, grid.T, strict=True)
    }
    shades = [BLUE, INK, ORANGE]
    data = tree["posterior"].to_dataset().expand_dims(coords)
    tree["posterior/lp"] = tree["sample_stats/lp"]  # ArviZ fails on a posterior with only one variable
    arviz_plots.plot_psense_dist(
        tree,
        var_names=list(labels),
        alphas=POWERS,
        kind="ecdf",
        plot_collection=on_panels(data, by_part, aes={"color": ["alpha"]}, color=shades),
        visuals=dict.fromkeys(("title", "credible_interval", "point_estimate", "remove_axis"), False),
    )
    for (upper, lower), label in zip(grid.T, labels.values(), strict=True):
        upper.set_title(label, size=8)
        upper.set(yticks=[0, 0.5, 1], xlim=lower.get_xlim())
        lower.set(yticks=[0, 0.5, 1], xlabel="log10 of the value")
    for axes, part in zip(grid[:, 0], parts, strict=True):
        axes.set_ylabel(f"{part.capitalize()} scaled")
    figure.legends.clear()
    keys = zip(coords["alpha"], shades, strict=True)
    legend_on_top(figure, [Line2D([], [], color=shade, label=f"power {power}") for power, shade in keys])
    return figure
