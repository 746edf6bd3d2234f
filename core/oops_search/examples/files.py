"""Telling a file's name from typed text, and reading the file."""

import re
from contextlib import suppress
from pathlib import Path

from oops_search.errors import InputError
from oops_search.examples.limits import MAX_BYTES, too_large
from oops_search.examples.messages import shortened

_LONGEST_PATH = 4096
_SUFFIX = re.compile(r"\.[A-Za-z][A-Za-z0-9]*$")
# Fractions have slashes too, so the first word must have more than numbers in it.
_FOLDER = re.compile(r"(?=.*[/\\])(?:[./~]|[^\s,;]*[^\W\d_])")


def names_file(text: str) -> bool:
    """Whether the text is the name of a file, or is meant as one."""
    if len(text) > _LONGEST_PATH or "\n" in text or "\0" in text:
        return False
    with suppress(OSError):
        if Path(text).is_file():
            return True
    return bool(_SUFFIX.search(text) or _FOLDER.match(text))


def file_label(path: Path) -> str:
    """The path as messages show it."""
    name = shortened(str(path), 200)
    return name if name.isprintable() else repr(name)


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    """The text of a UTF-8 file that is at most `limit` bytes long."""
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except (FileNotFoundError, ValueError):
        raise InputError("no such file") from None
    except OSError as error:
        raise InputError(error.strerror) from None
    if len(content) > limit:
        raise InputError(too_large(limit))
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("not UTF-8 text; save it as UTF-8 (in a spreadsheet, CSV UTF-8)") from None
