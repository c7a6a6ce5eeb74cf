"""Each training plug predicted without itself, or without its well or depth block.

A marginal GP is one multivariate observation, so each plug's density is conditional on the other plugs. Under
NUTS, PSIS then corrects the draws for having seen that plug.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import logsumexp

from bayes_petro.gp.warp import Warp
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.plug_shares import as_sampled

GOOD_K = 0.7
REPLICATES = 30
PIT_TEST, PIT_LEVEL = (
    "pot_c",
    0.01,
)  # ArviZ's defaults: a test that allows for dependent values, and its level


@dataclass(frozen=True)
class LeftOut:
    """Arrays are (n,).

    Attributes:
        elpd: log predictive density on the target's scale; log probability for a censored plug.
        pareto_k: PSIS's diagnostic; NaN where no importance sampling was needed.
        expected: the middle of the left-out prediction, on the target's scale.
        residual: the plug less that, in standard deviations on the latent scale.
        pit: the predicted probability of a lower value; drawn at random below the limit if censored.
        replicates: (count, n) draws from the left-out predictions, independent between plugs.
    """

    elpd: np.ndarray
    pareto_k: np.ndarray
    expected: np.ndarray
    residual: np.ndarray
    pit: np.ndarray
    replicates: np.ndarray

    @property
    def uniform_if_calibrated(self) -> dict[str, np.ndarray]:
        """Each plug's PIT, and the level of the narrowest central interval that holds it."""
        return {"LOO-PIT": self.pit, "coverage": 2 * np.abs(self.pit - 0.5)}

    @cached_property
    def uniformity(self) -> dict[str, float]:
        """The p-values that ArviZ's plots show: that the PIT is uniform, and that the coverage is right."""
        from arviz_stats.base import array_stats

        tested = self.uniform_if_calibrated
        return {name: float(array_stats.uniformity_test(v, method=PIT_TEST)[0]) for name, v in tested.items()}


def leave_out(fitted: FittedGP, *, by_group: bool = False, replicates: int = REPLICATES) -> LeftOut:
    """PSIS-LOO under NUTS. In closed form at the mode under MAP, and for wells or blocks."""
    design, rng, mixture = fitted.design, np.random.default_rng(0), fitted.left_out(by_group=by_group)
    (draws, n), warps = mixture.mean.shape, Warp(*mixture.warps.T[:, :, None])
    density = fitted.log_likelihood(by_group=by_group).reshape(draws, n)
    log_weights, pareto_k = _psis(fitted) if draws > 1 else (np.zeros((1, n)), np.full(n, np.nan))
    weights = np.exp(log_weights)
    residuals = (warps.latent(design.y)[0] - mixture.mean) / np.sqrt(mixture.variance)
    pit, cumulative = (weights * mixture.below(design.y)).sum(axis=0), weights.cumsum(axis=0)[:-1]
    replicated = [
        mixture.draw(rng, (cumulative < rng.uniform(size=n)).sum(axis=0)) for _ in range(replicates)
    ]
    return LeftOut(
        elpd=logsumexp(log_weights + density, axis=0),
        pareto_k=pareto_k,
        expected=fitted.on_scale((weights * warps.measured(mixture.mean)).sum(axis=0)),
        residual=(weights * residuals).sum(axis=0),
        pit=np.where(design.plugs.censored, rng.uniform(size=n) * pit, pit).clip(0, 1),
        replicates=fitted.on_scale(np.reshape(replicated, (replicates, n))),
    )


def _psis(fitted: FittedGP) -> tuple[np.ndarray, np.ndarray]:
    """(draws, n) normalised log weights that take each plug out of the posterior, and (n,) their Pareto k."""
    from arviz_stats.base import array_stats

    seen = as_sampled(fitted).T
    try:
        with np.errstate(divide="ignore", invalid="ignore"):
            efficiency = np.mean(array_stats.ess(fitted.estimate.theta, 0, 1, method="mean", relative=True))
            log_weights, pareto_k = array_stats.psislw(seen, r_eff=float(efficiency))
    except ValueError:  # too few distinct draws to fit a tail to, so nothing vouches for the weights
        log_weights, pareto_k = -seen, np.full(len(seen), np.inf)
    return log_weights.T - logsumexp(log_weights, axis=1), np.where(np.isnan(pareto_k), np.inf, pareto_k)
