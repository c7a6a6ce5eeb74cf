"""The page of `inspect --out`."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from matplotlib.figure import Figure

from bayes_petro.report.first_look.coverage import coverage
from bayes_petro.report.first_look.crossplots import (
    Dress,
    Points,
    crossplots,
    density_neutron_axes,
    poro_perm_axes,
)
from bayes_petro.report.first_look.histograms import Distribution, histograms
from bayes_petro.report.inspection import Inspection
from bayes_petro.report.merging import merged_warnings
from bayes_petro.report.page.html import Block, Bullets, Details, Page, Picture, Section
from bayes_petro.report.page.panels import MOST_POINTS
from bayes_petro.targets import PERMEABILITY, POROSITY, TARGETS
from bayes_petro.wells.geology import plug_positions, positions
from bayes_petro.wells.labels import category_key
from bayes_petro.wells.mnemonics import ALIASES, DEFAULT_INPUTS
from bayes_petro.wells.plugs import ZONE
from bayes_petro.wells.study import Study
from bayes_petro.wells.units import written_depth_unit
from bayes_petro.wells.well import Well

_MOST_LOGS = 20
_NEAR_A_PLUG = 1.0  # m
_NO_ZONE = "In no zone"

type Placed = tuple[Points, np.ndarray]  # with their positions in the well


def inspection_page(found: Inspection, zones: Sequence[str], depth_unit: str | None) -> Page:
    """Crossplots and histograms keep to `zones`, if any are named."""
    study = found.study

    def wanted(well: Well) -> np.ndarray:
        inside = study.geology(well).within(zones, positions(well.depth)) if zones else True
        return np.broadcast_to(inside, well.depth.shape)

    warnings = merged_warnings(found.notes)
    return Page(
        "A first look at the data",
        f"Crossplots and histograms keep to {', '.join(zones)}." if zones else "",
        sections=[
            Section("Which logs each well has", _coverage(found, depth_unit)),
            Section("Porosity and permeability", _poro_perm(study)),
            Section("Density and neutron", _density_neutron(study, wanted)),
            Section("Histograms", _histograms(found, wanted)),
            Section("What to check", [Bullets(warnings)] if warnings else []),
        ],
    )


def _coverage(found: Inspection, unit: str | None) -> list[Block]:
    wells = [well for well in found.study.wells if np.isfinite(well.depth).any()]
    if not wells:
        return ["No well has depths."]
    unit = unit or Counter(written_depth_unit(well.depth_unit) for well in wells).most_common(1)[0][0]
    held = Counter(name for well in wells for name in well.curves if name not in well.core_columns)
    logs = list(dict.fromkeys([*found.inputs, *(n for n in ALIASES if n in held), *dict(held.most_common())]))
    caption = "Where each log has readings. The inputs are blue, plugs are red, and tops are dashed."
    if len(logs) > _MOST_LOGS:
        caption += f" Left out: {', '.join(logs[_MOST_LOGS:])}."
    return _pictures("coverage", coverage(wells, logs[:_MOST_LOGS], found.inputs, unit), caption)


def _poro_perm(study: Study) -> list[Block]:
    placed = {}
    for well in study.wells:
        if (core := well.core) is not None:
            both = core.has(POROSITY.name) & core.has(PERMEABILITY.name)
            x, y = core.values[POROSITY.name], core.values[PERMEABILITY.name]
            points = Points(x, y, core.censored[PERMEABILITY.name])
            placed[well.name] = points.take(both), plug_positions(well)[both]
    caption = "Plugs that have both measurements, by {}."
    if any(points.censored.any() for points, _ in placed.values()):
        caption += " A triangle is a permeability below the detection limit."
    blocks = _by_well_and_zone("poro-perm", study, placed, poro_perm_axes, caption)
    return blocks or ["No plug has both a porosity and a permeability."]


def _density_neutron(study: Study, wanted: Callable[[Well], np.ndarray]) -> list[Block]:
    placed, matrices = {}, Counter[str]()
    for well in study.wells:
        if {"NPHI", "RHOB"} <= well.curves.keys():
            x, y = well.curves["NPHI"].values, well.curves["RHOB"].values
            both = np.isfinite(x) & np.isfinite(y) & wanted(well)
            placed[well.name] = Points(x, y, np.zeros_like(both)).take(both), positions(well.depth)[both]
            matrices[well.curves["NPHI"].matrix] += 1
    matrix = next((name for name, _ in matrices.most_common() if name), "")
    caption = (
        "Depths that have both logs, by {}. The lines are clean, water-filled rock, marked at every 0.1 of "
        "porosity. They are approximate, as neutron tools differ."
    )
    caption += "" if matrix else " No file states the neutron's scale, so they are drawn for limestone's."
    blocks = _by_well_and_zone("density-neutron", study, placed, density_neutron_axes(matrix), caption)
    return blocks or ["No depth has both a density and a neutron log."]


def _by_well_and_zone(
    name: str, study: Study, placed: dict[str, Placed], dress: Dress, caption: str
) -> list[Block]:
    placed = {well: each for well, each in placed.items() if len(each[1])}
    if not placed:
        return []
    every = Points(*map(np.concatenate, zip(*(points for points, _ in placed.values()), strict=True)))
    groupings = {"well": {well: points for well, (points, _) in placed.items()}}
    if zones := dict(_zone_rows(study, placed)):
        groupings["zone"] = {zone: every.take(rows) for zone, rows in zones.items()}
    blocks: list[Block] = []
    for by, groups in groupings.items():
        text = caption.format(by)
        if any(len(points.x) > MOST_POINTS for points in groups.values()):
            text += f" At most {MOST_POINTS:,} evenly spaced points of each {by} are drawn."
        blocks += _pictures(f"{name}-by-{by}", crossplots(groups, every, dress), text)
    return blocks if zones else [*blocks, "None of these lies in a zone. Give --tops to see them by zone."]


def _zone_rows(study: Study, placed: dict[str, Placed]) -> Iterator[tuple[str, np.ndarray]]:
    """Each zone's rows among all wells' points, from the top down. Spellings of one name are one zone."""
    named, order = [], list[str]()
    for well in (well for well in study.wells if well.name in placed):
        geology, where = study.geology(well), placed[well.name][1]
        named.append(geology.at(where)[0].get(ZONE, np.full(len(where), "")))
        place = 0
        for key in map(category_key, geology.names(ZONE)):  # a new zone goes under this well's last
            if key not in order:
                order.insert(place, key)
            place = order.index(key) + 1
    names, codes = np.unique(np.concatenate(named).astype(str), return_inverse=True)
    keys = np.array(list(map(category_key, names)))
    spelt = {key: str(name) for key, name in zip(keys, names, strict=True) if name}
    for key in sorted(spelt, key=order.index):
        yield spelt[key], np.flatnonzero((keys == key)[codes])
    if spelt and "" in names:
        yield _NO_ZONE, np.flatnonzero((names == "")[codes])


def _histograms(found: Inspection, wanted: Callable[[Well], np.ndarray]) -> list[Block]:
    wells, quantities, none = found.study.wells, [], np.empty(0)
    rows = [(inside := wanted(well), inside & _cored_interval(well)) for well in wells]
    for name in dict.fromkeys([*found.inputs, *DEFAULT_INPUTS]):
        curves = [well.curves.get(well.find_curve(name) or "") for well in wells]
        curves = [curve if curve and curve.values.ndim == 1 else None for curve in curves]
        unit = next((curve.unit for curve in curves if curve), "")
        whole, cored = (
            [_finite(c.values[own[part]]) if c else none for c, own in zip(curves, rows, strict=True)]
            for part in (0, 1)
        )
        quantities.append(Distribution(f"{name} ({unit})" if unit else name, unit == "ohm.m", whole, cored))
    for name, target in TARGETS.items():
        plugs = [_finite(well.core.values[name]) if well.core else none for well in wells]
        title = f"Core {target.title.lower()} ({target.unit})"
        quantities.append(Distribution(title, target.logarithmic, [none] * len(wells), plugs))
    quantities = [each for each in quantities if any(map(len, [*each.whole, *each.cored]))]
    caption = (
        "The whole log is grey, and the cored interval is blue; each is scaled to its own peak. The tick is "
        "the median of the cored interval, or of the whole log in a well without core."
    )
    names = [well.name for well in wells]
    return _pictures("histograms", histograms(names, quantities), caption) if quantities else []


def _cored_interval(well: Well) -> np.ndarray:
    """(n,) True near a plug, so that the rock between two distant cores does not count."""
    rows, plugs = positions(well.depth), np.sort(_finite(plug_positions(well))) if well.core else np.empty(0)
    return np.searchsorted(plugs, rows - _NEAR_A_PLUG) < np.searchsorted(plugs, rows + _NEAR_A_PLUG)


def _finite(values: np.ndarray) -> np.ndarray:
    return values[np.isfinite(values)]


def _pictures(name: str, figures: Sequence[Figure], caption: str) -> list[Block]:
    first, *rest = (Picture(name, figure, caption) for figure in figures)
    return [first, *([Details("The others", rest)] if rest else [])]
