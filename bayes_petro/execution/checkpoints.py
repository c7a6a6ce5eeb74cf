"""The results of finished jobs on disk, from which an interrupted run goes on."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from bayes_petro.io.writers.atomic import atomic_path


class Store:
    """One .npz file in `folder` for each job label, seen only by a run with the same `fingerprint`.

    Attributes:
        reused: how many results `load` has found.
    """

    def __init__(self, folder: Path, fingerprint: str) -> None:
        self.folder = Path(folder)
        self.reused = 0
        self._prefix = f"job-{_digest(fingerprint)}-"

    def load(self, label: str) -> dict[str, np.ndarray] | None:
        """The job's result, or None if its file is absent or damaged."""
        try:
            with self._path(label).open("rb") as file, np.load(file, allow_pickle=False) as arrays:
                result = {name: arrays[f"arr_{index}"] for index, name in enumerate(arrays["names"].tolist())}
        except Exception:  # damage shows as any of a dozen errors of zipfile and NumPy
            return None
        self.reused += 1
        return result

    def save(self, label: str, result: Mapping[str, np.ndarray]) -> None:
        """Keep a job's result, whole or not at all."""
        with atomic_path(self._path(label)) as scratch, scratch.open("wb") as file:
            np.savez(file, *result.values(), names=np.array(list(result), dtype=str), allow_pickle=False)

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
