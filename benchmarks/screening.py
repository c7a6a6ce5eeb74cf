"""Log screening: false alarms on sound wells, faults found, and speed.

Each real well is judged by a model of the other wells of its field.

    python benchmarks/screening.py [delivered] [sound] [rock] [planted] [speed]
"""

import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from common import SHARED, dorset_study, seconds, show

from bayes_petro.io.load import load_study, load_wells
from bayes_petro.screening.findings import Screening
from bayes_petro.screening.log_model import LogModel
from bayes_petro.screening.screen import screen
from bayes_petro.screening.training import screen_training
from bayes_petro.wells.sampling import sample_at
from bayes_petro.wells.units import QUANTITIES
from bayes_petro.wells.well import Curve, Well

HERE, FAULTS = Path(__file__).parent, SHARED.parent / "faults"
FIVE = ("GR", "DT", "RT", "RHOB", "NPHI")
INPUTS = {"COSTA": ("GR", "RT", "RHOB", "NPHI")}
KNOWN_FAULTY = {("COSTA", "HW-3"), ("COSTA with DT", "HW-3"), ("Dorset", "2")}
SHIFTS = {"RHOB": (0.08, 0.15, 0.25), "NPHI": (0.05, 0.1, 0.15), "DT": (10, 20), "GR": (30, 60)}
FACTORS = {"GR": (0.5, 2, 3), "NPHI": (0.5, 1.5), "DT": (0.8, 1.25), "RT": (10, 1000)}

type Plant = Callable[[Well, np.ndarray], dict[str, np.ndarray]]


@cache
def field(name: str) -> tuple[Well, ...]:
    if name == "Dorset":
        with tempfile.TemporaryDirectory() as folder:
            return load_study(dorset_study(Path(folder))).wells
    paths = {
        "Volve": HERE / "volve.toml",
        "Volve plugs": SHARED / "volve" / "plugs.csv",
        "COSTA": sorted((SHARED / "costa").glob("*.las")),
        "synthetic": FAULTS / "field" / "study.toml",
    }
    return load_study(paths[name.removesuffix(" with DT")]).wells


@cache
def model_of(name: str, without: str = "") -> LogModel:
    inputs = INPUTS.get(name, FIVE)
    wells = [well for well in field(name) if well.name != without]
    return screen_training(wells, inputs, [QUANTITIES[log].unit for log in inputs])[0]


def plug_rows(well: Well) -> np.ndarray:
    if well.core.row is not None:
        return well.core.row
    return np.abs(well.depth[:, None] - well.core.depth).argmin(axis=0)


def listed(found: Screening, top: float = -np.inf, base: float = np.inf) -> str:
    faults = [fault for fault in found.faults if fault.base >= top and fault.top <= base]
    return "; ".join(f"{fault.log} {fault.kind} {fault.top:.0f}-{fault.base:.0f}" for fault in faults)


def percentages(found: Screening, rows: np.ndarray | slice) -> dict[str, float]:
    masks = {"lose a log": found.faulty.any(axis=1), "unlike": found.unlike, "too few": found.too_few}
    masks |= {"any of these": np.any(list(masks.values()), axis=0), "edge": found.edge}
    return {f"{name} %": 100 * float(mask[rows].mean()) for name, mask in masks.items()}


def delivered() -> None:
    rows = []
    for well in load_wells(FAULTS / "new_wells").wells:
        found = screen(well, model_of("synthetic"))
        rows.append({"well": well.name, **percentages(found, slice(None)), "faults": listed(found)})
    show(pd.DataFrame(rows), "One well, delivered in eleven ways")


def sound() -> None:
    rows, faulty = [], []
    for name in ("Volve", "Volve plugs", "COSTA", "COSTA with DT", "Dorset"):
        shares, counts = [], []
        for well in field(name):
            found, plugs = screen(well, model_of(name, well.name)), plug_rows(well)
            if (name, well.name) in KNOWN_FAULTY:
                faults = listed(found, well.core.depth.min(), well.core.depth.max())
                faulty.append({"field": name, "well": well.name, "faults in the core": faults})
            else:
                shares.append(percentages(found, plugs))
                counts.append(len(plugs))
        table = pd.DataFrame(shares)
        means = table.apply(np.average, weights=counts).to_dict()
        rows.append(
            {"field": name, "plugs": sum(counts), **means, "worst well %": table["any of these %"].max()}
        )
    show(pd.DataFrame(rows), "Cored depths of sound wells")
    show(pd.DataFrame(faulty), "Real faults")


def rock() -> None:
    rows = []
    for well in field("Volve"):
        found = screen(well, model_of("Volve", well.name))
        for top, below in zip(well.tops, well.tops[1:], strict=False):
            if top.zone.startswith(("Draupne", "Hugin")):
                inside = (well.depth >= top.depth) & (well.depth < below.depth)
                rows.append({"interval": f"{well.name} {top.zone}", **percentages(found, inside)})
        if well.name == "BT2":
            coal = (well.depth > 4179) & (well.depth < 4190) & (well.curves["RHOB"].values < 2.1)
            rows.append({"interval": "BT2 coal (Sleipner, under 2.1 g/cm3)", **percentages(found, coal)})
    for well in load_wells(SHARED / "volve_scale" / "porosity.csv").wells:
        # These have no tops. The reservoir lies below the hottest shale, the Draupne.
        gamma = pd.Series(well.curves["GR"].values).rolling(30, center=True).median()
        below = (well.depth > well.depth[gamma.idxmax()]) & (gamma < 80).to_numpy()
        found = screen(well, model_of("Volve"))
        rows.append({"interval": f"{well.name} below Draupne, under 80 gAPI", **percentages(found, below)})
    well = next(well for well in field("COSTA") if well.name == "HW-27")
    rows.append({"interval": "HW-27", **percentages(screen(well, model_of("COSTA", well.name)), slice(None))})
    show(pd.DataFrame(rows), "Rock like and unlike the core")


