import json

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
        ("GR missing or impossible", "3-4"),
    ]
    assert run("match", path).exit_code == 2
