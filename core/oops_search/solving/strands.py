"""The trees of a framing, and what they find."""

import math
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING

from attrs import evolve, frozen

from oops_search.examples.model import Example
from oops_search.export.sandbox import Sandbox
from oops_search.learning.records import Lesson
from oops_search.machine.language import LITERAL
from oops_search.machine.machine import Case
from oops_search.machine.terms import Function
from oops_search.plugins.framings import Draft, Family, Framing, Match, number_bits, reduced
from oops_search.search import targets
from oops_search.search.loader import Guide
from oops_search.search.pacing import paced
from oops_search.search.targets import Targets
from oops_search.search.tree import Candidate, Tree, fits
from oops_search.solving.cases import MAX_CASES, cases_of, constants_of, grace, stand_in

if TYPE_CHECKING:
    from oops_search.solving.searcher import Searcher

DIRECT = "direct"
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
    lesson: Lesson
    row: int = 0
    partial: bool = False
    """Whether it is only the one that has got furthest through the cases."""


def strands_of(framing: Framing | Family, searcher: "Searcher") -> Iterator[tuple[float, "Strand"]]:
    """The trees that a framing needs, each with its share."""
    if isinstance(framing, Family):
        yield framing.share, Scaled(searcher, framing)
    elif examples := _distinct(framing.examples):
        cases = cases_of(examples)
        # If no example fits the kernel, each program goes to Python, which is a last resort.
        if cases or framing.name == DIRECT:
            yield framing.share, Exact(searcher, framing, examples, cases or [stand_in(examples)])
        # An output beyond 64 bits may fit once its scale and shift are out.
        chosen = cases if len(cases) >= MIN_ROW else examples[:MAX_CASES]
        if framing.scaled and (family := _up_to_scale(framing, chosen)):
            yield family.share, Scaled(searcher, family)


def _up_to_scale(framing: Framing, examples: Sequence[Case | Example]) -> Family | None:
    row = [example.output for example in examples if type(example.output) is int]
    small, inputs = reduced(row), [example.inputs for example in examples]
    if len(small) < MIN_ROW or not all(fits(Case(each)) for each in inputs):
        return None

    def wrap(match: Match) -> Iterator[Draft]:
        fitted = match.fit(row)
        for draft in framing.wrap(fitted.function):
            yield evolve(draft, constants=[*draft.constants, *fitted.constants])

    rows = Targets.of([small])
    return Family(framing.name, framing.scaled, inputs[: len(small)], rows, wrap, framing.weights)


def _distinct(examples: Sequence[Example]) -> list[Example]:
    """The examples without repeats, or none if they are not those of any function."""
    outputs = {example.inputs: example for example in examples}
    agree = all(outputs[example.inputs].output == example.output for example in examples)
    return list(outputs.values()) if agree else []


class Strand:
    """One search, with a tree for the starting prior and one for the latest guide."""

    def __init__(self, searcher: "Searcher") -> None:
        self.searcher = searcher
        self.trees: dict[bool, Tree] = {}

    def plant(self, guide: Guide | None) -> Tree:
        raise NotImplementedError

    def finds(self, phase: float, bits: float, guide: Guide | None) -> Generator[Find, None, None]:
        """`bits` is the length of the way to this search. A tree that is held back pays more."""
        tree = self.trees.get(not guide)
        if tree is None or tree.loader.guide is not guide:
            tree = self.trees[not guide] = self.plant(guide)
        if granted := paced(tree, self.trees.get(True), phase):
            yield from self.search(tree, granted, bits + math.log2(phase / granted))

    def search(self, tree: Tree, phase: float, bits: float) -> Iterator[Find]:
        raise NotImplementedError

    def lesson(self, tree: Tree, candidate: Candidate, numbers: bool = False) -> Lesson:
        return Lesson.of(
            tree.loader, tree.loader.library.spell(candidate.tokens), tree.signature, numbers
        )

    def function(self, lesson: Lesson) -> Function:
        return self.searcher.function(lesson.body, lesson.signature.takes)


