"""The whole model in stock PyMC: named priors around a `pm.gp.Marginal`, with no Op of ours."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pymc as pm
import pytensor.tensor as pt
from pymc.gp.cov import BaseCovariance, Covariance

from bayes_petro.errors import InputError
from bayes_petro.inference.given_draws import ADDED_TERMS
from bayes_petro.inference.pymc_covariance import CovarianceParts, same
from bayes_petro.inference.pymc_inputs import Columns
from bayes_petro.inference.pymc_priors import coordinates, named_priors
from bayes_petro.inference.uncompiled import UNCOMPILED
from bayes_petro.model.field_model import FieldModel
from bayes_petro.model.fitted import FittedGP
from bayes_petro.wells.plugs import Samples

type MeanFunction = Callable[[Mapping[str, Any]], Any]
# From a model and the user's logs to their samples, and the (n,) names of their wells.
type Reader = Callable[..., tuple[Samples, np.ndarray]]


class GPModel(pm.Model):
    """A `pm.Model` of one target. Its GP is that of the latent value, in standard deviations of the target.

    Attributes:
        fitted: gives the design and the pseudo-observations; its hyperparameters play no part.
        source: the model that `fitted` belongs to, or else `fitted` itself.
        marginal: the `pm.gp.Marginal`, once `observe` has been called.
    """

    def __init__(
        self, fitted: FittedGP, source: FieldModel | None = None, read: Reader | None = None
    ) -> None:
        design = fitted.design
        super().__init__(coords=coordinates(design))
        self.fitted, self.source, self._read = fitted, source or fitted, read
        self._columns = Columns(fitted)
        values = design.hyper.values(named_priors(design))
        as_tensors = {name: pt.as_tensor(value, dtype="float64") for name, value in values.items()}
        self._parts = CovarianceParts(design, self._columns, as_tensors)

    @property
    def input_names(self) -> list[str]:
        """Those that `on`, `same` and a mean function take."""
        return list(self._columns.named)

    @property
    def target_sd(self) -> float:
        """The unit of the latent value, on the target's scale."""
        return float(self.fitted.design.scaling.target.spread)

    def on(self, name: str, *more: str) -> dict[str, Any]:
        """The keywords that make a `pm.gp.cov` function act on these inputs."""
        numbers = [self._columns.number(each) for each in (name, *more)]
        return {"input_dim": len(self._columns), "active_dims": numbers}

    def same(self, name: str) -> Covariance:
        """The covariance that is 1 within one well, zone or category of a label, and 0 between two."""
        return same(self._columns, self._columns.number(name))

    def observe(
        self, mean: pm.gp.mean.Mean | MeanFunction | None = None, cov: BaseCovariance | None = None
    ) -> Any:
        """Give the model its likelihood, with any further terms, and return the observed variable.

        `mean` is a `pm.gp.mean` function, or a function of a mapping from input names to (n,) columns.
        """
        if self.fitted.target.name in self.named_vars:
            raise InputError(
                "The model has its likelihood already. To add a term, build it with observe=False."
            )
        if not isinstance(cov, BaseCovariance | None):
            raise InputError(f"cov must be a pm.gp.cov function, and is a {type(cov).__name__}.")
        if mean is not None and not callable(mean):
            raise InputError('mean must be a function, such as lambda x: slope * x["depth"].')
        rock = self._parts.rock()
        self.marginal = pm.gp.Marginal(
            mean_func=self._mean_func(mean), cov_func=rock if cov is None else rock + cov
        )
        with self:
            if mean is not None or cov is not None:
                # It goes with the draws, even where the terms have no variable of their own.
                pm.Deterministic(ADDED_TERMS, pt.as_tensor((mean is not None) + (cov is not None)).copy())
            return self._likelihood()

    def inputs(self, logs: Any = None, **options: Any) -> pd.DataFrame:
        """Rows of X, indexed by well and depth in m, for `marginal.conditional` and `marginal.predict`.

        `logs`, and the `options` well, new, tops, tops_unit, tops_columns and zones, are as for `predict`.
        Depths at which that gives no value are left out. Without `logs`, the rows are the training plugs.
        """
        if logs is None:
            samples: Samples = self.fitted.design.plugs
            rows, wells = self._columns.training.copy(), samples.well
        else:
            samples, wells = self._samples(logs, options)
            rows = self._columns.at(samples)
        index = pd.MultiIndex.from_arrays([wells, samples.depth], names=["WELL", "DEPTH"])
        return pd.DataFrame(rows, index, self._columns.titles)

    def in_units(self, standardised: Any) -> Any:
        """Values of the observed variable in the target's unit, in the same kind of array."""
        scale, scaler = self.fitted.design.scale, self.fitted.design.scaling.target
        on_scale = standardised * self.target_sd + float(scaler.centre)
        possible = on_scale.clip(*scale.forward(np.array(scale.target.bounds)).tolist())
        return 10.0**possible if scale.log else possible

    def physical(self, latent: Any, point: Mapping[str, Any] | None = None) -> Any:
        """Latent values in the target's unit: a PyTensor variable, or an array at a `point` of the priors."""
        values = self.in_units(_measured(pt.as_tensor(latent), *self._warp))
        if point is None:
            return values
        given = {self[name]: np.asarray(point[name], dtype=float) for name in self.fitted.design.hyper.free}
        return values.eval(given, mode=UNCOMPILED, on_unused_input="ignore")

    @property
    def _warp(self) -> tuple[Any, ...]:
        """The ceiling and its width; nothing for a model without a warp."""
        return tuple(self._parts.warp) if "ceiling" in self.fitted.design.hyper.elements else ()

    def _samples(self, logs: Any, options: dict[str, Any]) -> tuple[Samples, np.ndarray]:
        if isinstance(logs, Samples):
            return logs, logs.well
        if self._read is None:
            raise InputError(
                "One fit alone cannot screen logs. Build the PyMC model from the whole model, as "
                "pymc_model(model, target)."
            )
        return self._read(self.source, logs, **options)

    def _mean_func(self, mean: pm.gp.mean.Mean | MeanFunction | None) -> pm.gp.mean.Mean:
        if mean is None:
            return pm.gp.mean.Zero()
        return mean if isinstance(mean, pm.gp.mean.Mean) else _MeanOfNames(mean, self._columns)

    def _likelihood(self) -> Any:
        """What `marginal_likelihood` does, but that takes neither a power nor data that depend on a warp."""
        design, gp = self.fitted.design, self.marginal
        (shift, extra), (rate, streak_variance) = self.fitted.sites, self.fitted.streaks
        measured, power = (~design.plugs.censored).astype(float), design.power

        def log_density(y: Any, mean: Any, covariance: Any, *warp: Any) -> Any:
            latent, log_slope = _latent(y, *warp)
            density = pm.logp(pm.MvNormal.dist(mean, covariance), latent + shift)
            return power * (density + (log_slope * measured).sum(axis=-1))

        def simulate(mean: Any, covariance: Any, *rest: Any) -> Any:
            *warp, size = rest
            latent = pm.MvNormal.dist(mean, covariance - np.diag(extra), size=size)
            in_streak = pm.Bernoulli.dist(rate, size=latent.shape)
            streak = pm.Normal.dist(0.0, np.sqrt(streak_variance), size=latent.shape)
            return _measured(latent + in_streak * streak, *warp)

        gp.X, gp.sigma = self._columns.training, self._parts.noise()
        gp.y = _latent(pt.as_tensor(design.y), *self._warp)[0] + shift
        return pm.CustomDist(
            self.fitted.target.name,
            gp.mean_func(gp.X),
            gp.cov_func(gp.X) + gp.sigma(gp.X),
            *self._warp,
            dist=simulate,
            logp=log_density,
            signature=f"(n),(n,n){',()' * len(self._warp)}->(n)",
            observed=design.y,
            dims="plug",
        )


class _MeanOfNames(pm.gp.mean.Mean):
    def __init__(self, function: MeanFunction, columns: Columns) -> None:
        self._function, self._columns = function, columns

    def __call__(self, X: Any) -> Any:
        X = pt.as_tensor(X)
        named = {name: X[:, number] for number, name in enumerate(self._columns.named)}
        return pt.zeros(X.shape[0]) + self._function(named)


def _latent(y: Any, ceiling: Any = None, width: Any = None) -> tuple[Any, Any]:
    """As `Warp.latent`."""
    if ceiling is None:
        return y, pt.zeros_like(y)
    log_slope = -pt.log1mexp((y - ceiling) / width)
    return y + width * log_slope, log_slope


def _measured(latent: Any, ceiling: Any = None, width: Any = None) -> Any:
    """As `Warp.measured`."""
    return latent if ceiling is None else ceiling - width * pt.softplus((ceiling - latent) / width)
