"""The study file's word that a log is sound or faulty, whatever screening finds."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayes_petro.errors import InputError
from bayes_petro.io.study_file import LogInterval, Settings, StudyFile
from bayes_petro.wells.units import METRES
from bayes_petro.wells.well import Overrule, Well


def with_overrules(wells: Sequence[Well], entries: Sequence[Settings], shared: StudyFile) -> list[Well]:
    """Each well with what is said of all wells, and then with what its own entry says, which so wins."""
    if len(wells) == len(shared.well):  # or else a well that was not read may have the log
        for said in (*shared.sound, *shared.faulty):
            _check(said, wells, "any well")
    overruled = []
    for well, entry in zip(wells, entries, strict=True):
        for said in (*entry.sound, *entry.faulty):
            _check(said, [well], f"well {well.name}")
        overruled.append(replace(well, overrules=(*_overrules(well, shared), *_overrules(well, entry))))
    return overruled


def _check(said: LogInterval, wells: Sequence[Well], whose: str) -> None:
    """Refuse a statement that is about nothing, as it is most likely mistyped."""
    holders = [well for well in wells if well.find_curve(said.log)]
    if not holders:
        curves = dict.fromkeys(name for well in wells for name in well.curves)
        raise InputError(
            f"{said.log} is called sound or faulty, but it is not a log of {whose}. Use one of "
            f"{', '.join(curves)}."
        )
    is_whole = np.isinf([said.top, said.base]).all()
    if not is_whole and not any(
        ((well.file_depth >= said.top) & (well.file_depth <= said.base)).any() for well in holders
    ):
        raise InputError(
            f"{said.log} is called sound or faulty from {said.top:g} to {said.base:g}, where it has no depth "
            f"in {whose}. Give the depths as the log file has them, in its unit, or leave them out."
        )


def _overrules(well: Well, settings: Settings) -> list[Overrule]:
    """The widest first, so that an exception wins over its rule."""
    metres = METRES.get(well.depth_unit, 1.0)
    overrules = [
        Overrule(log, is_sound, said.top * metres, said.base * metres)
        for is_sound, statements in ((True, settings.sound), (False, settings.faulty))
        for said in statements
        if (log := well.find_curve(said.log))
    ]
    for overrule in overrules:
        if replace(overrule, sound=not overrule.sound) in overrules:
            raise InputError(
                f"{overrule.log} of well {well.name} is called both sound and faulty. Remove one of the two."
            )
    far = 1e6  # m; stands for an open end, so that open intervals can be compared
    return sorted(overrules, key=lambda each: max(each.top, -far) - min(each.base, far))
