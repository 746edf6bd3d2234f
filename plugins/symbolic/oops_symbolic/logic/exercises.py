"""Small tautologies, on which a prover that is stuck gains lemmas and rules."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain, combinations_with_replacement, count, product
from random import Random

from oops_symbolic.logic.checker import Formula
from oops_symbolic.logic.formulas import columns_of, prefix, renamed, truth
from oops_symbolic.logic.goals import weight_of

VARIABLES = 3
MAX_SHAPE = 6
_COLUMNS = columns_of(VARIABLES + 1)
_TRUE = (1 << (2 << VARIABLES)) - 1


def exercises(poll: Callable[[], None]) -> Iterator[Formula]:
    yield from _splittings()
    yield from _random_tautologies(poll)


def _splittings() -> Iterator[Formula]:
    """For each small formula, that it follows from the lightest two or one that say the same."""
    small = [each for size in range(1, MAX_SHAPE + 1) for each in _of_size(size)]
    tables = {each: truth(each, _COLUMNS) & _TRUE for each in sorted(small, key=weight_of)}
    for shape, table in tables.items():
        variables = [symbol for symbol in prefix(shape) if symbol >= 0]
        if variables == list(range(len(variables))):
            lighter = (each for each in tables if weight_of(each) < weight_of(shape))
            implied = [each for each in lighter if not table & ~tables[each]]
            pairs = combinations_with_replacement(implied, 2)
            enough = [(a, b) for a, b in pairs if tables[a] & tables[b] == table]
            for a, b in sorted(enough, key=lambda pair: sum(map(weight_of, {*pair})))[:1]:
                yield renamed((a, shape) if a == b else (a, (b, shape)))


@cache
def _of_size(size: int) -> list[Formula]:
    if size == 1:
        return list(range(VARIABLES))
    splits = (product(_of_size(left), _of_size(size - 1 - left)) for left in range(1, size - 1))
    return [*((each,) for each in _of_size(size - 1)), *chain.from_iterable(splits)]


def _random_tautologies(poll: Callable[[], None]) -> Iterator[Formula]:
    """Each is new, and needs nearly all its parts. They grow longer as the short ones run out."""
    rng, seen = Random(0), set()
    for attempt in count():
        poll()
        formula = _random(rng, rng.randint(2, 5 + attempt.bit_length() // 6))
        if _holds(formula) and sum(map(_holds, _weakened(formula))) <= 1:
            formula = renamed(formula)
            if formula not in seen:
                seen.add(formula)
                yield formula


def _random(rng: Random, leaves: int) -> Formula:
    if leaves == 1:
        formula: Formula = rng.randrange(VARIABLES)
    else:
        left = rng.randint(1, leaves - 1)
        formula = _random(rng, left), _random(rng, leaves - left)
    while rng.random() < 0.2:
        formula = (formula,)
    return formula


def _holds(formula: Formula) -> bool:
    return truth(formula, _COLUMNS) & _TRUE == _TRUE


def _weakened(formula: Formula) -> Iterator[Formula]:
    """With a new variable in place of one part, in every way."""
    yield VARIABLES
    for i, part in enumerate(() if isinstance(formula, int) else formula):
        yield from ((*formula[:i], other, *formula[i + 1 :]) for other in _weakened(part))
