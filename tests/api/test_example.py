import runpy
from pathlib import Path

import numpy as np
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
    assert study.default_inputs() == ("GR", "DT", "RT", "SP", "RHOB", "NPHI")
    for target in ("porosity", "permeability"):
        assert study.account(target, study.default_inputs()).to_numpy().tolist() == [
            [well, "used", plugs] for well, plugs in {"A": 64, "B": 60, "C": 60, "D": 30, "E": 56}.items()
        ]
    assert not [note for note in study.notes if note.level == "warning"]


def test_the_example_has_a_deviated_well_a_faulty_one_and_further_targets():
    study = load_study(example_study())
    deviated, faulty = study.well("F"), study.well("G")
    assert_allclose(np.diff(deviated.curves["TVD"].values), 0.125 * np.cos(np.radians(35)))
    assert np.isnan(faulty.curves["DT"].values).sum() * 0.125 == pytest.approx(7, abs=0.2)
    assert faulty.curves["CALI"].values.max() > 13
    assert list(study.well("A").further) == ["grain_density", "vertical_permeability"]


def test_example_then_match_then_edit_a_shift(tmp_path, generator):
    assert run("example", tmp_path).exit_code == 0
    study = tmp_path / "study.toml"
    assert run("match", study, "--out", tmp_path / "m").exit_code == 0
    shifts = pd.read_csv(tmp_path / "m" / "shifts.csv")
    assert_allclose(
        shifts.shift_m, [shift for well in generator["WELLS"] for _, shift in well.runs], atol=0.1
    )
    assert len(list((tmp_path / "m" / "figures").glob("*.png"))) == 5

    shifts.assign(shift_m=0.25).to_csv(tmp_path / "m" / "shifts.csv", index=False)
    study.write_text('shifts = "m/shifts.csv"\n' + study.read_text())
    assert {run.shift for well in load_study(study).cored() for run in well.core.shifts} == {0.25}
    assert "is an input" in run("match", study, "--out", tmp_path / "m").output
    assert run("example", tmp_path).exit_code == 2
    assert study.read_text().startswith("shifts")
