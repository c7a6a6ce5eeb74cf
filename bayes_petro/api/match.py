"""Match core to log depth, and write the shifts with their evidence."""

from pathlib import Path

import pandas as pd

from bayes_petro.errors import InputError
from bayes_petro.io.load import load_study
from bayes_petro.io.writers.csv_file import write_csv
from bayes_petro.io.writers.outputs import Outputs
from bayes_petro.report.matching import shift_table, write_matching_report
from bayes_petro.wells.marks import held_well


def match(study_file: str | Path, *, out: str | Path | None = None, force: bool = False) -> pd.DataFrame:
    """The shift of each core run. With `out`, shifts.csv, matching.html and figures/ are written there."""
    study = load_study(study_file)
    shifts = shift_table(study)
    if shifts.empty:
        raise InputError(
            f"{study_file} has no core to match. Give a study file whose wells have a core file in driller's "
            "depth, or set match = true in it for core that stands beside the logs."
        )
    if out is not None:
        wells = [held_well(study.well(name), study.files) for name in shifts["well"].unique()]
        outputs = Outputs(
            "match", out, ["shifts.csv", "matching.html"], study.files, force=force, wells=wells
        )
        with outputs.writing() as scratch:
            write_csv(shifts, scratch / "shifts.csv")
            write_matching_report(study, scratch / "matching.html")
    return shifts
