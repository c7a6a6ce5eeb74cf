"""A small model, a well's logs and tops, and ways to write files and run commands."""

import pytest
from typer.testing import CliRunner

import bayes_petro as bp
from bayes_petro.cli.app import app


@pytest.fixture(scope="module")
def model(plug_table, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.nc"
    bp.fit(plug_table, kernels="exp", starts=1, jobs=1, out=path)
    return path


@pytest.fixture(scope="module")
def fitted(model):
    return bp.load_model(model)


@pytest.fixture
def logs(plug_table):
    """Well A's logs, from 2000 to 2019.6 m."""
    return plug_table.iloc[:50, 1:5].copy()


@pytest.fixture
def tops(tmp_path):
    return _write(tmp_path / "tops.csv", "ZONE,TOP (m)\nUpper,2000\nLower,2008.1\n")


def _write(path, text):
    path.parent.mkdir(exist_ok=True, parents=True)
    path.write_text(text)
    return path


def _las(path, logs, well=""):
    curves = "".join(f"{head.replace(' (', '.').rstrip(')')} :\n" for head in logs)
    header = (
        f"~V\nVERS. 2.0 :\nWRAP. NO :\n~W\nNULL. -999.25 :\nWELL. {well} :\nFLD. Field :\n~C\n{curves}~A\n"
    )
    return _write(path, header + logs.to_csv(sep=" ", header=False, index=False, na_rep="-999.25"))


def _run(*words):
    return CliRunner().invoke(app, list(map(str, words)))


def _said(result):
    return " ".join(map(str, result.notes))


@pytest.fixture(scope="session")
def write():
    return _write


@pytest.fixture(scope="session")
def las():
    return _las


@pytest.fixture(scope="session")
def run():
    return _run


@pytest.fixture(scope="session")
def said():
    return _said
