"""What each optional term of the model gains, from fits to the same plugs with and without it."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from bayes_petro.evaluation.forecast import LEVELS
from bayes_petro.evaluation.scores import HeldOut, bootstrap_interval
from bayes_petro.model.fitted import FittedGP
from bayes_petro.wells.blocks import inner_unit

COLUMNS = ["term", "left_out", "kernel", "crps_gain", "low", "high"]


def term_gains(whole: FittedGP, without: Mapping[str, FittedGP], seed: int) -> pd.DataFrame:
    """The share by which each term lowers the CRPS of training wells or depth blocks left out at the mode.

    `without` has the fit that lacks each term. The interval is the 90% one of a block bootstrap.
    """
    design = whole.design
    plugs = HeldOut.of(design.plugs, design.scale, [np.ones(len(design.y), dtype=bool)])
    crps = [
        plugs.crps(fitted.on_scale(fitted.left_out(by_group=True).quantiles(LEVELS)))
        for fitted in (whole, *without.values())
    ]
    means = plugs.resampled_means(np.column_stack(crps), seed)
    about = {"left_out": inner_unit(design.plugs), "kernel": design.spec.kernel}
    rows = [
        {"term": term, **about, **bootstrap_interval("crps_gain", 1 - means[:, 0] / lacking)}
        for term, lacking in zip(without, means.T[1:], strict=True)
    ]
    return pd.DataFrame(rows, columns=COLUMNS)
