"""Development scores: each well left out in turn on Volve and COSTA, with default settings.

python benchmarks/accuracy.py
"""

import time
from pathlib import Path

import numpy as np
import pandas as pd
from common import SHARED, show

import bayes_petro
from bayes_petro.evaluation.comparison import TargetComparison
from bayes_petro.evaluation.scores import within

FIELDS: dict[str, tuple[list[Path], str]] = {
    "Volve": ([SHARED / "volve" / "plugs.csv"], "GR,DT,RT,RHOB,NPHI"),
    "COSTA": (sorted((SHARED / "costa").glob("*.las")), "GR,RT,RHOB,NPHI"),
}
PHYSICAL = {"density": "density, poroperm", "poroperm": "density, poroperm"}


def score_table(cases: dict[str, TargetComparison], score: str) -> pd.DataFrame:
    pooled = {
        name: case.scores.query("well == 'all'").set_index("model")[score] for name, case in cases.items()
    }
    table = pd.DataFrame({name: column.rename(PHYSICAL) for name, column in pooled.items()})
    table = table.loc[list(next(iter(pooled.values())).rename(PHYSICAL).index)]
    return table.assign(**{"gp / model, mean": (table.loc["gp"] / table).mean(axis=1)}).reset_index()


def interval_table(cases: dict[str, TargetComparison]) -> pd.DataFrame:
    rows = []
    for name, case in cases.items():
        for model in ("gp", "paper-gp"):
            forecast, held_out = case.models[model].forecast, case.held_out
            plugs, zones = held_out.interval_scores(forecast)
            rows.append(
                {
                    "case": name,
                    "model": model,
                    "plugs covered": held_out.coverage(forecast).mean(),
                    "plug interval score": plugs.mean(),
                    "zones": len(zones),
                    "zones covered": within(forecast.zone_mean, held_out.zone_observed).mean(),
                    "zone interval score": zones.mean(),
                }
            )
    return pd.DataFrame(rows)


def kh_table(cases: dict[str, TargetComparison]) -> pd.DataFrame:
    zones = {name.split()[0]: case.zones for name, case in cases.items() if name.endswith("k")}
    zones["both"] = pd.concat(zones.values())
    return pd.DataFrame(
        {
            "field": field,
            "zones": len(table),
            "kh covered": table["inside"].mean(),
            "median Q50 / core": np.median(table["q50"] / table["core"]),
            "summed Q50 / core": (table["q50"] @ table["plugs"]) / (table["core"] @ table["plugs"]),
        }
        for field, table in zones.items()
    )


def main() -> None:
    cases = {}
    for field, (paths, inputs) in FIELDS.items():
        began = time.perf_counter()
        targets = bayes_petro.compare(paths, inputs=inputs).targets
        cases |= {f"{field} porosity": targets["porosity"], f"{field} log10 k": targets["permeability"]}
        print(f"{field}: {time.perf_counter() - began:.0f} s without the report")
        for target, case in targets.items():
            print(f"  {target}: {case.models['gp'].details}, set aside: {case.chosen.faulty_wells}")
    show(score_table(cases, "rmse"), "RMSE")
    show(score_table(cases, "crps"), "CRPS")
    show(interval_table(cases), "80% intervals")
    show(kh_table(cases), "kh over 10 m zones")


if __name__ == "__main__":
    main()
