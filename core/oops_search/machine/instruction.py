"""Instructions: plain functions whose signatures say all that the machine needs to know."""

import collections.abc
import inspect
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

from attrs import field, frozen

from oops_search.machine.state import State, is_part, reachable
from oops_search.machine.values import Kind, kind_named_by

F = TypeVar("F", bound=Callable[..., Any])

Perform = Annotated[int, "perform"]
"""As a return type: the number of a token, which the machine performs at once."""


@frozen
class Block:
    """A `Callable` parameter: a piece of program that follows the token, up to a `;`."""

    takes: tuple[Kind, ...]
    gives: tuple[Kind, ...]


Parameter = Kind | Block | type[State]


@frozen(eq=False)
class Token:
    name: str
    doc: str
    weight: float = field(default=1, kw_only=True)


@frozen(eq=False)
class Operation(Token):
    """A token with a type: values come off the stack, blocks follow, and results go on it."""

    takes: tuple[Kind, ...]
    blocks: tuple[Block, ...]
    gives: tuple[Kind, ...]


@frozen(eq=False)
class Instruction(Operation):
    """An operation that runs a function."""

    function: Callable[..., Any]
    parameters: Mapping[str, Parameter]
    performs: bool
    immediate: bool
    python: str | None
    like: "Instruction | None" = None

    @cached_property
    def pure(self) -> bool:
        """Whether it just works out one value, so that a program of such tokens is a formula."""
        results = [self.gives, *(block.gives for block in self.blocks)]
        return all(len(kinds) == 1 for kinds in results) and all(p.workspace for p in self.parts)

    @cached_property
    def parts(self) -> frozenset[type[State]]:
        """The parts of the machine that the function can reach."""
        return frozenset(
            reachable([p for p in self.parameters.values() if isinstance(p, type)], {})
        )


@frozen(eq=False)
class Word(Token):
    """A token that calls frozen code. A count of -1 leaves the stack as it is."""

    arguments: int
    results: int
    body: str
    returns: bool


class InstructionSet:
    """Named tokens in a fixed order. Calling the set makes a decorator that adds a function.

    A `typed` set makes any language that has it typed; its `constants` are the numbers that a
    search may write, with their weights.
    """

    def __init__(
        self,
        name: str,
        *,
        typed: bool = False,
        constants: Mapping[int, float] | None = None,
    ) -> None:
        self.name = name
        self.typed = typed
        self.constants = dict(constants or {})
        self.tokens: list[Token] = []

    def __call__(
        self,
        name: str | None = None,
        *,
        weight: float = 1,
        python: str | None = None,
        immediate: bool = False,
        like: Instruction | None = None,
    ) -> Callable[[F], F]:
        """Add an instruction. An `immediate` one runs even while tokens are being quoted.

        Exported programs use the function's own body, unless `python` says the same more neatly in
        terms of its parameters: `"sorted(xs)"`. If it obeys the same equations as an instruction on
        plain values, as a sum of vectors does those of a sum, a search prunes it `like` that one.
        """
        if callable(name):
            raise TypeError(f"write the decorator of {name.__name__} with brackets: @set()")

        def add(function: F) -> F:
            returns = get_type_hints(function, include_extras=True).get("return", ...)
            performs, parameters = returns == Perform, parameters_of(function)
            instruction = Instruction(
                name or function.__name__.rstrip("_"),
                summary(function),
                tuple(p for p in parameters.values() if isinstance(p, Kind)),
                tuple(p for p in parameters.values() if isinstance(p, Block)),
                () if performs else _results(function, returns),
                function,
                parameters,
                performs,
                immediate,
                python,
                like,
                weight=weight,
            )
            self._put(instruction)
            return function

        return add

    def _put(self, new: Instruction) -> None:
        """A function that is defined again, as in a notebook, takes the place of the old one."""
        for i, old in enumerate(self.tokens):
            same = isinstance(old, Instruction) and old.function.__name__ == new.function.__name__
            if same and old.name == new.name:
                self.tokens[i] = new
                return
        self.tokens.append(new)

    def borrow(self, other: "InstructionSet", names: str) -> None:
        """Add some of another set's tokens. What is learned with them serves both sets."""
        self.tokens += (other[name] for name in names.split())

    def __getitem__(self, name: str) -> Instruction:
        return {each.name: each for each in self.tokens if isinstance(each, Instruction)}[name]

    def word(
        self, name: str, doc: str, counts: tuple[int, int], body: str, *, returns: bool = False
    ) -> None:
        """Add a token that calls `body`, with these counts of arguments and results.

        `returns` promises that it runs no code but its own, and then comes back or halts.
        """
        self.tokens.append(Word(name, doc, *counts, body, returns))


def summary(function: Callable[..., Any]) -> str:
    """The first paragraph of a docstring, on one line."""
    return " ".join((inspect.getdoc(function) or "").split("\n\n")[0].split())


def parameters_of(function: Callable[..., Any]) -> dict[str, Parameter]:
    hints = get_type_hints(function, include_extras=True)
    parameters: dict[str, Parameter] = {}
    for name in inspect.signature(function).parameters:
        hint = hints.get(name, ...)
        if is_part(hint):
            parameters[name] = hint
        elif get_origin(hint) is collections.abc.Callable:
            takes, gives = get_args(hint)
            parameters[name] = Block(_kinds(function, name, takes), _results(function, gives))
        else:
            (parameters[name],) = _kinds(function, name, [hint])
    return parameters


def _results(function: Callable[..., Any], hint: object) -> tuple[Kind, ...]:
    if hint in (None, type(None)):
        return ()
    return _kinds(function, "the result", get_args(hint) if get_origin(hint) is tuple else [hint])


def _kinds(function: Callable[..., Any], what: str, hints: Iterable[object]) -> tuple[Kind, ...]:
    kinds = [kind_named_by(hint) for hint in hints]
    if None in kinds:
        code = function.__code__
        raise TypeError(
            f"{code.co_filename}:{code.co_firstlineno}: annotate {what} of {function.__name__} "
            "with int, bool, float, List, a Callable of those, or a State"
        )
    return tuple(filter(None, kinds))
