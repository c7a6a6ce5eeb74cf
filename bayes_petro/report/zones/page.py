"""The page that `zones` writes beside its tables."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from bayes_petro.apply.zone_columns import STATISTICS, column_meanings
from bayes_petro.apply.zone_rules import NetRules
from bayes_petro.apply.zone_table import DrawnWell
from bayes_petro.model.field_model import FieldModel
from bayes_petro.report.page.html import Block, Bullets, Details, Heading, Page, Section, Table
from bayes_petro.report.tracks.applied import applied_logs
from bayes_petro.report.tracks.viewer import LogViewer
from bayes_petro.report.tracks.well_logs import WellLogs
from bayes_petro.report.zones.tables import (
    EXTRAPOLATED_MEANING,
    NO_CORE_MEANING,
    extrapolations,
    label_of,
    shown,
    with_figures,
)
from bayes_petro.targets import TARGETS, Target

_THICKNESS = ("gross_thickness", "predicted_thickness", "unlike_thickness", "net_thickness", "net_to_gross")
_PORES = ("porosity", "net_porosity", "phi_h", "net_phi_h")
_FLOW = ("kh", "net_kh", "pay_kh")
_MEAN_K = ("k_arithmetic", "k_geometric", "k_harmonic")
_PAY = ("pay_thickness", "pay_porosity", "pay_sw", "hc_phi_h")
_CORE = ("plugs", "cored_share", "core_porosity", "porosity", "core_kh", "core_k_arithmetic", "k_arithmetic")
_COVER = ("outside_share", "fewer_logs_share")
_TOTALS = ("net_thickness", "phi_h", "hc_phi_h", "kh")
_MOST_NAMED = 12  # formations in the findings
_MOST_OPEN = 6  # wells whose tables are not folded


def zone_logs(model: FieldModel, rules: NetRules, well: DrawnWell) -> WellLogs:
    """A well for the log viewer."""

    def on_every_row(values: np.ndarray) -> np.ndarray:
        whole = np.full((len(well.each.flag), *values.shape[1:]), np.nan)
        whole[well.rows] = values
        return whole

    meaning = f"Net is the share of draws with {rules.net_text}."
    return applied_logs(
        model,
        well.each,
        {name: on_every_row(values) for name, values in well.drawn.curves.items()},
        uncored=well.uncored,
        net=on_every_row(well.drawn.net),
        pay=on_every_row(well.drawn.pay) if rules.pay else None,
        net_meaning=meaning + (f" Pay is {rules.pay_text}." if rules.pay else ""),
    )


def zone_page(
    wells: pd.DataFrame,
    field: pd.DataFrame,
    targets: Sequence[Target],
    viewer: LogViewer,
    about: Mapping[str, str],
    *,
    warnings: Sequence[str],
    doubts: Sequence[str],
) -> Page:
    """`warnings` concern the model and head the page. `doubts` concern the wells."""
    meanings = column_meanings(dict.fromkeys([*wells, *field]), targets, wells["depth_unit"].iloc[0])
    units, by_well = meanings["unit"].to_dict(), wells.groupby(["well", "treated_as"], sort=False)
    of_wells: list[Block] = []
    for (name, tie), rows in by_well:
        title, blocks = f"{name}: {tie}", _tables(rows, ("top", "base"), targets, units)
        of_wells += [Details(title, blocks)] if len(by_well) > _MOST_OPEN else [Heading(title), *blocks]
    of_field = [
        "Totals are sums over the wells, draw by draw. They are not volumes: no area or map enters them.",
        *_tables(field, ("wells",), targets, units),
    ]
    quantities = meanings[meanings["statistic"] == "q50"]
    glossary = [f"{label_of(row.quantity)}: {row.meaning}" for row in quantities.itertuples()]
    return Page(
        "Zone summary",
        subtitle=f"Figures are Q50 (Q10-Q90), and Q10 is the low case. Net is {about['Net']}.",
        findings=_findings(field, units),
        warnings=warnings,
        sections=[
            Section("Field", of_field),
            Section("Logs", [viewer]),
            Section("Wells", of_wells),
            Section("What to check", [Bullets(doubts)] if doubts else []),
            Section(
                "How the figures were made",
                [
                    Bullets([f"{label}: {text}" for label, text in about.items()]),
                    Details("What each figure means", [Bullets(glossary)]),
                ],
            ),
        ],
    )


def _findings(field: pd.DataFrame, units: dict[str, str]) -> list[str]:
    total, row = field.tail(1), field.iloc[-1]
    if not row["wells"]:
        return []
    unit, where = (
        row["depth_unit"],
        f"{row['zone']}, summed over {row['wells']} well{'s' * int(row['wells'] > 1)}",
    )
    findings = [
        f"{where}: {row['predicted_thickness']:,.1f} {unit} predicted and {row['unlike_thickness']:,.1f} "
        f"{unit} unlike any cored rock, of {row['gross_thickness']:,.1f} {unit} gross "
        f"({row['thickness_basis']})."
    ]
    cored = field["zone"][field["formation_cored"].fillna(False)].tolist()[:-1]
    if 0 < len(cored) <= _MOST_NAMED:
        findings.insert(0, f"The totals are over these cored formations: {', '.join(cored)}")
    for name in (name for name in _TOTALS if f"{name}_q50" in total):
        text = f"Total {label_of(name)} is {shown(total, [name], units).iloc[0, 1]} {units[f'{name}_q50']}."
        if np.isfinite(share := row[f"{name}_response_share"]):
            text += f" Of its variance, {share:.0%} is the unknown response, which more core would reduce."
        findings.append(text)
    if doubts := [f"{label_of(name)} in {row[name]:.0%}" for name in extrapolations(total)]:
        findings.append(f"These totals have {' and '.join(doubts)} of their rock. {EXTRAPOLATED_MEANING}")
    return findings


def _tables(
    table: pd.DataFrame, first: Sequence[str], targets: Sequence[Target], units: dict[str, str]
) -> list[Block]:
    known = with_figures(table)
    lacking = [f"No depth has enough logs in: {', '.join(table['zone'].drop(known.index))}"]
    if known.empty:
        return [*lacking]
    further = [target.name for target in targets if target.name not in TARGETS]
    further += ["vertical_permeability_harmonic", "kv_kh", "plug_kv_kh"]
    basis = " or ".join(known["thickness_basis"].unique())
    marked = "" if known["formation_cored"].all() else f" {NO_CORE_MEANING}"
    cover = shown(known, _COVER, units)
    cover["no logs"] = (known["missing_share"] + known["unlogged_share"]).map("{:.0%}".format)
    for name in (name for name in ("net_thickness", "porosity", "kh") if f"{name}_q50" in known):
        share = known[f"{name}_response_share"]
        cover[f"response in {label_of(name)}"] = share.map("{:.0%}".format, na_action="ignore")
    doubts = extrapolations(known)

    def beside_doubts(names: Sequence[str]) -> pd.DataFrame:
        return shown(known, [*names, *doubts] if any(f"{name}_q50" in known for name in names) else [], units)

    tables = {
        f"Thickness ({basis}). Net/gross is of the predicted rock and that unlike any core.{marked}": (
            beside_doubts([*first, *_THICKNESS])
        ),
        "Porosity.": shown(known, _PORES, units),
        "Flow capacity, from absolute permeability on the basis of the core. It needs correcting for stress "
        "and saturation before it is compared with a well test.": shown(known, _FLOW, units),
        "Mean permeability.": shown(known, _MEAN_K, units),
        "Pay.": beside_doubts(_PAY),
        "Further targets.": beside_doubts(further),
        "Core beside the model. The core's figures cover only the cored part of a zone.": shown(
            known[known["plugs"] > 0], _CORE, units
        ),
    }
    blocks: list[Block] = [Table(rows, text) for text, rows in tables.items() if rows.iloc[:, 1:].size]
    blocks += [EXTRAPOLATED_MEANING] * bool(doubts)
    caption = f"Response: {STATISTICS['response_share']}"
    blocks.append(
        Details("What the figures cover, and where their uncertainty comes from", [Table(cover, caption)])
    )
    return blocks + [*lacking] * (len(known) < len(table))
