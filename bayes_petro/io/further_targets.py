"""Bring further targets into the wells' cores, once they are asked for."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from bayes_petro.errors import InputError
from bayes_petro.io.meaning.assemble import mixed_bases
from bayes_petro.targets import KNOWN_TARGETS, TARGETS
from bayes_petro.wells.study import Study
from bayes_petro.wells.well import Core, Well


def with_targets(study: Study, names: Iterable[str], *, strict: bool = True) -> Study:
    """The study with these targets in every core's `values`, and with the notes on reading them.

    Unless `strict`, a target that the study does not know or cannot read is left without measurements.
    """
    further = [name for name in names if name not in TARGETS]
    wells, notes = list(study.wells), list(study.notes)
    for name in further:
        if strict:
            _check(study, name)
        notes += [note for well in wells if name in well.further for note in well.further[name].notes]
        wells = [_with_target(well, name) for well in wells]
    notes += mixed_bases(wells, further)
    return replace(study, wells=tuple(wells), notes=tuple(dict.fromkeys(notes))) if further else study


def _check(study: Study, name: str) -> None:
    found = [well.further[name] for well in study.wells if name in well.further]
    if not found and name not in KNOWN_TARGETS:
        known = dict.fromkeys([*KNOWN_TARGETS, *(each for well in study.wells for each in well.further)])
        raise InputError(
            f'"{name}" is not a target. Use one of {", ".join(known)}, or declare it in a study file as '
            f"[targets.{name}]."
        )
    if len({each.target for each in found}) > 1:
        raise InputError(
            f"The study files declare {name} in different ways. Give it one unit, scale and bounds."
        )
    for each in found:
        if each.problem:
            raise InputError(each.problem)


def _with_target(well: Well, name: str) -> Well:
    further = well.further[name].core if name in well.further else None
    if well.core is not None and name in well.core.values:
        return well
    if further is None:
        return well if well.core is None else replace(well, core=_unmeasured(well.core, [name]))
    core = further if well.core is None else _joined(well.core, further, name)
    source = further.source.get(name)
    columns = [
        key for key, curve in well.curves.items() if further.row is not None and curve.source == source
    ]
    return replace(well, core=core, core_columns=(*well.core_columns, name, *columns))


def _unmeasured(core: Core, names: Iterable[str]) -> Core:
    """With no measurement of each of these targets that it does not have."""
    new, n = [name for name in names if name not in core.values], len(core)
    return replace(
        core,
        values=core.values | {name: np.full(n, np.nan) for name in new},
        censored=core.censored | {name: np.zeros(n, bool) for name in new},
        missing=core.missing | {name: np.full(n, f"no {name} measured", dtype=object) for name in new},
    )


def _joined(core: Core, further: Core, name: str) -> Core:
    """The further target on the plugs of its rows. Rows that had nothing else become plugs."""
    place = _places(core).get_indexer(_places(further))
    is_shared = place >= 0
    added = _unmeasured(further.drop(is_shared, ""), core.values)
    joined = _unmeasured(core, [name]).followed_by([added])
    for ours, theirs in (
        (joined.values, further.values),
        (joined.censored, further.censored),
        (joined.missing, further.missing),
    ):
        ours[name][place[is_shared]] = theirs[name][is_shared]
    dropped = [
        replace(rows, lines=np.setdiff1d(rows.lines, added.line[added.file == rows.file]))
        for rows in core.dropped
    ]
    return replace(
        joined,
        row=None if core.row is None or added.row is None else np.r_[core.row, added.row],
        dropped=tuple(rows for rows in dropped if len(rows.lines)),
        basis=core.basis | further.basis,
        source=core.source | further.source,
    )


def _places(core: Core) -> pd.MultiIndex:
    """Where each plug stands in its file. A line may hold several."""
    rows = pd.DataFrame({"file": core.file, "line": core.line})
    return pd.MultiIndex.from_frame(rows.assign(repeat=rows.groupby(["file", "line"]).cumcount()))
