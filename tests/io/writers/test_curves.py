import re
from dataclasses import replace

import lascheck
import lasio
import numpy as np
import pandas as pd
import pytest

from bayes_petro.errors import InputError
from bayes_petro.io.load import load_wells
from bayes_petro.io.writers.curves import OutputCurve, write_curves
from bayes_petro.wells.units import METRES
from bayes_petro.wells.well import Well

VALUES = np.array([3.123456e-6, 2.5e-9, np.nan, 0.0, -0.123456789, 45678.9, 3e12, np.inf])
EXPECTED = np.where(np.isfinite(VALUES), VALUES, np.nan)
REGULAR = 1000 + 0.5 * np.arange(8)


def well_on(depth, unit="m", name="15/9-19 A", **identity):
    return Well(name, depth * METRES[unit], depth, unit, {}, identity, origin="a.las")


def written(path, well, provenance=None):
    write_curves(path, well, [OutputCurve("PERM", VALUES, "mD", "Permeability")], provenance or {})
    return path


@pytest.mark.parametrize("depth", [REGULAR, REGULAR[::-1]])
def test_las_conforms_and_keeps_digits_units_and_identity(tmp_path, depth):
    path = written(tmp_path / "a.LAS", well_on(depth, "ft", UWI="NO-1", FLD="Volve"), {"Model": "m.nc"})
    assert lascheck.read(str(path)).get_non_conformities() == []
    las = lasio.read(path)
    np.testing.assert_array_equal(las.index, depth)
    np.testing.assert_allclose(las["PERM"], EXPECTED, rtol=5e-6)
    assert [(c.mnemonic, c.unit, c.descr) for c in las.curves] == [
        ("DEPT", "FT", "Depth"),
        ("PERM", "mD", "Permeability"),
    ]
    header = [las.well[key].value for key in ("WELL", "UWI", "FLD", "STEP")]
    assert header == ["15/9-19 A", "NO-1", "Volve", depth[1] - depth[0]]
    assert las.other == "Model: m.nc"
    assert "e" not in path.read_text().split("~ASCII")[1]


def test_irregular_depths_have_step_zero(tmp_path):
    depth = np.array([1, 2, 3, 3.25, 7, 8, 9, 10.123456])
    las = lasio.read(written(tmp_path / "a.las", well_on(depth)))
    assert las.well["STEP"].value == 0
    np.testing.assert_array_equal(las.index, depth)


@pytest.mark.parametrize(("unit", "las_unit", "factor"), [("mm", "M", 1000), ("0.1 in", "FT", 120)])
def test_las_converts_units_that_it_does_not_allow_and_csv_keeps_them(tmp_path, unit, las_unit, factor):
    well = well_on(REGULAR * factor, unit)
    path = written(tmp_path / "a.las", well)
    assert lascheck.read(str(path)).get_non_conformities() == []
    las = lasio.read(path)
    assert las.curves[0].unit == las_unit
    np.testing.assert_array_equal(las.index, REGULAR)
    table = pd.read_csv(written(tmp_path / "a.csv", well))
    np.testing.assert_array_equal(table["DEPT"], REGULAR * factor)
    np.testing.assert_allclose(table["PERM"], EXPECTED, rtol=5e-6)


def test_users_text_stays_on_its_line(tmp_path):
    text = "A: 1\n~ASCII\r\n1 2\u2028NULL. 0 :"
    path = tmp_path / "a.las"
    curve = OutputCurve("~K. x:", VALUES, "m D:", text)
    write_curves(path, well_on(REGULAR, name=text, FLD=text), [curve], {"~A": text})
    assert lascheck.read(str(path)).get_non_conformities() == []
    las = lasio.read(path)
    assert las.well["WELL"].value == las.curves[1].descr == "A; 1 ~ASCII 1 2 NULL. 0 ;"
    np.testing.assert_allclose(las.data[:, 1], EXPECTED, rtol=5e-6)


def test_rows_past_one_block_are_all_written(tmp_path):
    depth = np.round(0.1524 * np.arange(40_000), 4)
    write_curves(tmp_path / "a.las", well_on(depth), [OutputCurve("FLAG", np.arange(40_000) % 3)], {})
    las = lasio.read(tmp_path / "a.las")
    np.testing.assert_array_equal(las.data, np.column_stack([depth, np.arange(40_000) % 3]))
    assert las.well["STEP"].value == 0.1524


@pytest.mark.parametrize(
    ("name", "depth", "message"), [("a.txt", REGULAR, ".las or .csv"), ("a.las", REGULAR * np.nan, "depth")]
)
def test_refusals_leave_no_file(tmp_path, name, depth, message):
    with pytest.raises(InputError, match=message):
        written(tmp_path / name, well_on(depth))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("name", "plain"), [("Brønn 12-Å", "Bronn 12-A"), ("7-Дубовая", "7-Dubovaya")])
def test_las_is_ascii_and_keeps_the_input_s_identity_under_another_label(las, tmp_path, name, plain):
    items = (
        f"WELL. {name} : Well\nUWI. 0012 :\nLATI.DEG 58.4 : Latitude\n~P\nEKB.M 25.5 : Kelly\nBHT.DEGC 90 :"
    )
    (well,) = load_wells(las("\n".join(f"{depth} 40 2.3" for depth in REGULAR), well=items)).wells
    path = written(tmp_path / "a.las", replace(well, name="Nord"), {"Inputs": "DT (µs/ft)"})
    assert re.fullmatch(rb"([ -~]*\r\n)+", path.read_bytes())
    assert lascheck.read(str(path)).get_non_conformities() == []
    found = lasio.read(path)
    assert (found.well["WELL"].value, found.well["UWI"].value) == (plain, "0012")
    position = (found.well["LATI"], *found.params)
    assert [(item.mnemonic, item.unit, item.value) for item in position] == [
        ("LATI", "DEG", 58.4),
        ("EKB", "M", 25.5),
    ]
    assert found.other == "Inputs: DT (us/ft)\nName in this run: Nord"
