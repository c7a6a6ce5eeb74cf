"""Where a depth lies: in which zone, how far down it, and under which labels, such as a facies."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass
from typing import Any, Self

import numpy as np

from bayes_petro.wells.labels import Intervals, LabelCurve, categories, category_key
from bayes_petro.wells.plugs import ZONE
from bayes_petro.wells.well import Top, Well
from bayes_petro.wells.zone_layout import Zone, is_named, sample_bounds, zones_between

type Located = tuple[dict[str, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Geology:
    """One well's zones and labels. Its methods take depths in m, or rows as `positions` gives them.

    Attributes:
        last_depth: where the logs end, and with them a last zone that has no base.
        labels: by name. ZONE is among them only if a column gave the zones, for want of tops.
    """

    tops: tuple[Top, ...]
    last_depth: float
    labels: dict[str, Intervals]

    @classmethod
    def of(cls, well: Well, labels: Iterable[str]) -> Self:
        """With those of `labels` that the well has."""
        tops = well.tops if np.isfinite(well.depth).any() else ()
        found = {name: _label(well, name) for name in labels if not (name == ZONE and tops)}
        last_depth = float(np.fmax(well.depth.max(), well.stated_base))
        return cls(tops, last_depth, {name: each for name, each in found.items() if each is not None})

    def at(self, depth: np.ndarray) -> Located:
        """Each label's (m,) categories, ZONE among them if there are zones, and the (m,) places in zones."""
        labels = {name: intervals.names_at(depth) for name, intervals in self.labels.items()}
        place = np.full(len(depth), np.nan)
        if self.tops:
            labels[ZONE], place = locate(self.tops, self.last_depth, depth)
        return labels, place

    def names(self, label: str) -> list[str]:
        """The distinct categories of a label, or the zones, from the top down."""
        if label == ZONE and self.tops:
            return list(dict.fromkeys(zone.name for zone in zones_between(self.tops, self.last_depth)))
        return list(dict.fromkeys(self.labels[label].names)) if label in self.labels else []

    def within(self, zones: Sequence[str], depth: np.ndarray) -> np.ndarray:
        """(m,) True in any of these zones. A group holds its formations, if the tops give its base."""
        if not self.tops:
            column = self.labels.get(ZONE, Intervals.of([], [], []))
            return np.array([*(is_named(name, zones) for name in column.names), False])[column.index(depth)]
        every = _zones(self.tops, self.last_depth)
        pieces, _ = _pieces(every)
        wanted = np.zeros(len(pieces.top) + 1, bool)
        for zone in every:
            if is_named(zone.name, zones):
                wanted[:-1] |= (pieces.top >= zone.top) & (pieces.top < zone.base)
        return wanted[pieces.index(_not_past_the_end(self.tops, self.last_depth, depth))]

    def record(self) -> dict[str, Any]:
        """Plain data for JSON."""
        labels = {name: [a.tolist() for a in vars(each).values()] for name, each in self.labels.items()}
        return {"tops": [list(astuple(top)) for top in self.tops], "end": self.last_depth, "labels": labels}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        labels = {name: Intervals.of(*arrays) for name, arrays in record["labels"].items()}
        return cls(tuple(Top(*top) for top in record["tops"]), record["end"], labels)


def joined(located: Sequence[Located]) -> Located:
    """Several results of `Geology.at` end to end, with "" where a well lacks a label."""
    labels = {
        name: np.concatenate([own.get(name, np.full(len(place), "", dtype=object)) for own, place in located])
        for name in dict.fromkeys(name for own, _ in located for name in own)
    }
    return labels, np.concatenate([place for _, place in located])


def positions(depth: np.ndarray) -> np.ndarray:
    """(n,) where a well's rows lie: at their depths or, in a table without any, at their numbers."""
    return depth if np.isfinite(depth).any() else np.arange(len(depth), dtype=float)


def plug_positions(well: Well) -> np.ndarray:
    assert well.core is not None
    return well.core.depth if well.core.row is None else positions(well.depth)[well.core.row]


def locate(tops: Sequence[Top], last_depth: float, at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The zone of each depth `at` (m,), and its place from 0 at the zone's top to 1 at its base.

    They are "" and NaN outside every zone. Where zones overlap, as a group's and a formation's do, the
    thinnest counts. `last_depth` is at place 1 in a last zone that has no base, as is all below it.
    """
    zones, at = _zones(tops, last_depth), _not_past_the_end(tops, last_depth, at)
    pieces, owner = _pieces(zones)
    top, base = np.array([*((zones[i].top, zones[i].base) for i in owner), (np.nan, np.nan)]).T
    index = pieces.index(at)
    return np.append(pieces.names, "")[index], np.clip((at - top[index]) / (base - top)[index], 0.0, 1.0)


def intervals_between(tops: Sequence[Top], last_depth: float) -> Intervals:
    """A label from a file that is laid out as tops are."""
    pieces, _ = _pieces(_zones(tops, last_depth))
    return Intervals(pieces.top, pieces.base, categories(pieces.names))


def _zones(tops: Sequence[Top], last_depth: float) -> list[Zone]:
    return [zone for zone in zones_between(tops, last_depth) if zone.base > zone.top] if tops else []


def _not_past_the_end(tops: Sequence[Top], last_depth: float, at: np.ndarray) -> np.ndarray:
    is_open = bool(tops) and tops[-1].base is None and tops[-1].depth < last_depth
    return np.minimum(at, last_depth) if is_open else at


def _pieces(zones: Sequence[Zone]) -> tuple[Intervals, np.ndarray]:
    """The zones cut so that none overlaps, and the index of the thinnest zone over each piece."""
    edges = np.unique([(zone.top, zone.base) for zone in zones])
    owner = np.full(max(len(edges) - 1, 0), -1)
    for index, zone in sorted(enumerate(zones), key=lambda each: each[1].top - each[1].base):
        owner[slice(*np.searchsorted(edges, [zone.top, zone.base]))] = index
    held = owner >= 0
    return Intervals.of(edges[:-1][held], edges[1:][held], [zones[i].name for i in owner[held]]), owner[held]


def _label(well: Well, name: str) -> Intervals | None:
    """From the well's logs or file of intervals, or else from its core sheets."""
    source = well.labels.get(name)
    if source is None and well.core is not None and name in well.core.labels:
        source = LabelCurve(well.core.depth, well.core.labels[name])
    found = _runs(source, across_gaps=name == ZONE) if isinstance(source, LabelCurve) else source
    return found if found is not None and len(found.names) else None


def _runs(curve: LabelCurve, *, across_gaps: bool) -> Intervals:
    """Each depth takes the nearest sample's category. Where a depth repeats, its first category counts."""
    names, where = categories(curve.cells), positions(curve.depth)
    order = np.lexsort((names == "", where))
    depth, first = np.unique(where[order], return_index=True)
    if not len(depth):
        return Intervals.of([], [], [])
    names, (upper, lower) = names[order[first]], sample_bounds(depth)
    breaks = (names[1:] != names[:-1]) | ((upper[1:] > lower[:-1] + 1e-6) & (not across_gaps))
    starts, ends = np.flatnonzero(np.r_[True, breaks]), np.flatnonzero(np.r_[breaks, True])
    named = names[starts] != ""
    return Intervals(upper[starts][named], lower[ends][named], names[starts][named])


def shared_names(names: Iterable[str], known: Iterable[str]) -> set[str]:
    """The keys of the categories that both have."""
    return set(map(category_key, names)) & set(map(category_key, known)) - {""}
