"""Telling a title or a header from a row of data, even one with a typo."""

import re
from collections.abc import Sequence
from itertools import takewhile

_LETTER = re.compile(r"[^\W\d_]")
_RULE = re.compile(r"[-=*_+| ]{3,}")
_VALUE_WITH_LETTERS = re.compile(
    r"[-+]?(?:[\d.,]+e[-+]?\d+|inf|infinity)|true|false|nan|#?n/?a|null|none|#[\w/]+[!?]",
    re.IGNORECASE,
)
# The letters O and l get typed for 0 and 1.
_MISTYPED_VALUE = re.compile(r"\W*\d|[Ol\d]+$|\[")
_LATER_WORD = re.compile(r"\s[^\W\d_]{3}")


def count_headings(rows: Sequence[Sequence[str]]) -> int:
    """How many of the first rows are titles or a header, which the last row never is."""
    width = len(rows[-1]) if rows else 0
    headings = list(takewhile(lambda cells: is_heading(cells, width), rows[:-1]))
    # Under the header of a single column, "about 12" is a faulty value and not a second header.
    faulty = width == 1 and len(headings) > 1 and headings[-1][-1][-1].isdigit()
    return len(headings) - faulty


def is_heading(cells: Sequence[str], width: int) -> bool:
    """Whether a row that comes before data of `width` columns is a title or a header."""
    filled = [cell for cell in cells if cell and not _RULE.fullmatch(cell)]
    labels = sum(map(_is_label, filled))
    if not any(map(_is_value, filled)):
        return labels > 0 or not filled
    # A title such as "Table 1 of squares" can have a number, but not the shape of the data.
    return len(cells) != width and _is_label(filled[0]) and 2 * labels >= len(filled)


def _is_value(cell: str) -> bool:
    return not _LETTER.search(cell) or bool(_VALUE_WITH_LETTERS.fullmatch(cell))


def _is_label(cell: str) -> bool:
    if _is_value(cell):
        return False
    return not _MISTYPED_VALUE.match(cell) or bool(_LATER_WORD.search(cell) and cell[0] != "[")
