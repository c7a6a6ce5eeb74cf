"""For one target: which jobs a comparison needs, and what their results add up to."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from bayes_petro.baselines.catalogue import available_baselines
from bayes_petro.errors import Failure, InputError
from bayes_petro.evaluation import term_gains
from bayes_petro.evaluation.baseline_job import baseline_job
from bayes_petro.evaluation.choice import choose_kernel
from bayes_petro.evaluation.compare_jobs import FoldResult, gp_job
from bayes_petro.evaluation.comparison import ScoredModel, TargetComparison
from bayes_petro.evaluation.fold_screening import FoldScreening
from bayes_petro.evaluation.folds import Fold, Groups, outer_folds
from bayes_petro.evaluation.loo import REPLICATES, leave_out
from bayes_petro.evaluation.sampler_run import SamplerRun
from bayes_petro.evaluation.scores import HeldOut, pool
from bayes_petro.execution.jobs import Job
from bayes_petro.model.cored_formations import cored_in
from bayes_petro.model.design import Design
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.limits import MIN_PLUGS, check_plugs, check_training
from bayes_petro.model.screened_plugs import Screened
from bayes_petro.model.spec import ModelSpec, Options
from bayes_petro.model.transforms import TargetScale
from bayes_petro.wells.pairs import twin_rows
from bayes_petro.wells.plugs import Plugs

type Results = Mapping[str, FoldResult | Failure]  # by job label


class TooFewToTest(InputError):
    """No fold leaves enough plugs of this target to train on. Another target may still be scored."""


class Plan:
    """Making one checks the data, so that bad input is refused before any fit starts.

    Attributes:
        reference: the fold whose fits are compared by leaving out: the training wells, or all wells.
        seen: by the fold's name, the plugs with the logs that its screening leaves them.
        declined: (n,) held-out plugs to which `predict` would give no value. No model is scored on them.
        without: for each optional term, the specification that lacks it.
        warnings: folds that have too little to train on.
    """

    def __init__(
        self,
        options: Options,
        target: str,
        screening: FoldScreening,
        porosity: Plugs | None,
        test: tuple[str, ...],
        groups: Groups,
        baselines: bool,
    ) -> None:
        plugs, self.too_few, _ = screening.reference.targets[target]
        self.plugs, self.sampling, self._study = plugs, options.sampling, screening.reference.study
        self.kernels = {f"gp-{spec.kernel}": spec for spec in options.specs}
        self.spec = spec = options.spec
        self.paper = ModelSpec.paper(
            log_permeability=spec.log_permeability, log_resistivity=spec.log_resistivity
        )
        if test and (left := int((~np.isin(plugs.well, test)).sum())) < MIN_PLUGS:
            raise TooFewToTest(
                f"--test leaves {left} plugs with {plugs.target} to train on, and a fit needs {MIN_PLUGS}. "
                "Leave at least one well with that many."
            )
        folds = outer_folds(plugs, test, groups)
        unscored = np.zeros(len(plugs), dtype=bool)
        self.reference = Fold("nothing", ~self.too_few, unscored)
        if test:
            self.reference = Fold(folds[0].name, folds[0].train & ~self.too_few, unscored)
        check_training(spec, plugs.take(self.reference.train), self.sampling)

        self.folds: list[Fold] = []
        self.warnings: list[str] = []
        self._screened: dict[str, Screened] = {}
        self.seen, self.declined = {self.reference.name: plugs}, unscored.copy()
        for fold in folds:
            wells = np.setdiff1d(plugs.well[fold.test], plugs.well[fold.train]).tolist()
            screened = screening.holding_out(wells)
            self._screened |= dict.fromkeys(np.unique(plugs.well[fold.test]).tolist(), screened)
            seen, too_few, unlike = screened.targets[target]
            scored = Fold(fold.name, fold.train & ~too_few, fold.test & ~too_few & ~unlike)
            try:
                check_plugs(seen.take(scored.train))
            except InputError as error:
                self.warnings.append(f"{fold.name} cannot be held out. {error}")
                continue
            self.declined |= fold.test & ~scored.test
            if scored.test.any():
                self.folds.append(scored)
                self.seen[fold.name] = seen
            else:
                self.warnings.append(
                    f"No plug with {target} in {fold.name} gets a prediction: its logs are faulty or unlike "
                    "the other core's."
                )
        if test and self.folds:
            self.reference = self.folds[0]
        if not self.folds:
            raise TooFewToTest(
                f"No test can be made on the {len(plugs)} plugs with {plugs.target}: {self.warnings[0]}"
            )

        self.porosity = np.full(len(plugs), np.nan)
        if porosity is not None:
            twins = twin_rows(plugs, porosity)
            self.porosity = np.where(twins >= 0, porosity.value[twins], np.nan)
        paired = min(np.isfinite(self.porosity[fold.train]).sum() for fold in self.folds) >= 10
        shared = [log for log in plugs.inputs if all(log in seen.inputs for seen in self.seen.values())]
        names = available_baselines(target, tuple(shared)) if baselines else ()
        self.baselines = [name for name in names if paired or name != "poroperm"]
        self.rivals = ["paper-gp", *self.baselines] if baselines else []
        # Terms are weighed under one kernel, of middling roughness where there is a choice.
        self.weighed = "gp-matern32" if "gp-matern32" in self.kernels else next(iter(self.kernels))
        whole = self.kernels[self.weighed]
        terms = Design(whole, plugs.take(self.reference.train)).optional_terms if baselines else []
        self.without = {term: replace(whole, without=(*whole.without, term)) for term in terms}

    def label(self, model: str, fold: Fold) -> str:
        return f"{model} for {self.plugs.target}, holding out {fold.name}"

    def jobs(self) -> list[Job]:
        jobs, by_map = [], replace(self.sampling, method="map")
        for fold in {fold.name: fold for fold in [self.reference, *self.folds]}.values():
            for name, spec in self.kernels.items():
                arguments = (spec, self.seen[fold.name], fold, self.sampling, fold is self.reference)
                jobs.append(Job(self.label(name, fold), gp_job, arguments))
        for fold in self.folds:
            if self.rivals:
                jobs.append(
                    Job(
                        self.label("paper-gp", fold),
                        gp_job,
                        (self.paper, self.seen[fold.name], fold, by_map, False),
                    )
                )
            for name in self.baselines:
                inputs = (name, self.spec, self.seen[fold.name], fold, self.porosity, self.sampling.seed)
                jobs.append(Job(self.label(name, fold), baseline_job, inputs))
        training_alone = self.reference._replace(test=np.zeros(len(self.plugs), dtype=bool))
        for term, spec in self.without.items():
            arguments = (spec, self.plugs, training_alone, replace(by_map, starts=1), False)
            jobs.append(Job(self.label(f"gp without {term}", self.reference), gp_job, arguments))
        return jobs

    def assemble(self, results: Results) -> TargetComparison | None:
        """None if every kernel failed on the reference fold, or on all the others."""
        fits = self._fits(results, self.reference)
        chosen = [
            choose_kernel(found).name if (found := self._fits(results, fold)) else "" for fold in self.folds
        ]
        if not fits or not any(chosen):
            return None
        scale = TargetScale.of(self.plugs.target, self.spec)
        held_out = HeldOut.of(self.plugs, scale, [fold.test for fold in self.folds])

        def scored(names: list[str], method: str) -> ScoredModel:
            found = [
                results.get(self.label(name, fold)) for name, fold in zip(names, self.folds, strict=True)
            ]
            sound = [each if isinstance(each, FoldResult) else None for each in found]
            return ScoredModel(
                forecast=pool([each.forecast if each else None for each in sound], held_out),
                method=method,
                details=tuple(each.detail if each else "" for each in sound),
                problems=tuple(each.problem if each else "the fit failed" for each in sound),
                runs=tuple(SamplerRun.of(each.estimate) if each else None for each in sound),
            )

        methods = dict.fromkeys(self.kernels, str(self.sampling.method))
        methods |= {name: "map" if name == "paper-gp" else "baseline" for name in self.rivals}
        models = {name: scored([name] * len(self.folds), method) for name, method in methods.items()}
        gp = scored(chosen, self.sampling.method)
        # Choosing takes a fit of every kernel.
        seconds = np.sum([models[name].forecast.seconds for name in self.kernels], axis=0)
        gp = replace(gp, details=tuple(chosen), forecast=replace(gp.forecast, seconds=seconds))
        shuffled = np.full((len(held_out.fold), 1 + len(self.plugs.inputs)), np.nan)
        for number, (name, fold) in enumerate(zip(chosen, self.folds, strict=True)):
            if isinstance(result := results.get(self.label(name, fold)), FoldResult):
                assert result.shuffled is not None
                own = self.seen[
                    fold.name
                ].inputs  # to shuffle a log that this fold did without changes nothing
                columns = [1 + own.index(log) if log in own else 0 for log in self.plugs.inputs]
                shuffled[held_out.fold == number] = result.shuffled[:, [0, *columns]]
        best = choose_kernel(fits)
        return TargetComparison(
            plugs=self.plugs.take(~self.too_few),
            folds=[fold.name for fold in self.folds],
            declined=self.plugs.well[self.declined],
            uncored=self._uncored_zones(),
            screened=self._screened,
            held_out=held_out,
            models={"gp": gp} | models,
            fits=fits,
            chosen=best,
            by_plug=[leave_out(fitted, replicates=REPLICATES * (fitted is best)) for fitted in fits],
            by_group=[leave_out(fitted, by_group=True, replicates=0) for fitted in fits],
            shuffled=shuffled,
            terms=self._term_gains(results, fits),
            seed=self.sampling.seed,
        )

    def _uncored_zones(self) -> set[str]:
        uncored = set[str]()
        for fold in self.folds:
            cored = cored_in(self._study.wells, [self.plugs.take(fold.train)])
            uncored |= {zone for zone in set(self.plugs.zone[fold.test].tolist()) if not cored.of(zone)}
        return uncored

    def _term_gains(self, results: Results, fits: list[FittedGP]) -> pd.DataFrame:
        whole = next((fitted for fitted in fits if fitted.name == self.weighed), None)
        if whole is None:
            return pd.DataFrame(columns=term_gains.COLUMNS)
        specs = {f"gp without {term}": spec for term, spec in self.without.items()}
        without = {
            fitted.design.spec.without[-1]: fitted for fitted in self._fits(results, self.reference, specs)
        }
        return term_gains.term_gains(whole, without, self.sampling.seed)

    def _fits(
        self, results: Results, fold: Fold, specs: Mapping[str, ModelSpec] | None = None
    ) -> list[FittedGP]:
        """The fits that succeeded, by default those of the kernels. They share their scaling."""
        train, fits = self.seen[fold.name].take(fold.train), list[FittedGP]()
        for name, spec in (self.kernels if specs is None else specs).items():
            if isinstance(found := results[self.label(name, fold)], FoldResult) and found.estimate:
                scaling = fits[0].design.scaling if fits else None
                fits.append(FittedGP(Design(spec, train, scaling), found.estimate))
        return fits
