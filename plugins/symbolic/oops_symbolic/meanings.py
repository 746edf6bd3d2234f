"""What tokens and the lesser trigonometric functions mean, for numbers and for SymPy alike."""

import operator
from collections.abc import Callable
from typing import Any

import sympy

Expr = Any
ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "**": operator.pow,
    "negate": operator.neg,
    "sqr": lambda x: x**2,
}
WAVES: dict[str, Callable[[Any, Any], Any]] = {
    "sin": lambda s, c: s,
    "cos": lambda s, c: c,
    "tan": lambda s, c: s / c,
    "cot": lambda s, c: c / s,
    "sec": lambda s, c: 1 / c,
    "csc": lambda s, c: 1 / s,
}
"""From the sine and the cosine. With an h at the end of a name, from the hyperbolic ones."""


def apply(name: str, *operands: Expr) -> Expr:
    """A token of `reals`, or of a set that has its names."""
    if not operands:
        return sympy.pi if name == "pi" else sympy.Rational(name)
    return (ARITHMETIC.get(name) or getattr(sympy, name))(*operands)


def as_quotient(formula: Expr) -> Expr:
    """sin u / cos u for tan u, and the like. Any other formula stays as it is."""
    name = formula.func.__name__
    if not (formula.is_Function and (wave := WAVES.get(name.removesuffix("h")))):
        return formula
    pair = (sympy.sinh, sympy.cosh) if name.endswith("h") else (sympy.sin, sympy.cos)
    return wave(*(function(*formula.args) for function in pair))
