import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from bayes_petro.errors import InputError
from bayes_petro.io.formats import read as formats
from bayes_petro.io.load import load_study, load_wells, log_files, study_from_frame

HEADER = "WELL,DEPTH (m),GR,RHOB,POROSITY (%),PERMEABILITY (mD)\n"
ROWS = "A,1000.5,40,2.35,20.5,1200\nA,1000,50,2.4,15,3.5\nB,2000,60,2.5,10,0.25\n"
CLEAN = HEADER + ROWS
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
SAME_TABLE = {
    "clean": CLEAN,
    "decimal commas": EUROPEAN,
    "grouped thousands": EUROPEAN.replace("1200", "1.200").replace("1000,5", "1.000,5"),
    "quoted thousands": CLEAN.replace("1200", '"1,200"'),
    "tabs and CRLF": CLEAN.replace(",", "\t").replace("\n", "\r\n"),
    "spaces": CLEAN.replace(",", "   "),
    "title, blanks and totals": (
        f"Field study, 2020\n\n{HEADER}\n{ROWS},,,,,\nAverage,,50,2.4,15,401\nBy the lab\n"
    ),
    "repeated header": CLEAN.replace("B,2000", HEADER + "B,2000"),
    "unit row": "well,md,gr,den,por,perm\n,m,API,g/cc,%,mD\n" + ROWS,
    "dashes for units": HEADER + ",m,-,-,-,-\n" + ROWS,
    "units as suffixes": "Well Name,Depth_m,Gamma Ray,RHOB_g_cc,CorePorosity_pct,Kair_mD\n" + ROWS,
    "units in cells": HEADER.replace(" (m)", "")
    + "A,1000.5 m,40,2.35,20.5%,1200\nA,1000 m,50,2.4,15%,3.5\nB,2000 m,60,2.5,10%,0.25\n",
    "merged well cells": CLEAN.replace("A,1000,", ",1000,"),
    "another spelling of a well": CLEAN.replace("A,1000,", "a ,1000,"),
    "other units": (
        "WELL,DEPTH [mm],GR,RHOB [kg/m³],PHI,K (D)\nA,1000500,40,2350,.205,1.2\nA,1e6,50,2400,.15,.0035\n"
        "B,2e6,60,2500,.1,.00025\n"
    ),
}


def assert_clean(study):
    assert study.default_inputs() == ("GR", "RHOB")
    plugs = study.plugs("permeability", ("GR", "RHOB"))
    assert list(plugs.well) == ["A", "A", "B"]
    assert_allclose(plugs.depth, [1000, 1000.5, 2000])
    assert_allclose(plugs.logs, [[50, 2.4], [40, 2.35], [60, 2.5]])
    assert_allclose(plugs.value, [3.5, 1200, 0.25])
    assert_allclose(study.plugs("porosity", ("GR",)).value, [0.15, 0.205, 0.1])


@pytest.mark.parametrize("form", SAME_TABLE)
def test_a_table_reads_the_same_however_it_was_saved(write, form):
    assert_clean(load_study(write("t.csv", SAME_TABLE[form])))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(write, encoding):
    path = write("t.csv", "WELL,DT (µs/m),POROSITY\nÅsgard,300,0.2\nÅsgard,250,0.1\n", encoding)
    (well,) = load_study(path).wells
    assert well.name == "Åsgard"
    assert_allclose(well.curves["DT"].values, [91.44, 76.2])


def test_workbook_parquet_and_frame(write, tmp_path):
    frame = pd.read_csv(write("t.csv", CLEAN))
    frame.to_excel(tmp_path / "t.xlsx", index=False, startrow=2, startcol=1)
    frame.to_parquet(tmp_path / "t.parquet")
    with pd.ExcelWriter(tmp_path / "by_sheet.xlsx") as book:
        for name, rows in frame.groupby("WELL"):
            rows.drop(columns="WELL").to_excel(book, sheet_name=name, index=False)
    for name in ("t.xlsx", "t.parquet", "by_sheet.xlsx"):
        assert_clean(load_study(tmp_path / name))
    assert_clean(study_from_frame(frame.set_index("WELL")))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace(",50,", ",5O,"), 'line 3: "5O" under "GR" is not a number'),
        (CLEAN.replace(",15,", ",high,"), 'line 3: "high" under "POROSITY'),
        (CLEAN.replace("2.4,", "2,4,"), "line 3: 7 cells under a header of 6"),
        (CLEAN.replace("A,1000.5", ",1000.5"), "line 2: .* belongs to no well"),
        (CLEAN.replace("(mD)", "(furlongs)"), "no core permeability|furlongs"),
        ("GR;PERMEABILITY\n40;1,200\n50;3\n", "decimal mark or a thousands separator"),
        (HEADER + "A,1,40,2.3,20,1\nA,2,40,2.4,21,2\nA,3,40,2.5,22,3\n", "GR is constant"),
        (CLEAN.replace("PERMEABILITY", "KLOGH"), "no core permeability"),
        (CLEAN.replace("GR,", "X,"), "has no curve GR. Its curves are: RHOB, X"),
        (HEADER, "no rows"),
        (ROWS, "no header row"),
        ("", "is empty"),
    ],
)
def test_bad_tables_name_the_cause(write, text, message):
    with pytest.raises(InputError, match=message):
        load_study(write("t.csv", text)).plugs("permeability", ("GR",))


def test_well_names_stay_as_written(write):
    study = load_study(write("t.csv", "WELL,GR,POR\n007,1,.1\nNA,2,.2\n1.10,3,.3\n1-12,4,.1\n11-2,4,.1\n"))
    assert [well.name for well in study.wells] == ["007", "NA", "1.10", "1-12", "11-2"]
    assert study.resolve_well("11_2") == "11-2"
    with pytest.raises(InputError, match="The wells are: 007, NA"):
        study.resolve_well("112")


