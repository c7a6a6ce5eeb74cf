"""What counts as net and as pay: cut-offs on the predicted targets and on a well's own curves."""

import operator
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from bayes_petro.errors import InputError
from bayes_petro.targets import POROSITY, TARGETS, WATER_SATURATION, Target
from bayes_petro.wells.names import squeeze
from bayes_petro.wells.units import canonical_unit
from bayes_petro.wells.well import Curve, Note, Well

type Texts = str | Sequence[str] | None

_SIGNS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}
_CUTOFF = re.compile(
    r"\s*([^<>=]*[^<>=\s])\s*(<=|>=|<|>)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*(%?)\s*"
)
_SATURATION = re.compile(r"SW[ET]?([\W_].*)?", re.IGNORECASE)
_GREATEST_FRACTION = 1.5  # an unclipped saturation or shale volume may pass 1


class Cutoff(NamedTuple):
    """A test on a target or a curve, such as VSH <= 0.4."""

    name: str
    sign: str
    value: float

    def __str__(self) -> str:
        return f"{self.name} {self.sign} {self.value:g}"

    def passes(self, values: np.ndarray) -> np.ndarray:
        return _SIGNS[self.sign](values, self.value)


@dataclass(frozen=True)
class NetRules:
    """A sample is net if it passes all of `net` and no curve of `exclude` flags it. Pay passes `pay` too.

    Attributes:
        least: by target, its own cut-off, as from `--porosity-cutoff`.
        saturation: the curve or target of water saturation; "" if there is none.
        targets: the names of the model's targets. Any other name is a curve's.
    """

    least: dict[str, float]
    net: tuple[Cutoff, ...] = ()
    pay: tuple[Cutoff, ...] = ()
    exclude: tuple[str, ...] = ()
    saturation: str = ""
    targets: tuple[str, ...] = ()

    @classmethod
    def given(
        cls,
        targets: Sequence[Target],
        keywords: Mapping[str, float | None],
        net: Texts,
        pay: Texts,
        exclude: Texts,
        saturation: str | None,
    ) -> Self:
        """From the options. `keywords` are such as `porosity_cutoff`."""
        names = tuple(target.name for target in targets)
        for_net, for_pay = (
            tuple(_parse(option, text, targets) for text in _listed(texts))
            for option, texts in (("--net", net), ("--pay", pay))
        )
        if saturation and POROSITY.name not in names:
            raise InputError("--saturation needs a model that predicts porosity. Fit that, or leave it out.")
        if not saturation and POROSITY.name in names:
            tested = [each.name for each in (*for_pay, *for_net) if _SATURATION.fullmatch(each.name)]
            saturation = next(iter([*tested, *{WATER_SATURATION.name} & {*names}]), "")
        saturation = _spelt(saturation or "", names)
        return cls(_least(names, keywords), for_net, for_pay, _listed(exclude), saturation, names)

    @property
    def tested_curves(self) -> list[str]:
        """Those of the cut-offs and the saturation."""
        named = [*(each.name for each in (*self.net, *self.pay)), self.saturation]
        return [name for name in dict.fromkeys(named) if name not in ("", *self.targets)]

    @property
    def curves(self) -> list[str]:
        """All that each well must have."""
        return list(dict.fromkeys([*self.tested_curves, *self.exclude]))

    @property
    def net_text(self) -> str:
        least = [f"{name} >= {value:g} {TARGETS[name].unit}" for name, value in self.least.items()]
        tests = [*least, *map(str, self.net), *(f"not {name}" for name in self.exclude)]
        return " and ".join(tests) or "all rock like the core"

    @property
    def pay_text(self) -> str:
        tests = " and ".join(["net", *map(str, self.pay)])
        return f"{tests}, with the saturation from {self.saturation}" if self.saturation else tests

    def readings(self, well: Well, rows: np.ndarray, notes: list[Note]) -> dict[str, np.ndarray]:
        """The `curves` (m, 1) at these rows, with percentages as fractions."""
        found = {}
        for name in self.curves:
            curve = well.curve(name)
            if curve.values.ndim != 1:
                raise InputError(f"{name} of well {well.name} is an array at each depth. Choose a plain log.")
            values = curve.values / 100 if canonical_unit(curve.unit) == "%" else curve.values
            known = values[np.isfinite(values)]
            if name == self.saturation and _is_no_fraction(known):
                raise InputError(f"{_no_fraction(well, curve)}, which a water saturation is. {_STATE_UNIT}")
            for cutoff in (each for each in (*self.net, *self.pay) if each.name == name):
                _check_scale(cutoff, well, curve, known, notes)
            found[name] = values[rows, None]
        return found

    def select(self, values: Mapping[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Net and pay (n, k), from each target's draws (n, k) and the `readings`. A null passes no test."""
        net = np.ones(np.broadcast_shapes(*(each.shape for each in values.values())), dtype=bool)
        for cutoff in (*(Cutoff(name, ">=", value) for name, value in self.least.items()), *self.net):
            net &= cutoff.passes(values[cutoff.name])
        for name in self.exclude:  # a flag is often null wherever it is not raised
            net &= np.nan_to_num(values[name]) == 0
        pay = net
        for cutoff in self.pay:
            pay = pay & cutoff.passes(values[cutoff.name])
        return net, pay


_STATE_UNIT = "State its unit, such as %, in the file or in a study file."


def _listed(texts: Texts) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else tuple(texts or ())


def _spelt(name: str, targets: Sequence[str]) -> str:
    return next((target for target in targets if squeeze(target) == squeeze(name)), name.upper())


def _parse(option: str, text: str, targets: Sequence[Target]) -> Cutoff:
    if not (found := _CUTOFF.fullmatch(text)):
        raise InputError(
            f'{option} {text} is not a cut-off such as "VSH<=0.4". Give one for each, in quotes.'
        )
    name, sign, number, percent = found.groups()
    cutoff = Cutoff(
        _spelt(name, [each.name for each in targets]), sign, float(number) / (100 if percent else 1)
    )
    if cutoff.value > 1 and any(each.name == cutoff.name and each.unit == "v/v" for each in targets):
        raise InputError(f"{option} {text} is above 1. Give a fraction, such as 0.4, or write 40%.")
    return cutoff


def _least(targets: Sequence[str], keywords: Mapping[str, float | None]) -> dict[str, float]:
    known = {f"{name}_cutoff" for name, target in TARGETS.items() if target.cutoff is not None}
    if unknown := sorted(keywords.keys() - known):
        raise TypeError(f"zones() got an unexpected keyword argument {unknown[0]!r}")
    cutoffs = {}
    for name, target in TARGETS.items():
        given, option = keywords.get(f"{name}_cutoff"), f"--{name.replace('_', '-')}-cutoff"
        if given and name not in targets:
            raise InputError(f"The model does not predict {name}. Leave out {option}, or fit both.")
        if given is not None and not 0 <= given < target.bounds[1]:
            wanted = "a fraction, such as 0.08 for 8%" if target.unit == "v/v" else f"0 {target.unit} or more"
            raise InputError(f"{option} is {given:g}. Give {wanted}.")
        if name in targets and target.cutoff is not None:
            cutoffs[name] = target.cutoff if given is None else given
    return cutoffs


def _is_no_fraction(values: np.ndarray) -> bool:
    return len(values) > 0 and bool(np.median(values) > 2 * _GREATEST_FRACTION)


def _no_fraction(well: Well, curve: Curve) -> str:
    return f'{well.origin}: "{curve.source}" reaches {np.nanmax(curve.values):g}, so it is not a fraction'


def _check_scale(cutoff: Cutoff, well: Well, curve: Curve, values: np.ndarray, notes: list[Note]) -> None:
    """A cut-off in percent on a fraction, or the reverse, would silently pass all of a well or none."""
    unit = canonical_unit(curve.unit)
    if unit in ("%", "v/v") and cutoff.value > _GREATEST_FRACTION:
        raise InputError(
            f"The cut-off {cutoff} is above 1, but {cutoff.name} is taken as a fraction, whatever its unit "
            f"in {well.origin}. Give {cutoff.value / 100:g}, or write {cutoff.value:g}%."
        )
    may_be_percent = (
        unit in ("", "v/v") and _is_no_fraction(values) and values.max() <= 100 * _GREATEST_FRACTION
    )
    if may_be_percent and 0 < cutoff.value < 1:
        raise InputError(f"{_no_fraction(well, curve)}, as the cut-off {cutoff} is. {_STATE_UNIT}")
    if len(values) and not values.min() <= cutoff.value <= values.max():
        text = (
            f"{cutoff.name} runs from {values.min():.3g} to {values.max():.3g}, all on one side of {cutoff}."
        )
        notes.append(Note("warning", well.name, f"{text} Check the cut-off and the curve's unit."))
