"""The verifier of roots, and cases on which to try them.

An equation is the postfix text of what must be 0, in `x`, the parameters `a` to `d`, and numbers:
`a x * b +`. A program gets the parameters as its arguments, and returns x.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from random import Random
from typing import Any

import numpy as np

from oops_search import FLOAT, Case, Cells, Reals, Returned, State, as_float, cells, shared

PARAMETERS = "abcd"
OPERATIONS = ("x", "+", "*", "**", "exp", "log", "sin", "cos", "asin", "atan", "abs")
UNKNOWN, ADD, MULTIPLY, POWER, EXP, LOG, SIN, COS, ASIN, ATAN, ABS, NUMBER = range(12)
MAX_LENGTH = 160
DRAWS = 400
_GRID = np.sinh(np.linspace(-9, 9.01, 1200))


class Equation(State):
    returned: Returned
    length: int
    code: Cells = cells(MAX_LENGTH)
    numbers: Reals = cells(MAX_LENGTH)
    stack: Reals = shared(MAX_LENGTH)

    def at(self, x: float) -> Any:
        return residual(self.length, self.code, self.numbers, self.stack, x)


def residual(length: int, code: Any, numbers: Any, stack: Any, x: Any) -> Any:
    """It serves the kernel with floats, and NumPy with arrays."""
    top = -1
    for i in range(length):
        operation = code[i]
        if operation in (UNKNOWN, NUMBER):
            top += 1
            stack[top] = x if operation == UNKNOWN else numbers[i]
        elif operation <= POWER:
            top -= 1
            stack[top] = _binary(operation, stack[top], stack[top + 1])
        else:
            stack[top] = _unary(operation, stack[top])
    return stack[0]


def _binary(operation: int, a: Any, b: Any) -> Any:
    return a + b if operation == ADD else a * b if operation == MULTIPLY else np.power(a, b)


def _unary(operation: int, a: Any) -> Any:
    if operation <= LOG:
        return np.exp(a) if operation == EXP else np.log(a)
    if operation <= COS:
        return np.sin(a) if operation == SIN else np.cos(a)
    return np.arcsin(a) if operation == ASIN else np.arctan(a) if operation == ATAN else np.abs(a)


def is_a_root(equation: Equation) -> bool:
    """The residual is far less than a small step to either side would make it."""
    x = as_float(equation.returned.given)
    if abs(x) > 1e30:
        return False
    here, step = 1e4 * abs(equation.at(x)), 1e-5 * abs(x) + 1e-12
    return bool(here < abs(equation.at(x + step)) or here < abs(equation.at(x - step)))


def crosses_zero(function: Callable[[Any], Any]) -> bool:
    """Whether a function of an array changes sign somewhere, other than at a pole or a jump."""
    with np.errstate(all="ignore"):
        values = function(_GRID)
        at = np.flatnonzero(values[:-1] * values[1:] <= 0)
        low, high = _GRID[at], _GRID[at + 1]
        for _ in range(20 if len(at) else 0):
            middle = (low + high) / 2
            same = function(middle) * values[at] > 0
            low, high = np.where(same, middle, low), np.where(same, high, middle)
        return bool(np.any(abs(function(low)) < 1e-3 * abs(values[at] - values[at + 1])))


def draw(rng: Random) -> float:
    return rng.choice((-1, 1)) * 2 ** rng.uniform(-2, 2)


def case(text: str, arguments: Sequence[float]) -> Case:
    code, numbers = _encoded(text, arguments)
    return Case(
        arguments, state=[Equation(length=len(code), code=code, numbers=numbers)], gives=FLOAT
    )


def cases(text: str, arguments: Callable[[], Sequence[float]]) -> Iterator[Case]:
    """For those of many draws of the `arguments` that give the equation a real root."""
    for _ in range(DRAWS):
        code, numbers = _encoded(text, given := arguments())
        function = partial(residual, len(code), code, numbers, [0] * len(code))
        if np.isfinite(given).all() and crosses_zero(function):
            yield case(text, given)


def _encoded(text: str, arguments: Sequence[float]) -> tuple[list[int], list[float]]:
    values, words = dict(zip(PARAMETERS, arguments, strict=False)), text.split()
    code = [OPERATIONS.index(word) if word in OPERATIONS else NUMBER for word in words]
    return code, [0.0 if word in OPERATIONS else float(values.get(word, word)) for word in words]
