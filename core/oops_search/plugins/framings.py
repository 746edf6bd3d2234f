"""Framings: searches for a part of a program, each with the way to make a whole program of it."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import takewhile

from attrs import field, frozen

from oops_search.examples.model import Example
from oops_search.machine.terms import Function, call, plus
from oops_search.machine.values import Value
from oops_search.search.targets import MAX_VALUE, Hit, Targets


def number_bits(n: int) -> float:
    """The length of an integer in a universal code."""
    digits = math.log2(abs(n) + 1)
    return 1 + digits + 2 * math.log2(1 + digits)


@frozen
class Draft:
    """A whole program, and the numbers in it that came from the examples, not the search."""

    function: Function
    constants: Sequence[int] = ()
    inherited: float = 0
    """The length of any old answer that it is built on."""

    @property
    def bits(self) -> float:
        """What the search did not pay for."""
        return self.inherited + sum(1 + number_bits(number) for number in self.constants)


@frozen(eq=False)
class Framing:
    """A search for a function that fits `examples`. `wrap` offers whole programs, simplest first.

    Searches get time and probability in proportion to their `share`. `weights` are for variables.
    If the outputs are integers, `scaled` is the share for a function that fits up to scale and
    shift.
    """

    name: str
    share: float
    examples: Sequence[Example]
    wrap: Callable[[Function], Iterable[Draft]]
    weights: Mapping[str, float] = field(factory=dict)
    scaled: float = 0.25


@frozen
class Match:
    """A function whose outputs match a row of a `Family`, up to scale and shift."""

    function: Function
    hit: Hit

    def fit(self, row: Sequence[int]) -> Draft:
        """The function that gives exactly the row, which need not be scaled as the targets were."""
        unit = next((value - row[0] for value in row if value != row[0]), 0)
        if not unit:
            return Draft(Function(self.function.variables, row[0]), row[:1])
        scale = Fraction(unit, self.hit.unit or 1)
        p, q, body = scale.numerator, scale.denominator, self.function.body
        shift = q * row[0] - p * self.hit.base
        scaled = body if abs(p) == 1 else call("mul", abs(p), body)
        if p > 0:
            term = plus(scaled, shift)
        else:
            term = call("sub", shift, scaled) if shift else call("neg", scaled)
        constants = [n for n, plain in ((p, 1), (shift, 0), (q, 1)) if n != plain]
        return Draft(
            Function(self.function.variables, term if q == 1 else call("div", term, q)), constants
        )


@frozen(eq=False)
class Family:
    """One search for a function whose outputs on `inputs` match any of the `targets`."""

    name: str
    share: float
    inputs: Sequence[Sequence[Value]]
    targets: Targets
    wrap: Callable[[Match], Iterable[Draft]]
    weights: Mapping[str, float] = field(factory=dict)


def reduced(row: Sequence[int]) -> list[int]:
    """The start of a row, as much as `Targets` can hold, with scale and shift taken out."""
    unit = math.gcd(*(value - row[0] for value in row)) or 1
    return list(
        takewhile(lambda v: abs(v) < MAX_VALUE, ((value - row[0]) // unit for value in row))
    )
