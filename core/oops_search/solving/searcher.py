"""Levin search over several framings at once, each with its share of every phase."""

import math
from collections.abc import Generator, Iterable, Iterator, Sequence
from functools import cache

from attrs import evolve

from oops_search.examples.model import Value
from oops_search.export.writer import parameters_for, to_python
from oops_search.machine.machine import Store
from oops_search.machine.terms import Function, without_steps
from oops_search.plugins.framings import Draft, Family, Framing
from oops_search.search import targets
from oops_search.search.engine import Engine
from oops_search.search.levin import Workers, phases
from oops_search.search.loader import Loader
from oops_search.solving.strands import Find, strands_of
from oops_search.solving.vocabulary import Vocabulary

STARTUP = 50
"""t0 for these searches. Many typed programs loop, and each may run for t0 steps or more."""
FIRST_BITS = 10
"""A search starts once it can reach programs of this length, as setting it up takes some time."""
CONSTANT_WEIGHT = 3


class Searcher:
    """Holds the engine for some searches in a typed language."""

    def __init__(self, vocabulary: Vocabulary, workers: Workers) -> None:
        self.registry = registry = vocabulary.registry
        self.language, self.prior = vocabulary.language, vocabulary.prior
        self.weights = self.prior.weigh(self.language)
        self.allowed = {name for name, n in self.language.numbers.items() if self.weights[n]}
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
                if function.instructions() <= self.allowed:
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
        shared = [pair for framing in framings for pair in strands_of(framing, self)]
        total = sum(share for share, _ in shared)
        floor = max(self.shortcuts.startup, 1)
        for phase in phases(floor << FIRST_BITS) if shared else ():
            yield {
                strand: strand.finds(phase * share / total, math.log2(total / share))
                for share, strand in shared
                if phase * share / total >= floor << FIRST_BITS
            }
            self.reach = math.log2(phase / floor)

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
