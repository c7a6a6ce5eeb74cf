"""CPU seconds to tune and fit each baseline, on synthetic plugs with four logs in eight wells.

Usage: python benchmarks/baselines.py [ROWS ...]
"""

import resource
import sys
import time

import numpy as np

from bayes_petro.baselines.catalogue import available_baselines, make_baseline
from bayes_petro.execution.threads import one_thread

INPUTS = ("GR", "RT", "RHOB", "NPHI")


def main(sizes: list[int]) -> None:
    names = available_baselines("porosity", INPUTS)
    print(f"| rows | {' | '.join(names)} | all | peak MB |\n" + "|---" * (len(names) + 3) + "|")
    for rows in sizes:
        rng = np.random.default_rng(0)
        clay, porosity = rng.beta(2, 4, rows), rng.uniform(0.03, 0.3, rows)
        logs = [20 + 120 * clay, -2 * np.log10(porosity) - clay, 2.65 - 1.65 * porosity, porosity + clay / 4]
        X = np.column_stack(logs) + rng.normal(size=(rows, 4)) * [5, 0.2, 0.03, 0.02]
        y = porosity * (1 - clay**2) + rng.normal(0, 0.02, rows)
        seconds = []
        for name in names:
            model = make_baseline(name, INPUTS, seed=0)
            with one_thread():
                start = time.process_time()
                model.fit(X, y, groups=np.arange(rows) * 8 // rows)
                seconds.append(time.process_time() - start)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        cells = " | ".join(f"{each:.2f}" for each in [*seconds, sum(seconds)])
        print(f"| {rows} | {cells} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main([int(rows) for rows in sys.argv[1:]] or [727, 2600, 30_000, 300_000])
