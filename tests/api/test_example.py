import runpy
from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose
from typer.testing import CliRunner

from bayes_petro.api.example import example_study
from bayes_petro.cli.app import app
from bayes_petro.io.load import load_study

DATA = Path(__file__).parents[2] / "data"


def run(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments])


@pytest.fixture(scope="module")
def generator():
    return runpy.run_path(str(DATA / "generate.py"))


def test_the_generator_reproduces_the_files(generator):
    for name, text in generator["generate"]().items():
        assert (DATA / name).read_text() == text, name


def test_every_plug_of_the_shipped_example_survives():
    study = load_study(example_study())
    assert study.default_inputs() == ("GR", "DT", "RT", "SP")
    for target in ("porosity", "permeability"):
        assert study.account(target, study.default_inputs()).to_numpy().tolist() == [
            ["A", "used", 727],
            ["B", "used", 311],
        ]
    assert not [note for note in study.notes if note.level == "warning"]


def test_example_then_match_then_edit_a_shift(tmp_path, generator):
    assert run("example", tmp_path).exit_code == 0
    study = tmp_path / "study.toml"
    assert run("match", study, "--out", tmp_path / "m").exit_code == 0
    shifts = pd.read_csv(tmp_path / "m" / "shifts.csv")
    assert_allclose(
        shifts.shift_m, [shift for well in generator["WELLS"] for _, shift in well.runs], atol=0.1
    )
    assert len(list((tmp_path / "m" / "figures").glob("*.png"))) == 4

    shifts.assign(shift_m=0.25).to_csv(tmp_path / "m" / "shifts.csv", index=False)
    study.write_text('shifts = "m/shifts.csv"\n' + study.read_text())
    assert {run.shift for well in load_study(study).wells for run in well.core.shifts} == {0.25}
    assert "is an input" in run("match", study, "--out", tmp_path / "m").output
    assert run("example", tmp_path).exit_code == 2
    assert study.read_text().startswith("shifts")
