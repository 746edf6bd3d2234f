"""The fetch-and-perform loop."""

from collections.abc import Callable, Mapping
from typing import ClassVar

from oops_search.machine.control import STACK_ORIGIN
from oops_search.machine.parts import Clock, Code, DataStack, OutOfTime, Task
from oops_search.machine.state import Illegal, State, outlined, rarely

RUNNING, HALTED, UNDECIDED, TIMED_OUT, WRONG, WANTS_TOKEN, SOLVED = range(7)

FAULTS = (Illegal, ArithmeticError, AssertionError, LookupError, MemoryError, ValueError)
"""What halts a plain program. In the kernel, any exception does."""


class Interpreter(State):
    """Runs one case. `machine.dispatch` adds `step` and the parts that the instructions name."""

    code: Code
    ds: DataStack
    clock: Clock
    task: Task
    typed: ClassVar[bool] = False
    close: ClassVar[int] = 0
    """The token that closes a block."""
    handlers: ClassVar[Mapping[int, Callable[["Interpreter"], int]]] = {}

    def step(self, token: int) -> int:
        """Quote a token or perform it."""
        raise NotImplementedError

    def otherwise(self, token: int) -> int:
        """Perform a token that has no handler."""
        raise NotImplementedError

    def switch(self, token: int) -> int:
        """Run a token's handler. The kernel has its own form of this."""
        handler = self.handlers.get(token)
        return handler(self) if handler else self.otherwise(token)

    def tick(self) -> int:
        """Fetch one token and perform it."""
        code, clock = self.code, self.clock
        if rarely(clock.t > clock.limit):
            return TIMED_OUT
        ip = code.ip
        if rarely(ip > code.frontier):
            return WANTS_TOKEN if ip == code.frontier + 1 else HALTED
        token = code.tokens[ip] if ip > 0 or self.typed else self.ds[ip - STACK_ORIGIN]
        code.ip = ip + 1
        clock.t += 1
        return self.step(token)

    def run(self) -> int:
        """Go on until something happens."""
        while True:
            outcome = self.attempt()
            if outcome != RUNNING:
                return outcome

    def attempt(self) -> int:
        """`tick`, with exceptions turned into outcomes. The kernel has its own form of this."""
        try:
            return self.tick()
        except OutOfTime:
            return TIMED_OUT
        except (OverflowError, RecursionError):
            return UNDECIDED
        except FAULTS:
            return HALTED

    @outlined
    def run_block(self) -> int:
        code, clock = self.code, self.clock
        while True:
            token = code.fetch(code.ip)
            if token == self.close:
                clock.charge(1)
                clock.poll()
                return RUNNING
            code.ip += 1
            clock.t += 1
            self.step(token)
