import pytest

import bayes_petro as bp
from bayes_petro.report.diagnosis.verdict import model_cautions

QUICK = {"kernels": "exp", "starts": 1, "jobs": 1}


def test_a_model_replaces_a_model_but_no_other_file(plug_table, tmp_path):
    (tmp_path / "core.csv").write_text("mine")
    with pytest.raises(bp.InputError, match="not on record"):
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


def test_a_target_with_too_few_plugs_is_left_out_unless_it_is_named(plug_table):
    table = plug_table.copy()
    table.loc[5:, "PERMEABILITY (mD)"] = None
    model = bp.fit(table, **QUICK)
    assert list(model.fits) == ["porosity"]
    assert "Permeability is left out" in " ".join(model_cautions(model))
    with pytest.raises(bp.InputError, match="Only 5 plugs"):
        bp.fit(table, targets="porosity,permeability", **QUICK)
