import sys

import pandas as pd
import pytest

from bayes_petro.cli.progress import progress_bars
from bayes_petro.cli.terminal import print_table, print_text


@pytest.mark.parametrize("width", [40, 80, 200])
def test_a_wide_table_keeps_every_number_within_the_terminal(capsys, monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    numbers = {f"zone_coverage{i}": [-123456.0 - i] for i in range(14)}
    print_table(pd.DataFrame({"model": ["gp-matern52"], **numbers, "note": ["a long remark " * 12]}))
    lines = capsys.readouterr().out.splitlines()
    assert max(map(len, lines)) <= width
    words = [word for line in lines if line.startswith("gp-matern52") for word in line.split()]
    assert all(f"{value:.0f}" in words for [value] in numbers.values())
    assert " ".join(lines).count("remark") == 12


def test_names_are_not_markup(capsys):
    name = "[/red]:smile:"
    print_table(pd.DataFrame({name: [name, "\x1b[2J"]}), title=name)
    print_text(name)
    shown = capsys.readouterr().out
    assert shown.count(name) == 4
    assert "\x1b[2J" not in shown


def test_progress_in_a_log_is_a_few_plain_lines(capsys):
    with progress_bars() as update:
        for done in range(101):
            update("Fitting", done, 100)
    assert capsys.readouterr() == ("", "Fitting: 0 of 100\nFitting: 100 of 100\n")


def test_progress_in_a_terminal_is_a_bar(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with progress_bars() as update:
        update("Well [/a]", 3, 4)
    shown = capsys.readouterr()
    assert shown.out == ""
    assert "Well [/a]" in shown.err
    assert "3/4" in shown.err
