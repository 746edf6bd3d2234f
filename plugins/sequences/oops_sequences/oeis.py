"""The `stripped` and `names` files of the On-Line Encyclopedia of Integer Sequences."""

import gzip
import re
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from oops_search import InputError

MAX_SEQUENCES = 500_000
MAX_LINE = 4000
_TERMS = re.compile(r",?(-?[0-9]+,)*(-?[0-9]+)?,?")


def read_stripped(path: Path) -> dict[str, str]:
    """Each sequence's terms, as text with commas between them: integers would fill the memory."""
    sequences: dict[str, str] = {}
    for number, name, rest in _entries(path):
        terms = re.sub(r"\s*,\s*", ",", rest) if " " in rest or "\t" in rest else rest
        if not _TERMS.fullmatch(terms):
            raise InputError(
                f"{path}, line {number}: the terms of {name} must be integers and commas"
            )
        if sequences.setdefault(name, terms.strip(",")) != terms.strip(","):
            raise InputError(f"{path}, line {number}: {name} is listed before, with other terms")
    if not sequences:
        raise InputError(f"{path} has no sequences")
    return sequences


def read_names(path: Path) -> dict[str, str]:
    return {name: title for _, name, title in _entries(path)}


def names_beside(stripped: Path) -> Path | None:
    """The `names` file that was downloaded with a `stripped` one, if any."""
    return next(filter(Path.is_file, map(stripped.with_name, ("names", "names.gz"))), None)


def terms_of(text: str) -> list[int]:
    return list(map(int, text.split(","))) if text else []


def _entries(path: Path) -> Iterator[tuple[int, str, str]]:
    """The line number, A-number and rest of each line that is not a comment."""
    opener = gzip.open if path.suffix == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            for number, line in enumerate(iter(partial(file.readline, MAX_LINE + 1), ""), 1):
                if len(line) > MAX_LINE or number > MAX_SEQUENCES:
                    limits = f"{MAX_SEQUENCES:,} lines of {MAX_LINE:,} characters"
                    raise InputError(f"{path}, line {number}: the limit is {limits}")
                if entry := re.match(r"\s*(A[0-9]+)\b(.*)", line):
                    yield number, entry[1], entry[2].strip()
                elif line.strip() and not line.lstrip().startswith("#"):
                    raise InputError(f"{path}, line {number}: a line must start with an A-number")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; if it is compressed, name it .gz") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None
