"""Two Gaussians at each of Volve's 8,988 depths: the product beside SciPy's curve_fit and a 50-start search.

python benchmarks/t2_fit.py
"""

import time
import warnings

import numpy as np
import pandas as pd
from common import SHARED, show
from scipy.optimize import curve_fit

from bayes_petro.io.load import load_study
from bayes_petro.t2.bins import BinOptions, read_t2
from bayes_petro.t2.least_squares import _descend
from bayes_petro.t2.mixture import fit_mixtures, parameter_bounds
from bayes_petro.t2.nmr_wells import join_nmr_files
from bayes_petro.t2.synthesis.samples import choose_inputs, join_logs

STARTS = 50
TIMED_EVERY = 15


def bells(x, *p):
    return sum(p[i] * np.exp(-0.5 * ((x - p[i + 1]) / p[i + 2]) ** 2) for i in (0, 3))


def by_scipy(y, x, starts, bounds):
    least = np.sum((y - y.mean()) ** 2)
    for start in starts:
        try:
            found = curve_fit(bells, x, y, start, bounds=np.tile(bounds, 2))[0]
        except RuntimeError:
            continue
        least = min(least, np.sum((y - bells(x, *found)) ** 2))
    return least


def main():
    warnings.simplefilter("ignore")
    options = BinOptions(t2_range=(0.5, 4096))
    (well,) = join_nmr_files(load_study(sorted((SHARED / "volve_nmr").glob("*.json"))), options).wells
    logged = [(well, read_t2(well, options))]
    samples, _ = join_logs(logged, choose_inputs(logged, ()), [])
    times, amplitudes = np.array(samples.times_ms), samples.amplitudes
    x, bounds, rng = np.log10(times), parameter_bounds(times), np.random.default_rng(0)
    scaled = amplitudes / amplitudes.max(axis=1, keepdims=True)
    fit_mixtures(amplitudes[:2], times)  # load the compiled code

    def random_starts():
        return rng.uniform([0.1, x[0], 0.1] * 2, [1, x[-1], 0.8] * 2, (STARTS, 6))

    def r2_of(search, rows):
        return np.array([1 - search(y) / (len(x) * y.var()) for y in scaled[rows]])

    rows = []

    def measure(method, fit):
        began = time.perf_counter()
        r2 = fit()
        cost = 1e3 * (time.perf_counter() - began) / len(r2)
        rows.append((method, len(r2), f"{np.median(r2):.4f}", f"{np.mean(r2 < 0.95):.2%}", cost))
        return r2

    some, usual = slice(None, None, TIMED_EVERY), [1, np.quantile(x, 0.25), 0.3, 1, np.quantile(x, 0.7), 0.3]
    ours = measure("bayes-petro", lambda: fit_mixtures(amplitudes, times).r2)
    measure("bayes-petro, three components", lambda: fit_mixtures(amplitudes, times, 3).r2)
    measure(
        f"{STARTS} random starts of our optimiser",
        lambda: r2_of(lambda y: min(_descend(x, y, p, bounds, 1e-7) for p in random_starts()), slice(None)),
    )
    measure("bayes-petro, on curve_fit's depths", lambda: fit_mixtures(amplitudes[some], times).r2)
    measure("curve_fit, one start", lambda: r2_of(lambda y: by_scipy(y, x, [usual], bounds), some))
    table = pd.DataFrame(rows, columns=["method", "depths", "median R2", "below 0.95", "ms a depth"])
    show(table.assign(**{"time / ours": table["ms a depth"] / rows[0][-1]}), "Fitting, on one thread")

    # An optimiser that shares no code with ours, where a better fit would be likeliest to change the share.
    near = np.argsort(np.where(ours < 0.95, 0.95 - ours, np.inf))[:20]
    best = r2_of(lambda y: by_scipy(y, x, random_starts(), bounds), near)
    print(
        f"On the {len(near)} depths just below 0.95, {STARTS} starts of curve_fit lift "
        f"{np.sum(best >= 0.95)} to 0.95; their largest gain in R2 is {np.max(best - ours[near]):.1g}."
    )


if __name__ == "__main__":
    main()
