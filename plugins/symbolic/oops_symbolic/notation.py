"""Mathematics as people type it, to SymPy and back. Nothing is ever run as Python."""

import builtins
import keyword
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import sympy
from sympy.printing.str import StrPrinter

from oops_search import InputError, unknown
from oops_symbolic.scanning import Scanner, Token

Expr = Any
MAX_POWER = 100
MAX_BITS = 4000
"""Of a number's numerator or denominator."""

_TRIGONOMETRIC = [f"{f}{h}" for f in ("sin", "cos", "tan", "cot", "sec", "csc") for h in ("", "h")]
FUNCTIONS: dict[str, Callable[[Expr], Expr]] = {
    **{name: getattr(sympy, name) for name in ("sqrt", "cbrt", "exp", "log", *_TRIGONOMETRIC)},
    **{f"{a}{f}": getattr(sympy, f"a{f}") for f in _TRIGONOMETRIC for a in ("a", "arc")},
    **{f"log{base}": partial(lambda b, x: sympy.log(x, b), base) for base in (2, 10)},
    "ln": sympy.log,
    "abs": sympy.Abs,
}
_CONSTANTS = {"%e": sympy.E, "%pi": sympy.pi, "pi": sympy.pi, "π": sympy.pi, "%i": sympy.I}
_WORDS = ("mu", "nu", "xi", "pi", "ln")
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)|(?P<raised>⁻?[⁰¹²³⁴-⁹]+)"
    r"|(?P<name>[π√]|%?[^\W\d_⁰¹²³⁴-⁹](?:(?![⁰¹²³⁴-⁹])\w)*)|(?P<power>\^|\*\*)|(?P<times>[*×·⋅])"
    r"|(?P<over>[/÷])|(?P<plus>\+)|(?P<minus>[-−–])|(?P<open>[(\[{])|(?P<close>[)\]}])"
    r"|(?P<equals>==?)|(?P<comma>,)"
)
_LOWERED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")


def parse(text: str, variable: str, equation: bool = False) -> tuple[Expr, Expr]:
    """The formula, or the left side of an equation less its right side; and the variable."""
    if not variable.isidentifier() or variable in FUNCTIONS or variable in _CONSTANTS:
        raise InputError(f"{variable!r} cannot be the name of a variable")
    parser = _Parser(text, variable)
    scanner, formula = parser.scanner, parser.sum()
    if equation and scanner.accept("equals"):
        formula -= parser.sum()
    scanner.expect("", "an operator")
    if formula.has(sympy.zoo, sympy.nan, sympy.oo, -sympy.oo):
        raise InputError("the formula has no value, as when it divides by 0")
    x = sympy.Symbol(variable)
    if not formula.has(x) and len(variable) == 1:
        for name in (each.name for each in formula.free_symbols if variable in each.name):
            raise InputError(
                f"{name!r} is read as one symbol; write * in a product with {variable}"
            )
    return formula, x


def spell(formula: Expr) -> str:
    """Text that `sympy.sympify` reads back, whatever the names of the symbols."""
    return str(_Printer().doprint(formula))


class _Printer(StrPrinter):  # type: ignore[misc]
    def _print_Symbol(self, symbol: Expr) -> str:
        name = str(symbol.name)
        taken = name in sympy.__all__ or hasattr(builtins, name) or keyword.iskeyword(name)
        return name if name.isidentifier() and name.isascii() and not taken else f"Symbol({name!r})"

    def _print_Float(self, number: Expr) -> str:
        return repr(float(number))


