from dataclasses import replace

import lasio
import pandas as pd
import pytest

import bayes_petro as bp
from bayes_petro.apply.guessed_units import guesses
from bayes_petro.report.comparison.findings import cautions

QUICK = {"kernels": "exp", "starts": 1, "jobs": 1, "targets": "permeability"}
GUESS = "states no unit; read as mD"


@pytest.fixture(scope="module")
def unitless(plug_table):
    return plug_table.rename(columns={"PERMEABILITY (mD)": "PERMEABILITY"})


@pytest.mark.parametrize("guessed", [True, False])
def test_a_guess_in_training_reaches_every_result(plug_table, unitless, tmp_path, guessed):
    model, logs, tops = tmp_path / "model.nc", plug_table.iloc[:50, 1:5], tmp_path / "tops.csv"
    tops.write_text("ZONE,TOP (m)\nUpper,2000\n")
    bp.fit(unitless if guessed else plug_table, out=model, **QUICK)
    predicted = bp.predict(model, logs, tmp_path / "w.las")
    zones = bp.zones(model, logs, tops, tmp_path / "zones.csv", realisations=20)
    told = [
        predicted.notes,
        zones.notes,
        lasio.read(tmp_path / "w.las").other,
        (tmp_path / "zones.csv").read_text(),
        bp.diagnose(model).warnings,
    ]
    assert [GUESS in str(each) for each in told] == [guessed] * len(told)
    bp.predict(model, logs, tmp_path / "w.csv")
    assert ("UNIT_GUESSED" in pd.read_csv(tmp_path / "w.csv")) == guessed


def test_a_guess_in_a_predicted_well_stays_with_that_well(plug_table, tmp_path):
    model, logs = bp.fit(plug_table, **QUICK), plug_table.iloc[:50, 1:5]
    logs.to_csv(tmp_path / "sound.csv", index=False)
    logs.assign(**{"RHOB (g/cm3)": 1000 * logs["RHOB (g/cm3)"]}).to_csv(tmp_path / "odd.csv", index=False)
    bp.predict(model, [tmp_path / "odd.csv", tmp_path / "sound.csv"], tmp_path / "out")
    headers = [lasio.read(tmp_path / f"out/{name}_predicted.las").other for name in ("odd", "sound")]
    assert ["Guessed unit" in header for header in headers] == [True, False]


def test_a_comparison_and_a_model_of_the_first_release_tell_it_too(unitless):
    assert GUESS in " ".join(cautions(bp.compare(unitless, baselines=False, **QUICK)))
    model = bp.fit(unitless, **QUICK)
    words = [{"level": note.level, "text": str(note)} for note in model.notes]
    assert GUESS in str(guesses(replace(model, record={"notes": words}).notes))
