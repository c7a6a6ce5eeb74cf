"""Pick each well's deviation survey from the files that a study file names."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from bayes_petro.errors import InputError
from bayes_petro.io.formats.read import clear_nulls, read_sheets
from bayes_petro.io.formats.sheet import Options, Sheet
from bayes_petro.io.meaning.survey import is_survey
from bayes_petro.io.meaning.well_column import split_by_well
from bayes_petro.io.study_file import WellEntry
from bayes_petro.wells.names import could_be_one_well, match_well


class StudySurveys:
    """Each file is read once, however many wells it serves."""

    def __init__(self, entries: Sequence[WellEntry], locate: Callable[[str], Path]) -> None:
        self._names = [name for entry in entries for name in (entry.name, entry.alias) if name]
        self._users = Counter(entry.survey for entry in entries)
        self._locate = locate
        self._by_well = cache(self._read)

    def of(self, entry: WellEntry) -> Sheet:
        by_well = self._by_well(entry.survey, entry.encoding)
        name = match_well(entry.name, by_well) or (entry.alias and match_well(entry.alias, by_well))
        if not name and len(by_well) == self._users[entry.survey] == 1:
            only, sheet = next(iter(by_well.items()))
            stated = sheet.well or sheet.well_above
            if not stated or any(could_be_one_well(stated, own) for own in (entry.name, entry.alias) if own):
                name = only
        if not name:
            raise InputError(
                f"{self._locate(str(entry.survey))} has no survey of well {entry.name}, only of "
                f"{', '.join(by_well)}. Give each well its own file or rows under WELL, or give its name "
                "there "
                'as alias = "...".'
            )
        return clear_nulls(by_well[name], entry.null)

    def _read(self, name: str, encoding: str | None) -> dict[str, Sheet]:
        sheets = read_sheets(self._locate(name), Options(encoding))
        known = self._names if self._users[name] > 1 else []
        parts = [
            part
            for sheet in list(filter(is_survey, sheets)) or sheets[:1]
            for part in split_by_well(sheet, None, known)
        ]
        return {part.well or part.well_above or part.title or name: part for part in parts}
