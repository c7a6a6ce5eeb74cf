"""What the log viewer's page adds to `predict` on 30 synthetic wells: python benchmarks/viewer.py"""

import shutil
import tempfile
from functools import partial
from pathlib import Path

import pandas as pd
from commands import write_study
from common import seconds, show

import bayes_petro as bp

WELLS = 30


def main():
    rows = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_study(folder, 300)
        model = bp.fit(folder / "study.toml", kernels="exp", starts=1, jobs=1)
        for depths in (3_000, 30_000):
            write_study(folder, 3 * depths // 10)
            files = [shutil.copy(folder / "A.csv", folder / f"W{number}.csv") for number in range(WELLS)]
            run = partial(bp.predict, model, files, folder / "out", keep_curves=False, force=True, jobs=1)
            bare, whole = seconds(partial(run, report=False), run, repeats=2, cpu=True)
            size = (folder / "out/logs.html").stat().st_size / 1e6
            rows.append((depths, bare, whole, f"{whole / bare - 1:.0%}", size))
    columns = ["depths a well", "seconds without the page", "with it", "added", "page, MB"]
    show(pd.DataFrame(rows, columns=columns), f"predict on {WELLS} wells")


if __name__ == "__main__":
    main()
