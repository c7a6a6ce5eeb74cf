"""A well that a model was applied to, made ready for the log viewer."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from bayes_petro.apply.input_wells import InputWell
from bayes_petro.model.field_model import FieldModel
from bayes_petro.report.tracks.well_logs import CorePoints, TargetLog, WellLogs
from bayes_petro.wells.geology import Geology, positions
from bayes_petro.wells.mnemonics import matrix_in
from bayes_petro.wells.plugs import ZONE, Plugs
from bayes_petro.wells.well import Curve
from bayes_petro.wells.zone_layout import Zone, is_named, zones_between


def applied_logs(
    model: FieldModel,
    each: InputWell,
    quantiles: Mapping[str, np.ndarray],
    *,
    net: np.ndarray | None = None,
    pay: np.ndarray | None = None,
    net_meaning: str = "",
) -> WellLogs:
    """`quantiles` are each target's (n, 3) Q10, Q50 and Q90 on the well's rows; `net` and `pay` are (n,)."""
    well, has_depth = each.well, bool(np.isfinite(each.well.depth).any())
    trained = {name: fitted.design.plugs for name, fitted in model.chosen.items()}
    targets = []
    for name, values in quantiles.items():
        own = trained[name].take((trained[name].well == each.core_use.well) & has_depth)
        plugs = CorePoints(own.depth, own.value, own.censored)
        targets.append(TargetLog(own.target, values, plugs, trained[name].value))
    assert each.surroundings is not None
    geology = each.surroundings.geology  # whose tops may be the model's, where the user gave others
    zones = zones_of(replace(geology, tops=well.tops or geology.tops))
    return WellLogs(
        well.name,
        positions(well.depth) + (not has_depth),
        well.depth_unit if has_depth else "",
        _logs(model, each),
        targets,
        flag=each.flag,
        net=net,
        pay=pay,
        net_meaning=net_meaning,
        zones=zones,
        uncored=uncored_zones(zones, trained.values()),
        about=f"Treated as {each.core_use}.",
    )


def _logs(model: FieldModel, each: InputWell) -> dict[str, Curve]:
    logs = {}
    for name, unit, values in zip(model.inputs, model.units, each.logs.T, strict=True):
        matrix = matrix_in(unit) if unit.startswith("v/v ") else ""
        logs[name] = Curve(values, "v/v" if matrix else unit, name, matrix=matrix)
    return logs


def zones_of(geology: Geology) -> list[Zone]:
    """From the tops, or else from a column of zones."""
    if geology.tops:
        return zones_between(geology.tops, geology.last_depth)
    column = geology.labels.get(ZONE)
    return [] if column is None else list(map(Zone, column.names, column.top, column.base))


def uncored_zones(zones: Sequence[Zone], training: Iterable[Plugs]) -> frozenset[str]:
    """Those with no training plug. None is, if the training wells had no tops to tell by.

    A group is cored if a formation within it is.
    """
    labelled = {name for plugs in training for name in set(plugs.labels.get(ZONE, ())) if name}
    names = [part for name in labelled for part in (name, *name.split(" / "))]
    cored = [zone for zone in zones if is_named(zone.name, names)]
    holding = {zone.name for zone in zones if any(zone.top <= c.top and c.base <= zone.base for c in cored)}
    return frozenset({zone.name for zone in zones} - holding - {c.name for c in cored} if names else ())
