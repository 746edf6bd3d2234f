"""The parts of a typed machine: arguments, blocks with their variables, and the answer."""

from typing import ClassVar

from oops_search.examples.limits import MAX_ARGUMENTS
from oops_search.machine.control import Calls
from oops_search.machine.parts import Code, DataStack, Stack
from oops_search.machine.state import Cells, State, cells, register, scratch, shared
from oops_search.machine.values import Builder

SCOPE_CELLS = 64


class Arguments(State):
    passive: ClassVar[bool] = True
    values: Cells = cells(MAX_ARGUMENTS)


class Scope(Stack):
    """The variables of the blocks that are running. No choice point falls inside a block."""

    passive: ClassVar[bool] = True
    size: int = register()
    cells: Cells = scratch(SCOPE_CELLS)


class Blocks(State):
    """Finds the blocks that follow the running instruction."""

    passive: ClassVar[bool] = True
    code: Code
    first: int = shared()
    nesting: Cells = shared(0)
    """For each token, how many blocks it opens; -1 for the one that closes a block."""

    def skip(self, count: int) -> int:
        """The address after the first `count` blocks."""
        address = self.first
        while count:
            token = self.code.tokens[address]
            if token <= self.code.alphabet:
                count += self.nesting[token]
            address += 1
        return address


class Answer(State):
    """What a typed program returned, and what it should have."""

    arena: Builder
    given: int = scratch()
    expected: int
    known: int
    compound: int = shared()


def answer_is_right(answer: Answer) -> bool:
    """The program returns the expected output, if the case has one."""
    if not answer.known:
        return True
    if not answer.compound:
        return answer.given == answer.expected
    given, expected = answer.arena.open(answer.given), answer.arena.open(answer.expected)
    if len(given) != len(expected):
        return False
    for i in range(len(given)):  # noqa: SIM110 (Numba has no generator expressions)
        if given[i] != expected[i]:
            return False
    return True


def answer_is_on_top(answer: Answer, ds: DataStack, calls: Calls) -> bool:
    """The expected output is on top of the stack, outside any call."""
    return calls.depth == 0 and ds.size > 0 and ds.top() == answer.expected
