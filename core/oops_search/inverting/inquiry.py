"""An inquiry: the search, for a command that judges the finds itself."""

import math
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from functools import cached_property

from attrs import evolve, field, frozen

from oops_search.learning.learner import Learner
from oops_search.learning.records import Lesson
from oops_search.machine.dictionary import Dictionary
from oops_search.machine.machine import Case, Store
from oops_search.machine.syntax import Node
from oops_search.machine.values import Kind
from oops_search.machine.words import SOLUTION, Definition
from oops_search.search.levin import Workers
from oops_search.search.library import Library
from oops_search.search.loader import Guide, Loader
from oops_search.search.pacing import paced
from oops_search.search.settings import TYPED_STARTUP, Prior
from oops_search.search.tree import Tree

LAST_BITS = 900
"""A search that gets so far has run out of programs."""


@frozen
class Givens:
    """Values that the task supplies. Each is a token, and together they are one symbol.

    `tokens` has, for each name, its weight and a program that gives its value. The symbol has
    the `weight`, and they share it. They stand in for any earlier solutions.
    """

    kind: Kind
    tokens: Mapping[str, tuple[float, str]]
    weight: float
    takes: tuple[Kind, ...] = ()

    @staticmethod
    def numbered(kind: Kind, weights: Sequence[float], weight: float) -> "Givens":
        """The one with the index i is the handle i."""
        tokens = {f"{SOLUTION}{i}": (each, f"{i} end") for i, each in enumerate(weights)}
        return Givens(kind, tokens, weight)

    @staticmethod
    def index(name: str) -> int:
        return int(name.removeprefix(SOLUTION))

    def added_to(self, library: Library) -> Library:
        key = library.language.key
        effect = self.takes, (), (self.kind,)
        own = (Definition(name, "", *effect, body, key) for name, (_, body) in self.tokens.items())
        definitions = {each.name: each for each in (*library.definitions, *own)}
        offered = {name: w for name, w in library.offered.items() if not name.startswith(SOLUTION)}
        offered |= {name: weight for name, (weight, _) in self.tokens.items() if weight}
        return Library(library.language, definitions.values(), offered, {}, self.weight)


@frozen(slots=False)
class Found:
    """A program that has solved the cases, or written in the `journal`. `bits` is its length."""

    program: str
    bits: float
    journal: tuple[int, ...]
    _tree: Tree = field(repr=False)
    _dictionary: Dictionary = field(repr=False)

    @property
    def lesson(self) -> Lesson:
        return Lesson.of(self._tree.loader, self.program, self._tree.signature)

    @cached_property
    def formula(self) -> Node:
        """Its syntax tree, with the words written out."""
        tree = self._dictionary.parse(self.program, self._tree.signature.takes)
        return self._dictionary.write_out(tree) if self._tree.loader.library.has_words else tree


class Inquiry:
    """The programs of a language that a verifier passes on some cases.

    With a `domain`, what has been learned gets its share of each phase. The caller may change the
    tables of the first case between phases; during one, only to spare itself finds that it would
    reject for the sake of those it has had. Then the answer does not depend on the threads.
    """

    def __init__(
        self,
        learner: Learner,
        workers: Workers,
        language: str,
        verifier: str,
        cases: Sequence[Case],
        *,
        prior: Prior | None = None,
        givens: Givens | None = None,
        domain: str = "",
        journal: int = 0,
    ) -> None:
        registry, prior = learner.experience.registry, prior or Prior()
        spoken = registry.language(language)
        self.workers = workers
        self.startup = startup = min(workers.shortcuts.startup, TYPED_STARTUP)
        shortcuts = evolve(workers.shortcuts, startup=startup, one_case=True)
        store, engine = Store.of(spoken), registry.engine(spoken, [verifier])
        plain = Loader(engine, registry.verifiers[verifier], store, store.free, prior, None, domain)
        learned = learner.guide(spoken, prior, kindred=True) if domain else None
        guides = [*filter(None, [learned]), Guide(Library(spoken), paced=False)]
        self.trees: list[tuple[float, Tree, Dictionary]] = []
        for guide in guides:
            library = givens.added_to(guide.library) if givens else guide.library
            loader = evolve(plain, guide=evolve(guide, library=library))
            workers.prepare(loader)
            share = guide.share if guide is learned or not learned else 1 - learned.share
            tree = Tree(loader, cases, shortcuts, len(cases), journal)
            known = Dictionary(spoken, {each.name: each for each in library.definitions})
            self.trees.append((share, tree, known))

    def phase(self, bits: float) -> Generator[Found, None, None]:
        """The phase that reaches quick programs of this length. Close it to abandon it."""
        phase = max(self.startup, 1) * 2.0**bits
        for share, tree, dictionary in self.trees:
            if granted := paced(tree, self.trees[-1][1], phase * share):
                spell = tree.loader.library.spell
                with closing(self.workers.phase(tree, granted)) as candidates:
                    for each in candidates:
                        length = -math.log2(share * each.probability)
                        yield Found(spell(each.tokens), length, each.journal, tree, dictionary)
