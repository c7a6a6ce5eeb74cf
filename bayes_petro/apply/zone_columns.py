"""The unit and the meaning of each column of the zone tables."""

import re
from collections.abc import Iterable, Sequence

import pandas as pd

from bayes_petro.targets import GRAIN_DENSITY, WATER_SATURATION, Target

STATISTICS = {
    "q10": "The 10% quantile of the joint draws: the low case, which some call P90.",
    "q50": "The median of the joint draws.",
    "q90": "The 90% quantile of the joint draws: the high case, which some call P10.",
    "mean": "The mean of the joint draws. Means of totals add up over wells and zones, and quantiles do not.",
    "response_share": "The share of the variance that comes from the field's and the wells' unknown response "
    "to the logs, which more core would reduce. The rest is the rock's own scatter.",
}
EXTRAPOLATED = "_extrapolated_share"  # follows a target's name
_STATISTIC = re.compile(rf"(.+)_({'|'.join(STATISTICS)})")
_L, _KH = "{unit}", "mD.{unit}"
_COLUMNS = {
    "well": ("", "The well's name."),
    "zone": ("", "The zone's name in the tops."),
    "wells": ("", "The number of wells that have figures in the zone."),
    "top": (_L, "Measured depth of the top."),
    "base": (_L, "Measured depth of the base."),
    "depth_unit": ("", "The unit of every depth and thickness."),
    "thickness_basis": ("", "Whether thickness is along hole, or vertical (TVD) with no correction for dip."),
    "gross_thickness": (_L, "The whole zone, logged or not."),
    "predicted_thickness": (_L, "The part that has predictions."),
    "unlike_thickness": (_L, "Rock unlike any that was cored (FLAG 4). It is never net, and adds no kh."),
    "null_curve_thickness": (_L, "The predicted part where a cut-off's curve or the saturation is null."),
    "outside_share": (
        "fraction",
        "Of the zone's length, the part at the edge of the training rock (FLAG 1).",
    ),
    "missing_share": ("fraction", "The part with too few logs (FLAG 2), which no figure covers."),
    "fewer_logs_share": (
        "fraction",
        "The part where a log is missing or faulty, predicted from the rest (FLAG 3).",
    ),
    "unlogged_share": ("fraction", "The part with no samples, which no figure covers."),
    "treated_as": ("", "Whether the prediction is tied to the well's own core."),
    "formation_cored": (
        "",
        "Whether a training well has core in this zone. If not, figures are extrapolated.",
    ),
    "plugs": ("", "The number of core plugs in the zone."),
    "cored_share": ("fraction", "The share of the gross thickness that plugs stand for."),
    "core_kh": (
        _KH,
        "The plugs' permeability times the thickness that each stands for: the cored part alone.",
    ),
    "core_k_arithmetic": ("mD", "Arithmetic mean permeability of the plugs, weighted by thickness."),
    "core_k_geometric": ("mD", "Geometric mean permeability of the plugs, weighted by thickness."),
    "porosity": ("v/v", "Mean porosity of the predicted thickness."),
    "phi_h": (_L, "Pore thickness: the sum of porosity times thickness."),
    "kh": (_KH, "The sum of permeability times thickness, on the core's basis. It is not effective kh."),
    "k_arithmetic": ("mD", "kh over the predicted and unlike thickness, for flow along the beds."),
    "k_geometric": ("mD", "Geometric mean permeability of the predicted thickness."),
    "k_harmonic": ("mD", "Harmonic mean permeability of the predicted thickness."),
    **{
        name: described
        for kind in ("net", "pay")
        for name, described in {
            f"{kind}_thickness": (_L, f"The thickness that passes {kind}_rule."),
            f"{kind}_to_gross": ("fraction", f"{kind}_thickness over the predicted and unlike thickness."),
            f"{kind}_porosity": ("v/v", f"Mean porosity of the {kind}, in the draws that have any."),
            f"{kind}_phi_h": (_L, f"Pore thickness of the {kind}."),
            f"{kind}_kh": (_KH, f"kh of the {kind}."),
            f"{kind}_rule": ("", f"What counts as {kind}."),
        }.items()
    },
    "hc_phi_h": (_L, "Hydrocarbon pore thickness: the sum of porosity x (1 - Sw) x thickness over the pay."),
    "pay_sw": ("v/v", "Water saturation of the pay, weighted by pore volume."),
    "kv_kh": (
        "ratio",
        "Harmonic mean vertical over arithmetic mean horizontal permeability: the zone's own.",
    ),
    "plug_kv_kh": ("ratio", "Geometric mean vertical over horizontal permeability: a typical plug's."),
    "converged": ("", "Whether the model's fit converged."),
    "guessed_units": ("", "Units that had to be guessed in reading the data."),
}
_WEIGHTS = {WATER_SATURATION: "pore volume", GRAIN_DENSITY: "grain volume"}


def column_meanings(columns: Iterable[str], targets: Sequence[Target], depth_unit: str) -> pd.DataFrame:
    """The `unit` and `meaning` of each column, and the `quantity` of which it may be a `statistic`."""
    known = {name: (unit.format(unit=depth_unit), text) for name, (unit, text) in _COLUMNS.items()}
    for target in targets:
        name, unit, words = target.name, target.unit, target.title.lower()
        has_porosity = any(each.name == "porosity" for each in targets)
        weight = _WEIGHTS.get(target, "thickness") if has_porosity else "thickness"
        known = {
            name: (unit, f"Arithmetic mean {words}, weighted by {weight}."),
            f"{name}_geometric": (unit, f"Geometric mean {words}."),
            f"{name}_harmonic": (unit, f"Harmonic mean {words}."),
            f"core_{name}": (unit, f"Mean {words} of the plugs, weighted by the thickness of each."),
            f"core_{name}_geometric": (unit, f"Geometric mean {words} of the plugs, weighted by thickness."),
            name + EXTRAPOLATED: (
                "fraction",
                "Of the predicted thickness, the part whose logs are far outside those of the plugs with "
                f"{words}. Do not rely on that target there, or on figures that come from it.",
            ),
            f"{name}_cutoff": (unit, f"The least {words} that is net."),
            f"{name}_basis": (
                "",
                f"How the training core's {words} was measured, which the figures stand for.",
            ),
        } | known
    rows = {}
    for column in columns:
        found = None if column in known else _STATISTIC.fullmatch(column)
        quantity, statistic = found.groups() if found else (column, "")
        unit, meaning = known[quantity]
        rows[column] = quantity, statistic, "fraction" if statistic == "response_share" else unit, meaning
    return pd.DataFrame.from_dict(rows, orient="index", columns=["quantity", "statistic", "unit", "meaning"])
