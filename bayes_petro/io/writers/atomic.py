"""Write a file whole or not at all."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bayes_petro.errors import InputError


@contextmanager
def explaining_failure(place: Path) -> Iterator[None]:
    """Turn a full disk, a missing permission and their like into one message that names `place`."""
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot write in {place}: {error.strerror or error}. Mend that, or give another --out."
        ) from error


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` once the block ends without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.part")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
