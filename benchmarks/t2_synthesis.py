"""Development scores of T2 synthesis, with default settings.

python benchmarks/t2_synthesis.py [Volve] [Kansas] [Gulf]
"""

import sys
import tempfile
import time
from pathlib import Path

from common import SHARED, show

from bayes_petro.api.t2_compare import compare_t2
from bayes_petro.t2.bins import BinOptions

WELLS = {
    "Volve": (sorted((SHARED / "volve_nmr").glob("*.json")), BinOptions(t2_range=(0.5, 4096))),
    "Kansas": ([SHARED / "kansas" / "log_arbuckle.csv"], BinOptions()),
    # The file gives no times. These scores do not depend on them, as long as they are log-spaced.
    "Gulf": ([SHARED / "gulf" / "CHEVRON.LAS"], BinOptions(t2_range=(4, 512))),
}

if __name__ == "__main__":
    for name in sys.argv[1:] or WELLS:
        (logs, bins), began = WELLS[name], time.perf_counter()
        with tempfile.TemporaryDirectory() as folder:
            found = compare_t2(logs, Path(folder), bins, splits=() if name == "Volve" else ["blocks"])
        show(
            found.scores,
            f"{name}, from {', '.join(found.model.inputs)} ({time.perf_counter() - began:.0f} s)",
        )
