import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from bayes_petro.errors import InputError
from bayes_petro.io.load import load_wells

NAN = np.nan


@pytest.fixture
def well_of(las):
    """The well with these curves, each a value or ten."""

    def well_of(curves, **options):
        table = np.column_stack(np.broadcast_arrays(np.arange(10), *curves.values()))
        data = "\n".join(" ".join(map(str, row)) for row in np.nan_to_num(table, nan=-999.25))
        return load_wells(las(data, ("DEPT.M", *curves), **options)).wells[0]

    return well_of


def between(first, stop, value):
    return np.where((np.arange(10) >= first) & (np.arange(10) < stop), value, NAN)


@pytest.mark.parametrize(
    ("name", "impostor", "true"),
    [
        ("RT", "RT.M/H", "P40H_RT.OHMM"),
        ("RT", "XYZ_RT.FURLONGS", "ILD_EDIT.OHMM"),
        ("RT", "RES.OHMM : Mud resistivity", "ILD_EDIT.OHMM"),
        ("DT", "DT.DEGF", "HAC.US/F"),
        ("DT", "DT.US/F : Shear slowness", "DTCO_FINAL.US/F"),
        ("NPHI", "NPHI.CPS", "TNPH.PU"),
        ("GR", "GR.MV", "GAMN.GAPI"),
        ("SP", "SP.PSI", "SSP.MV"),
    ],
)
def test_a_curve_of_another_quantity_is_never_the_log(well_of, name, impostor, true):
    assert well_of({impostor: 60, true: 70}).curve(name).source == true.split(".")[0]
    with pytest.raises(InputError, match=name):
        well_of({impostor: 60}).curve(name)


def test_an_impostor_does_not_stand_in_for_a_log_that_is_left_out(well_of):
    with pytest.raises(InputError, match="do not settle it"):
        well_of({"DT.US/F : Shear": 200, "DTCO.": 170}).curve("DT")


def test_an_unknown_unit_passes_only_if_the_values_or_the_user_settle_it(well_of, write):
    well = well_of({"RHOB.GRAMMES": 2.3, "ILD.KOHMM": 5})
    assert well.curves["RHOB"].values[0] == 2.3
    with pytest.raises(InputError, match="KOHMM"):
        well.curve("RT")
    study = write("s.toml", '[[well]]\nname = "W"\nlogs = "w.las"\nunits = { RT = "ohm.m" }')
    assert load_wells(study).wells[0].curves["RT"].values[0] == 5


def test_a_remark_in_a_table_s_header_is_no_unit(write):
    table = "MD (m),GR (corrected),Resistivity (deep),NPHI (sandstone)\n1,40,5,0.2\n2,50,6,0.3\n"
    (well,) = load_wells(write("a.csv", table)).wells
    assert_array_equal(well.log_matrix(["GR", "RT", "NPHI"])[0], [40, 5, 0.2])
    assert well.curves["NPHI"].matrix == "sandstone"


@pytest.mark.parametrize(
    ("name", "curves", "expected"),
    [
        ("RT", {"ILD.OHMM": between(0, 7, 1), "LLD.OHMM": between(7, 10, 2)}, [1] * 7 + [2] * 3),
        ("RT", {"LLD.OHMM": between(0, 9, 1), "ILD.OHMM": between(5, 10, 2)}, [1] * 9 + [2]),
        ("DT", {"DT.US/F": between(0, 7, 80), "AC.US/M": between(7, 10, 250)}, [80] * 7 + [76.2] * 3),
        ("NPHI", {"NPLS.PU": between(6, 10, 20), "NPSS.PU": between(0, 6, 24)}, [0.2] * 10),
        # What an edit took out stays out, and scales that cannot be joined are not.
        ("GR", {"GR.API": between(2, 10, 40), "GR_RAW.API": 50}, between(2, 10, 40)),
        ("GR", {"GR.CPS": between(0, 6, 9), "GRC.API": between(6, 10, 50)}, between(6, 10, 50)),
        ("SP", {"SP.MV": between(0, 6, 9), "SSP.MV": between(6, 10, 50)}, between(6, 10, 50)),
        ("NPHI", {"NPLS.PU": between(6, 10, 20), "NPDL.PU": between(0, 6, 14)}, between(6, 10, 0.2)),
    ],
)
def test_rivals_are_chosen_by_where_the_other_logs_are_and_spliced(well_of, name, curves, expected):
    assert_allclose(well_of(curves | {"RHOB.G/CC": between(6, 10, 2.3)}).curves[name].values, expected)


ZONED = """NMAT_Depth[1].M 0,{0} : Neutron matrix depth interval
NMAT_Depth[2].M {0},99 : Neutron matrix depth interval
MATR. SAND : Matrix | NMAT_Depth[1]
MATR. LIME : Matrix | NMAT_Depth[2]"""


@pytest.mark.parametrize(
    ("curve", "parameters", "matrix"),
    [
        ("NPHI.V/V", "MDEN. 2.65 : Matrix density, sandstone", ""),
        ("NPHI.V/V : Neutron from SS and LS counts", "", ""),
        ("NPRS.V/V", "MATR. LIME : Neutron matrix", "sandstone"),
        ("NPHI_SS.V/V", "", "sandstone"),
        ("NPHI_DOL.V/V", "", "dolomite"),
        ("NPHI.SPU", "", "sandstone"),
        ("NPHI.PU-LS", "", "limestone"),
        ("CNC.V/V : Neutron porosity (sandstone)", "", "sandstone"),
        ("NPHI.V/V", "MATR. LIMESTONE : Rock matrix for neutron porosity corrections", "limestone"),
        ("NPHI.V/V", "MATR. 1.0000 : Neutron matrix (0=LIME,1=SAND,2=DOLO)", "sandstone"),
        ("NPHI.V/V", "CNM . Dolomite : Neutron lithology", "dolomite"),
        ("NPHI.V/V", ZONED.format(50), "sandstone"),
    ],
)
def test_the_neutron_s_matrix_is_recorded_and_its_values_are_left_alone(well_of, curve, parameters, matrix):
    value = 20 if "PU" in curve else 0.2
    found = well_of({curve: value}, well=f"WELL. W :\n~Parameter\n{parameters}").curves["NPHI"]
    assert (found.matrix, found.unit, found.values[0]) == (matrix, "v/v", 0.2)


def test_a_neutron_log_that_changes_scale_is_left_out(well_of):
    well = well_of({"NPHI.V/V": 0.2}, well="~Parameter\n" + ZONED.format(5))
    with pytest.raises(InputError, match="limestone and sandstone"):
        well.curve("NPHI")


def test_a_json_header_states_the_matrix(write):
    table = {"attributes": ["value", "unit", "description"], "objects": {"MATR": ["SAND", None, "Matrix"]}}
    curves = [{"name": "MD", "unit": "m"}, {"name": "NPHI", "unit": "v/v"}]
    log = {"header": {"PARAMETERS": table}, "curves": curves, "data": [[1, 0.2], [2, 0.2]]}
    assert load_wells(write("a.json", json.dumps([log]))).wells[0].curves["NPHI"].matrix == "sandstone"
