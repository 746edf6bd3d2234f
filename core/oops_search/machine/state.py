"""State: what the machine remembers, declared so that it can run plain or compiled."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import Enum, auto
from functools import lru_cache
from typing import Any, ClassVar, TypeVar, cast, get_origin, get_type_hints

from attrs import evolve, frozen

S = TypeVar("S", bound="State")
F = TypeVar("F", bound=Callable[..., Any])


class Illegal(Exception):
    """The program has done something that the language forbids, and halts."""


def require(condition: object) -> None:
    """Halt the program unless `condition` holds."""
    if rarely(not condition):
        raise Illegal


def overflow() -> None:
    """Leave the case undecided, because a value is too large for this machine."""
    raise OverflowError


def rarely(condition: bool) -> bool:
    """The condition, with a hint that keeps its branch out of the kernel's straight path."""
    return condition


def wrapped(value: int) -> int:
    """A hash or a mask, cut to 64 bits as the kernel would have it."""
    return (value + 2**63) % 2**64 - 2**63


def outlined(method: F) -> F:
    """Compile a method as a real call, which may recur. It takes nothing and gives an outcome."""
    method.__dict__["outlined"] = True
    return method


class Storage(Enum):
    """Where a field lives in the kernel. `kernel.layout` draws the picture."""

    CELL = auto()  # one for each case; backtracking undoes it
    REGISTER = auto()  # the same, for the few fields that nearly every token changes
    SCRATCH = auto()  # one for each case; never undone, so only for what is written once
    PATH = auto()  # one for all cases; backtracking undoes it
    SHARED = auto()  # one for all cases; never undone
    TABLE = auto()  # an array of any length that the caller owns


@frozen
class Field:
    """A number, or `size` numbers."""

    storage: Storage
    size: int | None = None
    real: bool = False


def cells(size: int) -> Any:
    """Declare a field of `size` integers, all 0 at the start of a case."""
    return Field(Storage.CELL, size)


def register() -> Any:
    return Field(Storage.REGISTER)


def scratch(size: int | None = None) -> Any:
    return Field(Storage.SCRATCH, size)


def path() -> Any:
    """Declare a number that all the cases share. Backtracking undoes its changes."""
    return Field(Storage.PATH)


def shared(size: int | None = None) -> Any:
    """Declare room to work in. It is never undone, so a program must write before it reads."""
    return Field(Storage.SHARED, size)


def table() -> Any:
    """Declare a NumPy array that the first case supplies, and that instructions only read."""
    return Field(Storage.TABLE, 0)


class Cells:
    """A fixed number of integers. An index outside 0..size-1 halts the program."""

    __slots__ = ("size", "written")

    def __init__(self, size: int) -> None:
        self.size = size
        self.written: dict[int, int] = {}

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, index: int) -> int:
        if not 0 <= index < self.size:
            raise Illegal
        return self.written.get(index, 0)

    def __setitem__(self, index: int, value: int) -> None:
        if not 0 <= index < self.size:
            raise Illegal
        self.written[index] = value

    def fill(self, values: Iterable[int], start: int = 0) -> None:
        for index, value in enumerate(values, start):
            self[index] = value


Reals = Any
"""Cells that hold floats."""


class State:
    """A part of the machine. Instructions and verifiers get one by naming it in an annotation.

    A field is an `int`, a `float`, a run of `cells(n)`, or another part. Backtracking undoes every
    change.
    """

    passive: ClassVar[bool] = False
    """True of a part that cannot change a verifier's mind."""
    workspace: ClassVar[bool] = False
    """True of a part that holds only values that never change, and room to work them out.

    An instruction that uses it is still pure.
    """

    def __init__(self, **start: float | Iterable[float]) -> None:
        """Starting values for some of the fields, to be listed in a `Case`."""
        if extra := start.keys() - fields_of(type(self)).keys():
            raise TypeError(f"{type(self).__name__} has no field {min(extra)!r}")
        vars(self).update(start)


def is_part(annotation: object) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, State)


def _for_each_part(function: F) -> F:
    return cast(F, lru_cache(maxsize=1024)(function))


@_for_each_part
def links_of(part: type[State]) -> Mapping[str, type[State]]:
    """The fields that refer to other parts."""
    return {name: hint for name, hint in get_type_hints(part).items() if is_part(hint)}


@_for_each_part
def fields_of(part: type[State]) -> Mapping[str, Field]:
    """The fields that hold numbers."""
    fields = {}
    for name, hint in get_type_hints(part).items():
        if get_origin(hint) is ClassVar or is_part(hint):
            continue
        declared = getattr(part, name, None)
        if isinstance(declared, Field):
            fields[name] = evolve(declared, real=hint in (float, Reals))
        elif hint in (int, float) and declared is None:
            fields[name] = Field(Storage.CELL, real=hint is float)
        else:
            raise TypeError(
                f"{part.__name__}.{name} must be `int`, `float`, `Cells = cells(n)` or a State"
            )
    return fields


Variants = Mapping[type[State], type[State]]
"""For some parts, the subclass that stands in for them in one particular machine."""


def reachable(roots: Iterable[type[State]], variants: Variants) -> Iterator[type[State]]:
    """The given parts and all that they refer to, once each, in a fixed order."""
    order = list(dict.fromkeys(roots))
    for part in order:
        yield part
        links = links_of(variants.get(part, part)).values()
        order += [link for link in dict.fromkeys(links) if link not in order]


def variant(part: type[S], **members: Any) -> type[S]:
    """A subclass with some constants, sizes or methods replaced."""
    return type(part.__name__, (part,), {"__module__": part.__module__, **members})
