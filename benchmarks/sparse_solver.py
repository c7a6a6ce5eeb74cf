"""The sparse solver at field scale.

python benchmarks/sparse_solver.py peers [PYTHON]   # PYTHON has gpytorch; by default this one
python benchmarks/sparse_solver.py growth [ROWS ...]
python benchmarks/sparse_solver.py exact [GROUPS]   # against the exact solver on COSTA
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from common import SHARED, show, synthetic_plugs

import bayes_petro
from bayes_petro.execution.threads import one_thread
from bayes_petro.inference.fit import fit_gp
from bayes_petro.model.prediction import predict
from bayes_petro.model.spec import ModelSpec, Sampling

SPEC = ModelSpec(kernel="matern52")
PLAIN = ModelSpec.paper(kernel="matern52", length_per_log=True)
LEFT_OUT = ("F-15_C", "F-15", "F-15_A", "F-15_B", "F-4", "F-5")


def timed_fit(spec, plugs):
    with one_thread():
        fit_gp(SPEC, synthetic_plugs(1300), Sampling(starts=1))  # loads the compiled loops
        began = time.perf_counter()
        fitted = fit_gp(spec, plugs, Sampling())
    assert fitted.converged
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    return fitted, {"seconds": time.perf_counter() - began, "peak MB": peak}


def peers(python=sys.executable):
    """Each well left out in turn. PyMC, which is far slower, gets the first alone."""
    study = bayes_petro.load_study([SHARED / "volve_scale" / "porosity.csv"])
    plugs, rows = study.plugs("porosity", study.default_inputs()), []
    for number, well in enumerate(LEFT_OUT):
        train, test = plugs.take(plugs.well != well), plugs.take(plugs.well == well)
        for name, spec in (("ours, default model", SPEC), ("ours, the peers' model", PLAIN)):
            fitted, cost = timed_fit(spec, train)
            rmse = np.sqrt(np.mean((predict(fitted, test).quantiles[:, 1] - test.value) ** 2))
            rows.append({"well": well, "fit": name, "RMSE": rmse} | cost)
        plain, scaler = fitted.design, fitted.design.scaling.target
        arrays = {
            "x": plain.rows.x,
            "y": plain.y,
            "inducing": fitted.estimate.inducing,
            "spread": scaler.spread,
        }
        with tempfile.TemporaryDirectory() as folder:
            data = Path(folder) / "data.npz"
            np.savez(data, **arrays, test=plain.new_rows(test).x, truth=scaler.forward(test.value))
            for peer, interpreter in [("gpytorch", python), ("pymc", sys.executable)][: 1 if number else 2]:
                command = [interpreter, Path(__file__).with_name("sparse_peers.py"), peer, data]
                rows.append(
                    {"well": well, "fit": peer}
                    | json.loads(subprocess.check_output(command).splitlines()[-1])
                )
    table = pd.DataFrame(rows)
    for column in ("seconds", "RMSE", "peak MB"):
        wide = table.pivot(index="fit", columns="well", values=column)[list(LEFT_OUT)]
        wide["mean"] = wide.mean(axis=1, skipna=False)
        show(
            wide.assign(**{"over gpytorch": wide["mean"] / wide.loc["gpytorch", "mean"]}).reset_index(),
            column,
        )


def growth(*sizes):
    sizes = map(int, sizes or (3_000, 30_000, 300_000))
    rows = [{"rows": n} | timed_fit(SPEC, synthetic_plugs(n, wells=max(n // 1000, 1)))[1] for n in sizes]
    show(pd.DataFrame(rows), "MAP on synthetic rows")


def exact(groups="each"):
    settings = {"inputs": "GR,RT,RHOB,NPHI", "kernels": "exp", "baselines": False}
    settings["groups"] = int(groups) if groups.isdecimal() else groups
    paths = sorted((SHARED / "costa").glob("*.las"))
    scores = {
        solver: bayes_petro.compare(paths, solver=solver, **settings).scores for solver in ("sparse", "exact")
    }
    table = pd.concat(scores, names=["solver"]).reset_index().query("well == 'all' and model == 'gp'")
    columns = ["target", "solver", "rmse", "crps", "coverage80", "zone_coverage80", "fit_seconds"]
    show(table.sort_values("target", ascending=False)[columns], "COSTA, each well left out")


if __name__ == "__main__":
    {"peers": peers, "growth": growth, "exact": exact}[sys.argv[1]](*sys.argv[2:])
