"""`integrate`: inverts differentiation."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

import mpmath
import numpy as np
import sympy
from sympy.polys.polyerrors import BasePolynomialError

from oops_search import InputError, Lesson, Plugin, Progress, Settings
from oops_symbolic.expansion import check_size, expanded
from oops_symbolic.integration.coefficients import solve_for
from oops_symbolic.integration.gathering import Gatherer
from oops_symbolic.integration.parts import Parts
from oops_symbolic.notation import Expr, parse, spell
from oops_symbolic.precise import DIGITS, is_real, points, precise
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
    formula, x = parse(integrand, variable)
    check_size(formula)
    if any(each.has(x) for each in formula.atoms(sympy.Abs)):
        raise InputError("abs has no derivative at 0; write sqrt(u^2) for abs(u)")
    found, settings = None, (settings or Settings()).for_one_problem(time)
    with running(DOMAIN, settings, plugins, on_progress) as run:
        with run.until_stopped(), np.errstate(all="ignore"):
            right = (each for each in _candidates(formula, x, run) if confirms(each, formula, x))
            found = next(right, None)
        answer = None if found is None else spell(found)
        if answer:
            statement, lesson = f"∫ {spell(formula)} d{variable}", Lesson(DOMAIN, "duals")
            run.learner.state(integrand, statement, answer, lesson, cost=run.workers.cost)
        return Formula(**run.outcome(bool(answer)), expression=answer)


def confirms(antiderivative: Expr, integrand: Expr, x: Expr) -> bool:
    """SymPy's derivative must agree at all of many points where the integrand is real.

    If it is real at none, any points will do.
    """
    symbols = [x, *sorted(integrand.free_symbols - {x}, key=str)]
    wanted, slope = precise(integrand, symbols), precise(antiderivative.diff(x), symbols)
    with mpmath.workdps(DIGITS):
        values = [(point, wanted(*point)) for point in points(len(symbols), POINTS)]
        finite = [(point, value) for point, value in values if mpmath.isfinite(value)]
        usable = [(point, value) for point, value in finite if is_real(value)] or finite
        close = (abs(slope(*point) - value) <= 1e-30 * abs(value) for point, value in usable)
        return bool(usable) and not antiderivative.has(sympy.zoo, sympy.nan) and all(close)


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
