"""The plugs that the options of `compare` and `fit` select."""

from dataclasses import replace

from bayes_petro.io.load import Data, study_of
from bayes_petro.model.limits import MIN_PLUGS
from bayes_petro.model.spec import Options
from bayes_petro.targets import TARGETS
from bayes_petro.wells.plugs import Plugs
from bayes_petro.wells.study import Study
from bayes_petro.wells.well import Note


def training_data(data: Data, options: Options) -> tuple[Study, dict[str, Plugs]]:
    """The study, and the plugs of each target with the same inputs. By default, of those with enough."""
    study = study_of(data, detection_limit=options.detection_limit)
    inputs = study.resolve_inputs(options.inputs) if options.inputs else study.default_inputs()
    targets = [target for target in TARGETS if target in (options.targets or study.targets() or TARGETS)]
    plugs = {target: study.plugs(target, inputs) for target in targets}
    enough = {target: each for target, each in plugs.items() if len(each) >= MIN_PLUGS}
    if options.targets or not enough:
        return study, plugs
    texts = (
        f"{each.target.title} is left out: a fit needs {MIN_PLUGS} plugs that have it and every input, "
        f"and the data have {len(each)}."
        for target, each in plugs.items()
        if target not in enough
    )
    return replace(study, notes=(*(Note("warning", "", text) for text in texts), *study.notes)), enough
