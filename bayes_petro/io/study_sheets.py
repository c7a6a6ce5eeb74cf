"""Pick each well's sheets from the files that a study file names, and check that they are that well's."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from bayes_petro.errors import InputError
from bayes_petro.io.formats.read import clear_nulls, read_sheets
from bayes_petro.io.formats.sheet import Options, Sheet
from bayes_petro.io.meaning.columns import Reading, short
from bayes_petro.io.meaning.core import candidates
from bayes_petro.io.meaning.well_column import split_by_well
from bayes_petro.io.study_file import WellEntry
from bayes_petro.targets import TARGETS
from bayes_petro.wells.names import could_be_one_well, is_distinctive, match_well, named_alike, well_key


class StudySheets:
    """The files of a study. Each is read and split by well once, however many wells it serves."""

    def __init__(self, entries: Sequence[WellEntry], locate: Callable[[str], Path]) -> None:
        self.names = [name for entry in entries for name in (entry.name, entry.alias) if name]
        self._keys = set(map(well_key, self.names))
        self._users = Counter(name for entry in entries for name in {*entry.logs, *entry.core})
        self._worksheets: defaultdict[str, tuple[str, ...]] = defaultdict(tuple)
        for entry in entries:
            for name in (entry.core or entry.logs) if entry.sheet else ():
                self._worksheets[name] += (str(entry.sheet),)
        self._locate = locate
        self._split = cache(self._split_file)

    def logs(self, entry: WellEntry, well_column: str | None) -> list[Sheet]:
        found = []
        for name in entry.logs:
            sheets = self._parts(name, entry, well_column)
            if entry.sheet and not entry.core:
                sheets = _on_worksheet(sheets, entry.sheet)
            found += _of_well(sheets, entry)
        for sheet in found:
            if not sheet.is_log and self._is_anothers(sheet.well or sheet.well_above, entry):
                raise _of_another_well(sheet, sheet.well or sheet.well_above, entry)
        return [clear_nulls(sheet, entry.null) for sheet in found]

    def core(self, entry: WellEntry, logs: Sequence[Sheet], reading: Reading) -> list[Sheet]:
        found = []
        for name in entry.core:
            sheets = self._parts(name, entry, entry.columns.get("well"))
            sheets = _on_worksheet(sheets, entry.sheet) if entry.sheet else _with_plugs(sheets, reading)
            found += _of_well(sheets, entry)
        for sheet in found:
            self._check_owner(sheet, entry, logs, reading)
        return [clear_nulls(sheet, entry.null) for sheet in found]

    def _parts(self, name: str, entry: WellEntry, well_column: str | None) -> list[Sheet]:
        return self._split(name, Options(entry.encoding, worksheets=self._worksheets[name]), well_column)

    def _split_file(self, name: str, options: Options, well_column: str | None) -> list[Sheet]:
        sheets = read_sheets(self._locate(name), options)
        # In one well's own file, labels such as 1 and 2 are more likely core runs than wells.
        known = [each for each in self.names if self._users[name] > 1 or is_distinctive(each)]
        parts = []
        for sheet in sheets:
            is_elsewhere = well_column and len(sheets) > 1 and not sheet.find(well_column)
            parts += split_by_well(sheet, None if is_elsewhere else well_column, known)
        return parts

    def _is_anothers(self, name: str, entry: WellEntry) -> bool:
        own = (well_key(entry.name), well_key(entry.alias))
        return bool(name) and well_key(name) in self._keys and well_key(name) not in own

    def _check_owner(self, sheet: Sheet, entry: WellEntry, logs: Sequence[Sheet], reading: Reading) -> None:
        """Refuse core that names another well. A name of another scheme may be the well's own."""
        name = sheet.well or sheet.well_above
        if (
            not name
            and not entry.sheet
            and is_distinctive(sheet.title)
            and self._is_anothers(sheet.title, entry)
        ):
            raise _of_another_well(sheet, sheet.title, entry)
        in_logs = (log.identity.get(item, "") for log in logs for item in ("WBN", "WELL", "UWI", "API"))
        own = list(filter(None, (entry.name, entry.alias, *(log.well for log in logs), *in_logs)))
        if self._is_anothers(name, entry):
            raise _of_another_well(sheet, name, entry)
        if not name or well_key(name) in map(well_key, own):
            return
        comparable = [each for each in own if named_alike(name, each)]
        if any(could_be_one_well(name, each) for each in comparable or own):
            return
        if comparable:
            raise _of_another_well(sheet, name, entry)
        reading.warn(
            f"{short(sheet.origin)} names its well {name}, and the logs do not. If that is this well, write "
            f'alias = "{name}" in the study file.'
        )


def _of_another_well(sheet: Sheet, name: str, entry: WellEntry) -> InputError:
    return InputError(
        f"{sheet.origin} is of well {name}, but the study file gives it to {entry.name}. Correct the path, "
        f'or if they are one well, write alias = "{name}" there.'
    )


def _with_plugs(sheets: list[Sheet], reading: Reading) -> list[Sheet]:
    named = [reading.columns[target] for target in TARGETS if target in reading.columns]
    found = [
        sheet for sheet in sheets if all(map(sheet.find, named)) and any(candidates(sheet, reading).values())
    ]
    return found or sheets[:1]


def _on_worksheet(sheets: Sequence[Sheet], title: str) -> list[Sheet]:
    found = [sheet for sheet in sheets if sheet.title.strip().casefold() == title.casefold()]
    if not found:
        titles = ", ".join(dict.fromkeys(f'"{sheet.title}"' for sheet in sheets))
        raise InputError(
            f'{sheets[0].origin}: the study file asks for sheet "{title}", but those with data are {titles}.'
        )
    return found


def _of_well(sheets: Sequence[Sheet], entry: WellEntry) -> list[Sheet]:
    """The sheets of a file that belong to a well: all if the file has one well, else those of its name."""
    names = list(dict.fromkeys(sheet.well or sheet.title for sheet in sheets))
    if len(names) > 1:
        found = match_well(entry.name, names) or match_well(entry.alias, names)
        if found is None:
            raise InputError(
                f"{sheets[0].origin}: the file holds {', '.join(names)}, and none is well {entry.name}. In "
                'the study file, give the well\'s name there as alias = "...", or its worksheet as '
                'sheet = "...".'
            )
        sheets = [sheet for sheet in sheets if (sheet.well or sheet.title) == found]
    if len(sheets) > 1 and not sheets[0].is_log:
        titles = ", ".join(f'"{sheet.title}"' for sheet in sheets)
        raise InputError(
            f'{sheets[0].origin}: well {entry.name} is on the sheets {titles}. Choose one with sheet = "...".'
        )
    return list(sheets)
