"""`bayes-petro t2`: fit, compare and predict NMR T2 distributions."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bayes_petro.cli.options import declare, passing_on
from bayes_petro.cli.terminal import print_table, print_text
from bayes_petro.cli.well_commands import WELL_OPTIONS, LogFiles, finish_curves, print_notes, running
from bayes_petro.errors import InputError

if TYPE_CHECKING:
    from bayes_petro.t2.bins import BinOptions
    from bayes_petro.t2.derived_curves import Cutoffs

t2 = typer.Typer(no_args_is_help=True, help="NMR T2 distributions: decompose them, or synthesise them.")

_of_bins = partial(declare, rich_help_panel="T2 bins")
_of_fluids = partial(declare, rich_help_panel="Fluid volumes")
_BINS = {
    "bins": _of_bins(
        str | None, None, "The start of the bin curves' names, or an array curve.", metavar="PREFIX"
    ),
    "t2_range": _of_bins(
        tuple[float, float] | None,
        None,
        "The end bins' times; the rest are log-spaced.",
        metavar="FIRST_MS LAST_MS",
    ),
    "t2_times": _of_bins(str | None, None, "Every bin's time.", metavar="MS,MS,..."),
    "bin_unit": _of_bins(str | None, None, "The bins' unit, in place of the file's.", metavar="pu|v/v"),
}
_CUTOFFS = {
    "clay_cutoff": _of_fluids(
        float | None, None, "Clay-bound water lies below it.", metavar="MS", show_default="3"
    ),
    "cutoff": _of_fluids(float | None, None, "Free fluid lies above it.", metavar="MS", show_default="33"),
    "carbonate": _of_fluids(bool, False, "Make --cutoff 92 ms.", "--carbonate"),
}
_RUNNING = {name: WELL_OPTIONS[name] for name in ("seed", "force", "jobs")}


@t2.command()
@passing_on(
    components=declare(int, 2, "The most Gaussians at a depth.", min=1, max=3),
    figures=declare(bool, True, "Draw the distribution log and sample fits."),
    well=WELL_OPTIONS["well"],
    **_BINS,
    **_CUTOFFS,
    **_RUNNING,
)
def fit(
    logs: LogFiles,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .las or .csv file; figures go beside it.")],
    **options: Any,
) -> None:
    """Fit Gaussians at each depth, and derive fluid volumes and permeability, calibrated to any core."""
    from bayes_petro.api.t2_fit import fit_t2

    bins, cutoffs = _pop_bins(options), _pop_cutoffs(options)
    found = fit_t2(logs, out, bins, cutoffs, **options)
    print_notes(found.notes)
    print_table(found.summary, "Gaussian fits", {"median R2": ".4f", found.summary.columns[-1]: ".1%"})
    if found.calibration is not None:
        print_table(
            found.calibration, "Constants calibrated to core", dict.fromkeys(("q10", "q50", "q90"), ".3g")
        )
    print_text(f"Wrote {', '.join(map(str, found.files))}")


@t2.command()
@passing_on(
    inputs=declare(
        str | None, None, "The logs to learn from.", metavar="GR,DT,...", show_default="the usual ones"
    ),
    splits=declare(
        list[str] | None,
        None,
        "What is held out; repeatable.",
        "--split",
        metavar="wells|blocks|random",
        show_default="wells if several have NMR, else blocks; and random",
    ),
    models=declare(
        list[str] | None,
        None,
        "gp, forest, mlp-bins, mlp-parameters or mean; repeatable. gp is always scored.",
        "--model",
        metavar="NAME",
        show_default="all",
    ),
    **_BINS,
    **_RUNNING,
)
def compare(
    logs: LogFiles,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="For scores.csv, report.html and model.nc.")
    ] = Path("outputs/t2"),
    **options: Any,
) -> None:
    """Score a GP and baselines at synthesising T2 distributions from ordinary logs, and save the GP."""
    from bayes_petro.api.t2_compare import compare_t2
    from bayes_petro.t2.synthesis.report import FORMATS

    bins = _pop_bins(options)
    with running() as progress:
        found = compare_t2(logs, out, bins, progress=progress, **options)
    print_notes(found.notes)
    print_table(found.account, "Rows")
    print_table(found.scores, f"T2 distributions from {', '.join(found.model.inputs)}", FORMATS)
    for line in found.findings:
        print_text(line)
    print_text(f"Wrote {', '.join(map(str, found.files))}")


@t2.command()
@passing_on(well=WELL_OPTIONS["well"], force=WELL_OPTIONS["force"], **_CUTOFFS)
def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL.nc", help="The model that t2 compare saved.")],
    logs: LogFiles,
    out: Annotated[
        Path,
        typer.Option(metavar="PATH", help="FILE.las for one well, FILE.csv, or a folder for a file each."),
    ] = Path("outputs/t2_predict"),
    **options: Any,
) -> None:
    """Write synthetic T2 logs, with 80% bands, for wells without NMR."""
    from bayes_petro.api.t2_predict import predict_t2

    cutoffs = _pop_cutoffs(options)
    with running():
        found = predict_t2(model, logs, out, cutoffs, keep_curves=False, **options)
    finish_curves(found, out)


def _pop_bins(options: dict[str, Any]) -> "BinOptions":
    from bayes_petro.t2.bins import BinOptions

    prefix, t2_range, times, unit = map(options.pop, _BINS)
    try:
        listed = None if times is None else [float(time) for time in times.replace(",", " ").split()]
    except ValueError:
        raise InputError(f"--t2-times {times} is not a list of numbers. Give ms, as in 4,8,16,32.") from None
    return BinOptions(prefix, t2_range, listed, unit)


def _pop_cutoffs(options: dict[str, Any]) -> "Cutoffs":
    from bayes_petro.t2.derived_curves import Cutoffs
    from bayes_petro.t2.volumes import CARBONATE_CUTOFF_MS

    clay, free, carbonate = map(options.pop, _CUTOFFS)
    usual = Cutoffs(free=CARBONATE_CUTOFF_MS) if carbonate else Cutoffs()
    return Cutoffs(usual.clay if clay is None else clay, usual.free if free is None else free)
