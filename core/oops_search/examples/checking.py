"""Checking that examples agree with each other, and recognising a sequence among them."""

from collections.abc import Sequence

from attrs import frozen

from oops_search.errors import InputError
from oops_search.examples import limits
from oops_search.examples.messages import located
from oops_search.examples.model import Example, Examples, Value


@frozen
class Entry:
    """An unchecked example: a bare term has no inputs, and an unknown one has no output."""

    place: str
    inputs: tuple[Value, ...]
    output: Value | None


def checked(entries: Sequence[Entry], offset: int | None, shortest: int = 3) -> Examples:
    """The examples, as a sequence if they are bare terms or at least `shortest` indexed ones."""
    if not entries:
        raise InputError("the input is empty: there are no examples or terms")
    if len(entries) > limits.MAX_EXAMPLES:
        raise InputError(limits.TOO_MANY_EXAMPLES)
    if not any(entry.inputs for entry in entries):
        return _sequence(entries, offset or 0)
    _check_types(entries)
    entries = _distinct(entries)
    first = _first_index(entries) if len(entries) >= shortest else None
    if first is not None:
        return _sequence(entries, first if offset is None else offset)
    if offset is not None:
        raise InputError("an offset is only for a sequence, and this is a table of examples")
    return Examples(tuple(map(_example, entries)))


def _sequence(entries: Sequence[Entry], offset: int) -> Examples:
    terms = tuple(map(_term, entries))
    pairs = tuple(Example((n,), term) for n, term in enumerate(terms, offset) if term is not None)
    if not pairs:
        raise InputError("a sequence needs at least one known term")
    return Examples(pairs, terms, offset)


def _term(entry: Entry) -> int | None:
    if isinstance(entry.output, bool | tuple):
        raise InputError(f"{entry.place}: a term of a sequence must be an integer")
    return entry.output


def _example(entry: Entry) -> Example:
    if entry.output is None:
        raise InputError(f"{entry.place}: the output is unknown, which only a sequence allows")
    return Example(entry.inputs, entry.output)


def _first_index(entries: Sequence[Entry]) -> int | None:
    """The first input, if the inputs count up by one and the outputs are integers."""
    first = entries[0].inputs[0]
    if type(first) is not int or abs(first) > limits.MAX_OFFSET:
        return None
    indexed = all(
        entry.inputs == (n,) and not isinstance(entry.output, bool | tuple)
        for n, entry in enumerate(entries, first)
    )
    return first if indexed else None


def _distinct(entries: Sequence[Entry]) -> list[Entry]:
    seen: dict[tuple[Value, ...], Entry] = {}
    for entry in entries:
        earlier = seen.setdefault(entry.inputs, entry)
        if earlier.output != entry.output:
            raise InputError(
                f"{earlier.place} and {entry.place} contradict each other:"
                " they have the same input and different outputs"
            )
    return list(seen.values())


def _check_types(entries: Sequence[Entry]) -> None:
    first = entries[0]
    known: dict[str, tuple[str, str]] = {}
    for entry in entries:
        with located(entry.place):
            if len(entry.inputs) != len(first.inputs):
                raise InputError(
                    f"the number of arguments is {len(entry.inputs)},"
                    f" but in {first.place} it is {len(first.inputs)}"
                )
            for number, value in enumerate(entry.inputs, 1):
                _agree(known, f"argument {number}", _type(value), entry.place)
            if entry.output is not None:
                _agree(known, "the output", _type(entry.output), entry.place)


def _agree(known: dict[str, tuple[str, str]], column: str, kind: str, place: str) -> None:
    """Compare `kind` with the type known for the column, and keep the more exact of the two."""
    earlier, source = known.setdefault(column, (kind, place))
    if earlier.startswith(kind):
        return
    if not kind.startswith(earlier):
        raise InputError(f"{column} is {kind}, but in {source} it is {earlier}")
    known[column] = kind, place


def _type(value: Value) -> str:
    """The name of the type, which for an empty list is the start of both other lists' names."""
    if not isinstance(value, tuple):
        return "a boolean" if isinstance(value, bool) else "an integer"
    kinds = set(map(type, value))
    if len(kinds) > 1:
        raise InputError("a list mixes integers and booleans")
    if not kinds:
        return "a list"
    return "a list of booleans" if bool in kinds else "a list of integers"
