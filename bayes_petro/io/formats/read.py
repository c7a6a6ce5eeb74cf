"""Choose a file's reader, and split what it reads by well."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from bayes_petro.errors import InputError
from bayes_petro.io.formats.dlis import read_dlis
from bayes_petro.io.formats.json_log import read_json_log
from bayes_petro.io.formats.las import read_las
from bayes_petro.io.formats.sheet import Sheet
from bayes_petro.io.formats.tables import read_delimited, read_parquet, read_workbook
from bayes_petro.io.formats.typed_numbers import USUAL_NULLS, without_nulls
from bayes_petro.wells.core_columns import WELL_HEADERS
from bayes_petro.wells.names import well_key
from bayes_petro.wells.well import Note

MEGABYTE = 1_000_000
MAX_WELLS = 10_000
# Each suffix's reader and its size limit in MB.
_FORMATS: dict[str, tuple[Callable[[Path], list[Sheet]], int]] = {
    ".las": (read_las, 500),
    **dict.fromkeys((".dlis", ".dls"), (read_dlis, 2000)),
    ".json": (read_json_log, 300),
    **dict.fromkeys((".csv", ".tsv", ".txt", ".tab", ".dat", ".asc", ".prn"), (read_delimited, 500)),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), (read_workbook, 100)),
    **dict.fromkeys((".parquet", ".pq"), (read_parquet, 500)),
}
_IN_FOLDERS = frozenset(_FORMATS) - {".txt", ".dat", ".asc", ".prn"}  # these are as often notes as logs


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


def read_sheets(path: Path) -> list[Sheet]:
    """Everything tabular in a file, by its suffix."""
    reader, megabytes = _FORMATS.get(path.suffix.lower(), (None, 2000))
    check_file(path, megabytes)
    if reader is None:
        raise InputError(
            f"{path}: its suffix is not one of {', '.join(_FORMATS)} or .toml. Rename or export it."
        )
    sheets = [sheet for sheet in reader(path) if len(sheet.lines)]
    if not sheets:
        raise InputError(f"{path} has a header but no rows of numbers. Export it again, with its data.")
    return sheets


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


def split_by_well(sheet: Sheet, header: str | None = None) -> list[Sheet]:
    """One sheet for each well in a table's well column, in order of first appearance."""
    column = sheet.named(header) if header else None if sheet.is_log else sheet.first_named(WELL_HEADERS)
    if column is None or not any(column.labels()):
        return [sheet]
    labels, notes = column.labels(), list(sheet.notes)
    sheet = replace(
        sheet, columns=tuple(replace(c, whole=c.values) for c in sheet.columns if c is not column)
    )
    blank = labels == ""
    if blank.any():
        if blank[0] or pd.Series(labels[~blank]).duplicated().any():
            raise InputError(
                f'{sheet.origin}, line {sheet.lines[np.argmax(blank)]}: "{column.header}" is empty, so the '
                "row belongs to no well. Fill it in, or delete the row."
            )
        labels = pd.Series(labels).mask(blank).ffill().to_numpy(object)  # merged cells, named once each
        notes.append(Note("info", "", f"{sheet.origin}: rows with no well name belong to the well above."))
    codes, written = pd.factorize(labels)
    if len(written) > MAX_WELLS:
        raise InputError(
            f'{sheet.origin}: "{column.header}" names over {MAX_WELLS:,} wells, the limit. Split the table.'
        )
    # Two spellings of one well would put it on both sides of a blind test.
    first: dict[tuple[str, ...], int] = {}
    same_as = np.array([first.setdefault(well_key(name), i) for i, name in enumerate(written)])
    for i in np.flatnonzero(same_as != np.arange(len(written))):
        notes.append(
            Note("warning", written[same_as[i]], f'"{written[i]}" in {sheet.origin} is read as this well.')
        )
    rows_of = pd.Series(codes).groupby(same_as[codes]).indices
    return [
        replace(
            sheet.take(rows),
            well=written[code],
            notes=tuple(notes) if code == 0 else (),
            dropped=sheet.dropped if code == 0 else (),
        )
        for code, rows in rows_of.items()
    ]
