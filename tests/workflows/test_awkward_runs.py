import pytest

import bayes_petro as bp
from bayes_petro.report.findings import held_out_how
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
    assert one_of_each_kind(warnings + apart) == [f"{warnings[0]} (Likewise for Elm.)", *apart]
