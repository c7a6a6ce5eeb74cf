from pathlib import Path

from typer.testing import CliRunner

from bayes_petro.cli.app import app

OLD = Path(__file__).parents[1] / "model" / "fixtures" / "version1_map.nc"


def run(*words):
    return CliRunner().invoke(app, list(map(str, words)))


def test_fit_keeps_the_refit_of_an_old_file_and_announces_it_once(tmp_path):
    first = run("fit", OLD, "--out", tmp_path / "new.nc")
    assert first.exit_code == 0 and first.output.count("is a version 1 model file") == 1
    assert "RefitWarning" not in first.output
    again = run("fit", tmp_path / "new.nc", "--out", tmp_path / "copy.nc")
    assert again.exit_code == 0 and "is a version 1 model file" not in again.output


def test_a_model_file_takes_no_options(tmp_path):
    refused = run("fit", OLD, "--kernel", "se", "--out", tmp_path / "new.nc")
    assert refused.exit_code == 2 and "keeps its own settings" in refused.output
