"""Every command and API entry on small, usual and tenfold synthetic inputs.

python benchmarks/commands.py [small] [usual] [tenfold]

"command" is a new process, start-up and figures included. "API" is the same work called in this process once
its imports are done, so the difference is start-up. "first ever" also compiles the Numba loops.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from common import seconds, show

import bayes_petro as bp
from bayes_petro.api.inspect import inspect
from bayes_petro.api.match import match

PLUGS = {"small": 100, "usual": 1000, "tenfold": 10_000}  # in three wells, each with ten depths for a plug
PROGRAM = Path(sys.executable).with_name("bayes-petro")


def write_study(folder, plugs, wells="ABC"):
    """Wells of logs and core with so many plugs in all, their tops, and one well with T2 bins."""
    from scipy.ndimage import gaussian_filter1d

    rng, n, study = np.random.default_rng(0), 10 * plugs // len(wells), 'tops = "tops.csv"\n'
    depth, tops = 2000 + 0.125 * np.arange(n), []
    for well in wells:
        beds = gaussian_filter1d(rng.normal(size=(2, n)), 5) * 4
        porosity, clay = 0.18 + 0.1 * np.tanh(beds[0]), 0.3 + 0.25 * np.tanh(beds[1])
        logs = {
            "DEPTH (m)": depth,
            "GR (gAPI)": 20 + 120 * clay + rng.normal(0, 4, n),
            "RT (ohm.m)": 0.1 / porosity**2 * rng.lognormal(0, 0.2, n),
            "RHOB (g/cm3)": 2.65 - 1.65 * porosity + rng.normal(0, 0.02, n),
            "NPHI (v/v)": porosity + clay / 4 + rng.normal(0, 0.02, n),
        }
        pd.DataFrame(logs).round(4).to_csv(folder / f"{well}.csv", index=False)
        rows = n // 4 + 2 * np.arange(plugs // len(wells))
        core = {
            "Core": 1 + np.arange(len(rows)) // 100,
            "Depth (m)": depth[rows] - 0.75,
            "Porosity (%)": 100 * porosity[rows] * rng.lognormal(0, 0.08, len(rows)),
            "Kair (mD)": 10 ** (13 * porosity[rows] - 3 * clay[rows] + rng.normal(0, 0.4, len(rows))),
        }
        pd.DataFrame(core).round(4).to_csv(folder / f"{well}_core.csv", index=False)
        tops += [(well, f"Zone {k}", depth[k * n // 5]) for k in range(5)]
        study += f'[[well]]\nname = "{well}"\nlogs = "{well}.csv"\ncore = "{well}_core.csv"\n'
    pd.DataFrame(tops, columns=["WELL", "ZONE", "TOP (m)"]).to_csv(folder / "tops.csv", index=False)
    (folder / "study.toml").write_text(study)
    for time_ms in 2.0 ** np.arange(12):
        peaks = [np.exp(-2 * (np.log10(time_ms) - centre) ** 2) for centre in (0.6, 1.6 + 3 * porosity)]
        logs[f"{time_ms:g}ms (pu)"] = (
            24 * porosity * (clay * peaks[0] + (1 - clay) * peaks[1]) * rng.lognormal(0, 0.05, n)
        )
    pd.DataFrame(logs).round(4).to_csv(folder / "nmr.csv", index=False)


def run(line, **environment):
    """Wall seconds, and the peak MB of the command and its workers together."""
    began, peak = time.perf_counter(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    environment["PYTHONDONTWRITEBYTECODE"] = ""  # an installed package has its bytecode
    process = psutil.Popen([PROGRAM, *line.split()], env=os.environ | environment, **quiet)
    while process.poll() is None:
        try:
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(True)]))
            process.wait(0.2)
        except (psutil.NoSuchProcess, psutil.TimeoutExpired):
            pass
    assert process.returncode == 0, line
    return time.perf_counter() - began, peak // 2**20


def name_of(line):
    return " ".join(line.split()[: 2 if line.startswith("t2") else 1]) + ", one GP by NUTS" * ("nuts" in line)


def main(sizes):
    study = Path("study.toml")
    jobs = {
        "inspect study.toml": lambda: inspect([study]),
        "match study.toml --out m": lambda: match(study, out="m"),
        "compare study.toml --test C": lambda: bp.compare(study, test="C", out="c"),
        "fit study.toml --out m.nc": lambda: bp.fit(study, out="m.nc"),
        "fit study.toml --kernel exp --target porosity --method nuts --out n.nc": lambda: bp.fit(
            study, kernels="exp", targets="porosity", method="nuts", out="n.nc"
        ),
        "diagnose m.nc": lambda: bp.diagnose("m.nc", out="d"),
        "predict m.nc study.toml": lambda: bp.predict("m.nc", study, out="p"),
        "zones m.nc study.toml": lambda: bp.zones("m.nc", study, out="z.csv"),
        "t2 fit nmr.csv --out t2.las": lambda: bp.fit_t2([Path("nmr.csv")], out=Path("t2.las")),
        "t2 compare nmr.csv --split blocks --out t": lambda: bp.compare_t2(
            [Path("nmr.csv")], splits=["blocks"], out=Path("t")
        ),
        "t2 predict t/model.nc A.csv --out s.las": lambda: bp.predict_t2(
            Path("t/model.nc"), [Path("A.csv")], out=Path("s.las")
        ),
    }
    table = {line: {} for line in jobs}
    others = []
    for size, plugs in ((size, PLUGS[size]) for size in sizes):
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            write_study(Path(folder), plugs)
            for line, call in jobs.items():
                if size == "tenfold" and "nuts" in line:
                    continue  # nuts.py measures the sampler at length
                if size == "small":
                    call()  # imports
                wall, peak = run(line)
                table[line][f"{size}: command"] = wall
                if size != "tenfold":
                    table[line][f"{size}: API"] = seconds(call)[0]
                else:
                    table[line]["tenfold: MB"] = peak
            if size == "usual":
                lines = {"--help": {}, "example e": {}, "compare --example": {}}
                lines["fit study.toml --out first.nc"] = {"NUMBA_CACHE_DIR": str(Path(folder, "cache"))}
                others = [
                    (line + ", first ever" * bool(more), *run(line, **more)) for line, more in lines.items()
                ]
    rows = {name_of(line): row for line, row in table.items()}
    show(pd.DataFrame(rows).T.rename_axis("seconds").reset_index(), "Commands")
    show(pd.DataFrame(others, columns=["command", "seconds", "peak MB"]), "Others")


if __name__ == "__main__":
    main(sys.argv[1:] or PLUGS)
