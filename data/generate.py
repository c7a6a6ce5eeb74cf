"""Write the synthetic example: seven wells through a layered, shaly and partly cemented sandstone.

Run `python data/generate.py [FOLDER]`. The seed is fixed, so the files come out the same each time.
"""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import ndtr

SEED = 20
FINE_STEP, LOG_STEP, PLUG_STEP = 0.025, 0.125, 0.6  # m
RUN_GAP = 1.2  # m of core lost between runs
BED_THICKNESS = 1.3  # m, on average
SHARED = 0.6  # of the variance between beds; the rest is each well's own
BIT_SIZE = 8.5  # in
KICK_OFF, BUILD_LENGTH = 900.0, 600.0  # m along the hole of a deviated well
CURVES = {
    "CALI": ("IN", "Caliper", ".2f"),
    "GR": ("GAPI", "Gamma ray", ".2f"),
    "SP": ("MV", "Spontaneous potential", ".2f"),
    "RT": ("OHMM", "Deep resistivity", ".3f"),
    "RHOB": ("G/C3", "Bulk density", ".3f"),
    "NPHI": ("V/V", "Neutron porosity, limestone matrix", ".3f"),
    "DT": ("US/F", "Sonic slowness", ".2f"),
}

type Curves = dict[str, np.ndarray]


class Zone(NamedTuple):
    """Its usual thickness (m), mean clay fraction at its top and base, and share of cemented beds."""

    name: str
    thickness: float
    clay: tuple[float, float]
    cemented: float


ZONES = (
    Zone("Upper Shale", 10, (0.68, 0.6), 0.02),
    Zone("Upper Sand", 14, (0.08, 0.3), 0.1),  # a shoreface, which coarsens upward
    Zone("Middle Silt", 7, (0.5, 0.5), 0.04),
    Zone("Lower Sand", 13, (0.32, 0.1), 0.1),  # a channel, which fines upward
    Zone("Lower Shale", 10, (0.6, 0.68), 0.02),
)


@dataclass(frozen=True)
class Design:
    """One well.

    Attributes:
        top: m; the measured depth of the Upper Sand.
        runs: each core run's plugs and true shift (m).
        inclination: degrees from the vertical, through the reservoir.
        sonic_gap, washout: from and to, in m below `top`.
    """

    name: str
    top: float
    runs: tuple[tuple[int, float], ...] = ()
    inclination: float = 0.0
    sonic_gap: tuple[float, float] | None = None
    washout: tuple[float, float] | None = None


WELLS = (
    Design("A", 2410.0, ((32, 1.2), (32, 0.9))),
    Design("B", 2565.0, ((30, -1.4), (30, -1.0))),
    Design("C", 2472.0, ((30, 0.0), (30, 0.7))),
    Design("D", 2518.0, ((30, -0.8),)),
    Design("E", 2445.0, ((28, 1.5), (28, 1.1))),
    Design("F", 2790.0, inclination=35.0),
    Design("G", 2490.0, sonic_gap=(3.0, 10.0), washout=(24.0, 28.0)),
)


def wander(rng: np.random.Generator, n: int, length: float) -> np.ndarray:
    """Smooth noise of unit variance on the fine grid, correlated over `length` m."""
    noise = gaussian_filter1d(rng.normal(size=n), length / FINE_STEP, mode="wrap")
    return (noise - noise.mean()) / noise.std()


