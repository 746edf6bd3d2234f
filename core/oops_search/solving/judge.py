"""Checks drafts by running their Python on all the examples, and weighs those that pass."""

import random
from collections.abc import Callable, Sequence

from attrs import evolve, frozen

from oops_search.examples.model import Example, Examples, Value
from oops_search.export.sandbox import Sandbox
from oops_search.machine.terms import spell
from oops_search.solving.cases import numbers_in
from oops_search.solving.searcher import Find, Searcher
from oops_search.solving.trust import number_bits

PROBES = 24
PROBE_STEPS = 50_000
"""The least budget for one probe. A program that the examples keep busier gets more."""
Inputs = tuple[Value, ...]


@frozen
class Fit:
    """A program that is right on every example, and its output on each probe, or None."""

    program: str
    python: str
    bits: float
    outputs: tuple[Value | None, ...]
    weight: float = 0


@frozen
class Partial:
    """A program that is right on `matched` examples. `first_miss` is one that it gets wrong."""

    program: str
    python: str
    matched: int
    first_miss: Example
    gives: Value | None


class Judge:
    """Programs count as distinct if they differ on the `probes`."""

    def __init__(self, examples: Examples, probes: Sequence[Inputs], searcher: Searcher) -> None:
        self.examples = examples
        self.probes = probes
        self.searcher = searcher
        self.fits: dict[str, Fit] = {}
        self.partial: Partial | None = None
        self.spent = 0
        """Steps of exported code, on the examples."""

    @property
    def shortest(self) -> float:
        return min((fit.bits for fit in self.fits.values()), default=float("inf"))

    def consider(self, find: Find, most_bits: float) -> None:
        """Keep the first of a find's drafts that fits, unless it is too long to matter."""
        for draft in find.drafts():
            bits = find.bits + sum(1 + number_bits(number) for number in draft.constants)
            if bits > most_bits or not self.searcher.allows(draft.function):
                continue
            program = spell(draft.function)
            if known := self.fits.get(program):
                self.fits[program] = evolve(known, bits=min(bits, known.bits))
                return
            python = self.searcher.python(draft.function, self.examples.pairs[0].inputs)
            if (outputs := self._check(program, python)) is not None:
                self.fits[program] = Fit(program, python, bits, outputs)
                return

    def _check(self, program: str, python: str) -> tuple[Value | None, ...] | None:
        sandbox, pairs, check = Sandbox(python), self.examples.pairs, self.searcher.workers.check
        # A near miss is run to the end only while it may still be the nearest.
        allowed = 0 if self.fits else len(pairs) - (self.partial.matched if self.partial else 0) - 1
        misses, most = [], 0
        for example in pairs:
            check()
            output = sandbox(example.inputs)
            most, self.spent = max(most, sandbox.spent), self.spent + sandbox.spent
            if output != example.output:
                misses.append((example, output))
                if len(misses) > min(allowed, 8 + len(pairs) // 2) or sandbox.left < 0:
                    return None
        if misses:
            self.partial = Partial(program, python, len(pairs) - len(misses), *misses[0])
            return None
        steps, outputs = PROBE_STEPS + 50 * most, list[Value | None]()
        for inputs in self.probes:
            check()
            # Later terms would only run out of steps too.
            stuck = sandbox.left < 0 and self.examples.terms is not None
            outputs.append(None if stuck else sandbox(inputs, steps))
        return tuple(outputs)

    def ranking(self) -> list[Fit]:
        """The shortest program for each behaviour, by Solomonoff's weight: the sum of 2^-bits.

        A program that fails on a probe is counted with one that has a value there and is otherwise
        the same.
        """
        if not self.fits:
            return []
        shortest, groups = self.shortest, list[list[Fit]]()
        for fit in sorted(self.fits.values(), key=lambda fit: (fit.outputs.count(None), fit.bits)):
            home = next((group for group in groups if _agrees(fit.outputs, group[0].outputs)), None)
            if home is None:
                groups.append([fit])
            else:
                home.append(fit)
        weights = [sum(2 ** (shortest - fit.bits) for fit in group) for group in groups]
        ranked = [
            evolve(self._speaker(group), weight=weight / sum(weights))
            for group, weight in zip(groups, weights, strict=True)
        ]
        return sorted(ranked, key=lambda fit: -fit.weight)

    def _speaker(self, group: Sequence[Fit]) -> Fit:
        """One that is short, in Python too, and has a value on the most probes."""
        return min(
            group, key=lambda fit: fit.bits + len(fit.python) / 10 + 8 * fit.outputs.count(None)
        )


def _agrees(partial: Sequence[Value | None], whole: Sequence[Value | None]) -> bool:
    return all(a is None or a == b for a, b in zip(partial, whole, strict=True))


def table_probes(pairs: Sequence[Example]) -> list[Inputs]:
    """Inputs like those of the examples, but new."""
    rng = random.Random(0)

    def sampler(column: Sequence[Value]) -> Callable[[], Value]:
        seen = [*numbers_in(column)] or [0]
        low, high = min(seen), max(seen)

        def number() -> int:
            if isinstance(low, bool):
                return rng.random() < 0.5
            return min(max(low, rng.choice(seen) + rng.randint(-3, 4)), high + 4)

        if isinstance(column[0], int):
            return number
        lengths = [len(value) for value in column if isinstance(value, tuple)]
        return lambda: tuple(number() for _ in range(rng.choice(lengths)))

    samplers = [sampler(column) for column in zip(*(pair.inputs for pair in pairs), strict=True)]
    drawn = dict.fromkeys(tuple(sample() for sample in samplers) for _ in range(8 * PROBES))
    given = {pair.inputs for pair in pairs}
    return [inputs for inputs in drawn if inputs not in given][:PROBES]
