"""What bayes-petro wrote in a folder. The record lies in that folder, so it is copied and moved with it."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

LEDGER = ".bayes-petro.json"


class Entry(NamedTuple):
    """One version of a file.

    Attributes:
        wells: the name and marks of each well that it holds.
        main: the first file of the run that wrote it. A figure belongs to that file.
    """

    checksum: str
    command: str
    wells: Sequence[tuple[str, list[str]]]
    main: str


def read_ledger(folder: Path) -> dict[str, list[Entry]]:
    """The known versions of each file, newest first, by its path within `folder`."""
    try:
        files = json.loads((folder / LEDGER).read_bytes())["files"]
        return {name: [Entry(**entry) for entry in entries] for name, entries in files.items()}
    except (FileNotFoundError, ValueError, TypeError, KeyError, AttributeError):
        return {}  # without a record, no file is replaced


def write_ledger(folder: Path, ledger: Mapping[str, list[Entry]]) -> None:
    files = {name: [entry._asdict() for entry in entries] for name, entries in ledger.items()}
    about = "The files that bayes-petro wrote here, and so may replace."
    (folder / LEDGER).write_text(json.dumps({"about": about, "files": files}) + "\n")


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