class Exact(Strand):
    """The search for a function that gives a framing's outputs as they are."""

    def __init__(
        self, searcher: "Searcher", framing: Framing, examples: Sequence[Example], cases: list[Case]
    ) -> None:
        super().__init__(searcher)
        self.framing = framing
        self.examples = examples
        self.cases = cases
        self.constants = constants_of(examples, [number - LITERAL for number in searcher.weights])
        self.bar = 2

    def plant(self, guide: Guide | None) -> Tree:
        loader = self.searcher.loader(self.framing, guide, self.constants)
        return Tree(loader, self.cases, self.searcher.shortcuts, min(DECISIVE, len(self.cases)))

    def search(self, tree: Tree, phase: float, bits: float) -> Iterator[Find]:
        searcher, count = self.searcher, len(self.cases)
        searcher.workers.task = self.framing.name
        tree.bar = self.bar
        with closing(searcher.workers.phase(tree, phase)) as candidates:
            for candidate in candidates:
                passed = count if candidate.failed is None else candidate.failed
                if passed == count or passed >= self.bar:
                    tree.bar = self.bar = passed + 1
                    lesson = self.lesson(tree, candidate, bool(self.constants))
                    find = self._find(tree, candidate, lesson, bits)
                    if passed == count and self.trees and MAX_CASES <= count < 2 * MAX_CASES:
                        self._learn_from(lesson)
                    yield find

    def _find(self, tree: Tree, candidate: Candidate, lesson: Lesson, bits: float) -> Find:
        bits += sum(number_bits(n) for n in self.constants if LITERAL + n in candidate.tokens)
        return Find(
            self.framing,
            bits - math.log2(candidate.probability),
            (self, lesson.body, not tree.loader.guide),
            lambda: self.framing.wrap(self.function(lesson)),
            lesson,
            partial=candidate.failed is not None,
        )

    def _learn_from(self, lesson: Lesson) -> None:
        """Give the next phase an example that this fails, to spare it all that are like this."""
        self.trees.clear()
        source = self.searcher.python(self.function(lesson), self.examples[0].inputs)
        sandbox = Sandbox(source, self.searcher.workers.check)
        usable = (
            each for each in self.examples[:MAX_LESSONS] if fits(Case(each.inputs, each.output))
        )
        if miss := next((each for each in usable if not sandbox.gives(each)), None):
            self.cases.append(evolve(self.cases[-1], inputs=miss.inputs, output=miss.output))


class Scaled(Strand):
    """The search for a function that gives any row of a family, up to scale and shift."""

    def __init__(self, searcher: "Searcher", family: Family) -> None:
        super().__init__(searcher)
        self.family = family

    def plant(self, guide: Guide | None) -> Tree:
        # Without a limit, likely programs that take exponential time would use most of each phase.
        cases = [
            Case(inputs, grace=grace(i), steps=40 * (i + 8) ** 2)
            for i, inputs in enumerate(self.family.inputs)
        ]
        shortcuts = evolve(self.searcher.shortcuts, one_case=True)
        loader = self.searcher.loader(self.family, guide)
        tree = Tree(loader, cases, shortcuts, len(cases), targets.JOURNAL_ROOM)
        self.family.targets.configure(tree.memory)
        return tree

    def search(self, tree: Tree, phase: float, bits: float) -> Iterator[Find]:
        searcher, rows = self.searcher, self.family.targets
        searcher.workers.task = self.family.name
        with closing(searcher.workers.phase(tree, phase)) as candidates:
            for candidate in candidates:
                length = bits + math.log2(len(rows.wanted) / candidate.probability)
                function = None
                for hit in rows.hits(candidate.journal):
                    if function is None:
                        function = self.function(lesson := self.lesson(tree, candidate))
                    drafts = partial(self.family.wrap, Match(function, hit))
                    key = (self, lesson.body, not tree.loader.guide, hit.row)
                    yield Find(self.family, length, key, drafts, lesson, hit.row)
