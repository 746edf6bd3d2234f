"""Teaches Numba the machine's objects. At run time, each is just the address of the record."""

import operator
from collections.abc import Callable
from inspect import CO_VARARGS
from types import FunctionType
from typing import Any, Protocol

from numba.core import types
from numba.core.datamodel import models
from numba.core.imputils import lower_constant, lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr, signature
from numba.extending import lower_builtin, register_model, type_callable

from oops_search.kernel.access import POINTER, Access
from oops_search.kernel.layout import Layout, Place
from oops_search.kernel.refusals import FLOAT, Mistake
from oops_search.machine.state import State, links_of

Emit = Callable[[Any, Any, list[Any]], Any]
"""Writes a call's LLVM instructions, given Numba's context, the builder and the arguments."""


class Resolver(Protocol):
    layout: Layout

    def resolve(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[Any, Emit]:
        """The result type of a call, and how to emit it."""


class _Handle(types.Type):
    def __init__(self, resolver: Resolver, subject: Any, name: str) -> None:
        self.resolver = resolver
        self.subject = subject
        super().__init__(name)

    @property
    def key(self) -> Any:
        return self.resolver, self.subject

    def access(self, context: Any, builder: Any, record: Any) -> Access:
        return Access(self.resolver.layout, context, builder, record)


class PartType(_Handle):
    def __init__(self, resolver: Resolver, part: type[State]) -> None:
        super().__init__(resolver, part, part.__name__)
        self.concrete = resolver.layout.concrete(part)

    def place(self, name: str) -> Place | None:
        return self.resolver.layout.places.get((self.subject, name))

    def method(self, name: str) -> "Routine":
        return Routine(self.resolver, getattr(self.concrete, name), self)


class CellsType(_Handle):
    def __init__(self, resolver: Resolver, place: Place) -> None:
        super().__init__(resolver, place, "Cells")


class Routine(_Handle, types.Callable):
    """A plain function, or a method bound to a part, compiled for the types it is called with."""

    def __init__(
        self, resolver: Resolver, function: Callable[..., Any], owner: PartType | None = None
    ) -> None:
        super().__init__(resolver, (function, owner), function.__name__)

    def bind(self, arguments: Any) -> tuple[Any, Emit]:
        function, owner = self.subject
        return self.resolver.resolve(function, (owner, *arguments) if owner else tuple(arguments))

    def get_call_type(self, context: Any, arguments: Any, keywords: Any) -> Any:
        function, owner = self.subject
        wanted = function.__code__.co_argcount - bool(owner)
        if keywords or (len(arguments) != wanted and not function.__code__.co_flags & CO_VARARGS):
            raise Mistake(
                f"give {self} exactly {wanted} argument{'s' * (wanted != 1)}, by position"
            )
        plain = [types.unliteral(argument) for argument in arguments]
        return signature(self.bind(plain)[0], *plain, recvr=self)

    def get_call_signatures(self) -> Any:
        return [], True

    def get_impl_key(self, signature: Any) -> Any:
        return Routine


@register_model(PartType)
@register_model(CellsType)
@register_model(Routine)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, handle: _Handle) -> None:
        super().__init__(manager, handle, POINTER)


@lower_constant(Routine)
def _lower_function(context: Any, builder: Any, routine: Routine, value: Any) -> Any:
    return POINTER(None)


@lower_builtin(Routine, Routine, types.VarArg(types.Any))
def _lower_call(context: Any, builder: Any, sig: Any, values: Any) -> Any:
    routine, *arguments = sig.args
    bound = routine.subject[1] is not None
    return routine.bind(arguments)[1](context, builder, list(values if bound else values[1:]))


def _number(place: Place) -> Any:
    return types.float64 if place.field.real else types.int64


def _truncates(given: Any, taken: Any) -> bool:
    """Numba would convert in silence, where Python does not."""
    return isinstance(given, types.Float) and isinstance(taken, types.Integer)


def check_assignment(part: PartType, name: str, value: Any, loc: Any) -> None:
    place = part.place(name)
    if place is None or place.field.size is not None:
        raise Mistake(f"{part}.{name} cannot be replaced; assign to its items or fields", loc)
    if _truncates(value, _number(place)):
        raise Mistake(FLOAT, loc)


@infer_getattr
class _Attributes(AttributeTemplate):
    key = PartType

    def generic_resolve(self, part: PartType, name: str) -> Any:
        if place := part.place(name):
            return _number(place) if place.field.size is None else CellsType(part.resolver, place)
        if link := links_of(part.concrete).get(name):
            return PartType(part.resolver, link)
        member = getattr(part.concrete, name, None)
        if member is None:
            raise Mistake(
                f"{part} has no field {name!r}; declare it in the class, as `{name}: int`"
            )
        if isinstance(member, property):
            raise Mistake(f"{part}.{name} is a property; make it a method")
        if callable(member) and not isinstance(member, FunctionType):
            raise Mistake(f"{part} is a State; use its fields and its plain methods")
        return part.method(name) if callable(member) else self.context.resolve_value_type(member)


@lower_getattr_generic(PartType)
def _lower_getattr(context: Any, builder: Any, part: PartType, record: Any, name: str) -> Any:
    result = context.typing_context.resolve_getattr(part, name)
    if isinstance(result, _Handle):
        return record
    if place := part.place(name):
        return part.access(context, builder, record).read(place)
    return context.get_constant_generic(builder, result, getattr(part.concrete, name))


@lower_setattr_generic(PartType)
def _lower_setattr(context: Any, builder: Any, sig: Any, values: Any, name: str) -> None:
    part, (record, value) = sig.args[0], values
    place = part.place(name)
    part.access(context, builder, record).write(place, None, value)


def _define_operator(operation: Any, method: str, on_cells: Callable[..., Any]) -> None:
    """Cells do `on_cells`; a part calls its own method, as in Python."""
    arity = {"__len__": 0, "__getitem__": 1, "__setitem__": 2}[method]

    def infer(target: Any, *arguments: Any) -> Any:
        if not all(isinstance(argument, types.Number | types.Boolean) for argument in arguments):
            return None
        if isinstance(target, CellsType):
            taken = [types.int64, _number(target.subject)][:arity]
            result = (types.int64, _number(target.subject), types.none)[arity]
            if any(map(_truncates, arguments, taken)):
                raise Mistake(FLOAT)
            return signature(result, target, *taken)
        if isinstance(target, PartType) and hasattr(target.concrete, method):
            taken = [types.int64] * arity
            return signature(target.method(method).bind(taken)[0], target, *taken)
        return None

    def lower(context: Any, builder: Any, sig: Any, values: Any) -> Any:
        target, *arguments = sig.args
        if isinstance(target, PartType):
            return target.method(method).bind(arguments)[1](context, builder, list(values))
        return on_cells(target.access(context, builder, values[0]), target.subject, *values[1:])

    typers = (lambda a: infer(a), lambda a, i: infer(a, i), lambda a, i, v: infer(a, i, v))
    type_callable(operation)(lambda context: typers[arity])
    for handle in (CellsType, PartType):
        lower_builtin(operation, handle, *[types.Number] * arity)(lower)


_define_operator(len, "__len__", Access.length)
_define_operator(operator.getitem, "__getitem__", Access.read)
_define_operator(operator.setitem, "__setitem__", Access.write)
