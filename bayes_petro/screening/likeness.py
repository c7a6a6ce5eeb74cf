"""How like the cored rock each depth is, on its logs together."""

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d
from scipy.special import chdtri

from bayes_petro.screening.log_model import LogModel
from bayes_petro.screening.rocks import SHALE
from bayes_petro.screening.scales import GR_FLOOR, POROSITY_LOGS, TOLERANCE
from bayes_petro.screening.track import Track

# The chance that cored rock lies further out, were it Gaussian. Real rock has heavier tails.
_EDGE, _UNLIKE = 1e-2, 1e-5
_COLDEST_SHALE = 60.0  # gAPI
_SEPARATION = 0.11  # v/v of neutron over density porosity; more than dolomite's
_THICK = 15.0  # m
_SHOULDER = 0.5  # m beside a bed, within which the tools still see it
_LIMESTONE = 2.71  # g/cm3


def judge_rock(
    track: Track, model: LogModel, rock: np.ndarray, recalibrated: np.ndarray
) -> dict[str, np.ndarray]:
    """`distance`, `edge`, `unlike`, `too_few` and `rock` of a Screening, in the track's order.

    A shifted log is of no use to predict from, but `recalibrated` (n, d) still tells shale from sand.
    """
    present = np.isfinite(track.scaled)
    distance = model.near.distance(track.scaled)
    edge = distance > _radius(present, _EDGE)
    doubtful = np.flatnonzero(edge | (rock > 0) | track.faulty.any(axis=1))
    logs = recalibrated[doubtful]
    known, far = np.isfinite(logs), model.akin.distance(logs)
    unlike = np.zeros(len(edge), bool)
    unlike[doubtful] = far > _radius(known, _UNLIKE)
    # A named rock is ordinary only if the core has it too, as far as the logs left can tell.
    unlike |= (rock > 0) & (edge | track.faulty.any(axis=1) | ~_has_porosity_log(model, present))
    if track.is_log:
        unlike |= edge & maximum_filter1d(unlike & (rock > 0), 2 * round(_SHOULDER / track.step) + 1)
    shale = _is_shale(model, recalibrated, track.step) & (rock == 0)
    unlike |= shale
    too_few = _too_few(model, present) & ~unlike
    rock = np.where(shale, SHALE, rock * unlike).astype(np.int8)
    return {
        "distance": distance,
        "edge": edge & ~unlike & ~too_few,
        "unlike": unlike,
        "too_few": too_few,
        "rock": rock,
    }


def _radius(present: np.ndarray, chance: float) -> np.ndarray:
    """(n,) the distance that is passed with this chance, for as many logs as each row has."""
    return np.sqrt(chdtri(np.arange(present.shape[1] + 1).clip(1), chance))[present.sum(axis=1)]


def _is_shale(model: LogModel, logs: np.ndarray, step: float) -> np.ndarray:
    """(n,) hotter than nearly all the core, where the porosity logs show clay too."""
    if "GR" not in model.roles:
        return np.zeros(len(logs), bool)

    def log(role: str) -> tuple[np.ndarray, float]:
        """Its readings and the core's upper limit."""
        if role not in model.roles:
            return np.full(len(logs), np.nan), np.nan
        return logs[:, model.roles.index(role)], model.limits[1, model.roles.index(role)]

    (gamma, hottest), (density, _), (neutron, most), (sonic, slowest) = map(log, ("GR", *POROSITY_LOGS))
    hottest = np.maximum(hottest, np.log(_COLDEST_SHALE + GR_FLOOR))
    separation = neutron - (_LIMESTONE - density) / (_LIMESTONE - 1)
    beyond_core = (neutron > most) | (sonic > slowest) | (gamma > hottest + np.log(2)) & np.isnan(neutron)
    clay = np.where(np.isnan(separation), beyond_core, separation > _SEPARATION)
    # A thin streak a little hotter than the core is the core's own shaly end. A thick one is a shale.
    thick = uniform_filter1d((clay & (gamma > hottest)).astype(float), max(round(_THICK / step), 1)) > 0.5
    return clay & (gamma > np.where(thick, hottest - TOLERANCE["GR"], hottest + 3 * TOLERANCE["GR"]))


def _has_porosity_log(model: LogModel, present: np.ndarray) -> np.ndarray:
    columns = np.isin(model.roles, POROSITY_LOGS) & np.isfinite(model.limits[0])
    return present[:, columns].any(axis=1)


def _too_few(model: LogModel, present: np.ndarray) -> np.ndarray:
    """No log that senses porosity, or under half of the logs if the model has none of those."""
    if set(model.roles) & set(POROSITY_LOGS):
        return ~_has_porosity_log(model, present)
    return 2 * present.sum(axis=1) < present.shape[1]
