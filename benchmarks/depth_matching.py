"""Automatic depth matching on Volve, against the operator's shifts and plain correlation.

The figures are development scores. With --quick, the blind-well errors are those of linear regression alone.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from bayes_petro.api.compare import compare
from bayes_petro.io.load import load_study
from bayes_petro.targets import TARGETS
from bayes_petro.wells.sampling import sample_at
from bayes_petro.wells.study import Study
from bayes_petro.wells.well import Well

VOLVE = Path(__file__).resolve().parents[2] / "shared" / "data" / "volve"


def plain_correlation(well: Well, run: str) -> float:
    """The shift within 6 m at which porosity correlates best with density."""
    rows = (well.core.run == run) & np.isfinite(well.core.values["porosity"])
    grid = np.arange(-120, 121) * 0.05
    density = (
        sample_at(well.depth, well.curves["RHOB"].values, well.core.driller_depth[rows] + s) for s in grid
    )
    return grid[
        np.nanargmin([np.corrcoef(well.core.values["porosity"][rows], each)[0, 1] for each in density])
    ]


def print_shifts(study: Study) -> None:
    operator = pd.read_csv(VOLVE / "operator" / "core_shifts.csv", dtype={"core": str})
    print("| Well | Run | Operator (m) | Ours (m) | Status | Outside the range (m) | Plain correlation (m) |")
    print("|---|---|---|---|---|---|---|")
    for row in operator.itertuples():
        well = study.well(row.well)
        run = next(run for run in well.core.shifts if run.run == row.core)
        miss = abs(run.shift - np.clip(run.shift, row.shift_min_m, row.shift_max_m))
        print(
            f"| {row.well} | {row.core} | {row.shift_min_m:+.2f} to {row.shift_max_m:+.2f} | "
            f"{run.shift:+.2f} | "
            f"{run.status} | {miss:.2f} | {plain_correlation(well, row.core):+.2f} |"
        )


def linear_rmse(study: Study, target: str) -> float:
    plugs = study.plugs(target, study.default_inputs())
    logs = [
        np.log10(log) if unit == "ohm.m" else log for log, unit in zip(plugs.logs.T, plugs.units, strict=True)
    ]
    x = np.column_stack([np.ones(len(plugs)), *logs])
    y = np.log10(plugs.value) if target == "permeability" else plugs.value
    blind = [plugs.well == well for well in np.unique(plugs.well)]
    errors = [y[test] - x[test] @ np.linalg.lstsq(x[~test], y[~test])[0] for test in blind]
    return float(np.sqrt(np.mean(np.concatenate(errors) ** 2)))


def gp_rmse(study: Study, target: str) -> float:
    scores = compare(study, targets=[target], kernels=["exp"], baselines=False, jobs=1).scores
    pooled = scores[(scores["model"] == "gp-exp") & (scores["well"] == "all") & (scores["scale"] != "mD")]
    return pooled["rmse"].item()


def with_operator_shifts(well: Well, table: pd.DataFrame) -> Well:
    """The same plugs, each at the depth that the operator gave it.

    The operator's table lists the porosity plugs in the lab's order, and goes on below A's workbook.
    """
    core = well.core
    rows = np.flatnonzero(np.isfinite(core.values["porosity"]))
    table = table.iloc[: len(rows)]
    assert np.median(np.abs(table["POROSITY (v/v)"] - core.values["porosity"][rows])) < 0.001, (
        "the plugs do not pair up"
    )
    shift = table["DEPTH (m)"].to_numpy() - core.driller_depth[rows]
    depth = core.driller_depth + np.interp(np.arange(len(core)), rows, shift)
    return replace(well, core=replace(core, depth=depth))


def print_errors(matched: Study) -> None:
    unshifted = Study(
        tuple(replace(w, core=replace(w.core, depth=w.core.driller_depth)) for w in matched.wells)
    )
    table = pd.read_csv(VOLVE / "plugs.csv")
    operator = Study(tuple(with_operator_shifts(w, table[table["WELL"] == w.name]) for w in matched.wells))
    models = {"linear": linear_rmse} | ({} if "--quick" in sys.argv else {"gp-exp": gp_rmse})
    print(
        "\n| Leave-one-well-out RMSE | Model | Plugs (ours, operator's) | Unshifted | Ours | Operator's | "
        "Ratio |"
    )
    print("|---|---|---|---|---|---|---|")
    for target in TARGETS:
        plugs = ", ".join(
            str(len(study.plugs(target, study.default_inputs()))) for study in (matched, operator)
        )
        for model, rmse in models.items():
            none, ours, theirs = (rmse(study, target) for study in (unshifted, matched, operator))
            print(
                f"| {target} | {model} | {plugs} | {none:.4f} | {ours:.4f} | {theirs:.4f} | "
                f"{ours / theirs:.3f} |",
                flush=True,
            )


if __name__ == "__main__":
    volve = load_study(Path(__file__).with_name("volve.toml"))
    print_shifts(volve)
    print_errors(volve)
