"""Calls and jumps, for untyped languages.

Only these two parts move the instruction pointer, so an instruction's signature says whether it
can.
"""

from oops_search.machine.parts import STACK_CELLS, Clock, Code, DataStack
from oops_search.machine.state import Cells, State, cells, register, require

MAX_CALLS = 100

STACK_ORIGIN = -STACK_CELLS - 2
"""`ds[i]` has the address `STACK_ORIGIN + i`, so that code on the stack runs upwards too."""


class Calls(State):
    """The call stack. A frame holds the caller's address and base, and the count of results."""

    ds: DataStack
    code: Code
    clock: Clock
    depth: int = register()
    addresses: Cells = cells(MAX_CALLS)
    bases: Cells = cells(MAX_CALLS)
    results: Cells = cells(MAX_CALLS)

    def leave(self) -> None:
        """Return, moving the results down to the base. A negative count leaves `ds` alone."""
        ds, frame = self.ds, self.depth - 1
        count = self.results[frame]
        if count >= 0:
            require(count <= ds.size - ds.base)
            self.clock.charge(count)
            for i in range(count):
                ds.cells[ds.base + i] = ds.cells[ds.size - count + i]
            ds.size = ds.base + count
        self.code.ip = self.addresses[frame]
        ds.base = self.bases[frame]
        self.depth = frame


class Control(State):
    """Sends the machine to any address."""

    calls: Calls

    def jump(self, address: int) -> None:
        self.calls.clock.poll()
        self.calls.code.ip = address

    def call(self, address: int, arguments: int, results: int) -> None:
        """Call the code at `address`. A negative count of arguments keeps the base."""
        calls = self.calls
        ds, frame = calls.ds, calls.depth
        require(arguments <= ds.size)
        calls.addresses[frame] = calls.code.ip
        calls.bases[frame] = ds.base
        calls.results[frame] = results
        calls.depth = frame + 1
        if arguments >= 0:
            ds.base = ds.size - arguments
        self.jump(address)