def test_a_well_called_max_is_not_a_summary_row_and_bin_names_survive(write):
    (well,) = load_study(write("t.csv", "WELL,T2 (16 ms),T2[2] (pu),POR\nMax,1,2,.1\nMax,2,3,.2\n")).wells
    assert (well.name, list(well.curves)) == ("Max", ["T2 (16 ms)", "T2[2]"])


def test_any_numeric_column_is_an_input_but_core_is_not(write):
    study = load_study(
        write("t.csv", "AC,Attr 1,PHIE,Grain density,POR,Kh,Kv\n80,1,.1,2.6,.1,5,1\n90,2,.2,2.7,.2,6,2\n")
    )
    assert study.default_inputs() == ("DT",)
    assert study.resolve_inputs(["dtc", "attr_1", "phie"]) == ("DT", "Attr 1", "PHIE")
    assert np.isnan(study.plugs("porosity", ("DT",)).depth).all()
    for name in ("porosity", "por", "Kv", "grain density"):
        with pytest.raises(InputError, match="measured on core"):
            study.resolve_inputs([name])


def test_every_row_is_accounted_for(write):
    rows = [
        "1,40,5",
        "1,40,5",
        "2,-999.25,5",
        "3,9000,5",
        "4,41,NMP",
        "5,42,",
        ",43,5",
        "6,44,-3",
        "7,45,<0.01",
    ]
    study = load_study(write("t.csv", "\n".join(["DEPTH (m),GR,PERM (mD)", *rows])))
    assert dict(study.account("permeability", ("GR",))[["reason", "rows"]].to_numpy()) == {
        "used": 2,
        "a copy of an earlier row": 1,
        "GR missing, impossible or faulty": 2,
        'permeability given as "NMP"': 1,
        "no porosity or permeability on the row": 1,
        "no depth": 1,
        "impossible permeability": 1,
    }


def test_detection_limits(write):
    path = write("t.csv", "GR,PERM (mD)\n1,<.01\n2,0\n3,0.005\n4,0.1\n5,7\n")
    plugs = load_study(path).plugs("permeability", ("GR",))
    assert_allclose(plugs.value, [0.01, 0.005, 0.005, 0.1, 7])
    assert list(plugs.censored) == [True, True, False, False, False]
    plugs = load_study(path, detection_limit=0.1).plugs("permeability", ("GR",))
    assert_allclose(plugs.value, [0.1, 0.1, 0.1, 0.1, 7])
    assert list(plugs.censored) == [True, True, True, True, False]


def test_a_pile_at_the_minimum_is_pointed_out_but_not_censored():
    study = study_from_frame(pd.DataFrame({"GR": range(12), "PERM (mD)": [0.01] * 6 + [1, 2, 3, 4, 5, 6]}))
    assert any("6 permeabilities equal the minimum" in note.text for note in study.notes)
    assert not study.plugs("permeability", ("GR",)).censored.any()


def test_values_overrule_a_unit_that_they_contradict():
    frame = pd.DataFrame({"DT (us/m)": np.linspace(60, 110, 8), "POR (v/v)": np.linspace(0.5, 25, 8)})
    study = study_from_frame(frame)
    plugs = study.plugs("porosity", ("DT",))
    assert_allclose(plugs.logs[:, 0], frame.iloc[:, 0])
    assert_allclose(plugs.value, frame.iloc[:, 1] / 100)
    assert sum("is declared as" in note.text and note.level == "warning" for note in study.notes) == 2


def test_a_unit_that_values_do_not_settle_is_asked_for(write):
    study = study_from_frame(pd.DataFrame({"DT": [160, 170, 180], "POR": [0.1, 0.2, 0.3]}))
    with pytest.raises(InputError, match="us/ft, us/m in the header"):
        study.resolve_inputs(["DT"])
    with pytest.raises(InputError, match=r'Head it "DEPTH \(m\)"'):
        load_wells(write("t.csv", "DEPTH,GR\n1,40\n1.5,50\n"))


def test_one_well_in_two_files_is_not_its_own_blind_test(write):
    with pytest.raises(InputError, match="both hold well A"):
        load_study([write("one.csv", CLEAN), write("two.csv", CLEAN)])


def test_folders_expand_to_their_log_files(write, tmp_path):
    for name in ("b.LAS", "a.csv", "notes.txt", "~$a.xlsx", ".hidden.csv"):
        write(name, "x")
    assert [path.name for path in log_files([tmp_path, tmp_path / "a.csv"])] == ["a.csv", "b.LAS"]


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "big.las").open("wb") as file:
        file.truncate(501 * formats.MEGABYTE)
    with pytest.raises(InputError, match="the limit for its format is 500 MB"):
        load_study(tmp_path / "big.las")


@pytest.mark.parametrize("suffix", ["las", "dlis", "json", "xlsx", "xls", "parquet", "toml", "docx"])
def test_a_file_that_is_not_of_its_format(write, suffix):
    with pytest.raises(InputError, match=f"bad.{suffix}"):
        load_study(write(f"bad.{suffix}", "just some words\n" * 30))


@pytest.mark.parametrize("cell", [{"by": "lab"}, ["a", "b"], [[1.0], [2.0]], [{"x": 1}]])
def test_a_nested_column_does_not_stop_a_parquet_file(write, tmp_path, cell):
    pd.read_csv(write("t.csv", CLEAN)).assign(meta=[cell, None, cell]).to_parquet(tmp_path / "t.parquet")
    assert_clean(load_study(tmp_path / "t.parquet"))
