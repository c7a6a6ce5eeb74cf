"""Development scores: each well left out in turn on Volve, COSTA and Dorset, with default settings.

python benchmarks/accuracy.py [FOLDER for the reports]
"""

import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from common import SHARED, dorset_study, show

import bayes_petro
from bayes_petro.evaluation.comparison import TargetComparison
from bayes_petro.evaluation.scores import within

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
    return pd.DataFrame(
        {
            "field": field,
            "zones": len(table),
            "kh covered": table["inside"].mean(),
            "summed mean / core": cases[f"{field} log10 k"]
            .kh.query("model == 'gp' and well == 'all'")["ratio"]
            .item(),
        }
        for field, table in zones.items()
    )


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    fields = {
        "Volve": (SHARED / "volve" / "plugs.csv", SHARED / "volve" / "tops.csv"),
        "COSTA": (sorted((SHARED / "costa").glob("*.las")), SHARED / "costa_tops.csv"),
        "Dorset": (dorset_study(folder), None),
    }
    cases = {}
    for field, (data, tops) in fields.items():
        began = time.perf_counter()
        targets = bayes_petro.compare(data, tops=tops, out=folder / field).targets
        cases |= {f"{field} porosity": targets["porosity"], f"{field} log10 k": targets["permeability"]}
        print(f"{field}: {time.perf_counter() - began:.0f} s")
        for target, case in targets.items():
            scored, declined = len(case.held_out.plugs), len(case.declined)
            print(f"  {target}: {case.plugs.inputs}, {scored} plugs scored and {declined} declined")
    show(score_table(cases, "rmse"), "RMSE")
    show(score_table(cases, "crps"), "CRPS")
    show(interval_table(cases), "80% intervals")
    show(kh_table(cases), "kh over 10 m zones")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
