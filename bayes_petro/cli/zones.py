"""`bayes-petro zones`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bayes_petro.api import ZONE_REALISATIONS
from bayes_petro.cli.options import ZONE_OPTIONS, declare, for_api, passing_on
from bayes_petro.cli.refits import announcing_refits
from bayes_petro.cli.terminal import print_table, print_text
from bayes_petro.cli.well_commands import WELL_OPTIONS, LogFiles, ModelFile, finish, running
from bayes_petro.targets import TARGETS

if TYPE_CHECKING:
    import pandas as pd

_CUTOFFS = {
    f"{name}_cutoff": declare(
        float | None, None, f"The least net {name}, {target.unit}.", show_default=f"{target.cutoff:g}"
    )
    for name, target in TARGETS.items()
    if target.cutoff is not None
}


@passing_on(
    **ZONE_OPTIONS,
    **_CUTOFFS,
    tvd=declare(str | None, None, "True vertical depth.", metavar="CURVE", show_default="TVD, if present"),
    along_hole=declare(bool, False, "Ignore any TVD curve.", "--along-hole"),
    realisations=declare(int, ZONE_REALISATIONS, "Joint draws to summarise."),
    **WELL_OPTIONS,
)
def zones(
    model: ModelFile,
    logs: LogFiles,
    out: Annotated[Path, typer.Option(metavar="FILE.csv", help="The zone table.")] = Path(
        "outputs/zones.csv"
    ),
    **options: Any,
) -> None:
    """Give each zone's porosity, net-to-gross, kh and averages of permeability, with their intervals."""
    from bayes_petro.api.zones import zones as run

    with announcing_refits(), running() as progress:
        result = run(model, logs, out=out, progress=progress, **for_api(options))
    _show(result.table)
    finish(result, f"Zones: {out}")


def _show(table: "pd.DataFrame") -> None:
    import pandas as pd

    from bayes_petro.report.page.table_text import format_number

    for (well, tie, unit), rows in table.groupby(["well", "treated_as", "depth_unit"], sort=False):
        known = rows[rows["predicted_thickness"] > 0]
        shown = pd.DataFrame({"zone": known["zone"], f"thickness ({unit})": known["predicted_thickness"]})
        shown["outside range"] = known["outside_share"]
        shown["no logs"] = known["missing_share"] + known["unlogged_share"]
        for name, label, text in (
            *(
                (name, name, format_number if t.logarithmic else "{:.3f}".format)
                for name, t in TARGETS.items()
            ),
            ("net_to_gross", "net/gross", "{:.2f}".format),
            ("kh", f"kh (mD.{unit})", format_number),
        ):
            if f"{name}_q50" in known:
                figures = known[[f"{name}_q50", f"{name}_q10", f"{name}_q90"]].to_numpy()
                shown[label] = ["{} ({}-{})".format(*map(text, row)) for row in figures]
        basis = " or ".join(known["thickness_basis"].unique()) or "along hole"
        print_table(shown, f"{well}: {tie}; thickness {basis}", {"outside range": ".0%", "no logs": ".0%"})
        if len(known) < len(rows):
            print_text(f"No depth has every input in: {', '.join(rows['zone'].drop(known.index))}\n")
    net = " and ".join(
        f"{name} >= {table[f'{name}_cutoff'].iloc[0]:g} {target.unit}"
        for name, target in TARGETS.items()
        if f"{name}_cutoff" in table
    )
    print_text(f"Figures are Q50 (Q10-Q90), over the thickness that has logs. Net: {net or 'all of it'}.")
