"""The distribution of each zone's averages and totals, in each well and over all, from joint draws."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import batched
from typing import NamedTuple

import numpy as np
import pandas as pd

from bayes_petro.apply.batches import in_batches, report_failures
from bayes_petro.apply.guessed_units import training_guesses
from bayes_petro.apply.input_wells import InputWell, InputWells
from bayes_petro.apply.opened_model import core_basis
from bayes_petro.apply.uncored import cored_formations, uncored_zones
from bayes_petro.apply.well_geology import placed_wells, samples_of, values_a_row
from bayes_petro.apply.zone_columns import EXTRAPOLATED
from bayes_petro.apply.zone_core import core_figures, core_sums, plugs_of
from bayes_petro.apply.zone_draws import Drawn, draw_table, draw_well, summaries
from bayes_petro.apply.zone_field import FieldTotals, fact_sums
from bayes_petro.apply.zone_notes import coverage_notes, field_notes
from bayes_petro.apply.zone_plan import ZonePlan, plan_zones
from bayes_petro.apply.zone_rules import NetRules
from bayes_petro.apply.zone_sums import zone_quantities
from bayes_petro.errors import Failure, InputError
from bayes_petro.execution.jobs import Job, Runner
from bayes_petro.io.tops_file import TopsFile
from bayes_petro.model.field_model import FieldModel
from bayes_petro.model.realisations import seconds_to_draw
from bayes_petro.wells.labels import category_key
from bayes_petro.wells.marks import HeldWell
from bayes_petro.wells.units import written_depth_unit

_ZONE_DRAWS_AT_ONCE = 2_000_000  # zones times draws, of all the wells whose results are held together
# Columns that stand last, so that the others keep the places that a user's spreadsheet may count on.
_LAST = r"^(unlike_thickness|fewer_logs_share|null_curve_thickness|formation_cored|plugs|cored_share)$|^core_"


@dataclass(frozen=True)
class ZoneSettings:
    """`zones` are the names to keep to. With `curves`, each well's quantiles along depth are found too."""

    zones: Sequence[str]
    rules: NetRules
    along_hole: bool
    depth_unit: str | None
    count: int
    seed: int
    curves: bool


class ZoneTables(NamedTuple):
    """A row for each zone of each well; one for each zone over all wells; and the draws behind those."""

    wells: pd.DataFrame
    field: pd.DataFrame
    field_draws: pd.DataFrame
    held: list[HeldWell]


class DrawnWell(NamedTuple):
    """A well that is done. `drawn` is on the well's `rows`, and `draws` makes its table of draws."""

    each: InputWell
    rows: np.ndarray
    drawn: Drawn
    depth_unit: str
    uncored: frozenset[str]
    draws: Callable[[], pd.DataFrame]


def zone_tables(
    model: FieldModel,
    wells: InputWells,
    tops: TopsFile | None,
    settings: ZoneSettings,
    *,
    runner_for: Callable[[float], Runner],
    check: Callable[[list[HeldWell]], None],
    receive: Callable[[DrawnWell], None],
) -> ZoneTables:
    """Notes and failures are added to `wells`. No well's draws are kept, but `receive` gets each in turn.

    `check` gets all the wells as soon as they are known, which may be before they are drawn.
    """
    tables, held, guessed = list[pd.DataFrame](), list[HeldWell](), list[str]()
    field, cored = FieldTotals(model.targets), cored_formations(model, tops)
    for each, plan, drawn in _drawn_wells(model, wells, tops, settings, runner_for, check):
        sums = drawn.sums | fact_sums(plan) | core_sums(plugs_of(model, each), model.targets, plan)
        field.add(plan, sums)
        sums = {name: values[: len(plan.zones)] for name, values in sums.items()}
        quantities = zone_quantities(sums, model.targets)
        facts = pd.DataFrame(plan.facts[: len(plan.zones)]).assign(treated_as=str(each.core_use))
        core = pd.DataFrame(core_figures(sums, model.targets))
        tables.append(pd.concat([facts, core, summaries(quantities)], axis=1))
        guessed += [" ".join(map(str, [*training_guesses(model.notes), *each.guesses]))] * len(facts)
        held.append(each.held)
        wells.notes += coverage_notes(each, facts, settings.along_hole)
        draws = partial(draw_table, facts[["well", "zone", "top", "depth_unit"]], quantities)
        receive(DrawnWell(each, plan.rows, drawn, plan.unit, uncored_zones(cored, each), draws))
    report_failures(wells.failures, len(tables))

    table, made = pd.concat(tables, ignore_index=True), _how_made(model, settings.rules)
    marks = {category_key(name): cored.of(name) for name in table["zone"].unique()}
    table = table.assign(formation_cored=table["zone"].map(category_key).map(marks).astype("boolean"), **made)
    totals, field_draws = field.tables(marks, table["depth_unit"].iloc[0])
    totals = totals.assign(**made)
    if any(guessed):
        table["guessed_units"] = guessed
        totals["guessed_units"] = " ".join(dict.fromkeys(filter(None, guessed)))
    last = [*table.filter(regex=_LAST), *table.filter(regex="_response_share$"), "net_rule", "pay_rule"]
    table = table[sorted(table, key=lambda name: last.index(name) if name in last else -1)]
    table, totals = _with_extrapolation_last(table), _with_extrapolation_last(totals)
    wells.notes += field_notes(totals, held, wells.failures)
    return ZoneTables(table, totals, field_draws, held)


