"""`integrate`: inverts differentiation."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import starmap
from typing import Any

import mpmath
import numpy as np
import sympy
from sympy.polys.polyerrors import BasePolynomialError

from oops_search import InputError, Lesson, Plugin, Progress, Settings
from oops_symbolic.expansion import check_size, expanded
from oops_symbolic.integration.coefficients import solve_for
from oops_symbolic.integration.gathering import Gatherer
from oops_symbolic.integration.parts import Parts
from oops_symbolic.meanings import Expr
from oops_symbolic.notation import read, spell
from oops_symbolic.precise import is_real, points, precise, vanishes
from oops_symbolic.running import Formula, Run, running

DOMAIN = "integrate"
POINTS = 48
MAX_WORLDS = 20
MAX_TIDIED = 12


def integrate(
    integrand: str,
    settings: Settings | None = None,
    *,
    variable: str = "x",
    time: float | str | None = None,
    plugins: Iterable[Plugin] = (),
    on_progress: Callable[[Progress], None] = lambda progress: None,
) -> Formula:
    """An antiderivative of a formula such as `x*exp(x)`. Other symbols are generic constants."""
    reading = read(integrand, variable)
    formula, x = reading.formula, reading.x
    check_size(formula)
    if any(each.has(x) for each in formula.atoms(sympy.Abs)):
        raise InputError("abs has no derivative at 0; write sqrt(u^2) for abs(u)")
    found, settings = None, (settings or Settings()).for_one_problem(time)
    with running(DOMAIN, (formula, x), ("duals", "span"), settings, plugins, on_progress) as run:
        with run.workers.until_stopped(), np.errstate(all="ignore"):
            right = (each for each in _candidates(formula, x, run) if confirms(each, formula, x))
            found = next(right, None)
        answer = None if found is None else spell(found)
        statement, lesson = f"integral of {spell(formula)} d{variable}", Lesson(DOMAIN, "duals")
        if answer:
            run.learner.state(integrand, statement, answer, lesson, cost=run.workers.cost)
        return Formula(**run.workers.outcome(bool(answer)), statement=statement, expression=answer)


def confirms(antiderivative: Expr, integrand: Expr, x: Expr) -> bool:
    """SymPy's derivative must agree at every one of the integrand's points."""
    symbols, usable = _points(integrand, x)
    error = precise(antiderivative.diff(x) - integrand, symbols)
    defined = bool(usable) and not antiderivative.has(sympy.zoo, sympy.nan)
    return defined and all(vanishes(error, point) for point in usable)


@lru_cache(maxsize=1)
def _points(integrand: Expr, x: Expr) -> tuple[list[Expr], list[list[Any]]]:
    """Its symbols, and values for them at which it is real, or else at least finite."""
    symbols = [x, *sorted(integrand.free_symbols - {x}, key=str)]
    function = precise(integrand, symbols)
    values = [(point, function(*point)) for point in points(len(symbols), POINTS)]
    finite = [point for point, value in values if mpmath.isfinite(value)]
    return symbols, [point for point, value in values if is_real(value)] or finite


def _made_real(total: Expr, integrand: Expr, x: Expr) -> Expr:
    """log(-u) and atanh(1/u) have the derivatives of log u and atanh u, and may be real instead."""
    symbols, usable = _points(integrand, x)

    def is_ever_real(call: Expr) -> bool:
        return any(map(is_real, starmap(precise(call, symbols), usable)))

    for call in total.atoms(sympy.log, sympy.atanh) - integrand.atoms(sympy.log, sympy.atanh):
        (u,) = call.args
        other = call.func(-u if call.func is sympy.log else 1 / u)
        if u.has(x) and not is_ever_real(call) and is_ever_real(other):
            total = total.xreplace({call: other})
    return total


def _candidates(formula: Expr, x: Expr, run: Run) -> Iterator[Expr]:
    """Rounding can fake a sum at one set of points, so another follows."""
    constant, integrand = _split_angles(formula, x).as_independent(x, as_Add=False)
    if not integrand.has(x):
        yield formula * x
        return
    parts = Parts(integrand, x, run.workers.check)
    for seed in range(MAX_WORLDS):
        if terms := Gatherer(integrand, x, parts, seed, run).search():
            total = solve_for(terms, integrand, x, run.workers.check)
            if total is not None:
                total = _made_real(total, formula, x)
                yield from (_tidied(constant, total, x), constant * total)


def _tidied(constant: Expr, total: Expr, x: Expr) -> Expr:
    """The likeliest terms need not make the shortest sum."""
    terms = [term.as_independent(x, as_Add=False) for term in sympy.Add.make_args(total)]
    scaled = [sympy.factor(constant * coefficient) * term for coefficient, term in terms]
    calls = [each for each, (_, term) in zip(scaled, terms, strict=True) if term.is_Function]
    forms = [rest := sympy.Add(*scaled) - sympy.Add(*calls)]
    with suppress(InputError, BasePolynomialError):
        if 1 < len(terms) <= MAX_TIDIED:
            check_size(sympy.together(rest))
            forms += [expanded(rest), factored := sympy.factor(rest), expanded(factored)]
    wholes = (sympy.Add(form, *calls).as_independent(x, as_Add=True)[1] for form in forms)
    return min(wholes, key=sympy.count_ops)


def _split_angles(formula: Expr, x: Expr) -> Expr:
    """Where angles differ, sin(u + c) is written in terms of sin u and cos u."""
    waves = [each for each in formula.atoms(sympy.sin, sympy.cos) if each.has(x)]
    if len({each.args for each in waves}) < 2:
        return formula
    u, c = sympy.Dummy(), sympy.Dummy()
    split = {}
    for wave in waves:
        offset, angle = wave.args[0].as_independent(x, as_Add=True)
        split[wave] = sympy.expand_trig(wave.func(u + c)).subs({u: angle, c: offset})
    return formula.xreplace(split)
