"""What every model file is: netCDF that names its format and version, and holds nothing that executes."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import h5netcdf

from bayes_petro.errors import InputError


@dataclass(frozen=True)
class Container:
    """A file format. Messages call its content `noun`, and name the `command` that makes one."""

    format: str
    version: int
    noun: str
    command: str

    @contextmanager
    def writing(self, path: Path) -> Iterator[io.BytesIO]:
        """Yield memory for the netCDF, which then goes to `path`. HDF5 crashes if a disk fills under it."""
        memory = io.BytesIO()
        yield memory
        with h5netcdf.File(memory, "a") as file:
            file.attrs.update(format=self.format, format_version=self.version)
        path.write_bytes(memory.getvalue())

    def holds(self, path: Path) -> bool:
        """Whether the file is in this format."""
        try:
            with self.reading(path):
                return True
        except InputError:
            return False

    @contextmanager
    def reading(self, path: Path) -> Iterator[h5netcdf.File]:
        """Yield the open file, if this release reads it. An error within the block counts as damage."""
        remedy = f"Give the model that `bayes-petro {self.command}` wrote."
        if not path.is_file():
            raise InputError(f"{path}: there is no such model file. {remedy}")
        try:
            with h5netcdf.File(path, decode_vlen_strings=True) as file:
                if (kind := file.attrs.get("format", "other data")) != self.format:
                    raise InputError(f"{path} is not a {self.noun}: it holds {kind}. {remedy}")
                if (version := file.attrs["format_version"]) > self.version:
                    raise InputError(
                        f"{path} has format version {version}, newer than this release reads "
                        f"({self.version}). Upgrade bayes-petro."
                    )
                yield file
        except InputError:
            raise
        except Exception as error:  # damage shows as any of many errors of HDF5, xarray and JSON
            raise InputError(
                f"{path} is damaged, or is not a model file ({error}). Give the model before any logs. If "
                f"this is the model, restore it or run `bayes-petro {self.command}` again."
            ) from error
