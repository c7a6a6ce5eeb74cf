"""Find a well that is another one over again. As two wells, it would be its own blind test."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from bayes_petro.errors import InputError
from bayes_petro.targets import TARGETS
from bayes_petro.wells.mnemonics import DEFAULT_INPUTS
from bayes_petro.wells.well import Note, Well

_FEWEST_PLUGS = 5
_ENOUGH_MATCHES = 8
_MOST_HOLDERS = 10  # a plug that more wells share is a coincidence, and pairing them all is quadratic
_DEPTH_BIN = 0.5  # m; wide, so that a copy in rounded feet falls in the same bins
_OFF_GRID = 0.137  # keeps round numbers away from the edges of bins


def without_copies(wells: Sequence[Well], notes: Sequence[Note]) -> tuple[list[Well], list[Note]]:
    """The wells and their notes, without any well whose plugs are mostly those of a fuller or earlier one.

    A copy may be sorted, cut short, rounded or in other units, and may differ in its depths or in its logs.
    """
    cored = {i: well for i, well in enumerate(wells) if well.core is not None and len(well.core)}
    if len(cored) < 2:
        return list(wells), list(notes)
    logs = [name for name in DEFAULT_INPUTS if all(name in well.curves for well in cored.values())]
    same_depths = _copies(cored, _depth_bins)
    same_logs = _copies(cored, lambda well: _rounded(well.logs_at_plugs(logs), 4)) if len(logs) > 1 else set()
    pairs = same_depths | same_logs
    original_of = dict(sorted(pairs, key=lambda pair: _size(wells[pair[1]], pair[1])))
    for copy, original in original_of.items():
        if (copy, original) not in same_logs:
            _refuse_borrowed_core(wells[copy], wells[original])
        for other, whole in pairs:
            if whole == original and other != copy and not {(other, copy), (copy, other)} & pairs:
                raise InputError(
                    f"{_label(wells[original])} holds the plugs of both {_label(wells[copy])} and "
                    f"{_label(wells[other])}. Remove it or them, so that each plug is given once."
                )
    kept = [well for i, well in enumerate(wells) if i not in original_of]
    gone = {wells[copy].name for copy in original_of} - {well.name for well in kept}
    said = [
        Note(
            "warning",
            "",
            f"{_label(wells[copy])} is a copy of {_label(wells[original])}, and its "
            f"{_size(wells[copy], copy)[0]} plugs are left out. Otherwise the well would be its own blind "
            "test.",
        )
        for copy, original in original_of.items()
    ]
    return kept, [*(note for note in notes if note.well not in gone), *said]


def _label(well: Well) -> str:
    return f"{well.name} ({well.origin})"


def _size(well: Well, index: int) -> tuple[int, int]:
    """Greater for the well to keep."""
    return len(well.core or ()), -index


def _refuse_borrowed_core(copy: Well, original: Well) -> None:
    """One lab sheet beside two wells' logs belongs to one of them, and nothing says which."""
    if copy.core is not None and copy.core.row is None and copy.origin != original.origin:
        raise InputError(
            f"Wells {_label(original)} and {_label(copy)} have the same plugs ({copy.core.file[0]}), but "
            "other logs. Give each well its own core, or add a WELL column to a file that holds several."
        )


def _depth_bins(well: Well) -> np.ndarray:
    assert well.core is not None
    return np.floor(well.core.driller_depth[:, None] / _DEPTH_BIN + _OFF_GRID)


def _copies(wells: dict[int, Well], place: Callable[[Well], np.ndarray]) -> set[tuple[int, int]]:
    """(copy, original) where half of a well's plugs have a target's value at the same `place`, (n, d)."""
    found, places = set(), np.concatenate([place(well) for well in wells.values()])
    for target in TARGETS:
        holders, keys = _keys(wells, target, places)
        sizes = np.bincount(holders)
        for (copy, original), matches in _shared_keys(holders, keys).items():
            fewest = min(sizes[copy], sizes[original])
            enough = max(_FEWEST_PLUGS, min(fewest, max(_ENOUGH_MATCHES, sizes[copy] / 2)))
            if matches >= enough and _size(wells[copy], copy) < _size(wells[original], original):
                found.add((copy, original))
    return found


def _shared_keys(holders: np.ndarray, keys: np.ndarray) -> Counter[tuple[int, int]]:
    """How many of the (n,) keys each pair of their (n,) holders shares, in both orders."""
    codes = pd.factorize(keys)[0]
    counts = np.bincount(codes)[codes]
    rows = np.flatnonzero((counts > 1) & (counts <= _MOST_HOLDERS))
    rows = rows[np.argsort(codes[rows])]
    codes, holders = codes[rows], holders[rows]
    shared: Counter[tuple[int, int]] = Counter()
    for apart in range(1, _MOST_HOLDERS):
        same = np.flatnonzero(codes[apart:] == codes[:-apart])
        first, second = holders[same].tolist(), holders[same + apart].tolist()
        shared.update(zip(first + second, second + first, strict=True))
    return shared


def _keys(wells: dict[int, Well], target: str, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The well and a hash of each distinct plug, but for those at a floor or another pile, as all have."""
    measured = [well.core.values[target] for well in wells.values() if well.core is not None]
    holders = np.repeat(list(wells), [len(each) for each in measured])
    values = _rounded(np.concatenate(measured), 3)
    rows = np.isfinite(values)
    holders, values, places = holders[rows], values[rows], places[rows]
    kinds = pd.factorize(_hashes(holders, values))[0]
    is_piled = np.bincount(kinds)[kinds] > np.maximum(2, 0.05 * np.bincount(holders)[holders])
    rows = np.isfinite(places).all(axis=1) & ~is_piled
    holders, keys = holders[rows], _hashes(values[rows], *places[rows].T)
    is_first = ~pd.Index(_hashes(holders, keys)).duplicated()
    return holders[is_first], keys[is_first]


def _hashes(*columns: np.ndarray) -> np.ndarray:
    """(n,) one for each row of these columns of whole numbers."""
    keys = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        keys = pd.util.hash_array(keys ^ column.astype(np.int64).view(np.uint64))
    return keys


def _rounded(values: np.ndarray, digits: int) -> np.ndarray:
    """Equal for numbers that agree to about this many digits."""
    return np.floor(np.log10(np.abs(values) + 1e-12) * 10 ** (digits - 1) * 2 + _OFF_GRID)
