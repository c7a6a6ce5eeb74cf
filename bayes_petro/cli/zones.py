"""`bayes-petro zones`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bayes_petro.api import ZONE_REALISATIONS
from bayes_petro.cli.options import ZONE_OPTIONS, declare, for_api, passing_on
from bayes_petro.cli.refits import announcing_refits
from bayes_petro.cli.terminal import print_table, print_text
from bayes_petro.cli.well_commands import PAGE_OPTIONS, WELL_OPTIONS, LogFiles, ModelFile, finish, running
from bayes_petro.targets import TARGETS

if TYPE_CHECKING:
    from bayes_petro.api.zones import ZoneSummary

_CUTOFFS = {
    f"{name}_cutoff": declare(
        float | None, None, f"Net cut-off on {name}, in {target.unit}.", show_default=f"{target.cutoff:g}"
    )
    for name, target in TARGETS.items()
    if target.cutoff is not None
}


@passing_on(
    **ZONE_OPTIONS,
    **_CUTOFFS,
    net=declare(
        list[str] | None, None, 'A further cut-off for net, as "VSH<=0.4". Repeatable.', metavar="TEST"
    ),
    pay=declare(list[str] | None, None, 'A cut-off for pay, as "SW<=0.5". Repeatable.', metavar="TEST"),
    exclude=declare(list[str] | None, None, "A flag of rock that is never net. Repeatable.", metavar="CURVE"),
    saturation=declare(
        str | None, None, "Water saturation, for hydrocarbon pore thickness.", metavar="CURVE"
    ),
    tvd=declare(str | None, None, "True vertical depth.", metavar="CURVE", show_default="TVD, if present"),
    along_hole=declare(bool, False, "Ignore any TVD curve.", "--along-hole"),
    realisations=declare(int, ZONE_REALISATIONS, "How many simulations of the wells to summarise."),
    save_draws=declare(bool, False, "Also write the zones' figures in each realisation.", "--save-draws"),
    **PAGE_OPTIONS,
    **WELL_OPTIONS,
)
def zones(
    model: ModelFile,
    logs: LogFiles,
    out: Annotated[
        Path, typer.Option(metavar="FILE.csv", help="The zone table. The other files are named after it.")
    ] = Path("outputs/zones.csv"),
    **options: Any,
) -> None:
    """Give each zone's porosity, net, pay and kh with their intervals, in each well and over the field."""
    from bayes_petro.api.zones import zones as run

    with announcing_refits(), running() as progress:
        result = run(model, logs, out=out, progress=progress, **for_api(options))
    _show(result)
    others = ", ".join(path.name for path in result.files.values() if path != out)
    finish(result, f"Zones: {out}, and beside it {others}")


def _show(result: "ZoneSummary") -> None:
    from bayes_petro.report.zones.tables import (
        EXTRAPOLATED_MEANING,
        NO_CORE_MEANING,
        extrapolations,
        shown,
        with_figures,
    )

    table, units = result.table, result.columns["unit"].to_dict()
    # An arithmetic mean says little of flow across the beds.
    replaced = ["permeability", *["vertical_permeability"] * ("kv_kh_q50" in table)]
    targets = [name for name in result.basis if name not in replaced]
    figures = [*targets, "net_to_gross", "kh", "kv_kh", "plug_kv_kh", "hc_phi_h"]
    titled = [
        (f"{well}: {tie}", rows) for (well, tie), rows in table.groupby(["well", "treated_as"], sort=False)
    ]
    if len(titled) > 1:
        titled.append(("Field, summed over the wells", result.field))
    for title, rows in titled:
        known = with_figures(rows)
        names = [
            "predicted_thickness",
            *["unlike_thickness"] * bool(known["unlike_thickness"].any()),
            *extrapolations(known),
            "outside_share",
        ]
        cells = shown(known, [*names, *figures], units)
        no_logs = known["missing_share"] + known["unlogged_share"]
        cells.insert(1 + len(names), "no logs", no_logs.map("{:.0%}".format))
        basis = " or ".join(known["thickness_basis"].unique()) or "along hole"
        print_table(cells, f"{title}; thickness {basis}")
        if len(known) < len(rows):
            print_text(f"No depth has enough logs in: {', '.join(rows['zone'].drop(known.index))}\n")
    if not with_figures(table)["formation_cored"].all():
        print_text(NO_CORE_MEANING)
    if extrapolations(with_figures(table)):
        print_text(EXTRAPOLATED_MEANING, "yellow")
    rules = [
        f"{kind.title()}: {table[f'{kind}_rule'].iloc[0]}."
        for kind in ("net", "pay")
        if f"{kind}_rule" in table
    ]
    print_text(" ".join(["Figures are Q50 (Q10-Q90), over the thickness that has logs.", *rules]))
