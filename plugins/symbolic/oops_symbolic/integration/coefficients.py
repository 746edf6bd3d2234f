"""Solves for the coefficients of some terms, as exact numbers or ratios of polynomials."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations_with_replacement, compress, count, islice
from typing import Any

import numpy as np
import sympy

from oops_symbolic.integration.spans import Span, Vector
from oops_symbolic.integration.worlds import World
from oops_symbolic.meanings import Expr

DRAWS = 320
PRECISION = 1e-10


def solve_for(
    terms: Sequence[Expr], integrand: Expr, x: Expr, poll: Callable[[], None]
) -> Expr | None:
    """The sum of multiples of the terms that has the integrand as its derivative."""
    slopes = [term.diff(x) for term in terms]
    for draws in (1, DRAWS):
        world = World(integrand, x, draws, 2 * len(terms) + 12, 0)
        columns, target = np.stack(list(map(world, slopes)), -1), world(integrand)[..., None]
        if not world.constants:
            break
    if not (np.isfinite(columns).all() and np.isfinite(target).all()):
        return None
    sizes = np.linalg.norm(columns, axis=1, keepdims=True)
    weights = 1 / np.linalg.norm(columns / sizes, axis=2, keepdims=True)
    inverse = np.linalg.pinv(scaled := weights * columns / sizes)
    values = inverse @ (weights * target)
    values += inverse @ (weights * target - scaled @ values)
    # Rounding may have let in a term that does nothing.
    shares = np.median(abs(values[..., 0]) / np.linalg.norm(target, axis=1), axis=0)
    if 0 < (needed := shares > PRECISION).sum() < len(terms):
        return solve_for(list(compress(terms, needed)), integrand, x, poll)
    total = sympy.S.Zero
    for term, column in zip(terms, (values[..., 0] / sizes[:, 0]).T, strict=True):
        poll()
        if (coefficient := _recognised(column, world.constants)) is None:
            return None
        total += coefficient * term
    return total


def _recognised(values: Vector, constants: Mapping[Expr, Any]) -> Expr | None:
    """The first linear relation among monomials of the constants, and the same times the values."""
    if np.allclose(values, values[0], rtol=1e-8, atol=0):
        return _number(np.median(values.real) + 1j * np.median(values.imag))
    # Weights that treat the values and their inverses alike keep poles from ruling the fit.
    weights = 1 / (1 + abs(values) / np.median(abs(values)))
    span, known = Span(DRAWS), list[tuple[Expr, bool]]()
    for monomial, row in islice(_monomials(constants), DRAWS):
        for is_below in (False, True):
            vector = weights * row * (values if is_below else 1)
            if len(known) < DRAWS - 8 and span.add(vector):
                known.append((monomial, is_below))
            elif len(known) < DRAWS - 8:
                sides = {False: sympy.S.Zero, True: sympy.S.Zero} | {is_below: -monomial}
                for i, number in span.combination(vector, 1e-6).items():
                    sides[known[i][1]] += _number(number) * known[i][0]
                if sympy.expand(sides[True]) != 0 and sympy.expand(sides[False]) != 0:
                    return sympy.factor(-sides[False] / sides[True])
    return None


def _monomials(constants: Mapping[Expr, Any]) -> Iterator[tuple[Expr, Any]]:
    rows = {each: np.broadcast_to(value, (DRAWS, 1))[:, 0] for each, value in constants.items()}
    for degree in count() if rows else ():
        for chosen in combinations_with_replacement(rows, degree):
            yield (
                sympy.Mul(*chosen),
                np.prod([np.ones(DRAWS), *(rows[each] for each in chosen)], axis=0),
            )


def _number(value: complex) -> Expr:
    def simplest(part: float) -> Expr:
        near = (Fraction(part).limit_denominator(4**k) for k in range(40))
        close = (each for each in near if abs(each - part) <= PRECISION * abs(value) / 10)
        return sympy.Rational(next(close, 0))

    return simplest(value.real) + sympy.I * simplest(value.imag)
