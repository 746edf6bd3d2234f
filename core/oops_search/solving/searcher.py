"""Levin search over several framings at once, each with its share of every phase."""

import math
from collections.abc import Generator, Iterable, Iterator, Sequence
from typing import NamedTuple

from attrs import evolve

from oops_search.examples.model import Examples, Value
from oops_search.export.writer import parameters_for, to_python
from oops_search.learning.learner import Learner
from oops_search.learning.milestones import Milestones
from oops_search.learning.reach import Reach
from oops_search.learning.records import Answer, Record, spell_examples
from oops_search.machine.dictionary import Dictionary
from oops_search.machine.machine import Store
from oops_search.machine.rules import Kinds, Signature
from oops_search.machine.terms import Function, to_function, without_steps
from oops_search.machine.values import kind_of
from oops_search.machine.words import SOLUTION, Definition, called_by
from oops_search.plugins.framings import Draft, Family, Framing
from oops_search.search import targets
from oops_search.search.levin import Workers
from oops_search.search.loader import Guide, Loader
from oops_search.search.settings import TYPED_STARTUP
from oops_search.solving.cases import result_kind
from oops_search.solving.strands import Find, strands_of
from oops_search.solving.vocabulary import Vocabulary

FIRST_BITS = 10
"""A search starts once it can reach programs of this length, as setting it up takes some time."""
CONSTANT_WEIGHT = 3
FRUITFUL = 0.1
"""A round that adds this part to the solutions is followed by another of the same length."""
LEARNING_PHASE = 2**19
"""For each solution, learning takes about as long as a search with this T."""


class Round(NamedTuple):
    """`solved` is the count when it began. The same phase `again` is for the guide alone."""

    phase: float
    solved: int
    again: bool = False
    reach: float = 0.0


