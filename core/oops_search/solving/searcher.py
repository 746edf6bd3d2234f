"""Levin search over several framings at once, each with its share of every phase."""

import math
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import cache, cached_property, partial

from attrs import evolve, frozen

from oops_search.examples.model import Example, Value
from oops_search.export.sandbox import Sandbox
from oops_search.export.writer import parameters_for, to_python
from oops_search.machine.language import LITERAL
from oops_search.machine.machine import Case, Store
from oops_search.machine.terms import Function, to_function, without_steps
from oops_search.plugins.framings import Draft, Family, Framing, Match, number_bits, reduced
from oops_search.search import targets
from oops_search.search.engine import Engine
from oops_search.search.levin import Workers, phases
from oops_search.search.loader import Loader
from oops_search.search.targets import Targets
from oops_search.search.tree import Candidate, Tree, fits
from oops_search.solving.cases import MAX_CASES, cases_of, constants_of, grace, stand_in
from oops_search.solving.vocabulary import Vocabulary

DIRECT = "direct"
STARTUP = 50
"""t0 for these searches. Many typed programs loop, and each may run for t0 steps or more."""
FIRST_BITS = 10
"""A search starts once it can reach programs of this length, as setting it up takes some time."""
CONSTANT_WEIGHT = 3
DECISIVE = 3
MAX_LESSONS = 500
"""So many examples are looked through for one that the kernel should try too."""
MIN_ROW = 4
"""Scale and shift can fit any two values, so a shorter row is no evidence."""


@frozen(eq=False)
class Find:
    """What a search has turned up. `bits` is its length, without what wrapping it will add."""

    framing: Framing | Family
    bits: float
    key: object
    """The same for the same find in a later phase."""
    drafts: Callable[[], Iterable[Draft]]
    row: int = 0
    partial: bool = False
    """Whether it is only the one that has got furthest through the cases."""


class Searcher:
    """Holds the engine for some searches in a typed language."""

    def __init__(self, vocabulary: Vocabulary, workers: Workers) -> None:
        self.registry = registry = vocabulary.registry
        self.language, self.prior = vocabulary.language, vocabulary.prior
        self.weights = self.prior.weigh(self.language)
        self.shortcuts = evolve(workers.shortcuts, startup=min(workers.shortcuts.startup, STARTUP))
        self.workers = workers
        self.reach = 0.0
        """Every program up to this many bits has been tried, unless it is very slow."""
        self.exact = registry.verifiers["output"]
        verifiers = registry.verifiers_for(self.language, [])
        self.engine = cache(lambda take_turns: Engine(self.language, verifiers, take_turns))

    def drafts(self, find: Find) -> Iterator[Draft]:
        """A find's whole programs, as far as they use only instructions that the search may."""
        for draft in find.drafts():
            whole = draft.function
            for function in (whole, Function(whole.variables, without_steps(whole.body))):
                if all(
                    self.weights.get(self.language.numbers.get(name, 0))
                    for name in function.instructions()
                ):
                    yield evolve(draft, function=function)
                    break

    def python(self, function: Function, inputs: Sequence[Value]) -> str:
        """The Python of a program, with names that suit inputs like these."""
        return to_python(self.language, function, parameters_for(inputs))

    def rounds(
        self, framings: Iterable[Framing | Family]
    ) -> Iterator[dict[object, Generator[Find, None, None]]]:
        """For each phase, each search's finds. A search runs while it is read, until closed."""
        self.reach = 0.0
        shared = [pair for framing in framings for pair in self._strands(framing)]
        total = sum(share for share, _ in shared)
        floor = max(self.shortcuts.startup, 1)
        for phase in phases(floor << FIRST_BITS) if shared else ():
            due = [
                (share / total, s)
                for share, s in shared
                if phase * share / total >= floor << FIRST_BITS
            ]
            yield {strand: strand.finds(phase * share, -math.log2(share)) for share, strand in due}
            self.reach = math.log2(phase / floor)

    def _strands(self, framing: Framing | Family) -> Iterator[tuple[float, "_Strand"]]:
        if isinstance(framing, Family):
            yield framing.share, _Scaled(self, framing)
            return
        examples = _distinct(framing.examples)
        cases = cases_of(examples)
        # With no example that fits the kernel, every program goes to Python: slow, so a last
        # resort.
        if cases or (examples and framing.name == DIRECT):
            yield framing.share, _Exact(self, framing, examples, cases or [stand_in(examples)])
        if examples and type(examples[0].output) is int and framing.scaled:
            # An output beyond 64 bits may fit once its scale and shift are out.
            chosen = cases if len(cases) >= MIN_ROW else examples[:MAX_CASES]
            row = [case.output for case in chosen if isinstance(case.output, int)]
            inputs = [case.inputs for case in chosen]
            if len(small := reduced(row)) >= MIN_ROW and all(fits(Case(each)) for each in inputs):

                def wrap(match: Match) -> Iterator[Draft]:
                    fitted = match.fit(row)
                    for draft in framing.wrap(fitted.function):
                        yield evolve(draft, constants=[*draft.constants, *fitted.constants])

                rows, share = Targets.of([small]), framing.scaled
                family = Family(
                    framing.name, share, inputs[: len(small)], rows, wrap, framing.weights
                )
                yield share, _Scaled(self, family)

    def loader(self, framing: Framing | Family, constants: Iterable[int] = ()) -> Loader:
        """Matching rows takes the cases in order, whatever the schedule."""
        exact = isinstance(framing, Framing)
        engine = self.engine(exact and not self.shortcuts.one_case)
        own = {str(number): CONSTANT_WEIGHT for number in constants}
        prior = evolve(self.prior, weights={**own, **framing.weights, **self.prior.weights})
        store = Store.of(self.language)
        loader = Loader(engine, self.exact if exact else targets.VERIFIER, store, store.free, prior)
        self.workers.prepare(loader)
        return loader


