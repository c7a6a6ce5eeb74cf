"""Screen the logs for each fold of `compare`, so that a held-out well is judged as a new one."""

from collections.abc import Collection, Mapping

from bayes_petro.model.screened_plugs import Screened, screened
from bayes_petro.model.spec import Options
from bayes_petro.wells.plugs import Plugs
from bayes_petro.wells.study import Study

_MOST_SCREENINGS = 6  # beyond that many wells, several sit out of one screening


class FoldScreening:
    """`reference` learns from every well but those in `test`, as `fit` would from the training wells."""

    def __init__(
        self, study: Study, plugs: Mapping[str, Plugs], options: Options, test: tuple[str, ...]
    ) -> None:
        self._study, self._plugs, self._options, self._test = study, plugs, options, test
        self._wells = list(dict.fromkeys(well for each in plugs.values() for well in each.well.tolist()))
        self._found: dict[tuple[str, ...], Screened] = {}
        self.reference = self._without(test)

    def holding_out(self, wells: Collection[str]) -> Screened:
        """One that has learnt nothing from `wells`: the test wells, a single well or none."""
        if self._test or not wells:
            return self.reference
        (well,) = wells
        return self._without(
            tuple(self._wells[self._wells.index(well) % _MOST_SCREENINGS :: _MOST_SCREENINGS])
        )

    def _without(self, wells: tuple[str, ...]) -> Screened:
        if wells not in self._found:
            self._found[wells] = screened(self._study, self._plugs, self._options, wells)
        return self._found[wells]