class _Parser:
    def __init__(self, text: str, variable: str) -> None:
        self.variable = variable
        self.scanner = scanner = Scanner(
            re.sub(rf"(?<=[\s)*])\*?d{variable}\s*$", "", text), _TOKEN
        )
        scanner.tokens = tokens = [part for each in scanner.tokens for part in self._split(each)]
        # Elsewhere e may be an eccentricity, and E an energy. So they are symbols unless they are
        # raised to something other than a number.
        raised = (
            base.text
            for base, power, exponent in zip(tokens, tokens[1:], tokens[2:], strict=False)
            if power.kind == "power" and exponent.kind != "number"
        )
        self.constants = _CONSTANTS | dict.fromkeys({*raised} & {"e", "E"} - {variable}, sympy.E)

    def _split(self, token: Token) -> list[Token]:
        """`ax` is a product, `sinx` a call and `xsin` both."""
        name, x = token.text, self.variable
        if token.kind == "name" and name.isalpha() and name not in (*FUNCTIONS, *_WORDS, x):
            for first, second in ((name.removesuffix(x), x), (x, name.removeprefix(x))):
                other = first if second == x else second
                if first + second == name and (len(other) == len(x) == 1 or other in FUNCTIONS):
                    later = Token("name", second, token.start + len(first))
                    return [token._replace(text=first), later]
        return [token]

    def sum(self) -> Expr:
        terms = [self.product()]
        while self.scanner.next.kind in ("plus", "minus"):
            terms.append(self.product())
        return sympy.Add(*terms)

    def product(self) -> Expr:
        scanner, result = self.scanner, self.signed()
        while True:
            if scanner.accept("over"):
                result /= self.signed()
            elif scanner.accept("times") or scanner.next.kind in ("name", "open"):
                result *= self.signed()
            else:
                return result

    def signed(self) -> Expr:
        scanner = self.scanner
        if scanner.next.kind not in ("plus", "minus"):
            return self.raised(self.atom())
        with scanner.nested():
            return (-1 if scanner.take().kind == "minus" else 1) * self.signed()

    def raised(self, base: Expr) -> Expr:
        scanner, token = self.scanner, self.scanner.next
        if scanner.accept("raised"):
            exponent = sympy.Integer(token.text.translate(_LOWERED))
        elif scanner.accept("power"):
            with scanner.nested():
                exponent = self.signed()
        else:
            return base
        return self._bounded(base, exponent, token)

    def _bounded(self, base: Expr, exponent: Expr, token: Token) -> Expr:
        """SymPy works out powers of numbers at once, and later steps multiply out the others."""
        most = max([1, *(abs(each) for each in exponent.atoms(sympy.Rational))])
        numbers = base.atoms(sympy.Rational)
        for logarithm in exponent.atoms(sympy.log):
            numbers |= logarithm.atoms(sympy.Rational)
        bits = (max(abs(n.p), n.q).bit_length() for n in numbers)
        if most * max(bits, default=0) > MAX_BITS:
            raise self.scanner.error(f"a number can have at most {MAX_BITS:,} bits", token)
        result = base**exponent
        if any(p.exp.is_Rational and abs(p.exp) > MAX_POWER for p in result.atoms(sympy.Pow)):
            raise self.scanner.error(f"an exponent can be at most {MAX_POWER}", token)
        return result

    def atom(self) -> Expr:
        scanner, token = self.scanner, self.scanner.next
        if scanner.accept("number"):
            digits, _, exponent = token.text.lower().partition("e")
            if len(digits) + abs(int(exponent or 0)) > MAX_BITS // 4:
                raise scanner.error(f"a number can have at most {MAX_BITS // 4:,} digits", token)
            return sympy.Rational(token.text)
        if not scanner.accept("name"):
            return self.bracketed()[0]
        name = {"√": "sqrt"}.get(token.text, token.text)
        if name.lower() in FUNCTIONS:
            with scanner.nested():
                return self.call(name.lower(), token)
        if name in self.constants:
            return self.constants[name]
        if name.startswith("%"):
            raise scanner.error(str(unknown("constant", name, _CONSTANTS)), token)
        if scanner.next.kind == "open" and self._is_call(name):
            raise scanner.error(str(unknown("function", name, FUNCTIONS)), token)
        return sympy.Symbol(name)

    def _is_call(self, name: str) -> bool:
        """`a(x + 1)` is a product, but `f(x + 1)` and `a(x)` are not."""
        tokens, at = self.scanner.tokens, self.scanner.position
        is_lone = [each.kind for each in tokens[at + 1 : at + 3]] == ["name", "close"]
        return name != self.variable and (len(name) > 1 or name in "fgh" or is_lone)

    def bracketed(self, most: int = 1) -> list[Expr]:
        scanner, opener = self.scanner, self.scanner.next.text
        with scanner.nested():
            scanner.expect("open", "a number, a name or (")
            inside = [self.sum()]
            while len(inside) < most and scanner.accept("comma"):
                inside.append(self.sum())
            closer = ")]}"["([{".index(opener)]
            if scanner.next.text != closer:
                raise scanner.expected(f"an operator or {closer}")
            scanner.take()
            return inside

    def call(self, name: str, token: Token) -> Expr:
        """`sin^2 3x` is the square of sin(3x)."""
        scanner, marker = self.scanner, sympy.Dummy()
        power = self.raised(marker).as_base_exp()[1]
        if not (power.is_Integer and power > 0):
            raise scanner.error("write an inverse like asin(x), and a power like sin(x)^n", token)
        if scanner.next.kind == "open":
            argument, *base = self.bracketed(2 if name == "log" else 1)
        else:
            argument, base = self.signed(), []
            while scanner.next.kind == "name" and scanner.next.text.lower() not in FUNCTIONS:
                argument *= self.signed()
        if name == "exp":
            return self._bounded(sympy.E, power * argument, token)
        return (FUNCTIONS[name](argument) / (sympy.log(*base) if base else 1)) ** power
