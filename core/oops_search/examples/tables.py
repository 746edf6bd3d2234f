"""Examples in a CSV file, a TSV file, a b-file, or a file with a pasted sequence."""

import re

from oops_search.errors import InputError
from oops_search.examples import limits
from oops_search.examples.cells import BOOLEANS, cell_value
from oops_search.examples.checking import Entry
from oops_search.examples.messages import located
from oops_search.examples.rows import Row, Table, full_rows, split_table
from oops_search.examples.typed import typed_entries

_BRACKETED = re.compile(r"\s*[\[({][^\[\](){}]*[\])}][\s.,;]*")


def table_entries(text: str, *, may_wrap: bool) -> list[Entry]:
    """One entry for each row, or for each term if the text is a sequence written across."""
    if _BRACKETED.fullmatch(text):
        return typed_entries(text)
    table = split_table(text)
    if _is_row_of_terms(table) and '"' in table.rows[0].text:
        cells = enumerate(table.rows[0].cells, 1)
        return [_entry(f"term {number}", (cell,)) for number, cell in cells]
    if _is_row_of_terms(table) or (may_wrap and _is_wrapped(table)):
        return typed_entries("\n".join(row.text for row in table.rows).lstrip(",; \t"))
    _check_header(table.header)
    return [_entry(f"row {row.number}", row.cells) for row in full_rows(table)]


def _check_header(header: tuple[str, ...]) -> None:
    outputs = [name for name in header if name.lower() in ("output", "out", "result")]
    if outputs and header[-1] not in outputs:
        raise InputError(f"the output must be the last column, so move {outputs[0]!r} there")


def _is_row_of_terms(table: Table) -> bool:
    if len(table.rows) != 1 or (table.header and len(table.rows[0].cells) > 1):
        return False
    cells = table.rows[0].cells
    if len(cells) == 1:
        return len(table.header) <= 1
    return not any(cell.startswith("[") or cell.lower() in BOOLEANS for cell in cells)


def _is_wrapped(table: Table) -> bool:
    """Whether the lines run on into each other, as no table's rows do."""
    if table.header or not table.rows:
        return False
    *earlier, last = table.rows
    runs_on = all(map(_ends_in_comma, earlier))
    if len(table.rows[0].cells) <= limits.MAX_ARGUMENTS + 1:
        return runs_on and not _ends_in_comma(last)
    return runs_on or any(len(row.cells) != len(last.cells) for row in earlier)


def _ends_in_comma(row: Row) -> bool:
    return row.text.rstrip().endswith(",")


def _entry(place: str, cells: tuple[str, ...]) -> Entry:
    with located(place):
        if len(cells) > limits.MAX_ARGUMENTS + 1:
            raise InputError(limits.TOO_MANY_ARGUMENTS)
        *given, output = map(cell_value, cells)
        inputs = tuple(value for value in given if value is not None)
        if len(inputs) < len(given):
            raise InputError("an argument cannot be unknown")
        return Entry(place, inputs, output)
