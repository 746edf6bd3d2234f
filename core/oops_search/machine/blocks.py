"""The parts of a typed machine: variables, blocks, learned words, and the answer."""

from typing import ClassVar

from oops_search.machine.control import Calls
from oops_search.machine.floats import as_float
from oops_search.machine.parts import Code, DataStack, Stack
from oops_search.machine.state import Cells, State, register, scratch, shared, table
from oops_search.machine.values import Builder

SCOPE_CELLS = 1024
LAST_WORD = 1 << 32
"""Tokens past the alphabet and up to this are learned words. Numbers come after."""
START, ARITY, BLOCKS, VALUES, KNOWN = ENTRY = range(5)
ENTRY_CELLS = len(ENTRY)
TOLERANCE = 1e-9
"""Floats are equal if they differ by at most this part."""


class Scope(Stack):
    """Arguments and variables. No choice point falls inside a block or a word.

    ... | closure | x y z w | ... | v2 v1 v0 |
                    ^ frame         ^ base     ^ size
    """

    passive: ClassVar[bool] = True
    size: int = register()
    base: int = register()
    frame: int = register()
    cells: Cells = scratch(SCOPE_CELLS)

    def contents(self) -> list[int]:
        return super().contents()[self.base :]


class Words(State):
    """An entry for each learned word: the address of its body, and its counts of operands.

    A word of one integer may have `KNOWN` values, for 0 and up. The entry of a hole has, in place
    of an address, which of the caller's blocks fills it.
    """

    passive: ClassVar[bool] = True
    code: Code
    entries: Cells = table()
    values: Cells = table()

    def get(self, token: int, field: int) -> int:
        return self.entries[(token - self.code.alphabet - 1) * ENTRY_CELLS + field]


class Blocks(State):
    """Finds the blocks that follow an operation. Those of the running one start at `first`."""

    passive: ClassVar[bool] = True
    code: Code
    words: Words
    first: int = shared()
    nesting: Cells = shared(0)
    """For each token, how many blocks it opens; -1 for the one that closes a block."""

    def skip(self, address: int, count: int) -> int:
        """The address after so many blocks."""
        while count:
            token = self.code.fetch(address)
            if token <= self.code.alphabet:
                count += self.nesting[token]
            elif token <= LAST_WORD:
                count += self.words.get(token, BLOCKS)
            address += 1
        return address


class Returned(State):
    """What a typed program returned, and what it should have."""

    arena: Builder
    given: int = scratch()
    expected: int
    known: int
    compound: int = shared()
    real: int = shared()


def answer_is_right(answer: Returned) -> bool:
    """The program returns the expected output, if the case has one."""
    if not answer.known:
        return True
    if answer.real:
        wanted = as_float(answer.expected)
        return abs(as_float(answer.given) - wanted) <= TOLERANCE * (abs(wanted) or 1.0)
    if not answer.compound:
        return answer.given == answer.expected
    given, expected = answer.arena.open(answer.given), answer.arena.open(answer.expected)
    if len(given) != len(expected):
        return False
    for i in range(len(given)):  # noqa: SIM110 (Numba has no generator expressions)
        if given[i] != expected[i]:
            return False
    return True


def answer_is_on_top(answer: Returned, ds: DataStack, calls: Calls) -> bool:
    """The expected output is on top of the stack, outside any call."""
    return calls.depth == 0 and ds.size > 0 and ds.top() == answer.expected
