"""Each log of a blind well removed in turn, against a fit that never had that log.

python benchmarks/missing_logs.py
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from common import SHARED, show

from bayes_petro.evaluation.folds import outer_folds
from bayes_petro.execution.threads import one_thread
from bayes_petro.inference.fit import fit_gp
from bayes_petro.model.prediction import predict
from bayes_petro.model.screened_plugs import screened
from bayes_petro.model.spec import Options
from bayes_petro.model.training_data import training_data
from bayes_petro.wells.default_inputs import enough_logs
from bayes_petro.wells.plugs import Plugs

FIELDS = {
    "Volve": (SHARED / "volve" / "plugs.csv", SHARED / "volve" / "tops.csv"),
    "COSTA": (sorted((SHARED / "costa").glob("*.las")), SHARED / "costa_tops.csv"),
}


def blanked(plugs: Plugs, log: str) -> Plugs:
    gone = np.where(np.array(plugs.inputs) == log, np.nan, 0.0)
    return replace(plugs, logs=plugs.logs + gone, smoothed=plugs.smoothed + gone)


def errors(plugs: Plugs, options: Options) -> pd.DataFrame:
    (spec,), parts = options.specs, []
    for fold in outer_folds(plugs):
        train, well = plugs.take(fold.train), plugs.take(fold.test)
        whole = fit_gp(spec, train, options.sampling)
        for log in plugs.inputs:
            test = blanked(well, log)
            test = test.take(enough_logs(test.inputs, np.isfinite(test.logs)))
            if not len(test):
                continue
            lesser = train.without_logs([log])
            lesser = lesser.take(enough_logs(lesser.inputs, np.isfinite(lesser.logs)))
            refit = fit_gp(spec, lesser, options.sampling)
            low, point, high = predict(whole, test, moments=False).quantiles.T
            other = predict(refit, test.without_logs([log]), moments=False).quantiles[:, 1]
            y = whole.design.scale.forward(test.value)
            found = {"own": (point - y) ** 2, "refit": (other - y) ** 2, "covered": (low <= y) & (y <= high)}
            parts.append(pd.DataFrame(found).assign(log=log))
    means = pd.concat(parts).groupby("log", sort=False).mean()
    return pd.DataFrame(
        {"RMSE / refit's": np.sqrt(means["own"] / means["refit"]), "covered": means["covered"]}
    )


def main() -> None:
    for field, (data, tops) in FIELDS.items():
        options = Options.of(tops=tops, kernels="matern32", starts=1)
        for target, each in screened(*training_data(data, options), options).targets.items():
            show(errors(each.plugs.take(~each.too_few), options).reset_index(), f"{field} {target}")


if __name__ == "__main__":
    with one_thread():
        main()