def _drawn_wells(
    model: FieldModel,
    wells: InputWells,
    tops: TopsFile | None,
    settings: ZoneSettings,
    runner_for: Callable[[float], Runner],
    check: Callable[[list[HeldWell]], None],
) -> Iterator[tuple[InputWell, ZonePlan, Drawn]]:
    rules, unit, fits = settings.rules, settings.depth_unit, list(model.chosen.values())
    held, namesakes = list[HeldWell](), Counter[str]()
    placed = placed_wells(model, wells, tops, settings.zones, summing=True)
    for batch in in_batches(placed, values_a_row(model) + len(rules.curves)):
        planned, seconds = list[tuple[InputWell, ZonePlan, Job]](), 0.0
        for each in batch:
            name, own_unit = each.well.name, written_depth_unit(each.well.depth_unit)
            try:
                plan = plan_zones(each, settings.zones, unit or own_unit, along_hole=settings.along_hole)
                readings = rules.readings(each.well, plan.rows, wells.notes)
            except InputError as error:
                wells.fail(name, str(error))
                continue
            if tested := [readings[curve] for curve in rules.tested_curves]:
                is_null = np.isnan(np.hstack(tested)).any(axis=1)
                for facts, (rows, thickness) in zip(plan.facts, plan.weights, strict=True):
                    facts["null_curve_thickness"] = thickness @ is_null[rows]
            unit, samples = plan.unit, samples_of(model, [(each, plan.rows)])
            namesakes[name] += 1
            stream = f"{name} {namesakes[name]}"
            drawing = settings.count, settings.seed, stream, settings.curves
            given = model, samples, readings, plan.weights, rules, *drawing
            planned.append((each, plan, Job(name, draw_well, given)))
            held.append(each.held)
            seconds += seconds_to_draw(fits, len(samples), settings.count // 2)
        if not planned:
            continue
        if wells.all_read:
            check(held)
        most = max(len(plan.spans) for _, plan, _ in planned) * settings.count
        with runner_for(seconds) as runner:
            for some in batched(planned, max(_ZONE_DRAWS_AT_ONCE // most, 1)):
                results = runner.run([job for *_, job in some], "Drawing wells")
                for (each, plan, _), result in zip(some, results, strict=True):
                    if isinstance(result, Failure):
                        wells.failures.append(result)
                    else:
                        yield each, plan, result


def _with_extrapolation_last(table: pd.DataFrame) -> pd.DataFrame:
    """A target keeps its column only if it is extrapolated in some zone."""
    shares = table.filter(regex=f"{EXTRAPOLATED}$")
    return table.drop(columns=shares.columns).join(shares.loc[:, shares.any()])


def _how_made(model: FieldModel, rules: NetRules) -> dict[str, object]:
    """The columns that are the same in every row."""
    made: dict[str, object] = {f"{target}_cutoff": float(cutoff) for target, cutoff in rules.least.items()}
    made |= {f"{target}_basis": text for target, text in core_basis(model).items()}
    made |= {"converged": model.converged, "net_rule": rules.net_text}
    return made | ({"pay_rule": rules.pay_text} if rules.pay or rules.saturation else {})
