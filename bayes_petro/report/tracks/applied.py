"""A well that a model was applied to, made ready for the log viewer."""

from collections.abc import Mapping

import numpy as np

from bayes_petro.apply.input_wells import InputWell
from bayes_petro.apply.uncored import own_geology, zones_of
from bayes_petro.model.field_model import FieldModel
from bayes_petro.report.tracks.well_logs import CorePoints, TargetLog, WellLogs
from bayes_petro.wells.geology import positions
from bayes_petro.wells.mnemonics import matrix_in
from bayes_petro.wells.well import Curve


def applied_logs(
    model: FieldModel,
    each: InputWell,
    quantiles: Mapping[str, np.ndarray],
    *,
    uncored: frozenset[str],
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
    zones, faulty = zones_of(own_geology(each)), np.isnan(each.logs) & np.isfinite(each.raw_logs)
    return WellLogs(
        well.name,
        positions(well.depth) + (not has_depth),
        well.depth_unit if has_depth else "",
        _logs(model, each),
        targets,
        faulty={name: rows for name, rows in zip(model.inputs, faulty.T, strict=True) if rows.any()},
        flag=each.flag,
        net=net,
        pay=pay,
        net_meaning=net_meaning,
        zones=zones,
        uncored=uncored,
        about=f"Treated as {each.core_use}.",
    )


def _logs(model: FieldModel, each: InputWell) -> dict[str, Curve]:
    """The inputs as they were read, then any other log that the well kept."""
    logs = {}
    for name, unit, values in zip(model.inputs, model.units, each.raw_logs.T, strict=True):
        matrix = matrix_in(unit) if unit.startswith("v/v ") else ""
        logs[name] = Curve(values, "v/v" if matrix else unit, name, matrix=matrix)
    others = {name: curve for name, curve in each.well.curves.items() if name not in (*logs, "TVD")}
    return logs | {name: curve for name, curve in others.items() if curve.values.shape == each.flag.shape}
