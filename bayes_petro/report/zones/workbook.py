"""The zone tables as a workbook that explains itself."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from bayes_petro.apply.zone_columns import STATISTICS, column_meanings
from bayes_petro.io.writers.workbook import Sheet, write_workbook
from bayes_petro.report.zones.tables import extrapolations, with_figures
from bayes_petro.targets import Target

ALL_WELLS = "All wells"
_FORMATS = {"v/v": "0.000", "fraction": "0.00", "m": "0.00", "ft": "0.0", "g/cm3": "0.000", "": "General"}
_ANY_SIZE = "[>=100]#,##0;[>=0.1]0.00;General"
_FIRST = ("well", "zone", "formation_cored", "wells", "top", "base", "gross_thickness", "predicted_thickness")
_MAIN_FACTS = (
    *("well", "zone", "formation_cored", "top", "base"),
    *("thickness_basis", "gross_thickness", "predicted_thickness", "plugs"),
)
_MAIN_FIGURES = ("porosity", "net_to_gross", "kh", "kv_kh", "plug_kv_kh", "hc_phi_h")
_THEN = "^(unlike_thickness|plugs|cored_share)$|^core_"


def write_zone_workbook(
    wells: pd.DataFrame,
    field: pd.DataFrame,
    targets: Sequence[Target],
    about: Mapping[str, str],
    warnings: Sequence[str],
    path: Path,
) -> None:
    """`about` says how the figures were made."""
    wells, field = (table[list(dict.fromkeys(_in_order(table)))] for table in (wells, field))
    meanings = column_meanings(dict.fromkeys([*wells, *field]), targets, wells["depth_unit"].iloc[0])
    units = meanings["unit"].to_dict()
    formats = {name: _FORMATS.get(unit, _ANY_SIZE) for name, unit in units.items()}
    described = meanings.drop_duplicates("quantity")
    names = described["quantity"].where(described["statistic"] == "", described["quantity"] + "_*")
    columns = [*zip(names, described["unit"], described["meaning"], strict=True)]
    columns += [(f"*_{name}", "", text) for name, text in STATISTICS.items()]
    notes = [*about.items(), *(("Warning", text) for text in warnings)]
    sheets = [
        Sheet("Wells", wells, units, formats, frozen=2),
        Sheet("Field", field, units, formats, frozen=1),
        Sheet("Summary", _summary(wells, field), units, formats, frozen=2, opens=True),
        Sheet("Columns", pd.DataFrame(columns, columns=["column", "unit", "meaning"])),
        Sheet("About", pd.DataFrame(notes, columns=["item", "text"])),
    ]
    write_workbook(sheets, path)


def _summary(wells: pd.DataFrame, field: pd.DataFrame) -> pd.DataFrame:
    """The figures that most readers want, for the zones that have any: in each well, then over all."""
    table = with_figures(pd.concat([wells, field.assign(well=ALL_WELLS)], ignore_index=True))
    figures = [f"{name}_{level}" for name in _MAIN_FIGURES for level in ("q10", "q50", "q90")]
    return table[[name for name in (*_MAIN_FACTS, *figures, *extrapolations(table)) if name in table]]


def _in_order(table: pd.DataFrame) -> list[str]:
    """The zone and its core come first, then the figures, then how they were made."""
    figures = table.filter(regex="_(q10|q50|q90|mean)$")
    return [*(name for name in _FIRST if name in table), *table.filter(regex=_THEN), *figures, *table]
