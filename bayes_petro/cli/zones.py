"""`bayes-petro zones`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bayes_petro.cli.options import Dask, Jobs
from bayes_petro.cli.well_commands import LogFiles, ModelFile, New, Seed, WellName, finish, running
from bayes_petro.wells.zone_defaults import DEFAULT_CUTOFFS, ZONE_REALISATIONS

if TYPE_CHECKING:
    import pandas as pd


def zones(
    model: ModelFile,
    logs: LogFiles,
    tops: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A table of WELL, ZONE and TOP.", show_default="the study file's"),
    ] = None,
    out: Annotated[Path, typer.Option(metavar="FILE.csv", help="The zone table.")] = Path(
        "outputs/zones.csv"
    ),
    porosity_cutoff: Annotated[
        float | None,
        typer.Option(help="The least net porosity, v/v.", show_default=f"{DEFAULT_CUTOFFS['porosity']:g}"),
    ] = None,
    permeability_cutoff: Annotated[
        float | None,
        typer.Option(
            help="The least net permeability, mD.", show_default=f"{DEFAULT_CUTOFFS['permeability']:g}"
        ),
    ] = None,
    tops_unit: Annotated[str | None, typer.Option(help="m or ft, if the tops state no unit.")] = None,
    tvd: Annotated[
        str | None, typer.Option(metavar="CURVE", help="True vertical depth.", show_default="TVD, if present")
    ] = None,
    along_hole: Annotated[bool, typer.Option("--along-hole", help="Ignore any TVD curve.")] = False,
    well: WellName = None,
    new: New = False,
    realisations: Annotated[int, typer.Option(help="Joint draws to summarise.")] = ZONE_REALISATIONS,
    seed: Seed = 0,
    jobs: Jobs = None,
    dask: Dask = None,
) -> None:
    """Give each zone's porosity, net-to-gross, kh and averages of permeability, with their intervals."""
    from bayes_petro.api.zones import zones as run

    with running() as progress:
        result = run(
            model,
            logs,
            tops,
            out,
            porosity_cutoff=porosity_cutoff,
            permeability_cutoff=permeability_cutoff,
            tops_unit=tops_unit,
            tvd=tvd,
            along_hole=along_hole,
            well=well,
            new=new,
            realisations=realisations,
            seed=seed,
            jobs=jobs,
            dask=dask,
            progress=progress,
        )
    _show(result.table)
    finish(result, f"Zones: {out}")


def _show(table: "pd.DataFrame") -> None:
    import pandas as pd

    from bayes_petro.cli.terminal import print_table, print_text
    from bayes_petro.report.page.table_text import format_number

    for (well, tie, unit), rows in table.groupby(["well", "treated_as", "depth_unit"], sort=False):
        known = rows[rows["predicted_thickness"] > 0]
        shown = pd.DataFrame({"zone": known["zone"], f"thickness ({unit})": known["predicted_thickness"]})
        shown["outside range"] = known["outside_share"]
        shown["no logs"] = known["missing_share"] + known["unlogged_share"]
        for name, label in {
            "porosity": "porosity",
            "net_to_gross": "net/gross",
            "kh": f"kh (mD.{unit})",
        }.items():
            if f"{name}_q50" in known:
                text = (
                    format_number
                    if name == "kh"
                    else "{:.3f}".format
                    if name == "porosity"
                    else "{:.2f}".format
                )
                figures = known[[f"{name}_q50", f"{name}_q10", f"{name}_q90"]].to_numpy()
                shown[label] = ["{} ({}-{})".format(*map(text, row)) for row in figures]
        basis = " or ".join(known["thickness_basis"].unique()) or "along hole"
        print_table(shown, f"{well}: {tie}; thickness {basis}", {"outside range": ".0%", "no logs": ".0%"})
        if len(known) < len(rows):
            print_text(f"No depth has every input in: {', '.join(rows['zone'].drop(known.index))}\n")
    units = {"porosity": "v/v", "permeability": "mD"}
    net = [f"{t} >= {table[f'{t}_cutoff'].iloc[0]:g} {u}" for t, u in units.items() if f"{t}_cutoff" in table]
    print_text(f"Figures are Q50 (Q10-Q90), over the thickness that has logs. Net: {' and '.join(net)}.")