def _distinct(examples: Sequence[Example]) -> list[Example]:
    """The examples without repeats, or none if they are not those of any function."""
    outputs = {example.inputs: example for example in examples}
    agree = all(outputs[example.inputs].output == example.output for example in examples)
    return list(outputs.values()) if agree else []


class _Exact:
    def __init__(
        self, searcher: Searcher, framing: Framing, examples: Sequence[Example], cases: list[Case]
    ) -> None:
        self.searcher = searcher
        self.framing = framing
        self.examples = examples
        self.cases = cases
        self.constants = constants_of(examples, [number - LITERAL for number in searcher.weights])
        self.tree: Tree | None = None
        self.bar = 2

    def finds(self, phase: float, bits: float) -> Generator[Find, None, None]:
        searcher, count = self.searcher, len(self.cases)
        searcher.workers.task = self.framing.name
        if self.tree is None:
            loader = searcher.loader(self.framing, self.constants)
            self.tree = Tree(loader, self.cases, searcher.shortcuts, min(DECISIVE, count))
        tree = self.tree
        tree.bar = self.bar
        with closing(searcher.workers.phase(tree, phase)) as candidates:
            for candidate in candidates:
                passed = count if candidate.failed is None else candidate.failed
                if passed == count or passed >= self.bar:
                    tree.bar = self.bar = passed + 1
                    find = self._find(candidate, bits)
                    if passed == count and self.tree and MAX_CASES <= count < 2 * MAX_CASES:
                        self._learn_from(candidate)
                    yield find

    def _function(self, candidate: Candidate) -> Function:
        return to_function(self.searcher.language, candidate.tokens, len(self.cases[0].inputs))

    def _find(self, candidate: Candidate, bits: float) -> Find:
        bits += sum(number_bits(n) for n in self.constants if LITERAL + n in candidate.tokens)
        return Find(
            self.framing,
            bits - math.log2(candidate.probability),
            (self, candidate.tokens),
            lambda: self.framing.wrap(self._function(candidate)),
            partial=candidate.failed is not None,
        )

    def _learn_from(self, candidate: Candidate) -> None:
        """Give the next phase an example that this fails, to spare it all that are like this."""
        self.tree = None
        source = self.searcher.python(self._function(candidate), self.examples[0].inputs)
        sandbox = Sandbox(source, self.searcher.workers.check)
        usable = (
            each for each in self.examples[:MAX_LESSONS] if fits(Case(each.inputs, each.output))
        )
        if miss := next((each for each in usable if not sandbox.gives(each)), None):
            self.cases.append(evolve(self.cases[-1], inputs=miss.inputs, output=miss.output))


class _Scaled:
    def __init__(self, searcher: Searcher, family: Family) -> None:
        self.searcher = searcher
        self.family = family

    @cached_property
    def tree(self) -> Tree:
        # Without a limit, likely programs that take exponential time would use most of each phase.
        cases = [
            Case(inputs, grace=grace(i), steps=40 * (i + 8) ** 2)
            for i, inputs in enumerate(self.family.inputs)
        ]
        shortcuts = evolve(self.searcher.shortcuts, one_case=True)
        loader = self.searcher.loader(self.family)
        tree = Tree(loader, cases, shortcuts, len(cases), targets.JOURNAL_ROOM)
        self.family.targets.configure(tree.memory)
        return tree

    def finds(self, phase: float, bits: float) -> Generator[Find, None, None]:
        searcher, tree, rows = self.searcher, self.tree, self.family.targets
        searcher.workers.task = self.family.name
        with closing(searcher.workers.phase(tree, phase)) as candidates:
            for candidate in candidates:
                function = to_function(
                    searcher.language, candidate.tokens, len(self.family.inputs[0])
                )
                length = bits + math.log2(len(rows.wanted) / candidate.probability)
                for hit in rows.hits(candidate.journal):
                    drafts = partial(self.family.wrap, Match(function, hit))
                    yield Find(
                        self.family, length, (self, candidate.tokens, hit.row), drafts, hit.row
                    )


_Strand = _Exact | _Scaled
