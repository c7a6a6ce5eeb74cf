"""What the pages add to `predict` and `zones` on 30 synthetic wells: python benchmarks/viewer.py
[DEPTHS ...]
"""

import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import pandas as pd
from commands import write_study
from common import seconds, show

import bayes_petro as bp

WELLS = 30


def main(sizes):
    rows = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_study(folder, 300)
        model = bp.fit(folder / "study.toml", kernels="exp", starts=1, jobs=1)
        for depths in sizes:
            write_study(folder, 3 * depths // 10)
            files = [shutil.copy(folder / "A.csv", folder / f"W{number}.csv") for number in range(WELLS)]
            own = pd.read_csv(folder / "tops.csv").query("WELL == 'A'")
            tops = pd.concat(own.assign(WELL=f"W{number}") for number in range(WELLS))
            tops.to_csv(folder / "all_tops.csv", index=False)
            given = {"tops": folder / "all_tops.csv", "force": True, "jobs": 1}
            commands = {
                "predict": ("out/logs.html", {"out": folder / "out", "keep_curves": False}),
                "zones": ("zones.html", {"out": folder / "zones.csv"}),
            }
            for command, (page, options) in commands.items():
                run = partial(getattr(bp, command), model, files, **given, **options)
                bare, whole = seconds(partial(run, report=False), run, repeats=2, cpu=True)
                size = (folder / page).stat().st_size / 1e6
                rows.append((command, depths, bare, whole, f"{whole / bare - 1:.0%}", size))
    columns = ["command", "depths a well", "seconds without the page", "with it", "added", "page, MB"]
    show(pd.DataFrame(rows, columns=columns), f"Processor time on {WELLS} wells")


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or (3_000,))
