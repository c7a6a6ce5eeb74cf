"""The one rule for replacing files, through which every command writes.

outputs = Outputs("compare", folder, ["scores.csv", "report.html"], study.files, force=force)
...  # the work
with outputs.writing() as scratch:
    write_csv(scores, scratch / "scores.csv")
    write_page(page, scratch / "report.html")
"""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, SoftFileLock, Timeout

from bayes_petro.errors import InputError
from bayes_petro.io.writers.atomic import explaining_failure
from bayes_petro.io.writers.ledger import LEDGER, Entry, checksum, read_ledger, write_ledger

type HeldWells = Sequence[tuple[str, list[str]]]  # a HeldWell for each well in a file

FIGURES = "figures"  # the folder of a page's figures, whose names are known only once it is drawn
_SCRATCH = ".bayes-petro-"
_IN_USE = ".in-use"
_LOCK_SECONDS = 60
_MOST_LISTED = 10


class Outputs:
    """The files that one run of `command` writes in `folder`. Making this checks them, so do it first.

    A file is replaced only if the same command wrote it, it is unedited, and every well in it is in the new
    file too. `force` lifts that, but not the ban on replacing any of `inputs`.

    Args:
        names: the files that are known before the work. Any others are checked when they have been written.
        wells: those in the files, if losing a well's results to another well's is a danger.
        optional: files that describe the others but are not always written. A run that leaves one out removes
            the one from an earlier run, if that is unedited.
        is_own: tells a file of this command by its content, where the folder has no record of it.
    """

    def __init__(
        self,
        command: str,
        folder: str | os.PathLike,
        names: Sequence[str],
        inputs: Iterable[Path] = (),
        *,
        force: bool = False,
        wells: HeldWells | None = None,
        optional: Sequence[str] = (),
        is_own: Callable[[Path], bool] = lambda path: False,
    ) -> None:
        self.folder, self._command, self._force, self._is_own = Path(folder), command, force, is_own
        self._main, self._wells, self._optional = names[0] if names else "", wells, optional
        self._inputs = {_identity(path) for path in inputs if path.exists()}
        with explaining_failure(self.folder):
            _check_writable(self.folder)
            self.check(dict.fromkeys([*names, *self._figures(read_ledger(self.folder))], wells))

    def check(self, files: Mapping[str, HeldWells | None]) -> None:
        """Refuse unless each file may be replaced by one that holds these wells. None: not yet known."""
        self._check(files, self._checksum)

    def _check(self, files: Mapping[str, HeldWells | None], checksum_of: Callable[[str], str]) -> None:
        ledger = read_ledger(self.folder)
        objections = [
            f"{self.folder / name} {objection}."
            for name, wells in files.items()
            if (objection := self._objection(name, ledger.get(name, []), wells, checksum_of))
        ]
        if objections:
            more = len(objections) - _MOST_LISTED
            remedy = f"Choose another place, or give --force to replace {_them(objections)}."
            lines = objections[:_MOST_LISTED] + [f"So it is with {more} more files."] * (more > 0)
            raise InputError(("\n" if objections[1:] else " ").join([*lines, remedy]))

    @contextmanager
    def writing(self, wells: Mapping[str, HeldWells] | None = None) -> Iterator[Path]:
        """Yield an empty folder. All that the block writes there moves into place when it ends, or nothing.

        `wells` gives those of each file, if they were not known at the start. The block may still fill it.
        """
        with explaining_failure(self.folder), ExitStack() as cleanup:
            self.folder.mkdir(parents=True, exist_ok=True)
            with _locked(self.folder):
                _sweep(self.folder)
                scratch = Path(tempfile.mkdtemp(".part", _SCRATCH, self.folder))
                cleanup.callback(shutil.rmtree, scratch, ignore_errors=True)
                cleanup.enter_context(FileLock(scratch / _IN_USE))
            yield scratch
            entries = {
                name: Entry(
                    checksum(path), self._command, (wells or {}).get(name, self._wells or ()), self._main
                )
                for path in sorted(scratch.rglob("*"))
                if path.is_file() and (name := path.relative_to(scratch).as_posix()) != _IN_USE
            }
            if entries:
                with _locked(self.folder):
                    self._move_in(scratch, entries)

    def retire(self, is_named: Callable[[str], object], wells: HeldWells | None) -> list[str]:
        """Remove this command's files of such names that show only these `wells`, which were made anew.

        Returns those that show one of them but stay, as they were edited or show others too. None stands
        for every well.
        """
        if not any(map(is_named, read_ledger(self.folder))):
            return []
        marks, left = {mark for _, own in wells or () for mark in own}, []
        with explaining_failure(self.folder), _locked(self.folder):
            for name, (entry, *_) in read_ledger(self.folder).items():
                if not (is_named(name) and entry.command == self._command and (now := self._checksum(name))):
                    continue
                renewed = [wells is None or not marks.isdisjoint(own) for _, own in entry.wells]
                if all(renewed) and now == entry.checksum:
                    (self.folder / name).unlink()
                elif any(renewed):
                    left.append(name)
        return left

    def _move_in(self, scratch: Path, entries: dict[str, Entry]) -> None:
        # Another run, or the user, may have been at work here since the first check.
        present = {name: self._checksum(name) for name in entries}
        changed = {name: entry.wells for name, entry in entries.items() if entry.checksum != present[name]}
        self._check(changed, present.__getitem__)
        for parent in {(self.folder / name).parent for name in entries}:
            _check_writable(parent)
        ledger = {
            name: known for name, known in read_ledger(self.folder).items() if (self.folder / name).exists()
        }
        stale = [
            name
            for name in self._figures(ledger, self._optional)
            if name not in entries and self._checksum(name) == ledger[name][0].checksum
        ]
        # The record goes first and knows both versions, so that a run killed below can simply be repeated.
        for name, entry in entries.items():
            replaced = [old for old in ledger.get(name, []) if old.checksum == present[name]]
            ledger[name] = [entry, *replaced[:1]]
        write_ledger(scratch, ledger)
        (scratch / LEDGER).replace(self.folder / LEDGER)
        # No page stands beside tables that it does not describe: the old one goes first, the new comes last.
        pages = [name for name in entries if name.endswith(".html")]
        for name in pages + stale:
            (self.folder / name).unlink(missing_ok=True)
        for name in sorted(entries, key=pages.__contains__):
            (self.folder / name).parent.mkdir(exist_ok=True)
            (scratch / name).replace(self.folder / name)

    def _objection(
        self, name: str, known: list[Entry], wells: HeldWells | None, checksum_of: Callable[[str], str]
    ) -> str:
        path = self.folder / name
        if not path.exists():
            return ""
        if not path.is_file():
            kind = "a folder" if path.is_dir() else "not an ordinary file"
            raise InputError(f"{path} is {kind}, where a file is to be written. Give another --out.")
        if _identity(path) in self._inputs:
            raise InputError(f"{path} is an input of this run. Choose another place with --out.")
        if self._force or not path.stat().st_size:
            return ""
        try:
            path.open("r+b").close()
        except PermissionError:
            return "is read-only, or open in another program"
        if not known:
            return (
                "" if self._is_own(path) else f"exists, and is not on record as written by `{self._command}`"
            )
        found = checksum_of(name)
        entry = next((entry for entry in known if entry.checksum == found), None)
        if entry is None:
            return f"was changed after `{known[0].command}` wrote it"
        if entry.command != self._command:
            return f"was written by `{entry.command}`, not by `{self._command}`"
        marks = {mark for _, own in wells or () for mark in own}
        lost = [well for well, own in entry.wells if wells is not None and marks.isdisjoint(own)]
        listed = ", ".join(lost[:_MOST_LISTED]) + ", ..." * (len(lost) > _MOST_LISTED)
        return f"holds {'other wells' if lost[1:] else 'another well'} ({listed})" if lost else ""

    def _figures(self, ledger: dict[str, list[Entry]], others: Sequence[str] = ()) -> list[str]:
        """Those that an earlier run of this command drew for the same page, and such of its `others`."""
        return [
            name
            for name, known in ledger.items()
            if (Path(name).parent == Path(FIGURES) or name in others)
            and any((entry.command, entry.main) == (self._command, self._main) for entry in known[:1])
        ]

    def _checksum(self, name: str) -> str:
        """Of the file that is there now; "" if there is none, or it is an input."""
        path = self.folder / name
        return checksum(path) if path.is_file() and _identity(path) not in self._inputs else ""


def _check_writable(folder: Path) -> None:
    nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, where --out needs a folder. Choose another place.")
    with tempfile.TemporaryFile(buffering=0, prefix=_SCRATCH, dir=nearest) as trial:
        trial.write(b"room?")


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """One run at a time changes a folder. The lock of a run that died on this machine is broken at once."""
    try:
        with SoftFileLock(folder / f"{_SCRATCH}lock", timeout=_LOCK_SECONDS):
            yield
    except Timeout as error:
        raise InputError(
            f"Another run is writing in {folder}. If none is, delete {error.lock_file}."
        ) from None


def _sweep(folder: Path) -> None:
    """Remove the scratch folders of runs that were killed."""
    for scratch in folder.glob(f"{_SCRATCH}*.part"):
        with suppress(OSError):  # in use, or another user's
            with FileLock(scratch / _IN_USE, timeout=0):
                pass
            shutil.rmtree(scratch)


def _them(items: Sequence[str]) -> str:
    return "them" if items[1:] else "it"


def _identity(path: Path) -> tuple[int, int]:
    """The same under every name of a file."""
    status = path.stat()
    return status.st_dev, status.st_ino
