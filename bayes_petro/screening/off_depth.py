"""A curve that shows the same beds as the others, but at other depths. It needs no training wells."""

import numpy as np
from scipy import fft
from scipy.ndimage import uniform_filter1d

from bayes_petro.screening.track import Track, best_runs
from bayes_petro.wells.conditioning import PAD_LOGS

_GRID = 0.25  # m
_BEDS = 4.0  # m; thicker trends are taken out, since they match at any lag
_WINDOW = 32.0  # m
_FARTHEST = 10.0  # m
_HARMLESS = 0.55  # m; the resolution of the tools themselves
# Log likelihood ratio. Trying some hundred lags and logs in each of a hundred windows earns ten by chance.
_EVIDENCE = 14.0
_LEAST_FIT = 0.3  # share of the variance that the other logs must explain at the better lag
_BATCH = 64  # windows


def strike_off_depth(track: Track) -> None:
    if not track.is_log:
        return
    for _ in range(2):  # a second log shows only once the first is out of the way
        if not _strike_worst(track):
            break


def _strike_worst(track: Track) -> bool:
    held = np.flatnonzero(np.isfinite(track.scaled).any(axis=0))
    if len(held) < 2:
        return False
    grid = max(_GRID, track.step)
    # Gaps are closed up, so that the grid is never much longer than the data.
    place = np.cumsum(np.minimum(np.diff(track.depth, prepend=track.depth[0]), _BEDS)) / grid
    windows = max(round(place[-1] * grid / _WINDOW), 1)
    size, reach = int(place[-1] + 2) // windows + 1, round(_FARTHEST / grid)
    beds = np.array([_beds(place, track.scaled[:, column], windows * size, grid) for column in held])
    groups = [[index] for index in range(len(held))]
    pads = [index for index, column in enumerate(held) if track.roles[column] in PAD_LOGS]
    deep = [index for index, column in enumerate(held) if track.roles[column] not in (*PAD_LOGS, "GR")]
    # Tools that are run on one string slip together. The gamma ray is the usual depth reference.
    groups += [string for string in (pads, deep) if 2 <= len(string) <= len(held) - 2]
    beds = beds.reshape(len(held), windows, size).swapaxes(0, 1)
    batches = [_fits(beds[at : at + _BATCH], groups, reach) for at in range(0, windows, _BATCH)]
    fits, counts = (np.concatenate(part, axis=1) for part in zip(*batches, strict=True))
    lags = grid * np.arange(-reach, reach + 1)
    scores = -0.5 * counts[:, :, None] * np.log1p(-fits)
    gains = scores - scores[:, :, np.abs(lags) <= _HARMLESS / 2 + 1e-6].max(axis=2, keepdims=True)
    if pads in groups[len(held) :]:
        # If the gamma ray cannot say which side slipped, keep the pad logs: core is matched to them.
        gains[groups.index(pads)] *= 0.8
    found = False
    bounds = np.searchsorted(place, size * np.arange(windows + 1))
    while True:
        # Each window pays a little, so that a run does not spread over those that say nothing.
        totals, starts, stops = best_runs(gains.transpose(1, 0, 2).reshape(windows, -1) - 0.5)
        best = int(totals.argmax())
        if totals[best] < _EVIDENCE:
            return found
        (group, lag), run = divmod(best, len(lags)), slice(starts[best], stops[best])
        fit, at_depth = fits[group, run, lag].mean(), fits[group, run, reach].mean()
        if abs(lags[lag]) > _HARMLESS and fit >= _LEAST_FIT:
            evidence = (
                f"It shows the beds {abs(lags[lag]):.1f} m {'deeper' if lags[lag] > 0 else 'shallower'} than "
                f"the other logs do: their correlation is {fit**0.5:.2f} at that offset and "
                f"{at_depth**0.5:.2f} as delivered."
            )
            wide = _widened(run, gains[group, :, lag])
            before = len(track.faults)
            for column in held[groups[group]]:
                track.strike(column, slice(bounds[wide.start], bounds[wide.stop]), "off depth", evidence)
            found |= len(track.faults) > before
            run = wide
        gains[:, run] = -_EVIDENCE


def _widened(run: slice, gains: np.ndarray) -> slice:
    """With the windows on either side, as far as they do not speak for the depths as delivered."""
    against = np.flatnonzero(gains < -2.0)
    above, below = against[against < run.start], against[against >= run.stop]
    return slice(above.max(initial=-1) + 1, below.min(initial=len(gains)))


def _beds(place: np.ndarray, values: np.ndarray, size: int, grid: float) -> np.ndarray:
    """(size,) a log on the grid without its trend, tamed so that no one spike makes a match; 0 if missing."""
    known = np.isfinite(values)
    node, values = place[known].astype(int), values[known] - values[known][0]
    beyond = place[known] - node
    weight, total = (
        np.bincount(node, each * (1 - beyond), size) + np.bincount(node + 1, each * beyond, size)
        for each in (1.0, values)
    )
    width = 2 * round(_BEDS / grid / 2) + 1
    trend = uniform_filter1d(total, width) / np.maximum(uniform_filter1d(weight, width), 1e-6)
    present = weight > 1e-3
    beds = np.where(present, total / np.maximum(weight, 1e-3) - trend, 0.0)
    return np.arcsinh(beds / (np.abs(beds[present]).mean() + 1e-12))


def _fits(beds: np.ndarray, groups: list[list[int]], reach: int) -> tuple[np.ndarray, np.ndarray]:
    """For (windows, d, size) curves: how well the rest explain each group, and the independent samples.

    The first is (groups, windows, lags), as a share of variance; the second is (groups, windows).
    """
    _, logs, size = beds.shape
    beds = (beds / np.sqrt((beds**2).sum(axis=2, keepdims=True) + 1e-6)).astype(np.float32)
    length = fft.next_fast_len(size + reach + 1, real=True)
    spectra = fft.rfft(beds, length)
    cross = fft.irfft(spectra[:, :, None] * spectra[:, None].conj(), length)[
        ..., np.arange(-reach, reach + 1)
    ]
    together = cross[..., reach] + 0.02 * np.eye(logs, dtype=np.float32)
    own = cross[:, np.arange(logs), np.arange(logs)]
    fits, counts = [], []
    for group in groups:
        rest = [log for log in range(logs) if log not in group]
        inner, outer = (np.linalg.inv(np.linalg.cholesky(together[:, at][:, :, at])) for at in (group, rest))
        white = outer[:, None] @ cross[:, group][:, :, rest]
        white = inner @ white.reshape(len(beds), len(group), -1)
        fits.append(np.minimum((white.reshape(len(beds), -1, 2 * reach + 1) ** 2).sum(axis=1), 0.98))
        # Bartlett's formula for the number of independent samples.
        shared = (own[:, group].mean(axis=1) * own[:, rest].mean(axis=1)).sum(axis=1)
        shared /= np.maximum(own[:, group, reach].mean(axis=1) * own[:, rest, reach].mean(axis=1), 1e-3)
        counts.append((beds[:, group] != 0).any(axis=1).sum(axis=1) / np.maximum(shared, 1.0))
    return np.array(fits), np.array(counts)
