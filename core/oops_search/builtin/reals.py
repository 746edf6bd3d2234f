"""Floats. A result that is not a finite real number halts the program."""

import math

from oops_search.machine.instruction import InstructionSet

reals = InstructionSet("reals", typed=True)


@reals("1.0", weight=8)
def one() -> float:
    """1."""
    return 1.0


@reals("2.0", weight=8)
def two() -> float:
    """2."""
    return 2.0


@reals("3.0", weight=2)
def three() -> float:
    """3."""
    return 3.0


@reals(weight=0.5)
def pi() -> float:
    """π."""
    return math.pi


@reals("+", weight=24)
def add(x: float, y: float) -> float:
    """x + y."""
    return x + y


@reals("-", weight=24)
def subtract(x: float, y: float) -> float:
    """x - y."""
    return x - y


@reals("*", weight=24)
def multiply(x: float, y: float) -> float:
    """x * y."""
    return x * y


@reals("/", weight=24)
def divide(x: float, y: float) -> float:
    """x / y."""
    return x / y


@reals("**", weight=2)
def power(x: float, y: float) -> float:
    """x to the power y."""
    return math.pow(x, y)


@reals(weight=10)
def negate(x: float) -> float:
    """-x."""
    return -x


@reals(weight=8)
def sqr(x: float) -> float:
    """x²."""
    return x * x


@reals(weight=8)
def sqrt(x: float) -> float:
    """The square root."""
    return math.sqrt(x)


@reals(weight=2)
def exp(x: float) -> float:
    """e to the power x."""
    return math.exp(x)


@reals(weight=2)
def log(x: float) -> float:
    """The natural logarithm."""
    return math.log(x)


@reals(weight=0.5)
def sin(x: float) -> float:
    """The sine."""
    return math.sin(x)


@reals(weight=0.5)
def cos(x: float) -> float:
    """The cosine."""
    return math.cos(x)


@reals(weight=0.25)
def tan(x: float) -> float:
    """The tangent."""
    return math.tan(x)


@reals(weight=0.25)
def asin(x: float) -> float:
    """The inverse sine."""
    return math.asin(x)


@reals(weight=0.25)
def acos(x: float) -> float:
    """The inverse cosine."""
    return math.acos(x)


@reals(weight=0.25)
def atan(x: float) -> float:
    """The inverse tangent."""
    return math.atan(x)
