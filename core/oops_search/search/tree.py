"""The tree of programs for one set of cases, searched a subtree at a time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from attrs import field, frozen

from oops_search.examples.model import numbers_in
from oops_search.kernel.layout import SNAPSHOTS
from oops_search.kernel.memory import Memory
from oops_search.machine.interpreter import SOLVED
from oops_search.machine.language import Program
from oops_search.machine.machine import MAX_GROWTH, Case
from oops_search.machine.parts import Code, Journal
from oops_search.machine.state import fields_of
from oops_search.machine.values import ARENA_CELLS
from oops_search.search import typed, weighted
from oops_search.search.explorer import FOUND, Budget, Cases, Counters, Explorer, Growth
from oops_search.search.loader import Loader
from oops_search.search.settings import Shortcuts

Route = tuple[int, ...]
"""A prefix, by each token's rank among its siblings. Routes sort in the order of the search.

A route also names a subtree: the prefix, its later siblings, and all that grows from them.
"""


@frozen(order=True)
class Candidate:
    """New tokens that solve every case in the kernel, or are notable for all that they fail."""

    route: Route
    tokens: Program = field(order=False)
    probability: float = field(order=False)
    failed: int | None = field(order=False)
    """The case that it fails, if any."""
    journal: tuple[int, ...] = field(order=False)


@frozen
class Slice:
    """What came of a spell of work on a subtree."""

    found: Candidate | None
    rest: list[Route]
    counts: dict[str, int]


class Finished(NamedTuple):
    phase: float
    candidates: int


def fits(case: Case) -> bool:
    """Whether the kernel can hold a case's inputs and output."""
    cells = [*numbers_in(value for value in (*case.inputs, case.output) if value is not None)]
    return len(cells) <= ARENA_CELLS // 2 and all(abs(cell) < 2**63 for cell in cells)


class Tree:
    """The programs that begin with a loader's code, from its start to the end of its store.

    The first `decisive` cases must be solved within 64 bits. A program that fails is reported too
    if it solves the first `bar` cases, or writes in the journal, which has room for `journal`
    entries.
    """

    def __init__(
        self,
        loader: Loader,
        cases: Sequence[Case],
        shortcuts: Shortcuts,
        decisive: int = 1,
        journal: int = 0,
    ) -> None:
        assert loader.engine.take_turns != shortcuts.one_case
        self.loader, self.engine, self.signature = loader, loader.engine, cases[0].signature
        self.finished: Finished | None = None
        """The latest phase that was searched to its end."""
        self.free = loader.store.free
        self.startup = shortcuts.startup
        self.bar = len(cases)
        self._journal = journal
        memory = self.engine.memory([loader.load(case) for case in cases])
        if self.engine.language.typed:
            self._root = typed.configure(memory, loader, cases[0].signature, shortcuts)
        else:
            self._root = weighted.configure(memory, loader, shortcuts)
        memory[Budget].startup = shortcuts.startup
        memory[Cases].decisive = decisive
        memory[Explorer].room = MAX_GROWTH
        self.memory = memory
        self._children = SNAPSHOTS * (len(loader.weights) + len(loader.library.definitions))

    def workspace(self) -> Memory:
        """Memory for one thread."""
        memory = self.memory.copy()
        memory[Growth].choices = np.empty(self._children, np.int64)
        memory[Growth].chances = np.empty(self._children)
        memory[Journal].entries = np.empty(self._journal, np.int64)
        return memory

    def explore(self, memory: Memory, phase: float, route: Route, quota: int) -> Slice:
        """Search a subtree to its end, to a candidate, or for `quota` steps."""
        explorer, counters = memory[Explorer], memory[Counters]
        memory[Budget].phase, memory[Cases].bar = phase, self.bar
        explorer.probability, explorer.quota = self._root, quota
        explorer.route, explorer.routed = route, len(route)
        reason = self.engine.explore(memory)
        counts = {name: getattr(counters, name) for name in fields_of(Counters)}
        for name in fields_of(Counters):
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
        failed = None if explorer.outcome == SOLVED else explorer.passed
        journal = tuple(memory[Journal].entries[: explorer.noted].tolist())
        return Slice(Candidate(here, tokens, explorer.probability, failed, journal), rest, counts)
