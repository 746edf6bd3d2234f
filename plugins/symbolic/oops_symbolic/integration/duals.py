"""The language of an antiderivative's terms, and its verifier.

A term is its complex value and derivative at each of many points. By Liouville's theorem, an
elementary antiderivative needs no function that the integrand lacks but for logarithms and their
kin, and those only as summands. So they give a type that nothing takes.
"""

from collections.abc import Callable
from typing import Annotated, Any, ClassVar

import numpy as np

from oops_search import (
    InstructionSet,
    Kind,
    Reals,
    Returned,
    State,
    dot,
    reals,
    shared,
    table,
    window,
)
from oops_symbolic.workspace import MAX_ROWS, Workspace

POINTS = 256
TERM, LOGARITHM = Kind("term"), Kind("logarithm")
Term = Annotated[int, TERM]
Logarithm = Annotated[int, LOGARITHM]
Dual = tuple[Any, Any]
"""A value and a derivative: numbers in the kernel, and arrays in Python."""
INDEPENDENT, CLOSING = 1e-14, 1e-14
"""Squared ratios: of the part of a term outside the span to all of it, and across f to along."""

duals = InstructionSet("duals", typed=True)
RULES: dict[str, Callable[..., Dual]] = {}


class Duals(Workspace):
    """A row has the real parts of the values, their imaginary parts, and the same for slopes."""

    width: ClassVar[int] = 4 * POINTS
    cells: Reals = shared(MAX_ROWS * 4 * POINTS)


def _get(row: Reals, i: int) -> Dual:
    return complex(row[i], row[POINTS + i]), complex(row[2 * POINTS + i], row[3 * POINTS + i])


def _put(row: Reals, i: int, dual: Dual) -> None:
    row[i], row[POINTS + i] = dual[0].real, dual[0].imag
    row[2 * POINTS + i], row[3 * POINTS + i] = dual[1].real, dual[1].imag


def _inverse(z: Any) -> Any:
    return z.conjugate() * np.reciprocal(z.real * z.real + z.imag * z.imag)


def _binary(name: str, weight: float, rule: Callable[[Dual, Dual], Dual]) -> None:
    def apply(a: Term, b: Term, work: Duals) -> Term:
        result = work.new()
        xs, ys, zs = work.row(a), work.row(b), work.row(result)
        for i in range(POINTS):
            _put(zs, i, rule(_get(xs, i), _get(ys, i)))
        return result

    _add(name, weight, rule, apply)


def _logarithm(name: str, weight: float, inverse_slope: Callable[[Any], Any]) -> None:
    def rule(u: Dual) -> Dual:
        # Nothing reads its value, so that of its argument stays in its place.
        return u[0], u[1] * _inverse(inverse_slope(u[0]))

    def apply(a: Term, work: Duals) -> Logarithm:
        result = work.new()
        xs, zs = work.row(a), work.row(result)
        for i in range(POINTS):
            _put(zs, i, rule(_get(xs, i)))
        return result

    _add(name, weight, rule, apply)


def _add(name: str, weight: float, rule: Callable[..., Dual], apply: Callable[..., int]) -> None:
    RULES[name], apply.__doc__ = rule, f"`{name}` at each point, with its derivative."
    duals(name, weight=weight, like=reals[name] if name in "+-*/" else None)(apply)


def _quotient(u: Dual, v: Dual) -> Dual:
    inverse = _inverse(v[0])
    return u[0] * inverse, (u[1] - u[0] * inverse * v[1]) * inverse


_binary("+", 8, lambda u, v: (u[0] + v[0], u[1] + v[1]))
_binary("-", 8, lambda u, v: (u[0] - v[0], u[1] - v[1]))
_binary("*", 24, lambda u, v: (u[0] * v[0], u[0] * v[1] + u[1] * v[0]))
_binary("/", 24, _quotient)
_logarithm("log", 16, lambda u: u)
_logarithm("atan", 12, lambda u: 1 + u * u)
_logarithm("atanh", 6, lambda u: 1 - u * u)


class Complement(State):
    """Two directions outside the span of the derivatives so far: that of f, and one across it."""

    returned: Returned
    work: Duals
    probes: Reals = table()
    """For each direction, the rows that give the real and the imaginary part of a product."""
    gathering: Reals = table()
    """One number: whether any term outside the span is wanted, or only one that completes it."""

    def along(self, direction: int, slopes: Reals) -> float:
        real = dot(slopes, window(self.probes, 4 * POINTS * direction, 2 * POINTS))
        imaginary = dot(slopes, window(self.probes, (4 * direction + 2) * POINTS, 2 * POINTS))
        return real * real + imaginary * imaginary


def widens_the_span(complement: Complement) -> bool:
    """The term's derivative is no sum of those so far, and is wanted."""
    slopes = complement.work.row(complement.returned.given)[2 * POINTS :]
    toward, across = complement.along(0, slopes), complement.along(1, slopes)
    wanted = complement.gathering[0] > 0 or across < CLOSING * toward
    return bool(wanted and toward + across > INDEPENDENT * dot(slopes, slopes))
