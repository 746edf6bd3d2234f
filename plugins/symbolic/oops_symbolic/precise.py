"""SymPy's formulas as functions with many digits, for confirming an answer."""

from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import Any

import mpmath
import sympy

from oops_symbolic.meanings import Expr

DIGITS = (80, 450)
MAX_ARGUMENT = 1e6


def _bounded(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """A tower of exponentials would take for ever."""
    return lambda x: function(x) if abs(x) < MAX_ARGUMENT else mpmath.nan


_BOUNDED = {name: _bounded(getattr(mpmath, name)) for name in ("exp", "sinh", "cosh", "sin", "cos")}


def as_function(formula: Expr, symbols: Sequence[Expr], module: object) -> Any:
    """The user's names never enter the generated code, nor hide one that it needs."""
    dummies = {symbol: sympy.Dummy() for symbol in symbols}
    return sympy.lambdify([*dummies.values()], formula.xreplace(dummies), module, docstring_limit=0)


def precise(formula: Expr, symbols: Sequence[Expr]) -> Callable[..., Any]:
    """It gives NaN where the formula has no value."""
    function = as_function(formula, symbols, [_BOUNDED, "mpmath"])

    def value(*arguments: Any) -> Any:
        try:
            return mpmath.mpmathify(function(*arguments))
        except (ArithmeticError, ValueError, MemoryError):
            return mpmath.nan

    return value


def vanishes(function: Callable[..., Any], point: Sequence[Any]) -> bool:
    """A value can be tiny without being 0. What rounding leaves of 0 shrinks with more digits."""

    def size(digits: int) -> Any:
        with mpmath.workdps(digits):
            return abs(function(*point))

    for digits in DIGITS:
        if (first := size(digits)) and size(digits + 100) < 1e-50 * first < mpmath.inf:
            return True
    return not first


def points(dimensions: int, count: int) -> Iterator[list[Any]]:
    """Seeded, and of many sizes. The first quarter is positive, and the rest has both signs."""
    rng = Random(2)
    for i in range(count):
        spread, signs = (1, 2, 3, 4, 1, 2, 3, 7)[i % 8], (1, 1 if 4 * i < count else -1)
        yield [
            rng.choice(signs) * mpmath.mpf(2 ** rng.uniform(-spread, spread))
            for _ in range(dimensions)
        ]


def is_real(value: Any) -> bool:
    return bool(mpmath.isfinite(value) and abs(mpmath.im(value)) <= 1e-12 * abs(value))
