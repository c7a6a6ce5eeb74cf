"""Give Numba, PyTensor and matplotlib a place for their caches where the home folder is read-only."""

import os
import stat
import tempfile
from contextlib import suppress
from pathlib import Path


def move_unwritable_caches() -> None:
    """Call it before they are imported. Workers inherit the places, and those that the user set stand."""
    if os.name != "posix" or all(map(_is_writable, _usual_places())):
        return
    with suppress(OSError):  # with no such place either, each run compiles afresh
        folder = _private_folder()
        os.environ.setdefault("MPLCONFIGDIR", str(folder / "matplotlib"))
        if not _is_writable(Path(__file__).parent / "gp" / "__pycache__"):
            os.environ.setdefault("NUMBA_CACHE_DIR", str(folder / "numba"))
        if "compiledir" not in (flags := os.environ.get("PYTENSOR_FLAGS", "")):
            os.environ["PYTENSOR_FLAGS"] = ",".join(
                filter(None, [flags, f"base_compiledir={folder}/pytensor"])
            )
        if not _is_writable(_usual_places()[1]):
            os.environ["XDG_CACHE_HOME"] = str(folder)


def _usual_places() -> tuple[Path, Path]:
    home = Path(os.path.expanduser("~"))  # noqa: PTH111  (Path.home raises for a user without a home)
    return home, Path(os.environ.get("XDG_CACHE_HOME") or home / ".cache")


def _is_writable(folder: Path) -> bool:
    """Or can be made."""
    nearest = next((each for each in (folder, *folder.parents) if os.path.exists(each)), folder)  # noqa: PTH110
    return folder.is_absolute() and os.access(nearest, os.W_OK | os.X_OK)


def _private_folder() -> Path:
    """The caches hold code, so a folder that another user could have filled will not do."""
    folder = Path(tempfile.gettempdir(), f"bayes-petro-cache-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid() and not status.st_mode & 0o077:
        return folder
    return Path(tempfile.mkdtemp(prefix=f"{folder.name}-"))
