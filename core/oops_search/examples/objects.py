"""Examples given as Python values, which is also what JSON decodes to."""

import operator
from collections.abc import Iterable, Mapping, Set
from typing import Any

from oops_search.errors import InputError, unknown
from oops_search.examples import limits
from oops_search.examples.checking import Entry
from oops_search.examples.messages import located, quoted, shortened
from oops_search.examples.model import Value

_KEYS = ("input", "inputs", "output")
_TOO_LONG = 10**limits.MAX_DIGITS


def object_entries(source: Any) -> list[Entry]:
    """One entry for each term, pair, row or record of a collection."""
    if isinstance(source, Mapping):
        source = [source] if isinstance(next(iter(source), None), str) else iter(source.items())
    elif hasattr(source, "columns") and hasattr(source, "to_numpy"):
        # Iterating over a data frame gives the names of its columns.
        source = source.to_numpy()
    if not _is_list(source):
        raise InputError(f"expected a sequence, a table or a file, not {quoted(source)}")
    items = limits.at_most(limits.MAX_EXAMPLES, source, limits.TOO_MANY_EXAMPLES)
    noun = "row" if any(_is_list(item) or isinstance(item, Mapping) for item in items) else "term"
    return [object_entry(f"{noun} {number}", item) for number, item in enumerate(items, 1)]


def object_entry(place: str, item: Any) -> Entry:
    """The entry for one term, pair, row or record."""
    with located(place):
        *inputs, output = _record(item) if isinstance(item, Mapping) else _row(item)
        return Entry(place, tuple(map(_value, inputs)), None if output is None else _value(output))


def _row(item: Any) -> list[Any]:
    if not _is_list(item):
        return [item]
    row = limits.at_most(limits.MAX_ARGUMENTS + 1, item, limits.TOO_MANY_ARGUMENTS)
    if not row:
        raise InputError("the row is empty")
    return [*_arguments(row[0]), row[1]] if len(row) == 2 and isinstance(row[0], tuple) else row


def _record(record: Mapping[Any, Any]) -> list[Any]:
    for key in record:
        if key not in _KEYS:
            raise unknown("key", shortened(key) if isinstance(key, str) else quoted(key), _KEYS)
    if "output" not in record:
        raise InputError("'output' is missing")
    if ("input" in record) == ("inputs" in record):
        raise InputError("give either 'input' (one argument) or 'inputs' (a list of arguments)")
    inputs = [record["input"]] if "input" in record else _arguments(record["inputs"])
    return [*inputs, record["output"]]


def _arguments(given: Any) -> list[Any]:
    if not _is_list(given):
        raise InputError("'inputs' must be a list of arguments; for one argument, use 'input'")
    if arguments := limits.at_most(limits.MAX_ARGUMENTS, given, limits.TOO_MANY_ARGUMENTS):
        return arguments
    raise InputError("an example needs at least one argument")


def _is_list(given: object) -> bool:
    ordered = isinstance(given, Iterable) and not isinstance(given, Set | Mapping)
    return ordered and not isinstance(given, str | bytes) and getattr(given, "ndim", 1) > 0


def _value(given: Any) -> Value:
    if _is_list(given):
        return tuple(map(_scalar, limits.at_most(limits.MAX_ITEMS, given, limits.TOO_MANY_ITEMS)))
    return _scalar(given)


def _scalar(given: Any) -> int:
    if getattr(given, "ndim", None) == 0:
        given = given.tolist()
    if isinstance(given, bool):
        return given
    if isinstance(given, float) and given.is_integer():
        if abs(given) > limits.MAX_EXACT_FLOAT:
            raise InputError(f"{quoted(given)} may have been rounded; give it as an integer")
        return int(given)
    try:
        number = operator.index(given)
    except TypeError:
        raise InputError(f"{quoted(given)} is not an integer") from None
    if abs(number) >= _TOO_LONG:
        raise InputError(limits.TOO_MANY_DIGITS)
    return number
