"""Tables of real numbers, in a file or from Python."""

import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from oops_search.errors import InputError
from oops_search.examples import limits
from oops_search.examples.cells import DECIMAL
from oops_search.examples.files import file_label, read_text
from oops_search.examples.messages import located, quoted
from oops_search.examples.rows import Row, full_rows, split_table

MAX_COLUMNS = 21
MAX_MAGNITUDE = 1e100
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


@frozen(eq=False)
class Measurements:
    """A row of `values` for each row of the table. The last column is the output."""

    names: tuple[str, ...]
    values: NDArray[np.float64]


def read_measurements(source: object) -> Measurements:
    """A file as for `solve`; columns by name, as in a dict or a data frame; or rows."""
    if isinstance(source, str | Path):
        with located(file_label(Path(source))):
            table = split_table(read_text(Path(source)))
            rows = full_rows(table)
            _check_size(len(rows), len(rows[0].cells) if rows else 0)
            if len(table.title) > 1:
                raise InputError(
                    f"the header has {len(table.title)} columns and the rows {len(rows[0].cells)}; "
                    "with decimal commas, put semicolons between the columns"
                )
            header = table.header[-len(rows[0].cells) :]
            return _checked(header, np.array(_numbers(rows, header)))
    named = isinstance(source, Mapping) or hasattr(source, "columns")
    given: Any = source
    try:
        names = list(getattr(source, "columns", given)) if named else []
        values = (
            np.array([given[name] for name in names], float).T if named else np.array(given, float)
        )
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"the data must be columns of numbers, of one length: {error}") from None
    _check_size(*(values.shape if values.ndim == 2 else (len(values.flat), 1)))
    for row, column in np.argwhere(~(abs(values) < MAX_MAGNITUDE))[:1]:
        raise InputError(f"row {row + 1}, column {column + 1}: {_fault(values[row, column])}")
    return _checked([name if isinstance(name, str) else "" for name in names], values)


def _check_size(rows: int, columns: int) -> None:
    if rows > limits.MAX_EXAMPLES or columns > MAX_COLUMNS:
        raise InputError(
            f"a table can have at most {limits.MAX_EXAMPLES:,} rows and {MAX_COLUMNS} columns"
        )
    if rows < 3:
        raise InputError(f"a table needs at least 3 rows of numbers, and this has {rows}")
    if columns < 2:
        raise InputError("a table needs a column for each input, and then one for the output")


def _checked(header: Sequence[str], values: NDArray[np.float64]) -> Measurements:
    inputs = values.shape[1] - 1
    usual = [*(["x"] if inputs == 1 else (f"x{i + 1}" for i in range(inputs))), "y"]
    names = [own or other for own, other in zip(header or usual, usual, strict=True)]
    if twice := [name for name in names[:-1] if names[:-1].count(name) > 1]:
        raise InputError(f"two columns have the name {quoted(twice[0])}")
    return Measurements(tuple(names), values)


def _numbers(rows: Sequence[Row], header: Sequence[str]) -> list[list[float]]:
    """A comma is a decimal mark, unless nothing in the table tells it from one for thousands."""
    cells = [cell for row in rows for cell in row.cells]
    commas = [cell for cell in cells if "," in cell]
    sure = not all(map(_GROUPED.fullmatch, commas))
    points = any("." in cell for cell in cells)

    def number(row: Row, column: int) -> float:
        text = row.cells[column]
        plain = text.replace("−", "-").replace("–", "-").replace(",", ".")
        if "," in text and not sure:
            fault = (
                f"the comma in {quoted(text)} may mark decimals or thousands; use a point or none"
            )
        elif commas and points and "," in text:
            fault = f"{quoted(text)} has a comma, but the table has decimal points too"
        elif not DECIMAL.fullmatch(plain):
            fault = f"{quoted(text)} is not a number"
        elif abs(value := float(plain)) < MAX_MAGNITUDE:
            return value
        else:
            fault = _fault(value)
        name = f" ({quoted(header[column])})" if header and header[column] else ""
        raise InputError(f"row {row.number}, column {column + 1}{name}: {fault}")

    return [[number(row, column) for column in range(len(row.cells))] for row in rows]


def _fault(value: float) -> str:
    return (
        "the value is missing" if math.isnan(value) else "a value must be less than 1e100 in size"
    )
