"""Samples as the model's terms see them, and the scaling that is learnt for that from the training plugs."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from bayes_petro.model.first_estimates import chance_variance, warp_medians, well_biases
from bayes_petro.model.missing_logs import MissingLogs
from bayes_petro.model.spec import ModelSpec
from bayes_petro.model.transforms import Standardiser, model_logs, tame
from bayes_petro.wells.context import smoothed_logs, with_log_resistivity
from bayes_petro.wells.labels import category_key
from bayes_petro.wells.mnemonics import POROSITY_LOGS
from bayes_petro.wells.plugs import ZONE, Samples


class Features(NamedTuple):
    """n samples, standardised.

    Attributes:
        x: (n, d) logs.
        context: (n, bands, d) the differences between each log's successive smoothings.
        category: for each label, (n,) the index of the sample's category; one past the last if it is unseen.
        place: (n,) from 0 at the zone's top to 1 at its base; NaN outside every zone.
        trend: (n,) the least-squares trend, in units of its own spread.
        doubt: (n,) the variance that missing logs, or logs unlike the plugs', add to the target.
    """

    x: np.ndarray
    context: np.ndarray
    category: dict[str, np.ndarray]
    place: np.ndarray
    trend: np.ndarray
    doubt: np.ndarray


@dataclass(frozen=True)
class Scaling:
    """All that is taken from the training plugs before the fit. The model file holds it.

    Attributes:
        logs, target: their centres and spreads.
        greatest: the greatest standardised target.
        trend: (1 + d,) least-squares coefficients, and `scatter` the standard deviation that they leave.
        well_biases: each well's median residual from a least-squares trend of the other wells.
        context_spread: (d,) the unit of each log's context.
        categories: for each label, the zone included, its categories.
        chance_variance: the part of a bias's variance that is no offset, in squared scatters.
        warp_medians: those of the priors of the ceiling and its width; None for the usual ones.
    """

    logs: Standardiser
    target: Standardiser
    greatest: float
    trend: np.ndarray
    scatter: float
    well_biases: np.ndarray
    context_spread: np.ndarray
    missing_logs: MissingLogs
    categories: dict[str, tuple[str, ...]]
    chance_variance: float = 0.0
    warp_medians: np.ndarray | None = None

    @classmethod
    def fit(cls, spec: ModelSpec, samples: Samples, values: np.ndarray) -> Self:
        """`values` (n,) is the target on its scale."""
        logs, target = (Standardiser.fit(v, robust=spec.robust) for v in (model_logs(samples, spec), values))
        spread = Standardiser.fit(with_log_resistivity(samples.logs, samples.units), robust=True).spread
        readings, y = _readings(spec, samples, logs, spread), target.forward(values)
        categories = {
            name: tuple({category_key(each): each for each in np.unique(labels).tolist()}.values())
            for name, labels in samples.labels.items()
            if (labels != "").any()
        }
        memberships = _memberships(categories, _codes(categories, samples), len(y))
        model = MissingLogs.fit(readings, memberships, samples.inputs)
        filled = model.filled(readings, memberships, samples)[0]
        basis = np.column_stack([np.ones(len(y)), filled[:, 0]])
        # Plugs that lack the best porosity log would pass its share of the target off as scatter and as
        # their well's bias.
        best = [samples.inputs.index(name) for name in POROSITY_LOGS if name in samples.inputs][:1]
        whole = np.isfinite(samples.logs[:, best]).all(axis=1)
        whole |= whole.mean() < 0.5
        trend, scatter = _least_squares(basis[whole], y[whole], slopes=spec.mean == "linear")
        starts = runs(samples.well[whole])[0]
        return cls(
            logs=logs,
            target=target,
            greatest=float(y.max()),
            trend=trend,
            scatter=scatter if spec.well_terms else 1.0,
            well_biases=well_biases(
                (basis if spec.mean == "linear" else basis[:, :1])[whole], y[whole], starts
            ),
            context_spread=spread,
            missing_logs=model,
            categories=categories,
            chance_variance=chance_variance(spec, samples.depth[whole], starts),
            warp_medians=warp_medians(spec, basis[:, 1:], y, basis @ trend, samples.well),
        )

    @classmethod
    def none(cls, logs: int) -> Self:
        """For logs and a target that are standardised already, and have no wells or depths."""
        unit, empty = Standardiser(np.array(0.0), np.array(1.0)), np.empty(0)
        return cls(
            unit,
            unit,
            np.inf,
            np.zeros(1 + logs),
            1.0,
            empty,
            np.ones(logs),
            MissingLogs(empty, empty, empty, 1.0),
            {},
        )

    @property
    def explained(self) -> float:
        """The standard deviation of the trend, kept away from zero."""
        return float(np.sqrt(max(1 - self.scatter**2, 0.1)))

    def features(self, spec: ModelSpec, samples: Samples) -> Features:
        readings = _readings(spec, samples, self.logs, self.context_spread)
        category = _codes(self.categories, samples)
        filled, unknown = self.missing_logs.filled(
            readings, _memberships(self.categories, category, len(samples)), samples
        )
        x, context, doubt = filled[:, 0], filled[:, 1:], unknown(self.trend[1:])
        if spec.robust:
            doubt += np.minimum(
                spec.far_variance * self.scatter**2 * self.missing_logs.strangeness(readings[:, 0]), 1.0
            )
        place = samples.place if samples.place is not None and ZONE in category else np.full(len(x), np.nan)
        trend = (self.trend[0] + x @ self.trend[1:]) / self.explained
        return Features(x, context, category, place, trend, doubt)


def _codes(categories: dict[str, tuple[str, ...]], samples: Samples) -> dict[str, np.ndarray]:
    """(n,) indices for each label, however it is spelt. A sample without the label has the category ""."""
    found = {}
    for label, names in categories.items():
        known = {category_key(name): index for index, name in enumerate(names)}
        starts, given = runs(samples.labels.get(label, np.full(len(samples), "")))
        codes = np.array([known.get(category_key(name), len(known)) for name in given], dtype=int)
        found[label] = np.repeat(codes, np.diff(starts, append=len(samples)))
    return found


def _memberships(
    categories: dict[str, tuple[str, ...]], codes: dict[str, np.ndarray], count: int
) -> np.ndarray:
    """(n, categories) ones and zeros; NaN throughout a label where the category is unseen."""
    tables = (np.vstack([np.eye(len(names)), np.full(len(names), np.nan)]) for names in categories.values())
    return np.hstack(
        [
            np.empty((count, 0)),
            *(table[codes[label]] for label, table in zip(categories, tables, strict=True)),
        ]
    )


def runs(names: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Where each run of equal names starts, and its name: far cheaper than sorting a million strings."""
    starts = np.flatnonzero(np.r_[True, names[1:] != names[:-1]][: len(names)])
    return starts, names[starts].tolist()


