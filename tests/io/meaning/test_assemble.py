import pytest

from bayes_petro.io.load import load_study


@pytest.mark.parametrize(
    ("name", "encoding", "is_garbled"),
    [
        ("Скв. 5", "cp1251", True),
        ("Πρίνος 2", "cp1253", True),
        ("7-Дубовая", "utf-8", False),
        ("Brønn 6506/12-Å", "cp1252", False),
        ("Conceição", "cp1252", False),
        ("Þórðarhöfði", "cp1252", False),
    ],
)
def test_a_name_is_right_or_comes_with_the_remedy(las, name, encoding, is_garbled):
    path = las("\n".join(f"{depth} 50.25 2.345" for depth in range(100, 200)), well=f"WELL. {name} :")
    path.write_bytes(path.read_text("utf-8").encode(encoding))
    study = load_study(path)
    assert (study.wells[0].name != name) == is_garbled
    assert any("encoding = " in note.text for note in study.notes) == is_garbled
