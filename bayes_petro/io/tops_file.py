"""Give wells their tops from a file, whichever command or study file names it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from bayes_petro.errors import InputError
from bayes_petro.io.meaning.tops import ANY_WELL, read_tops, tops_of
from bayes_petro.wells.marks import HEADER_NAMES
from bayes_petro.wells.survey import in_measured_depth
from bayes_petro.wells.well import Note, Top, Well

type TopsColumns = Mapping[str, str | int] | None


@dataclass(frozen=True)
class TopsFile:
    path: Path
    by_well: dict[str, tuple[Top, ...]]

    @classmethod
    def read(cls, path: Path, unit: str | None, columns: TopsColumns, **more: Any) -> Self:
        """`more` is for `read_tops`."""
        return cls(path, read_tops(path, unit=unit, columns=columns, **more))

    @classmethod
    def given(cls, path: str | os.PathLike | None, unit: str | None, columns: TopsColumns) -> Self | None:
        """From --tops, --tops-unit and --tops-columns."""
        if path is None:
            if unit is not None:
                raise InputError('--tops-unit is for --tops. In a study file, write units = { tops = "m" }.')
            if columns:
                raise InputError("--tops-columns is for --tops. In a study file, give them as tops_columns.")
            return None
        return cls.read(Path(path), unit, columns)

    def check_wells(self, count: int) -> None:
        if ANY_WELL in self.by_well and count > 1:
            raise InputError(
                f"{self.path} has no well column, so it can serve one well only. Add a WELL column."
            )

    def of(self, well: Well, aliases: Sequence[str]) -> tuple[Top, ...]:
        """The tops under the well's name, an alias or a name in its header; () if there are none."""
        names = (well.name, well.alias, *aliases, *(well.identity.get(k, "") for k in HEADER_NAMES))
        return in_measured_depth(tops_of(self.by_well, *names), well, str(self.path))

    def lacks(self, well: Well) -> str:
        return f"{self.path} has no tops for well {well.name} ({well.origin}), only for {self._listed()}."

    def attach(self, well: Well, aliases: Sequence[str], notes: list[Note], remedy: str) -> Well:
        """The well with these tops in place of its own, or with none and a warning."""
        found = self.of(well, aliases)
        if not found:
            text = f"{self.path.name} has no tops for it, only for {self._listed()}. {remedy}"
            notes.append(Note("warning", well.name, text))
        return replace(well, tops=found)

    def _listed(self) -> str:
        return ", ".join(list(self.by_well)[:20]) + ", ..." * (len(self.by_well) > 20)