def changed(log: str, factor: float, shift: float, well: Well, rows: np.ndarray) -> dict[str, np.ndarray]:
    values = well.curves[log].values
    return {log: np.where(rows, factor * values + shift, values)}


def stuck(log: str, well: Well, rows: np.ndarray) -> dict[str, np.ndarray]:
    return changed(log, 0.0, well.curves[log].values[rows][0], well, rows)


def slipped(log: str, metres: float, well: Well, rows: np.ndarray) -> dict[str, np.ndarray]:
    return {log: sample_at(well.depth, well.curves[log].values, well.depth - metres)}


def washed(light: float, inches: float, well: Well, rows: np.ndarray) -> dict[str, np.ndarray]:
    """A rough cave, with a caliper that shows it or with none."""
    cave = rows * (1 + 0.25 * np.sin(3 * well.depth))
    caliper = 8.5 + inches * cave if inches else np.full(len(rows), np.nan)
    density, neutron = (well.curves[log].values for log in ("RHOB", "NPHI"))
    return {"RHOB": density - light * cave, "NPHI": neutron + 0.4 * light * cave, "CALI": caliper}


def plants(inputs: Sequence[str]) -> Iterator[tuple[str, str, float, Plant]]:
    """Each fault's log, name and thickness (m; infinite for the whole well), and how to plant it."""
    for log in inputs:
        for metres in (np.inf, 25.0):
            for size in SHIFTS.get(log, ()):
                for shift in (size,) if log == "GR" else (size, -size):
                    yield log, f"shift {size:g}", metres, partial(changed, log, 1.0, shift)
            for factor in FACTORS.get(log, ()):
                yield log, f"times {factor:g}", metres, partial(changed, log, factor, 0.0)
        for metres in (3.0, 10.0, np.inf):
            yield "any", "flat", metres, partial(stuck, log)
        for metres in (1.0, 2.0, 5.0):
            yield log, f"off depth {metres:g} m", np.inf, partial(slipped, log, metres)
    for light in (0.15, 0.3, 0.5):
        yield "RHOB", f"washout {light:g}, caliper +3 in", 6.0, partial(washed, light, 3.0)
        yield "RHOB", f"washout {light:g}, no caliper", 6.0, partial(washed, light, 0.0)


def planted() -> None:
    """Found: the log is out, or there is no value, at four fifths of the plugs that the fault touches."""
    trials = []
    for name in ("Volve", "COSTA"):
        for well in (well for well in field(name) if (name, well.name) not in KNOWN_FAULTY):
            model, plugs = model_of(name, well.name), plug_rows(well)
            middle = np.median(well.depth[plugs])
            for log, fault, metres, plant in plants(model.inputs):
                rows = np.abs(well.depth - middle) <= metres / 2
                new = plant(well, rows)
                curves = {key: Curve(values, QUANTITIES[key].unit, key) for key, values in new.items()}
                found = screen(replace(well, curves=well.curves | curves), model)
                at, columns = plugs[rows[plugs]], [model.inputs.index(key) for key in new if key != "CALI"]
                hit = (np.isnan(found.logs[at, columns[0]]) | found.unlike[at]).mean() >= 0.8
                blamed = np.delete(found.faulty[at], columns, axis=1).any(axis=1).mean() > 0.5
                extent = "whole" if metres == np.inf else f"{metres:g} m"
                trials.append(
                    (log, fault, f"{name} {extent if extent == 'whole' else 'run'}", extent, hit, blamed)
                )
    table = pd.DataFrame(trials, columns=["log", "fault", "column", "extent", "found", "blamed"])
    table.loc[table["fault"] == "flat", "fault"] += ", " + table["extent"]

    def score(group: pd.DataFrame) -> str:
        wrong = group["blamed"].sum()
        return f"{group['found'].sum()}/{len(group)}" + (f" ({wrong})" if wrong else "")

    scores = table.groupby(["log", "fault", "column"], sort=False)[["found", "blamed"]].apply(score)
    title = "Planted faults found; in brackets, how often a sound log was blamed. A shifted run is 25 m long"
    show(scores.unstack(sort=False).fillna("").reset_index(), title)


def speed() -> None:
    well, model, rows = field("Volve")[0], model_of("Volve"), []
    for count in (1_000, 10_000, 100_000, 1_000_000):
        source = np.resize(np.flatnonzero((well.depth > 3825) & (well.depth < 4080)), count)
        curves = {name: replace(curve, values=curve.values[source]) for name, curve in well.curves.items()}
        long = replace(well, depth=0.1524 * np.arange(count), curves=curves)
        cored = replace(long, core=replace(well.core, depth=long.depth, row=None))
        fit = partial(LogModel.fit, [cored], model.inputs, model.units)
        screening, fitting = seconds(partial(screen, long, model), fit, repeats=2, cpu=True)
        rows.append(
            {"depths or plugs": count, "screen, ms": 1e3 * screening, "LogModel.fit, ms": 1e3 * fitting}
        )
    show(pd.DataFrame(rows), "Processor time")
    rows = []
    for name in ("Volve", "COSTA"):
        run = partial(screen_training, field(name), model_of(name).inputs, model_of(name).units)
        rows.append({"field": name, "screen_training, s": seconds(run, repeats=2, cpu=True)[0]})
    show(pd.DataFrame(rows), "Screening the training wells")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (delivered, sound, rock, planted, speed)}
    for name in sys.argv[1:] or parts:
        parts[name]()
