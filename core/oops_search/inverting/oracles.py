"""The user's M: the type of its argument, calls of it from Python, and its form in the kernel."""

import inspect
import math
from collections.abc import Callable, Sequence
from types import FunctionType, ModuleType
from typing import Any, get_args, get_origin

from attrs import frozen

from oops_search.builtin import proposals
from oops_search.builtin.proposals import Limits, Proposals
from oops_search.errors import InputError
from oops_search.machine.floats import as_float
from oops_search.machine.instruction import InstructionSet
from oops_search.machine.parts import Clock
from oops_search.machine.state import require
from oops_search.machine.values import BOOL, FLOAT, INT, LIST, Kind, List
from oops_search.plugins.hooks import hookimpl

NAME = "oracle"
"""Of the instruction set and the verifier that have a compiled M."""
WORDS = range(-(2**63), 2**63)


@frozen
class Shape:
    """How the search writes a p: as a `kind` of value, from whose cells `make` makes it."""

    kind: Kind
    make: Callable[[Sequence[int]], Any]
    within: range = WORDS
    compilable: bool = True


def shape_of(annotation: object) -> Shape:
    simple: dict[object, Shape] = {
        int: Shape(INT, lambda cells: cells[0]),
        bool: Shape(BOOL, lambda cells: bool(cells[0])),
        float: Shape(FLOAT, lambda cells: as_float(cells[0])),
        bytes: Shape(LIST, bytes, range(256), False),
        str: Shape(LIST, lambda cells: "".join(map(chr, cells)), range(0xD800), False),
    }
    origin, items = get_origin(annotation) or annotation, get_args(annotation) or (int,)
    if origin in (list, tuple, Sequence) and items[0] in (int, bool):
        item, whole = items[0], tuple if origin is tuple else list
        if get_origin(annotation) is not tuple or items[1:] == (...,):
            within = range(2) if item is bool else WORDS
            return Shape(LIST, lambda cells: whole(map(item, cells)), within)
    if isinstance(annotation, type) and annotation in simple:
        return simple[annotation]
    raise InputError(
        "annotate the argument of M as int, bool, float, str, bytes, list[int], list[bool] or "
        f"tuple[int, ...]{'' if annotation is inspect.Parameter.empty else f', not {annotation}'}"
    )


class Oracle:
    """Calls M once for each distinct p."""

    def __init__(self, function: Callable[[Any], Any], takes: object = None) -> None:
        self.function = function
        self.name = getattr(function, "__qualname__", type(function).__name__)
        self.returns: object = None
        if takes is None:
            try:
                signature = inspect.signature(function, eval_str=True)
                signature.bind(0)
            except (TypeError, ValueError, NameError) as error:
                raise InputError(f"M must be an annotated function of one p: {error}") from None
            takes = next(iter(signature.parameters.values())).annotation
            self.returns = signature.return_annotation
        self.shape = shape_of(takes)
        self.values: dict[tuple[int, ...], Any] = {}

    def __call__(self, cells: tuple[int, ...]) -> Any:
        if cells not in self.values:
            try:
                self.values[cells] = self.function(self.shape.make(cells))
            except Exception as error:
                error.add_note(f"{self.name} raised this for p = {self.shape.make(cells)!r}")
                raise
        return self.values[cells]

    @property
    def compilable(self) -> bool:
        """Whether it is worth trying."""
        plain = getattr(self.function, "py_func", self.function)
        return self.shape.compilable and isinstance(plain, FunctionType)

    def plugin(self, cost: int, gives: Kind | None) -> ModuleType:
        """Offers a verifier that calls M, and if M `gives` a known type, the token `M`."""
        function, kind = self.function, self.shape.kind
        argument, cells = _ARGUMENTS[kind], _CELLS[kind]

        def is_promising(state: Proposals) -> bool:
            state.clock.charge(cost)
            if not proposals.is_new(state):
                return False
            # Should M raise or overflow, the journal stays, and Python calls M to see why.
            value = float(function(argument(state)))
            if state.bounds[0] < value < state.bounds[1] or value == math.inf:
                return True
            state.journal.length = 0
            return False

        def apply(p: Any, clock: Clock, limits: Limits) -> Any:
            """The user's M."""
            require(limits.allow(cells(p)))
            clock.charge(cost)
            return function(p)

        own = InstructionSet(NAME)
        if gives in _ANNOTATIONS:
            apply.__annotations__ |= {"p": _ANNOTATIONS[kind], "return": _ANNOTATIONS[gives]}
            own("M", weight=12)(apply)
        module = ModuleType(NAME)
        vars(module).update(
            oops_instruction_sets=hookimpl(lambda: [own]),
            oops_verifiers=hookimpl(lambda: [proposals.verifier(NAME, is_promising)]),
        )
        return module


_ANNOTATIONS: dict[Kind | None, object] = {INT: int, BOOL: bool, FLOAT: float, LIST: List}
_CELLS: dict[Kind, Callable[[Any], Any]] = {
    INT: lambda p: (p,),
    BOOL: lambda p: (int(p),),
    FLOAT: lambda p: (0,),
    LIST: lambda p: p,
}
_ARGUMENTS: dict[Kind, Callable[[Proposals], Any]] = {
    INT: lambda state: state.answer.given,
    BOOL: lambda state: state.answer.given != 0,
    FLOAT: lambda state: as_float(state.answer.given),
    LIST: lambda state: state.answer.arena.open(state.answer.given),
}
