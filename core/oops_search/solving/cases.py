"""Which examples the kernel tries a program on, in what order, and which numbers they suggest."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from oops_search.examples.model import Example, has_flags, numbers_in
from oops_search.machine.machine import Case
from oops_search.machine.values import BOOLS, LIST, Kind, kind_of
from oops_search.search.tree import fits

MAX_CASES = 40
"""The kernel tries so many examples. The exported code is tried on all."""
MAX_CONSTANTS = 4
EASY_SIZE = 6
"""An input of about this size is quick to run, and hard to get right by luck."""


def cases_of(examples: Sequence[Example]) -> list[Case]:
    """Cases that fit the kernel: a telling one, then unlike outputs in turn, small to large."""
    usable = [each for each in examples if fits(Case(each.inputs, each.output))]
    if not usable:
        return []
    by_output = defaultdict(list)
    for example in sorted(usable, key=_size):
        by_output[example.output].append(example)

    def dullness(example: Example) -> tuple[bool, float]:
        trivial = example.output in ((), *example.inputs) or (
            example.output in (0, 1) and len(by_output) > 2
        )
        rarity = math.log(len(by_output[example.output]))
        return trivial, abs(math.log((1 + _size(example)) / (1 + EASY_SIZE))) + rarity / 4

    lead = min(usable, key=dullness)
    groups = sorted(by_output.values(), key=lambda group: group[0].output == lead.output)
    rest = [e for turn in zip_longest(*groups) for e in turn if e is not None and e is not lead]
    # Tiny inputs tell little, so they come after a few that tell more.
    rest[:12] = sorted(rest[:12], key=lambda example: _size(example) < 3)
    gives = result_kind(examples)
    ordered = enumerate([lead, *rest][:MAX_CASES])
    return [Case(e.inputs, e.output, grace=grace(i), gives=gives) for i, e in ordered]


def stand_in(examples: Sequence[Example]) -> Case:
    """A small case of the right types, which any output passes."""
    inputs = [
        tuple(range(2, 9)) if isinstance(value, tuple) else type(value)(7 - i)
        for i, value in enumerate(examples[0].inputs)
    ]
    return Case(inputs, gives=result_kind(examples))


def grace(position: int) -> int:
    """Few programs get far, so those that do can be given time at little cost."""
    return 50 + 4 * position**3


def result_kind(examples: Sequence[Example]) -> Kind:
    kind = kind_of(examples[0].output)
    if kind != LIST or any(map(has_flags, (value for e in examples for value in e.inputs))):
        return kind  # Lists of booleans can be rearranged as lists of 0 and 1.
    return BOOLS if any(has_flags(example.output) for example in examples) else LIST


def _size(example: Example) -> int:
    """Lists count by their length. Of numbers, the first is taken to be what loops count."""
    lengths = [len(value) for value in example.inputs if isinstance(value, tuple)]
    return max(lengths) if lengths else abs(next(numbers_in(example.inputs), 0))


def constants_of(examples: Sequence[Example], known: Iterable[int]) -> list[int]:
    """Numbers that keep turning up in the examples, or at which the outputs change."""
    examples = examples[:200]
    votes = Counter(number for example in examples for number in _clues(example))
    steady = [n for n, count in votes.most_common() if count >= max(3, len(examples) / 3)]
    outputs = [n for n in numbers_in(e.output for e in examples) if not isinstance(n, bool)]
    overall = [math.gcd(*outputs), max(outputs), max(outputs) + 1, min(outputs)] if outputs else []
    # An extreme says something only if the outputs keep reaching it.
    repeated = [n for n in overall[1:] if outputs.count(n) > 1 or outputs.count(n - 1) > 1]
    suggested = dict.fromkeys(map(int, [*steady, *overall[:1], *_boundaries(examples), *repeated]))
    known = set(known)
    return [n for n in suggested if n not in known and abs(n) < 10**9][:MAX_CONSTANTS]


def _clues(example: Example) -> list[int]:
    given, got = list(numbers_in(example.inputs)), list(numbers_in([example.output]))
    if got and isinstance(got[0], bool):
        return []
    clues = [*{*got} - {*given}]
    if isinstance(example.output, tuple):
        clues += [len(got), abs(len(given) - len(got))]
    elif got and got[0] in given:
        clues += [given.index(got[0])]
    for x, y in zip(given[:4], got * 4 if len(got) == 1 else got, strict=False):
        clues += [abs(y - x), *([y // x] if x and y % x == 0 else [])]
    return sorted(set(clues))


def _boundaries(examples: Sequence[Example]) -> Iterator[int]:
    """What the inputs that give a common output share: a divisor, a bound or an item."""
    groups = defaultdict(list)
    for example in examples:
        groups[example.output].append([*numbers_in(example.inputs[:1])])
    if len(groups) <= 3:
        for group in groups.values():
            if numbers := [number for each in group for number in each]:
                yield from sorted(set.intersection(*map(set, group)))[:2]
                yield math.gcd(*numbers)
        lowest = sorted(
            min(n for each in group for n in each) for group in groups.values() if any(group)
        )
        yield from (n + step for n in lowest[1:] for step in (0, -1))
