"""Refuse an --out that cannot or must not be written, before the work starts."""

from pathlib import Path

from bayes_petro.errors import InputError

_MODEL_START = b"\x89HDF"


def check_folder(folder: Path) -> None:
    """Raise if `folder` is neither a folder nor a place where one can be made."""
    nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, where --out needs a folder. Choose another place.")


def check_model_file(path: Path) -> None:
    """A model may replace an earlier model, but not a table or a log that was named by mistake."""
    check_folder(path.parent)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give --out a file name, such as {path / 'model.nc'}.")
    if path.exists() and path.suffix.lower() != ".nc":
        with path.open("rb") as file:
            if file.read(len(_MODEL_START)) not in (b"", _MODEL_START):
                raise InputError(f"{path} exists and is not a model. Give --out a name that ends in .nc.")
