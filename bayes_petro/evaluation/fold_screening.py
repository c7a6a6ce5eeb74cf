"""Screen the logs for each fold of `compare`, so that a held-out well is judged as a new one."""

from collections.abc import Collection, Mapping

from bayes_petro.evaluation.folds import Groups
from bayes_petro.model.screened_plugs import Screened, screened
from bayes_petro.model.spec import Options
from bayes_petro.wells.plugs import Plugs
from bayes_petro.wells.study import Study

_MOST_SCREENINGS = 6  # beyond that many groups of wells, several sit out of one screening


class FoldScreening:
    """`reference` learns from every well but those in `test`, as `fit` would from the training wells."""

    def __init__(
        self,
        study: Study,
        plugs: Mapping[str, Plugs],
        options: Options,
        test: tuple[str, ...],
        groups: Groups,
    ) -> None:
        self._study, self._plugs, self._options, self._test = study, plugs, options, test
        self._groups = list(groups.values())
        self._found: dict[tuple[str, ...], Screened] = {}
        self.reference = self._without(test)

    def holding_out(self, wells: Collection[str]) -> Screened:
        """One that has learnt nothing from `wells`: the test wells, those of one group, or none."""
        if self._test or not wells:
            return self.reference
        (place,) = (place for place, group in enumerate(self._groups) if set(wells) <= set(group))
        sitting_out = self._groups[place % _MOST_SCREENINGS :: _MOST_SCREENINGS]
        return self._without(tuple(well for group in sitting_out for well in group))

    def _without(self, wells: tuple[str, ...]) -> Screened:
        if wells not in self._found:
            self._found[wells] = screened(self._study, self._plugs, self._options, wells)
        return self._found[wells]
