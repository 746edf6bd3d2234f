"""The tree of programs for one set of cases, searched a subtree at a time."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from attrs import field, fields, frozen

from oops_search.kernel.layout import SNAPSHOTS
from oops_search.kernel.memory import Memory
from oops_search.machine.bias import Bias
from oops_search.machine.language import Program
from oops_search.machine.machine import MAX_GROWTH, Case, Machine, Store
from oops_search.machine.parts import Code
from oops_search.machine.verifier import Verifier
from oops_search.search import typed, weighted
from oops_search.search.engine import Engine
from oops_search.search.explorer import FOUND, Budget, Cases, Counters, Explorer, Growth
from oops_search.search.grammar import Grammar
from oops_search.search.settings import Effort, Prior, Shortcuts

Route = tuple[int, ...]
"""A prefix, by each token's rank among its siblings. Routes sort in the order of the search.

A route also names a subtree: the prefix, its later siblings, and all that grows from them.
"""


@frozen(order=True)
class Candidate:
    """New tokens that solve every case in the kernel."""

    route: Route
    tokens: Program = field(order=False)
    probability: float = field(order=False)


@frozen
class Slice:
    """What came of a spell of work on a subtree."""

    found: Candidate | None
    rest: list[Route]
    counts: dict[str, int]


class Tree:
    """The programs that begin with the code from `start` to the end of the `store`.

    The first `decisive` cases must be solved within 64 bits.
    """

    def __init__(
        self,
        engine: Engine,
        verifier: Verifier,
        cases: Sequence[Case],
        store: Store,
        start: int,
        prior: Prior,
        shortcuts: Shortcuts,
        decisive: int = 1,
    ) -> None:
        assert engine.take_turns != shortcuts.one_case
        self.engine = engine
        self.free = store.free
        self.startup = shortcuts.startup
        language = engine.language
        weights = prior.weigh(language)
        machines = [Machine(engine.blueprint, verifier, store, start, case) for case in cases]
        self._root = 1.0
        if language.typed:
            memory = engine.memory(machines)
            signature = cases[0].signature
            grammar = _grammar(
                language, signature, tuple(weights.items()), prior.length_penalty, shortcuts.lookahead
            )
            state = grammar.start(signature.gives if start < store.free else ())
            self._root = grammar.best[state]
            typed.configure(memory, grammar, state, store.free - 1)
        else:
            for machine in machines:
                machine[Bias].begin([int(weight) for weight in weights.values()])
            memory = engine.memory(machines)
            weighted.configure(memory, language, verifier, store, prior, shortcuts)
        memory[Budget].startup = shortcuts.startup
        memory[Cases].decisive = decisive
        memory[Explorer].room = MAX_GROWTH
        self._template = memory
        self._children = SNAPSHOTS * len(weights)

    def workspace(self) -> Memory:
        """Memory for one thread."""
        memory = self._template.copy()
        memory[Growth].choices = np.empty(self._children, np.int64)
        memory[Growth].chances = np.empty(self._children)
        return memory

    def explore(self, memory: Memory, phase: float, route: Route, quota: int) -> Slice:
        """Search a subtree until it is exhausted, a candidate turns up or `quota` steps are spent."""
        explorer, counters = memory[Explorer], memory[Counters]
        memory[Budget].phase = phase
        explorer.probability, explorer.quota = self._root, quota
        explorer.route, explorer.routed = route, len(route)
        reason = self.engine.explore(memory)
        counts = {name: getattr(counters, name) for name in _COUNTERS}
        for name in _COUNTERS:
            setattr(counters, name, 0)
        depths = slice(explorer.depth + 1)
        cursors, stops = explorer.cursors[depths].tolist(), explorer.stops[depths].tolist()
        here: Route = ()
        rest = []
        for start, cursor, stop in zip(stops, cursors[1:], stops[1:], strict=False):
            if cursor < stop:
                rest.append((*here, cursor - start))
            here = (*here, cursor - start - 1)
        if reason != FOUND:
            return Slice(None, rest, counts)
        tokens = tuple(memory[Code].tokens[self.free : explorer.last + 1].tolist())
        return Slice(Candidate(here, tokens, explorer.probability), rest, counts)


_COUNTERS = [counter.name for counter in fields(Effort)]


@lru_cache(maxsize=16)
def _grammar(language, signature, weights, penalty, lookahead) -> Grammar:
    return Grammar(language, signature, dict(weights), penalty, lookahead)
