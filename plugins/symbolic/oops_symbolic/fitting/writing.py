"""A theory as people would write it."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import sympy

from oops_search import InputError
from oops_symbolic.expansion import expanded
from oops_symbolic.fitting.data import Data
from oops_symbolic.fitting.polishing import Theory
from oops_symbolic.fitting.terms import Term, formula
from oops_symbolic.meanings import Expr
from oops_symbolic.notation import spell
from oops_symbolic.precise import as_function


def written(theory: Theory, symbols: Sequence[Expr], data: Data) -> str:
    """With the fewest digits that change it by much less than the data could tell."""
    whole = _simplest(theory.formula, symbols, data)
    numbers = {each: sympy.Dummy() for each in whole.atoms(sympy.Float)}
    if numbers:
        function = as_function(whole.xreplace(numbers), [*symbols, *numbers.values()], "numpy")
        exact = function(*data.columns, *map(float, numbers))
        allowed = 0.01 * theory.error**2 / data.n + (1e-15 * data.spread) ** 2
        for digits in range(3, 17):
            short = {each: float(f"{float(each):.{digits}g}") for each in numbers}
            if np.mean((function(*data.columns, *short.values()) - exact) ** 2) <= allowed:
                return spell(whole.xreplace({old: sympy.Float(new) for old, new in short.items()}))
    return spell(whole)


def _simplest(term: Term, symbols: Sequence[Expr], data: Data) -> Expr:
    """The shortest of a few forms that the data cannot tell apart."""

    def unsigned(inner: Expr) -> Expr:
        signs = set(np.sign(as_function(inner, symbols, "numpy")(*data.columns)))
        return int(*signs) * inner if len(signs) == 1 else sympy.Abs(inner)

    forms = [whole := formula(term, symbols).replace(sympy.Abs, unsigned)]
    if len(whole.atoms(sympy.Float)) <= 1 and sympy.count_ops(whole) < 40:
        with suppress(InputError):
            forms += [sympy.powsimp(whole), whole.replace(sympy.exp, _as_power)]
            forms += [each(expanded(whole)) for each in (sympy.factor_terms, sympy.together)]
            forms += [sympy.expand(sympy.expand_trig(whole))] * (len(whole.atoms(sympy.Add)) <= 3)
            forms += [expanded(whole), sympy.expand(whole)]
            if not whole.has(sympy.Float):
                forms += [sympy.factor(whole, deep=True).replace(sympy.Abs, unsigned)]
    return min(forms[::-1], key=sympy.count_ops)


def _as_power(exponent: Expr) -> Expr:
    """x^y for exp(y·log x)."""
    logarithm = next((e for e in sympy.Mul.make_args(exponent) if e.func is sympy.log), None)
    return logarithm.args[0] ** (exponent / logarithm) if logarithm else sympy.exp(exponent)
