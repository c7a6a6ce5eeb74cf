import numpy as np
import pytest

from bayes_petro.errors import InputError
from bayes_petro.wells.merge import merge_logs
from bayes_petro.wells.neutron import for_model, on_one_matrix, with_matrix
from bayes_petro.wells.well import Curve, Well

READS = {"limestone": 0.2, "sandstone": 0.24, "dolomite": 0.15, "": 0.22}


def well_on(matrix, top=0.0):
    depth = top + np.arange(3.0)
    curve = Curve(np.full(3, READS[matrix]), "v/v", "NPHI", matrix=matrix)
    return Well(f"W{top:g}", depth, depth, "m", {"NPHI": curve}, origin=f"{matrix}.las")


@pytest.mark.parametrize(
    ("matrices", "values", "unit", "warnings"),
    [
        (("sandstone", "limestone"), (0.2, 0.2), "v/v limestone", 1),
        (("sandstone", "sandstone"), (0.24, 0.24), "v/v sandstone", 0),
        (("", "sandstone"), (0.22, 0.24), "v/v sandstone", 1),
        (("", "limestone"), (0.22, 0.2), "v/v limestone", 0),
        (("", ""), (0.22, 0.22), "v/v", 0),
    ],
)
def test_training_wells_come_to_one_scale(matrices, values, unit, warnings):
    notes = []
    wells = on_one_matrix([well_on(matrix) for matrix in matrices], notes)
    assert [well.curves["NPHI"].values[0] for well in wells] == pytest.approx(values)
    assert (with_matrix("v/v", wells, "NPHI"), len(notes)) == (unit, warnings)


@pytest.mark.parametrize(
    ("unit", "matrix", "value", "warnings"),
    [
        ("v/v sandstone", "limestone", 0.24, 1),
        ("v/v limestone", "sandstone", 0.2, 1),
        ("v/v dolomite", "dolomite", 0.15, 0),
        ("v/v sandstone", "", 0.22, 1),
        ("v/v", "sandstone", 0.24, 1),  # a model that does not say may well have been trained on this scale
        ("v/v", "limestone", 0.2, 0),
    ],
)
def test_a_well_is_brought_to_the_model_s_scale(unit, matrix, value, warnings):
    notes = []
    well, units = for_model(well_on(matrix), ["NPHI"], [unit], notes)
    assert (well.curves["NPHI"].values[0], units, len(notes)) == (pytest.approx(value), ["v/v"], warnings)


def test_dolomite_is_never_converted_or_pooled():
    with pytest.raises(InputError, match="different scales"):
        with_matrix("v/v", on_one_matrix([well_on("dolomite"), well_on("limestone")], []), "NPHI")
    with pytest.raises(InputError, match="Export it on the limestone scale"):
        for_model(well_on("dolomite"), ["NPHI"], ["v/v limestone"], [])


@pytest.mark.parametrize(("matrix", "lower"), [("limestone", 0.24), ("dolomite", np.nan)])
def test_files_of_one_well_are_spliced_on_the_first_one_s_scale(matrix, lower):
    notes = []
    curve = merge_logs([well_on("sandstone"), well_on(matrix, top=3)], notes).curves["NPHI"]
    np.testing.assert_allclose(curve.values, [0.24] * 3 + [lower] * 3)
    assert (curve.matrix, notes[0].level) == ("sandstone", "warning")
