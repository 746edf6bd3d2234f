"""Integers, booleans, conditions and loops for typed languages.

Weights come in rough tiers, by how often everyday formulas use an operation.
"""

import math
from collections.abc import Callable

from oops_search.machine.instruction import InstructionSet
from oops_search.machine.parts import Clock
from oops_search.machine.state import require
from oops_search.machine.values import Builder, expect_power

integers = InstructionSet(
    "integers", typed=True, constants={0: 4, 1: 8, 2: 10, 3: 4, 4: 2, 5: 1.5, 6: 1, 10: 2, -1: 1}
)


@integers(weight=24)
def add(x: int, y: int) -> int:
    """x + y."""
    return x + y


@integers(weight=16)
def sub(x: int, y: int) -> int:
    """x - y."""
    return x - y


@integers(weight=24)
def mul(x: int, y: int) -> int:
    """x * y."""
    return x * y


@integers(weight=12)
def div(x: int, y: int) -> int:
    """x / y, rounded down."""
    return x // y


@integers(weight=8)
def mod(x: int, y: int) -> int:
    """The remainder of x / y, with the sign of y."""
    return x % y


@integers("pow", weight=8, python="x ** y")
def power(x: int, y: int) -> int:
    """x to the power y, for y >= 0."""
    require(y >= 0)
    expect_power(x, y)
    return int(x**y)


@integers(weight=8)
def inc(x: int) -> int:
    """x + 1."""
    return x + 1


@integers(weight=6)
def dec(x: int) -> int:
    """x - 1."""
    return x - 1


@integers(weight=6)
def double(x: int) -> int:
    """2x."""
    return 2 * x


@integers(weight=4, python="x ** 2")
def square(x: int) -> int:
    """x²."""
    return x * x


@integers()
def neg(x: int) -> int:
    """-x."""
    return -x


@integers("abs")
def magnitude(x: int) -> int:
    """The absolute value."""
    return abs(x)


@integers("min", weight=2)
def lesser(x: int, y: int) -> int:
    """The lesser of two."""
    return min(x, y)


@integers("max", weight=2)
def greater(x: int, y: int) -> int:
    """The greater of two."""
    return max(x, y)


@integers(weight=3)
def gcd(x: int, y: int) -> int:
    """The greatest common divisor."""
    return math.gcd(x, y)


@integers()
def lcm(x: int, y: int) -> int:
    """The least common multiple."""
    return math.lcm(x, y)


@integers()
def isqrt(x: int) -> int:
    """The square root, rounded down."""
    return math.isqrt(x)


@integers(weight=6)
def comb(n: int, k: int, clock: Clock) -> int:
    """The binomial coefficient: n choose k."""
    clock.charge(min(k, n - k, 64))
    expect_power(n, min(k, n - k))
    return math.comb(n, k)


@integers()
def xor(x: int, y: int) -> int:
    """Bitwise exclusive or."""
    return x ^ y


@integers()
def bitand(x: int, y: int) -> int:
    """Bitwise and."""
    return x & y


@integers()
def bitor(x: int, y: int) -> int:
    """Bitwise or."""
    return x | y


@integers(weight=0.25)
def true() -> bool:
    """True."""
    return True


@integers(weight=0.25)
def false() -> bool:
    """False."""
    return False


@integers(weight=6)
def eq(x: int, y: int) -> bool:
    """Whether x = y."""
    return x == y


@integers(weight=6)
def lt(x: int, y: int) -> bool:
    """Whether x < y."""
    return x < y


@integers(weight=4)
def multiple(x: int, y: int) -> bool:
    """Whether x is a multiple of y."""
    return x % y == 0


@integers(weight=12)
def not_(p: bool) -> bool:
    """The opposite."""
    return not p


@integers(weight=16)
def and_(p: bool, q: bool) -> bool:
    """Whether both hold."""
    return p and q


@integers(weight=16)
def or_(p: bool, q: bool) -> bool:
    """Whether either holds."""
    return p or q


@integers("int", weight=12)
def indicator(p: bool) -> int:
    """1 if it holds, else 0."""
    return int(p)


@integers(weight=16, python="then() if condition else otherwise()")
def if_(condition: bool, then: Callable[[], int], otherwise: Callable[[], int]) -> int:
    """The value of the first block if the condition holds, else of the second."""
    if condition:  # noqa: SIM108 (an export needs this form when a block has a loop)
        value = then()
    else:
        value = otherwise()
    return value


@integers(weight=8)
def loop(a: int, n: int, body: Callable[[int, int], int], clock: Clock) -> int:
    """For i from 1 to n, a becomes body(a, i)."""
    clock.charge(n)
    for i in range(1, n + 1):
        a = body(a, i)
    return a


@integers(weight=12)
def loop2(a: int, b: int, n: int, body: Callable[[int, int, int], int], clock: Clock) -> int:
    """For i from 1 to n, (a, b) becomes (b, body(a, b, i)). The result is a."""
    clock.charge(n)
    for i in range(1, n + 1):
        a, b = b, body(a, b, i)
    return a


@integers(weight=4)
def loop3(
    a: int, b: int, c: int, n: int, body: Callable[[int, int, int, int], int], clock: Clock
) -> int:
    """For i from 1 to n, (a, b, c) becomes (b, c, body(a, b, c, i)). The result is a."""
    clock.charge(n)
    for i in range(1, n + 1):
        a, b, c = b, c, body(a, b, c, i)
    return a


@integers(weight=4)
def pair(
    a: int, b: int, n: int, f: Callable[[int, int], int], g: Callable[[int, int], int], clock: Clock
) -> int:
    """n times, (a, b) becomes (f(a, b), g(a, b)). The result is a."""
    clock.charge(n)
    for _ in range(n):
        a, b = f(a, b), g(a, b)
    return a


@integers(weight=5, python="sum(term(k) for k in range(n + 1))")
def sigma(n: int, term: Callable[[int], int], clock: Clock) -> int:
    """The sum of term(k) for k from 0 to n."""
    clock.charge(n)
    total = 0
    for k in range(n + 1):
        total += term(k)
    return total


_NTH = """
members = (k for k in itertools.count(first) if test(k))
return next(itertools.islice(members, skip, None))
"""


@integers(weight=2, python=_NTH)
def nth(first: int, skip: int, test: Callable[[int], bool], clock: Clock) -> int:
    """Counting up from `first`, the number that passes the test after `skip` others have."""
    require(skip >= 0)
    clock.charge(skip)
    k = first - 1
    while skip >= 0:
        k += 1
        if test(k):
            skip -= 1
    return k


@integers(weight=0.5)
def while_(a: int, test: Callable[[int], bool], step: Callable[[int], int]) -> int:
    """While a passes the test, it becomes step(a)."""
    while test(a):
        a = step(a)
    return a


_RECURSION = """
def g(k):
    if k <= 0:
        return base
    inner = g(smaller(k))
    return combine(inner, k)
return g(n)
"""


@integers(weight=2, python=_RECURSION)
def recurse(
    base: int,
    n: int,
    smaller: Callable[[int], int],
    combine: Callable[[int, int], int],
    out: Builder,
) -> int:
    """f(n), where f(k) is `base` for k <= 0, and otherwise combine(f(smaller(k)), k)."""
    while n > 0:
        out.append(n)
        k = smaller(n)
        require(k < n)
        n = k
    for k in out.done()[::-1]:
        base = combine(base, k)
    return base
