"""kh from `zones` against the truth in synthetic wells, and against core in the cored intervals of real ones.

python benchmarks/kh.py
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from common import SHARED, dorset_study, show

import bayes_petro as bp

FAULTS = SHARED.parent / "faults"
GAP, LEAST_PLUGS = 8.0, 15  # a cored interval ends at a gap of so many metres


def against_truth(study: Path, logs: Path, tops: Path, truth: Path) -> pd.DataFrame:
    found = bp.zones(bp.fit(study), logs, tops).table.set_index("well")
    true = pd.read_csv(truth, index_col="well")
    ratio = found["kh_q50"] / true["kh"]
    return found[["missing_share", "porosity_q50"]].assign(**{"kh / truth": ratio}).reset_index()


def cored_intervals(data: object, tops: Path | None, folder: Path) -> pd.DataFrame:
    """Core kh is per metre of core, so it is set against the interval of mean k."""
    model = bp.fit(data, tops=tops, targets="permeability")
    plugs, rows = model.gp().design.plugs, []
    for well in np.unique(plugs.well):
        depth = plugs.depth[plugs.well == well]
        for number, run in enumerate(np.split(depth, np.flatnonzero(np.diff(depth) > GAP) + 1)):
            if len(run) >= LEAST_PLUGS:
                rows.append((well, f"Cored {number}", run[0] - 0.1, run[-1] + 0.1))
    path = folder / "cored.csv"
    pd.DataFrame(rows, columns=["WELL", "ZONE", "TOP (m)", "BASE (m)"]).to_csv(path, index=False)
    table = bp.zones(model, data, path, along_hole=True).table
    core = table["core_kh"] / (table["cored_share"] * table["gross_thickness"])
    inside = core.between(table["k_arithmetic_q10"], table["k_arithmetic_q90"])
    return table[["well", "zone"]].assign(ratio=table["k_arithmetic_q50"] / core, inside=inside)


def main(folder: Path) -> None:
    streaks = FAULTS / "streaks"
    study = streaks / "study.toml"
    show(against_truth(study, study, streaks / "tops.csv", streaks / "truth.csv"), "Streaks")
    files = (FAULTS / name for name in ("new_wells", "new_wells_tops.csv", "new_wells_truth.csv"))
    show(against_truth(FAULTS / "field" / "study.toml", *files), "One well delivered in eleven ways")
    fields = {
        "Volve": (Path(__file__).with_name("volve.toml"), None),
        "COSTA": (sorted((SHARED / "costa").glob("*.las")), SHARED / "costa_tops.csv"),
        "Dorset": (dorset_study(folder), None),
    }
    for field, (data, tops) in fields.items():
        show(cored_intervals(data, tops, folder), f"Cored intervals of {field}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
