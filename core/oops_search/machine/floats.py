"""Floats in the machine. The kernel has its own form of each function here but `as_cell`."""

import math
import struct

from oops_search.machine.state import Reals, require


def as_cell(value: float) -> int:
    """What a stack holds for a float. One that is not finite halts the program."""
    require(math.isfinite(value))
    return bits_of(value)


def bits_of(value: float) -> int:
    return int(struct.unpack("q", struct.pack("d", value))[0])


def as_float(cell: int) -> float:
    return float(struct.unpack("d", struct.pack("q", cell))[0])


def window(cells: Reals, start: int, count: int) -> Reals:
    """A run of a `shared` field or a `table` of floats.

    Its bounds are checked once, so a loop over a constant count can use vector instructions.
    """
    require(0 <= start <= start + count <= len(cells))
    return cells[start : start + count]


def dot(xs: Reals, ys: Reals) -> float:
    """The sum of the products of two windows of one length, in any order."""
    require(len(xs) == len(ys))
    return float(xs @ ys)
