"""Figures of a fit's chains, priors and residuals. ArviZ gives the statistics, and they are drawn here."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from scipy.special import ndtri

from bayes_petro.evaluation.diagnosis import SENSITIVE, Review
from bayes_petro.evaluation.loo import GOOD_K
from bayes_petro.report.fit_checks import distributions, plug_points
from bayes_petro.report.page.panels import legend_on_top, logarithmic, padded, panel_grid, spaced
from bayes_petro.report.page.style import BLUE, GREY, INK, ORANGE, PAGE_WIDTH, RED, colour, styled
from bayes_petro.report.tracks.depth_axis import DepthAxis
from bayes_petro.wells.blocks import inner_unit

MOST_TRACES = 12
MOST_PAIRS = 8
MOST_WELLS = 6
MOST_DRAWS = 500
_RANK_BINS = 10
_PALE = "#D9DEE4"


@styled
def traces(review: Review) -> Figure:
    """A trace and a rank plot for each hyperparameter, or for those with the highest R-hat."""
    from arviz_stats.base import array_stats

    theta, table = review.fitted.estimate.theta, review.summary
    chains, draws, _ = theta.shape
    shown = np.sort(np.argsort(-table["r_hat"].fillna(np.inf).to_numpy())[:MOST_TRACES])
    figure, panels = panel_grid(2 * len(shown), 4, 0.8, left=0.6, top=0.6, gap=(0.5, 0.45))
    drawn, edges = spaced(draws, MOST_DRAWS), np.linspace(0, 1, _RANK_BINS + 1)
    diverged = np.nonzero(review.fitted.estimate.stats["diverging"])
    for place, (trace, rank, index) in enumerate(zip(panels[::2], panels[1::2], shown, strict=True)):
        values = np.exp(theta[..., index])
        ranks = (array_stats.compute_ranks(values.ravel()).reshape(values.shape) - 0.5) / values.size
        counts = np.array([np.histogram(each, edges)[0] for each in ranks]) * _RANK_BINS / draws
        band = 2.576 * np.sqrt((_RANK_BINS - 1) * (1 - 1 / chains) / draws)
        rank.axhspan(1 - band, 1 + band, color=_PALE, alpha=0.6, linewidth=0)
        for chain in range(chains):
            trace.plot(drawn, values[chain, drawn], color=colour(chain), linewidth=0.5, alpha=0.8)
            rank.plot((edges[1:] + edges[:-1]) / 2, counts[chain], color=colour(chain), linewidth=1)
        trace.plot(diverged[1], values[diverged], "x", color=INK)
        row, last = table.iloc[index], place >= len(shown) - 2
        name = row["parameter"]
        trace.set_title(name.replace("[", "\n[")[:44] if len(name) > 26 else name, size=8, loc="left")
        trace.locator_params(axis="y", nbins=3)
        rank.set_title(
            f"R-hat {row['r_hat']:.3f}, ESS {row['ess_bulk']:.0f}", size=8, weight="normal", loc="left"
        )
        rank.set(xlim=(0, 1), ylim=(0, max(2, counts.max())), yticks=[1], yticklabels=["even"])
        for axes, label in ((trace, "Draw"), (rank, "Rank among all draws")):
            if last:
                axes.set_xlabel(label)
            else:
                axes.set_xticks([])
    keys = [Line2D([], [], color=colour(chain), label=f"chain {chain}") for chain in range(min(chains, 7))]
    if review.divergences:
        keys.append(Line2D([], [], marker="x", ls="", color=INK, label="divergence"))
    legend_on_top(figure, keys)
    return figure


@styled
def energy_and_pareto(review: Review) -> Figure:
    figure, (axes, pareto) = panel_grid(2, 2, 2.1)
    energy = review.fitted.estimate.stats["energy"]
    series = {"marginal": (energy - energy.mean()).ravel(), "transition": np.diff(energy).ravel()}
    edges = np.linspace(*padded(np.concatenate(list(series.values()))), 31)
    for (label, values), shade in zip(series.items(), (BLUE, ORANGE), strict=True):
        axes.hist(
            values, list(edges), density=True, histtype="stepfilled", color=shade, alpha=0.5, label=label
        )
    axes.set(title=f"Energy (least BFMI {review.bfmi.min():.2f})", xlabel="Energy, centred", yticks=[])
    axes.legend(loc="upper right")
    k = review.by_plug.pareto_k
    rows = np.union1d(spaced(len(k)), np.argsort(-k)[:100])
    shown = np.minimum(k[rows], 2.0)  # an infinite k must be seen too
    pareto.scatter(rows, shown, s=7, linewidths=0, c=np.where(shown > GOOD_K, RED, BLUE))
    pareto.axhline(GOOD_K, color=RED, linewidth=0.8, linestyle="--")
    pareto.set(title="Pareto k", xlabel="Plug, by well and depth")
    return figure


@styled
def pairs(review: Review) -> Figure:
    """The most correlated pairs of hyperparameters."""
    first, second = np.triu_indices(len(review.summary), 1)
    strongest = np.argsort(-np.abs(review.correlation[first, second]))[:MOST_PAIRS]
    columns = min(4, len(strongest))
    figure, panels = panel_grid(
        len(strongest), columns, 1.55, width=0.2 + 2.35 * columns, left=0.95, bottom=0.7, gap=(0.95, 0.95)
    )
    values, names = (
        review.fitted.draws / np.log(10),
        review.summary["parameter"].str[:40].str.replace("[", "\n["),
    )
    drawn = spaced(len(values), 2 * MOST_DRAWS)
    diverged = review.fitted.estimate.stats["diverging"].ravel() > 0
    for axes, x, y in zip(panels, first[strongest], second[strongest], strict=True):
        axes.plot(values[drawn, x], values[drawn, y], "o", color=BLUE, ms=2, mew=0, alpha=0.45)
        axes.plot(values[diverged, x], values[diverged, y], "x", color=RED)
        axes.set(xlabel=names[x], ylabel=names[y])
        axes.locator_params(nbins=3)
        axes.set_title(f"r = {review.correlation[x, y]:+.2f}", size=8, weight="normal")
    return figure


@styled
def prior_and_posterior(review: Review) -> Figure:
    """80% intervals before and after the core; under NUTS, with the power-scaling sensitivities."""
    table, sampled = review.summary, review.fitted.method == "nuts"
    places = np.arange(len(table))
    figure, panels = panel_grid(
        1 + sampled, 1 + sampled, 0.19 * len(table) + 0.2, left=2.7, top=0.6, gap=(0.4, 0)
    )
    axes, reach = panels[0], table["prior_factor"] ** ndtri(0.9)
    logarithmic(axes, "x", 8)
    axes.hlines(
        places, table["prior_median"] / reach, table["prior_median"] * reach, color=_PALE, lw=9, label="prior"
    )
    label = "posterior" if sampled else "posterior (Laplace)"
    axes.hlines(places, table["q10"], table["q90"], color=BLUE, lw=2, label=label)
    axes.plot(table["q50"], places, "o", color=BLUE)
    axes.set(xlabel="Value, with 80% intervals", yticks=places, yticklabels=table["parameter"].str[:40])
    if sampled:
        for part, offset, shade in (("prior", -0.17, GREY), ("likelihood", 0.17, BLUE)):
            panels[1].barh(
                places + offset, table[f"{part}_sensitivity"], 0.32, color=shade, label=f"to the {part}"
            )
        panels[1].axvline(SENSITIVE, color=RED, linewidth=0.8, linestyle="--")
        panels[1].set(xlabel="Power-scaling sensitivity", yticks=[])
    for axes in panels:
        axes.set_ylim(len(table) - 0.4, -0.6)
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    return figure


@styled
def prior_predictive(review: Review) -> Figure:
    design = review.fitted.design
    figure, (axes,) = panel_grid(1, 1, 2.1, width=6.4, top=0.15)
    observed = design.scale.forward(design.plugs.value)
    distributions(axes, observed, review.prior_predictive, "drawn from the prior", share=0.6)
    axes.set_xlabel(f"{design.plugs.target.title} ({design.scale.name})")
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