class Searcher:
    """Holds the engine for some searches in a typed language, and what they have learned.

    Calls of earlier solutions are written out if the program then has at most `inlined` tokens.
    """

    def __init__(
        self, vocabulary: Vocabulary, workers: Workers, learner: Learner, inlined: int = 40
    ) -> None:
        self.registry = registry = vocabulary.registry
        self.language, self.prior = vocabulary.language, vocabulary.prior
        self.learner = learner
        self.inlined = inlined
        self.dictionary = Dictionary(self.language, learner.experience.definitions)
        self.weights = self.prior.weigh(self.language)
        self.known = Reach(learner.experience, self.language, self.prior.dropped(self.language))
        self.shortcuts = evolve(
            workers.shortcuts, startup=min(workers.shortcuts.startup, TYPED_STARTUP)
        )
        self.workers = workers
        self._begun = workers.cost
        self.reach = 0.0
        """Every program up to this many bits has been tried, unless it is very slow."""
        self.milestones: Milestones | None = None
        self.exact = registry.verifiers["output"]

    def resume(self, command: str, task: object, keeps_finds: bool = False) -> None:
        """Name the run; see `Workers.resume`.

        A caller that `keeps_finds` records what it makes of each. When it resumes, it is spared
        the earlier rounds, and the finds that it has had. Its families must have the same rows.
        """
        engine = self.registry.engine(self.language, [], False)
        self.workers.resume(command, task, [engine], [self.prior])
        if keeps_finds:
            self.workers.checkpoint.replays = False
            with self.workers.paused():
                self.milestones = Milestones(self.learner, self.workers)

    @property
    def resumed(self) -> bool:
        """Whether `rounds` will leave out finds that an earlier run has had."""
        return bool(self.milestones and self.milestones.state)

    def function(self, text: str, arguments: Kinds) -> Function:
        """What a search has written, without its words."""
        tree = self.dictionary.write_out(self.dictionary.parse(text, arguments))
        if self.inlined and SOLUTION in text:
            called = called_by(text, self.dictionary.definitions)
            if sum(len(each.body.split()) for each in called) <= self.inlined:
                flat = self.dictionary.write_out(tree, solutions=True)
                tree = flat if len(str(flat).split()) <= self.inlined else tree
        return to_function(tree, len(arguments))

    def drafts(self, find: Find) -> Iterator[Draft]:
        """A find's whole programs, as far as they use only instructions that the search may."""
        for draft in find.drafts():
            whole = draft.function
            for function in (whole, Function(whole.variables, without_steps(whole.body))):
                if all(map(self._allows, function.instructions())):
                    yield evolve(draft, function=function)
                    break

    def python(self, function: Function, inputs: Sequence[Value]) -> str:
        """The Python of a program, with names that suit inputs like these."""
        return to_python(self.dictionary, function, parameters_for(tuple(map(kind_of, inputs))))

    def rounds(
        self, framings: Iterable[Framing | Family]
    ) -> Iterator[dict[object, Generator[Find, None, None]]]:
        """For each round, each search's finds. A search runs while it is read, until closed.

        A phase is one round. If solutions are recorded meanwhile, the learner learns from them, and
        the phase has further rounds for as long as they keep coming.
        """
        strands = [pair for framing in framings for pair in strands_of(framing, self)]
        total, floor = sum(share for share, _ in strands), max(self.shortcuts.startup, 1)
        learner, milestones = self.learner, self.milestones
        start = Round(0, learner.solved)
        if milestones and milestones.state:
            start = Round(*milestones.state)
            with self.workers.paused(), milestones.recalled():
                guide = learner.guide(self.language, self.prior)
        else:
            guide = learner.guide(self.language, self.prior)
        marked, self.reach = guide, start.reach

        def searches(
            phase: float, part: float, guide: Guide | None
        ) -> dict[object, Generator[Find, None, None]]:
            first = max(FIRST_BITS, guide.first_bits if guide else 0)
            shares = ((share * part / total, strand) for share, strand in strands)
            return {
                (strand, not guide): strand.finds(phase * share, -math.log2(share), guide)
                for share, strand in shares
                if phase * share >= floor << first
            }

        for phase in self.workers.phases(floor << FIRST_BITS) if strands else ():
            if phase < start.phase:
                continue
            _, solved, again, _ = start if phase == start.phase else Round(0, learner.solved)
            while True:
                if milestones:
                    milestones.mark(Round(phase, solved, again, self.reach), guide is not marked)
                    marked = guide
                guided = searches(phase, guide.share, guide) if guide else {}
                rest = 1 - guide.share if guide else 1
                yield guided if again else guided | searches(phase, rest, None)
                self.reach = math.log2(phase / floor)
                if not self._has_news(solved, phase):
                    break
                again, solved = learner.solved >= (1 + FRUITFUL) * solved, learner.solved
                self.workers.task = "learning"
                learner.learn(self.workers.check)
                guide = learner.guide(self.language, self.prior)
                if not (guide and again):
                    break

    def loader(
        self, framing: Framing | Family, guide: Guide | None, constants: Iterable[int] = ()
    ) -> Loader:
        """Matching rows takes the cases in order, whatever the schedule."""
        exact = isinstance(framing, Framing)
        engine = self.registry.engine(self.language, [], exact and not self.shortcuts.one_case)
        own = {str(number): CONSTANT_WEIGHT for number in constants}
        prior = evolve(self.prior, weights={**own, **framing.weights, **self.prior.weights})
        store, verifier = Store.of(self.language), self.exact if exact else targets.VERIFIER
        loader = Loader(engine, verifier, store, store.free, prior, guide, framing.name)
        self.workers.prepare(loader)
        return loader

    def record(
        self, name: str, examples: Examples, answer: Answer, solved: bool, soon: bool = False
    ) -> None:
        """Keep a verified program. See `Learner.record`."""
        pairs = examples.pairs
        signature = Signature(tuple(map(kind_of, pairs[0].inputs)), (result_kind(pairs),))
        program = Definition.of(SOLUTION, answer.program, self.language.key, signature)
        record = Record(
            name.encode(errors="replace").decode(),
            spell_examples(examples),
            examples.offset,
            len(pairs),
            solved,
            program.name,
            "",
            float(answer.bits),
            answer.work,
            answer.lesson,
            self.workers.cost.since(self._begun),
        )
        self.learner.record(record, program, soon)

    def _allows(self, name: str) -> bool:
        return (
            name not in self.known.dropped if name in self.language.named else self.known.has(name)
        )

    def _has_news(self, solved: int, phase: float) -> bool:
        """Whether there is something to learn, and the search is long enough to repay the time."""
        self.learner.commit()
        return self.learner.solved > solved and phase >= LEARNING_PHASE * self.learner.solved
