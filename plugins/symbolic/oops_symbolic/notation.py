"""Mathematics as people type it, to SymPy and back. Nothing is ever run as Python."""

import builtins
import keyword
import re
import unicodedata
from collections.abc import Callable
from functools import partial

import sympy
from attrs import frozen
from sympy.core.alphabets import greeks
from sympy.printing.str import StrPrinter

from oops_search import InputError, unknown
from oops_symbolic.meanings import WAVES, Expr, as_quotient
from oops_symbolic.scanning import MAX_CHARACTERS, Scanner, Token

MAX_POWER = 100
MAX_BITS = 4000
"""Of a number's numerator or denominator."""

_TRIGONOMETRIC = [f"{f}{h}" for f in WAVES for h in ("", "h")]
FUNCTIONS: dict[str, Callable[[Expr], Expr]] = {
    **{name: getattr(sympy, name) for name in ("sqrt", "exp", "log", *_TRIGONOMETRIC)},
    **{f"{a}{f}": getattr(sympy, f"a{f}") for f in _TRIGONOMETRIC for a in ("a", "arc")},
    **{f"log{base}": partial(lambda b, x: sympy.log(x, b), base) for base in (2, 10)},
    "cbrt": lambda x: -sympy.cbrt(-x) if x.is_negative else sympy.cbrt(x),
    "ln": sympy.log,
    "abs": sympy.Abs,
}
_CONSTANTS = {"%e": sympy.E, "%pi": sympy.pi, "pi": sympy.pi, "π": sympy.pi, "%i": sympy.I}
_LETTER = "A-Za-zΑ-Ωα-ορ-ω"
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)|(?P<raised>⁻?[⁰¹²³⁴-⁹]+)"
    rf"|(?P<name>[π√]|%?[{_LETTER}][{_LETTER}0-9_]*)|(?P<power>\^|\*\*)|(?P<times>[*×·⋅])"
    r"|(?P<over>[/÷])|(?P<plus>\+)|(?P<minus>[-−–])|(?P<open>[(\[{])|(?P<close>[)\]}])"
    r"|(?P<equals>==?)|(?P<comma>,)"
)
_FUNCTION = "|".join(sorted(FUNCTIONS, key=len, reverse=True))
_DIFFERENTIAL = sympy.Dummy()
_LOWERED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")


@frozen
class Reading:
    """`divisors` must not be 0. SymPy may have cancelled them from the `formula`."""

    formula: Expr
    x: Expr
    divisors: tuple[Expr, ...]


def read(text: str, variable: str, equation: bool = False) -> Reading:
    """An integrand, or the left side of an equation less its right side."""
    if not variable.isidentifier() or variable in FUNCTIONS or variable in _CONSTANTS:
        raise InputError(f"{variable!r} cannot be the name of a variable")
    parser = _Parser(text, variable, equation)
    scanner, formula = parser.scanner, parser.sum()
    if equation and scanner.accept("equals"):
        formula -= parser.sum()
    scanner.expect("", "an operator")
    if formula.has(sympy.zoo, sympy.nan, sympy.oo, -sympy.oo):
        raise InputError("the formula has no value, as when it divides by 0")
    if formula.has(_DIFFERENTIAL) and (formula := formula / _DIFFERENTIAL).has(_DIFFERENTIAL):
        raise InputError(f"d{variable} must be a factor of the whole integrand, or be left out")
    x = sympy.Symbol(variable)
    if not formula.has(x) and len(variable) == 1:
        for name in sorted(each.name for each in formula.free_symbols if variable in each.name):
            raise InputError(f"{name!r} is read as one symbol; write * in a product with {x}")
    return Reading(formula, x, tuple(parser.divisors))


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


def _upright(character: str) -> str:
    """A typesetter's italic letters are the plain ones."""
    is_styled = unicodedata.decomposition(character).startswith("<font>")
    return unicodedata.normalize("NFKC", character) if is_styled else character


