"""SymPy's formulas as functions with many digits, for confirming an answer."""

from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import Any

import mpmath
import sympy

from oops_symbolic.notation import Expr

DIGITS = 80


def as_function(formula: Expr, symbols: Sequence[Expr], module: str) -> Any:
    """The user's names never enter the generated code, nor hide one that it needs."""
    dummies = {symbol: sympy.Dummy() for symbol in symbols}
    return sympy.lambdify([*dummies.values()], formula.xreplace(dummies), module, docstring_limit=0)


def precise(formula: Expr, symbols: Sequence[Expr]) -> Callable[..., Any]:
    """It gives NaN where the formula has no value."""
    function = as_function(formula, symbols, "mpmath")

    def value(*arguments: Any) -> Any:
        try:
            return mpmath.mpmathify(function(*arguments))
        except (ArithmeticError, ValueError, MemoryError):
            return mpmath.nan

    return value


def points(dimensions: int, count: int) -> Iterator[list[Any]]:
    """Seeded, and of many sizes. The first quarter is positive, and the rest has both signs."""
    rng = Random(2)
    for i in range(count):
        spread, signs = 1 + i % 4, (1, 1 if 4 * i < count else -1)
        yield [
            rng.choice(signs) * mpmath.mpf(2 ** rng.uniform(-spread, spread))
            for _ in range(dimensions)
        ]


def is_real(value: Any) -> bool:
    return bool(mpmath.isfinite(value) and abs(mpmath.im(value)) <= 1e-40 * abs(value))
