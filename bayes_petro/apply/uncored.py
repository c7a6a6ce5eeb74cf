"""The formations of a well that have no core in any training well."""

from dataclasses import replace
from typing import Any

import numpy as np

from bayes_petro.apply.flags import has_value
from bayes_petro.apply.input_wells import InputWell
from bayes_petro.io.meaning.tops import ANY_WELL, tops_of
from bayes_petro.io.tops_file import TopsFile
from bayes_petro.model.cored_formations import CoredFormations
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


def cored_formations(model: FieldModel, tops: TopsFile | None) -> CoredFormations:
    """By the tops that the model holds, and by those of this run."""
    cored = CoredFormations(fitted.design.plugs for fitted in model.chosen.values())
    for well, record in model.record.get("geology", {}).items():
        cored.add(Geology.from_record(record).tops, well)
    if tops and ANY_WELL not in tops.by_well:
        for well in cored.wells:
            cored.add(tops_of(tops.by_well, well), well)
    return cored


def uncored_zones(cored: CoredFormations, each: InputWell) -> frozenset[str]:
    """The names of the well's zones that have no core. `cored` learns from the well's tops."""
    geology = own_geology(each)
    cored.add(geology.tops, each.core_use.well)
    return cored.lacking(zones_of(geology))


def uncored_summary(cored: CoredFormations, each: InputWell) -> dict[str, Any]:
    """The uncored formations in which something is predicted, and the share of the depths that that is."""
    geology, where = own_geology(each), positions(each.well.depth)[has_value(each.flag)]
    zones, uncored = zones_of(geology), uncored_zones(cored, each)
    if not zones or cored.of(zones[0].name) is None:
        return {"uncored": np.nan, "uncored_zones": ()}
    names = [name for name in geology.at(where)[0][ZONE] if name in uncored]
    return {"uncored": len(names) / len(each.flag), "uncored_zones": tuple(dict.fromkeys(names))}
