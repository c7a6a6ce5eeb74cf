"""Totals over wells, added up draw by draw as the wells arrive."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from bayes_petro.apply.zone_columns import EXTRAPOLATED
from bayes_petro.apply.zone_core import core_figures
from bayes_petro.apply.zone_draws import draw_table, summaries
from bayes_petro.apply.zone_plan import ZonePlan
from bayes_petro.apply.zone_sums import Sums, ratio, zone_quantities
from bayes_petro.targets import Target
from bayes_petro.wells.labels import category_key

ALL_CORED, ALL_ZONES = "All cored formations", "All zones"
_THICKNESSES = ("gross_thickness", "predicted_thickness", "unlike_thickness", "null_curve_thickness")
_SHARES = ("outside_share", "missing_share", "fewer_logs_share", "unlogged_share")


@dataclass
class _Total:
    """Sums (k,) or (1,), and the wells and the bases of the thickness that has figures."""

    sums: Sums = field(default_factory=dict)
    wells: set[int] = field(default_factory=set)
    bases: set[str] = field(default_factory=set)

    def add(self, other: "_Total") -> None:
        self.sums = {name: self.sums.get(name, 0.0) + values for name, values in other.sums.items()}
        self.wells |= other.wells
        self.bases |= other.bases


def fact_sums(plan: ZonePlan) -> Sums:
    """The plan's thicknesses and shares (spans, 1), in a form that adds up over wells."""

    def column(name: str) -> np.ndarray:
        return np.array([[facts[name]] for facts in plan.facts], dtype=float)

    length = column("base") - column("top")
    sums = {name: column(name) for name in _THICKNESSES if name in plan.facts[0]}
    # The gross is unknown where a zone runs past the TVD curve.
    sums["gross_thickness"] = np.fmax(
        sums["gross_thickness"], sums["predicted_thickness"] + sums["unlike_thickness"]
    )
    sums |= {"length": length} | {name: column(name) * length for name in _SHARES}
    sums |= {name: column(name) * sums["predicted_thickness"] for name in _extrapolated(plan.facts[0])}
    return {name: np.nan_to_num(values) for name, values in sums.items()}


class FieldTotals:
    """Zones are one formation if their names differ only in case and separators."""

    def __init__(self, targets: Sequence[Target]) -> None:
        self._targets, self._wells = targets, 0
        self._names: dict[str, str] = {}
        self._order: list[str] = []
        self._zones: dict[str, _Total] = {}
        self._parts: dict[frozenset[str], _Total] = {}  # by the formations that cover them

    def add(self, plan: ZonePlan, sums: Sums) -> None:
        """One well, with the `sums` of its plan's spans."""
        self._wells += 1

        def own(row: int) -> _Total:
            facts, total = plan.facts[row], _Total({name: values[row] for name, values in sums.items()})
            if facts["predicted_thickness"] + facts["unlike_thickness"] > 0:
                total.wells, total.bases = {self._wells}, {facts["thickness_basis"]}
            return total

        keys = [category_key(zone.name) for zone in plan.zones]
        for row, (key, zone) in enumerate(zip(keys, plan.zones, strict=True)):
            if key not in self._names:
                below = (self._order.index(later) for later in keys[row:] if later in self._names)
                self._order.insert(next(below, len(self._order)), key)
                self._names[key] = zone.name
            self._zones.setdefault(key, _Total()).add(own(row))
        for row, names in plan.parts.items():
            self._parts.setdefault(frozenset(map(category_key, names)), _Total()).add(own(row))

    def tables(self, cored: dict[str, bool | None], depth_unit: str) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The figures and the draws of each formation, and last of all that are `cored`, by `category_key`.

        If none is known to be cored, the last is of all zones.
        """
        chosen = {key for key in self._order if cored[key]}
        together = _joined(part for keys, part in self._parts.items() if keys & chosen or not chosen)
        totals = [*(self._zones[key] for key in self._order), together]
        sums = {name: np.array([total.sums[name] for total in totals]) for name in together.sums}
        marks = [cored[key] for key in self._order]
        facts = pd.DataFrame(
            {
                "zone": [*map(self._names.get, self._order), ALL_CORED if chosen else ALL_ZONES],
                "wells": [len(total.wells) for total in totals],
                "depth_unit": depth_unit,
                "thickness_basis": [" and ".join(sorted(total.bases)) or "along hole" for total in totals],
                **{name: sums[name][:, 0] for name in _THICKNESSES if name in sums},
                **{name: ratio(sums[name], sums["length"])[:, 0] for name in _SHARES},
                **{
                    name: np.nan_to_num(ratio(sums[name], sums["predicted_thickness"])[:, 0])
                    for name in _extrapolated(sums)
                },
                "formation_cored": pd.array([*marks, True if chosen else None], dtype="boolean"),
                **core_figures(sums, self._targets),
            }
        )
        quantities = zone_quantities(sums, self._targets)
        return facts.join(summaries(quantities)), draw_table(facts[["zone", "depth_unit"]], quantities)


def _extrapolated(names: Iterable[str]) -> list[str]:
    return [name for name in names if name.endswith(EXTRAPOLATED)]


def _joined(totals: Iterable[_Total]) -> _Total:
    together = _Total()
    for total in totals:
        together.add(total)
    return together
