"""Imports are most of the time of a short command, so each may load only the libraries that it needs."""

import subprocess
import sys

import pytest

import bayes_petro as bp

NEVER = {"arviz_stats", "dask", "matplotlib", "pymc", "sklearn", "xarray", "scipy.optimize", "scipy.stats"}
PROGRAM = """
import sys
from bayes_petro.cli.app import app
status = app(sys.argv[1:], standalone_mode=False)
print(*sys.modules)
sys.exit(status)
"""


@pytest.fixture(scope="module")
def folder(plug_table, tmp_path_factory):
    folder = tmp_path_factory.mktemp("imports")
    plug_table.to_csv(folder / "plugs.csv", index=False)
    bp.fit(plug_table, kernels="exp", targets="porosity", starts=1, jobs=1, out=folder / "model.nc")
    return folder


@pytest.mark.parametrize(
    ("line", "needed", "unneeded"),
    [
        ("--help", "typer", {"numpy", "pandas"}),
        ("inspect --example", "bayes_petro.wells.matching", {"h5py", "jinja2", "joblib", "numba", "scipy"}),
        ("predict model.nc plugs.csv", "h5py", {"xlsxwriter"}),
    ],
)
def test_a_command_imports_no_library_that_it_can_do_without(folder, line, needed, unneeded):
    command = [sys.executable, "-c", PROGRAM, *line.split()]
    printed = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout
    modules = set(printed.splitlines()[-1].split())
    assert needed in modules
    assert not modules & (NEVER | unneeded)
