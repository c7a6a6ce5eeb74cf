"""The page of `t2 compare`."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from bayes_petro.report.merging import merged_warnings
from bayes_petro.report.page.html import Block, Bullets, Page, Picture, Section, Table
from bayes_petro.t2.figures import Axis, sample_syntheses, scores_by_bin, synthesis_log
from bayes_petro.t2.mixture import r2_by_depth
from bayes_petro.t2.synthesis.features import T2Samples
from bayes_petro.t2.synthesis.model import T2Model
from bayes_petro.t2.synthesis.scores import coverage_by_bin, nrmse_by_bin
from bayes_petro.wells.well import Note

FORMATS = {"median_r2": ".3f", "nrmse": ".3f", "coverage80": ".0%", "fit_seconds": ".1f"}

_MOST_WELLS_DRAWN = 8
_SPLITS = {
    "blocks": "Depth blocks, of 50 m where the log is long enough, are held out in five folds.",
    "wells": "Each well is held out in turn.",
    "random": "A random fifth of the depths is held out, as in Misra, Li and He's book. Each has "
    "neighbours in training that are nearly its copies, so these scores flatter every model.",
}


def findings(scores: pd.DataFrame) -> list[str]:
    """The outcome on the first split, in a few sentences."""
    split = scores["split"].iloc[0]
    rows = scores[scores["split"] == split].set_index("model")
    gp, baselines = rows.loc["gp"], rows.drop("gp").dropna(subset=["median_r2", "nrmse"])
    lines = [
        f"On the {split} split the GP has a median R2 of {gp['median_r2']:.3f} and an NRMSE of "
        f"{gp['nrmse']:.3f}. Its 80% bands hold {gp['coverage80']:.0%} of the held-out amplitudes."
    ]
    for column, label, sign in (
        (("median_r2", "median R2", 1), ("nrmse", "NRMSE", -1)) if len(baselines) else ()
    ):
        best = (sign * baselines[column]).idxmax()
        lead = sign * (round(baselines.loc[best, column], 3) - round(gp[column], 3))
        verdict = "beats" if lead > 0 else "trails" if lead < 0 else "matches"
        lines.append(
            f"By {label}, the best baseline, {best} ({baselines.loc[best, column]:.3f}), {verdict} it."
        )
    if gp["median_r2"] < 0.5:
        lines.append(
            "These logs say little about the shape of the distribution. Do not rely on synthetic logs."
        )
    return lines


def t2_page(
    samples: T2Samples,
    held_out: Mapping[str, np.ndarray],
    scores: pd.DataFrame,
    model: T2Model,
    account: pd.DataFrame,
    notes: Sequence[Note],
) -> Page:
    """`held_out` has each model's (k, n, b) predictions on the first split: the mean, then any band."""
    scored = np.isfinite(held_out["gp"][0, :, 0])
    samples, held_out = samples.take(scored), {name: values[:, scored] for name, values in held_out.items()}
    measured, gp, splits = samples.amplitudes, held_out["gp"], list(pd.unique(scores["split"]))
    axis = Axis(samples.depth, "m", model.times_ms, samples.unit)
    ranked = scores[scores["split"] == splits[0]].sort_values("median_r2", ascending=False)["model"]
    shown = ["gp", *ranked[ranked != "gp"][:1]]

    logs: list[Block] = []
    for well in model.wells[:_MOST_WELLS_DRAWN]:
        if (rows := samples.well == well).any():
            images = {"Measured": measured[rows]} | {name: held_out[name][0, rows] for name in shown}
            figure = synthesis_log(well, axis._replace(depth=samples.depth[rows]), images)
            logs.append(Picture(f"t2-log-{well}", figure, f"{well}: measured and held-out distributions."))
    if len(model.wells) > _MOST_WELLS_DRAWN:
        logs.append(f"The first {_MOST_WELLS_DRAWN} of the {len(model.wells)} wells are drawn.")
    picks = sample_syntheses(axis, measured, list(gp), r2_by_depth(measured, gp[0]))
    logs.append(Picture("t2-samples", picks, "Six depths, evenly spaced in the rank of their R2."))

    errors = {name: nrmse_by_bin(measured, values[0]) for name, values in held_out.items()}
    by_bin = scores_by_bin(model.times_ms, errors, coverage_by_bin(measured, gp[1], gp[2]))
    table = Table(scores, formats=FORMATS, highlight=np.flatnonzero(scores["model"] == "gp").tolist())
    how = [
        "median_r2 is the median over depths of R2 across the bins. nrmse is a bin's RMSE over its range "
        "across depths, averaged over bins.",
        *(f"{split}: {_SPLITS[split]}" for split in splits),
    ]
    window = model.features.window
    saved = (
        f"model.nc holds the GP fitted to all of these wells, from {', '.join(model.inputs)}"
        f"{f' smoothed over {window:g} m each way' if window else ''}. Give it to bayes-petro t2 predict."
    )
    read = Bullets([str(note) for note in notes if note.level == "info"])
    return Page(
        "T2 distributions from ordinary logs",
        subtitle=f"{len(model.times_ms)} bins from {', '.join(model.inputs)}",
        findings=findings(scores),
        warnings=merged_warnings(notes),
        sections=[
            Section("Scores", [table, Bullets(how), Picture("t2-bins", by_bin, f"By bin, on {splits[0]}.")]),
            Section("Distributions", logs),
            Section("Data and model", [saved, Table(account, "Every row of the logs."), read]),
        ],
    )
