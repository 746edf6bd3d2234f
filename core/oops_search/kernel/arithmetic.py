"""Integer operations that never wrap. The compiler puts them in place of a plugin's own."""

import math
import operator
from collections.abc import Callable, Iterable
from typing import Any, cast

from numba.core import types

from oops_search.kernel.primitives import overflow_if, primitive
from oops_search.kernel.types import Emit
from oops_search.machine.state import overflow, require, wrapped


def power(x: int, y: int) -> int:
    require(y >= 0)
    result = 1
    while y:
        if y & 1:
            result *= x
        y >>= 1
        if y:
            x *= x
    return result


def negate(x: int) -> int:
    return 0 - x


def magnitude(x: int) -> int:
    return -x if x < 0 else x


def quotient(x: int, y: int) -> int:
    return -x if y == -1 else operator.floordiv(x, y)


def shift_left(x: int, y: int) -> int:
    return x * power(2, y) if x or y < 0 else 0


def shift_right(x: int, y: int) -> int:
    require(y >= 0)
    return int(operator.rshift(x, min(y, 63)))


def total(items: Iterable[int]) -> int:
    result = 0
    for item in items:
        result += item
    return result


def gcd(x: int, y: int) -> int:
    while y:
        x, y = y, x % y
    return abs(x)


def lcm(x: int, y: int) -> int:
    return abs(x // gcd(x, y) * y) if x and y else 0


def isqrt(n: int) -> int:
    require(n >= 0)
    root = min(int(math.sqrt(n)), 3_037_000_499)
    return root - 1 if root * root > n else root


def comb(n: int, k: int) -> int:
    require(n >= 0 and k >= 0)
    result = int(k <= n)
    for i in range(min(k, n - k)):
        result = result * (n - i) // (i + 1)
    return result


@primitive(wrapped)
def _wrapped(compiler: Any, value: Any) -> tuple[Any, Emit]:
    return value, lambda context, builder, values: values[0]


def convertible(x: float) -> float:
    """The argument of a conversion to an integer, which must fit."""
    require(not math.isnan(x))
    if not -(2.0**63) <= x < 2.0**63:
        overflow()
    return x


def about_to_convert(value: Any) -> Any:
    raise NotImplementedError


@primitive(about_to_convert)
def _about_to_convert(compiler: Any, value: Any) -> tuple[Any, Emit]:
    if isinstance(value, types.Float):
        return cast(tuple[Any, Emit], compiler.resolve(convertible, (value,)))
    return value, lambda context, builder, values: values[0]


def _checked(operation: Callable[..., Any], on_integers: str | Callable[..., int]) -> Any:
    """`operation`, done for integers by an LLVM overflow intrinsic or by a function above."""

    def checked(*arguments: Any) -> Any:
        raise NotImplementedError

    @primitive(checked)
    def form(compiler: Any, *arguments: Any) -> tuple[Any, Emit]:
        integers = all(isinstance(a, types.Integer | types.Boolean) for a in arguments)
        if integers:
            sig = types.int64(*[types.int64] * len(arguments))
        else:
            sig = compiler.typing.resolve_function_type(operation, arguments, {})

        def emit(context: Any, builder: Any, values: list[Any]) -> Any:
            triples = zip(values, arguments, sig.args, strict=True)
            values = [context.cast(builder, *triple) for triple in triples]
            if not integers:
                return context.get_function(operation, sig)(builder, values)
            if callable(on_integers):
                return compiler.resolve(on_integers, sig.args)[1](context, builder, values)
            pair = getattr(builder, on_integers)(*values)
            overflow_if(context, builder, builder.extract_value(pair, 1))
            return builder.extract_value(pair, 0)

        return sig.return_type, emit

    checked.__name__ = operation.__name__
    return checked


OPERATORS = {
    operator.add: _checked(operator.add, "sadd_with_overflow"),
    operator.sub: _checked(operator.sub, "ssub_with_overflow"),
    operator.mul: _checked(operator.mul, "smul_with_overflow"),
    operator.pow: _checked(operator.pow, power),
    operator.neg: _checked(operator.neg, negate),
    operator.floordiv: _checked(operator.floordiv, quotient),
    operator.lshift: _checked(operator.lshift, shift_left),
    operator.rshift: _checked(operator.rshift, shift_right),
}
CONVERSIONS = (int, round, math.floor, math.ceil, math.trunc)
BUILTINS: dict[Any, Any] = {
    abs: _checked(abs, magnitude),
    pow: OPERATORS[operator.pow],
    sum: total,
    math.gcd: gcd,
    math.lcm: lcm,
    math.isqrt: isqrt,
    math.comb: comb,
}
