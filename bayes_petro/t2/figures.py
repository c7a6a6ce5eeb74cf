"""Figures of T2 distributions: the distribution log, sample depths, and scores bin by bin."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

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
    new_figure,
    styled,
)
from bayes_petro.t2.mixture import Mixtures, mixture_amplitudes
from bayes_petro.t2.volumes import bin_edges
from bayes_petro.wells.thinning import spaced

_IMAGE_ROWS = 1200
_SAMPLES = 6
_PEAK_COLOURS = (ORANGE, GREEN, RED)


class Axis(NamedTuple):
    """What the distributions of a figure share: (n,) depths with their unit, (b,) times, and a unit."""

    depth: np.ndarray
    depth_unit: str
    times_ms: np.ndarray
    unit: str

    def along(self) -> tuple[np.ndarray, str]:
        """The depths and their label; row numbers for a table without depths."""
        if np.isfinite(self.depth).all():
            return self.depth, f"Depth ({self.depth_unit})"
        return np.arange(1.0, len(self.depth) + 1), "Row"

    def place(self, row: int) -> str:
        return (
            f"{self.depth[row]:.1f} {self.depth_unit}" if np.isfinite(self.depth[row]) else f"Row {row + 1}"
        )

    @property
    def amplitude_label(self) -> str:
        return f"Amplitude ({self.unit})" if self.unit else "Amplitude"


@styled
def fit_log(
    title: str, axis: Axis, amplitudes: np.ndarray, fits: Mixtures, cutoffs: Sequence[float]
) -> Figure:
    """The measured and the fitted distribution log, beside the peaks' positions and R2."""
    figure, (tracks,) = new_figure(1, 4, (PAGE_WIDTH, 9.0), sharey=True, width_ratios=[3, 3, 2.4, 1.4])
    images = {"Measured": amplitudes, "Fitted": mixture_amplitudes(fits.parameters, axis.times_ms)}
    _draw_images(figure, tracks[:2], axis, images)
    rows = np.flatnonzero(np.isfinite(fits.r2))
    rows, depth = rows[spaced(len(rows), 4000)], axis.along()[0]
    for number, (alpha, mu, _) in enumerate(fits.parameters[rows].transpose(1, 2, 0)):
        style = {"color": _PEAK_COLOURS[number], "markersize": 1.5, "label": f"MU{number + 1}"}
        tracks[2].plot(np.where(alpha > 0, mu, np.nan), depth[rows], ".", **style)
    _time_axis(tracks[2], axis.times_ms)
    tracks[2].set_title("Peaks")
    figure.legend(*tracks[2].get_legend_handles_labels(), loc="outside lower right", ncols=3, markerscale=6)
    tracks[3].plot(fits.r2[rows], depth[rows], ".", color=BLUE, markersize=1.5)
    tracks[3].axvline(0.95, color=INK, linewidth=0.8, linestyle="--")
    tracks[3].set(title="Fit", xlabel="R\N{SUPERSCRIPT TWO}")
    for track, shade in zip(tracks, ("white", "white", INK), strict=False):
        for cutoff in cutoffs:
            track.axvline(np.log10(cutoff), color=shade, linewidth=0.8, linestyle="--")
    figure.suptitle(f"{title}: cut-offs at {' and '.join(f'{cutoff:g}' for cutoff in cutoffs)} ms")
    return figure


@styled
def sample_fits(title: str, axis: Axis, amplitudes: np.ndarray, fits: Mixtures) -> Figure:
    """Fits at six depths, from nearly the worst to nearly the best."""
    fine = np.geomspace(axis.times_ms[0], axis.times_ms[-1], 200)
    figure, panels = _sample_panels(axis, amplitudes, fits.r2)
    for row, panel in panels:
        peaks = mixture_amplitudes(fits.parameters[row][:, None], fine)
        panel.plot(np.log10(fine), peaks.sum(axis=0), color=BLUE, label="Fit")
        for number, peak in enumerate(peaks):
            shade, label = _PEAK_COLOURS[number], f"Component {number + 1}"
            panel.fill_between(np.log10(fine), peak, color=shade, alpha=0.3, linewidth=0, label=label)
    return _titled(figure, f"{title}: fits, from poor to good")


@styled
def synthesis_log(title: str, axis: Axis, images: Mapping[str, np.ndarray]) -> Figure:
    """Distribution logs side by side, on the colour scale of the first."""
    figure, (tracks,) = new_figure(1, len(images), (PAGE_WIDTH, 8.0), sharey=True)
    _draw_images(figure, tracks, axis, images)
    figure.suptitle(title)
    return figure


