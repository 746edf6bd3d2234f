"""The Optimal Ordered Problem Solver: what it keeps, and how it takes on one more task."""

from collections.abc import Sequence
from contextlib import closing
from itertools import cycle

from attrs import evolve, field, frozen

from oops_search.errors import InputError
from oops_search.learning.learner import Learner
from oops_search.learning.records import Lesson, Record
from oops_search.learning.verifying import code_of
from oops_search.machine.dictionary import Dictionary
from oops_search.machine.language import Program
from oops_search.machine.machine import Case, Store
from oops_search.machine.rules import Signature
from oops_search.machine.verifier import Verifier
from oops_search.search.engine import Engine
from oops_search.search.levin import Workers
from oops_search.search.loader import Loader
from oops_search.search.pacing import paced
from oops_search.search.replay import Replay, Verdict, replay
from oops_search.search.settings import Prior
from oops_search.search.tree import Candidate, Tree, fits

MAX_CASES = 100
"""The kernel tries a program on at most so many tasks. Exact replay tries it on all."""
MAX_WRITTEN_OUT = 200


@frozen
class Solver:
    """The code from `start` to the end of the `store`, and the probability of its newest tokens.

    The code has no words. The `lesson` has those that it was found with.
    """

    store: Store
    start: int
    probability: float
    signature: Signature
    lesson: Lesson
    after: Store = field(factory=Store)
    """What later searches build on, once it is adopted."""

    @property
    def program(self) -> Program:
        return self.store.tokens[self.start - 1 :]


@frozen
class Half:
    """Programs that grow from some code, and the tasks that they must be tried on."""

    loader: Loader
    tasks: Sequence[Case]
    share: float = 1


