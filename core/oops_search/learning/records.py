"""What an experience keeps about each problem."""

import json
from typing import Any, NamedTuple

from oops_search.examples.model import Example, Examples, Value
from oops_search.machine.rules import Signature
from oops_search.machine.words import name_of, parse_type, spell_type
from oops_search.search.bias import NUMBER
from oops_search.search.loader import Loader
from oops_search.search.settings import Cost

CALLS = "calls"
STATED = '{"statement":'


class Lesson(NamedTuple):
    """What a search wrote, which may be only a part of the solution, in the words known now.

    `offers` has what it could have written besides its language and the words: `#` for numbers from
    the examples, and `calls` for earlier solutions. An untyped search leaves no lesson.
    """

    domain: str
    language: str
    body: str = ""
    type: str = "->"
    offers: str = ""

    @staticmethod
    def of(loader: Loader, body: str, signature: Signature, numbers: bool = False) -> "Lesson":
        offers = [NUMBER] * numbers + [CALLS] * loader.library.has_solutions
        kind = spell_type(signature.takes, (), signature.gives)
        return Lesson(loader.domain, loader.engine.language.key, body, kind, " ".join(offers))

    @property
    def signature(self) -> Signature:
        takes, _, gives = parse_type(self.type)
        return Signature(takes, gives)


class Answer(NamedTuple):
    """A verified program without words, its length, the steps that it takes, and its lesson."""

    program: str
    bits: float
    work: int
    lesson: Lesson


class Record(NamedTuple):
    """A problem, and the name of the best program for it.

    The problem is some `examples`, or if there are none the generator of that `name`, which the
    program solves up to `size`. Only what is `solved` is learned from. `work` is the steps that the
    program takes. For a generator, `code` has what else it takes to run the program. A problem that
    a command has `stated` in its own terms has neither.
    """

    name: str
    examples: str
    offset: int
    size: int
    solved: bool
    program: str
    code: str
    bits: float
    work: int
    lesson: Lesson
    cost: Cost

    @property
    def stated(self) -> dict[str, Any] | None:
        """Its `statement` and `answer` as text, and any `data` that its domain keeps."""
        return json.loads(self.code) if self.code.startswith(STATED) else None

    @property
    def is_generated(self) -> bool:
        return not (self.examples or self.code.startswith(STATED))

    @property
    def key(self) -> str:
        problem = stated["statement"] if (stated := self.stated) else self.examples
        return name_of("", self.name, self.lesson.language, str(self.offset), problem, size=16)

    def beats(self, other: "Record") -> bool:
        """A surer or a faster program replaces the old one."""
        if self.solved and other.solved:
            return self.work < other.work
        return (self.solved, self.size) >= (other.solved, other.size)


def spell_examples(examples: Examples) -> str:
    """Text that further examples only add to: terms with commas, or a line for each example."""
    if examples.terms is not None:
        return "".join(f"{'?' if term is None else term},".lower() for term in examples.terms)
    return "".join(f"{json.dumps([*each.inputs, each.output])}\n" for each in examples.pairs)


def is_sequence(text: str) -> bool:
    return text.endswith(",")


def parse_examples(text: str, offset: int) -> list[Example]:
    def value(item: int | list[int]) -> Value:
        return tuple(item) if isinstance(item, list) else item

    if is_sequence(text):
        terms = enumerate(text.split(",")[:-1], offset)
        return [Example((index,), json.loads(term)) for index, term in terms if term != "?"]
    rows = (list(map(value, json.loads(line))) for line in text.splitlines())
    return [Example(tuple(inputs), output) for *inputs, output in rows]
