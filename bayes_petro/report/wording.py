"""Phrases that the terminal and the pages share."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.special import bdtr

from bayes_petro.model.fitted import FittedGP

SYNTHETIC = "These wells are synthetic. They show the workflow and are no evidence of accuracy on real rock."
METHODS = {"map": "MAP", "nuts": "NUTS"}
_TERM_WORDS = {
    "zones": "zone effects",
    "profile": "a profile within each zone",
    "labels": "label effects",
    "context": "log context",
    "rock-noise": "rock-dependent noise",
    "warp": "a ceiling (warp)",
}
SAMPLERS = {
    "surrogate": "NUTS on a surrogate",
    "exact": "NUTS with exact gradients",
    "pymc": "pm.sample",
    "given": "your own sampler",
}
_SURE = 0.999
_SLACK = 0.055  # an 80% interval that holds 75% to 85%, as rounded, is doing its job


def listing(names: Iterable[str], most: int = 10) -> str:
    """Such as "A, B and C", or "A, B and 48 more"."""
    words = list(names)
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def capped(lines: Sequence[str], most: int, rest: str) -> list[str]:
    """At most `most` lines, then one that says how many more there are and where."""
    if len(lines) <= most + 1:
        return list(lines)
    return [*lines[:most], f"{len(lines) - most:,} more {rest}."]


def calibration(coverage: float, count: int) -> str:
    """How 80% intervals that hold this share of `count` values are doing. Few values prove little."""
    if abs(coverage - 0.8) <= _SLACK:
        return "about right"
    hits = round(coverage * count)
    if (bdtr(hits, count, 0.8) if coverage < 0.8 else 1 - bdtr(hits - 1, count, 0.8)) > 0.05:
        return "within chance of 80%"
    return "too narrow" if coverage < 0.8 else "wider than they need be"


def fit_label(fitted: FittedGP) -> str:
    return fitted.name if fitted.converged else f"{fitted.name} (unconverged)"


def describe_model(fitted: FittedGP) -> str:
    spec = fitted.design.spec
    parts = [
        f"a {spec.mean} mean",
        "a length scale for each log" if spec.length_per_log else "one length scale",
        "well and depth terms" if spec.well_terms else "no well or depth terms",
        "allowance for outlying plugs" if spec.robust else "Gaussian noise",
    ]
    terms = [_TERM_WORDS.get(term, term) for term in fitted.design.optional_terms]
    return listing(parts) + (f"; also {listing(terms)}" if terms else "")


def describe_solver(fitted: FittedGP) -> str:
    if fitted.design.spec.solver == "pymc":
        return "stock PyMC"
    points = len(fitted.estimate.inducing)
    objective = "variational" if fitted.design.is_variational else "FITC"
    return f"sparse ({points} inducing points, {objective})" if points else "exact"


def fit_cautions(fitted: FittedGP) -> list[str]:
    """That the fit did not converge, if so."""
    unsound = f"{fitted.name} for {fitted.target} did not converge: {fitted.estimate.problem}."
    return [] if fitted.converged else [unsound]


def suspect_plug_cautions(fitted: FittedGP) -> list[str]:
    """The plugs that are all but surely streaks or mistakes. Only the user can tell which."""
    plugs, rows = fitted.design.plugs, np.flatnonzero(fitted.streak_probability > _SURE)
    if not len(rows):
        return []
    worst = plugs.take(rows[np.argsort(-fitted.streak_probability[rows], kind="stable")])
    assert worst.core_depth is not None
    places = [
        f" at core depth {core:.10g}"
        if np.isfinite(core)
        else f" at {depth:.2f} m"
        if np.isfinite(depth)
        else ""
        for core, depth in zip(worst.core_depth, worst.depth, strict=True)
    ]
    listed = (
        f"{well}{at} ({value:g} {plugs.target.unit})"
        for well, at, value in zip(worst.well, places, worst.value, strict=True)
    )
    return [
        f"For {plugs.target}, {counted(len(rows), 'plug')} lie{'s' * (len(rows) == 1)} far from all that "
        f"the logs and the neighbouring plugs suggest: {listing(listed, 5)}. Each counts as a streak in its "
        "own well. If one is a mistake or a fracture, list its depth under `exclude` in the study file."
    ]