def rock(rng: np.random.Generator, depth: np.ndarray, boundaries: np.ndarray) -> Curves:
    """The true properties on the fine grid. Every well meets the same beds, stretched to fit its zones."""
    n, field = len(depth), np.random.default_rng(SEED)
    usual = np.cumsum([0, *(zone.thickness for zone in ZONES)])
    level = np.interp(depth, boundaries, usual)
    bed_tops = np.union1d(field.uniform(0, usual[-1], round(usual[-1] / BED_THICKNESS)), usual[:-1])
    bed, beds = np.searchsorted(bed_tops, level, side="right") - 1, len(bed_tops)
    zone = np.searchsorted(usual[:-1], level, side="right") - 1

    def by_bed() -> np.ndarray:
        return (SHARED**0.5 * field.normal(size=beds) + (1 - SHARED) ** 0.5 * rng.normal(size=beds))[bed]

    at_top, at_base = np.array([each.clay for each in ZONES])[zone].T
    mean_clay = at_top + (at_base - at_top) * (level - usual[zone]) / np.diff(usual)[zone]
    logit = np.log(mean_clay / (1 - mean_clay)) + 0.7 * by_bed() + 0.25 * wander(rng, n, 0.1)
    clay = 1 / (1 + np.exp(-logit))
    is_cemented = ndtr(by_bed()) < np.array([each.cemented for each in ZONES])[zone]
    cement = is_cemented * rng.uniform(0.35, 0.85, beds)[bed]
    sorting = 0.012 * by_bed() + 0.006 * wander(rng, n, 2.0) + 0.006 * rng.normal()
    porosity = np.clip((0.268 + sorting) * (1 - 0.88 * clay**1.35) * (1 - cement), 0.025, None)
    # Kozeny-Carman above a percolation threshold. Clay narrows the pores, and no log sees the grain size.
    connected = np.clip(porosity - 0.015, 0.005, None)
    grain_size = 0.15 * by_bed() + 0.1 * wander(rng, n, 0.8)
    permeability = 20_000 * connected**3 / (1 - connected) ** 2 * 10 ** (grain_size - 3 * clay)
    return {
        "clay": clay,
        "cement": cement,
        "porosity": porosity,
        "permeability": permeability,
        "vertical_permeability": permeability * 10 ** (-0.1 - 1.2 * clay),
        "grain_density": 2.645 + 0.06 * clay + 0.04 * cement,
    }


def tool_responses(rng: np.random.Generator, true: Curves) -> Curves:
    """Each log on the fine grid: the rock's response, blurred to the tool's resolution, with noise."""
    clay, cement, porosity = true["clay"], true["cement"], true["porosity"]
    n = len(clay)

    def logged(response: np.ndarray, resolution: float, noise: float) -> np.ndarray:
        """Each well's tool is a little off calibration too."""
        error = wander(rng, n, 0.08) + 0.5 * rng.normal()
        return gaussian_filter1d(response, resolution / FINE_STEP) + noise * error

    slowness = 55.5 + 135 * porosity + 38 * clay * (1 - cement)  # time average
    water = np.clip(0.2 + 0.9 * clay + 0.6 * cement + 0.04 * wander(rng, n, 4.0), 0.12, 1)
    conductivity = porosity**2 * water**2 / 0.05 + 0.38 * clay * water * (1 - cement)  # Simandoux
    return {
        "CALI": logged(BIT_SIZE + 0.5 * clay**2, 0.1, 0.04),
        "GR": logged(22 + 115 * clay, 0.15, 3.0),
        "SP": logged(-60 * (1 - clay) * (1 - cement), 0.45, 1.0) + 1.5 * wander(rng, n, 12.0),
        "RT": np.exp(-logged(np.log(conductivity), 0.3, 0.05)),
        "RHOB": logged(true["grain_density"] * (1 - porosity) + porosity, 0.15, 0.015),
        "NPHI": logged(porosity - 0.035 * (1 - cement) + 0.3 * clay, 0.2, 0.012),
        "DT": logged(slowness, 0.2, 1.6) + 1.2 * wander(rng, n, 3.0),
    }


def spoiled(rng: np.random.Generator, logs: Curves, below_top: np.ndarray, design: Design) -> Curves:
    """With the well's faults. In a washout, the pad tools read the mud."""
    logs = dict(logs)
    if design.sonic_gap:
        start, end = design.sonic_gap
        logs["DT"] = np.where((below_top >= start) & (below_top <= end), np.nan, logs["DT"])
    if design.washout:
        start, end = design.washout
        inside = gaussian_filter1d(1.0 * ((below_top >= start) & (below_top <= end)), 0.1 / FINE_STEP)
        cave = inside * (1 + 0.15 * wander(rng, len(below_top), 0.3))
        for name, change in {"CALI": 5.0, "RHOB": -0.35, "NPHI": 0.1}.items():
            logs[name] = logs[name] + change * cave
    return logs


