"""The unit of the depths that are written."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from bayes_petro.apply.input_wells import InputWell
from bayes_petro.io.writers.curves import rounded
from bayes_petro.wells.units import METRES

DEPTH_UNITS = ("m", "ft")
_DIGITS = 10


def in_one_depth_unit(wells: Iterable[InputWell], unit: str | None = None) -> Iterator[InputWell]:
    """Each well with its file's depths in `unit`; by default in the first well's."""
    for each in wells:
        well = each.well
        unit = unit or well.depth_unit
        if well.depth_unit != unit:
            depth = rounded(well.depth / METRES[unit], _DIGITS)
            each = replace(each, well=replace(well, file_depth=depth, depth_unit=unit))
        yield each
