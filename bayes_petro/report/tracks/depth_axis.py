"""A depth axis, downward, with long stretches without core cut out."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from bayes_petro.report.page.style import GREY

_LEAST_CUT = 25.0  # m
_MOST_CUTS = 4
_RULE = "#E4E7EB"


class DepthAxis:
    """Made from the plugs' depths (n,). Draw at `place(depth)`, then call `dress` on each track."""

    def __init__(self, depths: np.ndarray) -> None:
        depths = np.unique(depths)
        steps = np.diff(depths)
        cuts = np.sort(np.argsort(-steps)[:_MOST_CUTS])
        cuts = cuts[steps[cuts] > max(_LEAST_CUT, 0.15 * np.ptp(depths))]
        tops, bases = depths[np.r_[0, cuts + 1]], depths[np.r_[cuts, len(depths) - 1]]
        margin = min(0.02 * (bases - tops).sum(), _LEAST_CUT / 3) or 0.5
        self.stretches = np.column_stack([tops - margin, bases + margin])
        lengths = np.diff(self.stretches).ravel()
        starts = self.stretches[0, 0] + np.r_[0, np.cumsum(lengths + 0.02 * lengths.sum())[:-1]]
        self._places = np.column_stack([starts, starts + lengths])
        self.length = float(np.ptp(self._places))

    def place(self, depth: np.ndarray) -> np.ndarray:
        """Where depths are drawn. Without cuts it is the depth itself."""
        return np.interp(depth, self.stretches.ravel(), self._places.ravel())

    def shows(self, depth: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.stretches.ravel(), depth) % 2 == 1

    def dress(self, axes: Axes, *, labelled: bool, metres: float = 1.0) -> None:
        """Ticks fall on round depths in a unit of so many `metres`."""
        step = metres * np.diff(MaxNLocator(10, steps=[1, 2, 5, 10]).tick_values(0, self.length / metres))[0]
        each = [np.arange(np.ceil(top / step), base / step) * step for top, base in self.stretches]
        middles = metres * (self.stretches.mean(axis=1) / metres).round(1)  # a depth for even a short stretch
        ticks = np.hstack([own if len(own) else middle for own, middle in zip(each, middles, strict=True)])
        axes.set_yticks(
            self.place(ticks) if labelled else [], [f"{tick / metres:g}" for tick in ticks if labelled]
        )
        axes.grid(False, axis="y")
        # One collection draws much faster than a tick for each line.
        axes.hlines(
            self.place(ticks), 0, 1, transform=axes.get_yaxis_transform(), color=_RULE, lw=0.6, zorder=0
        )
        for above, below in self._places.ravel()[1:-1].reshape(-1, 2):
            axes.axhspan(
                above, below, facecolor="white", edgecolor=GREY, hatch="////", linewidth=0.6, zorder=4
            )
        axes.set_ylim(self._places[-1, 1], self._places[0, 0])
