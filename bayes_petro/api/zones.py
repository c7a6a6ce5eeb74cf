"""Each zone's averages and totals, with their intervals."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from bayes_petro.api import ZONE_REALISATIONS
from bayes_petro.apply.batches import check_at_least
from bayes_petro.apply.opened_model import Model, core_basis, model_notes, open_model, wells_for
from bayes_petro.apply.workers import runner_for
from bayes_petro.apply.zone_table import fitness_notes, net_cutoffs, zone_table
from bayes_petro.errors import Failure, InputError
from bayes_petro.execution.jobs import Progress
from bayes_petro.io.load import Data
from bayes_petro.io.tops_file import TopsFile
from bayes_petro.model.spec import whole_names
from bayes_petro.wells.well import Note

FEWEST_REALISATIONS, MOST_REALISATIONS = 20, 100_000


@dataclass(frozen=True)
class ZoneSummary:
    """What `zones` found.

    Attributes:
        table: a row for each zone of each well, with NAME_q10, _q50, _q90 and _mean for each quantity.
        basis: how each target's training core was measured.
        notes: what the user should check.
        failures: the wells or files that were skipped, and why.
    """

    table: pd.DataFrame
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
    tvd: str | None = None,
    along_hole: bool = False,
    well: str | None = None,
    new: bool = False,
    realisations: int = ZONE_REALISATIONS,
    seed: int = 0,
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
        out: a .csv file for the table.
        tops_columns: the header, or the position from 1, of any of the tops' well, zone, top and base.
        zones: the names of the zones to keep to.
        cutoffs: the least that is net, in each target's unit, as `porosity_cutoff=0.08`.
        tvd: the curve of true vertical depth; by default any named TVD. `along_hole` uses none.
        well, new: as for `predict`.
        realisations: the number of joint draws, from `seed`.

    Every figure covers only the part of its zone that has all the inputs. A well that cannot be read or has
    no tops is skipped, with a SkippedWellWarning. If no well is left, that is an InputError.
    """
    check_at_least("--seed", seed, 0)
    if not FEWEST_REALISATIONS <= realisations <= MOST_REALISATIONS:
        raise InputError(
            f"--realisations is {realisations}. Give {FEWEST_REALISATIONS} to {MOST_REALISATIONS:,}."
        )
    if tvd and along_hole:
        raise InputError("--tvd and --along-hole contradict each other. Give one of them.")
    model, others = open_model(model)
    net = net_cutoffs(model, cutoffs)
    picks = TopsFile.given(tops, tops_unit, tops_columns)
    others += [picks.path] if picks else []
    wells = wells_for(model, logs, well=well, new=new, others=others, tvd=tvd)
    if out is not None and Path(out).suffix.lower() != ".csv":
        raise InputError(f"Cannot write the zone table to {out}. Give --out a file name that ends in .csv.")
    table = zone_table(
        model,
        wells,
        picks,
        whole_names(zones),
        net,
        along_hole=along_hole,
        count=realisations,
        seed=seed,
        runner_for=partial(runner_for, jobs=jobs, dask=dask, progress=progress),
        out=None if out is None else Path(out),
        force=force,
    )
    notes = (*model_notes(model), *fitness_notes(model), *wells.notes)
    return ZoneSummary(table, core_basis(model), notes, tuple(wells.failures))
