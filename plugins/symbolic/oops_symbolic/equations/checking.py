"""Confirms a root, in the equation as it was typed."""

from collections.abc import Sequence

import numpy as np
import sympy

from oops_symbolic.equations.residuals import crosses_zero
from oops_symbolic.meanings import Expr
from oops_symbolic.notation import Reading
from oops_symbolic.precise import as_function, is_real, points, precise, vanishes

POINTS = 40


class Checker:
    """A root must hold wherever the equation has a real one, and somewhere at least.

    If there are no other symbols, it must be real if any is.
    """

    def __init__(self, reading: Reading) -> None:
        self.x = x = reading.x
        self.parts = [reading.formula, *(each for each in reading.divisors if each.has(x))]
        self.symbols = sorted(sympy.Tuple(*self.parts).free_symbols - {x}, key=str)
        self.rough = as_function(reading.formula, [x, *self.symbols], "numpy")

    def __call__(self, root: Expr) -> bool:
        parts = [each.xreplace({self.x: root}) for each in self.parts]
        if any(each.has(sympy.zoo, sympy.nan, sympy.oo, -sympy.oo) for each in parts):
            return False
        value, residual, *divisors = (precise(each, self.symbols) for each in (root, *parts))
        holds = False
        for point in points(len(self.symbols), POINTS if self.symbols else 1):
            here = vanishes(residual, point) and not any(vanishes(d, point) for d in divisors)
            if not (here and (self.symbols or is_real(value()))) and self._has_real_root(point):
                return False
            holds |= here
        return holds

    def _has_real_root(self, point: Sequence[object]) -> bool:
        def real(xs: np.ndarray) -> np.ndarray:
            values = self.rough(xs, *np.array(point, float)) + 0 * xs
            return np.where(values.imag, np.nan, values.real)

        return crosses_zero(real)
