"""Find the bins of a T2 distribution among a well's curves, with their times and their unit."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bayes_petro.errors import InputError
from bayes_petro.targets import POROSITY
from bayes_petro.wells.names import squeeze
from bayes_petro.wells.units import canonical_unit, choose_unit
from bayes_petro.wells.well import GUESSED_UNIT, Curve, Note, Well

FEWEST_BINS, MOST_BINS = 8, 128

_MILLISECONDS = {"us": 1e-3, "ms": 1.0, "msec": 1.0, "s": 1e3, "sec": 1e3}
# The 2 of "T2" belongs to the stem. A LAS mnemonic cannot hold a dot, hence 0p5ms.
_STEM = r"(?P<stem>.*?T2\D*?|.*?)"
_TIMED = re.compile(
    _STEM
    + r"(?P<number>\d+(?:[.,p]\d+)?(?:e[+-]\d+)?|(?<![a-z0-9])\.\d+)"
    + r"[\s_(\[]*(?P<unit>us|ms|msec|s|sec)[)\]]?",
    re.I,
)
_NUMBERED = re.compile(_STEM + r"(?P<number>\d+(?:\.\d+)?)[)\]]?", re.I)
_SUFFIXED = re.compile(_STEM + r"(?P<number>\d+)[)\]]?(?P<suffix>[\s_-]*[a-z]\w*)", re.I)
_EDGE = r"\d*\.?\d+"
_SPAN = re.compile(rf"(?P<stem>.*?)(?P<low>{_EDGE}) *(?:ms)? *(?:-|_|to) *(?P<high>{_EDGE})[ _(]*ms\)?", re.I)
_WITH_UNIT = re.compile(r"\s*[(\[](%|pu|p\.u\.|v/v)[)\]]$", re.I)


@dataclass(frozen=True)
class BinOptions:
    """What a user says of the bins.

    Attributes:
        prefix: the start of the bin curves' names, or the array curve's name; needed if there is a choice.
        t2_range: the first and the last bin's time in ms, with the others log-spaced between.
        times: every bin's time in ms.
        unit: "pu" or "v/v", in place of what the file says.
    """

    prefix: str | None = None
    t2_range: tuple[float, float] | None = None
    times: Sequence[float] | None = None
    unit: str | None = None


@dataclass(frozen=True)
class T2Log:
    """A T2 distribution on each of a well's n depths.

    Attributes:
        amplitudes: (n, b) in `unit`. A depth with any null bin is NaN throughout.
        times_ms: (b,) rising.
        unit: "%", "v/v", or "" where the amplitudes are not known to be porosities.
        sources: the bin curves' names in the file.
    """

    amplitudes: np.ndarray
    times_ms: np.ndarray
    unit: str
    sources: tuple[str, ...]
    notes: tuple[Note, ...]


class _Family(NamedTuple):
    """One array curve, or plain curves in numeric order. `numbers` are from their names: ms if `timed`."""

    stem: str
    curves: list[Curve]
    numbers: np.ndarray
    timed: bool

    @property
    def label(self) -> str:
        first, last = self.curves[0].source, self.curves[-1].source
        return first if len(self.curves) == 1 else f"{first} to {last}"


def has_t2(well: Well, options: BinOptions) -> bool:
    """Whether any of the well's curves look like T2 bins."""
    return bool(_candidates(well, options.prefix))


