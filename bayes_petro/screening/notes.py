"""What screening found, in words."""

from collections.abc import Sequence

import numpy as np

from bayes_petro.screening.findings import Fault
from bayes_petro.wells.units import METRES
from bayes_petro.wells.well import Note, Well

FAULTY_LOG = "faulty log"  # the kind of these notes
_MOST_INTERVALS = 4


def fault_notes(well: Well, faults: Sequence[Fault]) -> list[Note]:
    """A warning for each kind of fault, naming together the logs that have it at the same depths."""
    unit = well.depth_unit if well.depth_unit in ("m", "ft") else "m"
    by_log: dict[tuple[str, str], list[Fault]] = {}
    for fault in faults:
        by_log.setdefault((fault.log, fault.kind), []).append(fault)
    alike: dict[tuple[str, str], list[Fault]] = {}
    for (_, kind), same in by_log.items():
        thickest = max(same, key=lambda fault: fault.base - fault.top)
        alike.setdefault((kind, _depths(same, unit)), []).append(thickest)
    notes = []
    for (kind, depths), each in alike.items():
        logs, verb = ", ".join(fault.log for fault in each), "is" if len(each) == 1 else "are"
        alone = len({fault.evidence for fault in each}) == 1
        evidence = each[0].evidence if alone else f"{each[0].log} is an example. {each[0].evidence}"
        remedy = "" if kind == "stated" else " To keep a good log, list it under `sound` in the study file."
        text = f"{logs} {verb} not used {depths} ({kind}). {evidence}{remedy}"
        notes.append(Note("warning", well.name, text, FAULTY_LOG))
    return notes


def _depths(faults: Sequence[Fault], unit: str) -> str:
    if np.isnan(faults[0].top):
        return "in some or all rows"
    listed = sorted(
        sorted(faults, key=lambda fault: fault.top - fault.base)[:_MOST_INTERVALS], key=lambda f: f.top
    )
    spans = ", ".join(
        f"{fault.top / METRES[unit]:.1f} to {fault.base / METRES[unit]:.1f}" for fault in listed
    )
    more = len(faults) - len(listed)
    return f"from {spans} {unit}" + (f" and in {more} thinner interval{'s' * (more > 1)}" if more else "")
