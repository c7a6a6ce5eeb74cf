"""Development scores of permeability on Kansas's depth blocks, with and without NMR curves.

python benchmarks/t2_permeability.py
"""

import json
import tempfile
from pathlib import Path

import pandas as pd
from common import SHARED, show

import bayes_petro
from bayes_petro.api.t2_fit import fit_t2
from bayes_petro.t2.derived_curves import Cutoffs
from bayes_petro.t2.volumes import CARBONATE_CUTOFF_MS

LOGS, CORE = (SHARED / "kansas" / name for name in ("log_arbuckle.csv", "arbucklecoreperm.csv"))
ORDINARY = "GR,DT,NPHI"
RUNS = {
    ORDINARY: ["gp", "linear", "forest"],
    f"{ORDINARY},NMR_PHI,NMR_FFI,NMR_LOGT2": ["gp", "linear", "forest", "timur-coates", "sdr"],
}


def write_study(path, logs):
    names = json.dumps([str(log) for log in logs])
    path.write_text(f'[[well]]\nname = "KGS 1-32"\nlogs = {names}\ncore = {json.dumps(str(CORE))}\n')
    return path


def main(folder):
    curves, cutoffs = folder / "t2.las", Cutoffs(free=CARBONATE_CUTOFF_MS)
    found = fit_t2([write_study(folder / "cored.toml", [LOGS])], curves, cutoffs=cutoffs, figures=False)
    show(found.calibration, "Constants calibrated to all of the core")
    study, parts = write_study(folder / "study.toml", [LOGS, curves]), []
    for inputs, models in RUNS.items():
        scores = bayes_petro.compare(study, targets="permeability", inputs=inputs).scores
        pooled = scores.query("well == 'all' and scale == 'log10 mD'").set_index("model").loc[models]
        parts.append(pooled.reset_index().assign(NMR="yes" if "NMR" in inputs else "no"))
    columns = ["model", "NMR", "n", "r", "rmse", "mae", "crps", "coverage80"]
    show(pd.concat(parts)[columns], "log10 permeability, five depth blocks held out in turn")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
