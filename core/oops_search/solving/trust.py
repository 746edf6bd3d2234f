"""How many bits the examples hold, if they are only chance.

Each model below is a way in which data could be noise. The shortest of their codes is the figure
that a program has to beat: if the data came from that model, a program shorter by m bits exists
with a probability of at most 2^-m.
"""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from oops_search.examples.model import Example, Examples, Value, numbers_in
from oops_search.plugins.framings import number_bits

MARGIN = 7
"""A program is `solved` only if it is shorter than the data by so many bits."""
RANGE_BITS = 3
"""What a model pays for the ends of its range: less than they cost, to err toward chance."""


def data_bits(examples: Examples) -> float:
    pairs = examples.pairs
    if isinstance(pairs[0].output, tuple):
        return _lists(pairs)
    outputs = [pair.output for pair in pairs if isinstance(pair.output, int)]
    codes = [_numbers(outputs)]
    if examples.terms is not None and len(outputs) > 1:
        codes.append(number_bits(outputs[0]) + _offsets([b - a for a, b in pairwise(outputs)]))
    if not isinstance(outputs[0], bool):
        codes += _from_inputs([(pair.inputs, (y,)) for pair, y in zip(pairs, outputs, strict=True)])
    return min(codes)


def _numbers(values: Sequence[int]) -> float:
    """Independent draws: of any magnitude, from a range, or from a few favourite values."""
    if not values:
        return 0
    if isinstance(values[0], bool):
        codes: list[float] = [len(values)]
    else:
        signs = len({value < 0 for value in values}) - 1
        codes = [sum(math.log2(abs(value) + 1) + 1.5 + signs for value in values)]
        width = _width_bits(values)
        distance = max(math.log2(min(map(abs, values)) + 1) - width, 0)
        codes.append(RANGE_BITS + distance + len(values) * width)
    counts = Counter(values)
    if len(counts) > 1:
        entropy = sum(count * math.log2(len(values) / count) for count in counts.values())
        codes.append(entropy + len(counts) * (_width_bits(values) + math.log2(len(values)) / 2))
    return min(codes)


def _width_bits(values: Sequence[int]) -> float:
    return math.log2(max(max(values) - min(values) + 1, 2))


def _offsets(differences: Sequence[int]) -> float:
    """Noise added to something known."""
    return RANGE_BITS + number_bits(min(differences)) + _numbers(differences)


def _from_inputs(cases: Sequence[tuple[Sequence[Value], Sequence[int]]]) -> list[float]:
    """Outputs that are picked from the inputs at random, or are the inputs plus noise."""
    flat = [([*numbers_in(given)], got) for given, got in cases]
    codes = []
    if all({*got} <= {*given} for given, got in flat):
        picks = sum(len(got) * math.log2(max(len({*given}), 2)) for given, got in flat)
        codes.append(2 * RANGE_BITS + picks)
    if all(len(given) == len(got) for given, got in flat):
        differences = [y - x for given, got in flat for x, y in zip(given, got, strict=True)]
        codes += [2 * RANGE_BITS + _offsets(differences)] if differences else []
    return codes


def _lists(pairs: Sequence[Example]) -> float:
    cases = [(pair.inputs, pair.output) for pair in pairs if isinstance(pair.output, tuple)]
    items = min([_numbers([item for _, got in cases for item in got]), *_from_inputs(cases)])
    lengths = [len(got) for _, got in cases]
    known = [[0] * len(cases)]
    known += (
        [len(v) for v in c]
        for c in zip(*(p.inputs for p in pairs), strict=True)
        if isinstance(c[0], tuple)
    )
    spreads = ([a - b for a, b in zip(lengths, each, strict=True)] for each in known)
    return items + len(cases) * min(math.log2(max(each) - min(each) + 1) for each in spreads)
