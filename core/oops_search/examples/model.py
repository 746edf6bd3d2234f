"""Examples, checked and in one form."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from attrs import frozen

Value = int | tuple[int, ...]
"""An integer, a boolean, or a list of one or the other."""


def numbers_in(values: Iterable[float | Sequence[int]]) -> Iterator[int]:
    """The values that are integers, and the items of those that are lists."""
    whole = (value for value in values if not isinstance(value, float))
    return chain.from_iterable((value,) if isinstance(value, int) else value for value in whole)


def has_flags(value: Value) -> bool:
    """Whether a value is a list of booleans."""
    return isinstance(value, tuple) and bool(value) and isinstance(value[0], bool)


@frozen
class Example:
    inputs: tuple[Value, ...]
    output: Value


@frozen
class Examples:
    """Distinct examples that agree in their types.

    For a sequence, `terms` has each term from index `offset` on, or None for one that is unknown,
    and `pairs` takes the index of each known term to that term.
    """

    pairs: tuple[Example, ...]
    terms: tuple[int | None, ...] | None = None
    offset: int = 0

    def first(self, count: int) -> "Examples":
        pairs, index = self.pairs[:count], self.pairs[count - 1].inputs[0]
        if self.terms is None or not isinstance(index, int):
            return Examples(pairs)
        return Examples(pairs, self.terms[: index - self.offset + 1], self.offset)
