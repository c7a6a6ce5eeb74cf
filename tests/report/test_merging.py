from bayes_petro.report.merging import merged_warnings
from bayes_petro.wells.well import Note


def shifted(shifts):
    text = "Core run 1 in {}.csv is shifted {:+.2f} m."
    return [Note("warning", f"W{n}", text.format(f"w{n}", shift)) for n, shift in enumerate(shifts)]


def test_a_few_cases_are_all_spelt_out():
    notes = shifted([0.07, -3.8])
    assert merged_warnings([*notes, Note("info", "W0", "Read.")]) == list(map(str, notes))


def test_many_cases_show_the_extremes_and_name_every_well():
    notes = shifted([0.5, 0.07, 1.2, -3.8, 2.0, -0.3])
    rest = " Likewise W0, W2, W4, W5, with figures between those shown."
    assert merged_warnings(notes) == [str(notes[1]), str(notes[3]) + rest]


def test_the_same_words_are_said_once_and_different_curves_stay_apart():
    same = [Note("warning", well, "GR is flat.") for well in ("Ash", "Elm")]
    apart = [Note("warning", "Oak", f"RT{n}0 is empty.") for n in range(1, 7)]
    assert merged_warnings(same + apart) == ["Ash, Elm: GR is flat.", *map(str, apart)]
