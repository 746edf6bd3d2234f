"""Defines the pieces that recur as words, and rewrites programs with them."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache

from attrs import asdict, define, evolve, frozen

from oops_search.learning.experience import Experience
from oops_search.learning.pieces import Analyst, Piece, Spot, best_pieces
from oops_search.learning.reach import Reach
from oops_search.learning.records import Lesson
from oops_search.machine.instruction import Instruction
from oops_search.machine.language import SYNTAX
from oops_search.machine.rules import Signature
from oops_search.machine.syntax import Node, operand_names
from oops_search.machine.words import HOLES, WORD, Definition

MAX_WORDS = 60
"""For one language, in whose grammars each is a symbol."""
SAMPLE = 2000
"""Pieces are looked for in so many lessons, evenly spread."""
CANDIDATES = 16
LEAST_GAIN = 1 / 400
"""A word must save this part of all the tokens."""


@frozen(kw_only=True)
class Compression:
    """The tokens of the lessons and the words, before and after, and what changed."""

    before: int
    after: int
    words: tuple[str, ...]
    rewritten: int

    def as_dict(self) -> dict[str, object]:
        return asdict(self)


@define(eq=False)
class _Text:
    """A lesson, or the body of a word."""

    source: Lesson | Definition
    original: Node
    tree: Node
    names: set[str]


def compress(experience: Experience, poll: Callable[[], None] = lambda: None) -> Compression:
    """`poll` is called often, and may raise an exception, which leaves the experience as it was."""
    before, known = experience.tokens().total(), dict(experience.definitions)
    try:
        words, lessons = _Compressor(experience, poll).run()
    except BaseException:
        for name in experience.definitions.keys() - known.keys():
            del experience.definitions[name]
        raise
    if words or lessons:
        experience.rewrite(words, lessons)
    new = tuple(word.name for word in words if word.name not in known)
    after = experience.tokens().total()
    return Compression(before=before, after=after, words=new, rewritten=len(lessons))


class _Compressor:
    def __init__(self, experience: Experience, poll: Callable[[], None]) -> None:
        self.experience = experience
        self.poll = poll
        self.reach = cache(lambda key: Reach(experience, experience.language(key)))
        self.is_pure = cache(self._is_pure)
        self.analyst = Analyst(self.is_pure)
        self.lessons = list(self._texts(experience.lessons()))
        self.words = list(self._texts(experience.words))
        self.languages = {text.source.language for text in (*self.words, *self.lessons)}
        self.invented: set[str] = set()

    def run(self) -> tuple[list[Definition], dict[Lesson, Lesson]]:
        """The words that are new or reworded, and the new form of each lesson that has one."""
        for word in self.experience.words:
            self._apply(self._rewritten(word, self.lessons))
        stride = len(self.lessons) // SAMPLE + 1
        sample, rest = self.lessons[::stride], [t for i, t in enumerate(self.lessons) if i % stride]
        while self._invent(sample, rest):
            pass
        words, lessons = [], {}
        for text in (*self.words, *self.lessons):
            source = text.source
            if text.tree != text.original:
                self._verify(text)
            if isinstance(source, Lesson):
                if text.tree != text.original:
                    lessons[source] = source._replace(body=str(text.tree))
            elif text.tree != text.original or source.name in self.invented:
                words.append(evolve(source, body=str(text.tree)))
        return words, lessons

    def _invent(self, sample: list[_Text], rest: list[_Text]) -> bool:
        """Define the best few pieces, as far as they do not get in each other's way."""
        texts, count = [*sample, *self.words], len(self.words)
        least = max(1, int(LEAST_GAIN * sum(self._size(text.tree) for text in texts)))
        trees = [text.tree for text in texts]
        for piece in best_pieces(trees, self.analyst, least, CANDIDATES):
            word = self._word(piece, texts)
            if word is None or self._count_in(word.language) >= MAX_WORDS:
                continue
            self.experience.definitions[word.name] = word
            changes = self._rewritten(word, [*sample, *self.words])
            saved = sum(self._size(text.tree) - self._size(tree) for text, tree in changes.items())
            if saved - len(word.body.split()) >= max(least, 0.8 * piece.gain):
                self._apply(changes | self._rewritten(word, rest))
                self.words += self._texts([word])
                self.invented.add(word.name)
            else:
                del self.experience.definitions[word.name]
        return len(self.words) > count

    def _count_in(self, language: str) -> int:
        return sum(self.reach(language).has(word.name) for word in self.experience.words)

    def _word(self, piece: Piece, texts: Iterable[_Text]) -> Definition | None:
        """It belongs to the language of the first program that it would shorten."""
        names = self._needed(str(piece.body))
        key = next((text.source.language for text in texts if names <= text.names), None)
        if key is None:
            return None
        plain = str(self.experience.dictionary(key).write_out(piece.body))
        word = Definition.of(
            WORD, plain, key, Signature(piece.takes, piece.body.gives), piece.blocks
        )
        return (
            None if word.name in self.experience.definitions else evolve(word, body=str(piece.body))
        )

    def _rewritten(self, word: Definition, texts: Iterable[_Text]) -> dict[_Text, Node]:
        self.poll()
        body, names = self.experience.dictionary(word.language).tree(word), self._needed(word.body)
        operands = operand_names(word)
        binds = (*[None] * len(word.takes), *(block.takes for block in word.blocks))

        def matches(pattern: Node, node: Node, spot: Spot, found: dict[str, Node]) -> bool:
            if pattern.gives != node.gives:
                return False
            if pattern.name in operands:
                given = node if pattern.name in HOLES else self.analyst.as_value(node, spot)
                return given is not None and found.setdefault(pattern.name, given) == given
            inner = zip(pattern.operands, node.operands, pattern.binds, strict=True)
            return (pattern.name, pattern.binds) == (node.name, node.binds) and all(
                matches(p, n, spot.within(bound), found) for p, n, bound in inner
            )

        def rewrite(node: Node) -> Node:
            found: dict[str, Node] = {}
            if node.name == body.name and matches(body, node, Spot(None), found):
                node = Node(word.name, node.gives, tuple(map(found.__getitem__, operands)), binds)
            inner = tuple(map(rewrite, node.operands))
            return node if inner == node.operands else node._replace(operands=inner)

        usable = (
            t for t in texts if names <= t.names and self.reach(t.source.language).has(word.name)
        )
        trees = ((text, rewrite(text.tree)) for text in usable)
        return {text: tree for text, tree in trees if self._size(tree) < self._size(text.tree)}

    def _verify(self, text: _Text) -> None:
        """Written out, it must be token for token the program that was run on the examples."""
        dictionary = self.experience.dictionary(text.source.language)
        if str(dictionary.write_out(text.tree)) != str(dictionary.write_out(text.original)):
            raise RuntimeError(f"rewriting has changed the program {text.original}")

    def _apply(self, changes: dict[_Text, Node]) -> None:
        for text, tree in changes.items():
            text.tree, text.names = tree, set(tree.names())

    def _texts(self, sources: Iterable[Lesson | Definition]) -> Iterator[_Text]:
        for source in sources:
            if self.reach(source.language).has_trees:
                dictionary = self.experience.dictionary(source.language)
                if isinstance(source, Lesson):
                    tree = dictionary.parse(source.body, source.signature.takes)
                else:
                    tree = dictionary.tree(source)
                yield _Text(source, tree, tree, set(source.body.split()))

    def _size(self, tree: Node) -> int:
        return self.analyst.facts(tree).size

    def _needed(self, body: str) -> set[str]:
        """The names that a program must have, if a word with this body is to shorten it."""
        return set(body.split()) - {*HOLES, *(token.name for token in SYNTAX)}

    def _is_pure(self, name: str) -> bool:
        """In all the languages that have a token of this name."""
        if called := self.experience.definitions.get(name):
            return all(self.is_pure(each) for each in called.body.split() if each not in HOLES)
        tokens = (self.experience.language(key).named.get(name) for key in self.languages)
        return name not in HOLES and all(t.pure for t in tokens if isinstance(t, Instruction))
