"""How `compare` grows with the wells: python benchmarks/compare_wells.py [WELLS ...]

Each synthetic well has 200 plugs. The command runs in a new process and writes its report: once with one
kernel, one target and no baselines, and once with its defaults.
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


def main(counts):
    rows = []
    for count in counts:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            write_study(Path(folder), PLUGS_A_WELL * count, [f"W{number}" for number in range(count)])
            for name, options in RUNS.items():
                wall, peak = run(f"compare study.toml {options}")
                rows.append({"run": name, "wells": count, "seconds": wall, "peak MB": peak})
    table = pd.DataFrame(rows).sort_values(["run", "wells"])
    table["over the fewest wells"] = table["seconds"] / table.groupby("run")["seconds"].transform("first")
    show(table, f"compare, with {PLUGS_A_WELL} plugs in each well")


if __name__ == "__main__":
    main([int(count) for count in sys.argv[1:]] or [10, 100])
