import pytest
from typer.main import get_command

from bayes_petro.cli.app import app
from bayes_petro.errors import InputError
from bayes_petro.model.spec import ModelSpec, Options, Sampling


def test_keywords_reach_the_class_that_declares_them():
    options = Options.of(paper=True, robust=True, mean=None, chains=3, kernels="SE,exp")
    assert options.specs == [ModelSpec.paper(robust=True, kernel=kernel) for kernel in ("se", "exp")]
    assert options.sampling == Sampling(chains=3)
    with pytest.raises(TypeError, match="robustness"):
        Options.of(robustness=True)
    with pytest.raises(InputError, match="Unknown kernel"):
        Options.of(kernels="cubic")


@pytest.mark.parametrize("command", ["compare", "fit"])
def test_every_recorded_setting_is_an_option_of_the_command(command):
    options = {option.name for option in get_command(app).commands[command].params}
    assert set(Options.of().settings([], [])) <= options
