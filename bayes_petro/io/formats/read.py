"""Choose a file's reader."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from bayes_petro.errors import InputError
from bayes_petro.io.formats.dlis import read_dlis
from bayes_petro.io.formats.json_log import read_json_log
from bayes_petro.io.formats.las import read_las
from bayes_petro.io.formats.sheet import Options, Sheet
from bayes_petro.io.formats.tables import read_delimited, read_parquet, read_workbook
from bayes_petro.io.formats.typed_numbers import USUAL_NULLS, without_nulls
from bayes_petro.wells.well import Note

MEGABYTE = 1_000_000
# Each suffix's reader and its size limit in MB.
_FORMATS: dict[str, tuple[Callable[[Path, Options], list[Sheet]], int]] = {
    ".las": (lambda path, options: read_las(path, options.encoding), 500),
    **dict.fromkeys((".dlis", ".dls"), (lambda path, _: read_dlis(path), 2000)),
    ".json": (lambda path, options: read_json_log(path, options.encoding), 300),
    **dict.fromkeys((".csv", ".tsv", ".txt", ".tab", ".dat", ".asc", ".prn"), (read_delimited, 500)),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), (read_workbook, 100)),
    **dict.fromkeys((".parquet", ".pq"), (read_parquet, 500)),
}
_IN_FOLDERS = frozenset(_FORMATS) - {".txt", ".dat", ".asc", ".prn"}  # these are as often notes as logs


def is_file_name(name: str) -> bool:
    """Whether it ends as the name of a file that can be read does."""
    return Path(name).suffix.lower() in _FORMATS


def check_file(path: Path, megabytes: int) -> None:
    if not path.is_file():
        problem = "is a folder, not a file" if path.is_dir() else "does not exist"
        raise InputError(f"{path} {problem}. Check the path.")
    size = path.stat().st_size
    if size == 0:
        raise InputError(f"{path} is empty. Save or copy it again.")
    if size > megabytes * MEGABYTE:
        raise InputError(
            f"{path} is {size / MEGABYTE:,.0f} MB, and the limit for its format is {megabytes} MB. Export "
            "only the wells, depths and curves that you need."
        )


def read_sheets(path: Path, options: Options | None = None) -> list[Sheet]:
    """Everything tabular in a file, by its suffix, but for hidden worksheets."""
    options = options or Options()
    reader, megabytes = _FORMATS.get(path.suffix.lower(), (None, 2000))
    check_file(path, megabytes)
    if reader is None:
        raise InputError(
            f"{path}: its suffix is not one of {', '.join(_FORMATS)} or .toml. Rename or export it."
        )
    sheets = [sheet for sheet in reader(path, options) if len(sheet.lines)]
    if not sheets:
        raise InputError(f"{path} has a header but no rows of numbers. Export it again, with its data.")
    wanted = [title.casefold() for title in options.worksheets]
    shown = [sheet for sheet in sheets if not sheet.hidden or sheet.title.strip().casefold() in wanted]
    if len(shown) == len(sheets):
        return sheets
    hidden = ", ".join(f'"{sheet.title}"' for sheet in sheets if all(sheet is not each for each in shown))
    remedy = 'To use one, unhide it, or name it in a study file: sheet = "...".'
    if not shown:
        raise InputError(f"{path} has data only on hidden sheets ({hidden}). {remedy}")
    note = Note("warning", "", f"The hidden sheets of {path.name} are left out: {hidden}. {remedy}")
    return [replace(sheet, notes=(*sheet.notes, note)) for sheet in shown]


def log_files(paths: Iterable[str | Path]) -> list[Path]:
    """The paths, with each folder replaced by the log files and tables in it and in its subfolders."""
    files: list[Path] = []
    for path in map(Path, paths):
        if not path.is_dir():
            files.append(path)
            continue
        found = [
            file for file in sorted(path.rglob("*")) if file.suffix.lower() in _IN_FOLDERS and file.is_file()
        ]
        # Names that start so are hidden files and Excel's lock files.
        found = [
            f for f in found if not any(part.startswith((".", "~$")) for part in f.relative_to(path).parts)
        ]
        if not found:
            raise InputError(
                f"{path} holds no log file or table ({', '.join(sorted(_IN_FOLDERS))}). Check the path."
            )
        files += found
    return list({file.resolve(): file for file in files}.values())


def clear_nulls(sheet: Sheet, stated: Sequence[float | str] = ()) -> Sheet:
    """The sheet with the usual null numbers, and those that the user states, made empty."""
    return replace(sheet, columns=tuple(without_nulls(c, (*USUAL_NULLS, *stated))[0] for c in sheet.columns))