def read_t2(well: Well, options: BinOptions) -> T2Log:
    """The well's T2 distribution. Bin times come from the options or the names, never from a guess."""
    family = _choose(well, options.prefix)
    place = f"{well.origin or well.name}, {family.label}"
    amplitudes = np.column_stack([curve.values for curve in family.curves]).astype(float, copy=False)
    if not FEWEST_BINS <= amplitudes.shape[1] <= MOST_BINS:
        raise InputError(
            f"{place}: {amplitudes.shape[1]} bins, but a T2 distribution needs {FEWEST_BINS} to {MOST_BINS}. "
            "Name other curves with --bins, or resample these."
        )
    _check_readable(well, family)
    _check_numbering(place, family)
    times = _times(place, family, options, amplitudes.shape[1])
    if times[0] > times[-1]:
        times, amplitudes = times[::-1].copy(), amplitudes[:, ::-1]

    present = np.isfinite(amplitudes)
    complete = present.all(axis=1)
    amplitudes[~complete] = np.nan
    if not (amplitudes > 0).any():
        null = np.flatnonzero(~present.any(axis=0)) + 1
        cause = f" (bin {null[0]} is null throughout)" if 0 < len(null) < len(times) else ""
        raise InputError(
            f"{place}: no depth has a value in every bin and some signal{cause}. Export it again."
        )
    unit, notes = _unit(place, well, family, options, amplitudes[complete].sum(axis=1))
    found = f"{len(times)} T2 bins, {family.label}, from {times[0]:.4g} to {times[-1]:.4g} ms."
    notes.insert(0, Note("info", well.name, found))
    if partial := int((present.any(axis=1) & ~complete).sum()):
        notes.append(Note("warning", well.name, f"{partial:,} depths lack some bins and are taken as null."))
    if unit and (excess := amplitudes.sum(axis=1) * POROSITY.factors[unit] > 1).any():
        amplitudes[excess] = np.nan
        text = f"At {excess.sum():,} depths the bins sum to over 100% porosity; they are taken as null."
        notes.append(Note("warning", well.name, text))
    return T2Log(amplitudes, times, unit, tuple(curve.source for curve in family.curves), tuple(notes))


def _spans(curves: Iterable[Curve]) -> list[_Family]:
    """Bins named by edges that meet, as "1-2ms" and "2-4ms". Edges give the order, but not the times."""
    members = defaultdict(list)
    for curve in curves:
        if found := _SPAN.fullmatch(_WITH_UNIT.sub("", curve.source.strip())):
            members[found["stem"]].append((float(found["low"]), float(found["high"]), curve))
    families = []
    for stem, spans in members.items():
        low, high, ordered = zip(*sorted(spans, key=lambda span: span[0]), strict=True)
        if len(spans) > 2 and low[1:] == high[:-1]:
            families.append(_Family(stem, list(ordered), np.arange(len(spans)), False))
    return families


def _families(curves: Collection[Curve]) -> list[_Family]:
    families, members = _spans(curves), defaultdict(list)
    taken = {curve.source for family in families for curve in family.curves}
    for curve in (curve for curve in curves if curve.source not in taken):
        name = _WITH_UNIT.sub("", curve.source.strip())
        if curve.values.ndim == 2:
            families.append(_Family(name, [curve], np.arange(curve.values.shape[1]), False))
        elif found := _TIMED.fullmatch(name):
            time = float(re.sub("[,pP]", ".", found["number"])) * _MILLISECONDS[found["unit"].lower()]
            # Digits in the stem may count the bins, as in BIN3_16ms.
            members[re.sub(r"(?<!T)\d+", "#", found["stem"].upper()), True].append((time, curve))
        elif found := _NUMBERED.fullmatch(name):
            timed = canonical_unit(curve.unit) == "ms" and not found["stem"]  # the heading "4 ms"
            members[squeeze(found["stem"]), timed].append((float(found["number"]), curve))
        elif found := _SUFFIXED.fullmatch(name):
            stem = f"{squeeze(found['stem'])}#{squeeze(found['suffix'])}"
            members[stem, False].append((float(found["number"]), curve))
    for (stem, timed), pairs in members.items():
        numbers, ordered = zip(*sorted(pairs, key=lambda pair: pair[0]), strict=True)
        families.append(_Family(stem, list(ordered), np.array(numbers), timed))
    return families


def _candidates(well: Well, prefix: str | None) -> list[_Family]:
    families = _families(well.curves.values())
    if prefix is not None:
        named = [family for family in families if squeeze(family.stem) == squeeze(prefix)]
        begun = [
            family for family in families if squeeze(family.curves[0].source).startswith(squeeze(prefix))
        ]
        families = named or begun
    enough = [family for family in families if len(family.numbers) >= FEWEST_BINS]
    # Beside plain bins, those with a suffix are more likely their errors or flags.
    enough = [family for family in enough if family.timed or "#" not in family.stem] or enough
    return enough or ([] if prefix is None else sorted(families, key=lambda family: len(family.numbers))[-1:])


