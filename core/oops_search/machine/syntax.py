"""Typed programs as syntax trees. Variables keep their tokens, so equal pieces are equal trees."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from oops_search.machine.instruction import Operation, Token
from oops_search.machine.language import ARGUMENT_NAMES, CLOSE, END
from oops_search.machine.rules import Kinds
from oops_search.machine.values import INT
from oops_search.machine.words import HOLES, Definition

Lookup = Callable[[str], Token | None]
THEN = ""
"""The name of a node that joins two others, of which at most one gives a value, or none at all."""


class Node(NamedTuple):
    """`binds` has, for each operand, None if it is a value, and else the variables of its block."""

    name: str
    gives: Kinds
    operands: tuple["Node", ...] = ()
    binds: tuple[Kinds | None, ...] = ()

    @property
    def variable(self) -> int | None:
        """Of a block variable: how many were bound after it."""
        return int(self.name[1:]) if self.name[:1] == "v" and self.name[1:].isdigit() else None

    def __str__(self) -> str:
        return " ".join([*self.names(), END.name])

    def names(self) -> Iterator[str]:
        values = self.binds.count(None)
        for operand in self.operands[:values]:
            yield from operand.names()
        if self.name != THEN:
            yield self.name
        for block in self.operands[values:]:
            yield from block.names()
            yield CLOSE.name


def is_tree(token: Token) -> bool:
    """Whether programs that use a token can be trees: nothing gives two values at once."""
    if not isinstance(token, Operation):
        return True
    return all(len(gives) <= 1 for gives in (token.gives, *(b.gives for b in token.blocks)))


def parse(text: str, arguments: Kinds, lookup: Lookup) -> Node:
    """The tree of a well-typed program."""
    names = iter(text.split())

    def block(variables: Kinds) -> Node:
        stack: list[Node] = []
        while (name := next(names)) not in (CLOSE.name, END.name):
            if isinstance(token := lookup(name), Operation):
                rest, binds = len(stack) - len(token.takes), [b.takes for b in token.blocks]
                operands = (*stack[rest:], *(block(variables + bound) for bound in binds))
                stack[rest:] = [
                    Node(name, token.gives, operands, (*[None] * len(token.takes), *binds))
                ]
                if not token.gives and rest and stack[-2].gives:
                    stack[-2:] = [_then(*stack[-2:])]
            elif name in _ARGUMENTS:
                stack.append(Node(name, (arguments[_ARGUMENTS[name]],)))
            else:
                stack.append(
                    Node(name, (variables[-1 - int(name[1:])] if name[0] == "v" else INT,))
                )
        while len(stack) > 1:
            stack[-2:] = [_then(*stack[-2:])]
        return stack[0] if stack else Node(THEN, ())

    return block(())


_ARGUMENTS = {name: i for i, name in enumerate(ARGUMENT_NAMES)}


def _then(first: Node, second: Node) -> Node:
    return Node(THEN, first.gives + second.gives, (first, second), (None, None))


class _Piece(NamedTuple):
    """A tree with the meaning of its free names. A number stands for the block variable so deep."""

    node: Node
    operands: Mapping[str, "_Piece"]
    variables: tuple["_Piece | int", ...]


def operand_names(definition: Definition) -> list[str]:
    return [*ARGUMENT_NAMES[: len(definition.takes)], *HOLES[: len(definition.blocks)]]


def write_out(node: Node, body_of: Callable[[str], tuple[Definition, Node] | None]) -> Node:
    """The tree with each call that has a body replaced by it."""

    def write(piece: _Piece, depth: int) -> Node:
        node, operands, variables = piece
        if (index := node.variable) is not None:
            meant = variables[-1 - index]
            if isinstance(meant, int):
                return Node(f"v{depth - 1 - meant}", node.gives)
            return write(meant, depth)
        given = [_Piece(each, operands, variables) for each in node.operands]
        if filling := operands.get(node.name):
            return write(filling._replace(variables=(*filling.variables, *given)), depth)
        if called := body_of(node.name):
            bound = dict(zip(operand_names(called[0]), given, strict=True))
            return write(_Piece(called[1], bound, ()), depth)
        written = []
        for each, binds in zip(node.operands, node.binds, strict=True):
            deeper = depth + len(binds or ())
            written.append(
                write(_Piece(each, operands, (*variables, *range(depth, deeper))), deeper)
            )
        return Node(node.name, node.gives, tuple(written), node.binds)

    return write(_Piece(node, {}, ()), 0)
