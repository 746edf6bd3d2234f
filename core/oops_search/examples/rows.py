"""Splitting text into numbered rows of cells, whatever the cells hold."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from attrs import evolve, frozen

from oops_search.errors import InputError
from oops_search.examples import limits
from oops_search.examples.headings import count_headings, is_heading

_MAX_HEADINGS = 100
_SAMPLE_LINES = 20
_DECLARATION = re.compile(r'"?sep=(.)', re.IGNORECASE)
# A spreadsheet's errors, such as #N/A and #DIV/0!, are data and not comments.
_COMMENT = re.compile(r"(?:^|(?<=\d)\s)\s*+#(?!N/A|[A-Z/0]+[!?]).*")
_QUOTED_OR_LIST = re.compile(r'"[^"]*"|(\[[^\[\]"]*\])')
_PADDED_PUNCTUATION = re.compile(r"\t?([,;])\t?")


@frozen
class Row:
    """A line's number, its text, and its stripped cells up to the last one that is filled."""

    number: int
    text: str
    cells: tuple[str, ...]


@frozen
class Table:
    """The rows of data, which may differ in length, and the header if there is one."""

    header: tuple[str, ...]
    rows: tuple[Row, ...]
    title: tuple[str, ...] = ()
    """The last heading, if it does not fit the rows."""


def split_table(text: str) -> Table:
    """The table in delimited text, without its titles, comments and blank rows."""
    most = limits.MAX_EXAMPLES + _MAX_HEADINGS
    lines = limits.at_most(most, _lines(text), limits.TOO_MANY_EXAMPLES)
    if lines and (declared := _DECLARATION.match(lines[0][1])) and declared[1] in ",;\t| ":
        delimiter, lines = declared[1], lines[1:]
    else:
        delimiter = _delimiter([line for _, line in lines[-_SAMPLE_LINES:]])
    rows = [row for row in _rows(lines, delimiter) if row.cells]
    start = count_headings([row.cells for row in rows])
    header = rows[start - 1].cells if start else ()
    width = len(rows[-1].cells) if rows else 0
    if width == 1:
        _refuse_gaps(lines, rows[max(start - 1, 0)].number, rows[-1].number)
    # Spaces split a title into any number of words, which are then no sign of missing columns.
    fits = len(header) == width or (len(header) > width and delimiter != " ")
    return Table(
        header if fits else (), tuple(rows[start:]), () if fits or delimiter == " " else header
    )


def full_rows(table: Table) -> list[Row]:
    """The rows, without unused columns, checked to have a value in every other column."""
    if not table.rows:
        return []
    width = len(table.header) or Counter(len(row.cells) for row in table.rows).most_common(1)[0][0]
    unused = _margin(table)
    for row in table.rows:
        if len(row.cells) > width:
            raise InputError(f"row {row.number}: {len(row.cells)} columns, but expected {width}")
        column = (*row.cells, "").index("", min(unused, len(row.cells)))
        if column < width:
            raise InputError(f"row {row.number}: the cell in column {column + 1} is empty")
    return [evolve(row, cells=row.cells[unused:]) for row in table.rows]


def _refuse_gaps(lines: Sequence[tuple[int, str]], first: int, last: int) -> None:
    """Refuse an empty cell in a single column, since skipping it would shift every later value."""
    for number, line in lines:
        if line == '""' and first < number < last:
            raise InputError(f"row {number}: the cell is empty")


def _margin(table: Table) -> int:
    """How many columns on the left are blank, or are the unnamed row numbers of pandas or R."""
    if len(table.header) > 2 and not table.header[0]:
        start = 0 if table.rows[0].cells[0] == "0" else 1
        if all(row.cells[0] == str(n) for n, row in enumerate(table.rows, start)):
            return 1
    lines = filter(None, [table.header, *(row.cells for row in table.rows)])
    return min(next(i for i, cell in enumerate(cells) if cell) for cells in lines)


def _lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text.splitlines(), 1):
        content = _COMMENT.sub("", line) if "#" in line else line
        if content.strip(" \t,;\xa0"):
            yield number, content


def _delimiter(lines: Sequence[str]) -> str:
    """The delimiter that most lines of data have, or a tab if there is only one column."""
    data = [line for line in lines if not is_heading(re.findall(r"[^\s,;|\"]+", line[:200]), 0)]
    bare = [
        _PADDED_PUNCTUATION.sub(r"\1", _QUOTED_OR_LIST.sub("0", line).strip())
        for line in data or lines[-1:]
    ]
    for delimiter in "\t;,| ":
        if 2 * sum(delimiter in line for line in bare) >= max(len(bare), 1):
            return delimiter
    return "\t"


def _rows(lines: Sequence[tuple[int, str]], delimiter: str) -> Iterator[Row]:
    prepared = (_prepared(line, delimiter) for _, line in lines)
    reader = csv.reader(prepared, delimiter=delimiter, skipinitialspace=True)
    start = 0
    try:
        for cells in reader:
            if len(cells) > 2 * limits.MAX_EXAMPLES:
                raise InputError(f"row {lines[start][0]}: {limits.TOO_MANY_EXAMPLES}")
            while cells and not cells[-1].strip():
                cells.pop()
            yield Row(*lines[start], tuple(map(str.strip, cells)))
            start = reader.line_num
    except csv.Error as error:
        raise InputError(f"row {lines[start][0]}: {error}") from None


def _prepared(line: str, delimiter: str) -> str:
    """The line with its lists in quotes, which people who type a table leave out."""
    if delimiter == " ":
        line = " ".join(line.split())
    # The line break keeps the lines of a quoted cell from running together into one number.
    return _QUOTED_OR_LIST.sub(lambda found: f'"{found[1]}"' if found[1] else found[0], line) + "\n"
