"""Measurements, the bits that their residuals take, and the links that make models linear."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from oops_symbolic.fitting.terms import ONE, Exact, Term, bits_of, values

Floats = NDArray[np.float64]
ROUNDING = 1e-14
MOSTLY = 0.8
"""A link needs an output that has one sign in this part of the rows. Noise may flip the rest."""


@frozen(eq=False)
class Link:
    """A model says that a `power` of the output over a `factor` is a sum of terms.

    That is the `target`, and the power 0 stands for the logarithm. An error in the target, times
    its weight, is to first order the error in the output.
    """

    power: int
    factor: Term
    scale: Floats
    """The factor's values."""
    target: Floats
    weights: Floats
    bits: float

    def inverse(self, sums: Floats) -> Floats:
        return self.scale * (sums ** (1 / self.power) if self.power else np.exp(sums))


class Data:
    def __init__(self, table: Floats) -> None:
        self.table = table
        self.columns, self.y = table.T[:-1].copy(), table[:, -1].copy()
        self.n = len(table)
        self.spread = math.sqrt(np.mean(self.y**2)) or 1
        self.row = lru_cache(maxsize=1 << 13)(lambda term: values(term, self.columns))

    @cached_property
    def floor(self) -> float:
        """The error that rounding leaves, in the last decimal that the outputs have."""
        first = -math.floor(math.log10(self.spread))
        for decimals in range(max(first, 0), first + 13):
            if np.all(abs(self.y - self.y.round(decimals)) <= 1e-15 * abs(self.y)):
                return 10.0**-decimals / math.sqrt(12)
        return ROUNDING * self.spread

    def term_bits(self, term: Term) -> float:
        return 1 + bits_of(term, len(self.columns))

    def normal_bits(self, squares: Any) -> Any:
        """Of normal residuals with this sum of squares, to the precision of the outputs."""
        return self.n / 2 * np.log2(1 + squares / self.n / self.floor**2)

    def residual_bits(self, residuals: Floats) -> float:
        """Under a normal law or Student's, so that it does not pay to put a pole at an outlier."""
        squares = residuals**2 + self.floor**2
        lengths = [self.n / 2 * math.log(2 * math.pi * math.e * squares.mean())]
        for freedom in (1, 3):
            variance: Any = np.median(squares)
            for _ in range(6):
                variance = np.mean((freedom + 1) * squares / (freedom + squares / variance))
            each = math.lgamma(freedom / 2) - math.lgamma((freedom + 1) / 2)
            each += math.log(freedom * math.pi * variance) / 2
            tails = (freedom + 1) / 2 * np.log1p(squares / variance / freedom).sum()
            lengths.append(self.n * each + tails)
        least = self.n / 2 * math.log(2 * math.pi * math.e * self.floor**2)
        return float(min(lengths) - least) / math.log(2) if squares.max() < math.inf else math.inf

    def links(self) -> Iterator[Link]:
        factor, sign = self._factor(), ONE if np.median(self.y) > 0 else Exact(Fraction(-1))
        yield self._link(1, ONE)
        if factor is not ONE:
            yield self._link(1, factor)
        if np.mean(float(sign) * self.y > 0) >= MOSTLY:
            yield self._link(0, sign)
            signed = factor if sign is ONE else ("negate", factor)
            yield from (self._link(power, signed) for power in (-1, 2, -2))

    def _link(self, power: int, factor: Term) -> Link:
        scale, bits = self.row(factor), 3.0 if power == 1 else 5.0
        bits += 0 if factor is ONE else bits_of(factor, len(self.columns))
        ratio = self.y / scale
        if power == 1:
            return Link(power, factor, scale, ratio, abs(scale), bits)
        usable, typical = ratio > 0, np.median(ratio)
        ratio = np.where(usable, ratio, typical)
        # Near 0 the slope of a root has no bound, and one row would outweigh the others.
        slope = np.maximum(ratio, typical / 20 * (power > 1)) ** (1 - power) / (abs(power) or 1)
        target = ratio**power if power else np.log(ratio)
        return Link(power, factor, scale, target, usable * abs(scale) * slope, bits)

    def _factor(self) -> Term:
        """The product of the inputs on which the output depends as a whole power, so it seems."""
        inputs = [i for i, column in enumerate(self.columns) if 0 < column.min() < column.max()]
        rows = abs(self.y) > self.spread / 100
        if len(self.columns) < 2 or rows.sum() < 2 * len(inputs) + 4:
            return ONE
        logs = np.log([np.full(self.n, math.e), *self.columns[inputs], abs(self.y)]).T[rows]
        inverse = np.linalg.pinv(logs[:, :-1])
        powers = inverse @ logs[:, -1]
        doubts = np.std(logs[:, :-1] @ powers - logs[:, -1]) * np.linalg.norm(inverse, axis=1)
        factor: Term = ONE
        for i, power, doubt in zip(inputs, powers[1:], doubts[1:], strict=True):
            if abs(whole := round(power)) in (1, 2) and abs(power - whole) < min(
                2.5 * doubt + 0.01, 0.4
            ):
                own = i if abs(whole) == 1 else ("sqr", i)
                factor = own if factor is ONE and whole > 0 else ("*/"[whole < 0], factor, own)
        return factor
