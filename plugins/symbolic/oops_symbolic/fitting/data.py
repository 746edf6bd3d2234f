"""Measurements, the bits that their residuals take, and the links that make models linear."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from oops_symbolic.fitting.terms import Term, bits_of, values

Floats = NDArray[np.float64]
ROUNDING = 1e-14
MOSTLY = 0.8
"""A link needs an output that has one sign in this part of the rows. Noise may flip the rest."""


@frozen(eq=False)
class Link:
    """A model says that `target`, a function of the output, is a sum of terms.

    An error in the target, times its weight, is to first order the error in the output.
    """

    name: str
    sign: int
    target: Floats
    weights: Floats
    inverse: Callable[[Floats], Floats]

    @property
    def bits(self) -> float:
        return 1 if self.name == "identity" else 3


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
        yield Link("identity", 1, self.y, np.ones(self.n), lambda sums: sums)
        sign = 1 if np.median(self.y) > 0 else -1
        usable = 1.0 * (sign * self.y > 0)
        if usable.mean() >= MOSTLY:
            y = np.where(usable, sign * self.y, self.spread)
            yield Link("log", sign, np.log(y), usable * y, lambda sums: sign * np.exp(sums))
            yield Link("inverse", sign, 1 / y, usable * y * y, lambda sums: sign / sums)
            # Near 0 the slope of a root has no bound, and one row would outweigh the others.
            weights = usable / (2 * np.maximum(y, self.spread / 20))
            yield Link("square", sign, y * y, weights, lambda sums: sign * np.sqrt(sums))
