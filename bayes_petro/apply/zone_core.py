"""The core's own figures for each zone, to set beside the model's."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from bayes_petro.apply.input_wells import InputWell
from bayes_petro.apply.zone_plan import ZonePlan
from bayes_petro.apply.zone_sums import Sums, ratio
from bayes_petro.io.further_targets import with_targets
from bayes_petro.model.field_model import FieldModel
from bayes_petro.targets import PERMEABILITY, Target
from bayes_petro.wells.sampling import depth_step
from bayes_petro.wells.study import Study
from bayes_petro.wells.zone_layout import overlap

type Measured = tuple[np.ndarray, np.ndarray]  # one target's (n,) log depths in m, and values

_USUAL_SPACING = 0.3  # m, for a plug with no neighbour
_GAP_SPACINGS = 3.0
_NEVER_A_GAP, _ALWAYS_A_GAP = 1.0, 3.0  # m between two plugs


def plugs_of(model: FieldModel, each: InputWell) -> dict[str, Measured]:
    """By target: the core that came with the well's logs, or else the plugs to which it is tied."""
    core, found = with_targets(Study((each.well,)), model.fits, strict=False).wells[0].core, {}
    for name, fitted in model.chosen.items():
        if core is not None and core.has(name).any():
            depth, values, rows = core.depth, core.values[name], core.has(name)
        else:
            plugs = fitted.design.plugs
            depth, values, rows = plugs.depth, plugs.value, plugs.well == each.core_use.well
        rows = rows & np.isfinite(depth)
        found[name] = depth[rows], values[rows]
    return found


def core_sums(plugs: dict[str, Measured], targets: Sequence[Target], plan: ZonePlan) -> Sums:
    """Sums (spans, 1) that add up over wells. Each plug counts for the thickness that it stands for."""
    sums: defaultdict[str, np.ndarray] = defaultdict(lambda: np.zeros((len(plan.spans), 1)))
    # One plug may have several targets, and one depth several plugs.
    counts = [np.unique(depth, return_counts=True) for depth, _ in plugs.values()]
    every = np.unique(np.concatenate([depth for depth, _ in counts]))
    plugs_at = np.zeros(len(every))
    for depth, count in counts:
        np.maximum.at(plugs_at, np.searchsorted(every, depth), count)
    for row, (inside, thickness) in enumerate(_thicknesses(every, plan)):
        sums["plugs"][row], sums["cored thickness"][row] = plugs_at[inside].sum(), thickness.sum()

    for target in targets:
        depth, values = plugs[target.name]
        distinct, place, repeats = np.unique(depth, return_inverse=True, return_counts=True)
        terms = {"thickness": np.ones(len(values)), "sum": values}
        terms |= {"log": np.log(values)} if target.logarithmic else {}
        means = {kind: np.bincount(place, each) / repeats for kind, each in terms.items()}
        for row, (inside, thickness) in enumerate(_thicknesses(distinct, plan)):
            for kind, mean in means.items():
                sums[f"core {kind} {target}"][row] = thickness @ mean[inside]
    return dict(sums)


def core_figures(sums: Sums, targets: Sequence[Target]) -> dict[str, np.ndarray]:
    """The table's columns (zones,), from `core_sums` and the `gross_thickness`."""
    share = np.minimum(np.nan_to_num(ratio(sums["cored thickness"], sums["gross_thickness"])), 1.0)
    found = {"plugs": sums["plugs"].astype(int), "cored_share": share}
    for target in targets:
        thickness, total = sums[f"core thickness {target}"], sums[f"core sum {target}"]
        if target == PERMEABILITY:
            found["core_kh"] = np.where(thickness > 0, total, np.nan)
        name = "k" if target == PERMEABILITY else target.name
        found["core_k_arithmetic" if target == PERMEABILITY else f"core_{name}"] = ratio(total, thickness)
        if target.logarithmic:
            found[f"core_{name}_geometric"] = np.exp(ratio(sums[f"core log {target}"], thickness))
    return {name: values[:, 0] for name, values in found.items()}


def _thicknesses(depth: np.ndarray, plan: ZonePlan) -> list[tuple[slice, np.ndarray]]:
    """For each span, which of the distinct, ascending depths lie in it, and the thickness of each."""
    bounds, found = _plug_bounds(depth), []
    for row, zone in enumerate(plan.spans):
        start, stop = np.searchsorted(depth, [zone.top, np.fmax(zone.base, zone.top)])
        thickness = np.zeros(stop - start)
        if stop > start:
            reaching, upper, lower = overlap(zone, *bounds)
            # What a plug beyond the top or base would stand for here goes to the zone's own nearest plug.
            owner = np.clip(np.arange(reaching.start, reaching.stop), start, stop - 1) - start
            np.add.at(thickness, owner, plan.thickness(row, upper, lower))
        found.append((slice(start, stop), thickness))
    return found


def _plug_bounds(depth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A plug stands for the rock halfway to each neighbour, but for half a usual spacing beside a gap."""
    spacing = step if 0 < (step := depth_step(depth)) <= _ALWAYS_A_GAP else _USUAL_SPACING
    apart = np.diff(depth, prepend=-np.inf, append=np.inf)
    reach = (
        np.where(apart <= np.clip(_GAP_SPACINGS * spacing, _NEVER_A_GAP, _ALWAYS_A_GAP), apart, spacing) / 2
    )
    return depth - reach[:-1], depth + reach[1:]
