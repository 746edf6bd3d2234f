"""Propositional formulas: reading, writing and truth."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache

from oops_search import InputError
from oops_symbolic.logic.checker import Formula
from oops_symbolic.scanning import Scanner

IMPLIES, NOT = -1, -2
MAX_VARIABLES = 16
MAX_SYMBOLS = 300
"""Of a formula in -> and ~ alone."""

_TOKEN = re.compile(
    r"(?P<iff><-+>|<=>|[↔⇔≡])|(?P<implies>-+>|=>|[→⇒⊃])|(?P<or>\|\|?|\\/|∨|(?:v|or|OR)\b|v(?=[A-Z]))"
    r"|(?P<and>&&?|\^|/\\|∧|(?:and|AND)\b)|(?P<not>[~!¬]|-\.?|(?:not|NOT)\b)"
    r"|(?P<open>[(\[])|(?P<close>[)\]])|(?P<name>[A-Za-z](?=v[A-Z(~¬!])|[^\W\d]\w*'*)"
)


def _both(a: Formula, b: Formula) -> Formula:
    return ((a, (b,)),)


_CONNECTIVES: Sequence[tuple[str, Callable[[Formula, Formula], Formula]]] = (
    ("iff", lambda a, b: _both((a, b), (b, a))),
    ("implies", lambda a, b: (a, b)),
    ("or", lambda a, b: ((a,), b)),
    ("and", _both),
)
"""From the loosest to the tightest, each with its definition."""


def parse(text: str) -> Formula:
    """A tautology, in -> and ~ alone. Any other formula is refused with a counter-example."""
    scanner, names = Scanner(text, _TOKEN), dict[str, int]()

    def joined(level: int) -> Formula:
        if level == len(_CONNECTIVES):
            return operand()
        kind, join = _CONNECTIVES[level]
        operands = [joined(level + 1)]
        while scanner.accept(kind):
            operands.append(joined(level + 1))
        # Only -> groups to the right.
        result, *rest = operands[::-1] if kind == "implies" else operands
        for each in rest:
            result = join(each, result) if kind == "implies" else join(result, each)
            if size(result) > MAX_SYMBOLS:
                raise InputError(f"in -> and ~ alone, a formula can have {MAX_SYMBOLS} symbols")
        return result

    def operand() -> Formula:
        if scanner.next.text.lower() in ("true", "false"):
            raise scanner.error("there are no constants; write P -> P for true")
        if scanner.next.kind == "name":
            return names.setdefault(scanner.take().text, len(names))
        with scanner.nested():
            if scanner.accept("not"):
                return (operand(),)
            scanner.expect("open", "a variable, ~ or (")
            inner = joined(0)
            scanner.expect("close", "a connective or )")
            return inner

    formula = joined(0)
    scanner.expect("", "a connective")
    if len(names) > MAX_VARIABLES:
        raise InputError(f"a formula can have at most {MAX_VARIABLES} variables")
    if (row := counter_example(formula)) is not None:
        values = (f"{name} is {'true' if row >> i & 1 else 'false'}" for name, i in names.items())
        raise InputError(f"this is not a tautology: it is false when {', '.join(values)}")
    return formula


def spell(formula: Formula) -> str:
    if isinstance(formula, int):
        return "PQRSTUW"[formula] if formula < 7 else f"P{formula}"
    return f"~{spell(formula[0])}" if len(formula) == 1 else f"({' -> '.join(map(spell, formula))})"


def prefix(formula: Formula) -> Iterator[int]:
    """In Polish notation, as the kernel holds it."""
    if isinstance(formula, int):
        yield formula
    else:
        yield NOT if len(formula) == 1 else IMPLIES
        for part in formula:
            yield from prefix(part)


def size(formula: Formula) -> int:
    return 1 if isinstance(formula, int) else 1 + sum(map(size, formula))


def substituted(formula: Formula, values: Mapping[int, Formula]) -> Formula:
    if isinstance(formula, int):
        return values[formula]
    return tuple(substituted(part, values) for part in formula)


def renamed(formula: Formula) -> Formula:
    """With its variables numbered as they first appear."""
    variables = dict.fromkeys(symbol for symbol in prefix(formula) if symbol >= 0)
    return substituted(formula, {old: new for new, old in enumerate(variables)})


def truth(formula: Formula, columns: Sequence[int]) -> int:
    """A bit for each row of a truth table, given those of the variables."""
    if isinstance(formula, int):
        return columns[formula]
    return ~truth(formula[0], columns) | (truth(formula[1], columns) if formula[1:] else 0)


@cache
def columns_of(variables: int) -> list[int]:
    """Bit r of the column i is bit i of r."""
    every = (1 << (1 << variables)) - 1
    return [every // ((1 << (1 << i)) + 1) << (1 << i) for i in range(variables)]


def is_tautology(formula: Formula) -> bool:
    return counter_example(formula) is None


def counter_example(formula: Formula) -> int | None:
    """The first row of its truth table that is false."""
    variables = 1 + max(prefix(formula))
    false = ~truth(formula, columns_of(variables)) & ((1 << (1 << variables)) - 1)
    return (false & -false).bit_length() - 1 if false else None