class Oops:
    """Solves the tasks of one problem after another, in one language."""

    def __init__(self, engine: Engine, workers: Workers, learner: Learner) -> None:
        self.engine = engine
        self.shortcuts = workers.shortcuts
        self.workers = workers
        self.learner = learner
        self.dictionary = Dictionary(engine.language, learner.experience.definitions)
        self.store = Store.of(engine.language)
        self.solver: Solver | None = None
        self.recalled: Solver | None = None

    def begin(self, verifier: Verifier, prior: Prior, lead: int, domain: str) -> None:
        """Change to a new problem. The code stays, and the old tasks are dropped."""
        self.verifier, self.prior, self.lead, self.domain = verifier, prior, lead, domain
        self.tasks: list[Case] = []
        self.store = self._numbered(self.store)
        self.recalled = None

    @property
    def best(self) -> Solver:
        """The solver of the tasks so far."""
        solver = self.recalled or self.solver
        assert solver
        return solver

    def resume(self, record: Record) -> None:
        """Go on from a stored solver, and the code that it was found in."""
        self._take_up(self._stored(record))

    def recall(self, record: Record) -> None:
        """Use the stored solver of this problem, for as long as it solves the tasks."""
        self.recalled, self._record = self._stored(record), record
        if self.engine.language.typed:
            self.solver = self.recalled

    def _stored(self, record: Record) -> Solver:
        program = self.dictionary.definitions[record.program]
        store, start, after = code_of(self.engine.language, record, program)
        return Solver(store, start, 2**-record.bits, program.signature, record.lesson, after)

    def _take_up(self, solver: Solver) -> None:
        self.solver, self.recalled = solver, None
        if not self.engine.language.typed:
            self.store = solver.after

    def learn(self, task: Case, prolong: bool = True) -> bool:
        """Find a solver for one more task. False if the language has no program left to try."""
        self.tasks.append(task)
        recheck = self.recalled or (self.shortcuts.recheck and len(self.tasks) > 1)
        if recheck and self.solves(task):
            self.workers.effort.cut_recheck += 1
            return True
        if self.recalled:
            self.learner.experience.refute(self._record)
            self._take_up(self.recalled)
        halves = self._halves() if prolong else self._halves()[-1:]
        if guide := self.learner.guide(self.engine.language, self.prior, kindred=True):
            halves = [
                *(Half(evolve(h.loader, guide=guide), h.tasks, guide.share) for h in halves),
                *(evolve(half, share=1 - guide.share) for half in halves),
            ]
        self.workers.prepare(halves[0].loader)
        trees = [Tree(half.loader, self._order(half.tasks), self.shortcuts) for half in halves]
        for phase in self.workers.phases(self.shortcuts.startup):
            for half, tree, plain in zip(halves, trees, cycle(trees[len(trees) // 2 :])):
                if not (granted := paced(tree, plain, phase * half.share)):
                    continue
                with closing(self.workers.phase(tree, granted)) as candidates:
                    for solver in filter(None, (self._solver(tree, each) for each in candidates)):
                        if all(self.solves(each, solver) for each in half.tasks):
                            self._adopt(solver)
                            return True
        return False

    def _solver(self, tree: Tree, candidate: Candidate) -> Solver | None:
        """None if a typed program would be too large with its words written out."""
        loader, language, signature = tree.loader, self.engine.language, tree.signature
        if not language.typed:
            store, lesson = loader.store.extend(candidate.tokens), Lesson(self.domain, language.key)
            return Solver(store, loader.start, candidate.probability, signature, lesson)
        kept = (
            self.solver.lesson.body.split()[:-1] if self.solver and loader.start < tree.free else []
        )
        plain = text = " ".join([*kept, loader.library.spell(candidate.tokens)])
        if self.dictionary.calls(text):
            tree_of_text = self.dictionary.parse(text, signature.takes)
            plain = str(self.dictionary.write_out(tree_of_text, solutions=True))
            if len(plain.split()) > MAX_WRITTEN_OUT:
                return None
        try:
            store = self.store.extend(language.parse(plain))
        except InputError:
            return None
        return Solver(
            store,
            loader.start,
            candidate.probability,
            signature,
            Lesson.of(loader, text, signature),
        )

    def solves(self, task: Case, solver: Solver | None = None) -> bool:
        """Whether a solver, by default the latest, solves a task as it is."""
        return self.run(task, solver).verdict is Verdict.SOLVED

    def run(self, task: Case, solver: Solver | None = None) -> Replay:
        solver = solver or self.best
        return replay(self._loader(solver.store, solver.start), task, self.workers)

    def _halves(self) -> list[Half]:
        """Prolongations of the latest solver, if there is one, and fresh programs."""
        fresh = Half(self._loader(self.store, self.store.free), self.tasks)
        if self.solver is None:
            return [fresh]
        if not self.engine.language.typed:
            # It has solved the earlier tasks before it reaches any new token.
            return [Half(self._loader(self.store, self.solver.start), self.tasks[-1:]), fresh]
        if self.solver.signature != self.tasks[-1].signature:
            return [fresh]
        unended = self.store.extend(self.solver.program[:-1])
        return [Half(self._loader(unended, self.store.free), self.tasks), fresh]

    def _order(self, tasks: Sequence[Case]) -> list[Case]:
        *earlier, newest = usable = [task for task in tasks if fits(task)] or _refuse(tasks[-1])
        if not self.shortcuts.one_case:
            return [newest, *earlier][:MAX_CASES]
        lead = min(usable, key=lambda task: abs(task.number - self.lead))
        return [lead, *(task for task in usable if task is not lead)][:MAX_CASES]

    def _adopt(self, solver: Solver) -> None:
        if self.solver and solver.program == self.solver.program and len(self.tasks) > 1:
            return
        if not self.engine.language.typed:
            # The replaced solver gets its number only now: the new one was found without it.
            replaced = solver.start == self.store.free
            programs = (self._numbered(self.store) if replaced else self.store).programs
            self.store = Store(solver.store.tokens, programs)
        self.solver = evolve(solver, after=self.store)

    def _numbered(self, store: Store) -> Store:
        """The store, with the latest solver among its numbered frozen programs."""
        if self.solver is None or self.engine.language.typed:
            return store
        known = (self.solver.start, store.free) in store.programs
        return store if known else store.number(self.solver.start)

    def _loader(self, store: Store, start: int) -> Loader:
        return Loader(self.engine, self.verifier, store, start, self.prior, domain=self.domain)


def _refuse(task: Case) -> list[Case]:
    raise InputError(
        f"a search must start from a case that fits 64 bits, and {task.number} does not"
    )
