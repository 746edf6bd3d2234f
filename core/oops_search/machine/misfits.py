"""Whether a function gives what its annotation says."""

from collections.abc import Callable, Sequence
from numbers import Integral, Real
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np

_NAMES = {bool: "a bool", int: "an int", float: "a float", type(None): "nothing"}


def misfit(function: Callable[..., Any], result: object) -> str | None:
    """What is wrong with a result, and what to do about it."""
    hint = get_type_hints(function).get("return")
    if hint is None or _fits(hint, result):
        return None
    said = f"it is declared to give {_declared(hint)}, but can give {_given(result)}"
    if result is None:
        return f"{said}; end every path with a `return` of the value"
    if hint is int and isinstance(result, Real):
        return f"{said}; divide with `//`, or convert with `int(...)`"
    if hint is bool and isinstance(result, Real):
        return f"{said}; compare it, or convert with `bool(...)`"
    return f"{said}; change the annotation or the `return`"


def _fits(hint: Any, value: object) -> bool:
    if get_origin(hint) is tuple and ... not in (hints := get_args(hint)):
        return (
            isinstance(value, tuple) and len(value) == len(hints) and all(map(_fits, hints, value))
        )
    if get_origin(hint):
        item = get_args(hint)[0]
        return isinstance(value, Sequence | np.ndarray) and all(_fits(item, x) for x in value)
    kinds: dict[Any, Any] = {bool: bool | np.bool_, int: Integral | np.bool_, float: Real}
    return value is None if hint is type(None) else isinstance(value, kinds.get(hint, object))


def _declared(hint: Any) -> str:
    if get_origin(hint) is tuple and ... not in get_args(hint):
        return f"({', '.join(map(_declared, get_args(hint)))})"
    return _NAMES.get(hint, "a List")


def _given(value: object) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(_given, value[:5]))}{', ...' * (len(value) > 5)})"
    if isinstance(value, list):
        return "a List"
    return _NAMES.get(type(value), f"a {type(value).__name__}")
