"""The cored wells of a comparison in the log viewer, each with the predictions that never saw its core."""

from collections.abc import Sequence

import numpy as np

from bayes_petro.apply.screened_logs import flags_of
from bayes_petro.apply.uncored import zones_of
from bayes_petro.evaluation.comparison import Comparison, TargetComparison
from bayes_petro.evaluation.forecast import Q10, Q50, Q90
from bayes_petro.model.cored_formations import cored_in
from bayes_petro.report.tracks.scales import USUAL_LOGS
from bayes_petro.report.tracks.viewer import LogViewer
from bayes_petro.report.tracks.well_logs import CorePoints, TargetLog, WellLogs, median_net
from bayes_petro.wells.default_inputs import holding
from bayes_petro.wells.well import Well

_REACH = 0.5  # m; how far a plug stands for the rock in the net track


def comparison_viewer(comparison: Comparison) -> LogViewer:
    """Held-out wells come first. A well without depths has no common axis for its plugs, and is left out."""
    results, viewer = list(comparison.targets.values()), LogViewer()
    cored = {name for result in results for name in result.plugs.well.tolist()}
    held_out = {name for result in results for name in result.held_out.plugs.well.tolist()}
    wells = [well for well in comparison.study.wells if well.name in cored and np.isfinite(well.depth).any()]
    formations = cored_in(comparison.study.wells, (result.plugs for result in results))
    for well in sorted(wells, key=lambda well: well.name not in held_out):
        inputs = filter(None, map(well.find_curve, [*results[0].plugs.inputs, *USUAL_LOGS]))
        zones = zones_of(comparison.study.geology(well))
        about = "A training well, so nothing is predicted in it."
        targets, net, meaning = [_target_log(result, well) for result in results], None, ""
        if well.name in held_out:
            net, meaning = median_net({log.target: _nearest_median(log, well.depth) for log in targets})
            about = "Predicted at the plugs, by a model that never saw the core beside them."
        viewer.add(
            WellLogs(
                well.name,
                well.depth,
                well.depth_unit,
                {name: well.curves[name] for name in inputs if well.curves[name].values.ndim == 1},
                targets,
                flag=_flag(results, well),
                net=net,
                net_meaning=meaning,
                zones=zones,
                uncored=formations.lacking(zones),
                about=about,
            )
        )
    return viewer


def _flag(results: Sequence[TargetComparison], well: Well) -> np.ndarray | None:
    """(n,) FLAG as the fold that held the well out judged it, if one did."""
    for result in results:
        if screened := result.screened.get(well.name):
            inputs = screened.targets[result.plugs.target.name].plugs.inputs
            logs = holding(screened.study.well(well.name), inputs).log_matrix(inputs)
            return flags_of(screened.screenings[well.name], inputs, logs)
    return None


def _nearest_median(log: TargetLog, depth: np.ndarray) -> np.ndarray:
    """(n,) Q50 at the nearest plug; NaN where none is within reach."""
    assert log.depth is not None
    known = np.isfinite(log.depth)
    if not known.any():
        return np.full(len(depth), np.nan)
    plugs, first = np.unique(log.depth[known], return_index=True)
    nearest = np.searchsorted((plugs[1:] + plugs[:-1]) / 2, depth)
    return np.where(np.abs(depth - plugs[nearest]) <= _REACH, log.quantiles[known, 1][first[nearest]], np.nan)


def _target_log(result: TargetComparison, well: Well) -> TargetLog:
    core, held_out = result.plugs.take(result.plugs.well == well.name), result.held_out
    rows = held_out.plugs.well == well.name
    quantiles = held_out.scale.physical(result.models["gp"].forecast.quantiles[rows][:, [Q10, Q50, Q90]])
    plugs = CorePoints(core.depth, core.value, core.censored)
    return TargetLog(core.target, quantiles, plugs, result.plugs.value, held_out.plugs.depth[rows])
