"""Multiplying out, with a refusal where the result would be too large to work with."""

import math

import sympy

from oops_search import InputError
from oops_symbolic.meanings import Expr

MAX_TERMS = 400


def expanded(formula: Expr) -> Expr:
    check_size(formula)
    return sympy.expand(formula, power_base=False, power_exp=False, log=False)


def check_size(formula: Expr) -> None:
    if _count(formula)[0] > MAX_TERMS:
        raise InputError(f"multiplied out, a formula can have at most {MAX_TERMS} terms")


def _count(formula: Expr) -> tuple[int, int]:
    """Bounds on the terms and the degree. Like terms merge, so the degree bounds the terms too."""
    counts = [_count(each) for each in formula.args]
    terms, degrees = [each[0] for each in counts], [each[1] for each in counts]
    if formula.is_Add:
        count, degree = sum(terms), max(degrees)
    elif formula.is_Mul:
        count, degree = math.prod(terms), sum(degrees)
    elif formula.is_Pow and formula.exp.is_Rational:
        n = math.ceil(abs(formula.exp))
        count, degree = math.comb(terms[0] + n - 1, n), n * degrees[0]
    else:
        return max(terms) if max(terms, default=0) > MAX_TERMS else 1, int(not formula.is_Number)
    kinds = formula.free_symbols | formula.atoms(sympy.Function)
    kinds |= {each for each in formula.atoms(sympy.Pow) if not each.exp.is_Integer}
    return min(count, math.comb(degree + len(kinds), degree)), degree
