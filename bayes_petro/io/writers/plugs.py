"""Write core plugs at log depth, with the logs there."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd

from bayes_petro.io.writers.csv_file import write_csv
from bayes_petro.io.writers.curves import DIGITS, OutputCurve, rounded, write_curves
from bayes_petro.io.writers.own_files import MAKER
from bayes_petro.targets import Target
from bayes_petro.wells.units import METRES
from bayes_petro.wells.well import Well

_DECIMALS = 4  # of depths


def write_plugs(
    wells: Sequence[Well], targets: Sequence[Target], unit: str, table: Path, las_files: Sequence[Path]
) -> None:
    """One table of all these cored wells, and a LAS file for each. Depths are in `unit`, m or ft."""
    frames = []
    for well, path in zip(wells, las_files, strict=True):
        assert well.core is not None
        core = well.core
        order = np.argsort(core.depth, kind="stable")[: np.isfinite(core.depth).sum()]
        depth = (core.depth[order] / METRES[unit]).round(_DECIMALS)
        curves = [replace(curve, values=curve.values[order]) for curve in _curves(well, targets, unit)]
        header = {
            "Made by": f"{MAKER} {version(MAKER)} match",
            "Depth": "DEPT is log depth: CORE_DEPT + SHIFT",
        }
        write_curves(path, replace(well, file_depth=depth, depth_unit=unit), curves, header)
        columns = {"WELL": well.name, "CORE": core.run[order], f"DEPT ({unit})": depth}
        for curve in curves:
            values = curve.values if curve.name == "CORE_DEPT" else rounded(curve.values, DIGITS)
            columns[f"{curve.name} ({curve.unit})" if curve.unit else curve.name] = values
        frames.append(pd.DataFrame(columns))
    write_csv(pd.concat(frames, ignore_index=True), table)


def _curves(well: Well, targets: Sequence[Target], unit: str) -> list[OutputCurve]:
    """In the order of the well's plugs."""
    assert well.core is not None
    core = well.core
    before, shift = (
        (values / METRES[unit]).round(_DECIMALS)
        for values in (core.driller_depth, core.depth - core.driller_depth)
    )
    curves = [
        OutputCurve("CORE_DEPT", before, unit, "Depth before the shift"),
        OutputCurve("SHIFT", shift, unit, "Log depth less core depth"),
    ]
    for target in (target for target in targets if well.is_cored(target.name)):
        name, basis = f"CORE_{target.mnemonic}", core.basis.get(target.name)
        description = ", ".join(filter(None, [f"Core {target.title.lower()}", basis]))
        curves.append(OutputCurve(name, core.values[target.name], target.unit, description))
        if (censored := core.censored[target.name]).any():
            curves.append(
                OutputCurve(f"{name}_BELOW", censored * 1.0, "", "1 if the value is a detection limit")
            )
    taken = {"DEPT", "WELL", "CORE", *(curve.name for curve in curves), *well.core_columns}
    logs = {
        name: curve for name, curve in well.curves.items() if curve.values.ndim == 1 and name not in taken
    }
    for (name, curve), values in zip(logs.items(), well.logs_at_plugs(list(logs)).T, strict=True):
        curves.append(OutputCurve(name, values, curve.unit, curve.description))
    return curves
