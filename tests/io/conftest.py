import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def write(tmp_path):
    def write(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


@pytest.fixture
def las(write):
    def las(
        data,
        curves=("DEPT.M", "GR.GAPI", "RHOB.G/CC"),
        well="NULL. -999.25 :\nWELL. W-1 :",
        wrap="NO",
        name="w.las",
    ):
        lines = ["~V", "VERS. 2.0 :", f"WRAP. {wrap} :", "~W", well, "~C"]
        return write(
            name, "\n".join([*lines, *(c if ":" in c else f"{c} :" for c in curves), "~A", data, ""])
        )

    return las


@pytest.fixture
def study(write, las):
    """A study of one well, whose GR equals the depth from 100 to 120 m."""

    def study(core, keys="", core_name="core.csv"):
        las("\n".join(f"{depth} {depth} 2.3" for depth in np.arange(100, 120.1, 0.5)))
        if core is not None:
            write(core_name, core)
        return write("study.toml", f'[[well]]\nname = "W"\nlogs = "w.las"\ncore = "{core_name}"\n{keys}\n')

    return study


@pytest.fixture
def rock():
    """A joined table of one well, in which the logs and permeability follow porosity."""

    def rock(n=60, seed=0, top=100.0, step=0.25):
        rng = np.random.default_rng(seed)
        porosity = rng.uniform(8, 28, n).round(1)
        return pd.DataFrame(
            {
                "Depth (m)": top + step * np.arange(n),
                "GR": rng.uniform(30, 90, n).round(2),
                "RHOB": (2.65 - 0.0165 * porosity + rng.normal(0, 0.02, n)).round(3),
                "Porosity (%)": porosity,
                "Perm (mD)": (10 ** (0.18 * porosity - 2 + rng.normal(0, 0.3, n))).round(3),
            }
        )

    return rock
