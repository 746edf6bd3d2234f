"""Turns TOML tables into attrs classes, with messages for the person who wrote them."""

from collections.abc import Mapping
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args, get_origin

import attrs

from oops_search.errors import InputError, unknown

T = TypeVar("T")

_NOUNS = {
    str: "a string",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    list: "a list",
    dict: "a table",
}


def structure(table: Mapping[str, Any], kind: type[T]) -> T:
    """Unlike cattrs, this converts nothing: "dec" is not the list ["d", "e", "c"]."""
    fields = attrs.fields_dict(kind)  # type: ignore[arg-type]
    if extra := [key for key in table if key not in fields]:
        raise unknown("key", str(extra[0]), fields)
    for key, field in fields.items():
        if key not in table and field.default is attrs.NOTHING:
            raise InputError(f"the key {key!r} is missing")
    return kind(**{key: _value(key, value, fields[key].type) for key, value in table.items()})


def _value(key: str, value: Any, hint: Any) -> Any:
    options = get_args(hint) if isinstance(hint, UnionType) else [hint]
    shapes = {dict if attrs.has(o) else get_origin(o) or o: o for o in options if o is not NoneType}
    shape = float if type(value) is int and int not in shapes else type(value)
    if shape not in shapes:
        raise InputError(f"{key} must be {' or '.join(map(_NOUNS.__getitem__, shapes))}: {value!r}")
    hint = shapes[shape]
    if attrs.has(hint):
        try:
            return structure(value, hint)
        except InputError as error:
            raise InputError(f"{key}: {error}") from None
    if shape is list:
        return [_value(f"{key} {n}", item, *get_args(hint)) for n, item in enumerate(value, 1)]
    if shape is dict:
        return {
            name: _value(f"{key}.{name}", item, get_args(hint)[1]) for name, item in value.items()
        }
    return value
