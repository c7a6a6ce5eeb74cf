"""A missing log is integrated out, under a joint normal of the logs, their context and the categories.

The model takes the log's expected value given the rest, and what stays unknown of it widens the residuals.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from bayes_petro.wells.mnemonics import POROSITY_LOGS
from bayes_petro.wells.plugs import Samples

_MOST_ROWS = 5_000
_ROUNDS = 12
_RIDGE = 1e-3
# In standard deviations. The level of a gamma ray or a resistivity tells little in another well, as it
# follows
# the mud and the fluids. Porosity logs and local contrasts carry over far better.
_OTHER_LOG_ERROR, _POROSITY_LOG_ERROR, _CONTEXT_ERROR, _CATEGORY_ERROR = 1.0, 0.3, 0.15, 0.3
_USUAL_SHARE = 0.95
_MEMORY = 1.0  # m, over which a log's last reading goes on telling of the gap beside it


@dataclass(frozen=True)
class MissingLogs:
    """The normal of m standardised features: d logs, each band of their context, then the categories.

    Attributes:
        mean, covariance: (m,) and (m, m), among the training plugs.
        error: (m,) the variance by which each feature may mislead in another well.
        usual_distance: the squared Mahalanobis distance, for each log, that few plugs exceed.
    """

    mean: np.ndarray
    covariance: np.ndarray
    error: np.ndarray
    usual_distance: float

    @classmethod
    def fit(cls, readings: np.ndarray, memberships: np.ndarray, logs: Sequence[str]) -> Self:
        """By expectation-maximisation, from readings (n, 1 + bands, d), which are NaN where missing."""
        values = _joined(readings, memberships)[:: 1 + len(readings) // _MOST_ROWS]
        size, missing = values.shape[1], np.isnan(values)
        found = cls(
            np.zeros(size), np.diag(np.nansum(values**2, axis=0) / len(values)), np.full(size, _RIDGE), 1.0
        )
        for _ in range(_ROUNDS if missing.any() else 1):
            filled, unknown = found._expected(values), np.zeros((size, size))
            for rows, pattern in _patterns(missing):
                unknown += len(rows) * found._regression(pattern)[1] * np.outer(pattern, pattern)
            centred = filled - filled.mean(axis=0)
            found = replace(
                found, mean=filled.mean(axis=0), covariance=(centred.T @ centred + unknown) / len(values)
            )
        usual = max(float(np.quantile(found._distance(values[:, : len(logs)]), _USUAL_SHARE)), 1.0)
        error = np.full(size, _CONTEXT_ERROR**2)
        error[: len(logs)] = [
            _POROSITY_LOG_ERROR**2 if log in POROSITY_LOGS else _OTHER_LOG_ERROR**2 for log in logs
        ]
        error[readings[0].size :] = _CATEGORY_ERROR**2
        return replace(found, error=error, usual_distance=usual)

    def strangeness(self, logs: np.ndarray) -> np.ndarray:
        """(n,) 0 for logs (n, d) like the plugs', and 1 where their squared distance is twice the usual."""
        return np.maximum(self._distance(logs) / self.usual_distance - 1, 0.0)

    def filled(
        self, readings: np.ndarray, memberships: np.ndarray, samples: Samples
    ) -> tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]:
        """The readings with no NaN; and, for slopes (d,) on the logs, the (n,) variance that stays
        unknown.
        """
        lacking = np.flatnonzero(np.isnan(readings).any(axis=(1, 2)))
        values, filled = _joined(readings[lacking], memberships[lacking]), readings.copy()
        filled[lacking] = self._expected_readings(readings[lacking], memberships[lacking])
        left = self._bridge(filled, readings, memberships, samples)

        def unknown(slopes: np.ndarray) -> np.ndarray:
            variance, d = np.zeros(len(readings)), len(slopes)
            for rows, pattern in _patterns(np.isnan(values)):
                lost = slopes * pattern[:d]
                variance[lacking[rows]] = max(lost @ self._regression(pattern)[1][:d, :d] @ lost, 0.0)
            return variance * left

        return filled, unknown

    def _bridge(
        self, filled: np.ndarray, readings: np.ndarray, memberships: np.ndarray, samples: Samples
    ) -> np.ndarray:
        """Keep `filled` from jumping where a log ends, and return the (n,) share of uncertainty that is left.

        Beside a gap, a log departs from what the rest suggests. That fades into the gap as in a Markov chain.
        """
        missing, depth = np.isnan(readings[:, 0]), samples.depth
        left, gapped = missing.astype(float), np.flatnonzero(missing.any(axis=0) & ~missing.all(axis=0))
        if len(gapped):
            well = np.unique(samples.well, return_inverse=True)[1]
            order = np.lexsort((depth, well))
        for log in gapped:
            seen, places = np.flatnonzero(~missing[order, log]), np.flatnonzero(missing[order, log])
            following, gap = np.searchsorted(seen, places), order[places]
            links, departures = [], []
            for side, exists in ((following - 1, following > 0), (following, following < len(seen))):
                edges, edge_of = np.unique(order[seen[np.clip(side, 0, len(seen) - 1)]], return_inverse=True)
                blind = readings[edges]
                blind[:, :, log] = np.nan
                departure = filled[edges] - self._expected_readings(blind, memberships[edges])
                departures.append(departure[edge_of, :, log])
                away = np.maximum(np.abs(depth[gap] - depth[edges][edge_of]), 1e-3)
                links.append(
                    np.nan_to_num(np.exp(-away / _MEMORY)) * (exists & (well[gap] == well[edges][edge_of]))
                )
            above, below = links
            weights = np.array([above * (1 - below**2), below * (1 - above**2)]) / (1 - (above * below) ** 2)
            filled[gap, :, log] += (weights[:, :, None] * departures).sum(axis=0)
            left[gap, log] = 1 - weights[0] * above - weights[1] * below
        return left.max(axis=1)

    def _regression(self, missing: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The slopes (seen, m) of every feature on those not `missing` (m,), and the covariance
        left (m, m).
        """
        cross = self.covariance[~missing]
        slopes = np.linalg.solve(cross[:, ~missing] + np.diag(self.error[~missing]), cross)
        return slopes, self.covariance - cross.T @ slopes

    def _expected(self, values: np.ndarray) -> np.ndarray:
        """Values (n, m) with each NaN replaced by its mean, given the rest of its row."""
        filled = values.copy()
        for rows, missing in _patterns(np.isnan(values)):
            slopes, seen = self._regression(missing)[0], values[np.ix_(rows, ~missing)] - self.mean[~missing]
            filled[np.ix_(rows, missing)] = self.mean[missing] + seen @ slopes[:, missing]
        return filled

    def _expected_readings(self, readings: np.ndarray, memberships: np.ndarray) -> np.ndarray:
        values = self._expected(_joined(readings, memberships))
        return values[:, : values.shape[1] - memberships.shape[1]].reshape(readings.shape)

    def _distance(self, logs: np.ndarray) -> np.ndarray:
        """(n,) the squared Mahalanobis distance of logs (n, d), for each one that is there."""
        found, d = np.zeros(len(logs)), logs.shape[1]
        covariance = self.covariance[:d, :d] + _RIDGE * np.eye(d)
        for rows, missing in _patterns(np.isnan(logs), complete=True):
            centred = logs[np.ix_(rows, ~missing)] - self.mean[:d][~missing]
            precision = np.linalg.inv(covariance[np.ix_(~missing, ~missing)])
            found[rows] = ((centred @ precision) * centred).sum(axis=1) / max((~missing).sum(), 1)
        return found


def _joined(readings: np.ndarray, memberships: np.ndarray) -> np.ndarray:
    return np.hstack([readings.reshape(len(readings), readings.shape[1] * readings.shape[2]), memberships])


def _patterns(missing: np.ndarray, *, complete: bool = False) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The rows of each distinct row (m,) of `missing` (n, m). Rows that lack nothing come only if
    `complete`.
    """
    lacking = missing.any(axis=1)
    if complete and not lacking.all():
        yield np.flatnonzero(~lacking), np.zeros(missing.shape[1], dtype=bool)
    if lacking.any():
        rows, packed = np.flatnonzero(lacking), np.ascontiguousarray(np.packbits(missing[lacking], axis=1))
        kind = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True)[1]
        order = np.argsort(kind, kind="stable")
        for members in np.split(rows[order], np.flatnonzero(np.diff(kind[order])) + 1):
            yield members, missing[members[0]]
