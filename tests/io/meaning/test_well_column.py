import numpy as np
import pandas as pd
import pytest

from bayes_petro.errors import InputError
from bayes_petro.io.load import load_study, study_from_frame


def stacked(rock, header, labels=("Elm", "Ash"), offset=0.0):
    parts = [rock(seed=i, top=100 + i * offset).assign(**{header: label}) for i, label in enumerate(labels)]
    return pd.concat(parts, ignore_index=True)


def names(frame):
    return [well.name for well in study_from_frame(frame).wells]


@pytest.mark.parametrize("header", ["Wellbore ID", "Hole No.", "Common well name", "UWI 14", "Nom du puits"])
def test_a_header_that_names_wells_needs_no_other_proof(rock, header):
    assert names(stacked(rock, header, offset=50)) == ["Elm", "Ash"]


@pytest.mark.parametrize("labels", [("Elm", "Ash"), (7, 12)])
@pytest.mark.parametrize("order", ["by well", "by depth"])
def test_different_logs_at_one_depth_prove_wells(rock, labels, order):
    frame = stacked(rock, "Sondage", labels).assign(Field="Oak", Colour=["red", "grey", "buff"] * 40)
    if order == "by depth":
        frame = frame.sort_values("Depth (m)", kind="stable")
    assert names(frame) == list(map(str, labels))


@pytest.mark.parametrize("offset", [0.1, -50])
def test_depth_that_starts_again_is_a_reason_to_ask(rock, offset):
    with pytest.raises(InputError, match=r'"Sondage" \(Elm, Ash\).*head the column WELL'):
        names(stacked(rock, "Sondage", offset=offset))


@pytest.mark.parametrize("header", ["Core run", "Zone", "Sample type", "Lithofacies", "Rock type"])
def test_parts_of_one_well_are_not_wells(rock, header):
    assert names(stacked(rock, header, offset=0.1)) == ["well"]


def test_of_a_well_s_parts_only_runs_have_different_logs_at_one_depth(rock):
    assert names(stacked(rock, "Log run", (1, 2))) == ["well"]
    with pytest.raises(InputError, match=r'"Sample source" \(Elm, Ash\)'):
        names(stacked(rock, "Sample source"))


def test_runs_that_overlap_a_little_and_shuffled_rows_are_one_well(rock):
    frame = stacked(rock, "Kern", (1, 2), offset=14.1)
    assert names(frame) == names(frame.sample(frac=1, random_state=0)) == ["well"]


def warnings(frame):
    return [note.text for note in study_from_frame(frame).notes if note.level == "warning"]


@pytest.mark.parametrize(
    "labels", [("15/9-19 A", "15/9-F-4"), ("Well 3", "Well 12"), ("42-501-20130", "42-501-20131")]
)
@pytest.mark.parametrize("offset", [0.1, 15])
def test_names_that_only_wells_have_need_no_restart(rock, labels, offset):
    assert names(stacked(rock, "Kuyu", labels, offset).sort_values("Depth (m)")) == list(labels)


@pytest.mark.parametrize(("labels", "offset"), [(("OAK-1", "OAK-2"), 15), (("Elm", "Ash"), 300)])
def test_labels_that_may_be_wells_are_pointed_out(rock, labels, offset):
    (text,) = warnings(stacked(rock, "Kuyu", labels, offset))
    assert "read as one well" in text
    assert '"Kuyu"' in text


@pytest.mark.parametrize(
    "labels", [("Hugin", "Skagerrak"), ("Well sorted", "Wells"), ("3/4-2019", "5/4-2019")]
)
def test_other_labels_in_unbroken_depths_say_nothing(rock, labels):
    frame = stacked(rock, "Einheit", labels, offset=15)
    assert (names(frame), warnings(frame)) == (["well"], [])


def test_a_core_sheet_s_well_column_is_known_by_the_study_s_names(study):
    text = "Put,Depth (m),Por (%)\nX-9,101,3\nW-1,103,12\nW-1,104,13\n"
    assert list(load_study(study(text, 'alias = "w 1"')).wells[0].core.line) == [3, 4]


def test_a_study_file_can_say_that_no_column_names_wells(study, rock):
    text = stacked(rock, "Serie", offset=0.1).to_csv(index=False)
    with pytest.raises(InputError, match="starts again"):
        load_study(study(text))
    assert len(load_study(study(text, 'columns = { well = "" }')).wells[0].core) == 120


@pytest.mark.parametrize(("blank", "labels"), [(0, ["A"]), (30, ["A"]), (59, ["A"]), (30, ["A", "B"])])
def test_an_empty_well_cell_that_leaves_no_doubt(rock, blank, labels):
    frame = stacked(rock, "Well", labels)
    frame.loc[blank, "Well"] = np.nan
    assert [len(well.core) for well in study_from_frame(frame).wells] == [60] * len(labels)


@pytest.mark.parametrize("blank", [[59], range(60, 120)])
def test_an_empty_well_cell_that_could_be_another_well_s(rock, blank):
    frame = stacked(rock, "Well")
    frame.loc[blank, "Well"] = np.nan
    with pytest.raises(InputError, match="belongs to no well"):
        names(frame)
