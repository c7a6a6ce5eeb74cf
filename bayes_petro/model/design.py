"""A specification and its training plugs, as the arrays that a solver takes."""

from dataclasses import replace

import numpy as np

from bayes_petro.errors import InputError
from bayes_petro.gp.exact import ExactSolver
from bayes_petro.gp.solver import Solver, spread_points
from bayes_petro.gp.sparse import SparseSolver
from bayes_petro.model.features import Scaling, own_smoothings, runs
from bayes_petro.model.hyperparameters import Hyperparameters, Points
from bayes_petro.model.spec import OPTIONAL_TERMS, ModelSpec
from bayes_petro.model.terms import ROCK_NOISE
from bayes_petro.model.transforms import TargetScale
from bayes_petro.wells.plugs import Plugs, Samples

EXACT_UP_TO = 1_200
# Without the depth residual, the kernel has to follow detail that inducing points cannot hold.
EXACT_UP_TO_WITHOUT_WELL_TERMS = 3_500
_FAR_APART = 1e7  # m: samples without a depth are this far from each other, and so independent


def solver_for(spec: ModelSpec, plugs: int) -> str:
    """Ours, which also predicts from the hyperparameters that PyMC finds."""
    if spec.solver != "auto":
        return "exact" if spec.solver == "pymc" else spec.solver
    return (
        "exact" if plugs <= (EXACT_UP_TO if spec.well_terms else EXACT_UP_TO_WITHOUT_WELL_TERMS) else "sparse"
    )


class Design:
    """Training plugs, sorted by well and depth, standardised, with the solver that their number calls for.

    `scaling` is found from the plugs, unless a model file gives it.

    Attributes:
        plugs: the training plugs in the order of every (n,) array here.
        y: (n,) standardised target.
        power: to which the likelihood is raised for the hyperparameters.
    """

    def __init__(
        self,
        spec: ModelSpec,
        plugs: Plugs,
        scaling: Scaling | None = None,
    ) -> None:
        names, first, codes = np.unique(plugs.well, return_index=True, return_inverse=True)
        self.wells: list[str] = names[np.argsort(first)].tolist()
        plugs = plugs.take(np.lexsort((plugs.depth, first[codes])))
        unknown = {
            name: np.full(len(plugs), np.nan)
            for name in ("place", "core_depth")
            if getattr(plugs, name) is None
        }
        self.plugs = plugs = replace(plugs, smoothed=own_smoothings(spec, plugs), **unknown)  # type: ignore[arg-type]
        self.spec, self.scale = spec, TargetScale.of(plugs.target, spec)
        values = self.scale.forward(plugs.value)
        self.scaling = scaling or Scaling.fit(spec, plugs, values)
        self.y = self.scaling.target.forward(values)

        has_depth = bool(np.isfinite(plugs.depth).any())
        sample = self.scaling.features(spec, plugs.take(slice(1)))
        self.hyper = Hyperparameters(spec, self.scaling, plugs.inputs, sample, has_depth=has_depth)
        if not self.hyper.size:
            raise InputError("Every prior is fixed. Leave at least one with a factor above 1.")
        self.rows = self._points(plugs, _FAR_APART, tied=True)
        # Rows that have neither wells nor depths give no sign of repeating each other.
        self.power = spec.tempering if spec.well_terms and (has_depth or len(self.wells) > 1) else 1.0
        self.solver_name = solver_for(spec, len(plugs))

    def new_rows(self, samples: Samples, *, tied: bool = True) -> Points:
        """Rows to predict. With `tied`, a training well's name ties the prediction to that well's core."""
        if samples.inputs != self.plugs.inputs:
            raise InputError(f"The model takes {', '.join(self.plugs.inputs)}, in that order.")
        return self._points(samples, -_FAR_APART, tied=tied)

    def _points(self, samples: Samples, gap: float, *, tied: bool) -> Points:
        starts, names = runs(samples.well)
        known = {name: code for code, name in enumerate(self.wells)} if tied else {}
        codes = [known.setdefault(name, len(self.wells) + len(known)) for name in names]
        group = np.repeat(np.array(codes, dtype=int), np.diff(starts, append=len(samples)))
        position = np.where(np.isnan(samples.depth), gap * np.arange(1, len(samples) + 1), samples.depth)
        return self.hyper.points(self.scaling.features(self.spec, samples), group, position)

    @property
    def optional_terms(self) -> list[str]:
        """Those of OPTIONAL_TERMS that this model has."""
        names = {term.name for term in self.hyper.terms} | {
            ROCK_NOISE if "scatter_factor" in self.hyper.elements else ""
        }
        return [name for name in OPTIONAL_TERMS if name in names]

    @property
    def is_variational(self) -> bool:
        """Whether the solver is sparse, and maximises the variational bound in place of FITC's likelihood.

        With few plugs for each inducing point, FITC is nearer the exact fit, as the bound shrinks a kernel
        that the points cannot hold. With many, FITC bends the kernel to serve as a model of the noise.
        """
        most = self.spec.fitc_up_to
        return self.solver_name == "sparse" and most is not None and len(self.y) > most * self.spec.inducing

    def choose_inducing(self, theta: np.ndarray | None = None) -> np.ndarray:
        """(m, d) inducing points, spread by the lengths at theta or the prior's; none for the
        exact solver.
        """
        if self.solver_name == "exact":
            return self.rows.x[:0]
        theta = self.hyper.prior_mean if theta is None else theta
        lengths = self.hyper.at(theta, self.rows.take(slice(0))).scales.lengths
        return spread_points(self.rows.x, self.spec.inducing, lengths)

    def solver(self, inducing: np.ndarray) -> Solver:
        if not len(inducing):
            return ExactSolver(self.spec.kernel)
        return SparseSolver(self.spec.kernel, inducing, variational=self.is_variational)
