"""What `fit`, `compare`, `predict` and `zones` make of missing and faulty logs."""

import numpy as np
import pandas as pd
import pytest

import bayes_petro as bp

QUICK = {"kernels": "exp", "starts": 1, "jobs": 1}


def table_of(well, cored=True):
    """A synthetic well as a table. Its core porosity follows the density log as it is here."""
    table = pd.DataFrame({f"{name} ({curve.unit})": curve.values for name, curve in well.curves.items()})
    table = table.assign(**{"WELL": well.name, "DEPTH (m)": well.depth})
    if cored:
        noise = np.random.default_rng(int(well.name[1:])).normal(0, 0.01, len(table))
        porosity = (2.65 - well.curves["RHOB"].values) / 1.65 + noise
        table["CORE_POROSITY (v/v)"] = np.where(np.arange(len(table)) % 10 == 0, porosity, np.nan)
    return table


@pytest.fixture(scope="module")
def field(make_well):
    return pd.concat([table_of(make_well(seed)) for seed in range(4)], ignore_index=True)


@pytest.fixture(scope="module")
def model(field):
    return bp.fit(field, targets="porosity", **QUICK)


@pytest.fixture(scope="module")
def sound(model, well):
    return bp.predict(model, table_of(well, cored=False)).curves


def width(curves):
    return (curves["PHI_Q90"] - curves["PHI_Q10"]).mean()


def test_a_missing_log_widens_the_intervals_and_is_recorded(model, well, sound):
    logs = table_of(well, cored=False)
    logs.loc[400:, "RHOB (g/cm3)"] = np.nan
    found = bp.predict(model, logs).curves
    assert found["FLAG"][400:].eq(3).all()
    assert found["LOGS_USED"].tolist() == [0b11111] * 400 + [0b10111] * 400
    assert width(found[400:]) > 1.05 * width(sound[400:])
    np.testing.assert_allclose(found["PHI_Q50"], sound["PHI_Q50"], atol=0.035)


def test_without_a_porosity_log_there_is_no_value(model, well):
    logs = table_of(well, cored=False)
    logs.loc[400:, ["RHOB (g/cm3)", "NPHI (v/v)", "DT (us/ft)"]] = np.nan
    found = bp.predict(model, logs).curves
    assert found["FLAG"][400:].eq(2).all()
    assert found["PHI_Q50"].isna().eq(found["FLAG"] == 2).all()


def test_a_shifted_density_is_treated_as_a_missing_one(model, well, altered):
    shifted = bp.predict(model, table_of(altered(well, RHOB=lambda v: v - 0.2), cored=False))
    absent = bp.predict(model, table_of(well, cored=False).drop(columns="RHOB (g/cm3)"))
    pd.testing.assert_frame_equal(shifted.curves, absent.curves)
    assert "RHOB is not used from 2000.0" in " ".join(map(str, shifted.notes))


def test_usual_readings_in_an_unseen_combination_get_no_value(model, well, altered):
    odd = altered(well, 2050, 2050.5, GR=30, DT=66, RT=3, RHOB=2.55, NPHI=0.5)
    found = bp.predict(model, table_of(odd, cored=False)).curves.query("2050 <= DEPT <= 2050.5")
    assert found["FLAG"].eq(4).all()
    assert found["PHI_Q50"].isna().all()


def test_a_training_well_with_one_bad_log_keeps_its_others(field, well, sound):
    spoilt = field.copy()
    spoilt.loc[spoilt["WELL"] == "W1", "RHOB (g/cm3)"] += 0.2
    model = bp.fit(spoilt, targets="porosity", **QUICK)
    plugs = model.gp().design.plugs
    assert len(plugs) == 320
    assert (np.isnan(plugs.logs) == np.outer(plugs.well == "W1", np.array(plugs.inputs) == "RHOB")).all()
    found = bp.predict(model, table_of(well, cored=False)).curves
    np.testing.assert_allclose(found["PHI_Q50"], sound["PHI_Q50"], atol=0.01)
    assert width(found) < 1.15 * width(sound)


