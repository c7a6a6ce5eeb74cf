"""Write the synthetic example: two wells through a shaly, partly cemented sandstone.

Run `python data/generate.py [FOLDER]`. The seed is fixed, so the files come out the same each time.
"""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d

SEED = 20
FINE_STEP, LOG_STEP, PLUG_STEP = 0.025, 0.125, 0.25  # m
# Each zone's name, share of the interval, mean clay fraction and chance that a bed is cemented.
ZONES = (
    ("Upper Shale", 0.1, 0.62, 0.02),
    ("Upper Sand", 0.3, 0.17, 0.1),
    ("Middle Silt", 0.2, 0.5, 0.04),
    ("Lower Sand", 0.3, 0.22, 0.1),
    ("Lower Shale", 0.1, 0.62, 0.02),
)
MARGIN = 15.0  # m of log above and below the core


@dataclass(frozen=True)
class Design:
    """The top of a well's core (m), each run's plugs and true shift (m), and its offsets from the field."""

    name: str
    top: float
    runs: tuple[tuple[int, float], ...]
    porosity_offset: float
    gr_offset: float


WELLS = (
    Design(
        "A",
        2410.0,
        ((104, 1.2), (104, 0.9), (104, 0.0), (104, -0.6), (104, -0.8), (104, 0.0), (103, 1.5)),
        0.0,
        0.0,
    ),
    Design("B", 2565.0, ((104, -1.4), (104, -1.0), (103, 0.7)), 0.006, -1.5),
)
RUN_GAP = 2.0  # m of core lost between runs


def wander(rng: np.random.Generator, n: int, length: float) -> np.ndarray:
    """Smooth noise of unit variance on the fine grid, correlated over `length` m."""
    noise = gaussian_filter1d(rng.normal(size=n), length / FINE_STEP, mode="wrap")
    return (noise - noise.mean()) / noise.std()


def rock(
    rng: np.random.Generator, depth: np.ndarray, tops: np.ndarray, design: Design
) -> dict[str, np.ndarray]:
    """The true properties on the fine grid. Beds are about 1.3 m thick."""
    n = len(depth)
    bed = np.cumsum(rng.random(n) < FINE_STEP / 1.3)
    beds = bed[-1] + 1
    zone = np.clip(np.searchsorted(tops, depth, side="right") - 1, 0, None)
    mean_clay, cemented = (np.array([z[i] for z in ZONES])[zone] for i in (2, 3))
    logit = (
        np.log(mean_clay / (1 - mean_clay)) + 1.15 * rng.normal(size=beds)[bed] + 0.25 * wander(rng, n, 0.1)
    )
    clay = 1 / (1 + np.exp(-logit))
    cement = (rng.random(beds)[bed] < cemented) * rng.uniform(0.35, 0.85, beds)[bed]
    sorting = 0.012 * rng.normal(size=beds)[bed] + 0.006 * wander(rng, n, 2.0)
    porosity = np.clip(
        (0.268 + sorting + design.porosity_offset) * (1 - 0.88 * clay**1.35) * (1 - cement), 0.025, None
    )
    # Kozeny-Carman above a percolation threshold, with clay narrowing the pores.
    connected = np.clip(porosity - 0.015, 0.005, None)
    permeability = (
        800 * connected**3 / (1 - connected) ** 2 * 10 ** (-0.9 * clay**2 + 0.1 * wander(rng, n, 0.8))
    )
    return {"clay": clay, "cement": cement, "porosity": porosity, "permeability": permeability}


def tool_responses(
    rng: np.random.Generator, true: dict[str, np.ndarray], design: Design
) -> dict[str, np.ndarray]:
    """Each log on the fine grid: the rock's response, blurred to the tool's resolution, with noise."""
    clay, cement, porosity = true["clay"], true["cement"], true["porosity"]
    n = len(clay)

    def logged(response: np.ndarray, resolution: float, noise: float) -> np.ndarray:
        return gaussian_filter1d(response, resolution / FINE_STEP) + noise * wander(rng, n, 0.08)

    slowness = 55.5 + 215 * porosity + 17 * clay * (1 - cement)  # time average, in soft rock
    water = np.clip(0.78 + 0.3 * clay + 0.07 * wander(rng, n, 4.0), 0.5, 1)
    conductivity = (porosity + 0.05) ** 2 * water**2 / 0.11 + 0.38 * clay * water * (1 - cement)  # Simandoux
    return {
        "GR": logged(38 + 54 * clay**0.7 + design.gr_offset, 0.15, 2.2),
        "DT": logged(slowness, 0.15, 1.6) + 1.2 * wander(rng, n, 3.0),
        "RT": np.exp(-logged(np.log(conductivity), 0.3, 0.05)),
        "SP": logged(385 - 37 * (1 - clay) * (1 - cement), 0.45, 0.7) + 1.2 * wander(rng, n, 12.0),
    }