def own_smoothings(spec: ModelSpec, samples: Samples) -> np.ndarray:
    """(n, bands, d) the samples' `smoothed`, or else the same from their own rows."""
    if samples.smoothed is not None:
        return samples.smoothed
    logs = with_log_resistivity(samples.logs, samples.units)
    smoothed = np.empty((len(logs), len(spec.context_widths), logs.shape[1]))
    for well in set(runs(samples.well)[1]):
        rows = samples.well == well
        depth = samples.depth[rows]
        smoothed[rows] = smoothed_logs(depth, logs[rows], depth, spec.context_widths)
    return smoothed


def _readings(spec: ModelSpec, samples: Samples, scaler: Standardiser, spread: np.ndarray) -> np.ndarray:
    """(n, 1 + bands, d) the standardised logs, then their context; NaN where unknown."""
    x, own = scaler.forward(model_logs(samples, spec)), with_log_resistivity(samples.logs, samples.units)
    bands = -np.diff(own_smoothings(spec, samples), axis=1, prepend=own[:, None]) / spread
    context = np.where(np.isnan(x)[:, None], np.nan, tame(bands, spec.linear_range / 2))
    return np.hstack([(tame(x, spec.linear_range) if spec.robust else x)[:, None], context])


def _least_squares(basis: np.ndarray, y: np.ndarray, *, slopes: bool) -> tuple[np.ndarray, float]:
    """Coefficients, and the sd that they leave. Priors in this unit suit clean and noisy fields alike."""
    used, target, coefficients = basis.shape[1] if slopes else 1, y, np.zeros(basis.shape[1])
    for _ in range(3):  # each pass pulls far plugs in towards the last fit
        coefficients[:used] = np.linalg.lstsq(basis[:, :used], target)[0]
        trend = basis @ coefficients
        target = trend + np.clip(y - trend, *np.quantile(y - trend, [0.03, 0.97]))
    variance = ((target - trend) ** 2).sum() / max(len(y) - used, 1)
    return coefficients, float(np.clip(np.sqrt(variance), 0.01, 1.0))
