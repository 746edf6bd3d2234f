"""Chooses what a search may call, how likely each solution is, and which values to have ready."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from oops_search.errors import InputError
from oops_search.export.sandbox import Sandbox
from oops_search.learning.experience import Experience
from oops_search.learning.reach import Reach
from oops_search.learning.records import Record, is_sequence
from oops_search.learning.verifying import python_of
from oops_search.machine.values import INT
from oops_search.search.bias import Ints
from oops_search.search.library import Library
from oops_search.search.settings import Learning

UNTRIED = 0.5
"""The share of the calls that is spread over all solutions, whether or not any has called them."""
CALL_BITS = 7
"""A call takes so many bits, and more to pick its solution. A shorter program is just written."""
OFTEN = 3
VALUES = 1024
VALUE_STEPS = 200_000
"""A solution that is called often has so many values worked out, as far as so many steps go."""
_SMALL_TERMS = re.compile(r"(?:-?[0-9]{1,18},)+")


class Shelver:
    """`cached` is how many solutions may have their values worked out."""

    def __init__(self, experience: Experience, learning: Learning, cached: int) -> None:
        self.experience = experience
        self.learning = learning
        self.cached = cached
        self.values: dict[str, Ints] = {}
        self.extended: set[str] = set()

    def library(self, reach: Reach) -> Library:
        experience = self.experience
        usable = [each for each in experience.definitions.values() if reach.has(each.name)]
        offered = {
            each.name: 1.0 for each in usable if self.learning.compression and not each.is_solution
        }
        if self.learning.reuse:
            records = [record for record in experience.solved() if reach.has(record.program)]
            tokens = experience.tokens()
            calls = Counter({r.program: tokens[r.program] for r in records if r.program in tokens})
            offered |= _weights(records, calls)
            self._cache(records, calls)
        return Library(reach.language, usable if offered else (), offered, self.values)

    def _cache(self, records: Sequence[Record], calls: Counter[str]) -> None:
        for record in records:
            if record.program not in self.values and _has_terms(record):
                small = _SMALL_TERMS.match(record.examples)
                self.values[record.program] = np.fromstring(
                    small[0] if small else "", np.int64, sep=","
                )
        for name, count in calls.most_common(self.cached):
            program = self.experience.definitions[name]
            if (
                count >= OFTEN
                and name not in self.extended
                and program.takes == program.gives == (INT,)
            ):
                self.extended.add(name)
                # A program with effects has no Python, and no values to remember.
                if self.experience.dictionary(program.language).is_formula(program):
                    with suppress(InputError):
                        known = list(self.values.get(name, ()))
                        sandbox = Sandbox(python_of(self.experience, program))
                        self.values[name] = np.array(
                            [*known, *_values(sandbox, len(known))], np.int64
                        )


def _has_terms(record: Record) -> bool:
    """Whether its examples are f(0), f(1), ..., so that a call can look them up."""
    return is_sequence(record.examples) and not record.offset


def _weights(records: Sequence[Record], calls: Counter[str]) -> dict[str, float]:
    """Solutions that were called are likelier to be again, and short ones likelier than long ones.

    Those with one lesson differ little, so each counts for much less than the one before.
    """
    alike = Counter[str]()
    spread: dict[str, float] = {}
    worthwhile = (
        r for r in records if _has_terms(r) or r.bits > CALL_BITS + math.log2(len(records))
    )
    for record in sorted(worthwhile, key=lambda record: record.bits):
        alike[record.lesson.body] += 1
        spread.setdefault(
            record.program, alike[record.lesson.body] ** -2 / math.sqrt(len(alike) + 10)
        )
    total = UNTRIED * (1 + calls.total()) / (1 - UNTRIED) / (sum(spread.values()) or 1)
    return {name: weight * total + calls[name] for name, weight in spread.items()}


def _values(sandbox: Sandbox, first: int) -> Iterator[int]:
    left = VALUE_STEPS
    for n in range(first, VALUES):
        value = sandbox([n], left)
        if not isinstance(value, int) or abs(value) >= 2**63:
            return
        left -= sandbox.spent
        yield value
