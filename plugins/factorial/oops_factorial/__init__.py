"""Arithmetic, factorial and kindred recurrences, as functions from n to an integer."""

import math
from collections.abc import Callable
from pathlib import Path

from oops_search import Case, Problem, SequenceFile, hookimpl

OOPS_API = 1
SIZES = range(1001)


def fibonacci(n: int) -> int:
    a, b = 0, 1
    for _ in range(n):
        a, b = b, a + b
    return a


def arrangements(n: int) -> int:
    return sum(math.perm(n, k) for k in range(n + 1))


def problem(name: str, doc: str, term: Callable[[int], int]) -> Problem:
    return Problem(name, doc, lambda n: Case(inputs=[n], output=term(n)), SIZES, lead=6)


@hookimpl
def oops_problems() -> list[Problem]:
    return [
        problem("sign", "0 for 0, else 1", lambda n: min(n, 1)),
        problem("predecessor", "0 for 0, else n - 1", lambda n: max(n - 1, 0)),
        problem("odd", "2n + 1", lambda n: 2 * n + 1),
        problem("factorial", "n!", math.factorial),
        problem("double-factorial", "n(n - 2)(n - 4)...", lambda n: math.prod(range(n, 0, -2))),
        problem("arrangements", "Ordered selections from n things", arrangements),
        problem("sum", "1 + 2 + ... + n", lambda n: sum(range(n + 1))),
        problem("sum-of-squares", "1² + 2² + ... + n²", lambda n: sum(i * i for i in range(n + 1))),
        problem("powers-of-two", "2ⁿ", lambda n: 1 << n),
        problem("fibonacci", "The nth Fibonacci number: 0, 1, 1, 2, 3, 5, ...", fibonacci),
    ]


@hookimpl
def oops_sequences() -> list[SequenceFile]:
    return [SequenceFile(path.stem, path) for path in sorted(Path(__file__).parent.glob("*.toml"))]