def las_text(name: str, depth: np.ndarray, logs: dict[str, np.ndarray]) -> str:
    curves = {
        "GR": "GAPI : Gamma ray",
        "DT": "US/F : Sonic slowness",
        "RT": "OHMM : Deep resistivity",
        "SP": "MV : Spontaneous potential",
    }
    header = [
        *("~Version", "VERS. 2.0 : CWLS LAS 2.0", "WRAP. NO : One line for each depth", "~Well"),
        f"STRT.M {depth[0]:.3f} : First depth",
        f"STOP.M {depth[-1]:.3f} : Last depth",
        f"STEP.M {LOG_STEP} : Step",
        *(
            "NULL. -999.25 : Null",
            f"WELL. {name} : Well",
            "FLD . SYNTHETIC : Field",
            "~Curve",
            "DEPT.M : Depth",
        ),
        *(f"{curve}.{rest}" for curve, rest in curves.items()),
        *("~Other", "Synthetic data, written by generate.py. No such well exists.", "~ASCII"),
    ]
    rows = zip(depth, *(logs[curve] for curve in curves), strict=True)
    return "\n".join([*header, *("{:.3f} {:7.2f} {:7.2f} {:7.3f} {:7.2f}".format(*row) for row in rows), ""])


def core_text(
    rng: np.random.Generator, design: Design, depth: np.ndarray, true: dict[str, np.ndarray]
) -> str:
    lines = [
        f"Routine core analysis of well {design.name} (synthetic)",
        "",
        "Core no.,Plug,Depth,Helium porosity,Kair hor.",
        ",,(m),(%),(mD)",
    ]
    top, plug = design.top, 0
    for run, (plugs, shift) in enumerate(design.runs, 1):
        for driller in top + PLUG_STEP * np.arange(plugs):
            plug += 1
            porosity, permeability = (
                np.interp(driller + shift, depth, true[name]) for name in ("porosity", "permeability")
            )
            scatter = rng.normal(size=2)  # a plug is far smaller than the rock that a log sees
            porosity *= np.exp(0.045 * scatter[0])
            permeability = max(permeability * 10 ** (0.07 * scatter[0] + 0.1 * scatter[1]), 0.001)
            lines.append(f"{run},{plug},{driller:.2f},{100 * porosity:.2f},{permeability:.3g}")
        top += PLUG_STEP * plugs + RUN_GAP
    return "\n".join([*lines, ""])


def generate() -> dict[str, str]:
    """The text of each file, by its name."""
    files, tops_lines = {}, ["WELL,ZONE,TOP (m)"]
    for number, design in enumerate(WELLS):
        rng = np.random.default_rng([SEED, number])
        length = sum(PLUG_STEP * plugs + RUN_GAP for plugs, _ in design.runs) + 2 * MARGIN
        depth = design.top - MARGIN + FINE_STEP * np.arange(round(length / FINE_STEP))
        tops = np.round(depth[0] + length * np.cumsum([0, *(zone[1] for zone in ZONES[:-1])]), 1)
        true = rock(rng, depth, tops, design)
        every = round(LOG_STEP / FINE_STEP)
        logs = {name: values[::every] for name, values in tool_responses(rng, true, design).items()}
        files[f"{design.name}.las"] = las_text(design.name, depth[::every], logs)
        files[f"{design.name}_core.csv"] = core_text(rng, design, depth, true)
        tops_lines += [f"{design.name},{zone[0]},{top:.1f}" for zone, top in zip(ZONES, tops, strict=True)]
    return files | {"tops.csv": "\n".join([*tops_lines, ""])}


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    for file_name, text in generate().items():
        (folder / file_name).write_text(text, encoding="utf-8", newline="\n")
