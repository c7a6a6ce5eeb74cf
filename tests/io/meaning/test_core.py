"""Synthetic files in the habits of other labs, languages and logging companies."""

import lasio
import numpy as np
import pytest
from numpy.testing import assert_allclose

import bayes_petro
from bayes_petro.errors import InputError
from bayes_petro.io.load import load_study, load_wells
from bayes_petro.io.writers.curves import write_curves
from bayes_petro.t2.bins import BinOptions, read_t2
from bayes_petro.t2.nmr_wells import join_nmr_files

TIMES = 0.5 * 2.0 ** np.arange(10)


@pytest.fixture
def core(study):
    return lambda text, keys="": load_study(study(text, f"match = false\n{keys}")).wells[0].core


@pytest.mark.parametrize(("header", "flat", "upright"), [("Sample", "1", "1V"), ("Orientation", "H", "Vert")])
def test_vertical_plugs_among_horizontal_ones_give_porosity_only(core, header, flat, upright):
    found = core(f"{header},Depth (m),Por (%),Kair (mD)\n{flat},101,12,30\n{upright},101.1,13,3\n")
    assert_allclose(found.values["porosity"], [0.12, 0.13])
    assert_allclose(found.values["permeability"], [30, np.nan])
    assert found.missing["permeability"][1] == "a vertical plug"


@pytest.mark.parametrize(
    "text",
    [
        "Depth (m),Por (%)\nWell: X,\n101,3\n102,4\nWell: W,\n103,12\n104,13\n",
        "Well:,W\nDepth (m),Por (%)\n103,12\n104,13\n\nWell:,X\nDepth (m),Por (%)\n101,3\n102,4\n",
        "Well: W,\nDepth (m),Por (%)\n103,12\nWell,cemented\nWell: W (continued),\n104,13\n",
        "Pozo,Depth (m),Por (%)\nX,101,3\nW,103,12\nW,104,13\n",
    ],
)
def test_another_wells_plugs_in_the_sheet_are_not_taken(core, text):
    assert_allclose(core(text).values["porosity"], [0.12, 0.13])


def test_semicolons_with_commas_in_every_header_and_number(core):
    text = "Глубина, м;Пористость, %;Проницаемость, мкм2\n101,5;12,1;0,5\n102,5;13,1;0,1\n"
    found = core(text, 'columns = { depth = "Глубина", porosity = "Пористость" }')
    assert_allclose([found.depth, found.values["permeability"]], [[101.5, 102.5], [506.625, 101.325]])


@pytest.mark.parametrize(
    ("header", "factor"),
    [("Permeability nD at 3000 psi", 1e-6), ("Perm_Darcy_air", 1e3), ("Perm [10^-15 m²]", 1.01325)],
)
def test_permeability_unit_anywhere_in_the_header(core, header, factor):
    assert_allclose(
        core(f"Depth (m),{header}\n101,3\n102,4\n").values["permeability"], [3 * factor, 4 * factor]
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Depth (m),Perm x10-3 mD\n101,3\n", "scale factor"),
        ("Depth (m),Perm (10-18 m2)\n101,3\n", "scale factor"),
        ("Depth (m),Permeability\n101,3e-14\n", "too small"),
        ("Depth (ft),Por (%)\n340' 6in,12\n341' 3in,13\n", "line 2.*not a number"),
    ],
)
def test_what_cannot_be_understood_is_named(core, text, cause):
    with pytest.raises(InputError, match=cause):
        core(text)


def test_gas_filled_porosity_is_not_porosity(core):
    assert_allclose(
        core("Depth (m),Gas Filled Porosity (%),Total Porosity (%)\n101,2,8\n").values["porosity"], [0.08]
    )


def test_a_well_with_few_plugs_is_read_in_the_unit_of_its_table(write):
    rows = "".join(f"{well},{40 + i},0.2{i}\n" for i, well in enumerate("AAAAAABB"))
    study = load_study(write("t.csv", f"WELL,GR,POROSITY (%)\n{rows}"))
    assert_allclose(study.well("B").core.values["porosity"], [0.26, 0.27])


def test_gamma_ray_as_a_dose_rate_is_not_called_api(las):
    assert load_wells(las("1 5\n2 6", ("DEPT.M", "GR.uR/h"))).wells[0].curves["GR"].unit == "uR/h"


def test_logs_to_predict_say_nothing_of_core(write, study):
    table = write("t.csv", "DEPTH (m),GR,PERMEABILITY\n1,40,0\n2,50,3\n")
    paired = study("Depth (m),Perm\n101,0\n102,3\n")
    for path in (table, paired):
        assert any("--detection-limit" in note.text for note in load_study(path).notes)
        assert not [note for note in load_wells(path).notes if note.level == "warning"]


@pytest.mark.parametrize(
    ("date", "written"),
    [("2019-03-04T12:30:00Z", "2019-03-04"), ("4-Mar-19 1:05 PM", "4-Mar-19"), ("13:12:1986", "13-12-1986")],
)
def test_a_written_date_needs_no_colon(las, tmp_path, date, written):
    (well,) = load_wells(las("1 40 2.3\n2 50 2.4")).wells
    well.identity["DATE"] = date
    write_curves(tmp_path / "out.las", well, [], {})
    assert lasio.read(tmp_path / "out.las").well["DATE"].value == written


def bins_table(write, names):
    return load_study(write("n.csv", f"Depth (m),{','.join(names)}\n1,{','.join('1' * 10)}\n")).wells[0]


def test_bin_times_with_exponents(write):
    assert_allclose(read_t2(bins_table(write, [f"{t:.2E} ms" for t in TIMES]), BinOptions()).times_ms, TIMES)


def test_bins_named_by_their_edges_are_all_kept_and_need_times(write):
    well = bins_table(write, [f"T2 {t:g}-{2 * t:g}ms" for t in TIMES])
    with pytest.raises(InputError, match="these 10 bins"):
        read_t2(well, BinOptions())
    assert read_t2(well, BinOptions(t2_range=(0.7, 362))).amplitudes.sum() == 10


def test_a_dlis_array_channel_is_a_t2_distribution_and_joins_its_namesake(tmp_path, las):
    from dliswriter import DLISFile

    amplitudes = np.arange(40.0).reshape(4, 10) / 2000
    file = DLISFile()
    logical = file.add_logical_file()
    logical.add_origin("ORIGIN", well_name="W-1")
    channels = (
        logical.add_channel("TDEP", data=100 + np.arange(4.0), units="m"),
        logical.add_channel("T2_DIST", data=amplitudes),
    )
    logical.add_frame("MAIN", channels=channels, index_type="BOREHOLE-DEPTH")
    file.write(tmp_path / "nmr.dlis", output_chunk_size=2**16)
    options = BinOptions(t2_range=(0.5, 256))
    logs = las("\n".join(f"{100 + i} {40 + i} 2.3" for i in range(4)))
    (well,) = join_nmr_files(load_study([logs, tmp_path / "nmr.dlis"]), options).wells
    assert well.name == "W-1"
    assert_allclose(read_t2(well, options).amplitudes, amplitudes)
    assert_allclose(well.curves["GR"].values, [40, 41, 42, 43])


def test_t2_functions_are_public():
    for name in ("fit_t2", "compare_t2", "predict_t2"):
        assert getattr(bayes_petro, name).__name__ == name