def _choose(well: Well, prefix: str | None) -> _Family:
    candidates, place = _candidates(well, prefix), well.origin or well.name
    if not candidates:
        wanted = "T2 bins" if prefix is None else f"T2 bins named {prefix}"
        raise InputError(
            f"{place} has no {wanted}: neither {FEWEST_BINS} or more numbered curves nor an array curve. "
            f"Name them with --bins. Its curves are: {', '.join(c.source for c in well.curves.values())}."
        )
    if len(candidates) > 1:
        listed = "; ".join(family.label for family in candidates)
        raise InputError(
            f"{place} has several sets of curves that may be T2 bins ({listed}). Pick one with --bins."
        )
    family = candidates[0]
    for other in _families(well.curves.values()):
        if family.timed and other.timed and other.stem.startswith(f"{family.stem}#"):
            raise InputError(
                f"{place}: cannot tell the time of {other.label} beside {family.label}. Write a decimal "
                "point in a curve's name as a dot or a p, as in 0p5ms."
            )
    return family


def _check_readable(well: Well, family: _Family) -> None:
    """The loader sets aside a curve with a bad cell. If that is an end bin, nothing else would show it."""
    for name, reason in well.unusable.items():
        for lost in _families([Curve(np.empty(0), "", name)]):
            if (lost.stem, lost.timed) == (family.stem, family.timed):
                raise InputError(reason)


def _check_numbering(place: str, family: _Family) -> None:
    """A missing or doubled bin would put the others at wrong times, or lose its porosity."""
    steps = np.diff(family.numbers)
    counted = not family.timed and np.mean(steps == 1) > 0.7
    for at in np.flatnonzero((steps == 0) | (counted & (steps != 1)))[:1]:
        one, other = family.curves[at].source, family.curves[at + 1].source
        fault = f"{one} and {other} are one bin" if steps[at] == 0 else f"no bin between {one} and {other}"
        raise InputError(f"{place}: {fault}. Export each bin once, under its own number.")


def _times(place: str, family: _Family, options: BinOptions, count: int) -> np.ndarray:
    if options.t2_range is not None and options.times is not None:
        raise InputError("Give the bin times with --t2-range or with --t2-times, not both.")
    given = options.t2_range if options.times is None else options.times
    if given is None and not family.timed:
        raise InputError(
            f"{place}: the file does not say the T2 times of these {count} bins. Give the first and the last "
            "with --t2-range FIRST_MS LAST_MS, or all with --t2-times. The logging report has them."
        )
    times = family.numbers if given is None else np.array(given, dtype=float)
    if options.times is not None and len(times) != count:
        raise InputError(f"{place}: {count} bins, but --t2-times lists {len(times)}. Give one for each bin.")
    in_order = (np.diff(times) > 0).all() or (options.times is not None and (np.diff(times) < 0).all())
    if not (np.isfinite(times).all() and (times > 0).all() and in_order):
        raise InputError(
            f"{place}: the bin times {', '.join(f'{time:g}' for time in times)} must be above zero and rise. "
            "Give them in ms, as in --t2-range 0.3 3000."
        )
    if options.t2_range is not None:
        times = np.geomspace(times[0], times[1], count)
    if family.timed and not np.allclose(times, family.numbers, rtol=0.15):
        raise InputError(
            f"{place}: the times given disagree with those in the curves' names. Leave out --t2-range and "
            "--t2-times, or rename the curves."
        )
    return times


def _unit(
    place: str, well: Well, family: _Family, options: BinOptions, totals: np.ndarray
) -> tuple[str, list[Note]]:
    if options.unit is not None:
        unit = canonical_unit(options.unit)
        if unit not in POROSITY.factors:
            raise InputError(f"--bin-unit {options.unit} is not a porosity unit. Give pu or v/v.")
        return unit, []
    declared = {canonical_unit(curve.unit) for curve in family.curves} & set(POROSITY.factors)
    if len(declared) > 1:
        raise InputError(
            f"{place}: some bins are in percent and some in v/v. Convert them, or give --bin-unit."
        )
    said, totals = str(declared.pop()) if declared else "", totals[totals > 0]
    unit = choose_unit(POROSITY, said, totals)
    if unit is None:
        return "", []
    if unit == said:
        return unit, []
    reason = f"are labelled {said}" if said else "have no porosity unit"
    text = f"The bins {reason}; their sum, typically {np.median(totals):.3g}, is read as {unit}."
    return unit, [Note("warning", well.name, f"{text} If that is wrong, give --bin-unit.", GUESSED_UNIT)]
