"""The zone tables as people read them, on the page and in the terminal."""

from collections.abc import Callable, Sequence

import pandas as pd

from bayes_petro.apply.zone_columns import EXTRAPOLATED
from bayes_petro.report.page.table_text import format_number

NO_CORE = "*"
NO_CORE_MEANING = f"{NO_CORE} No training well has core in this zone, so its figures are extrapolated."
EXTRAPOLATED_MEANING = (
    "A target is extrapolated in the share of the predicted thickness whose logs are far outside those of "
    "its plugs. Do not rely on it there, or on net, pay or HC pore thickness that come from it."
)
_NOTABLE = 0.01  # of the predicted thickness
_LABELS = {
    "net_to_gross": "net/gross",
    "pay_to_gross": "pay/gross",
    "phi_h": "pore thickness",
    "net_phi_h": "net pore thickness",
    "hc_phi_h": "HC pore thickness",
    "pay_sw": "pay Sw",
    "kv_kh": "kv/kh",
    "plug_kv_kh": "plug kv/kh",
    "vertical_permeability_harmonic": "kv harmonic",
    "cored_share": "cored",
    "outside_share": "at edge",
    "fewer_logs_share": "fewer logs",
    **{f"{kind}_thickness": kind for kind in ("gross", "predicted", "unlike", "net", "pay")},
}


def with_figures(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of zones that have logs enough for figures."""
    return table[table["net_thickness_mean"].notna()]


def extrapolations(table: pd.DataFrame) -> list[str]:
    """The columns that say how much of a zone a target is extrapolated in, where that is notable."""
    return [name for name in table.filter(regex=f"{EXTRAPOLATED}$") if (table[name] >= _NOTABLE).any()]


def label_of(name: str) -> str:
    return _LABELS.get(name, name.replace(EXTRAPOLATED, " extrapolated").replace("_", " "))


def shown(table: pd.DataFrame, names: Sequence[str], units: dict[str, str]) -> pd.DataFrame:
    """Each zone with those of `names` that the table has. A quantity is "Q50 (Q10-Q90)"."""
    columns = {
        "zone": table["zone"].where(table["formation_cored"].fillna(True), table["zone"] + f" {NO_CORE}")
    }
    for name in names:
        drawn = f"{name}_q50" in table
        if not drawn and name not in table:
            continue
        unit = units[f"{name}_q50" if drawn else name]
        label = label_of(name) + (f" ({unit})" if unit not in ("", "v/v", "fraction", "ratio") else "")
        text = _number_format(name, unit)
        if drawn:
            figures = table[[f"{name}_q50", f"{name}_q10", f"{name}_q90"]].dropna()
            cells = ["{} ({}-{})".format(*map(text, row)) for row in figures.to_numpy()]
            columns[label] = pd.Series(cells, figures.index, dtype=object)
        else:
            columns[label] = table[name].map(text, na_action="ignore") if unit else table[name]
    return pd.DataFrame(columns, table.index)


def _number_format(name: str, unit: str) -> Callable[[float], str]:
    if name.endswith("_share"):
        return "{:.0%}".format
    if unit in ("m", "ft"):
        return ("{:.2f}" if name.endswith("phi_h") else "{:.1f}").format
    if unit in ("v/v", "g/cm3"):
        return "{:.3f}".format
    return "{:.2f}".format if unit == "fraction" else _three_digits


def _three_digits(value: float) -> str:
    return f"{float(f'{value:.3g}'):,.0f}" if 1e3 <= abs(value) < 1e9 else format_number(value)