@styled
def sample_syntheses(
    axis: Axis, measured: np.ndarray, synthetic: Sequence[np.ndarray], r2: np.ndarray
) -> Figure:
    """The GP's (mean, low, high) at six held-out depths, from nearly the worst to nearly the best."""
    (mean, low, high), x = synthetic, np.log10(axis.times_ms)
    figure, panels = _sample_panels(axis, measured, r2)
    for row, panel in panels:
        panel.plot(x, mean[row], color=BLUE, label="GP")
        panel.fill_between(x, low[row], high[row], color=BAND, linewidth=0, label="80% band")
    return _titled(figure, "Held-out depths, from poor to good")


@styled
def scores_by_bin(times_ms: np.ndarray, nrmse: Mapping[str, np.ndarray], coverage: np.ndarray) -> Figure:
    """Each model's (b,) NRMSE, and the (b,) coverage of the GP's band."""
    figure, ((errors, bands),) = new_figure(1, 2)
    for index, (model, values) in enumerate(nrmse.items()):
        errors.plot(np.log10(times_ms), values, color=colour(index), label=model)
    errors.set(title="Error", ylabel="NRMSE", ylim=(0, None))
    bands.axhline(80, color=GREY, linestyle="--", linewidth=0.8)
    bands.plot(np.log10(times_ms), 100 * coverage, ".-", color=BLUE)
    bands.set(title="The GP's 80% band", ylabel="Depths covered (%)", ylim=(0, 101))
    for panel in (errors, bands):
        _time_axis(panel, times_ms)
    figure.legend(loc="outside lower center", ncols=len(nrmse))
    return figure


def _time_axis(panel: Axes, times_ms: np.ndarray) -> None:
    """Label an axis of log10 T2 in ms."""
    first, last = bin_edges(times_ms)[[0, -1]]
    ticks = (
        np.arange(np.ceil(first), last) if last - first > 2 else np.log10(times_ms[spaced(len(times_ms), 4)])
    )
    panel.set_xticks(ticks, [f"{float(f'{10**tick:.3g}'):g}" for tick in ticks])
    panel.set(xlim=(first, last), xlabel="T2 (ms)")


def _draw_images(figure: Figure, tracks: np.ndarray, axis: Axis, images: Mapping[str, np.ndarray]) -> None:
    """Average each image into rows of equal thickness. Gaps in the log stay blank."""
    depth, label = axis.along()
    first = next(iter(images.values()))
    rows = np.flatnonzero(np.isfinite(first[:, 0]))
    distinct = np.unique(depth[rows])
    step = float(np.median(np.diff(distinct))) if len(distinct) > 1 else 1.0
    top, base = distinct[0] - step / 2, distinct[-1] + step / 2
    count = int(np.clip(round((base - top) / step), 1, _IMAGE_ROWS))
    cells = ((depth[rows] - top) / (base - top) * count).astype(int)
    members = np.bincount(cells, minlength=count)[:, None]
    brightest = np.quantile(first[rows[spaced(len(rows), 5000)]], 0.995) or np.nanmax(first)
    for track, (title, image) in zip(tracks, images.items(), strict=True):
        sums = np.column_stack([np.bincount(cells, column[rows], count) for column in image.T])
        means = sums / np.where(members > 0, members, np.nan)
        track.grid(False)
        edges = bin_edges(axis.times_ms), np.linspace(top, base, count + 1)
        mesh = track.pcolorfast(*edges, means, cmap="viridis", vmin=0, vmax=brightest)
        track.set_title(title)
        _time_axis(track, axis.times_ms)
    tracks[0].set(ylim=(base, top), ylabel=label)
    figure.colorbar(mesh, ax=list(tracks), location="bottom", aspect=50, pad=0.01, label=axis.amplitude_label)


def _sample_panels(axis: Axis, measured: np.ndarray, r2: np.ndarray) -> tuple[Figure, list[tuple[int, Axes]]]:
    """Panels with the measured bins at evenly spaced ranks of R2."""
    figure, grid = new_figure(2, _SAMPLES // 2, (PAGE_WIDTH, 5.4))
    ranked = np.argsort(r2)[: np.isfinite(r2).sum()]
    ranks = np.unique((np.linspace(0.05, 0.95, _SAMPLES) * len(ranked)).astype(int))[: len(ranked)]
    panels = list(zip(ranked[ranks].tolist(), grid.flat, strict=False))
    for row, panel in panels:
        panel.plot(np.log10(axis.times_ms), measured[row], ".", color=INK, label="Measured", zorder=3)
        panel.set_title(f"{axis.place(row)}, R\N{SUPERSCRIPT TWO} {r2[row]:.3f}")
        _time_axis(panel, axis.times_ms)
    for panel in grid.flat[len(panels) :]:
        panel.set_visible(False)
    figure.supylabel(axis.amplitude_label)
    return figure, panels


def _titled(figure: Figure, title: str) -> Figure:
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    figure.suptitle(title)
    return figure
