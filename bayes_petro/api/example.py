"""The synthetic example that ships with the package."""

from importlib import resources
from pathlib import Path

from bayes_petro.errors import InputError
from bayes_petro.io.writers.atomic import atomic_path


def example_study() -> Path:
    """The study file of the two synthetic wells, A and B."""
    return Path(str(resources.files("bayes_petro_example") / "study.toml"))


def write_example(folder: str | Path) -> Path:
    """Copy the example into `folder`, and return the copy's study file. No edited file is replaced."""
    folder, study = Path(folder), example_study()
    contents = {
        folder / file.name: file.read_bytes() for file in sorted(study.parent.iterdir()) if file.is_file()
    }
    for path, content in contents.items():
        if path.exists() and path.read_bytes() != content:
            raise InputError(f"{path} exists and differs from the example's. Choose a new or empty folder.")
    for path, content in contents.items():
        with atomic_path(path) as scratch:
            scratch.write_bytes(content)
    return folder / study.name
