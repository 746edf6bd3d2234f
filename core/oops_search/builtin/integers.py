"""Integers, booleans and loops for typed languages."""

from collections.abc import Callable

from oops_search.machine.instruction import InstructionSet
from oops_search.machine.parts import Clock

integers = InstructionSet("integers", typed=True, constants={0: 4, 1: 8, 2: 6})


@integers(weight=8)
def add(x: int, y: int) -> int:
    """x + y."""
    return x + y


@integers(weight=6)
def sub(x: int, y: int) -> int:
    """x - y."""
    return x - y


@integers(weight=8)
def mul(x: int, y: int) -> int:
    """x * y."""
    return x * y


@integers(weight=4)
def div(x: int, y: int) -> int:
    """x / y, rounded down."""
    return x // y


@integers(weight=3)
def mod(x: int, y: int) -> int:
    """The remainder of x / y, with the sign of y."""
    return x % y


@integers(weight=2)
def eq(x: int, y: int) -> bool:
    """Whether x = y."""
    return x == y


@integers(weight=2)
def lt(x: int, y: int) -> bool:
    """Whether x < y."""
    return x < y


@integers(weight=4)
def if_(condition: bool, then: Callable[[], int], otherwise: Callable[[], int]) -> int:
    """The value of the first block if the condition holds, else of the second."""
    return then() if condition else otherwise()


@integers(weight=6)
def loop(a: int, n: int, body: Callable[[int, int], int], clock: Clock) -> int:
    """For i from 1 to n, a becomes body(a, i)."""
    clock.charge(n)
    for i in range(1, n + 1):
        a = body(a, i)
    return a


@integers(weight=6)
def loop2(a: int, b: int, n: int, body: Callable[[int, int, int], int], clock: Clock) -> int:
    """For i from 1 to n, (a, b) becomes (b, body(a, b, i)). The result is a."""
    clock.charge(n)
    for i in range(1, n + 1):
        a, b = b, body(a, b, i)
    return a
