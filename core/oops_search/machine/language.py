"""Languages: instruction sets in a stated order, which gives each token its number."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from attrs import frozen

from oops_search.errors import InputError, unknown
from oops_search.machine.closures import Recursion
from oops_search.machine.instruction import Instruction, InstructionSet, Token, Word
from oops_search.machine.parts import DataStack
from oops_search.machine.values import INT

Program = tuple[int, ...]
"""Token numbers, from 1. In a typed language, `LITERAL + n` stands for the integer n."""

LITERAL = 1 << 62
MIN_LITERAL = -(10**18)
MAX_DIGITS = 4250
MAX_PROGRAM = 2000
ARGUMENT_NAMES = "xyzw"


@frozen(eq=False)
class Variable(Token):
    """Pushes an argument of the program, or a variable of the enclosing blocks."""

    index: int
    local: bool


CLOSE = Token(";", "Close a block.", weight=50)
END = Token("end", "End the program, with its result alone on the stack.", weight=50)
SYNTAX = (
    END,
    CLOSE,
    *(
        Variable(name, f"The {nth} argument.", i, False, weight=24)
        for i, (name, nth) in enumerate(
            zip(ARGUMENT_NAMES, ("first", "second", "third", "fourth"), strict=True)
        )
    ),
    *(
        Variable(f"v{i}", f"The block variable bound {i} before the latest.", i, True, weight=28)
        for i in range(10)
    ),
)
"""The tokens that every typed language starts with."""


class Language:
    """The tokens of some instruction sets. Nothing but the sets and their order decides it."""

    def __init__(self, name: str, sets: Sequence[InstructionSet]) -> None:
        self.name = name
        self.sets = tuple(sets)
        self.typed = any(s.typed for s in sets)
        self.constants = {n: weight for s in sets for n, weight in s.constants.items()}
        owners = dict.fromkeys((token.name for token in SYNTAX if self.typed), "the typed syntax")
        tokens: list[Token] = list(SYNTAX) if self.typed else []
        for s in sets:
            for token in s.tokens:
                if token.name in owners:
                    raise InputError(
                        f"the token {token.name!r} is in both {owners[token.name]} and {s.name!r}"
                    )
                self._check_fit(token, s)
                owners[token.name] = repr(s.name)
                tokens.append(token)
        if not tokens:
            raise InputError(f"the language {name!r} has no tokens")
        self.tokens: Mapping[int, Token] = dict(enumerate(tokens, 1))
        self.numbers = {token.name: number for number, token in self.tokens.items()}
        self.words = [token for token in tokens if isinstance(token, Word)]

    @cached_property
    def named(self) -> Mapping[str, Token]:
        return {token.name: token for token in self.tokens.values()}

    @cached_property
    def key(self) -> str:
        """The names of its sets, which is all that makes it this language."""
        return "+".join(each.name for each in self.sets)

    def _check_fit(self, token: Token, owner: InstructionSet) -> None:
        if isinstance(token, Instruction):
            recurs = Recursion in token.parts
            untyped = (DataStack in token.parts and not recurs) or token.performs or token.immediate
            typed = bool(recurs or token.blocks or {*token.takes, *token.gives} - {INT})
        else:
            untyped, typed = True, False
        if untyped if self.typed else typed:
            needs = "an untyped" if self.typed else "a typed"
            raise InputError(
                f"the token {token.name!r} of {owner.name!r} needs {needs} language, "
                f"which {self.name!r} is not"
            )

    def number(self, name: str) -> int:
        if name in self.numbers:
            return self.numbers[name]
        if self.typed and re.fullmatch(r"-?[0-9]+", name):
            if len(name) > MAX_DIGITS or int(name) < MIN_LITERAL:
                raise InputError(
                    f"a number in a program must be -10^18 or more, of at most {MAX_DIGITS} digits"
                )
            return LITERAL + int(name)
        raise unknown(f"{self.name} token", name, self.numbers)

    def parse(self, text: str) -> Program:
        names = text.split()
        if len(names) > MAX_PROGRAM:
            raise InputError(f"a program can have {MAX_PROGRAM} tokens; this has {len(names)}")
        return tuple(map(self.number, names))

    def spell(self, program: Iterable[int]) -> str:
        tokens = self.tokens
        return " ".join(tokens[n].name if n in tokens else str(n - LITERAL) for n in program)
