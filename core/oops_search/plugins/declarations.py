"""The faults of a plugin that show only in its classes."""

from collections.abc import Iterable
from types import ModuleType
from typing import Any

from oops_search.errors import InputError
from oops_search.machine.instruction import Instruction, InstructionSet
from oops_search.machine.state import Field, State, fields_of, is_part, reachable
from oops_search.machine.verifier import Verifier


def check_states(module: ModuleType, offers: Iterable[object]) -> None:
    """Refuse a `State` that is declared wrongly, or that a later one has replaced."""
    for offer in offers:
        if isinstance(offer, InstructionSet):
            for token in offer.tokens:
                if isinstance(token, Instruction):
                    _check_user(module, token.function, token.parts)
        elif isinstance(offer, Verifier):
            _check_user(module, offer.function, reachable(offer.parameters, {}))


def _check_user(module: ModuleType, function: Any, parts: Iterable[type[State]]) -> None:
    for part in parts:
        if fault := _fault(module, part):
            code = function.__code__
            raise InputError(
                f"{code.co_filename}:{code.co_firstlineno}: {function.__name__}: {fault}"
            )


def _fault(module: ModuleType, part: type[State]) -> str | None:
    latest = getattr(module, part.__qualname__, part)
    if latest is not part and is_part(latest) and latest.__module__ == part.__module__:
        return f"it uses an earlier definition of {part.__name__}; run its own definition again"
    try:
        fields = fields_of(part)
    except TypeError as error:
        return f"{error}; starting values go in the `Case`"
    bare = [name for name, v in vars(part).items() if isinstance(v, Field) and name not in fields]
    return f"{part.__name__}.{bare[0]} needs an annotation, such as `Cells`" if bare else None
