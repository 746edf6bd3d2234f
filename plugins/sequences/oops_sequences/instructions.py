"""Elementary number theory, and recursion over all the earlier terms of a sequence."""

import math
from collections.abc import Callable

from oops_search import Builder, Clock, InstructionSet, List, bounded

sequences = InstructionSet("sequences", typed=True)


@sequences(weight=2)
def is_prime(n: int, clock: Clock) -> bool:
    """Whether n is a prime."""
    d = 2
    while d * d <= n:
        clock.charge(1)
        if n % d == 0:
            return False
        d += 1
    return n > 1


@sequences()
def is_square(n: int) -> bool:
    """Whether n is the square of an integer."""
    return n >= 0 and math.isqrt(n) ** 2 == n


@sequences(weight=2, python="[d for d in range(1, n + 1) if n % d == 0]")
def divisors(n: int, out: Builder, clock: Clock) -> List:
    """The divisors of a positive n, least first."""
    clock.charge(n)
    for d in range(1, n + 1):
        if n % d == 0:
            out.append(d)
    return out.done()


@sequences(weight=2)
def factors(n: int, out: Builder, clock: Clock) -> List:
    """The prime factors of a positive n, least first, each as often as it divides n."""
    p = 2
    while p * p <= n:
        clock.charge(1)
        if n % p:
            p += 1
        else:
            out.append(p)
            n //= p
    if n > 1:
        out.append(n)
    return out.done()


@sequences(weight=4)
def digits(n: int, base: int, out: Builder) -> List:
    """The digits of a positive n in a base of 2 or more, the most significant first."""
    while n > 0 and base > 1:
        out.insert(0, n % base)
        n //= base
    return out.done()


@sequences(weight=3)
def from_digits(digits: List, base: int, clock: Clock) -> int:
    """The number that has these digits in a base, the most significant first."""
    clock.charge(len(digits))
    n = 0
    for digit in digits:
        n = bounded(n * base + digit)
    return n


@sequences(weight=2)
def table(first: int, n: int, following: Callable[[List, int], int], terms: Builder) -> int:
    """Term n of the sequence in which term i is following(the terms before it, i)."""
    terms.expect(n)
    terms.append(first)
    for i in range(1, n + 1):
        terms.append(following(terms.items(), i))
    return terms.done()[-1]
