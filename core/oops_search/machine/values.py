"""Value types, and the arena where compound values live."""

from collections.abc import Sequence
from typing import Annotated, ClassVar, get_args

from attrs import frozen

from oops_search.machine.parts import Clock, out_of_time
from oops_search.machine.state import Cells, State, overflow, register, scratch

EXACT_BITS = 14_000
"""Plain integers are exact up to this size, about 4,200 digits, and undecided past it."""
ARENA_CELLS = 1 << 13
EXACT_ARENA_CELLS = 1 << 22
LENGTH_BITS = 24
"""On a stack, a compound value is a handle: its start, then this many bits of length."""


@frozen(cache_hash=True)
class Kind:
    """A value type. A compound value is an immutable run of integers; any other is one integer."""

    name: str
    compound: bool = False


INT = Kind("int")
BOOL = Kind("bool")
FLOAT = Kind("float")
LIST = Kind("list", compound=True)
BOOLS = Kind("bools", compound=True)

List = Annotated[Sequence[int], LIST]
"""A list of integers: a tuple in plain Python and a read-only view in the kernel."""

Bools = Annotated[Sequence[int], BOOLS]
"""A list of booleans, held as 0 and 1."""

Value = float | Sequence[int]
_SCALARS: dict[object, Kind] = {bool: BOOL, int: INT, float: FLOAT}


def bounded(value: int) -> int:
    """Keep exact integers small enough for a step to be quick. The kernel needs no such check."""
    if value.bit_length() > EXACT_BITS:
        overflow()
    return value


def expect_power(x: int, y: int) -> None:
    """Give up now if a result as large as x ** y would take long. The kernel need not."""
    if (abs(x).bit_length() - 1) * max(y, 0) > 16 * EXACT_BITS:
        overflow()


def kind_named_by(annotation: object) -> Kind | None:
    if annotation in (int, bool, float):
        return _SCALARS[annotation]
    return next((extra for extra in get_args(annotation) if isinstance(extra, Kind)), None)


def kind_of(value: Value) -> Kind:
    if isinstance(value, int):
        return BOOL if isinstance(value, bool) else INT
    return FLOAT if isinstance(value, float) else LIST


class Builder(State):
    """Builds a list at the top of the arena, at a step for each item.

    Finished lists never change, so backtracking only has to cut the arena back.
    """

    passive: ClassVar[bool] = True
    workspace: ClassVar[bool] = True
    clock: Clock
    start: int = register()
    top: int = register()
    cells: Cells = scratch(ARENA_CELLS)

    def append(self, item: int) -> None:
        self.clock.charge(1)
        if self.top == len(self.cells):
            overflow()
        self.cells[self.top] = item
        self.top += 1

    def expect(self, count: int) -> None:
        """Give up now if there is not the time or the room for so many more items."""
        if count > self.clock.limit - self.clock.t:
            out_of_time()
        if count > len(self.cells) - self.top:
            overflow()

    def extend(self, items: Sequence[int]) -> None:
        for item in items:
            self.append(item)

    def insert(self, index: int, item: int) -> None:
        """Put `item` before the one at `index`, at a step for each that has to move."""
        self.append(item)
        i, floor = self.top - 1, self.start + max(index, 0)
        self.clock.charge(i - floor)
        while i > floor:
            self.cells[i], self.cells[i - 1] = self.cells[i - 1], item
            i -= 1

    def items(self) -> List:
        """The list so far."""
        return self.span(self.start, self.top - self.start)

    def done(self) -> List:
        """Finish the list."""
        items = self.items()
        self.start = self.top
        return items

    def keep(self, items: Sequence[int]) -> int:
        """The handle of `items`, which are copied unless they already lie in the arena."""
        start = self.locate(items)
        if start < 0:
            start = self.top
            self.reserve(items)
        self.start = self.top
        return start << LENGTH_BITS | len(items)

    def reserve(self, items: Sequence[int]) -> None:
        # Free of charge: a copy is made in one form of the machine and not in the other.
        if len(items) > len(self.cells) - self.top:
            overflow()
        for item in items:
            self.cells[self.top] = item
            self.top += 1

    def open(self, handle: int) -> List:
        return self.span(handle >> LENGTH_BITS, handle & ((1 << LENGTH_BITS) - 1))

    def span(self, start: int, length: int) -> List:
        """A run of cells as a list. The kernel has its own form of this."""
        return tuple(map(self.cells.written.__getitem__, range(start, start + length)))

    def locate(self, items: Sequence[int]) -> int:
        """Where `items` start in the arena, or -1. The kernel has its own form of this."""
        return -1
