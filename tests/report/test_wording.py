from bayes_petro.report.wording import one_of_each_kind


def test_a_warning_for_many_wells_is_given_once_and_names_them():
    warnings = [f"{well}: {n} values in {well.lower()}.las are odd." for n, well in enumerate(["Ash", "Elm"])]
    apart = ["Oak: RT10 is empty.", "Oak: RT90 is empty.", "No well has DT."]
    first = f"{warnings[0]} (The same kind of warning, with its own figures, applies to Elm.)"
    assert one_of_each_kind(warnings + apart) == [first, *apart]
