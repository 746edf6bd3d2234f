"""The parts that every machine has: a clock, a data stack and the code."""

from typing import ClassVar

from oops_search.machine.state import (
    Cells,
    State,
    cells,
    path,
    rarely,
    register,
    require,
    shared,
    table,
)

STACK_CELLS = 200
CODE_CELLS = 10_000
MAX_FROZEN = 1000


class OutOfTime(Exception):
    """The program has used up its steps."""


def out_of_time() -> None:
    raise OutOfTime


class Clock(State):
    """Counts steps. A token costs one, and an instruction charges for any further work."""

    passive: ClassVar[bool] = True
    workspace: ClassVar[bool] = True
    t: int = path()
    limit: int = shared()

    def charge(self, steps: int) -> None:
        """Pay for work before doing it."""
        if steps > self.limit - self.t:
            out_of_time()
        self.t += max(steps, 0)

    def poll(self) -> None:
        """Give way if asked to. Every loop that a program can make comes through here."""
        if self.stopped():
            out_of_time()

    def stopped(self) -> bool:
        """Whether another thread wants the kernel back. Plain Python has signals for that."""
        return False


class Stack(State):
    """A stack whose cells are numbered from 1, at the bottom."""

    size: int
    cells: Cells = cells(STACK_CELLS)

    def push(self, value: int) -> None:
        self.cells[self.size] = value
        self.size += 1

    def pop(self) -> int:
        value = self.cells[self.size - 1]
        self.size -= 1
        return value

    def top(self) -> int:
        return self.cells[self.size - 1]

    def swap(self, i: int, j: int) -> None:
        self[i], self[j] = self[j], self[i]

    def __getitem__(self, i: int) -> int:
        require(i <= self.size)
        return self.cells[i - 1]

    def __setitem__(self, i: int, value: int) -> None:
        require(i <= self.size)
        self.cells[i - 1] = value

    def contents(self) -> list[int]:
        """All the cells, bottom first. Not for compiled code."""
        return [self.cells[i] for i in range(self.size)]


class DataStack(Stack):
    """`ds`, where instructions find their arguments. Those of the current call lie above `base`."""

    size: int = register()
    base: int = register()


class AuxStack(Stack):
    """`Ds`, the auxiliary stack."""


class Code(State):
    """All tokens so far, from address 1, and the numbered frozen programs among them."""

    passive: ClassVar[bool] = True
    alphabet: ClassVar[int] = 0
    """The number of tokens in the language."""
    words: ClassVar[int] = 0
    """How many of the frozen programs come with the language."""

    ip: int = register()
    quoting: int = register()
    frontier: int = path()
    """The last address that may run. Passing it asks the search for one more token."""
    tokens: Cells = shared(CODE_CELLS)
    frozen: int = shared()
    starts: Cells = shared(MAX_FROZEN + 1)
    stops: Cells = shared(MAX_FROZEN + 1)
    bodies: Cells = table()
    """The code of learned words, which lies just below the address 0."""

    def fetch(self, address: int) -> int:
        if rarely(address < 0):
            return self.bodies[len(self.bodies) + address]
        return self.tokens[address]

    def start(self, program: int) -> int:
        """The address of a frozen program."""
        require(1 <= program <= self.frozen)
        return self.starts[program]

    def addresses(self, program: int) -> range:
        return range(self.start(program), self.stops[program])


class Task(State):
    """What is known about the current case."""

    passive: ClassVar[bool] = True
    number: int
    grace: int
    steps: int
    verifier: int = shared()


class Journal(State):
    """What a run has to show, such as its moves. As a rule, a search gives it no room."""

    passive: ClassVar[bool] = True
    length: int = path()
    entries: Cells = table()

    def record(self, entry: int) -> None:
        if self.length < len(self.entries):
            self.entries[self.length] = entry
            self.length += 1

    def contents(self) -> list[int]:
        """All the entries, oldest first. Not for compiled code."""
        return [int(self.entries[i]) for i in range(self.length)]
