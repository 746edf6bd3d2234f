"""General recursion, and a little arithmetic to use it on. No scheme comes ready-made."""

from collections.abc import Callable

from oops_search.builtin.integers import integers
from oops_search.machine.closures import Recursion
from oops_search.machine.instruction import InstructionSet

arithmetic = InstructionSet("arithmetic", typed=True, constants={0: 1, 1: 1})
arithmetic.borrow(integers, "add sub mul inc dec double")
recursion = InstructionSet("recursion", typed=True)


@recursion("def")
def define(n: int, body: Callable[[int], int], block: Recursion) -> int:
    """The value of the block for n. Inside it, `self` runs it again."""
    return block.start(n)


@recursion("self")
def again(n: int, block: Recursion) -> int:
    """The value for n of the block of the nearest `def`."""
    return block.again(n)


@recursion(python="then() if n > 0 else otherwise()")
def ifpos(n: int, then: Callable[[], int], otherwise: Callable[[], int]) -> int:
    """The value of the first block if n > 0, else of the second."""
    if n > 0:  # noqa: SIM108 (an export needs this form when a block has a loop)
        value = then()
    else:
        value = otherwise()
    return value
