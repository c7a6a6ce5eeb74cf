"""NUTS beside stock PyMC under nutpie, and the Volve comparison. All cores are used.

    python benchmarks/nuts.py peers    # needs nutpie
    python benchmarks/nuts.py volve

Each run of `peers` is a new process, timed from outside: imports, compiling and warm-up count. Both sides
sample the paper's model with the same standardised data and priors.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from common import show, stock_model, synthetic_plugs

from bayes_petro.execution.threads import one_thread
from bayes_petro.model.spec import ModelSpec, Sampling

VOLVE = Path(__file__).with_name("volve.toml")
PRIORS = {"amplitude": (1, 2), "length": (3, 2), "noise_sd": (0.3, 2)}


def plugs_of(data):
    if data == "synthetic":
        return synthetic_plugs(727)
    from bayes_petro import load_study

    plugs = load_study([VOLVE]).plugs("porosity", ["GR", "DT", "RT", "RHOB", "NPHI"])
    return plugs.take((plugs.well == "A") & np.isfinite(plugs.logs).all(axis=1))


def ours(spec, plugs):
    from bayes_petro.execution.jobs import Runner
    from bayes_petro.inference.fit import fit_gp

    with Runner() as runner, one_thread():
        found = fit_gp(spec, plugs, Sampling("nuts"), runner.starmap("Sampling")).estimate
    return np.exp(found.theta)


def nutpie(spec, plugs):
    import nutpie

    from bayes_petro.model.design import Design

    design = Design(spec, plugs)
    with one_thread():
        compiled = nutpie.compile_pymc_model(stock_model(design))
        tree = nutpie.sample(
            compiled, chains=2, tune=200, draws=400, seed=0, adaptation="low_rank", progress_bar=False
        )
    return np.stack([tree["posterior"][name] for name in design.hyper.free], axis=-1)


def peers():
    from arviz_stats.base import array_stats

    rows = []
    for data in ("Volve A", "synthetic"):
        for kernel in ("exp", "matern52"):
            row = {"plugs": data, "kernel": kernel}
            for sampler in ("ours", "nutpie"):
                began = time.perf_counter()
                command = [sys.executable, __file__, sampler, data, kernel]
                printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
                elapsed, draws = time.perf_counter() - began, np.array(json.loads(printed.splitlines()[-1]))
                least = float(array_stats.ess(draws, chain_axis=0, draw_axis=1).min())
                row |= {f"{sampler}, s": elapsed, f"{sampler}, ESS": least}
                row[f"{sampler}, noise_sd"] = float(np.median(draws[..., -1]))
            ratio = row["ours, ESS"] / row["ours, s"] / (row["nutpie, ESS"] / row["nutpie, s"])
            rows.append(row | {"ESS a second, ours over nutpie's": ratio})
            show(pd.DataFrame(rows), "Least bulk ESS")


def volve():
    import os

    from bayes_petro import compare

    with tempfile.TemporaryDirectory() as folder:
        before = os.times()
        found = compare(VOLVE, test=["BT2", "SR"], method="nuts", out=folder)
        used = np.subtract(os.times(), before)
    print(f"{used[4]:.0f} s, and {used[:4].sum():.0f} s of processor time")
    rows = [
        {"target": target, "model": name} | run._asdict()
        for target, compared in found.targets.items()
        for name, model in compared.models.items()
        if name != "gp"
        for run in model.runs
        if run
    ]
    show(pd.DataFrame(rows), "The Volve comparison")


if __name__ == "__main__":
    if sys.argv[1] in ("ours", "nutpie"):
        sampler, data, kernel = sys.argv[1:]
        spec = ModelSpec.paper(kernel=kernel, priors=PRIORS)
        print(json.dumps({"ours": ours, "nutpie": nutpie}[sampler](spec, plugs_of(data)).tolist()))
    else:
        {"peers": peers, "volve": volve}[sys.argv[1]]()
