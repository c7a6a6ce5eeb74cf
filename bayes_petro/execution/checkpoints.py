"""The results of finished jobs on disk, from which an interrupted run goes on."""

import hashlib
import json
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from bayes_petro.io.writers.atomic import atomic_path, explaining_failure

_ARRAY = "array in the file"


class Checkpoints[Result]:
    """One .npz file in `folder` for each job label, seen only by a run with the same `fingerprint`.

    A result is any tree of dataclasses, NamedTuples, dicts, lists, arrays, scalars, strings and None. The
    file holds only its arrays and a JSON outline: the classes come from the annotations of `kind`.

    Attributes:
        reused: how many results `load` has found.
    """

    def __init__(self, folder: Path, fingerprint: str, kind: type[Result]) -> None:
        self.folder = Path(folder)
        self.reused = 0
        self._kind = kind
        self._prefix = f"job-{_digest(fingerprint)}-"

    def load(self, label: str) -> Result | None:
        """The job's result, or None if its file is absent or damaged."""
        try:
            with self._path(label).open("rb") as file, np.load(file, allow_pickle=False) as arrays:
                tree = json.loads(
                    arrays["outline"].item(),
                    object_hook=lambda node: arrays[node[_ARRAY]] if _ARRAY in node else node,
                )
        except Exception:  # damage shows as any of a dozen errors of zipfile and NumPy
            return None
        from pydantic import TypeAdapter  # slow to import, and most runs resume nothing

        # In a list, because a dataclass at the root would take no config.
        adapter = TypeAdapter(list[self._kind], config={"arbitrary_types_allowed": True})  # type: ignore[name-defined]
        self.reused += 1
        return adapter.validate_python([tree])[0]

    def save(self, label: str, result: Result) -> None:
        """Keep a job's result, whole or not at all."""
        arrays: list[np.ndarray] = []

        def plain(value: Any) -> Any:
            if isinstance(value, np.ndarray):
                arrays.append(value)
                return {_ARRAY: f"arr_{len(arrays) - 1}"}
            if isinstance(value, np.generic):
                return value.item()
            return {field.name: getattr(value, field.name) for field in fields(value) if field.init}

        outline = json.dumps(result, default=plain)
        with (
            explaining_failure(self.folder),
            atomic_path(self._path(label)) as scratch,
            scratch.open("wb") as file,
        ):
            np.savez(file, *arrays, outline=outline, allow_pickle=False)

    def clear(self) -> None:
        """Remove this fingerprint's files, and the folder if nothing else is in it."""
        for pattern in (f"{self._prefix}*.npz", f".{self._prefix}*.part"):
            for path in self.folder.glob(pattern):
                path.unlink(missing_ok=True)
        with suppress(OSError):
            self.folder.rmdir()

    def _path(self, label: str) -> Path:
        return self.folder / f"{self._prefix}{_digest(label)}.npz"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]
