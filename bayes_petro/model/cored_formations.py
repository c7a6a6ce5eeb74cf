"""Whether a formation has core in any training well."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from bayes_petro.wells.labels import category_key
from bayes_petro.wells.plugs import Plugs
from bayes_petro.wells.well import Top, Well
from bayes_petro.wells.zone_layout import Zone, zones_between


class CoredFormations:
    """The zones that hold a training plug: by the plugs' own zones, and by any tops that are added."""

    def __init__(self, training: Iterable[Plugs]) -> None:
        self._depths: defaultdict[str, np.ndarray] = defaultdict(lambda: np.empty(0))
        self._cored, self._has_zones = set[str](), False
        for plugs in training:
            self._mark(zones := set(plugs.zone.tolist()) - {""})
            self._has_zones |= bool(zones)
            for well in np.unique(plugs.well).tolist():
                depth = plugs.depth[(plugs.well == well) & np.isfinite(plugs.depth)]
                self._depths[well] = np.union1d(self._depths[well], depth)

    @property
    def wells(self) -> list[str]:
        """The training wells."""
        return list(self._depths)

    def add(self, tops: Sequence[Top], well: str = "") -> None:
        """The tops of a training `well` place its plugs. Any well's show which groups hold a cored zone."""
        if not tops:
            return
        # The last zone has no base.
        zones = [
            zone._replace(base=np.nan_to_num(zone.base, nan=np.inf)) for zone in zones_between(tops, np.inf)
        ]
        if well in self._depths:
            depth, self._has_zones = self._depths[well], True
            self._mark(zone.name for zone in zones if ((depth >= zone.top) & (depth < zone.base)).any())
        cored = [zone for zone in zones if self.of(zone.name)]
        self._mark(
            zone.name for zone in zones if any(zone.top <= c.top and c.base <= zone.base for c in cored)
        )

    def of(self, zone: str) -> bool | None:
        """None if no plug is known to lie in it, but no training well has zones to tell by."""
        # Tops at one depth name a group, then its first formation, for which the group does not vouch.
        if category_key(zone.split(" / ")[-1]) in self._cored:
            return True
        return False if self._has_zones else None

    def lacking(self, zones: Iterable[Zone]) -> frozenset[str]:
        """The names of those that are known to have no core."""
        return frozenset(zone.name for zone in zones if self.of(zone.name) is False)

    def _mark(self, names: Iterable[str]) -> None:
        self._cored |= {category_key(part) for name in names for part in name.split(" / ")}


def cored_in(wells: Iterable[Well], training: Iterable[Plugs]) -> CoredFormations:
    """By the tops of a study's `wells`."""
    cored = CoredFormations(training)
    for well in wells:
        cored.add(well.tops, well.name)
    return cored
