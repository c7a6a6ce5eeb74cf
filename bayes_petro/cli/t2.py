"""`bayes-petro t2`: fit, compare and predict NMR T2 distributions."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bayes_petro.errors import InputError

if TYPE_CHECKING:
    from bayes_petro.t2.bins import BinOptions
    from bayes_petro.t2.derived_curves import Cutoffs
    from bayes_petro.wells.well import Note

t2 = typer.Typer(no_args_is_help=True, help="NMR T2 distributions: decompose them, or synthesise them.")

_BINS, _FLUIDS = "T2 bins", "Fluid volumes"

Logs = Annotated[list[Path], typer.Argument(metavar="LOGS...", help="Log files, or a study file.")]
WellName = Annotated[
    str | None, typer.Option("--well", metavar="NAME", help="The well, if there are several.")
]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="The seed of all random choices.")]
Jobs = Annotated[int | None, typer.Option(min=1, help="Cores to use.", show_default="all")]
Bins = Annotated[
    str | None,
    typer.Option(
        metavar="PREFIX", help="The start of the bin curves' names, or an array curve.", rich_help_panel=_BINS
    ),
]
T2Range = Annotated[
    tuple[float, float] | None,
    typer.Option(
        metavar="FIRST_MS LAST_MS",
        help="The end bins' times; the rest are log-spaced.",
        rich_help_panel=_BINS,
    ),
]
T2Times = Annotated[
    str | None, typer.Option(metavar="MS,MS,...", help="Every bin's time.", rich_help_panel=_BINS)
]
BinUnit = Annotated[
    str | None,
    typer.Option(metavar="pu|v/v", help="The bins' unit, in place of the file's.", rich_help_panel=_BINS),
]
ClayCutoff = Annotated[
    float | None,
    typer.Option(
        metavar="MS", help="Clay-bound water lies below it.", show_default="3", rich_help_panel=_FLUIDS
    ),
]
Cutoff = Annotated[
    float | None,
    typer.Option(metavar="MS", help="Free fluid lies above it.", show_default="33", rich_help_panel=_FLUIDS),
]
Carbonate = Annotated[bool, typer.Option("--carbonate", help="Make --cutoff 92 ms.", rich_help_panel=_FLUIDS)]


@t2.command()
def fit(
    logs: Logs,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .las or .csv file; figures go beside it.")],
    bins: Bins = None,
    t2_range: T2Range = None,
    t2_times: T2Times = None,
    bin_unit: BinUnit = None,
    clay_cutoff: ClayCutoff = None,
    cutoff: Cutoff = None,
    carbonate: Carbonate = False,
    components: Annotated[int, typer.Option(min=1, max=3, help="The most Gaussians at a depth.")] = 2,
    figures: Annotated[bool, typer.Option(help="Draw the distribution log and sample fits.")] = True,
    well: WellName = None,
    seed: Seed = 0,
    jobs: Jobs = None,
) -> None:
    """Fit Gaussians at each depth, and derive fluid volumes and permeability, calibrated to any core."""
    from bayes_petro.cli.terminal import print_table, print_text
    from bayes_petro.t2.fit import fit_t2

    found = fit_t2(
        logs,
        out,
        _bin_options(bins, t2_range, t2_times, bin_unit),
        _cutoffs(clay_cutoff, cutoff, carbonate),
        well=well,
        components=components,
        figures=figures,
        seed=seed,
        jobs=jobs,
    )
    _print_notes(found.notes)
    print_table(found.summary, "Gaussian fits", {"median R2": ".4f", found.summary.columns[-1]: ".1%"})
    if found.calibration is not None:
        print_table(
            found.calibration, "Constants calibrated to core", dict.fromkeys(("q10", "q50", "q90"), ".3g")
        )
    print_text(f"Wrote {', '.join(map(str, found.files))}")


@t2.command()
def compare(
    logs: Logs,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="For scores.csv, report.html and model.nc.")
    ] = Path("outputs/t2"),
    bins: Bins = None,
    t2_range: T2Range = None,
    t2_times: T2Times = None,
    bin_unit: BinUnit = None,
    inputs: Annotated[
        str | None,
        typer.Option(metavar="GR,DT,...", help="The logs to learn from.", show_default="the usual ones"),
    ] = None,
    split: Annotated[
        list[str] | None,
        typer.Option(
            metavar="wells|blocks|random",
            help="What is held out; repeatable.",
            show_default="wells if several have NMR, else blocks; and random",
        ),
    ] = None,
    model: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="gp, forest, mlp-bins, mlp-parameters or mean; repeatable. gp is always scored.",
            show_default="all",
        ),
    ] = None,
    seed: Seed = 0,
    jobs: Jobs = None,
) -> None:
    """Score a GP and baselines at synthesising T2 distributions from ordinary logs, and save the GP."""
    from bayes_petro.cli.progress import progress_bars
    from bayes_petro.cli.terminal import print_table, print_text
    from bayes_petro.t2.compare import MODELS, compare_t2
    from bayes_petro.t2.synthesis.report import FORMATS

    with progress_bars() as progress:
        found = compare_t2(
            logs,
            out,
            _bin_options(bins, t2_range, t2_times, bin_unit),
            inputs=None if inputs is None else inputs.split(","),
            splits=[name.lower() for name in split or ()],
            models=[name.lower() for name in model or MODELS],
            seed=seed,
            jobs=jobs,
            progress=progress,
        )
    _print_notes(found.notes)
    print_table(found.account, "Rows")
    print_table(found.scores, f"T2 distributions from {', '.join(found.model.inputs)}", FORMATS)
    for line in found.findings:
        print_text(line)
    print_text(f"Wrote {', '.join(map(str, found.files))}")


@t2.command()
def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL.nc", help="The model that t2 compare saved.")],
    logs: Logs,
    out: Annotated[
        Path, typer.Option(metavar="FILE|DIR", help="A .las or .csv file, or a folder for many wells.")
    ],
    clay_cutoff: ClayCutoff = None,
    cutoff: Cutoff = None,
    carbonate: Carbonate = False,
    well: WellName = None,
) -> None:
    """Write synthetic T2 logs, with 80% bands, for wells without NMR."""
    from bayes_petro.cli.terminal import print_table, print_text
    from bayes_petro.t2.predict import predict_t2

    found = predict_t2(model, logs, out, _cutoffs(clay_cutoff, cutoff, carbonate), well=well)
    _print_notes(found.notes)
    if len(found.summary):
        print_table(found.summary.drop(columns="file"), "Depths")
        print_text(f"Wrote {', '.join(found.summary['file'])}")
    if found.failures:
        raise InputError("\n".join(found.failures))


def _bin_options(
    prefix: str | None, t2_range: tuple[float, float] | None, times: str | None, unit: str | None
) -> "BinOptions":
    from bayes_petro.t2.bins import BinOptions

    try:
        listed = None if times is None else [float(time) for time in times.replace(",", " ").split()]
    except ValueError:
        raise InputError(f"--t2-times {times} is not a list of numbers. Give ms, as in 4,8,16,32.") from None
    return BinOptions(prefix, t2_range, listed, unit)


def _cutoffs(clay: float | None, free: float | None, carbonate: bool) -> "Cutoffs":
    from bayes_petro.t2.derived_curves import Cutoffs
    from bayes_petro.t2.volumes import CARBONATE_CUTOFF_MS

    usual = Cutoffs(free=CARBONATE_CUTOFF_MS) if carbonate else Cutoffs()
    return Cutoffs(usual.clay if clay is None else clay, usual.free if free is None else free)


def _print_notes(notes: Iterable["Note"]) -> None:
    from bayes_petro.cli.terminal import print_text

    for note in notes:
        if note.level == "warning":
            print_text(f"Warning: {note}", "yellow", stderr=True)
        else:
            print_text(str(note))
