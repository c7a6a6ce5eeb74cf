"""Tops, labels, context and excluded plugs, from the user's files to the samples that the model gets."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import bayes_petro as bp
from bayes_petro.api.inspect import inspect
from bayes_petro.apply.opened_model import wells_for
from bayes_petro.apply.well_geology import placed_wells, samples_of
from bayes_petro.errors import InputError
from bayes_petro.io.tops_file import TopsFile
from bayes_petro.model.spec import Options
from bayes_petro.model.training_data import training_data

QUICK = {"kernels": "exp", "starts": 1, "jobs": 1, "targets": "porosity"}


@pytest.fixture(scope="module")
def field(tmp_path_factory, las, write):
    """Two wells logged from 1000 to 1060 m, with plugs each metre from 1010 m. Only A has a facies file."""
    folder, rng, depth = tmp_path_factory.mktemp("field"), np.random.default_rng(0), 1000 + np.arange(241) / 4
    for name in "AB":
        porosity = 0.2 + 0.05 * np.sin(depth / 2 + ord(name)) + rng.normal(0, 0.01, 241)
        logs = {"DEPT (m)": depth, "RT (ohm.m)": 0.1 / porosity**2, "RHOB (g/cm3)": 2.65 - 1.65 * porosity}
        logs["RT_CLASS."] = np.where(depth < 1020.1, 1, 9)
        las(folder / f"{name}.las", pd.DataFrame(logs).round(4), name)
        core = {
            "Log depth (m)": depth[40:200:4],
            "Porosity (v/v)": porosity[40:200:4] + rng.normal(0, 0.01, 40),
        }
        pd.DataFrame(core).assign(**{"Kair (mD)": np.arange(1, 41) * (1 if name == "A" else 1.7)}).to_csv(
            folder / f"{name}.csv", index=False
        )
    write(
        folder / "tops.csv",
        "WELL,ZONE,TOP (m)\nA,Upper,1005\nA,Lower Fm.,1030\nB,Upper,1000\nB,Lower Fm.,1020\n",
    )
    write(folder / "facies.csv", "Top (m),Base (m),Facies\n1000,1015,2\n1015,1025,-1\n1030,1060,2.0\n")
    study(folder)
    return folder


def study(folder, name="study.toml", top='tops = "tops.csv"', a='labels = { facies = "facies.csv" }'):
    wells = [f'[[well]]\nname = "{well}"\nlogs = "{well}.las"\ncore = "{well}.csv"' for well in "AB"]
    (folder / name).write_text("\n".join([top, wells[0], a, wells[1]]))
    return folder / name


@pytest.fixture(scope="module")
def zoned(field):
    return bp.fit(field / "study.toml", out=field / "model.nc", **QUICK)


def plugs_of(data, target="porosity", **options):
    return training_data(data, Options.of(**options))[1][target]


def applied(model, logs, tops=None, zones=(), **options):
    wells = wells_for(model, logs, others=[], **{"well": None, "new": False} | options)
    (each,) = placed_wells(model, wells, TopsFile.given(tops, None, None), zones, summing=False)
    return samples_of(model, [(each, each.usable)])


def test_plugs_get_their_zone_place_and_facies(field):
    plugs = plugs_of(field / "study.toml")
    assert (
        plugs.labels["zone"].tolist()
        == ["Upper"] * 20 + ["Lower Fm."] * 20 + ["Upper"] * 10 + ["Lower Fm."] * 30
    )
    assert_allclose(plugs.place[[0, 20, 35]], [0.2, 0, 0.5])
    assert plugs.labels["facies"].tolist() == ["2"] * 5 + ["-1"] * 11 + [""] * 4 + ["2"] * 20 + [""] * 40
    assert plugs.labels.keys() == {"zone", "facies"}


@pytest.mark.parametrize("own_intervals", [False, True])
def test_a_tied_well_is_described_as_in_training(field, zoned, write, own_intervals):
    tops = write(field / "pay.csv", "ZONE,TOP (m),BASE (m)\nPay,1012,1040\n") if own_intervals else None
    samples = applied(zoned, field / "A.las", tops, ["pay"] if own_intervals else [])
    plugs = plugs_of(field / "study.toml").take(slice(40))
    plugs, samples = (
        plugs.take(np.isin(plugs.depth, samples.depth)),
        samples.take(np.isin(samples.depth, plugs.depth)),
    )
    assert len(plugs) == (29 if own_intervals else 40)
    assert_allclose(samples.smoothed, plugs.smoothed, rtol=1e-9)
    assert_allclose(samples.place, plugs.place)
    for label in ("zone", "facies"):
        assert_array_equal(samples.labels[label], plugs.labels[label])


def test_revised_tops_replace_the_stored_ones(field, zoned, write):
    samples = applied(
        zoned, field / "A.las", write(field / "new.csv", "ZONE,TOP (m)\nUPPER,1000\nLower Fm,1040\n")
    )
    assert samples.labels["zone"][samples.depth == 1035] == "UPPER"


def test_a_well_without_known_zones_or_labels_is_warned_of(field, zoned, write, said):
    assert "knows" not in said(bp.predict(zoned, field / "A.las"))
    bare = said(bp.predict(zoned, field / "A.las", new=True))
    assert "knows zones, but this well has none" in bare and "knows facies" in bare
    other = write(field / "other.csv", "ZONE,TOP (m)\nOther,1000\n")
    assert "knows none of its zones" in said(bp.predict(zoned, field / "A.las", new=True, tops=other))


def test_zone_keeps_every_command_to_those_zones(field, zoned, run):
    found, plugs = training_data(field / "study.toml", Options.of(zones="LOWER FM"))
    assert len(plugs["porosity"]) == 50
    assert found.account("porosity", ["RHOB"]).rows.tolist() == [20, 20, 30, 10]
    model, out = field / "model.nc", field / "upper.csv"
    assert run("predict", model, field / "A.las", "--zone", "upper", "--out", out).exit_code == 0
    assert_allclose(pd.read_csv(out).DEPT, np.arange(1005, 1030, 0.25))
    assert bp.zones(model, field / "B.las", zones="upper", realisations=20).table.zone.tolist() == ["Upper"]
    for command in (inspect, lambda logs, **options: bp.predict(zoned, logs, **options)):
        with pytest.raises(InputError, match=r'has a zone "Mid".*Upper, Lower Fm'):
            command(field / "study.toml", zones=["Upper", "Mid"])


def test_tops_of_the_command_line_are_an_input_and_may_lack_a_well(field, write, run, said):
    tops = write(field / "feet.csv", "Puits,Couche,Toit\nA,Deep,3300\n")
    options = {"tops": tops, "tops_unit": "ft", "tops_columns": {"well": 1, "zone": 2, "top": 3}}
    found, plugs = training_data(field / "study.toml", Options.of(**options))
    assert plugs["porosity"].labels["zone"].tolist() == ["Deep"] * 40 + [""] * 40
    assert tops in found.files and "B: feet.csv has no tops for it" in said(found)
    words = ["--tops", tops, "--tops-unit", "ft", "--tops-columns", "well=1,zone=2,top=3"]
    shown = run("inspect", field / "study.toml", *words).output
    assert "Deep (40)" in shown and "2 (25), -1 (11), none (4)" in shown
    refused = run("predict", field / "model.nc", field / "A.las", *words, "--out", tops, "--force")
    assert refused.exit_code == 2 and tops.read_text().startswith("Puits")


def test_a_curve_of_codes_is_a_label_only_when_named_and_is_never_interpolated(field, write):
    write(
        field / "fine.csv", "DEPTH (m),GR\n" + "".join(f"{1000 + i / 10},{50 + i % 7}\n" for i in range(600))
    )
    path = study(field, "merged.toml", "", "shift_m = 0.2")
    path.write_text(path.read_text().replace('"A.las"', '["fine.csv", "A.las"]'))
    assert plugs_of(path, inputs="RHOB").labels == {}
    for options in ({"inputs": "RHOB,rt_class"}, {"inputs": "RHOB", "labels": "RT_CLASS"}):
        plugs = plugs_of(path, **options)
        assert plugs.inputs == ("RHOB",)
        assert plugs.labels["rtclass"][:40].tolist() == ["1"] * 10 + ["9"] * 30
    with pytest.raises(InputError, match="could be labels are: RTCLASS"):
        plugs_of(path, labels="RHOB")


@pytest.mark.parametrize("depths", [True, False])
def test_a_table_gives_its_own_zones_and_text_labels(plug_table, depths):
    table = plug_table.assign(Formation=["Hugin", "HUGIN", "Ty"] * 50, Rock=["sand", "n/a", "2.0"] * 50)
    plugs = plugs_of(table if depths else table.drop(columns="DEPTH (m)"), inputs="GR,Rock")
    assert plugs.labels["zone"].tolist() == ["Hugin", "Hugin", "Ty"] * 50
    assert plugs.labels["rock"].tolist() == ["sand", "", "2"] * 50
    assert np.isnan(plugs.place).all() and np.isfinite(plugs.smoothed).all() == depths


def test_a_core_sheet_gives_zones_where_there_are_no_tops(field):
    pd.read_csv(field / "A.csv").assign(Zone=["X"] * 15 + ["Y"] * 25).to_csv(field / "zoned.csv", index=False)
    path = study(field, "sheet.toml", "", "shift_m = 2")
    path.write_text(path.read_text().replace("A.csv", "zoned.csv"))
    assert plugs_of(path).labels["zone"].tolist() == ["X"] * 15 + ["Y"] * 25 + [""] * 40


@pytest.mark.parametrize(
    ("column", "message"), [("FACIES", "150 categories of facies"), ("ZONE", "150 zones")]
)
def test_too_many_categories_are_refused(plug_table, column, message):
    with pytest.raises(InputError, match=message):
        bp.fit(plug_table.assign(**{column: np.arange(150)}), inputs=["GR", column])


def test_excluded_plugs_are_dropped_with_their_reason(field):
    entries = 'shift_m = 1.5\nexclude = [1010, [1020, 1022.5], { depth = 1030, target = "permeability" }]'
    found, plugs = training_data(study(field, "exclude.toml", a=entries), Options.of())
    assert set(range(1, 41)) - set(plugs["permeability"].value[:35]) == {1, 11, 12, 13, 21}
    assert_allclose(plugs["porosity"].core_depth[:36], plugs["porosity"].depth[:36] - 1.5)
    account = found.account("porosity", ["RHOB"]).set_index(["well", "reason"]).rows
    assert account["A"].to_dict() == {"used": 36, "excluded in the study file": 4}


@pytest.mark.parametrize(
    ("entry", "message"),
    [("1010.4", "no plug at 1010.4. The nearest is at 1010."), ("[1022, 1020]", "smaller number first")],
)
def test_an_exclusion_of_nothing_is_refused(field, entry, message):
    with pytest.raises(InputError, match=message):
        inspect(study(field, "exclude.toml", a=f"exclude = [{entry}]"))
