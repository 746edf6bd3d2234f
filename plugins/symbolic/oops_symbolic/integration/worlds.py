"""Evaluates formulas at random points, at which all that can be independent is.

At true points, e^x is nearly a polynomial in x, and rounding would hide which sums vanish. But the
derivative of e^x is e^x for any multiple of it too. So each exponential, logarithm and the like has
a random value of its own at each point, bound to others only by the laws of exponents. An identity
that holds there holds for the true functions.
"""

from collections import defaultdict
from functools import cache, reduce
from typing import Any

import numpy as np
import sympy

from oops_symbolic.meanings import WAVES, Expr


class World:
    """Values have a row for each draw of the constants, and a column for each point.

    Roots are drawn too, even those of numbers: √2 is as often negative as not.
    `constants` has those that the formulas so far have met, which is all that a coefficient may
    need.
    """

    def __init__(self, integrand: Expr, x: Expr, draws: int, points: int, seed: int) -> None:
        self.x = x
        self.shape = draws, points
        self.rng = np.random.default_rng(seed)
        self.scale = _scale(integrand, x)
        self.constants: dict[Expr, Any] = {}
        self.value = cache(self._value)
        self._logarithm = cache(self._draw)
        self._fastest = defaultdict[Expr, float](lambda: 1.0)
        for each in integrand.atoms(sympy.Function):
            for rate, term in _terms(each.args[0]):
                self._fastest[term] = max(self._fastest[term], abs(rate))

    def __call__(self, formula: Expr) -> Any:
        return np.broadcast_to(self.value(formula), self.shape)

    def _draw(self, family: str, term: Expr) -> Any:
        """The logarithm of a value near the unit circle, on any of many sheets."""
        shape = self.shape if term.has(self.x) else (self.shape[0], 1)
        width = 0.35 / (self._fastest[term] if family else 1)
        return self.rng.uniform(-width, width, shape) + 1j * self.rng.uniform(-600, 600, shape)

    def _value(self, formula: Expr) -> Any:
        if formula.is_Rational or formula is sympy.I:
            return np.complex128(formula)
        if formula.is_Add:
            return sum(map(self.value, formula.args))
        if formula.is_Mul:
            return reduce(np.multiply, map(self.value, formula.args))
        if formula.is_Pow and formula.exp.is_Integer:
            return self.value(formula.base) ** int(formula.exp)
        if formula.is_Pow or formula.func is sympy.exp or formula is sympy.E:
            return self._power(*formula.as_base_exp())
        name = formula.func.__name__
        if wave := WAVES.get(name.removesuffix("h")):
            hyperbolic = name.endswith("h")
            turn = self._exponential("exp" if hyperbolic else "wave", formula.args[0])
            value = wave((turn - 1 / turn) / (2 if hyperbolic else 2j), (turn + 1 / turn) / 2)
        else:
            value = np.exp(self._logarithm("", formula)) * (self.scale if formula == self.x else 1)
        return self._noted(formula, value)

    def _noted(self, formula: Expr, value: Any) -> Any:
        if not formula.has(self.x):
            self.constants.setdefault(formula, value)
        return value

    def _exponential(self, family: str, exponent: Expr) -> Any:
        total = 0
        for rate, term in _terms(exponent):
            total = total + float(rate) * (drawn := self._logarithm(family, term))
            if family == "exp":
                self._noted(sympy.exp(term / rate.q), np.exp(drawn / rate.q))
        return np.exp(total)

    def _power(self, base: Expr, exponent: Expr) -> Any:
        if base is sympy.E:
            return self._exponential("exp", exponent)
        if not exponent.is_Rational:
            whole, rest = sympy.expand(exponent).as_coeff_Add(rational=True)
            return self.value(base**whole) * self._exponential("exp", rest * sympy.log(base))
        # The roots of 5 - x² and of 1 - x²/5 must differ by the √5 of this world.
        content, rest = radicand(base)
        root = 1 if rest == 1 else self._root(rest, exponent)
        for prime, times in sympy.factorrat(content, limit=10**4).items():
            root = root * self._root(sympy.Integer(prime), times * exponent)
        return root

    def _root(self, base: Expr, exponent: Expr) -> Any:
        sheet = self._logarithm("root", base).imag.round()
        first = np.exp((np.log(self.value(base)) + 2j * np.pi * sheet) / exponent.q)
        if exponent.q > 1:
            self._noted(base ** sympy.Rational(1, exponent.q), first)
        return first**exponent.p


def radicand(base: Expr) -> Any:
    """A positive fraction, and the rest in one form for all that differ only by such a one."""
    return sympy.expand(base).as_content_primitive()


def _terms(formula: Expr) -> list[tuple[Expr, Expr]]:
    """As a sum of rational multiples of terms that have nothing to do with each other."""
    return [each.as_coeff_Mul(rational=True) for each in sympy.Add.make_args(sympy.expand(formula))]


def _scale(integrand: Expr, x: Expr) -> float:
    """About as far out as the singularities, inside which all would look like a polynomial."""
    sizes = []
    for each in integrand.atoms(sympy.Add):
        if each.free_symbols == {x} and each.is_polynomial(x):
            coefficients = np.abs(np.array(sympy.Poly(each, x).all_coeffs(), complex))
            if len(known := np.trim_zeros(coefficients)) > 1:
                sizes.append(np.log(known[-1] / known[0]) / (len(known) - 1))
    if not sizes and integrand.has(sympy.exp, sympy.sin, sympy.cos):
        # Nearer in, the terms for x^n·e^x would cancel by a factor of n!.
        powers = (each.exp for each in integrand.atoms(sympy.Pow) if each.base == x)
        return max([1, *(float(n) / 3 for n in powers if n.is_Integer)])
    return float(np.exp(np.mean(sorted(sizes) or 0)))
