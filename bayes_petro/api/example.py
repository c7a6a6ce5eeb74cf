"""The synthetic example that ships with the package."""

import shutil
from importlib import resources
from pathlib import Path

from bayes_petro.io.writers.outputs import Outputs


def example_study() -> Path:
    """The study file of the synthetic wells, A to G."""
    return Path(str(resources.files("bayes_petro_example") / "study.toml"))


def write_example(folder: str | Path, *, force: bool = False) -> Path:
    """Copy the example into `folder`, and return the copy's study file."""
    study = example_study()
    files = [file for file in study.parent.iterdir() if file.is_file()]
    with Outputs("example", folder, [], files, force=force).writing() as scratch:
        for file in files:
            shutil.copyfile(file, scratch / file.name)
    return Path(folder, study.name)
