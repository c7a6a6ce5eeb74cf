import pytest

import bayes_petro as bp
from bayes_petro.report.comparison.findings import held_out_how
from bayes_petro.report.diagnosis.verdict import model_cautions
from bayes_petro.report.wording import one_of_each_kind

QUICK = {"kernels": "exp", "starts": 1, "jobs": 1}


def test_a_model_replaces_a_model_but_no_other_file(plug_table, tmp_path):
    (tmp_path / "core.csv").write_text("mine")
    with pytest.raises(bp.InputError, match="is not a model"):
        bp.fit(plug_table, out=tmp_path / "core.csv", **QUICK)
    assert (tmp_path / "core.csv").read_text() == "mine"
    for target in ("porosity", "permeability"):
        bp.fit(plug_table[:20], targets=target, out=tmp_path / "model", **QUICK)
    assert list(bp.load_model(tmp_path / "model").fits) == ["permeability"]


@pytest.mark.parametrize("run", [bp.fit, bp.compare])
def test_out_below_a_file_is_refused(run, plug_table, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(bp.InputError, match="is a file, where --out needs a folder"):
        run(plug_table, out=tmp_path / "file" / "a" / "b", **QUICK)


def test_the_test_is_described_as_it_was_run(plug_table):
    table = plug_table[:52].copy()
    table.loc[50:, "PERMEABILITY (mD)"] = None
    assert held_out_how(bp.compare(table, baselines=False, **QUICK)) == (
        "for porosity, only B of 2 wells held out; "
        "for permeability, one well (A), with each depth block of 5 held out in turn"
    )


@pytest.mark.parametrize("paper", [True, False])
def test_zones_warn_of_a_model_that_is_unfit_for_them(paper, plug_table, tmp_path):
    (tmp_path / "tops.csv").write_text("ZONE,TOP (m)\nUpper,2000\n")
    model = bp.fit(plug_table[:50], paper=paper, **QUICK)
    notes = " ".join(map(str, bp.zones(model, plug_table[:50], tmp_path / "tops.csv").notes))
    assert ("too narrow" in notes, "permeability in mD" in notes) == (paper, paper)


def test_a_warning_for_many_wells_is_given_once_and_names_them():
    warnings = [f"{well}: {n} values in {well.lower()}.las are odd." for n, well in enumerate(["Ash", "Elm"])]
    apart = ["Oak: RT10 is empty.", "Oak: RT90 is empty.", "No well has DT."]
    first = f"{warnings[0]} (The same kind of warning, with its own figures, applies to Elm.)"
    assert one_of_each_kind(warnings + apart) == [first, *apart]


def test_a_target_with_too_few_plugs_is_left_out_unless_it_is_named(plug_table):
    table = plug_table.copy()
    table.loc[5:, "PERMEABILITY (mD)"] = None
    model = bp.fit(table, **QUICK)
    assert list(model.fits) == ["porosity"]
    assert "Permeability is left out" in " ".join(model_cautions(model))
    with pytest.raises(bp.InputError, match="Only 5 plugs"):
        bp.fit(table, targets="porosity,permeability", **QUICK)


def test_a_target_that_only_the_test_well_has_does_not_lose_the_other(plug_table):
    table = plug_table.copy()
    table.loc[50:, "PERMEABILITY (mD)"] = None
    comparison = bp.compare(table, test="A", baselines=False, **QUICK)
    assert list(comparison.targets) == ["porosity"]
    assert "Permeability is not scored" in comparison.warnings[0]
    with pytest.raises(bp.InputError, match="leaves 0 plugs"):
        bp.compare(table, test="A", targets="permeability", **QUICK)
