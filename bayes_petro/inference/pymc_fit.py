"""`--solver pymc`: the stock model's mode by `pm.find_MAP`, and its draws by `pm.sample`."""

from collections.abc import Callable

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pymc.step_methods.hmc.quadpotential import QuadPotentialFull

from bayes_petro.inference.convergence import Draws, convergence_problem, stacked
from bayes_petro.inference.density import density_of
from bayes_petro.inference.given_draws import log_hyperparameters
from bayes_petro.inference.mode import starting_points
from bayes_petro.inference.pymc_model import GPModel
from bayes_petro.inference.sampled import kept_along, sampler_statistics
from bayes_petro.inference.uncompiled import UNCOMPILED
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.spec import Sampling

_ROUND = 250  # draws of each chain between two checks of convergence
_TUNE = 60  # the metric is given, so only the step size is tuned
_TARGET_ACCEPT = (0.85, 0.95)  # a divergence starts the sampling again with the second


def pymc_mode(fitted: FittedGP, sampling: Sampling) -> np.ndarray:
    """(size,) the best log hyperparameters over the starts. Only the pseudo-observations come from
    `fitted`.
    """
    hyper, peaks = fitted.design.hyper, []
    with _model(fitted) as model:
        # find_MAP leaves out the Jacobian of its transforms, and our mode is that of the logarithms.
        pm.Potential("jacobian", sum(pt.log(model[name]).sum() for name in hyper.free))
    for start in starting_points(hyper, sampling.starts, np.random.default_rng(sampling.seed)):
        found = pm.find_MAP(
            model=model,
            initvals=hyper.split(np.exp(start)),
            jitter=False,
            random_seed=sampling.seed,
            progressbar=False,
            return_inferencedata=True,
            compile_kwargs={"mode": UNCOMPILED},
        )
        loss = float(found["optimizer_result"]["fun"])
        peaks.append((loss, log_hyperparameters(hyper, found["posterior"].to_dataset())[0, 0]))
    return min(peaks, key=lambda peak: np.nan_to_num(peak[0], nan=np.inf))[1]


def pymc_draws(fitted: FittedGP, sampling: Sampling, starmap: Callable) -> tuple[Draws, str]:
    """Arrays (chains, draws, ...), taken in rounds until they have converged; and what is wrong, if anything.

    `starmap` runs the chains, so that PyMC starts no processes of its own inside a worker.
    """
    mode, rng = fitted.estimate.mode, np.random.default_rng([sampling.seed, 1])
    covariance = density_of(fitted).laplace_covariance(mode)
    starts = rng.multivariate_normal(mode, covariance, sampling.chains, method="cholesky")
    accept, draws, taken = _TARGET_ACCEPT[0], dict[str, np.ndarray](), 0
    while True:
        count, seeds = (
            min(max(_ROUND, taken // 2), sampling.max_draws - taken),
            rng.integers(2**31, size=len(starts)),
        )
        chains = [
            (fitted, start, covariance, accept, count, int(seed))
            for start, seed in zip(starts, seeds, strict=True)
        ]
        new = stacked(list(starmap(_chain, chains)))
        draws = {name: np.concatenate([draws[name], new[name]], axis=1) for name in new} if taken else new
        starts, taken = draws["theta"][:, -1], taken + count
        if new["diverging"].any() and accept != _TARGET_ACCEPT[-1]:
            accept, taken = _TARGET_ACCEPT[-1], 0
        elif taken >= sampling.max_draws or not convergence_problem({"theta": draws["theta"]}):
            return draws, convergence_problem(draws)


def _chain(
    fitted: FittedGP, start: np.ndarray, covariance: np.ndarray, accept: float, count: int, seed: int
) -> Draws:
    hyper, uncompiled = fitted.design.hyper, {"mode": UNCOMPILED}
    with _model(fitted):
        step = pm.NUTS(
            potential=QuadPotentialFull(covariance), target_accept=accept, compile_kwargs=uncompiled
        )
        tree = pm.sample(
            count,
            tune=_TUNE,
            chains=1,
            cores=1,
            blas_cores=None,
            step=step,
            initvals=hyper.split(np.exp(start)),
            random_seed=seed,
            quiet=True,
            compute_convergence_checks=False,
            compile_kwargs=uncompiled,
        )
    theta = log_hyperparameters(hyper, tree["posterior"].to_dataset())[0]
    if len(theta) < count:  # PyMC catches Ctrl-C and returns the draws that it has
        raise KeyboardInterrupt
    stats = {
        name: values[0] for name, values in sampler_statistics(tree["sample_stats"].to_dataset()).items()
    }
    return {"theta": theta} | stats | kept_along(fitted, theta)


def _model(fitted: FittedGP) -> GPModel:
    model = GPModel(fitted)
    model.observe()
    return model
