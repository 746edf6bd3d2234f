"""Where the examples show that a function maps or filters a list, search for its block alone."""

from collections.abc import Iterator, Sequence
from typing import Any

from oops_search import MAX_ARGUMENTS, Draft, Example, Examples, Framing, Function, Term, call


def frame(examples: Examples) -> Iterator[Framing]:
    first = examples.pairs[0]
    if isinstance(first.output, tuple) and len(first.inputs) < MAX_ARGUMENTS:
        for position, argument in enumerate(first.inputs):
            if isinstance(argument, tuple):
                yield from _as_map(examples.pairs, position)
                yield from _as_filter(examples.pairs, position)


def _lists(pairs: Sequence[Example], position: int) -> Iterator[tuple[Any, Any, Any]]:
    return ((pair.inputs, pair.inputs[position], pair.output) for pair in pairs)


def _as_map(pairs: Sequence[Example], position: int) -> Iterator[Framing]:
    """The block's arguments are the item, its index if there is room, and those of the function."""
    if any(len(xs) != len(ys) for _, xs, ys in _lists(pairs, position)):
        return
    arity = len(pairs[0].inputs)
    flags = any(isinstance(y, bool) for _, _, ys in _lists(pairs, position) for y in ys[:1])
    indexed = arity + 2 <= MAX_ARGUMENTS and not flags
    items = [
        Example((x, *[i] * indexed, *inputs), y)
        for inputs, xs, ys in _lists(pairs, position)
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
    items = []
    for inputs, xs, ys in _lists(pairs, position):
        kept = set(ys)
        if tuple(x for x in xs if x in kept) != ys:
            return
        items += [Example((x, *inputs), x in kept) for x in xs]

    def wrap(test: Function) -> Iterator[Draft]:
        def whole(*inputs: Term) -> Term:
            return call("filter", inputs[position], lambda x: test(x, *inputs))

        yield Draft(Function.of(whole, len(pairs[0].inputs)))

    if len({item.output for item in items}) == 2:
        yield Framing("filter", 1, items, wrap, weights={"x": 48})
