"""Random pipelines over lists, in the style of everyday Python."""

import operator
from collections.abc import Callable
from functools import reduce
from itertools import accumulate, pairwise
from random import Random
from typing import Any

Step = Callable[[Any], Any]


def _number(rng: Random) -> Any:
    """A constant, as a rule, or else something about the whole list."""
    k = rng.choice([0, 1, 1, 2, 2, 3, 3, 4, 5, 10])
    return rng.choice(
        [len, min, max, sum, lambda xs: xs[0], lambda xs: xs[-1], *[lambda xs: k] * 10]
    )


def _stage(rng: Random) -> Step:
    k, test = _number(rng), _test(rng)
    sign: Any = rng.choice(
        [operator.add, operator.sub, operator.mul, operator.floordiv, operator.mod, min, max]
    )
    steps: list[Step] = [
        *[lambda xs: [sign(x, k(xs)) for x in xs]] * 3,
        *[lambda xs: [x for x in xs if test(x, xs)]] * 3,
        lambda xs: [sign(x, i) for i, x in enumerate(xs)],
        lambda xs: [sign(a, b) for a, b in pairwise(xs)],
        lambda xs: list(accumulate(xs, sign)),
        lambda xs: xs[: k(xs)],
        lambda xs: xs[k(xs) :],
        lambda xs: [*xs, k(xs)],
        lambda xs: [k(xs), *xs],
        lambda xs: xs[::-1],
        lambda xs: list(dict.fromkeys(xs)),
        sorted,
    ]
    return rng.choice(steps)


def _test(rng: Random) -> Callable[[int, list[int]], bool]:
    k = _number(rng)
    relation: Any = rng.choice([operator.lt, operator.gt, operator.eq, lambda x, n: x % n == 0])
    wanted = rng.random() < 0.7
    return lambda x, xs: relation(x, k(xs)) == wanted


def _summary(rng: Random) -> Step:
    k, test = _number(rng), _test(rng)
    steps: list[Step] = [
        *(len, min, max, sum),
        lambda xs: xs[k(xs)],
        lambda xs: xs.count(k(xs)),
        lambda xs: k(xs) in xs,
        lambda xs: all(test(x, xs) for x in xs),
        lambda xs: [test(x, xs) for x in xs],
    ]
    return rng.choice(steps)


def pipeline(rng: Random) -> list[dict[str, Any]]:
    """Examples of one to three steps, the last of which may sum the list up."""
    while True:
        steps = [_stage(rng) for _ in range(rng.choice([0, 1, 1, 1, 2]))]
        steps.append(_summary(rng) if rng.random() < 0.4 else _stage(rng))
        inputs = [[rng.randint(0, 12) for _ in range(rng.randint(2, 8))] for _ in range(32)]
        try:
            outputs = [reduce(lambda value, step: step(value), steps, xs) for xs in inputs]
        except (ArithmeticError, LookupError, ValueError):
            continue
        if len(set(map(repr, outputs))) > 1 and outputs != inputs:
            return [{"input": xs, "output": y} for xs, y in zip(inputs, outputs, strict=True)]
