"""Match core to log depth, and write the shifts with their evidence."""

from pathlib import Path

import pandas as pd

from bayes_petro.errors import InputError
from bayes_petro.io.load import load_study
from bayes_petro.io.writers.atomic import refuse_overwriting
from bayes_petro.io.writers.csv_file import write_csv
from bayes_petro.report.matching import shift_table, write_matching_report


def match(study_file: str | Path, *, out: str | Path | None = None) -> pd.DataFrame:
    """The shift of each core run. With `out`, shifts.csv, matching.html and figures/ are written there."""
    study = load_study(study_file)
    shifts = shift_table(study)
    if shifts.empty:
        raise InputError(
            f"{study_file} has no core to match. Give a study file whose wells have a core file in driller's "
            "depth, or set match = true in it for core that stands beside the logs."
        )
    if out is not None:
        table, page = Path(out) / "shifts.csv", Path(out) / "matching.html"
        refuse_overwriting([table, page], study.files)
        write_csv(shifts, table)
        write_matching_report(study, page)
    return shifts
