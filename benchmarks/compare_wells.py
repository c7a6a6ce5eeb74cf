"""How `compare` grows with the wells: python benchmarks/compare_wells.py [--defaults] [WELLS ...]

Each synthetic well has 200 plugs. The command runs in a new process and writes its report. It has one
kernel, one target and no baselines, or else its defaults.
"""

import os
import sys
import tempfile
from pathlib import Path

import pandas as pd
from commands import run, write_study
from common import show

PLUGS_A_WELL = 200
RUNS = {"one kernel and target": "--kernel exp --target porosity --no-baselines", "defaults": ""}


def main(name, counts):
    rows = []
    for count in counts:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            write_study(Path(folder), PLUGS_A_WELL * count, [f"W{number}" for number in range(count)])
            wall, peak = run(f"compare study.toml {RUNS[name]}")
            rows.append({"run": name, "wells": count, "seconds": wall, "peak MB": peak})
    table = pd.DataFrame(rows).sort_values(["run", "wells"])
    table["over the fewest wells"] = table["seconds"] / table.groupby("run")["seconds"].transform("first")
    show(table, f"compare, with {PLUGS_A_WELL} plugs in each well")


if __name__ == "__main__":
    chosen = "defaults" if "--defaults" in sys.argv else "one kernel and target"
    main(chosen, [int(count) for count in sys.argv[1:] if count.isdecimal()] or [10, 100])
