"""Each zone's averages and totals, with their intervals."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from bayes_petro.api import ZONE_REALISATIONS
from bayes_petro.apply.batches import check_at_least
from bayes_petro.apply.curve_files import provenance
from bayes_petro.apply.depth_units import DEPTH_UNITS
from bayes_petro.apply.opened_model import Model, core_basis, model_notes, open_model, wells_for
from bayes_petro.apply.target_curves import model_header
from bayes_petro.apply.workers import runner_for
from bayes_petro.apply.zone_columns import column_meanings
from bayes_petro.apply.zone_notes import fitness_notes
from bayes_petro.apply.zone_rules import NetRules, Texts
from bayes_petro.apply.zone_table import DrawnWell, ZoneSettings, zone_tables
from bayes_petro.errors import Failure, InputError
from bayes_petro.execution.jobs import Progress
from bayes_petro.io.load import Data
from bayes_petro.io.tops_file import TopsFile
from bayes_petro.model.spec import check_choice, whole_names
from bayes_petro.wells.well import Note

FEWEST_REALISATIONS, MOST_REALISATIONS = 20, 100_000


@dataclass(frozen=True)
class ZoneSummary:
    """What `zones` found.

    Attributes:
        table: a row for each zone of each well, with NAME_q10, _q50, _q90 and _mean for each quantity.
        field: the same for each zone over all wells, and last for all cored formations together.
        draws: with `keep_draws`, a row for each draw of each zone of each well.
        field_draws: a row for each draw of each row of `field`.
        columns: the unit and the meaning of each column of `table` and `field`.
        files: those that were written, by kind.
        basis: how each target's training core was measured.
        notes: what the user should check.
        failures: the wells or files that were skipped, and why.
    """

    table: pd.DataFrame
    field: pd.DataFrame
    draws: pd.DataFrame | None
    field_draws: pd.DataFrame
    columns: pd.DataFrame
    files: dict[str, Path]
    basis: dict[str, str]
    notes: tuple[Note, ...]
    failures: tuple[Failure, ...]


def zones(
    model: Model,
    logs: Data,
    tops: str | os.PathLike | None = None,
    out: str | os.PathLike | None = None,
    *,
    tops_unit: str | None = None,
    tops_columns: Mapping[str, str | int] | None = None,
    zones: str | Sequence[str] | None = None,
    net: Texts = None,
    pay: Texts = None,
    exclude: Texts = None,
    saturation: str | None = None,
    tvd: str | None = None,
    along_hole: bool = False,
    well: str | None = None,
    new: bool = False,
    realisations: int = ZONE_REALISATIONS,
    seed: int = 0,
    depth_unit: str | None = None,
    report: bool = True,
    save_draws: bool = False,
    keep_draws: bool = False,
    force: bool = False,
    jobs: int | None = None,
    dask: str | None = None,
    progress: Progress | None = None,
    **cutoffs: float | None,
) -> ZoneSummary:
    """Summarise each zone of `logs`: files, folders, a study file or a DataFrame.

    Args:
        model: a fitted model, or its file.
        tops: a table of WELL, ZONE and TOP, in `tops_unit` if it states none. By default, the study file's,
            or those that the model holds for a well that is tied to its core.
        out: NAME.csv for the table. NAME_field.csv, NAME.xlsx and NAME.html are written beside it.
        tops_columns: the header, or the position from 1, of any of the tops' well, zone, top and base.
        zones: the names of the zones to keep to.
        cutoffs: the least that is net, in each target's unit, as `porosity_cutoff=0.08`.
        net, pay: further cut-offs on curves or targets, such as "VSH<=0.4". Pay is net that passes its own.
        exclude: flag curves, such as one for coal. No depth is net where one of them is raised.
        saturation: the curve of water saturation; by default an SW in the cut-offs, or else the target.
        tvd: the curve of true vertical depth; by default any named TVD. `along_hole` uses none.
        well, new: as for `predict`.
        realisations: the number of joint draws, from `seed`.
        depth_unit: "m" or "ft"; by default the first well's.
        report: False leaves out the page.
        save_draws, keep_draws: write every well's draws to a file, and return them.

    Every figure covers only the part of its zone that has enough logs. A well that cannot be read or has
    no tops is skipped, with a SkippedWellWarning. If no well is left, that is an InputError.
    """
    check_at_least("--seed", seed, 0)
    if not FEWEST_REALISATIONS <= realisations <= MOST_REALISATIONS:
        raise InputError(
            f"--realisations is {realisations}. Give {FEWEST_REALISATIONS} to {MOST_REALISATIONS:,}."
        )
    if tvd and along_hole:
        raise InputError("--tvd and --along-hole contradict each other. Give one of them.")
    if depth_unit is not None:
        check_choice("depth-unit", depth_unit := depth_unit.lower(), DEPTH_UNITS)
    if save_draws and out is None:
        raise InputError("save_draws needs `out`. Give that, or take the draws with keep_draws=True.")
    model, model_files = open_model(model)
    rules = NetRules.given(model.targets, cutoffs, net, pay, exclude, saturation)
    picks = TopsFile.given(tops, tops_unit, tops_columns)
    others = model_files + ([picks.path] if picks else [])
    wells = wells_for(model, logs, well=well, new=new, others=others, tvd=tvd, keep=rules.curves)
    files, kept = None, []
    if out is not None:
        from bayes_petro.report.zones.files import ZoneFiles

        files = ZoneFiles(Path(out), model, rules, wells, report=report, draws=save_draws, force=force)

    def receive(drawn: DrawnWell) -> None:
        if files:
            files.add(drawn)
        if keep_draws:
            kept.append(drawn.draws())

    tables = zone_tables(
        model,
        wells,
        picks,
        ZoneSettings(
            whole_names(zones), rules, along_hole, depth_unit, realisations, seed, report and bool(files)
        ),
        runner_for=partial(runner_for, jobs=jobs, dask=dask, progress=progress),
        check=files.check if files else lambda held: None,
        receive=receive,
    )
    on_model = [*model_notes(model), *fitness_notes(model)]
    if files:
        about = model_header(model, model_files) | provenance("zones", model.inputs, model.units, [])
        about |= {"Draws": f"{realisations:,}, seed {seed}", "Net": rules.net_text}
        files.write(tables, about | ({"Pay": rules.pay_text} if "pay_rule" in tables.wells else {}), on_model)
    names = dict.fromkeys([*tables.wells, *tables.field])
    return ZoneSummary(
        tables.wells,
        tables.field,
        pd.concat(kept, ignore_index=True) if keep_draws else None,
        tables.field_draws,
        column_meanings(names, model.targets, tables.wells["depth_unit"].iloc[0]),
        files.paths if files else {},
        core_basis(model),
        (*on_model, *wells.notes),
        tuple(wells.failures),
    )
