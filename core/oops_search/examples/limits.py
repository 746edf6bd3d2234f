"""The limits on the size of examples."""

from collections.abc import Iterable
from itertools import islice
from typing import TypeVar

from oops_search.errors import InputError

MAX_BYTES = 10 << 20
MAX_EXAMPLES = 10_000
MAX_ARGUMENTS = 4
MAX_ITEMS = 1_000
MAX_DIGITS = 4_000
MAX_OFFSET = 10**9
MAX_EXACT_FLOAT = 2**53 - 1

TOO_MANY_EXAMPLES = f"there can be at most {MAX_EXAMPLES:,} examples or terms"
TOO_MANY_ARGUMENTS = f"an example can have at most {MAX_ARGUMENTS} arguments"
TOO_MANY_ITEMS = f"a list can have at most {MAX_ITEMS:,} items"
TOO_MANY_DIGITS = f"an integer can have at most {MAX_DIGITS:,} digits"

T = TypeVar("T")


def too_large(limit: int = MAX_BYTES) -> str:
    return f"the input can be at most {limit >> 20} MB"


def at_most(limit: int, items: Iterable[T], message: str) -> list[T]:
    """The items, refused with `message` as soon as there is one too many."""
    taken = list(islice(items, limit + 1))
    if len(taken) > limit:
        raise InputError(message)
    return taken
