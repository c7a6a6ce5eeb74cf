"""The likelihood of the hyperparameters, shared out among the plugs.

ArviZ reads one array in three ways. Its sum over the plugs is the likelihood to power-scale. One plug's term
is what the weights take out of the draws to leave that plug out. And the harmonic mean of that term over the
draws is the plug's left-out density. For independent, untempered observations the pointwise density serves
all three. A GP's plugs are not independent and its likelihood is tempered, so the array has to be built.
"""

import numpy as np
from scipy.special import logsumexp

from bayes_petro.gp.warp import Warp
from bayes_petro.model.fitted import FittedGP


def as_sampled(fitted: FittedGP) -> np.ndarray:
    """(draws, n) what each plug adds to the log posterior of the others, up to a constant.

    The draws saw the plug's pseudo-observation, and saw it tempered.
    """
    design, (shift, extra), mixture = fitted.design, fitted.sites, fitted.left_out()
    latent, log_slope = Warp(*mixture.warps.T[:, :, None]).latent(design.y)
    variance, measured = mixture.variance + extra, ~design.plugs.censored
    density = log_slope * measured - 0.5 * (
        (latent + shift - mixture.mean) ** 2 / variance + np.log(variance)
    )
    return design.power * density


def plug_shares(fitted: FittedGP, joint: np.ndarray) -> np.ndarray:
    """(draws, n) terms whose sum is the tempered log likelihood `joint` (draws,), up to a constant.

    Each is the plug's `as_sampled` term, plus a small part of what those terms miss of the joint, plus the
    constant that makes its harmonic mean the plug's left-out density. No weight depends on a constant.
    """
    own = as_sampled(fitted)
    log_density = fitted.log_likelihood().reshape(own.shape)
    if len(own) == 1:
        return log_density
    left_out = logsumexp(log_density - own, axis=0) - logsumexp(-own, axis=0)
    # In proportion to each term's spread, so that the rest is as small a part of one as of another.
    spread = own.std(axis=0) + np.finfo(float).tiny
    shares = own + np.outer(joint - own.sum(axis=1), spread / spread.sum())
    return shares + left_out + logsumexp(-shares, axis=0, b=1 / len(own))
