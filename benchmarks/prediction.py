"""Prediction beside scikit-learn and PyMC, from 727 synthetic plugs, four logs and the exponential kernel.

Usage: python benchmarks/prediction.py [map] [nuts] [draws] [memory] [--cpu] [--model NUTS_MODEL.nc]

Times are wall seconds, the best of two; with --cpu, processor seconds on one thread. `nuts` samples a short
posterior first, unless --model gives one.
"""

import argparse
import subprocess
import sys
import tempfile
import tracemalloc
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from common import seconds, show
from threadpoolctl import threadpool_limits

import bayes_petro
from bayes_petro.model.features import own_smoothings
from bayes_petro.model.prediction import predict
from bayes_petro.model.realisations import realisations
from bayes_petro.model.representative_draws import PREDICTION_DRAWS
from bayes_petro.wells.plugs import Samples

PLUGS, DEPTHS = 727, 100_000


def synthetic(rows, seed):
    rng = np.random.default_rng(seed)
    clay, porosity = rng.beta(2, 4, rows), rng.uniform(0.03, 0.3, rows)
    columns = {
        "DEPTH (m)": 2000 + 0.25 * np.arange(rows),
        "GR (gAPI)": 20 + 120 * clay + rng.normal(0, 5, rows),
        "RT (ohm.m)": 10 ** (-2 * np.log10(porosity) - clay + rng.normal(0, 0.2, rows)),
        "RHOB (g/cm3)": 2.65 - 1.65 * porosity + rng.normal(0, 0.03, rows),
        "NPHI (v/v)": porosity + clay / 4 + rng.normal(0, 0.02, rows),
        "POROSITY (v/v)": np.abs(porosity * (1 - clay**2) + rng.normal(0, 0.02, rows)),
        "PERMEABILITY (mD)": 10 ** (13 * porosity - 3 * clay + rng.normal(0, 0.5, rows)),
    }
    return pd.DataFrame(columns).round(5)


