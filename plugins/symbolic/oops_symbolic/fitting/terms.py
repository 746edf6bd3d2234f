"""Formulas over a table's columns, as nested tuples: their values, lengths and SymPy forms."""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import sympy

from oops_symbolic.fitting.rows import WEIGHTS
from oops_symbolic.meanings import ARITHMETIC, Expr, apply

Term = Any
"""A column's index, a float that was fitted, an `Exact` number, or `(operation, *operands)`."""
FITTED_BITS = 12
"""What a fitted number is taken to cost, before its precision is known."""


class Exact(NamedTuple):
    """A fraction times a power of π."""

    fraction: Fraction
    pi: int = 0

    def __float__(self) -> float:
        return float(self.fraction) * math.pi**self.pi

    @property
    def bits(self) -> float:
        size = (abs(self.fraction.numerator) or 1) * self.fraction.denominator
        return 2 + 1.5 * math.log2(size) + 5 * abs(self.pi)


class Fitted(NamedTuple):
    """Not a bare float, which would equal the index of a column."""

    value: float

    def __float__(self) -> float:
        return float(self.value)


ZERO, ONE = Exact(Fraction(0)), Exact(Fraction(1))
LEAVES = 48
"""The weight of all the columns together."""
_TOTAL = LEAVES + sum(WEIGHTS.values())


def is_call(term: Term) -> bool:
    return type(term) is tuple


def evaluate(term: Term, leaf: Callable[[Term], Any]) -> Any:
    if not is_call(term):
        return leaf(term)
    return (ARITHMETIC.get(term[0]) or getattr(np, term[0]))(
        *[evaluate(each, leaf) for each in term[1:]]
    )


def values(term: Term, columns: Any) -> Any:
    result = evaluate(
        term, lambda leaf: columns[leaf] if type(leaf) is int else np.float64(float(leaf))
    )
    return np.broadcast_to(result, columns[0].shape)


def nodes(term: Term) -> Iterator[Term]:
    yield term
    for operand in term[1:] if is_call(term) else ():
        yield from nodes(operand)


@lru_cache(maxsize=1 << 14)
def bits_of(term: Term, columns: int) -> float:
    """Its length under the weights of the search, however it was found."""
    if is_call(term):
        own = math.log2(_TOTAL / WEIGHTS.get(term[0], 2))
        return own + sum(bits_of(each, columns) for each in term[1:])
    if isinstance(term, int):
        return math.log2(columns * _TOTAL / LEAVES)
    return 2 + (term.bits if isinstance(term, Exact) else FITTED_BITS)


def formula(term: Term, symbols: Sequence[Expr]) -> Expr:
    if is_call(term):
        return apply(term[0], *(formula(each, symbols) for each in term[1:]))
    if isinstance(term, Exact):
        return sympy.Rational(term.fraction) * sympy.pi**term.pi
    return symbols[term] if isinstance(term, int) else sympy.Float(term.value)
