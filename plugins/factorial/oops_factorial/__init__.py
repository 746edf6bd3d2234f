"""Factorial and kindred recurrences, as functions from n to an integer."""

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


def problem(name: str, doc: str, term: Callable[[int], int]) -> Problem:
    return Problem(name, doc, lambda n: Case(inputs=[n], output=term(n)), SIZES, lead=6)


@hookimpl
def oops_problems() -> list[Problem]:
    return [
        problem("factorial", "n!", math.factorial),
        problem("sum", "1 + 2 + ... + n", lambda n: sum(range(n + 1))),
        problem("sum-of-squares", "1² + 2² + ... + n²", lambda n: sum(i * i for i in range(n + 1))),
        problem("powers-of-two", "2ⁿ", lambda n: 1 << n),
        problem("fibonacci", "The nth Fibonacci number: 0, 1, 1, 2, 3, 5, ...", fibonacci),
    ]


@hookimpl
def oops_sequences() -> list[SequenceFile]:
    return [SequenceFile(path.stem, path) for path in sorted(Path(__file__).parent.glob("*.toml"))]
