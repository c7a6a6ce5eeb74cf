"""What a run was made from: a record for its reader, and a fingerprint to know the same run again."""

import dataclasses
import hashlib
import json
import platform
from collections.abc import Iterable, Mapping
from contextlib import suppress
from enum import Enum
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from bayes_petro.io.writers.ledger import checksum

_PACKAGES = ("bayes-petro", "numpy", "scipy", "numba", "pandas", "scikit-learn", "pymc", "pytensor", "arviz")


def run_record(settings: Mapping[str, Any], files: Iterable[Path | str]) -> dict[str, Any]:
    """Plain data for JSON: `settings`, `seed`, `versions` and `inputs` (each file's SHA-256, by path)."""
    plain = json.loads(json.dumps(dict(settings), default=_plain))
    return {
        "settings": plain,
        "seed": plain.get("seed"),
        "versions": dict(_versions()),
        "inputs": {str(path): checksum(Path(path)) for path in files},
    }


def fingerprint(settings: Mapping[str, Any], arrays: Iterable[np.ndarray] | Mapping[str, np.ndarray]) -> str:
    """A digest of the settings, the data, the packages' versions and our own source code.

    Leave out the settings that change no result, such as the number of jobs.
    """
    digest = hashlib.sha256(
        json.dumps([dict(settings), _versions(), _source_digest()], default=_plain, sort_keys=True).encode()
    )
    for name, values in arrays.items() if isinstance(arrays, Mapping) else enumerate(arrays):
        array = np.asarray(values)
        digest.update(f"{name} {array.dtype} {array.shape}".encode())
        # The bytes of an array of objects are addresses, which change from run to run.
        digest.update(repr(array.tolist()).encode() if array.dtype.hasobject else array.tobytes())
    return digest.hexdigest()


@cache
def _versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for name in _PACKAGES:
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found


@cache
def _source_digest() -> str:
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256("".join(map(checksum, sources)).encode()).hexdigest()


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, PurePath):
        return str(value)
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, set | frozenset):
        return sorted(value)
    if isinstance(value, Mapping):
        return dict(value)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if hasattr(value, "model_dump"):
        return value.model_dump()
    raise TypeError(f"A setting of type {type(value).__name__} cannot be recorded.")