def las_text(name: str, depth: np.ndarray, logs: Curves) -> str:
    header = [
        *("~Version", "VERS. 2.0 : CWLS LAS 2.0", "WRAP. NO : One line for each depth", "~Well"),
        f"STRT.M {depth[0]:.3f} : First depth",
        f"STOP.M {depth[-1]:.3f} : Last depth",
        f"STEP.M {LOG_STEP} : Step",
        *("NULL. -999.25 : Null", f"WELL. {name} : Well", "FLD . SYNTHETIC : Field"),
        *("~Curve", "DEPT.M : Depth"),
        *(f"{curve}.{unit} : {description}" for curve, (unit, description, _) in CURVES.items()),
        *("~Other", "Synthetic data, written by generate.py. No such well exists.", "~ASCII"),
    ]
    columns = [
        [f"{value:8{style}}" for value in np.nan_to_num(logs[curve], nan=-999.25)]
        for curve, (_, _, style) in CURVES.items()
    ]
    rows = (" ".join([f"{at:.3f}", *cells]) for at, *cells in zip(depth, *columns, strict=True))
    return "\n".join([*header, *rows, ""])


def core_text(rng: np.random.Generator, design: Design, depth: np.ndarray, true: Curves) -> str:
    """Coring starts in the seal. Every other plug has a vertical twin."""
    lines = [
        f"Routine core analysis of well {design.name} (synthetic)",
        "",
        "Core no.,Plug,Depth,Helium porosity,Kair hor.,Kair vert.,Grain density",
        ",,(m),(%),(mD),(mD),(g/cm3)",
    ]
    top, plug = design.top - 3, 0
    for run, (plugs, shift) in enumerate(design.runs, 1):
        for driller in top + PLUG_STEP * np.arange(plugs):
            plug += 1
            at = {name: np.interp(driller + shift, depth, values) for name, values in true.items()}
            scatter = rng.normal(size=4)  # a plug is far smaller than the rock that a log sees
            porosity = 100 * at["porosity"] * np.exp(0.045 * scatter[0])
            horizontal = at["permeability"] * 10 ** (0.07 * scatter[0] + 0.12 * scatter[1])
            vertical = at["vertical_permeability"] * 10 ** (0.07 * scatter[0] + 0.2 * scatter[2])
            kh, kv = (f"{k:.3g}" if k >= 0.01 else "<0.01" for k in (horizontal, vertical))
            density = at["grain_density"] + 0.008 * scatter[3]
            lines.append(f"{run},{plug},{driller:.2f},{porosity:.2f},{kh},{kv * (plug % 2)},{density:.3f}")
        top += PLUG_STEP * plugs + RUN_GAP
    return "\n".join([*lines, ""])


def survey_text(design: Design, last_depth: float) -> str:
    """A well that builds its angle and then holds it."""
    stations = np.arange(0, last_depth + 30, 30)
    angles = design.inclination * np.clip((stations - KICK_OFF) / BUILD_LENGTH, 0, 1)
    rows = (f"{depth:.0f},{angle:.2f},125" for depth, angle in zip(stations, angles, strict=True))
    return "\n".join(["MD (m),INC (deg),AZI (deg)", *rows, ""])


def generate() -> dict[str, str]:
    """The text of each file, by its name."""
    files, tops_lines = {}, ["WELL,ZONE,TOP (m)"]
    for number, design in enumerate(WELLS):
        rng = np.random.default_rng([SEED, number + 1])
        thickness = np.array([zone.thickness for zone in ZONES]) * np.exp(0.12 * rng.normal(size=len(ZONES)))
        along_hole = np.round(thickness / np.cos(np.radians(design.inclination)) / LOG_STEP) * LOG_STEP
        boundaries = design.top - along_hole[0] + np.cumsum([0, *along_hole])
        depth = boundaries[0] + FINE_STEP * np.arange(round(along_hole.sum() / FINE_STEP))
        true = rock(rng, depth, boundaries)
        logs = spoiled(rng, tool_responses(rng, true), depth - design.top, design)
        every = round(LOG_STEP / FINE_STEP)
        sampled = {name: values[::every] for name, values in logs.items()}
        files[f"{design.name}.las"] = las_text(design.name, depth[::every], sampled)
        if design.runs:
            files[f"{design.name}_core.csv"] = core_text(rng, design, depth, true)
        if design.inclination:
            files[f"{design.name}_survey.csv"] = survey_text(design, depth[-1])
        tops = zip(ZONES, boundaries[:-1], strict=True)
        tops_lines += [f"{design.name},{zone.name},{top:.3f}" for zone, top in tops]
    return files | {"tops.csv": "\n".join([*tops_lines, ""])}


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    for file_name, text in generate().items():
        (folder / file_name).write_text(text, encoding="utf-8", newline="\n")
