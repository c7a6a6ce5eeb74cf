"""Time to load 300,000 synthetic rows, beside lasio and pandas on the same files."""

import tempfile
from functools import partial
from pathlib import Path

import lasio
import numpy as np
import pandas as pd
from common import seconds, show

from bayes_petro.io.load import load_wells

ROWS = 300_000
CURVES = {
    "GR.GAPI": (20, 150),
    "DT.US/F": (55, 120),
    "RT.OHMM": (0.5, 200),
    "SP.MV": (-80, 20),
    "RHOB.G/CC": (2, 2.7),
    "NPHI.V/V": (0, 0.4),
    "CALI.IN": (8, 10),
}


def write_files(folder: Path) -> dict[str, Path]:
    rng = np.random.default_rng(0)
    logs = {name: rng.uniform(low, high, ROWS) for name, (low, high) in CURVES.items()}
    table = pd.DataFrame({"DEPT.M": 100 + 0.0254 * np.arange(ROWS), **logs}).round(4)
    table.iloc[::50, 2] = -999.25
    rows = table.to_csv(sep=" ", header=False, index=False, float_format="%.4f").splitlines()
    forms = {
        "LAS": ("NO", [], rows),
        "LAS with a text curve": ("NO", ["LITH."], [f"{row} sand" for row in rows]),
        "LAS, wrapped": ("YES", [], [row.replace(" ", "\n", 1) for row in rows]),
    }
    files = {}
    for number, (label, (wrap, more, data)) in enumerate(forms.items()):
        header = ["~V", "VERS. 2.0 :", f"WRAP. {wrap} :", "~W", "NULL. -999.25 :", "WELL. W :", "~C"]
        files[label] = folder / f"{number}.las"
        files[label].write_text(
            "\n".join([*header, *(f"{name} :" for name in [*table, *more]), "~A", *data, ""])
        )
    table.insert(0, "WELL", np.repeat([f"W-{i}" for i in range(30)], ROWS // 30))
    files["CSV of 30 wells"] = folder / "wells.csv"
    table.to_csv(files["CSV of 30 wells"], index=False)
    return files


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for label, path in write_files(Path(folder)).items():
            peer, read = (
                ("lasio", lasio.read) if path.suffix == ".las" else ("pandas, parsing only", pd.read_csv)
            )
            ours, theirs = seconds(partial(load_wells, path), partial(read, path), cpu=True)
            rows.append((label, ours, peer, theirs, ours / theirs))
    columns = ["File", "bayes-petro (s)", "Peer", "Peer (s)", "Ratio"]
    show(pd.DataFrame(rows, columns=columns), f"Reading {ROWS:,} rows")


if __name__ == "__main__":
    main()
