"""Fit the T2 GP: its scales by MAP on the leading principal components, its bands on left-out depths."""

from dataclasses import replace

import numpy as np

from bayes_petro.gp.covariance import Scales
from bayes_petro.gp.exact import ExactSolver
from bayes_petro.inference.density import Density, Likelihood
from bayes_petro.inference.mode import climb
from bayes_petro.model import features as model_features
from bayes_petro.model.hyperparameters import Hyperparameters
from bayes_petro.model.likelihood import Sites
from bayes_petro.model.spec import ModelSpec
from bayes_petro.t2.synthesis.features import Features, T2Samples
from bayes_petro.t2.synthesis.model import BAND, KERNEL, T2Model, T2Process
from bayes_petro.t2.synthesis.scores import inner_folds
from bayes_petro.t2.synthesis.training_range import training_range
from bayes_petro.wells.blocks import well_names
from bayes_petro.wells.thinning import spaced

_COMPONENTS = 4
# NMR is averaged over a metre or two. Nearer depths repeat each other, and would pass for a lack of noise.
_SPACING = 2.5  # m
_SCALES_ROWS = (100, 400)
_MOST_ROWS = 1200
_NOISE_FACTORS = (1.0, 2.0, 4.0)

# No depth residual: it would explain the beds by their depth, and leave little to logs, which are all that
# a well without NMR has.
_SPEC = ModelSpec(
    kernel=KERNEL,
    well_terms=False,
    robust=False,
    priors={"amplitude": (1.0, 2.0), "length": (3.0, 1.5), "slope_sd": (0.1, 1.0)},
)


class _SharedDensity(Density):
    """Components that share their hyperparameters. Each counts by its share of the variance."""

    def __init__(self, x: np.ndarray, components: np.ndarray, shares: np.ndarray) -> None:
        (n, d), zeros = x.shape, np.zeros(len(x))
        # x is standardised already.
        features = model_features.Features(x, np.empty((n, 0, d)), {}, zeros, zeros, zeros)
        hyper = Hyperparameters(
            _SPEC, model_features.Scaling.none(d), tuple(map(str, range(d))), features, has_depth=False
        )
        shared = hyper, ExactSolver(KERNEL), hyper.points(features, zeros.astype(int), zeros)
        self.parts = [Density(*shared, y.copy(), zeros == 0, Sites(zeros, zeros)) for y in components.T]
        self.shares = shares
        super().__init__(*shared, zeros, zeros == 0, Sites(zeros, zeros))

    def likelihood(self, theta: np.ndarray) -> Likelihood:
        each = [part.likelihood(theta) for part in self.parts]
        values, gradients = np.array([v.value for v in each]), np.array([v.gradient for v in each])
        return each[0]._replace(value=float(self.shares @ values), gradient=self.shares @ gradients)


def fit_t2_model(train: T2Samples) -> T2Model:
    """Everything, from the smoothing to the bands, is learnt from `train`."""
    features = Features.fit(train)
    x = features.of(train)
    apart = spaced(len(train), int(np.clip(_stretches(train), *_SCALES_ROWS)))
    scales, noise = _most_probable_scales(x[apart], train.amplitudes[apart])

    # Several rows to a stretch share its evidence, so each gets more noise. Beds thicker than a stretch
    # call for more still; left-out depths say how much.
    rows = spaced(len(train), _MOST_ROWS)
    noise *= len(rows) / len(apart)
    candidates = [T2Process(x[rows], train.amplitudes[rows], scales, noise * more) for more in _NOISE_FACTORS]
    folds = inner_folds(train.take(rows))
    process, (mean, sd) = min(
        ((each, _left_out(each, folds)) for each in candidates),
        key=lambda pair: np.sum((pair[1][0] - pair[0].amplitudes) ** 2),
    )
    misses = np.abs(np.sqrt(process.amplitudes) - np.sqrt(mean)) / sd
    return T2Model(
        inputs=train.inputs,
        units=train.units,
        limits=training_range(train.logs, train.by_window[:, 0]),
        times_ms=np.array(train.times_ms),
        unit=train.unit,
        wells=tuple(well_names(train)),
        features=features,
        process=process,
        band=np.quantile(misses, BAND, axis=0),
    )


def _stretches(train: T2Samples) -> float:
    """How many times the spacing fits into the logged depths; without depths, each row counts."""
    steps = np.nan_to_num(np.abs(np.diff(train.depth)), nan=_SPACING)
    return float(np.minimum(steps, _SPACING).sum() / _SPACING)


def _left_out(process: T2Process, folds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`process.predict` at each of its own rows, given those of the other folds."""
    mean, sd = np.empty_like(process.amplitudes), np.empty((len(folds), 1))
    for held in (folds == fold for fold in np.unique(folds)):
        rest = replace(process, x=process.x[~held], amplitudes=process.amplitudes[~held])
        mean[held], sd[held] = rest.predict(process.x[held])
    return mean, sd


def _most_probable_scales(x: np.ndarray, amplitudes: np.ndarray) -> tuple[Scales, float]:
    components, sizes, _ = np.linalg.svd(amplitudes - amplitudes.mean(axis=0), full_matrices=False)
    variances = sizes[:_COMPONENTS] ** 2 + 1e-300
    density = _SharedDensity(x, components[:, :_COMPONENTS] * np.sqrt(len(x)), variances / variances.sum())
    hyper = density.hyper
    guess = np.diag(1 / (0.05 * len(x) + hyper.prior_sd**-2))
    theta = climb(density, hyper.prior_mean, guess, tolerance=0.1).theta
    scales, rows, _ = hyper.at(theta, density.points)
    return scales, float(rows.noise[0])
