"""`train`: works through a training sequence, and tests each solver on cases it has not seen."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from attrs import asdict, evolve, frozen

from oops_search.export.sandbox import Sandbox
from oops_search.learning.learner import Learner
from oops_search.learning.records import Lesson, Record
from oops_search.learning.uses import Use, uses_of
from oops_search.learning.verifying import spell_code
from oops_search.machine.language import Language
from oops_search.machine.machine import Case
from oops_search.machine.words import SOLUTION, Definition
from oops_search.plugins.registry import Plugin, Registry
from oops_search.results import Progress, Result, Status
from oops_search.search.engine import Engine
from oops_search.search.levin import TimeUp, Workers
from oops_search.search.settings import Settings
from oops_search.solving.searcher import Searcher
from oops_search.solving.solver import Solver
from oops_search.solving.trust import MARGIN, data_bits
from oops_search.training.oops import Oops
from oops_search.training.sequence import ExamplesStage, Stage, TrainingSequence, read_sequence

FIRST_RATION = 2**26
RATION_GROWTH = 4
"""Stages in no order each get the phases up to a T that starts so, and grows so in each round."""


@frozen(kw_only=True)
class StageResult:
    """`program` solves the tasks up to `size`. It is `general` if it passed the sizes `tested`.

    `probability` is that of the tokens that its last search added. `frozen` lists the discovered
    programs that it could refer to by number. It was `found_as` a program that calls the words and
    solutions in `uses`.
    """

    name: str
    language: str
    status: Status = Status.NOT_FOUND
    program: str | None = None
    probability: float | None = None
    frozen: tuple[str, ...] = ()
    found_as: str | None = None
    uses: tuple[Use, ...] = ()
    size: int | None = None
    general: bool = False
    tested: tuple[int, ...] = ()
    seconds: float = 0
    steps: int = 0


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
        self.begun = workers.cost
        """The cost so far when the current stage was taken up."""
        self.results = [StageResult(name=s.name, language=s.language.name) for s in stages]
        self.searches: dict[Language, Oops] = {}
        self.generated = [stage for stage in stages if isinstance(stage, Stage)]
        for stage in self.generated:
            # Any fault is found before time is spent.
            self._engine(stage.language).blueprint.check(stage.problem.task(stage.sizes[0]))

    def _engine(self, language: Language) -> Engine:
        needed = [s.problem.verifier for s in self.generated if s.language is language]
        return self.registry.engine(language, needed, not self.workers.shortcuts.one_case)

    def train(self) -> TrainingResult:
        with self.workers as workers:
            for index in self._schedule():
                try:
                    self._attempt(index, self.stages[index])
                    if (
                        self.learner.experience.lasting
                        or index < len(self.stages) - 1
                        or not self.ordered
                    ):
                        self.learner.learn()
                except KeyboardInterrupt:
                    self._note(index, status=Status.INTERRUPTED)
                    break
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

    def _schedule(self) -> Iterator[int]:
        """Each stage in turn, and then again each that has had to give way to the others."""
        workers, waiting = self.workers, list(range(len(self.stages)))
        workers.ration = math.inf if self.ordered else FIRST_RATION
        while waiting and workers.ration <= self.last_ration:
            for index in waiting.copy():
                workers.rationed = False
                yield index
                if not workers.rationed or self.results[index].status is Status.SOLVED:
                    waiting.remove(index)
            workers.ration *= RATION_GROWTH

    def _attempt(self, index: int, stage: Stage | ExamplesStage) -> None:
        workers, before = self.workers, self.results[index]
        self.begun = workers.cost
        try:
            with suppress(TimeUp), workers.limited(stage.time - before.seconds):
                workers.check()
                if isinstance(stage, Stage):
                    self._work_through(index, stage)
                else:
                    self._explain(index, stage)
        finally:
            _, steps, seconds = workers.cost.since(self.begun)
            self._note(index, seconds=before.seconds + seconds, steps=before.steps + steps)

    def _work_through(self, index: int, stage: Stage) -> None:
        problem, language, learner = stage.problem, stage.language, self.learner
        if language not in self.searches or not learner.learning.reuse:
            self.searches[language] = Oops(self._engine(language), self.workers, learner)
            if latest := learner.recall_problem(None, language):
                self.searches[language].resume(latest)
        oops, domain = self.searches[language], self.registry.problems.owner(problem.name)
        oops.begin(self.registry.verifiers[problem.verifier], stage.prior, problem.lead, domain)
        if record := learner.recall_problem(problem.name, language):
            oops.resume(record)
        for size in stage.sizes:
            if not self._learn(index, oops, problem.task(size)):
                return
        # A test that the solver fails becomes the next task, and later tests are larger still. Only
        # fresh programs are tried on it: a prolongation would memorise it, and the next, for ever.
        tests = problem.tests(size)
        while failed := next((test for test in tests if not oops.solves(test)), None):
            if not self._learn(index, oops, failed, prolong=False):
                return
            tests = problem.tests(failed.number)
        self._conclude(index, [test.number for test in tests])
        self._keep(index, oops)

    def _explain(self, index: int, stage: ExamplesStage) -> None:
        """The last quarter of the examples is the test. If that fails, the search sees them all."""
        whole = stage.examples
        shown = whole.first(math.ceil(0.75 * len(whole.pairs)))
        searcher = Searcher(stage.vocabulary, self.workers, self.learner)
        for examples in dict.fromkeys([shown, whole]):
            solver = Solver(examples, searcher)
            found = solver.solve()
            if found.python and found.bits:
                size = len(examples.pairs)
                is_new = found.program != self.results[index].program
                self._note(index, program=found.program, probability=2**-found.bits, size=size)
                self._note_lesson(index, solver.judge.ranking()[0].lesson)
                if is_new:
                    self.on_solver(self.results[index])
            if found.status is Status.INTERRUPTED:
                raise KeyboardInterrupt
            if not found.python:
                return
            sandbox, tests = Sandbox(found.python, self.workers.check), whole.pairs[size:]
            if all(map(sandbox.gives, tests)):
                # A few examples are easy to pass by luck.
                convincing = data_bits(whole) - (found.bits or 0) >= MARGIN
                self._conclude(index, range(size + 1, size + 1 + len(tests)) if convincing else ())
                solver.record(
                    stage.name, whole, convincing and (bool(tests) or found.status is Status.SOLVED)
                )
                return

    def _conclude(self, index: int, passed: Sequence[int]) -> None:
        status = Status.SOLVED if passed else Status.UNCERTAIN
        self._note(index, status=status, general=bool(passed), tested=tuple(passed))

    def _learn(self, index: int, oops: Oops, task: Case, prolong: bool = True) -> bool:
        self.workers.task = f"{self.results[index].name}:{task.number}"
        if learned := oops.learn(task, prolong):
            self._record(index, oops, task.number)
        return learned

    def _record(self, index: int, oops: Oops, size: int) -> None:
        assert oops.solver
        language, solver = oops.engine.language, oops.solver
        program = language.spell(solver.program)
        is_new = program != self.results[index].program
        discovered = solver.store.listing()[len(language.words) :]
        self._note(
            index,
            program=program,
            probability=solver.probability,
            frozen=tuple(map(language.spell, discovered)),
            size=size,
        )
        self._note_lesson(index, solver.lesson)
        self._keep(index, oops)
        if is_new:
            self.on_solver(self.results[index])

    def _keep(self, index: int, oops: Oops) -> None:
        """Commit the latest solver. Speeds are compared on the case that searches lead with."""
        result, solver, language = self.results[index], oops.solver, oops.engine.language
        assert solver and result.program and result.size is not None
        problem = self.registry.problems[result.name]
        program = Definition.of(SOLUTION, result.program, language.key, solver.signature)
        work = oops.run(problem.task(problem.lead)).steps if result.general else 0
        code = spell_code(
            language, solver.store, solver.start, [task.number for task in oops.tasks]
        )
        record = Record(
            result.name,
            "",
            0,
            result.size,
            result.general,
            program.name,
            code,
            -math.log2(solver.probability),
            work,
            solver.lesson,
            self.workers.cost.since(self.begun),
        )
        self.learner.record(record, program)

    def _note_lesson(self, index: int, lesson: Lesson) -> None:
        uses = uses_of(self.learner.experience, lesson.body)
        self._note(index, found_as=lesson.body if uses else None, uses=uses)

    def _note(self, index: int, **changes: Any) -> None:
        self.results[index] = evolve(self.results[index], **changes)
