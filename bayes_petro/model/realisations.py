"""Joint draws along wells: they keep the depth correlation, the well's offset and the tie between targets."""

from collections.abc import Iterator, Sequence

import numpy as np

from bayes_petro.gp.draws import Shocks, draw
from bayes_petro.gp.terms import Rows
from bayes_petro.model.blend import Blend
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.prediction import widening
from bayes_petro.wells.plugs import Samples

_VALUES_AT_ONCE = 6_000_000
_HYPERPARAMETER_DRAWS = 16


def _schedule(blend: Blend, slots: int, rng: np.random.Generator) -> list[tuple[FittedGP, np.ndarray]]:
    """A member and one of its hyperparameter draws for each of `slots` equal shares of the realisations."""
    places = (np.arange(slots) + 0.5) / slots
    members = [blend.members[index] for index in np.searchsorted(np.cumsum(blend.weights), places)]
    return [(member, member.draws[rng.integers(len(member.draws))]) for member in members]


def _draw(
    blend: Blend, member: FittedGP, theta: np.ndarray, rows: Rows, count: int, shocks: Shocks
) -> np.ndarray:
    posterior, noise = member.posterior(theta)
    mean, values = draw(posterior, rows, np.full(len(rows), noise), count, shocks)
    values *= widening(member, rows)[:, None]
    values += mean
    return blend.measured(values)


def realisations(
    blends: Sequence[Blend],
    samples: Samples,
    count: int,
    *,
    seed: int = 0,
    coupling: float = 0.0,
    tied: bool = True,
) -> Iterator[list[np.ndarray]]:
    """Batches of joint draws that add up to `count`: for each blend, (n, batch) on its target's scale.

    They are what plugs would measure, noise included. `coupling` is the correlation between the random
    numbers of the first blend and of the second; `residual_coupling` measures it.
    """
    rng = np.random.default_rng(seed)
    several = any(len(blend.members) > 1 or blend.lead.method == "nuts" for blend in blends)
    batches = -(-count * (len(samples) + len(blends[0].design.y)) // _VALUES_AT_ONCE)
    slots = min(count, max(batches, _HYPERPARAMETER_DRAWS if several else 1))
    rows = [blend.design.new_rows(samples, tied=tied) for blend in blends]
    schedules = [_schedule(blend, slots, rng) for blend in blends]
    for slot, size in enumerate(np.diff(np.arange(slots + 1) * count // slots).tolist()):
        batch = []
        for index, blend in enumerate(blends):
            shared = np.random.default_rng([seed, slot, 1]) if coupling else None
            shocks = Shocks(rng, shared, coupling if index else 1.0)
            batch.append(_draw(blend, *schedules[index][slot], rows[index], size, shocks))
        yield batch


def residual_correlation(first: Blend, second: Blend) -> float:
    """The correlation of two targets' left-out residuals, over the sound plugs that have both; else 0."""
    residuals = []
    for blend in (first, second):
        fitted, plugs = blend.lead, blend.design.plugs
        sound = ~(plugs.censored | fitted.set_aside | fitted.outliers)
        z = (blend.design.y - fitted.estimate.group_mean) / np.sqrt(fitted.estimate.group_variance)
        # Logs stand beside depth in the key, because a table may have no depths.
        keys = zip(plugs.well.tolist(), map(bytes, np.column_stack([plugs.depth, plugs.logs])), strict=True)
        residuals.append({key: value for key, value, keep in zip(keys, z, sound, strict=True) if keep})
    pairs = [(value, residuals[1][key]) for key, value in residuals[0].items() if key in residuals[1]]
    return float(np.corrcoef(np.transpose(pairs))[0, 1]) if len(pairs) >= 10 else 0.0


def residual_coupling(first: Blend, second: Blend) -> float:
    """The `coupling` at which draws in a new well correlate as the left-out residuals do, or as near as can be.

    Even equal random numbers give a correlation below one, because the targets share their variance out
    differently between the terms.
    """
    wanted = residual_correlation(first, second)
    if not wanted:
        return 0.0
    probes = first.design.plugs.take(slice(0, 100))
    batches = list(realisations([first, second], probes, 400, coupling=1.0, tied=False))
    a, b = (np.hstack(draws) for draws in zip(*batches, strict=True))
    a, b = (values - values.mean(axis=1, keepdims=True) for values in (a, b))
    reached = (a * b).sum() / np.sqrt((a * a).sum() * (b * b).sum())
    return float(np.clip(wanted / max(reached, 1e-3), -1.0, 1.0))
