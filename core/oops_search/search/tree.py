"""The tree of programs for one set of cases, searched a subtree at a time."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from attrs import field, frozen

from oops_search.examples.model import numbers_in
from oops_search.kernel.layout import BLOCKS, SNAPSHOTS, TRAIL_START
from oops_search.kernel.memory import Memory, Words
from oops_search.machine.interpreter import SOLVED
from oops_search.machine.language import Program
from oops_search.machine.machine import MAX_GROWTH, Case
from oops_search.machine.parts import Code, Journal
from oops_search.machine.state import fields_of
from oops_search.machine.values import ARENA_CELLS
from oops_search.search import typed, weighted
from oops_search.search.engine import Compiled, Engine
from oops_search.search.explorer import FOUND, Budget, Cases, Counters, Explorer, Growth
from oops_search.search.loader import Loader
from oops_search.search.settings import Shortcuts

BRIEF_STEPS = 2**22
"""A hundredth of a second, or a few."""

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
    """What came of a spell of work on some subtrees."""

    found: list[Candidate]
    rest: list[Route]
    counts: dict[str, int]


class Finished(NamedTuple):
    phase: float
    candidates: int
    steps: int


def fits(case: Case) -> bool:
    """Whether the kernel can hold a case's inputs and output."""
    cells = [*numbers_in(value for value in (*case.inputs, case.output) if value is not None)]
    return len(cells) <= ARENA_CELLS // 2 and all(abs(cell) < 2**63 for cell in cells)


def image_of(memory: Memory) -> tuple[Words, Words]:
    """Its words and the start of its blocks, without the addresses that tie it to this process."""
    words = memory.words.copy()
    words[[BLOCKS, TRAIL_START, *(place.home for place in memory.tables)]] = 0
    return words, memory.blocks[:, : memory.written].copy()


class Outline(NamedTuple):
    """What a search of subtrees needs besides its kernel and its memory."""

    root: float
    """The probability to start from."""
    free: int
    bar: int
    children: int
    journal: int


class Trunk:
    """As much of a tree as it takes to search its subtrees, on any machine."""

    def __init__(self, engine: Compiled, memory: Memory, outline: Outline) -> None:
        self.engine = engine
        self.memory = memory
        self._root, self.free, self.bar, self._children, self._journal = outline

    @property
    def outline(self) -> Outline:
        return Outline(self._root, self.free, self.bar, self._children, self._journal)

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
            return Slice([], rest, counts)
        tokens = tuple(memory[Code].tokens[self.free : explorer.last + 1].tolist())
        failed = None if explorer.outcome == SOLVED else explorer.passed
        journal = tuple(memory[Journal].entries[: explorer.noted].tolist())
        return Slice([Candidate(here, tokens, explorer.probability, failed, journal)], rest, counts)


class Tree(Trunk):
    """The programs that begin with a loader's code, from its start to the end of its store.

    The first `decisive` cases must be solved within 64 bits. A program that fails is reported too
    if it solves the first `bar` cases, or writes in the journal, which has room for `journal`
    entries.
    """

    engine: Engine

    def __init__(
        self,
        loader: Loader,
        cases: Sequence[Case],
        shortcuts: Shortcuts,
        decisive: int = 1,
        journal: int = 0,
    ) -> None:
        assert loader.engine.take_turns != shortcuts.one_case
        self.loader, self.signature, engine = loader, cases[0].signature, loader.engine
        self.finished: Finished | None = None
        """The latest phase that was searched to its end."""
        self.startup = shortcuts.startup
        memory = engine.memory([loader.load(case) for case in cases])
        if engine.language.typed:
            root = typed.configure(memory, loader, cases[0].signature, shortcuts)
        else:
            root = weighted.configure(memory, loader, shortcuts)
        memory[Budget].startup = shortcuts.startup
        memory[Cases].decisive = decisive
        memory[Explorer].room = MAX_GROWTH
        children = SNAPSHOTS * (len(loader.weights) + len(loader.library.definitions))
        outline = Outline(root, loader.store.free, len(cases), children, journal)
        super().__init__(engine, memory, outline)
        self._own = dict(memory.tables)

    def is_brief(self, phase: float) -> bool:
        """Whether a phase will be over too soon to be worth recording, or sending anywhere."""
        use = self.finished.steps / self.finished.phase if self.finished else 1
        return use * phase < BRIEF_STEPS

    def digest(self, whole: bool = True) -> str:
        """Of all that decides a phase's outcome: `whole`, or less what callers' tables hold."""
        digest = hashlib.sha256(repr((self.engine.essence, self.outline)).encode())
        for array in image_of(self.memory):
            digest.update(array.data)
        for place, table in sorted(self.memory.tables.items(), key=lambda item: item[0].home):
            if whole or table is self._own.get(place):
                digest.update(table.data)
        return digest.hexdigest()
