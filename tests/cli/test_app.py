from importlib.metadata import version

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from bayes_petro.cli.app import app


def test_version():
    result = CliRunner().invoke(app, ["--version"])
    assert (result.exit_code, result.output) == (0, f"bayes-petro {version('bayes-petro')}\n")


def test_commands_are_in_the_order_of_a_study():
    assert (
        " ".join(get_command(app).commands) == "example inspect match compare fit diagnose predict zones t2"
    )


@pytest.mark.parametrize(("words", "completed"), [("di", "diagnose"), ("fit --ker", "--kernel")])
def test_completion(words, completed):
    shell = {"COMP_WORDS": f"bayes-petro {words}", "COMP_CWORD": str(len(words.split()))}
    shell["_BAYES_PETRO_COMPLETE"] = "complete_bash"
    assert CliRunner().invoke(app, env=shell, prog_name="bayes-petro").output.split() == [completed]