def fit(**options):
    plugs = synthetic(PLUGS, 0).assign(WELL=np.array(["A", "B", "C"])[np.arange(PLUGS) * 3 // PLUGS])
    return bayes_petro.fit(plugs, kernels="exp", jobs=1, **options)


def new_well(fitted, rows):
    """Logs like the training plugs', each moved a little."""
    rng, plugs = np.random.default_rng(1), fitted.design.plugs
    first, second = plugs.logs[rng.integers(len(plugs), size=(2, rows))]
    logs = first + (second - first) * rng.uniform(0, 0.5, first.shape)
    depth = plugs.depth.min() + 0.1524 * np.arange(rows)
    samples = Samples(np.full(rows, "new"), depth, logs, plugs.inputs, plugs.units)
    return replace(samples, smoothed=own_smoothings(fitted.design.spec, samples))


def at_mode(fitted):
    """The covariance's scales, and the usual variance of the noise."""
    scales, rows, _ = fitted.design.hyper.at(fitted.estimate.mode, fitted.design.rows)
    return scales, np.median(rows.noise)


def from_map(threads, timed):
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

    rows = []
    for label, paper in (("default model", False), ("paper's model", True)):
        fitted = fit(targets="porosity", paper=paper).gp()
        design, samples = fitted.design, new_well(fitted, DEPTHS)
        scales, noise = at_mode(fitted)
        kernel = ConstantKernel(scales.amplitude**2) * Matern(scales.lengths, nu=0.5) + WhiteKernel(noise)
        peer = GaussianProcessRegressor(kernel, optimizer=None).fit(design.rows.x, design.y)
        x = design.new_rows(samples).x
        # So few rows at once are predicted in double precision throughout.
        single, double = (
            predict(fitted, samples.take(slice(size))).quantiles[:1500] for size in (5000, 1500)
        )
        rounding = np.abs(single - double).max() / (design.scaling.target.spread * noise**0.5)
        for count in threads:
            with threadpool_limits(count):
                ours, theirs = timed(partial(predict, fitted, samples), partial(peer.predict, x, True))
            rows.append((label, count, ours, theirs, theirs / ours, rounding))
    columns = ["model", "BLAS threads", "ours (s)", "scikit-learn (s)", "ratio", "rounding / sd"]
    show(pd.DataFrame(rows, columns=columns), f"MAP, {DEPTHS:,} depths")


def from_nuts(threads, timed, path):
    import pymc as pm

    options = {"targets": "porosity", "method": "nuts", "chains": 2, "max_draws": 150}
    fitted = (bayes_petro.load_model(path) if path else fit(**options)).gp()
    design, samples = fitted.design, new_well(fitted, DEPTHS)
    scales, noise = at_mode(fitted)
    x = design.new_rows(samples).x
    with pm.Model():  # the kernel alone, which spares the peer the other terms
        length = pm.LogNormal("length", shape=x.shape[1])
        gp = pm.gp.Marginal(cov_func=scales.amplitude**2 * pm.gp.cov.Matern12(x.shape[1], ls=length))
        gp.marginal_likelihood("y", X=design.rows.x, y=design.y, sigma=noise**0.5)
        peer, rows = partial(gp.predict, x, {"length": scales.lengths}, diag=True, pred_noise=True), []
        for count in threads:
            with threadpool_limits(count):
                ours, theirs = timed(partial(predict, fitted, samples), peer)
            rows.append((count, ours, ours / PREDICTION_DRAWS, theirs, theirs * PREDICTION_DRAWS / ours))
    show(
        pd.DataFrame(rows, columns=["BLAS threads", "ours (s)", "ours a draw", "PyMC a draw", "ratio"]),
        f"NUTS, {DEPTHS:,} depths, {PREDICTION_DRAWS} draws",
    )

    rows = []
    new = new_well(fitted, 600)
    cored = replace(new, well=np.full(len(new), design.wells[0]))
    for label, where in {"new well": new, "cored well": cored}.items():
        found, exact = (
            predict(fitted, where, draws=draws).quantiles for draws in (PREDICTION_DRAWS, len(fitted.draws))
        )
        error = 100 * np.abs(found - exact) / ((exact[:, 2:] - exact[:, :1]) / 2.563)
        rows.append((label, np.sqrt(np.mean(error**2)), error.max()))
    title = f"Quantile error against all {len(fitted.draws)} draws, % of the sd"
    show(pd.DataFrame(rows, columns=["well", "rms", "largest"]), title)


def joint_draws(timed):
    model = fit()
    fits = list(model.chosen.values())
    samples = new_well(fits[0], 30_000)
    rows = []
    for count, mirrored in ((20, False), (1000, True)):

        def work(count=count, mirrored=mirrored):
            for _ in realisations(fits, samples, count, coupling=model.coupling, mirrored=mirrored):
                pass

        with threadpool_limits(1):
            [taken] = timed(work)
            tracemalloc.start()
            work()
        rows.append(
            (f"{count}" + ", as in zones" * mirrored, taken, tracemalloc.get_traced_memory()[1] // 10**6)
        )
        tracemalloc.stop()
    title = "Joint draws of both targets, 30,000 depths (one depth-by-depth matrix would take 7,200 MB)"
    show(pd.DataFrame(rows, columns=["draws", "seconds", "peak MB"]), title)


def memory():
    rows, peaks = [], []
    # A child's peak counts its parent's memory, so a small process stands between.
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True)\n"
    )
    measure += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)"
    with tempfile.TemporaryDirectory() as name:
        folder, logs = Path(name), synthetic(1_000_000, 1).iloc[:, :5]
        fit(out=folder / "model.nc")
        logs.to_csv(folder / "logs.csv", index=False)
        curves = "".join(f"{head.replace(' (', '.').rstrip(')')} :\n" for head in logs)
        header = f"~V\nVERS. 2.0 :\nWRAP. NO :\n~W\nNULL. -999.25 :\n~C\n{curves}~A\n"
        (folder / "logs.las").write_text(header + logs.to_csv(sep=" ", header=False, index=False))
        for suffix in ("las", "csv"):
            files = [folder / "model.nc", folder / f"logs.{suffix}", "--out", folder / f"out.{suffix}"]
            command = [Path(sys.executable).with_name("bayes-petro"), "predict", *files, "--jobs", "1"]
            run = partial(subprocess.check_output, [sys.executable, "-c", measure, *command])
            [taken] = seconds(lambda run=run: peaks.append(int(run())))
            rows.append((f"{suffix.upper()} in and out", taken, peaks[-1]))
    title = "`predict --jobs 1`, both targets, 1,000,000 depths"
    show(pd.DataFrame(rows, columns=["files", "seconds", "peak MB"]), title)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=["map", "nuts", "draws", "memory"])
    parser.add_argument("--cpu", action="store_true")
    parser.add_argument("--model")
    given = parser.parse_args()
    threads, timed = [1] if given.cpu else [1, 2], partial(seconds, repeats=2, cpu=given.cpu)
    parts = {
        "map": lambda: from_map(threads, timed),
        "nuts": lambda: from_nuts(threads, timed, given.model),
        "draws": lambda: joint_draws(timed),
        "memory": memory,
    }
    for part in given.parts or parts:
        parts[part]()
