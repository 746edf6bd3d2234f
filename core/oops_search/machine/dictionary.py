"""A language together with the words and solutions that its programs may call."""

from collections.abc import Mapping
from functools import cache

from oops_search.machine import syntax
from oops_search.machine.closures import Recursion
from oops_search.machine.instruction import Instruction, Token
from oops_search.machine.language import Language
from oops_search.machine.rules import Kinds
from oops_search.machine.syntax import Node
from oops_search.machine.words import Definition, called_by


class Dictionary:
    """`definitions` may grow, and a body may be rewritten, but a name keeps its meaning."""

    def __init__(self, language: Language, definitions: Mapping[str, Definition]) -> None:
        self.language = language
        self.definitions = definitions
        self.tree = cache(self._tree)

    def lookup(self, name: str) -> Token | None:
        return self.language.named.get(name) or self.definitions.get(name)

    def parse(self, text: str, arguments: Kinds) -> Node:
        return syntax.parse(text, arguments, self.lookup)

    def write_out(self, node: Node, solutions: bool = False) -> Node:
        """The same without words, and if asked without calls of solutions."""

        def body_of(name: str) -> tuple[Definition, Node] | None:
            called = self.definitions.get(name)
            if called is None or (called.is_solution and not solutions):
                return None
            return called, self.tree(called)

        return syntax.write_out(node, body_of)

    def calls(self, text: str) -> dict[str, str]:
        """The body of all that a program needs, by name."""
        return {each.name: each.body for each in called_by(text, self.definitions)}

    def is_formula(self, definition: Definition, recursive: bool = False) -> bool:
        """Whether it has no effects, and so has a form in Python, perhaps a `recursive` one."""
        names = (
            n for each in called_by(definition.name, self.definitions) for n in each.body.split()
        )
        used = (token for token in map(self.lookup, names) if isinstance(token, Instruction))
        return all(each.pure or (recursive and Recursion in each.parts) for each in used)

    def _tree(self, definition: Definition) -> Node:
        holes = definition.holes
        return syntax.parse(
            definition.body, definition.takes, lambda name: holes.get(name) or self.lookup(name)
        )
