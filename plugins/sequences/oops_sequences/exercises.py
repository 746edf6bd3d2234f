"""Random sequences: a simple one, put through a transform or two."""

import math
import operator
from collections.abc import Callable
from itertools import accumulate
from random import Random

TERMS = 24


def _simple(rng: Random) -> list[int]:
    a, b = rng.choice([2, 2, 2, 3, 3, 4, 5]), rng.randint(0, 3)
    term: Callable[[int], int] = rng.choice(
        [
            lambda n: n + b,
            lambda n: a * n + b,
            lambda n: (n + b) ** a,
            lambda n: a**n,
            lambda n: n // a,
            lambda n: n % a,
            lambda n: math.comb(n + b, a),
            lambda n: math.gcd(n, a * (b + 1)),
            lambda n: math.isqrt(n + b),
            lambda n: sum(d**b for d in range(1, n + 2) if (n + 1) % d == 0),
            lambda n: sum(n // a**i % a for i in range(n.bit_length())),
        ]
    )
    return [term(n) for n in range(TERMS)]


def _transformed(terms: list[int], rng: Random) -> list[int]:
    other, k = _simple(rng), rng.choice([1, 2, 2, 3])
    sign = rng.choice([operator.add, operator.sub, operator.mul])
    driven = terms[:2]
    for term in terms[2:]:
        driven.append(
            sign(driven[-1], k * driven[-2]) + term
            if sign is not operator.mul
            else k * driven[-1] + term
        )
    return rng.choice(
        [
            *[list(map(sign, terms, other))] * 3,
            [x // (abs(y) + 1) for x, y in zip(terms, other, strict=True)],
            list(accumulate(terms)),
            list(accumulate(terms, lambda product, term: product * (term or 1))),
            [sum(math.comb(n, i) * terms[i] for i in range(n + 1)) for n in range(TERMS)],
            [sum(terms[i] * other[n - i] for i in range(n + 1)) for n in range(TERMS)],
            driven,
        ]
    )


def sequence(rng: Random) -> list[int]:
    terms = _simple(rng)
    for _ in range(rng.choice([0, 1, 1, 1, 1, 2])):
        terms = _transformed(terms, rng)
    return terms
