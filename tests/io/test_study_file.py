import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_allclose

from bayes_petro.errors import InputError
from bayes_petro.io.load import load_study
from bayes_petro.io.tops_file import TopsFile

CORE = "Depth (m),Porosity (%),Kair (mD)\n101.2,20,5\n110.4,10,2\n"


def plugs_of(path, target="permeability"):
    return load_study(path).plugs(target, ("GR",))


def test_a_workbook_as_a_lab_writes_it(study, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Conventional core analysis"])
    sheet = book.create_sheet("Results")
    for row in (
        ["Well:", "W", None, "Elevation:", 25],
        [],
        ["Core", "Depth", None, "Permeability", None, None, "Porosity"],
        ["no.", "From", "To", "Vertical", "Klinkenberg", "Air", "Helium"],
        [None, "m", "m", "mD", "mD", "mD", "%"],
        [1, 101, 101.4, 1, 4, 5, 20],
        [None, 102, 102.4, "  ", "NMP ", "NMP ", 15],
        [None, 103, 103.4, None, "<.01", "< 0.01", "2,5"],
        [None, 103, 103.4, None, "oneway", "oneway", 3],
        ["Average", None, None, 1, 4, 5, 12],
    ):
        sheet.append(row)
    book.save(tmp_path / "core.xlsx")
    path = study(None, core_name="core.xlsx")
    plugs = plugs_of(path)
    assert_allclose(plugs.logs[:, 0], [101.2, 103.2])
    assert (list(plugs.value), list(plugs.censored)) == ([5, 0.01], [False, True])
    assert_allclose(plugs_of(path, "porosity").value, [0.2, 0.15, 0.025, 0.03])
    assert load_study(path).wells[0].core.basis == {"porosity": "helium", "permeability": "gas"}


def test_headers_in_another_language(study):
    keys = (
        'columns = { depth = "diepte", porosity = "Poriën (%)", permeability = "Doorl." }\nunits = { '
        'permeability = "D" }\nnull = [-1, "n.b."]'
    )
    plugs = plugs_of(study("Diepte (m);Poriën (%);Doorl.\n101,2;20,5;0,5\n102;n.b.;-1\n", keys))
    assert_allclose([plugs.depth[0], plugs.value[0], len(plugs)], [101.2, 500, 1])


def test_shift_range_and_stress(study):
    keys = (
        "shift_m = -0.5\ndepth_range_m = [100, 105]\nstress = { porosity = 0.9, permeability = 0.5, "
        "permeability_exponent = 2 }"
    )
    path = study(CORE, keys)
    assert_allclose(plugs_of(path).logs, [[100.7]])
    assert_allclose([*plugs_of(path).value, *plugs_of(path, "porosity").value], [12.5, 0.18])
    assert "outside the study file's depth range" in set(load_study(path).account("porosity", ("GR",)).reason)


def test_a_core_depth_without_a_unit_takes_the_only_one_that_fits(study):
    assert_allclose(plugs_of(study("Depth,Perm\n350,5\n360,6\n")).depth, [106.68, 109.728])


def test_an_interval_in_one_cell_is_placed_at_its_middle(study):
    path = study("Depth (m),Perm (mD)\n101.0 - 101.5,5\n102-03,6\n109.5-10.5,7\n112,8\n")
    assert_allclose(plugs_of(path).depth, [101.25, 102.5, 110, 112])


def test_a_log_depth_column_is_preferred_and_not_matched_again(study):
    (well,) = load_study(study("Core depth (m),Log depth (m),Por\n101,102,20\n")).wells
    assert (list(well.core.depth), well.core.shifts) == ([102], ())


def test_wells_share_a_basis_where_they_can_and_a_mix_is_announced(study, write):
    write("other.csv", "Depth (m),Kl hor (mD)\n105,7\n")
    other = '[[well]]\nname = "X"\nlogs = "w.las"\ncore = "other.csv"'
    both = load_study(study("Depth (m),Kg hor (mD),Kl hor (mD)\n101,5,4\n", other))
    assert list(both.plugs("permeability", ("GR",)).value) == [4, 7]
    mixed = load_study(study("Depth (m),Kg hor (mD)\n101,5\n", other))
    assert any(note.level == "warning" and "not on one stated basis" in note.text for note in mixed.notes)


def test_one_core_file_serves_several_wells(study):
    path = study(
        "Well,Depth (m),Perm (mD)\nw,101,5\nX-ray,102,6\n",
        '[[well]]\nname = "X"\nalias = "X-ray"\nlogs = "w.las"\ncore = "core.csv"',
    )
    plugs = plugs_of(path)
    assert (list(plugs.well), list(plugs.value)) == (["W", "X"], [5, 6])


def test_corrections_to_logs(las, write):
    depth = np.arange(100, 300, 0.5)
    sand = depth % 10 < 3
    rows = zip(depth, depth, np.where(depth == 150, 12, 8.6), 0.1 * depth - 50 * sand, strict=True)
    las(
        "\n".join("{} {} 2.3 {} {}".format(*row) for row in rows),
        ("DEPT.M", "GR.", "RHOB.", "CALI.IN", "SP.MV"),
    )
    keys = "bad_hole = { washout_in = 1.5, bit_size_in = 8.5 }\nnormalise_gr = [20, 120]\nsp_baseline_m = 20"
    (well,) = load_study(write("s.toml", f'{keys}\n[[well]]\nname = "W"\nlogs = "w.las"')).wells
    assert list(depth[np.isnan(well.curves["RHOB"].values)]) == [150]
    assert_allclose(np.percentile(well.curves["GR"].values, [5, 95]), [20, 120])
    assert_allclose(well.curves["SP"].values, -50 * sand, atol=1.2)


@pytest.mark.parametrize(
    ("core", "keys", "message"),
    [
        (CORE, "colums = {}", 'well number 1: "colums" is not a key here. The nearest is "columns"'),
        (CORE, 'columns = { porosty = "x" }', 'The nearest is "porosity"'),
        (CORE, 'columns = { porosity = "PHI" }', 'has no column "PHI"'),
        (CORE, 'curves = { RT = "ILD" }', 'has no column "ILD"'),
        (CORE, 'units = { depth = "mD" }', "not a unit of depth"),
        (CORE, "shift_m = { 9 = 1.0 }", 'core run "9"'),
        (CORE, "shift_m = nan", "finite"),
        (CORE, 'tops = "none.csv"', "Paths are relative"),
        (CORE, '[[well]]\nname = "X"', "well number 2 logs: this key is required"),
        (CORE, '[[well]]\nname = "w"\nlogs = "w.las"', "same name"),
        (CORE, "match = yes", "not valid TOML"),
        (CORE.replace("(m)", "(ft)"), "", "lies outside the logs"),
        (CORE.replace(",5", ",5..1"), "", 'line 2: "5..1"'),
        ("Depth (m),Sw\n101,20\n", "", "no porosity or permeability column"),
    ],
)
def test_mistakes_name_the_place_and_the_remedy(study, core, keys, message):
    with pytest.raises(InputError, match=message):
        load_study(study(core, keys))


def test_a_later_format_is_refused(write):
    with pytest.raises(InputError, match="Upgrade"):
        load_study(write("s.toml", "format = 2\nnew_key = 1"))


def test_bad_hole_says_where_it_could_not_check(las, write):
    las("1 2.3 8.6\n2 2.3 -999.25\n3 2.3 -999.25\n4 -999.25 -999.25", ("DEPT.M", "RHOB.G/CC", "CALI.IN"))
    keys = 'bad_hole = { washout_in = 1, bit_size_in = 8.5 }\n[[well]]\nname = "W"\nlogs = "w.las"'
    (warning,) = (note.text for note in load_study(write("s.toml", keys)).notes if note.level == "warning")
    assert "could not check 2 of 3 depths, between 2.0 and 3.0 m, where CALI is missing" in warning


def test_an_alias_finds_the_well_in_any_tops_file(study, write):
    (well,) = load_study(study(CORE, 'alias = "Oak-7"')).wells
    tops = TopsFile.given(write("t.csv", "WELL,ZONE,TOP (m)\nOak-7,Sand,101\nElm-2,Silt,90\n"), None, None)
    assert [top.zone for top in tops.of(well, [])] == ["Sand"]
