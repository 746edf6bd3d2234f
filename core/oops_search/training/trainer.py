"""`train`: shares out the time among the stages of a sequence, and learns between them."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from attrs import asdict, evolve, frozen

from oops_search.learning.learner import Learner
from oops_search.learning.milestones import Milestones
from oops_search.machine.language import Language
from oops_search.plugins.registry import Plugin, Registry
from oops_search.results import Progress, Result, Status
from oops_search.search.engine import Engine
from oops_search.search.levin import TimeUp, Workers
from oops_search.search.settings import Learning, Settings
from oops_search.training.attempts import Attempt, StageResult
from oops_search.training.oops import Oops
from oops_search.training.resuming import name_run, restore, result_from, state_of
from oops_search.training.sequence import ExamplesStage, Stage, TrainingSequence, read_sequence

FIRST_RATION = 2**26
RATION_GROWTH = 4
"""Stages in no order each get the phases up to a T that starts so, and grows so in each round."""
NO_LEARNING = Learning(False, False, False)


@frozen(kw_only=True)
class TrainingResult(Result):
    stages: tuple[StageResult, ...]
    shortcuts: Mapping[str, int]
    """What each shortcut saved; see `Effort`."""


def train(
    sequence: str | Path | Mapping[str, Any],
    settings: Settings | None = None,
    *,
    plugins: Iterable[Plugin] = (),
    on_solver: Callable[[StageResult], None] = lambda solver: None,
    on_progress: Callable[[Progress], None] = lambda progress: None,
) -> TrainingResult:
    """Work through a sequence: a plugin's by name, a TOML file, or a mapping with the same keys.

    Running out of time and Ctrl-C are results, which hold what has been found.
    """
    registry, settings = Registry(plugins), settings or Settings()
    read = read_sequence(sequence, registry)
    # A starter has been learned from examples, and serves only those.
    fresh = settings.fresh or all(isinstance(stage, Stage) for stage in read.stages)
    with Learner(evolve(settings, fresh=fresh), registry) as learner:
        return Trainer(read, learner, Workers(settings, on_progress), on_solver).train()


class Trainer:
    def __init__(
        self,
        sequence: TrainingSequence,
        learner: Learner,
        workers: Workers,
        on_solver: Callable[[StageResult], None],
    ) -> None:
        self.stages = stages = sequence.stages
        self.ordered, self.last_ration = sequence.ordered, sequence.last_ration
        self.registry = learner.experience.registry
        self.learner = learner
        self.on_solver = on_solver
        self.workers = workers
        self.results = [StageResult(name=s.name, language=s.language.name) for s in stages]
        self.searches: dict[Language, Oops] = {}
        self.waiting = list(range(len(stages)))
        self.deferred: list[int] = []
        """The stages that are still to come in this round, and those that come in the next."""
        self.generated = [stage for stage in stages if isinstance(stage, Stage)]
        for stage in self.generated:
            # Any fault is found before time is spent.
            self._engine(stage.language).blueprint.check(stage.problem.task(stage.sizes[0]))

    def train(self) -> TrainingResult:
        with self.workers as workers:
            index = 0
            try:
                self._resume()
                for index in self._schedule():
                    self._attempt(index, self.stages[index])
            except KeyboardInterrupt:
                workers.stopped = True
                self.results[index] = evolve(self.results[index], status=Status.INTERRUPTED)
            else:
                self.learner.finish(workers.seconds)
        worst = max((result.status for result in self.results), key=list(Status).index)
        effort = asdict(workers.effort)
        return TrainingResult(
            status=worst,
            seconds=workers.seconds,
            candidates=effort.pop("candidates"),
            steps=effort.pop("steps"),
            stages=tuple(self.results),
            shortcuts={name.removeprefix("cut_"): saved for name, saved in effort.items()},
        )

    def _resume(self) -> None:
        """Go to the start of the stage that an earlier run was stopped in, if there was one."""
        workers, languages = self.workers, dict.fromkeys(stage.language for stage in self.stages)
        with workers.paused():
            name_run(workers, self.stages, self.ordered, [*map(self._engine, languages)])
            self.milestones = Milestones(self.learner, workers)
            workers.ration = math.inf if self.ordered else FIRST_RATION
            if state := self.milestones.rewind():
                workers.ration, self.waiting, self.deferred, results, searches = state
                self.results = [*map(result_from, results)]
                for language, search in zip(languages, searches, strict=True):
                    if search:
                        restore(self._new_oops(language), search)
            else:
                # A solution must not reach the file before the state that it was found from does.
                self._mark()
                workers.checkpoint.save()

    def _mark(self) -> None:
        languages = dict.fromkeys(stage.language for stage in self.stages)
        searches = [state_of(self.searches.get(language)) for language in languages]
        place = self.workers.ration, [*self.waiting], [*self.deferred]
        self.milestones.mark([*place, [*self.results], searches])

    def _schedule(self) -> Iterator[int]:
        """Each stage in turn, and then again each that has had to give way to the others."""
        workers = self.workers
        while self.waiting and workers.ration <= self.last_ration:
            workers.rationed = False
            yield (index := self.waiting[0])
            del self.waiting[0]
            if workers.rationed and self.results[index].status is not Status.SOLVED:
                self.deferred.append(index)
            if not self.waiting:
                self.waiting, self.deferred = self.deferred, []
                workers.ration *= RATION_GROWTH

    def _attempt(self, index: int, stage: Stage | ExamplesStage) -> None:
        workers, before = self.workers, self.results[index]
        attempt = Attempt(before, self.learner, workers, self.on_solver)
        try:
            with suppress(TimeUp):
                workers.check()
                self.learner.learn(workers.check)
                # Otherwise its guides may be older than what it knows, and could not be made again.
                if self.learner.learning == NO_LEARNING or self.learner.unlearned <= 0:
                    self._mark()
                with workers.limited(stage.time - before.seconds):
                    if isinstance(stage, Stage):
                        attempt.work_through(stage, self._oops(stage.language))
                    else:
                        attempt.explain(stage)
        finally:
            _, steps, seconds = workers.cost.since(attempt.begun)
            self.results[index] = evolve(
                attempt.result, seconds=before.seconds + seconds, steps=before.steps + steps
            )

    def _oops(self, language: Language) -> Oops:
        """Stages in one language share their code, which goes on from the experience's latest."""
        if language not in self.searches or not self.learner.learning.reuse:
            oops = self._new_oops(language)
            if latest := self.learner.recall_problem(None, language):
                oops.resume(latest)
        return self.searches[language]

    def _new_oops(self, language: Language) -> Oops:
        self.searches[language] = Oops(self._engine(language), self.workers, self.learner)
        return self.searches[language]

    def _engine(self, language: Language) -> Engine:
        needed = [s.problem.verifier for s in self.generated if s.language is language]
        return self.registry.engine(language, needed, not self.workers.shortcuts.one_case)
