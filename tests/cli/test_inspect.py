import json

import pytest
from typer.testing import CliRunner

from bayes_petro.cli.app import app


def run(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments])


def test_inspect_shows_each_dropped_line(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text(
        "WELL,DEPTH (ft),GR,POR\n[red]A,1,40,.1\n[red]A,2,,.2\n[red]A,3,,.2\n[red]A,4,50,.2\n"
        "[red]A,5,60,.2\n",
    )
    assert "Well [red]A" in run("inspect", path).output
    (well,) = json.loads(run("inspect", path, "--json").stdout)
    assert (well["well"], well["rows"], well["depth_unit"], well["curves"]) == ("[red]A", 5, "ft", ["GR"])
    assert [(rows["reason"], rows["lines"]) for rows in well["account"]] == [
        ("used", ""),
        ("GR missing, impossible or faulty", "3-4"),
    ]
    assert run("match", path).exit_code == 2


def test_tables_stay_whole_in_80_columns(plug_table, tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    table, path = plug_table[:50].copy(), tmp_path / "routine_core_analysis.csv"
    table.loc[::7, "GR (gAPI)"] = None
    table.to_csv(path, index=False)
    lines = run("inspect", path).stdout.splitlines()
    rules = [line for line in lines if line.startswith("\N{BOX DRAWINGS LIGHT HORIZONTAL}")]
    assert len(rules) == 2
    assert max(map(len, rules)) <= 80
    [density] = [line.split() for line in lines if line.startswith("RHOB")]
    assert float(density[-2]) == pytest.approx(table["RHOB (g/cm3)"].max(), abs=0.005)
