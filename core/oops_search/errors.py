"""The errors that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something that the user gave is wrong. The message names the cause."""

    def __init__(self, message: object) -> None:
        # Messages quote the input, which may be of any length.
        text = str(message)
        super().__init__(text if len(text) <= 1000 else f"{text[:300]} ... {text[-300:]}")


class ClusterError(InputError):
    """The cluster has failed the run, which can go on once the cluster is mended."""


def unknown(what: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the nearest one that is."""
    names = {valid.lower(): valid for valid in known}
    if nearest := get_close_matches(name.lower(), names, n=1):
        return InputError(f"unknown {what} {name!r}; did you mean {names[nearest[0]]!r}?")
    choice = f"; choose from {', '.join(sorted(names.values()))}" if 0 < len(names) <= 12 else ""
    return InputError(f"unknown {what} {name!r}{choice}")
