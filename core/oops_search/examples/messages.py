"""How messages quote what the user gave, and say where it is."""

from collections.abc import Iterator
from contextlib import contextmanager

from oops_search.errors import InputError


def shortened(text: str, width: int = 40) -> str:
    """The text, without its middle if it is long."""
    return text if len(text) <= width else f"{text[: width // 2]}...{text[-width // 2 :]}"


def quoted(given: object) -> str:
    """A text or a float in brief, or the type of anything else, whose repr could be huge."""
    if isinstance(given, str):
        return repr(shortened(str(given)))
    if given is None or isinstance(given, float):
        return repr(given)
    return f"a value of type {type(given).__name__}"


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put `place` before the message of an InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
