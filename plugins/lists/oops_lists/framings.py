"""Where the examples show that a function maps or filters a list, search for its block alone."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from oops_search import (
    MAX_ARGUMENTS,
    Draft,
    Example,
    Examples,
    Framing,
    Function,
    Term,
    call,
    has_flags,
)

MAX_WORK = 20_000


def frame(examples: Examples) -> Iterator[Framing]:
    first = examples.pairs[0]
    yield from _as_flags(examples.pairs)
    if isinstance(first.output, tuple) and len(first.inputs) < MAX_ARGUMENTS:
        for position, argument in enumerate(first.inputs):
            if isinstance(argument, tuple):
                yield from _as_map(examples.pairs, position)
                yield from _as_filter(examples.pairs, position)


def _lists(pairs: Iterable[Example], position: int) -> Iterator[tuple[Any, Any, Any]]:
    return ((pair.inputs, pair.inputs[position], pair.output) for pair in pairs)


def _few(pairs: Sequence[Example]) -> Iterator[Example]:
    """Each item becomes an example that holds its whole list, so the work grows with its square."""
    work = 0
    for pair in pairs:
        if work < MAX_WORK:
            work += sum(len(value) for value in pair.inputs if isinstance(value, tuple)) ** 2
            yield pair


def _as_flags(pairs: Sequence[Example]) -> Iterator[Framing]:
    """A search treats booleans in a list as 0 and 1, and a 1 that it adds must become True."""

    def wrap(numbers: Function) -> Iterator[Draft]:
        flags = call("flags", numbers.body, lambda x: call("lt", 0, x))
        yield Draft(Function(numbers.variables, flags))

    values = [(pair.output, pair.inputs) for pair in pairs]
    if any(has_flags(output) and any(map(has_flags, inputs)) for output, inputs in values):
        yield Framing("flags", 0.25, pairs, wrap)


def _as_map(pairs: Sequence[Example], position: int) -> Iterator[Framing]:
    """The block's arguments are the item, its index if there is room, and those of the function."""
    if any(len(xs) != len(ys) for _, xs, ys in _lists(pairs, position)):
        return
    arity = len(pairs[0].inputs)
    flags = any(has_flags(pair.output) for pair in pairs)
    indexed = arity + 2 <= MAX_ARGUMENTS and not flags
    items = [
        Example((x, *[i] * indexed, *inputs), y)
        for inputs, xs, ys in _lists(_few(pairs), position)
        for i, (x, y) in enumerate(zip(xs, ys, strict=True))
    ]

    def wrap(block: Function) -> Iterator[Draft]:
        def whole(*inputs: Term) -> Term:
            if indexed and block.uses(1):
                return call("imap", inputs[position], lambda i, x: block(x, i, *inputs))
            name, unused = "flags" if flags else "map", [0] * indexed
            return call(name, inputs[position], lambda x: block(x, *unused, *inputs))

        yield Draft(Function.of(whole, arity))

    yield Framing("map", 1, items, wrap, weights={"x": 48} | ({"y": 8} if indexed else {}))


def _as_filter(pairs: Sequence[Example], position: int) -> Iterator[Framing]:
    for _, xs, ys in _lists(pairs, position):
        if tuple(filter(set(ys).__contains__, xs)) != ys:
            return
    items = [
        Example((x, *inputs), x in ys)
        for inputs, xs, ys in _lists(_few(pairs), position)
        for x in xs
    ]

    def wrap(test: Function) -> Iterator[Draft]:
        def whole(*inputs: Term) -> Term:
            return call("filter", inputs[position], lambda x: test(x, *inputs))

        yield Draft(Function.of(whole, len(pairs[0].inputs)))

    if len({item.output for item in items}) == 2:
        yield Framing("filter", 1, items, wrap, weights={"x": 48})
