"""Formulas with named variables, which framings can put together without minding their scopes."""

from collections.abc import Callable, Iterator, Mapping

from attrs import frozen

from oops_search.machine.language import (
    ARGUMENT_NAMES,
    CLOSE,
    END,
    MIN_LITERAL,
)
from oops_search.machine.syntax import Node


@frozen(eq=False)
class Var:
    """A variable, known by its identity."""


@frozen
class Call:
    name: str
    arguments: tuple["Term", ...]
    blocks: tuple["Function", ...] = ()


Term = Call | Var | int


@frozen
class Function:
    """A whole program, or a block. Calling it on terms puts them in place of its variables."""

    variables: tuple[Var, ...]
    body: Term

    @staticmethod
    def of(body: Callable[..., Term], arity: int | None = None) -> "Function":
        variables = tuple(
            Var() for _ in range(body.__code__.co_argcount if arity is None else arity)
        )
        return Function(variables, body(*variables))

    def __call__(self, *arguments: Term) -> Term:
        return _substitute(self.body, dict(zip(self.variables, arguments, strict=False)))

    def instructions(self) -> set[str]:
        return {term.name for term in walk(self.body) if isinstance(term, Call)}

    def uses(self, index: int) -> bool:
        return any(term is self.variables[index] for term in walk(self.body))


def call(name: str, *operands: Term | Callable[..., Term]) -> Term:
    """Apply an instruction, with lambdas for its blocks: `call("map", xs, lambda x: ...)`."""
    arguments = tuple(operand for operand in operands if not callable(operand))
    blocks = (operand for operand in operands if callable(operand))
    return Call(
        name, arguments, tuple(b if isinstance(b, Function) else Function.of(b) for b in blocks)
    )


def plus(term: Term, n: int) -> Term:
    """`term + n`, folded into any number that the term itself ends by adding."""
    match term:
        case int():
            return term + n
        case Call("inc" | "dec" as name, (inner,)):
            return plus(inner, n + (1 if name == "inc" else -1))
        case Call("add" | "sub" as name, (inner, int(m))):
            return plus(inner, n + (m if name == "add" else -m))
    if abs(n) == 1:
        return Call("inc" if n > 0 else "dec", (term,))
    return Call("add" if n > 0 else "sub", (term, abs(n))) if n else term


def without_steps(term: Term) -> Term:
    """The same with `1 add` and `1 sub` for `inc` and `dec`."""
    if not isinstance(term, Call):
        return term
    arguments = tuple(map(without_steps, term.arguments))
    if term.name in ("inc", "dec"):
        return Call("add" if term.name == "inc" else "sub", (*arguments, 1))
    blocks = tuple(Function(block.variables, without_steps(block.body)) for block in term.blocks)
    return Call(term.name, arguments, blocks)


def walk(term: Term) -> Iterator[Term]:
    yield term
    if isinstance(term, Call):
        for part in (*term.arguments, *(block.body for block in term.blocks)):
            yield from walk(part)


def _substitute(term: Term, values: Mapping[Var, Term]) -> Term:
    if not isinstance(term, Call):
        return values.get(term, term) if isinstance(term, Var) else term
    arguments = tuple(_substitute(argument, values) for argument in term.arguments)
    blocks = tuple(Function(b.variables, _substitute(b.body, values)) for b in term.blocks)
    changed = Call(term.name, arguments, blocks)
    return plus(changed, 0) if term.name in ("inc", "dec", "add", "sub") else changed


def to_function(node: Node, arity: int) -> Function:
    """The function that a syntax tree of pure instructions stands for."""
    arguments = {name: Var() for name in ARGUMENT_NAMES[:arity]}

    def term(node: Node, scope: tuple[Var, ...]) -> Term:
        if (index := node.variable) is not None:
            return scope[-1 - index]
        if node.name in arguments:
            return arguments[node.name]
        if node.name.lstrip("-").isdigit():
            return int(node.name)
        values, blocks = [], []
        for operand, binds in zip(node.operands, node.binds, strict=True):
            if binds is None:
                values.append(term(operand, scope))
            else:
                variables = tuple(Var() for _ in binds)
                blocks.append(Function(variables, term(operand, scope + variables)))
        return Call(node.name, tuple(values), tuple(blocks))

    return Function(tuple(arguments.values()), term(node, ()))


def spell(function: Function) -> str:
    """The program of a tree, as text."""

    def names(term: Term, scope: tuple[Var, ...]) -> Iterator[str]:
        if isinstance(term, Call):
            for argument in term.arguments:
                yield from names(argument, scope)
            yield term.name
            for block in term.blocks:
                yield from names(block.body, scope + block.variables)
                yield CLOSE.name
        elif isinstance(term, int):
            yield str(term) if term >= MIN_LITERAL else f"{-term} neg"
        elif term in scope:
            yield f"v{scope[::-1].index(term)}"
        else:
            yield ARGUMENT_NAMES[function.variables.index(term)]

    return " ".join([*names(function.body, ()), END.name])
