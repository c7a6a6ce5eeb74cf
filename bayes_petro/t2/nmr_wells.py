"""The wells with NMR, which is usually delivered in a file of its own and is joined to the other logs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayes_petro.t2.bins import BinOptions, has_t2
from bayes_petro.wells.merge import merge_logs
from bayes_petro.wells.names import well_key
from bayes_petro.wells.study import Study
from bayes_petro.wells.well import Note, Well


def join_nmr_files(study: Study, bins: BinOptions = BinOptions()) -> Study:  # noqa: B008
    """A file with T2 bins is joined on depth by the files without that name the same well."""
    groups: dict[tuple[str, ...], list[Well]] = {}
    for well in study.wells:
        groups.setdefault(well_key(well.namesake or well.name), []).append(well)
    wells, notes = [], list(study.notes)
    for group in groups.values():
        with_bins = [well for well in group if has_t2(well, bins)]
        if len(group) == 1 or len(with_bins) != 1 or any(np.isnan(well.depth).any() for well in group):
            wells += group
            continue
        name, names = group[0].name, {well.name for well in group}
        notes = [replace(note, well=name) if note.well in names else note for note in notes]
        notes.append(Note("info", name, f"{' and '.join(w.origin for w in group)} are joined on depth."))
        # The NMR file leads with its depths, but any ordinary log that it repeats only fills gaps.
        nmr = with_bins[0]
        parts = [replace(nmr, curves={}, dropped=()), *(well for well in group if well is not nmr), nmr]
        wells.append(merge_logs([replace(well, name=name) for well in parts], notes))
    return Study(tuple(wells), study.files, tuple(notes))


def nmr_wells(study: Study, bins: BinOptions) -> Sequence[Well]:
    """The wells with T2 bins; without any the first, so that reading its bins says what it lacks."""
    return [well for well in study.wells if has_t2(well, bins)] or study.wells[:1]