class _Parser:
    def __init__(self, text: str, variable: str, equation: bool) -> None:
        self.variable = variable
        self.differential = "" if equation else f"d{variable}"
        self.divisors: list[Expr] = []
        self.scanner = scanner = Scanner("".join(map(_upright, text[: MAX_CHARACTERS + 1])), _TOKEN)
        scanner.tokens = tokens = [part for each in scanner.tokens for part in self._split(each)]
        if not equation and len(tokens) > 2 and tokens[-3].kind not in ("plus", "minus", "over"):
            if (last := tokens[-2]).text == self.differential:
                del tokens[-2 - (tokens[-3].kind == "times") : -1]
            elif re.fullmatch("d[a-z]", last.text) and tokens[-3].kind != "times":
                raise scanner.error(f"the variable is {variable}; name another with --for", last)
        # Elsewhere e may be an eccentricity, and in an equation E an energy. So they are symbols
        # unless they are raised to something other than a number.
        raised = {
            base.text
            for base, power, exponent in zip(tokens, tokens[1:], tokens[2:], strict=False)
            if power.kind == "power" and exponent.kind != "number"
        }
        euler = (raised if equation else {*raised, "E"}) & {"e", "E"} - {variable}
        self.constants = _CONSTANTS | dict.fromkeys(euler, sympy.E)
        self.constants[self.differential] = _DIFFERENTIAL

    def _split(self, token: Token) -> list[Token]:
        """`ax` is a product, `sin2x` a call and `xcosx` both. A name in doubt is refused."""
        name, x, dx = token.text, self.variable, self.differential
        if token.kind != "name" or name.lower() in (*FUNCTIONS, *greeks) or name in (x, dx):
            return [token]
        call = re.fullmatch(f"({x})?({_FUNCTION}|pi)([0-9]+)?({x})?({dx})?", name)
        product = (
            re.fullmatch(f"(?:([^%])?({x})|({x})([^_0-9]))({dx})?", name) if len(x) == 1 else None
        )
        if match := call or product:
            kinds = {True: "number", False: "name"}
            pieces = ((piece, match.start(i)) for i, piece in enumerate(match.groups(), 1) if piece)
            return [Token(kinds[piece.isdigit()], piece, token.start + at) for piece, at in pieces]
        short = len(x) == 1 and x in name and len(name) == 3 and name.isalpha()
        if (
            short
            or re.match(f"({_FUNCTION})[_0-9]", name)
            or re.search(f"({_FUNCTION})[0-9]*{x}$", name)
        ):
            raise self.scanner.error(
                f"{name!r} is unclear; write * and brackets, or rename it", token
            )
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
                self.divisors.append(self.signed())
                result /= self.divisors[-1]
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
            last, following = scanner.tokens[scanner.position - 1], scanner.next
            joined = following[1:] == (self.variable, last.start + len(last.text))
            is_number = base.is_number or str(base) == "e"
            if joined and (last.kind == "name" or (last.kind == "number" and is_number)):
                raise scanner.error("write the exponent in brackets, or * after it")
        else:
            return base
        self.divisors += [base] if exponent.is_negative else []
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
        if (name := token.text) == "√":
            with scanner.nested():
                return sympy.sqrt(self.atom())
        if name.lower() in FUNCTIONS:
            with scanner.nested():
                return self.call(name.lower(), token)
        if name in self.constants:
            return self.constants[name]
        if name.startswith("%"):
            raise scanner.error(str(unknown("constant", name, _CONSTANTS)), token)
        is_word = len(name) > 1 and name.isalpha() and name.lower() not in (*greeks, self.variable)
        if (
            self._is_call(name)
            if scanner.next.kind == "open"
            else is_word and scanner.next.kind in ("name", "number")
        ):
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
            argument, *base = self.bracketed(2 if token.text == "log" else 1)
        else:
            argument, base = self.signed(), []
            while scanner.next.kind == "name" and scanner.next.text.lower() not in FUNCTIONS:
                argument *= self.signed()
        if name == "exp":
            return self._bounded(sympy.E, power * argument, token)
        value = FUNCTIONS[name](argument)
        self.divisors += (
            [argument] if name.startswith(("log", "ln")) else [sympy.denom(as_quotient(value))]
        )
        return (value / (sympy.log(*base) if base else 1)) ** power
