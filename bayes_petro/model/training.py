"""A study's screened plugs, and the model that fits to them make."""

from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from bayes_petro.execution.provenance import run_record
from bayes_petro.model.field_model import FieldModel
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.realisations import coupling_of
from bayes_petro.model.screened_plugs import screened
from bayes_petro.model.spec import Options
from bayes_petro.screening.log_model import LogModel
from bayes_petro.wells.plugs import Plugs
from bayes_petro.wells.study import Study


@dataclass(frozen=True)
class Training:
    """`plugs` are each target's, without faulty logs."""

    study: Study
    plugs: dict[str, Plugs]
    log_model: LogModel
    options: Options

    @classmethod
    def of(cls, study: Study, plugs: dict[str, Plugs], options: Options) -> Self:
        """From what `training_data` selected."""
        found = screened(study, plugs, options)
        kept = {name: each.plugs.take(~each.too_few) for name, each in found.targets.items()}
        return cls(found.study, kept, found.log_model, options)

    def model(self, fits: dict[str, tuple[FittedGP, ...]]) -> FieldModel:
        coupling = coupling_of([each[0] for each in fits.values()])
        return FieldModel(fits, coupling, self._record(), self.log_model)

    def _record(self) -> dict[str, Any]:
        study, plugs, inputs = self.study, self.plugs, next(iter(self.plugs.values())).inputs
        return run_record(self.options.settings(list(plugs), inputs), study.files) | {
            "basis": {t: {w.name: w.core.basis.get(t, "") for w in study.cored(t) if w.core} for t in plugs},
            "account": {
                target: study.account(target, each.inputs).to_dict("records")
                for target, each in plugs.items()
            },
            "geology": {
                well.name: study.geology(well).record()
                for well in study.cored()
                if np.isfinite(well.depth).any()
            },
            "notes": [asdict(note) for note in study.notes],
        }
