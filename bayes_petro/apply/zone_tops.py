"""Which tops belong to each well of `zones`."""

from collections.abc import Mapping
from pathlib import Path

from bayes_petro.apply.input_wells import InputWell
from bayes_petro.errors import InputError
from bayes_petro.io.meaning.tops import ANY_WELL, read_tops, tops_of
from bayes_petro.wells.well import Top


class ZoneTops:
    """The tops of --tops, or else those that a study file gave each well."""

    def __init__(self, path: Path | None, unit: str | None, columns: Mapping[str, str | int] | None) -> None:
        self.path, self.files = path, [path] if path else []
        if path is None and unit is not None:
            raise InputError('--tops-unit is for --tops. In a study file, write units = { tops = "m" }.')
        if path is None and columns:
            raise InputError("--tops-columns is for --tops. In a study file, give them as tops_columns.")
        self.by_well = read_tops(path, unit=unit, columns=columns) if path else {}

    def check_wells(self, count: int) -> None:
        if ANY_WELL in self.by_well and count > 1:
            raise InputError(
                f"{self.path} has no well column, so it can serve one well only. Add a WELL column."
            )

    def of(self, each: InputWell) -> tuple[Top, ...]:
        name = each.well.name
        if self.path is None:
            if not each.well.tops:
                raise InputError(f"Well {name} has no tops. Give --tops FILE, or name them in a study file.")
            return each.well.tops
        if found := tops_of(self.by_well, *each.names, each.core_use.well, each.stem):
            return found
        listed = ", ".join(list(self.by_well)[:20]) + ", ..." * (len(self.by_well) > 20)
        raise InputError(
            f"{self.path} has no tops for well {name} ({each.well.origin}), only for {listed}. "
            "If it is one of those, give its name with --well."
        )
