"""Learned words and earlier solutions: programs that other programs can call by name."""

import hashlib
from base64 import b32encode
from collections.abc import Iterator, Mapping
from functools import lru_cache

from attrs import frozen

from oops_search.machine.instruction import Block, Operation, Token
from oops_search.machine.rules import Kinds, Signature
from oops_search.machine.values import Kind

HOLES = ("?1", "?2")
"""In a word's body, the tokens that run the blocks which follow its call."""
WORD, SOLUTION = "w_", "s_"


@frozen(eq=False)
class Definition(Operation):
    """`body` is a program in the `language` with that key. It finds its values in x, y, z and w."""

    body: str
    language: str

    @staticmethod
    def of(
        prefix: str, body: str, language: str, signature: Signature, blocks: tuple[Block, ...] = ()
    ) -> "Definition":
        """Its name comes from its content, so runs that know nothing of each other agree on it."""
        kind = spell_type(signature.takes, blocks, signature.gives)
        name = name_of(prefix, body, language, kind, size=10 if prefix == SOLUTION else 6)
        return Definition(name, "", signature.takes, blocks, signature.gives, body, language)

    @property
    def is_solution(self) -> bool:
        return self.name.startswith(SOLUTION)

    @property
    def signature(self) -> Signature:
        return Signature(self.takes, self.gives)

    @property
    def type(self) -> str:
        return spell_type(self.takes, self.blocks, self.gives)

    @property
    def holes(self) -> dict[str, Token]:
        pairs = zip(HOLES, self.blocks, strict=False)
        return {name: Operation(name, "", block.takes, (), block.gives) for name, block in pairs}


def name_of(prefix: str, *content: str, size: int) -> str:
    """It ends with a hash of so many letters."""
    digest = hashlib.sha256("\n".join(content).encode()).digest()
    return prefix + b32encode(digest[:10]).decode().lower()[:size]


def called_by(body: str, definitions: Mapping[str, Definition]) -> Iterator[Definition]:
    """All that a program needs, once each, and each after those that it needs itself."""
    seen = set()

    def visit(text: str) -> Iterator[Definition]:
        for name in text.split():
            if name in definitions and name not in seen:
                seen.add(name)
                yield from visit(definitions[name].body)
                yield definitions[name]

    return visit(body)


@lru_cache(maxsize=1024)
def spell_type(takes: Kinds, blocks: tuple[Block, ...], gives: Kinds) -> str:
    """The effect, then those of blocks, with * on compounds: `list* int -> list*; int -> bool`."""

    def names(kinds: Kinds) -> list[str]:
        return [kind.name + "*" * kind.compound for kind in kinds]

    effects = (Block(takes, gives), *blocks)
    return "; ".join(" ".join([*names(e.takes), "->", *names(e.gives)]) for e in effects)


@lru_cache(maxsize=1024)
def parse_type(text: str) -> tuple[Kinds, tuple[Block, ...], Kinds]:
    def kinds(names: str) -> Kinds:
        return tuple(Kind(name.rstrip("*"), name.endswith("*")) for name in names.split())

    own, *blocks = (Block(*map(kinds, effect.split("->"))) for effect in text.split(";"))
    return own.takes, tuple(blocks), own.gives
