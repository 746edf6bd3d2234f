"""The value of one table cell or typed term."""

import re
from decimal import Decimal

from oops_search.errors import InputError
from oops_search.examples import limits
from oops_search.examples.messages import quoted
from oops_search.examples.model import Value

BOOLEANS = {"true": True, "false": False}
UNKNOWN = ("?", "_")

_INTEGER = re.compile(r"[-+]?\d+")
DECIMAL = re.compile(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d{1,4})?")
_FRACTION = re.compile(r"[-+]?\d+/\d+")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(?:[.,'’\s]\d{3})+")
_ITEM = re.compile(r"(?:^|\s*+[,;]\s*+|\s++)([^\s,;]*)")


def cell_value(text: str) -> Value | None:
    """The integer, boolean or list in a cell, or None if it is marked as unknown."""
    if text in UNKNOWN:
        return None
    if not text.startswith("["):
        return _scalar(text)
    if not text.endswith("]"):
        raise InputError(f"the list {quoted(text)} does not end with ']'")
    inside = text[1:-1].strip().removesuffix(",")
    found = _ITEM.finditer(inside) if inside else ()
    items = limits.at_most(limits.MAX_ITEMS, found, limits.TOO_MANY_ITEMS)
    return tuple(_scalar(item[1]) for item in items)


def integer(digits: str) -> int:
    """The integer that a sign and digits stand for, if it is within the limit."""
    if len(digits.lstrip("+-")) > limits.MAX_DIGITS:
        raise InputError(limits.TOO_MANY_DIGITS)
    return int(digits)


def _scalar(text: str) -> int:
    if not text:
        raise InputError("a value is missing")
    if text.lower() in BOOLEANS:
        return BOOLEANS[text.lower()]
    number = text.replace("−", "-").replace("–", "-")
    if _INTEGER.fullmatch(number):
        return integer(number)
    if _THOUSANDS.fullmatch(number):
        raise InputError(f"{quoted(text)} has a thousands separator or decimals; write digits only")
    if DECIMAL.fullmatch(number):
        return _whole(Decimal(number), text)
    fraction = "a fraction, " if _FRACTION.fullmatch(number) else ""
    raise InputError(f"{quoted(text)} is {fraction}not an integer")


def _whole(number: Decimal, text: str) -> int:
    # A spreadsheet writes 1.30767E+12 for 1307674368000, and the other digits are lost.
    if number.copy_abs() > limits.MAX_EXACT_FLOAT or int(number.as_tuple().exponent) > 0:
        raise InputError(f"{quoted(text)} may have been rounded; write it as an integer, in full")
    if number != int(number):
        raise InputError(f"{quoted(text)} is a decimal, not an integer")
    return int(number)
