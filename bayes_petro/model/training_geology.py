"""The tops, labels and zones that the options of `compare`, `fit` and `inspect` ask for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from bayes_petro.errors import InputError
from bayes_petro.io.tops_file import TopsFile
from bayes_petro.model.spec import Options
from bayes_petro.wells.default_inputs import account_for_inputs
from bayes_petro.wells.geology import plug_positions
from bayes_petro.wells.labels import MAX_CATEGORIES, LabelCurve, find_label, is_label_name
from bayes_petro.wells.plugs import ZONE, Plugs
from bayes_petro.wells.study import Study
from bayes_petro.wells.well import DEFAULT_INPUTS_NOTE, Note, Well
from bayes_petro.wells.zone_layout import check_zones


def with_geology(study: Study, options: Options) -> tuple[Study, list[str]]:
    """The study as the options have it, and those of their inputs that are logs."""
    if tops := TopsFile.given(options.tops, options.tops_unit, options.tops_columns):
        study = _with_tops(study, tops)
    as_labels = [name for name in options.inputs if _is_label(study, name)]
    logs = [name for name in options.inputs if name not in as_labels]
    if as_labels and not logs:
        raise InputError(
            f"--inputs names no log, as {as_labels[0]} is a label. Name it with --label instead."
        )
    text = "{} is taken as a label: its values are categories, and not the readings of a log."
    study = _noting(study, [Note("info", "", text.format(name)) for name in as_labels])
    named = tuple(_resolve_label(study, name) for name in (*options.labels, *as_labels))
    study = replace(study, wells=tuple(replace(w, named_labels=w.named_labels + named) for w in study.wells))
    study = _noting(study, list(_doubts(study)))
    return _in_zones(study, options.zones) if options.zones else study, logs


def check_categories(plugs: Plugs) -> None:
    for label, names in plugs.labels.items():
        if (count := len(np.unique(names[names != ""]))) > MAX_CATEGORIES:
            what, remedy = f"categories of {label}", "Merge them into fewer, or do not name it as a label."
            if label == ZONE:
                what, remedy = "zones", "Give coarser zones with --tops, or keep to some with --zone."
            raise InputError(
                f"The plugs lie in {count:,} {what}, and the limit is {MAX_CATEGORIES}. {remedy}"
            )


def _noting(study: Study, notes: Sequence[Note]) -> Study:
    return replace(study, notes=(*study.notes, *notes))


def _with_tops(study: Study, tops: TopsFile) -> Study:
    tops.check_wells(len(study.wells))
    origins, notes = [well.origin for well in study.wells], list(study.notes)
    wells = [
        tops.attach(
            well,
            [Path(well.origin).stem] if origins.count(well.origin) == 1 else [],
            notes,
            "Add them, or spell its name alike in both.",
        )
        for well in study.wells
    ]
    return Study(tuple(wells), tuple(dict.fromkeys((*study.files, tops.path))), tuple(notes))


def _is_label(study: Study, name: str) -> bool:
    """Whether an input is plainly a label: by its name, by being text, or as the study file names it."""
    key = find_label(name, [label for well in study.wells for label in well.label_names()])
    if key is None:
        return False
    sources = [well.labels.get(key) for well in study.wells]
    is_text = any(isinstance(each, LabelCurve) and each.cells.dtype.kind != "f" for each in sources)
    is_log = any(well.find_curve(name) for well in study.wells)
    return is_label_name(name) or key in study.labels() or (is_text and not is_log)


def _resolve_label(study: Study, name: str) -> str:
    known = list(dict.fromkeys(label for well in study.wells for label in well.label_names()))
    if found := find_label(name, [*known, *(ZONE for well in study.wells if well.tops)]):
        return found
    raise InputError(
        f"No well has a curve or column {name} of text or whole numbers, as a label needs. Those that could "
        f"be labels are: {', '.join(known).upper() or 'none'}. A study file can name a file of intervals: "
        'labels = { facies = "facies.csv" }.'
    )


def _doubts(study: Study) -> Iterator[Note]:
    """Tops and labels that the plugs cannot use, or that an uncored well could not have."""
    held: set[str] = set()
    for well in study.cored():
        labels, _ = study.geology(well).at(plug_positions(well))
        for label, names in labels.items():
            held.add(label)
            if not (names != "").any():
                what = "zones of its tops" if label == ZONE else f"intervals of {label}"
                yield Note("warning", well.name, f"No plug lies in the {what}. Check their depths and unit.")
            elif label != ZONE and label not in well.labels:
                text = f"Its {label} is from the core sheet. Scores hold only for wells that have it too."
                yield Note("warning", well.name, text)
    for label in study.labels():
        if label not in held and label != ZONE and study.cored():
            yield Note(
                "warning", "", f"No cored well has the label {label}, so it is not used. Check its name."
            )


def _in_zones(study: Study, zones: Sequence[str]) -> Study:
    check_zones(zones, [name for well in study.wells for name in study.geology(well).names(ZONE)])

    def cut(well: Well) -> Well:
        if well.core is None:
            return well
        inside = study.geology(well).within(zones, plug_positions(well))
        return replace(well, core=well.core.drop(~inside, "outside the zones of --zone"))

    # Other logs may cover these zones than covered the whole core.
    wells = list(map(cut, study.wells))
    lost = account_for_inputs(wells)
    if study.cored() and not any(well.is_cored() for well in wells):
        raise InputError(
            f"No plug lies in {', '.join(zones)}. `bayes-petro inspect` counts each zone's plugs."
        )
    notes = [note for note in study.notes if note.kind != DEFAULT_INPUTS_NOTE]
    return Study(tuple(wells), study.files, (*notes, *lost))
