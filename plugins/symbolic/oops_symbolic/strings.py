"""Strings such as 1ⁿ2ⁿ, which a program writes on the auxiliary stack."""

from collections.abc import Callable
from functools import partial

from oops_search import (
    STACK_CELLS,
    AuxStack,
    Case,
    Cells,
    InstructionSet,
    Machine,
    Problem,
    State,
    cells,
)

symbols = InstructionSet("symbols")
third_symbol = InstructionSet("third-symbol")


@symbols("1toD")
def write_one(aux: AuxStack) -> None:
    """Push 1 on Ds."""
    aux.push(1)


@symbols("2toD")
def write_two(aux: AuxStack) -> None:
    """Push 2 on Ds."""
    aux.push(2)


@third_symbol("3toD")
def write_three(aux: AuxStack) -> None:
    """Push 3 on Ds."""
    aux.push(3)


class Target(State):
    """The string to write. If `exact`, the cell under it must differ from its first symbol."""

    length: int
    symbols: Cells = cells(STACK_CELLS)
    exact: int


def string_is_written(aux: AuxStack, target: Target) -> bool:
    """Ds holds the string, with at least one cell under it."""
    under = aux.size - target.length
    if under < 1 or not _ends_with_string(aux, target):
        return False
    return not (target.exact and aux[under] == target.symbols[0])


def just_the_string_is_written(aux: AuxStack, target: Target) -> bool:
    """Ds holds the string and nothing else."""
    return aux.size == target.length and _ends_with_string(aux, target)


def _ends_with_string(aux: AuxStack, target: Target) -> bool:
    under = aux.size - target.length
    for i in range(target.length - 1, -1, -1):  # noqa: SIM110 (Numba has no generator expressions)
        if aux.cells[under + i] != target.symbols[i]:
            return False
    return True


def written(machine: Machine) -> list[int]:
    """The symbols written: what is on Ds, up to the length of the string."""
    return machine[AuxStack].contents()[-machine[Target].length :]


def problem(name: str, doc: str, string: Callable[[int], list[int]], largest: int) -> Problem:
    def case(n: int, exact: bool = False) -> Case:
        target = Target(length=len(string(n)), symbols=string(n), exact=exact)
        return Case(inputs=[n], state=[target])

    return Problem(
        name,
        doc,
        case,
        range(1, largest + 1),
        language="classic",
        verifier="string",
        lead=4,
        # The paper's rule is lax: on its way, 1⁷⁵2⁷⁵ passes for every n up to 75.
        strict=partial(case, exact=True),
        output=written,
    )


# A recursive solver needs a call frame for each n, and Ds a cell for each symbol.
PROBLEMS = [
    problem("ones", "Write 1ⁿ.", lambda n: [1] * n, 98),
    problem("ones-twos", "Write 1ⁿ2ⁿ.", lambda n: [1] * n + [2] * n, 98),
    problem("twos-ones", "Write 2ⁿ1ⁿ.", lambda n: [2] * n + [1] * n, 98),
    problem("alternating", "Write (12)ⁿ.", lambda n: [1, 2] * n, 98),
    problem("ones-twos-threes", "Write 1ⁿ2ⁿ3ⁿ.", lambda n: [1] * n + [2] * n + [3] * n, 65),
]
