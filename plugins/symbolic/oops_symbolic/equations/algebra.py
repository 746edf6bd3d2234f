"""The problems of the training sequence `algebra`. Each size is another draw of the parameters."""

from collections.abc import Iterator
from random import Random

from oops_search import Case, Problem
from oops_symbolic.equations.residuals import PARAMETERS, cases, draw

LADDER = {
    "shifted": ("x + a = 0", "x a +"),
    "linear": ("ax + b = 0", "a x * b +"),
    "two-sided": ("ax + b = c", "a x * b + c -1 * +"),
    "pure-square": ("x² + a = 0", "x x * a +"),
    "completed-square": ("(x + a)² + b = 0", "x a + x a + * b +"),
    "even-quadratic": ("x² + 2ax + b = 0", "x x * 2 a * x * + b +"),
    "monic-quadratic": ("x² + ax + b = 0", "x x * a x * + b +"),
    "quadratic": ("ax² + bx + c = 0", "a x x * * b x * + c +"),
}


def generic_cases(text: str, seed: int = 0) -> Iterator[Case]:
    rng, count = Random(seed), len({*text.split()} & {*PARAMETERS})
    return cases(text, lambda: [draw(rng) for _ in range(count)])


def _problem(name: str, written: str, text: str) -> Problem:
    def case(n: int) -> Case:
        return next(generic_cases(text, n))

    return Problem(name, f"Solve {written}.", case, range(1, 101), "reals", "root")


PROBLEMS = [_problem(name, *forms) for name, forms in LADDER.items()]
