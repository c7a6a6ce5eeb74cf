"""Match core to log depth, and write the shifts with their evidence."""

from pathlib import Path

import numpy as np
import pandas as pd

from bayes_petro.apply.depth_units import DEPTH_UNITS
from bayes_petro.errors import InputError
from bayes_petro.io.further_targets import with_targets
from bayes_petro.io.load import load_study
from bayes_petro.io.writers.csv_file import write_csv
from bayes_petro.io.writers.file_names import free_stem
from bayes_petro.io.writers.outputs import Outputs
from bayes_petro.io.writers.plugs import write_plugs
from bayes_petro.model.spec import check_choice
from bayes_petro.report.matching import shift_table, write_matching_report
from bayes_petro.targets import TARGETS
from bayes_petro.wells.marks import held_well
from bayes_petro.wells.study import Study
from bayes_petro.wells.units import written_depth_unit


def match(
    study_file: str | Path,
    *,
    out: str | Path | None = None,
    depth_unit: str | None = None,
    force: bool = False,
) -> pd.DataFrame:
    """The shift of each core run.

    With `out`, that folder gets shifts.csv, matching.html with its figures/, and the shifted plugs with their
    logs: plugs.csv and a WELL_plugs.las for each well, in `depth_unit` or else the first well's.
    """
    if depth_unit is not None:
        check_choice("depth-unit", depth_unit := depth_unit.lower(), DEPTH_UNITS)
    study = load_study(study_file)
    shifts = shift_table(study)
    if shifts.empty:
        raise InputError(
            f"{study_file} has no core to match. Give a study file whose wells have a core file in driller's "
            "depth, or set match = true in it for core that stands beside the logs."
        )
    if out is not None:
        _write(study, shifts, Path(out), depth_unit, force)
    return shifts


def _write(study: Study, shifts: pd.DataFrame, out: Path, depth_unit: str | None, force: bool) -> None:
    further = {name: each.target for well in study.wells for name, each in well.further.items()}
    wells = with_targets(study, further, strict=False).wells
    cored = [well for well in wells if well.core is not None and np.isfinite(well.core.depth).any()]
    taken: set[str] = set()
    las = {f"{free_stem(well.name, taken)}_plugs.las": [held_well(well, study.files)] for well in cored}
    held = [well for (well,) in las.values()]
    outputs = Outputs(
        "match", out, ["shifts.csv", "matching.html", "plugs.csv"], study.files, force=force, wells=held
    )
    outputs.check(las)
    with outputs.writing(las) as scratch:
        write_csv(shifts, scratch / "shifts.csv")
        write_matching_report(study, scratch / "matching.html")
        unit = depth_unit or written_depth_unit(cored[0].depth_unit)
        targets = list((TARGETS | further).values())
        write_plugs(cored, targets, unit, scratch / "plugs.csv", [scratch / name for name in las])
