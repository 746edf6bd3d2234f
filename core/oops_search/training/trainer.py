"""`train`: works through a training sequence, and tests each solver on cases it has not seen."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from attrs import asdict, evolve, frozen

from oops_search.export.sandbox import Sandbox
from oops_search.machine.language import Language
from oops_search.machine.machine import Case
from oops_search.plugins.registry import Plugin, Registry
from oops_search.results import Progress, Result, Status
from oops_search.search.engine import Engine
from oops_search.search.levin import TimeUp, Workers
from oops_search.search.settings import Settings
from oops_search.solving.searcher import Searcher
from oops_search.solving.solver import Solver
from oops_search.solving.trust import MARGIN, data_bits
from oops_search.training.oops import Oops
from oops_search.training.sequence import ExamplesStage, Stage, read_sequence


@frozen(kw_only=True)
class StageResult:
    """`program` solves the tasks up to `size`. It is `general` if it passed the sizes `tested`.

    `probability` is that of the tokens that its last search added. `frozen` lists the discovered
    programs that it could refer to by number.
    """

    name: str
    language: str
    status: Status = Status.NOT_FOUND
    program: str | None = None
    probability: float | None = None
    frozen: tuple[str, ...] = ()
    size: int | None = None
    general: bool = False
    tested: tuple[int, ...] = ()
    seconds: float = 0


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
    registry = Registry(plugins)
    stages = read_sequence(sequence, registry)
    return _Trainer(stages, registry, settings or Settings(), on_solver, on_progress).train()


class _Trainer:
    def __init__(
        self,
        stages: Sequence[Stage | ExamplesStage],
        registry: Registry,
        settings: Settings,
        on_solver: Callable[[StageResult], None],
        on_progress: Callable[[Progress], None],
    ) -> None:
        self.stages = stages
        self.registry = registry
        self.settings = settings
        self.on_solver = on_solver
        self.workers = Workers(settings, on_progress)
        self.results = [StageResult(name=s.name, language=s.language.name) for s in stages]
        self.learners: dict[Language, Oops] = {}
        self.engines: dict[Language, Engine] = {}
        self.generated = [stage for stage in stages if isinstance(stage, Stage)]
        for stage in self.generated:
            self._prepare(stage)

    def _prepare(self, stage: Stage) -> None:
        """Make the stage's engine, and find any fault in the stage before time is spent."""
        language, problem = stage.language, stage.problem
        if language not in self.engines:
            needed = [s.problem.verifier for s in self.generated if s.language is language]
            verifiers = self.registry.verifiers_for(language, needed)
            self.engines[language] = Engine(
                language, verifiers, not self.settings.shortcuts.one_case
            )
        self.engines[language].blueprint.check(problem.task(stage.sizes[0]))

    def train(self) -> TrainingResult:
        with self.workers as workers:
            for index, stage in enumerate(self.stages):
                started = workers.seconds
                try:
                    with workers.limited(stage.time):
                        workers.check()
                        if isinstance(stage, Stage):
                            self._work_through(index, stage)
                        else:
                            self._explain(index, stage)
                except TimeUp:
                    continue
                except KeyboardInterrupt:
                    self._note(index, status=Status.INTERRUPTED)
                    break
                finally:
                    self._note(index, seconds=workers.seconds - started)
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

    def _work_through(self, index: int, stage: Stage) -> None:
        problem, language = stage.problem, stage.language
        if language not in self.learners or not self.settings.learning:
            self.learners[language] = Oops(self.engines[language], self.workers)
        oops = self.learners[language]
        oops.begin(self.registry.verifiers[problem.verifier], stage.prior, problem.lead)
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

    def _explain(self, index: int, stage: ExamplesStage) -> None:
        """The last quarter of the examples is the test. If that fails, the search sees them all."""
        whole = stage.examples
        shown = whole.first(math.ceil(0.75 * len(whole.pairs)))
        searcher = Searcher(stage.vocabulary, self.workers)
        for examples in dict.fromkeys([shown, whole]):
            found = Solver(examples, searcher).solve()
            if found.python and found.bits:
                size = len(examples.pairs)
                self._note(index, program=found.program, probability=2**-found.bits, size=size)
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
        if is_new:
            self.on_solver(self.results[index])

    def _note(self, index: int, **changes: Any) -> None:
        self.results[index] = evolve(self.results[index], **changes)