def test_compare_gives_what_predict_would_and_scores_every_model_on_the_same_plugs(field):
    spoilt, blind = field.copy(), field["WELL"] == "W3"
    coal = blind & field["DEPTH (m)"].between(2030, 2036)
    noise = np.random.default_rng(0).normal(1, 0.02, (coal.sum(), 5))
    spoilt.loc[coal, "GR (gAPI)":"NPHI (v/v)"] = noise * [30, 130, 80, 1.4, 0.55]
    spoilt.loc[blind & (field["DEPTH (m)"] > 2080), "DT (us/ft)"] = np.nan
    result = bp.compare(spoilt, targets="porosity", test="W3", **QUICK)
    declined = spoilt.loc[coal, "CORE_POROSITY (v/v)"].count()
    assert result.failures == []
    assert declined > 0
    assert set(result.scores["declined"]) == {declined}
    assert set(result.scores["n"]) == {80 - declined}

    model = bp.fit(spoilt[~blind], targets="porosity", **QUICK)
    curves = bp.predict(model, spoilt[blind].drop(columns="CORE_POROSITY (v/v)")).curves[::10].dropna()
    scored = result.predictions.query("model == 'gp'")
    np.testing.assert_allclose(scored["q50"], curves["PHI_Q50"], atol=1e-4)


@pytest.mark.parametrize("informative", [True, False])
def test_pef_is_an_input_only_where_left_out_wells_favour_it(field, informative):
    rng, table = np.random.default_rng(1), field.copy()
    signal = rng.standard_normal(len(table))
    table["PEF (b/e)"] = 2.5 + 0.2 * signal
    table["CORE_POROSITY (v/v)"] += 0.01 * signal * informative
    assert ("PEF" in bp.fit(table, targets="porosity", **QUICK).inputs) == informative


def test_a_plug_with_a_faulty_log_keeps_its_porosity_for_the_poroperm_line(field):
    table = field[field["WELL"].isin(["W0", "W1"])].copy()
    table["CORE_PERMEABILITY (mD)"] = 10 ** (12 * table["CORE_POROSITY (v/v)"])
    table.loc[table["WELL"] == "W1", "DT (us/ft)"] = 90.0
    assert "poroperm" in set(bp.compare(table, targets="permeability", test="W0", **QUICK).scores["model"])


def test_a_training_well_with_a_faulty_log_is_still_tied_to_its_core(field):
    table = field.copy()
    table.loc[table["WELL"] == "W1", "RHOB (g/cm3)"] += 0.2
    wells = bp.predict(bp.fit(table, targets="porosity", **QUICK), table).wells
    assert wells["treated_as"].str.contains("tied").all()


def test_a_constant_pef_does_not_stop_a_fit(field):
    assert "PEF" not in bp.fit(field.assign(**{"PEF (b/e)": 2.0}), targets="porosity", **QUICK).inputs


@pytest.mark.slow
def test_one_well_delivered_in_eleven_ways(shared_data):
    faults = shared_data.parent / "faults"
    model = bp.fit(faults / "field" / "study.toml")
    found = bp.zones(model, faults / "new_wells", tops=faults / "new_wells_tops.csv").table.set_index("well")
    truth = pd.read_csv(faults / "new_wells_truth.csv", index_col="well")
    whole = truth.index.drop(["casing_to_2045", "padded_below_2040"])
    assert (found["kh_q50"] / truth["kh"])[whole].between(0.5, 2).all()
    rock = whole.drop("coal_and_anhydrite")
    np.testing.assert_allclose(found["porosity_q50"][rock], truth["porosity"][rock], atol=0.015)
    assert found.loc["casing_to_2045", "missing_share"] == pytest.approx(25 / 60, abs=0.02)
    assert found.loc["padded_below_2040", "missing_share"] == pytest.approx(40 / 60, abs=0.02)
