"""The integrand's own parts, which a search is offered as tokens."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress

import sympy
from sympy import Add, Mul, S, cos, exp, log, sin, sqrt
from sympy.polys.polyerrors import BasePolynomialError

from oops_symbolic.integration.worlds import radicand
from oops_symbolic.meanings import Expr, as_quotient

_PAIRS = {sin: cos, cos: sin, sympy.sinh: sympy.cosh, sympy.cosh: sympy.sinh}
_ARCS = {sympy.asin: -1, sympy.asinh: 1}
MAX_SUMMANDS = 16
MAX_MULTIPLIED = 4
MAX_DEGREE = 24
"""Of a polynomial that is factored."""


class Parts:
    """With weights: `factors` to multiply, `arguments` to take logarithms of, and `summands`.

    A derivative lowers a power by at most one, so the powers are those up to one above the
    integrand's. The arguments are where it is singular, with their squares completed. The
    summands are the inverse sines and special functions that its roots and functions suggest.
    """

    def __init__(self, integrand: Expr, x: Expr, poll: Callable[[], None]) -> None:
        self.x = x
        self.factors: dict[Expr, float] = {x: 2}
        self.arguments: dict[Expr, float] = {x: 1 / 2}
        self.constants: dict[Expr, float] = dict.fromkeys([S.One, S(2)], 1)
        self.constants |= dict.fromkeys(sorted(integrand.free_symbols - {x}, key=str), 1)
        self.exponents = defaultdict[Expr, set[Expr]](set)
        plain = _with_quotients(integrand)
        calls = [*dict.fromkeys(filter(self._is_call, _inner(plain)))]
        self.calls = calls
        self.radicals = [e for e in _in_order(plain) if _is_radical(e) and e.has(x)]
        self._note(plain)
        for call in calls:
            self._note(_with_quotients(call.diff(x)), own=False)
        for base, exponents in list(self.exponents.items()):
            poll()
            with suppress(BasePolynomialError):
                self._offer_powers(base, exponents)
        for each in _in_order(integrand):
            if as_quotient(each) != each and each.has(x):
                self._offer(self.factors, each, 1)
        roots = {
            radicand(base)[1] for base, own in self.exponents.items() if any(e % 1 for e in own)
        }
        arcs = ((f, u, sign) for u in self.arguments for f, sign in _ARCS.items())
        summands = [f(u) for f, u, sign in arcs if radicand(1 + sign * u**2)[1] in roots]
        summands += (special for call in calls for special in _special_functions(call, x))
        self.summands = dict.fromkeys(summands[:MAX_SUMMANDS], 1.0)

    def _is_call(self, formula: Expr) -> bool:
        is_power = formula.is_Pow and not formula.exp.is_Rational
        return bool((formula.is_Function or is_power) and formula.has(self.x))

    def _offer(self, among: dict[Expr, float], part: Expr, weight: float) -> None:
        if weight and part.has(self.x):
            among[part] = max(among.get(part, 0), weight)

    def _note(self, formula: Expr, own: bool = True) -> None:
        """The powers in each term, over one denominator and multiplied out."""
        hidden = {each: sympy.Dummy() for each in _in_order(formula) if self._is_call(each)}
        roots = {each.base: sympy.Dummy() for each in _in_order(formula) if _is_radical(each)}
        hidden |= {
            e: roots[e.base] ** e.exp
            for e in _in_order(formula)
            if _is_radical(e) and not e.base.is_Symbol
        }
        # A high power of a sum is better integrated as it stands.
        sums = (e for e in _in_order(formula) if e.is_Pow and e.base.is_Add and e.exp.is_Integer)
        hidden |= {
            each: sympy.Dummy()
            for each in sums
            if each.exp > MAX_MULTIPLIED and each.base.diff(self.x).is_number
        }
        shown = {new: old for old, new in (hidden | roots).items() if new.is_Dummy}
        above, below = sympy.together(formula.xreplace(hidden)).as_numer_denom()
        terms, below = Add.make_args(sympy.expand(above).xreplace(shown)), below.xreplace(shown)
        for term in dict.fromkeys([*Add.make_args(formula), *(each / below for each in terms)]):
            whole = term.as_independent(self.x, as_Add=False)[1]
            if own and not whole.is_Add:
                self._offer(self.factors, whole, 2 / (1 + len(terms)))
            waves = S.Zero
            for factor in Mul.make_args(whole):
                base, exponent = self._base_of(factor)
                if base.is_Add and exponent.is_Integer and exponent > 0:
                    self._offer(
                        self.factors, base ** (exponent + 1), (own and int(exponent) > 2) / 2
                    )
                    self._note(base, own=False)
                self.exponents[base].add(exponent)
                waves += exponent if base.func in _PAIRS and exponent > 0 else 0
            for base, _ in map(self._base_of, Mul.make_args(whole)):
                if base.func in _PAIRS:
                    self.exponents[_PAIRS[base.func](*base.args)].add(S.One)
                    self.exponents[base].add(waves)

    def _base_of(self, factor: Expr) -> tuple[Expr, Expr]:
        """e^(3x) is the cube of e^x if there are other powers of that."""
        if factor.func is exp:
            rate, rest = factor.exp.as_coeff_Mul(rational=True)
            rates = [
                c.exp / rest for c in self.calls if c.func is exp and (c.exp / rest).is_Rational
            ]
            unit = sympy.gcd([rate, *rates]) if rates else abs(rate)
            return exp(unit * rest), rate / unit
        return factor.as_base_exp() if factor.is_Pow and factor.exp.is_Rational else (factor, S.One)

    def _offer_powers(self, base: Expr, exponents: set[Expr]) -> None:
        if not base.has(self.x):
            return
        for fraction in sorted({each % 1 for each in exponents}):
            own = [each for each in exponents if each % 1 == fraction]
            low, high = min(own), max(own)
            if fraction:
                self._offer_ladder(base, min(low + 1, fraction), max(high + 1, fraction))
                self._offer_root(base, fraction)
            elif not base.is_Add and high > 0:
                self._offer_ladder(base, S.One, high + (base.func is not exp))
                self._offer(self.arguments, base, 1 / 4)
            if low < 0:
                self._offer_poles(base, int(low))

    def _offer_ladder(self, base: Expr, low: Expr, high: Expr) -> None:
        for step in range(int(high - low) + 1):
            if power := low + step:
                self._offer(self.factors, base**power, 1 / (1 + max(abs(float(power)) - 1, 0) / 4))

    def _offer_poles(self, base: Expr, order: int) -> None:
        for view, t, meaning in self._views(base):
            for factor, times in _real_factors(view, t):
                whole = factor.xreplace({t: meaning})
                self._offer(self.arguments, whole, 2)
                # A simple pole comes from a logarithm, unless its factor divides its own
                # derivative.
                deepest = times * order + (whole.is_Add and not whole.has(*self.calls))
                self._offer_ladder(whole, S(deepest), S(-1))
                if whole.func in _PAIRS:
                    self._offer(self.arguments, _PAIRS[whole.func](*whole.args), 2)
                for u, a, b, c in _quadratics(factor, t, meaning):
                    self._offer(self.arguments, (2 * a * u + b) / self._root(b**2 - 4 * a * c), 2)
            self._offer_ladder(meaning, S.One, S(meaning.exp.q) if _is_radical(meaning) else S.One)

    def _offer_root(self, base: Expr, fraction: Expr) -> None:
        radical = base ** sympy.Rational(1, fraction.q)
        self._offer(self.factors, radical, 1)
        self._offer(self.arguments, radical, 1)
        for view, t, meaning in self._views(base) if fraction.q == 2 else ():
            if constant := view.as_independent(t, as_Add=True)[0] if view.has(t) else 0:
                self._offer(self.arguments, radical / self._root(constant), 1)
            for u, a, b, c in _quadratics(view, t, meaning):
                slope = 2 * a * u + b
                self._offer(
                    self.arguments, sympy.factor_terms(slope) / self._root(b**2 - 4 * a * c), 1
                )
                self._offer(
                    self.arguments, sympy.factor_terms(slope) / (2 * self._root(a) * radical), 1 / 2
                )
                if b and c:
                    self._offer(self.arguments, (b * u + 2 * c) / (2 * self._root(c) * radical), 1)
        others = (each.base for each in self.radicals if each.base != base and each.exp.q == 2)
        for ratio in (
            dict.fromkeys([base, *(base / each for each in others)]) if fraction.q == 2 else ()
        ):
            # Far out, the root of a ratio of like degrees tends to a constant.
            sides = [
                sympy.Poly(each, self.x)
                for each in sympy.together(ratio).as_numer_denom()
                if each.is_polynomial(self.x)
            ]
            if len(sides) == 2 and sides[0].degree() == sides[1].degree():
                root = radical / sqrt(base / ratio)
                self._offer(self.arguments, root / self._root(sides[0].LC() / sides[1].LC()), 1)
        for number in (each.as_independent(self.x)[0] for each in _in_order(base) if each.is_Mul):
            self._root(number)

    def _views(self, formula: Expr) -> Iterator[tuple[Expr, Expr, Expr]]:
        """The numerator of a formula in a symbol t, that symbol, and what it means."""
        x, t = self.x, sympy.Dummy(positive=True)
        views = []
        for base in dict.fromkeys(each.base for each in self.radicals):
            order = math.lcm(*(each.exp.q for each in self.radicals if each.base == base))
            if (slope := base.diff(x)).has(x) is False and not formula.has(*self.calls):
                inverse = (t**order - base.subs(x, 0)) / slope
                views.append(
                    (formula.subs(base, t**order).subs(x, inverse), base ** (S.One / order))
                )
        angles = [each.args[0] for each in self.calls if each.func in (sin, cos)]
        rates = [abs(each.as_coeff_Mul()[0]) for each in angles]
        if angles and formula.has(sin, cos) and 4 * max(rates) <= MAX_DEGREE * min(rates):
            angle = min(angles, key=lambda each: abs(each.as_coeff_Mul()[0]))
            formula = sympy.expand_trig(formula.subs(angle, t)).subs(t, angle)
            if formula.is_Add:
                half = {sin(angle): 2 * t / (1 + t**2), cos(angle): (1 - t**2) / (1 + t**2)}
                whole = formula.subs(sin(angle), t * cos(angle)).subs(
                    cos(angle) ** 2, 1 / (1 + t**2)
                )
                views.append(
                    (formula.xreplace(half), sympy.tan(angle / 2))
                    if whole.has(x)
                    else (whole, sympy.tan(angle))
                )
                self._offer(self.arguments, cos(views[-1][1].args[0]), 2)
        # Poly would multiply out the exponents, and take e^(1000x) for a power of e^x.
        is_mild = all(
            not each.exp.has(Add) or each.exp.diff(x).is_number for each in formula.atoms(exp)
        )
        inner = [each for each in sympy.Poly(formula).gens if each.has(x)] if is_mild else [formula]
        views.append((formula.subs(inner[0], t) if len(inner) == 1 else formula, inner[0]))
        for view, meaning in views:
            above = sympy.expand(sympy.together(view).as_numer_denom()[0])
            if not above.is_polynomial(t) or sympy.degree(above, t) <= MAX_DEGREE:
                yield above, t, meaning

    def _root(self, constant: Expr) -> Expr:
        """Some square root of it or of its negative, as simple as can be."""
        powers = (each.as_base_exp() for each in Mul.make_args(sympy.factor(constant)))
        root = Mul(*((abs(b) if b.is_number else b) ** (e / 2) for b, e in powers)) or S.One
        self.constants.setdefault(root, 1)
        return root


def _real_factors(view: Expr, t: Expr) -> Iterator[tuple[Expr, int]]:
    """The factors over the rationals, and the real ones of those such as t³ + 2 and t⁴ + 1."""
    for factor, times in sympy.factor_list(view)[1]:
        yield factor, times
        constant, power = factor.as_independent(t, as_Add=True)
        if constant and (lead := power / t**3).is_number:
            root = (
                sympy.real_root(constant / lead, 3)
                if constant.is_number
                else (constant / lead) ** (S.One / 3)
            )
            yield from ((each, times) for each in (t + root, t**2 - root * t + root**2))
        for u, a, b, c in _quadratics(factor, t, t):
            if u == t**2 and (a * c).is_positive and (gap := 2 * sqrt(a * c) - b).is_positive:
                yield from ((sqrt(a) * u + k * sqrt(gap) * t + sqrt(c), times) for k in (1, -1))


def _quadratics(view: Expr, t: Expr, meaning: Expr) -> Iterator[tuple[Expr, Expr, Expr, Expr]]:
    """u, a, b and c, if the view is a·u² + b·u + c for some power u of t."""
    if view.has(t) and view.is_polynomial(t):
        terms = dict(sympy.Poly(view, t).terms())
        half = max(terms)[0] // 2
        a, b, c = (terms.pop((k * half,), S.Zero) for k in (2, 1, 0))
        if half and not terms:
            yield meaning**half, a, b, c


def _special_functions(call: Expr, x: Expr) -> Iterator[Expr]:
    """The functions that are defined as integrals of this one."""
    u = call.args[0]
    if call.func is exp:
        yield sympy.Ei(u)
    elif call.func in (sin, cos):
        yield from (sympy.Si(u), sympy.Ci(u))
    elif call.func is log:
        yield sympy.li(u)
    a = sympy.expand(u.diff(x, 2) / 2)
    if a and not a.has(x):
        falls = a.could_extract_minus_sign()
        centred = sqrt(-a if falls else a) * sympy.expand(u.diff(x) / (2 * a))
        if call.func is exp:
            yield (sympy.erf if falls else sympy.erfi)(centred)
        elif call.func in (sin, cos):
            yield from (f(centred * sqrt(2 / sympy.pi)) for f in (sympy.fresnels, sympy.fresnelc))


def _with_quotients(formula: Expr) -> Expr:
    """With sin/cos for tan and the like, except inside functions and roots."""
    is_rational = formula.is_Add or formula.is_Mul or (formula.is_Pow and formula.exp.is_Integer)
    return (
        formula.func(*map(_with_quotients, formula.args)) if is_rational else as_quotient(formula)
    )


def _inner(formula: Expr) -> Iterator[Expr]:
    for each in _in_order(formula):
        yield from _in_order(as_quotient(each)) if each.is_Function else [each]


def _is_radical(formula: Expr) -> bool:
    return bool(formula.is_Pow and formula.exp.is_Rational and not formula.exp.is_Integer)


def _in_order(formula: Expr) -> list[Expr]:
    """Its distinct subexpressions, in an order that does not depend on hashes."""
    return list(dict.fromkeys(sympy.preorder_traversal(formula)))
