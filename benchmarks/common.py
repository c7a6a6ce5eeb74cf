"""What the benchmarks share: synthetic plugs, timing and tables."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from bayes_petro.targets import POROSITY
from bayes_petro.wells.plugs import Plugs

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"


def dorset_study(folder: Path) -> Path:
    """Write a study file for the two Dorset wells there."""
    study, stem = folder / "dorset.toml", (SHARED / "dorset" / "well").as_posix()
    entry = '[[well]]\nname = "{0}"\nlogs = "{1}_{0}.las"\ncore = "{1}_{0}_rcal.csv"\n'
    study.write_text(entry.format(1, stem) + entry.format(2, stem), "utf-8")
    return study


def synthetic_plugs(n: int, wells: int = 1, seed: int = 0) -> Plugs:
    """Porosity from four bedded logs, with a curved response, well offsets and a depth residual."""
    from scipy.signal import lfilter

    rng = np.random.default_rng(seed)

    def bedded(columns: int, link: float) -> np.ndarray:
        return lfilter([np.sqrt(1 - link**2)], [1, -link], rng.standard_normal((n, columns)), axis=0)

    logs = bedded(4, 0.7) @ (np.eye(4) + 0.3)
    well = np.arange(n) * wells // n
    response = (
        0.5 * logs[:, 0]
        - 0.3 * logs[:, 1]
        + 0.5 * np.sin(1.5 * logs[:, 2])
        + 0.2 * np.tanh(logs[:, 0] * logs[:, 3])
    )
    y = (
        response
        + 0.15 * rng.standard_normal(wells)[well]
        + 0.2 * bedded(1, 0.9)[:, 0]
        + 0.3 * rng.standard_normal(n)
    )
    return Plugs(
        well=np.char.add("W", well.astype(str)),
        depth=2000 + 0.3 * (np.arange(n) - np.searchsorted(well, well)),
        logs=logs,
        inputs=("A", "B", "C", "D"),
        units=("",) * 4,
        target=POROSITY,
        value=0.25 + 0.04 * y,
        censored=np.zeros(n, dtype=bool),
    )


def stock_model(design):
    """The paper's model as a PyMC user would write it."""
    import pymc as pm

    cov, hyper = pm.gp.cov, design.hyper
    kernels = {"se": cov.ExpQuad, "rq": cov.RatQuad, "matern52": cov.Matern52, "matern32": cov.Matern32}
    with pm.Model() as model:
        at = {
            name: pm.LogNormal(name, hyper.prior_mean[span.start], hyper.prior_sd[span.start])
            for name, span in hyper.free.items()
        }
        shape = {"alpha": at["shape"]} if "shape" in at else {}
        kernel = kernels.get(design.spec.kernel, cov.Matern12)(
            design.rows.x.shape[1], ls=at["length"], **shape
        )
        gp = pm.gp.Marginal(cov_func=at["amplitude"] ** 2 * kernel + cov.Constant(1.0))
        gp.marginal_likelihood("y", pm.Data("x", design.rows.x), pm.Data("data", design.y), at["noise_sd"])
    return model


def seconds(*functions: Callable[[], object], repeats: int = 1, cpu: bool = False) -> list[float]:
    """Each function's least wall or processor time. They take turns, so that a slow spell hits them all."""
    clock = time.process_time if cpu else time.perf_counter
    best = [np.inf] * len(functions)
    for _ in range(repeats):
        for index, function in enumerate(functions):
            began = clock()
            function()
            best[index] = min(best[index], clock() - began)
    return best


def show(table: pd.DataFrame, title: str) -> None:
    """Print a Markdown table with three significant digits."""

    def cell(value: object) -> str:
        if isinstance(value, float):
            return "" if np.isnan(value) else f"{value:,.0f}" if abs(value) >= 100 else f"{value:#.3g}"
        return f"{value:,}" if isinstance(value, int) and not isinstance(value, bool) else str(value)

    rows = [
        list(table.columns),
        ["---"] * table.shape[1],
        *table.astype(object).map(cell).to_numpy().tolist(),
    ]
    print(f"\n{title}\n", *(f"| {' | '.join(row)} |" for row in rows), sep="\n", flush=True)
