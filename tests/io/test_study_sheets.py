import pandas as pd
import pytest

from bayes_petro.errors import InputError
from bayes_petro.io.load import load_study

FORMS = ["Well,Depth (m),Por (%)\n{0},101,12\n{0},102,13\n", "Well: {0}\nDepth (m),Por (%)\n101,12\n102,13\n"]


def warnings(study):
    return " ".join(note.text for note in study.notes if note.level == "warning")


@pytest.mark.parametrize("form", FORMS)
def test_core_that_names_another_well_is_refused(study, form):
    with pytest.raises(InputError, match=r'is of well W-7.*alias = "W-7"'):
        load_study(study(form.format("W-7")))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("name", "is_doubted"), [("Well 1", False), ("Oak W-1", False), ("4212345678", True)]
)
def test_other_names_of_the_same_well_pass(study, form, name, is_doubted):
    assert ("names its well" in warnings(load_study(study(form.format(name))))) == is_doubted


def test_one_core_file_without_wells_cannot_serve_two(study, rock, las):
    las("100 40 2.3\n120 50 2.4", name="x.las")
    other = '[[well]]\nname = "X"\nlogs = "x.las"\ncore = "core.csv"'
    with pytest.raises(InputError, match="same plugs"):
        load_study(study(rock().to_csv(index=False), other))


def test_a_hidden_sheet_is_read_only_if_named(study, rock, tmp_path):
    with pd.ExcelWriter(tmp_path / "core.xlsx", engine="openpyxl") as book:
        rock(10).to_excel(book, sheet_name="New", index=False)
        rock(20, seed=1).to_excel(book, sheet_name="Old", index=False)
        book.sheets["Old"].sheet_state = "hidden"
    for path in (study(None, core_name="core.xlsx"), tmp_path / "core.xlsx"):
        loaded = load_study(path)
        assert [len(well.core) for well in loaded.wells] == [10]
        assert 'left out: "Old"' in warnings(loaded)
    assert len(load_study(study(None, 'sheet = "old"', "core.xlsx")).wells[0].core) == 20


@pytest.mark.parametrize(
    ("encoding", "name"), [("windows-1251", "Южная"), ("cp1250", "Łódź"), ("gbk", "大庆")]
)
def test_a_stated_encoding(write, encoding, name):
    write("t.csv", f"Depth (m),GR,{name}\n1,40,5\n2,50,6\n", encoding)
    keys = f'[[well]]\nname = "W"\nlogs = "t.csv"\nencoding = "{encoding}"'
    assert list(load_study(write("s.toml", keys)).wells[0].curves) == ["GR", name]
    with pytest.raises(InputError, match="is not an encoding"):
        load_study(write("s.toml", keys.replace(encoding, "rot13")))
