"""One attempt at one stage: the search, the tests that it has not seen, and what is kept."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from attrs import evolve, frozen

from oops_search.export.sandbox import Sandbox
from oops_search.learning.learner import Learner
from oops_search.learning.records import Lesson, Record
from oops_search.learning.uses import Use, uses_of
from oops_search.learning.verifying import spell_code
from oops_search.machine.machine import Case
from oops_search.machine.words import SOLUTION, Definition
from oops_search.plugins.offers import Problem
from oops_search.results import Status
from oops_search.search.levin import Workers
from oops_search.solving.searcher import Searcher
from oops_search.solving.solver import Solver
from oops_search.solving.trust import MARGIN, data_bits
from oops_search.training.oops import Oops
from oops_search.training.sequence import ExamplesStage, Stage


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


class Attempt:
    """`result` is up to date whenever the attempt ends, as it may with `TimeUp`."""

    def __init__(
        self,
        result: StageResult,
        learner: Learner,
        workers: Workers,
        on_solver: Callable[[StageResult], None],
    ) -> None:
        self.result = result
        self.learner = learner
        self.workers = workers
        self.on_solver = on_solver
        self.begun = workers.cost

    def work_through(self, stage: Stage, oops: Oops) -> None:
        problem, registry = stage.problem, self.learner.experience.registry
        domain = registry.problems.owner(problem.name)
        oops.begin(registry.verifiers[problem.verifier], stage.prior, problem.lead, domain)
        if record := self.learner.recall_problem(problem.name, stage.language):
            oops.recall(record)
        for size in stage.sizes:
            if not self._learn(oops, problem, problem.task(size)):
                return
        # A test that the solver fails becomes the next task, and later tests are larger still. Only
        # fresh programs are tried on it: a prolongation would memorise it, and the next, for ever.
        tests = problem.tests(size)
        while failed := next((test for test in tests if not oops.solves(test)), None):
            if not self._learn(oops, problem, failed, prolong=False):
                return
            tests = problem.tests(failed.number)
        self._conclude([test.number for test in tests])
        self._keep(oops, problem)

    def explain(self, stage: ExamplesStage) -> None:
        """The last quarter of the examples is the test. If that fails, the search sees them all."""
        whole = stage.examples
        shown = whole.first(math.ceil(0.75 * len(whole.pairs)))
        searcher = Searcher(stage.vocabulary, self.workers, self.learner)
        for examples in dict.fromkeys([shown, whole]):
            solver, size = Solver(examples, searcher), len(examples.pairs)
            found = solver.solve()
            if found.program and found.bits:
                lesson = solver.judge.ranking()[0].lesson
                if self._found(found.program, lesson, probability=2**-found.bits, size=size):
                    self.on_solver(self.result)
            if found.status is Status.INTERRUPTED:
                raise KeyboardInterrupt
            if not (found.python and found.program in solver.judge.confirmed):
                return
            sandbox, tests = Sandbox(found.python, self.workers.check), whole.pairs[size:]
            if all(map(sandbox.gives, tests)):
                # A few examples are easy to pass by luck.
                convincing = data_bits(whole) - (found.bits or 0) >= MARGIN
                self._conclude(range(size + 1, size + 1 + len(tests)) if convincing else ())
                solver.record(
                    stage.name, whole, self.result.general or found.status is Status.SOLVED
                )
                return

    def _learn(self, oops: Oops, problem: Problem, task: Case, prolong: bool = True) -> bool:
        self.workers.task = f"{problem.name}:{task.number}"
        if not oops.learn(task, prolong):
            return False
        language, solver = oops.engine.language, oops.best
        discovered = tuple(map(language.spell, solver.store.listing()[len(language.words) :]))
        about = {"probability": solver.probability, "frozen": discovered, "size": task.number}
        if self._found(language.spell(solver.program), solver.lesson, **about):
            self._keep(oops, problem)
            self.on_solver(self.result)
        return True

    def _found(self, program: str, lesson: Lesson, **about: Any) -> bool:
        """Note the latest solver, and say whether it is new."""
        is_new, uses = program != self.result.program, uses_of(self.learner.experience, lesson.body)
        found_as = lesson.body if uses else None
        self.result = evolve(self.result, program=program, found_as=found_as, uses=uses, **about)
        return is_new

    def _conclude(self, passed: Sequence[int]) -> None:
        status = Status.SOLVED if passed else Status.UNCERTAIN
        self.result = evolve(self.result, status=status, general=bool(passed), tested=tuple(passed))

    def _keep(self, oops: Oops, problem: Problem) -> None:
        """Commit the latest solver. Speeds are compared on the case that searches lead with."""
        solver, language, general = oops.best, oops.engine.language, self.result.general
        text, sizes = language.spell(solver.program), [task.number for task in oops.tasks]
        program = Definition.of(SOLUTION, text, language.key, solver.signature)
        lead = problem.lead if problem.lead in problem.sizes else problem.sizes[0]
        record = Record(
            name=problem.name,
            examples="",
            offset=0,
            size=sizes[-1],
            solved=general,
            program=program.name,
            code=spell_code(language, solver.store, solver.start, solver.after, sizes),
            bits=-math.log2(solver.probability),
            work=oops.run(problem.task(lead)).steps if general else 0,
            lesson=solver.lesson,
            cost=self.workers.cost.since(self.begun),
        )
        self.learner.record(record, program)
