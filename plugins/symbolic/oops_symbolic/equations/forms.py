"""An equation as a search sees it: peeled into simpler ones, with its coefficients as arguments."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from random import Random

import sympy
from attrs import frozen

from oops_search import Case, InputError, Node
from oops_symbolic.equations import residuals
from oops_symbolic.equations.residuals import MAX_LENGTH, OPERATIONS, PARAMETERS, draw
from oops_symbolic.expansion import expanded
from oops_symbolic.meanings import WAVES, Expr, apply, as_quotient

CASES = 6
_REWRITTEN: dict[object, Callable[[Expr], Expr]] = {
    sympy.acos: lambda u: sympy.pi / 2 - sympy.asin(u),
    sympy.acot: lambda u: sympy.atan(1 / u),
    sympy.asec: lambda u: sympy.pi / 2 - sympy.asin(1 / u),
    sympy.acsc: lambda u: sympy.asin(1 / u),
}


def meaning(tree: Node, arguments: Sequence[Expr]) -> Expr:
    if tree.name in "xyzw":
        return arguments["xyzw".index(tree.name)]
    return apply(tree.name, *(meaning(each, arguments) for each in tree.operands))


def peeled(formula: Expr, x: Expr) -> tuple[Expr, Expr, Expr] | None:
    """If x occurs only within some u: the formula with a new symbol for u, that symbol, and u."""
    t, alone = sympy.Dummy(), formula.as_independent(x, as_Add=True)[1]
    for node in sympy.preorder_traversal(formula):
        for u in (node, *node.args) if node.is_Pow or node.is_Function else ():
            outer = formula.subs(u, t) if u.has(x) and u not in (x, alone) else formula
            if not outer.has(x) and sympy.count_ops(outer) < sympy.count_ops(formula):
                return outer, t, u
    return None


@frozen
class Form:
    """The `text` of an equation for the kernel. `fixed` says which arguments are exponents."""

    text: str
    arguments: tuple[Expr, ...]
    fixed: tuple[bool, ...]

    @staticmethod
    def of(formula: Expr, x: Expr) -> "Form":
        """Numbers are arguments too, as far as there is room, so that one root serves for any."""
        words = _words(_collected(formula, x), x)
        if len(words) > MAX_LENGTH:
            raise InputError(f"multiplied out, an equation can have about {MAX_LENGTH} symbols")
        constants = {i: word for i, word in enumerate(words) if isinstance(word, _Constant)}
        by_need = sorted(constants, key=lambda i: (constants[i].value.is_number, -i))
        chosen, rest = sorted(by_need[: len(PARAMETERS)]), by_need[len(PARAMETERS) :]
        if not all(constants[i].value.is_number for i in rest):
            raise InputError(
                f"with like terms collected, an equation can have {len(PARAMETERS)} "
                "coefficients that are not numbers"
            )
        names = dict(zip(chosen, PARAMETERS, strict=False))
        names |= {i: repr(_real(constants[i].value)) for i in rest}
        text = " ".join(names.get(i, str(word)) for i, word in enumerate(words))
        own = [constants[i] for i in chosen]
        return Form(text, tuple(each.value for each in own), tuple(each.fixed for each in own))

    @property
    def has_unknown(self) -> bool:
        return "x" in self.text.split()

    def generic_cases(self) -> list[Case]:
        rng, pairs = Random(0), list(zip(self.arguments, self.fixed, strict=True))
        return self._cases(lambda: [_real(a) if fixed else draw(rng) for a, fixed in pairs])

    def own_cases(self) -> list[Case]:
        """For the arguments as they are, with positive symbols. They may have a special root."""
        rng, symbols = Random(1), sorted(sympy.Tuple(*self.arguments).free_symbols, key=str)

        def arguments() -> list[float]:
            values = {symbol: abs(draw(rng)) for symbol in symbols}
            return [_real(each.xreplace(values)) for each in self.arguments]

        if symbols:
            return self._cases(arguments)
        given = arguments()
        return [residuals.case(self.text, given)] if all(abs(a) < 1e300 for a in given) else []

    def _cases(self, arguments: Callable[[], list[float]]) -> list[Case]:
        cases = list(islice(residuals.cases(self.text, arguments), CASES))
        return cases if len(cases) == CASES else []


def _real(number: Expr) -> float:
    value = complex(number) if sympy.sympify(number).is_finite else complex("nan")
    return float("nan") if value.imag else value.real


def _collected(formula: Expr, x: Expr) -> list[tuple[Expr, Expr]]:
    """The coefficient of each term in x, without denominators, from the highest power down."""

    def rewritten(call: Expr) -> Expr:
        if call.func.__name__ in WAVES:
            return as_quotient(call)
        if call.func in _REWRITTEN:
            return _REWRITTEN[call.func](*call.args)
        return call.rewrite(sympy.log if call.func.__name__[0] == "a" else sympy.exp, deep=False)

    plain = formula.replace(
        lambda e: e.is_Function and e.has(x) and e.func.__name__.lower() not in OPERATIONS,
        rewritten,
    )
    terms = defaultdict[Expr, Expr](lambda: sympy.S.Zero)
    for term in sympy.Add.make_args(expanded(sympy.together(plain).as_numer_denom()[0])):
        coefficient, rest = term.as_independent(x, as_Add=False)
        terms[rest] += coefficient

    def rank(rest: Expr) -> tuple[object, ...]:
        return rest.has(x), sympy.default_sort_key(rest)

    return [(terms[rest], rest) for rest in sorted(terms, key=rank, reverse=True)]


@frozen
class _Constant:
    value: Expr
    fixed: bool = False


def _words(terms: Sequence[tuple[Expr, Expr]], x: Expr) -> list[str | _Constant]:
    def write(formula: Expr, is_exponent: bool = False) -> Iterator[str | _Constant]:
        if formula == x:
            yield "x"
        elif is_exponent and formula in (2, -1, sympy.S.Half):
            yield repr(float(formula))
        elif not formula.has(x):
            yield _Constant(formula, is_exponent and formula.is_number)
        elif formula.is_Pow:
            yield from (*write(formula.base), *write(formula.exp, True), "**")
        elif formula.is_Function:
            yield from (*write(*formula.args), formula.func.__name__.lower())
        else:
            yield from joined(map(write, formula.args), "+" if formula.is_Add else "*")

    def joined(parts: Iterable[Iterator[str | _Constant]], sign: str) -> Iterator[str | _Constant]:
        for i, part in enumerate(parts):
            yield from [*part, *[sign] * (i > 0)]

    factors = ([each for each in term if each != 1] or term[:1] for term in terms)
    return list(joined((joined(map(write, each), "*") for each in factors), "+"))
