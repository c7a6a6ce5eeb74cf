"""The formations of a well that have no core in any training well."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bayes_petro.apply.flags import has_value
from bayes_petro.apply.input_wells import InputWell
from bayes_petro.model.field_model import FieldModel
from bayes_petro.wells.geology import Geology, positions
from bayes_petro.wells.plugs import ZONE
from bayes_petro.wells.zone_layout import Zone, zones_between


def own_geology(each: InputWell) -> Geology:
    """With the user's tops, even where the prediction keeps those of training."""
    assert each.surroundings is not None
    geology = each.surroundings.geology
    return replace(geology, tops=each.well.tops or geology.tops)


def zones_of(geology: Geology) -> list[Zone]:
    """From the tops, or else from a column of zones."""
    if geology.tops:
        return zones_between(geology.tops, geology.last_depth)
    column = geology.labels.get(ZONE)
    return [] if column is None else list(map(Zone, column.names, column.top, column.base))


def uncored_zones(zones: Sequence[Zone], is_cored: Callable[[str], bool | None]) -> frozenset[str]:
    """Those of which `is_cored` says False. A group is cored if a formation within it is."""
    verdicts = {name: is_cored(name) for name in {zone.name for zone in zones}}
    cored = [zone for zone in zones if verdicts[zone.name]]
    return frozenset(
        zone.name
        for zone in zones
        if verdicts[zone.name] is False and not any(zone.top <= c.top and c.base <= zone.base for c in cored)
    )


def uncored_summary(model: FieldModel, each: InputWell) -> dict[str, Any]:
    """The uncored formations in which something is predicted, and the share of the depths that that is."""
    geology, where = own_geology(each), positions(each.well.depth)[has_value(each.flag)]
    zones = zones_of(geology)
    if not zones or model.is_cored(zones[0].name) is None:
        return {"uncored": np.nan, "uncored_zones": ()}
    uncored = uncored_zones(zones, model.is_cored)
    names = [name for name in geology.at(where)[0][ZONE] if name in uncored]
    return {"uncored": len(names) / len(each.flag), "uncored_zones": tuple(dict.fromkeys(names))}
