"""How one fit's sampler ran."""

from typing import NamedTuple, Self

import numpy as np

from bayes_petro.inference.convergence import mixing_of
from bayes_petro.model.fitted import Estimate


class SamplerRun(NamedTuple):
    """A statistic that the sampler did not record is NaN.

    Attributes:
        sampler: as in the Estimate.
        accepted: the share of the surrogate's proposals that the exact density accepted.
        r_hat, ess: the worst among the hyperparameters; the ESS is the lesser of bulk and tail.
        bfmi: the least among the chains.
    """

    sampler: str
    chains: int
    draws: int
    accepted: float
    r_hat: float
    ess: float
    divergences: float
    bfmi: float

    @classmethod
    def of(cls, estimate: Estimate | None) -> Self | None:
        """None for a MAP fit, and for no fit."""
        if estimate is None or estimate.theta.shape[1] == 1:
            return None
        from arviz_stats.base import array_stats

        stats, mixing = estimate.stats, mixing_of(estimate.theta)
        with np.errstate(divide="ignore", invalid="ignore"):  # chains that never moved
            bfmi = float(np.min(array_stats.bfmi(stats["energy"]))) if "energy" in stats else np.nan
        return cls(
            sampler=estimate.sampler,
            chains=estimate.theta.shape[0],
            draws=estimate.theta.shape[1],
            accepted=float(np.mean(stats.get("accepted", np.nan))),
            r_hat=mixing.rhat,
            ess=float(np.min([mixing.bulk, mixing.tail])),
            divergences=float(np.sum(stats.get("diverging", np.nan))),
            bfmi=bfmi,
        )
