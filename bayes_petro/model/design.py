"""A specification and its training plugs, as the arrays that a solver takes."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from bayes_petro.errors import InputError
from bayes_petro.gp.covariance import Rows
from bayes_petro.gp.exact import ExactSolver
from bayes_petro.gp.solver import Solver, spread_points
from bayes_petro.gp.sparse import SparseSolver
from bayes_petro.model.faulty_wells import FaultyWell, find_faulty_wells
from bayes_petro.model.hyperparameters import Hyperparameters
from bayes_petro.model.spec import ModelSpec
from bayes_petro.model.transforms import Standardiser, TargetScale, model_logs, tame
from bayes_petro.wells.plugs import Plugs, Samples

EXACT_UP_TO = 1_200
# Without the depth residual, the kernel has to follow detail that inducing points cannot hold.
EXACT_UP_TO_WITHOUT_WELL_TERMS = 3_500
_FAR_APART = 1e7  # m: samples without a depth are this far from each other, and so independent


def solver_for(spec: ModelSpec, plugs: int) -> str:
    if spec.solver != "auto":
        return spec.solver
    return (
        "exact" if plugs <= (EXACT_UP_TO if spec.well_terms else EXACT_UP_TO_WITHOUT_WELL_TERMS) else "sparse"
    )


class Design:
    """Training plugs, sorted by well and depth, standardised, with the solver that their number calls for.

    Attributes:
        plugs: the training plugs in the order of every (n,) array here.
        y: (n,) standardised target.
    """

    def __init__(self, spec: ModelSpec, plugs: Plugs) -> None:
        names, first, codes = np.unique(plugs.well, return_index=True, return_inverse=True)
        self.wells: list[str] = names[np.argsort(first)].tolist()
        self.plugs = plugs = plugs.take(np.lexsort((plugs.depth, first[codes])))
        self.spec, self.scale = spec, TargetScale.of(plugs.target, spec)
        self.log_scaler = Standardiser.fit(model_logs(plugs, spec), robust=spec.robust)
        values = self.scale.forward(plugs.value)
        self.target_scaler = Standardiser.fit(values, robust=spec.robust)
        self.y = self.target_scaler.forward(values)
        rows = self._rows(plugs, _FAR_APART, tied=True)
        scatter = _linear_scatter(rows.x, self.y, spec) if spec.well_terms else 1.0
        has_depth = bool(np.isfinite(plugs.depth).any())
        self.hyper = Hyperparameters(spec, rows, has_depth=has_depth, scatter=scatter)
        if not self.hyper.size:
            raise InputError("Every prior is fixed. Leave at least one with a factor above 1.")
        self.rows = replace(rows, basis=self.hyper.basis)
        self.solver_name = solver_for(spec, len(plugs))

    def new_rows(self, samples: Samples, *, tied: bool = True) -> Rows:
        """Rows to predict. With `tied`, a training well's name ties the prediction to that well's core."""
        if samples.inputs != self.plugs.inputs:
            raise InputError(f"The model takes {', '.join(self.plugs.inputs)}, in that order.")
        rows = self._rows(samples, -_FAR_APART, tied=tied)
        return replace(rows, basis=self.hyper.new_basis(rows.x))

    def _rows(self, samples: Samples, gap: float, *, tied: bool) -> Rows:
        """Rows with no basis yet."""
        x = self.log_scaler.forward(model_logs(samples, self.spec))
        x = tame(x) if self.spec.robust else x
        # Wells come in runs, so naming each run is far cheaper than sorting a million strings.
        starts = np.flatnonzero(np.r_[True, samples.well[1:] != samples.well[:-1]][: len(x)])
        known = {name: code for code, name in enumerate(self.wells)} if tied else {}
        codes = [
            known.setdefault(name, len(self.wells) + len(known)) for name in samples.well[starts].tolist()
        ]
        group = np.repeat(np.array(codes, dtype=int), np.diff(starts, append=len(x)))
        position = np.where(np.isnan(samples.depth), gap * np.arange(1, len(x) + 1), samples.depth)
        return Rows(x, x[:, :0], group, position)

    def choose_inducing(self) -> np.ndarray:
        """(m, d) inducing points; none for the exact solver."""
        return (
            spread_points(self.rows.x, self.spec.inducing)
            if self.solver_name == "sparse"
            else self.rows.x[:0]
        )

    def solver(self, inducing: np.ndarray, rows: Rows | None = None) -> Solver:
        """A fresh solver on the training rows, or on some of them."""
        rows = self.rows if rows is None else rows
        kernel = self.spec.kernel
        return SparseSolver(kernel, rows, inducing) if len(inducing) else ExactSolver(kernel, rows)

    @cached_property
    def in_faulty_well(self) -> np.ndarray:
        return np.isin(self.plugs.well, [fault.well for fault in self.faults])

    @cached_property
    def faults(self) -> list[FaultyWell]:
        """Training wells to set aside."""
        return find_faulty_wells(self.plugs, self.scale.forward(self.plugs.value)) if self.spec.robust else []


def _linear_scatter(x: np.ndarray, y: np.ndarray, spec: ModelSpec) -> float:
    """The sd that least squares leaves. Priors in this unit suit clean and noisy fields alike."""
    basis = np.column_stack([np.ones(len(y)), x]) if spec.mean == "linear" else np.ones((len(y), 1))
    target = y
    for _ in range(3):  # each pass pulls far plugs in towards the last fit
        trend = basis @ np.linalg.lstsq(basis, target)[0]
        target = trend + np.clip(y - trend, *np.quantile(y - trend, [0.03, 0.97]))
    variance = ((target - trend) ** 2).sum() / max(len(y) - basis.shape[1], 1)
    return float(np.clip(np.sqrt(variance), 0.01, 1.0))
