"""Checks drafts by running their Python on the examples, and weighs those that pass."""

import random
from collections.abc import Callable, Sequence

from attrs import evolve, frozen

from oops_search.examples.model import Example, Examples, Value, numbers_in
from oops_search.export.sandbox import STEPS, Sandbox
from oops_search.learning.records import Lesson
from oops_search.machine.terms import Function, spell
from oops_search.solving.searcher import Searcher
from oops_search.solving.strands import Find

SAMPLE = 100
PROBES = 24
PROBE_STEPS = 50_000
"""The least budget for one probe. A program that the examples keep busier gets more."""
Inputs = tuple[Value, ...]


@frozen
class Fit:
    """A program that is right on the judge's sample, and its output on each probe, or None."""

    program: str
    python: str
    bits: float
    outputs: tuple[Value | None, ...]
    work: int
    """Steps on the sample."""
    lesson: Lesson
    weight: float = 0


@frozen
class Partial:
    """A program that is right on `matched` of the examples that it was `tried` on."""

    program: str
    python: str
    matched: int
    tried: int
    first_miss: Example
    gives: Value | None


class Judge:
    """Programs count as distinct if they differ on the `probes`.

    A draft is tried on a sample of the examples. `confirm` tries the best on all of them.
    """

    def __init__(self, examples: Examples, probes: Sequence[Inputs], searcher: Searcher) -> None:
        self.examples = examples
        self.probes = probes
        self.searcher = searcher
        self.sample = list(examples.pairs[:SAMPLE])
        self.fits: dict[str, Fit] = {}
        self.confirmed: set[str] = set()
        self.partial: Partial | None = None
        self.spent = 0
        """Steps of exported code, on the sample."""
        self._ranking: list[Fit] | None = None

    @property
    def shortest(self) -> float:
        return min((fit.bits for fit in self.fits.values()), default=float("inf"))

    def consider(self, find: Find, most_bits: float) -> None:
        """Keep the first of a find's drafts that fits, unless it is too long to matter."""
        for draft in self.searcher.drafts(find):
            bits = find.bits + draft.bits
            if bits > most_bits:
                continue
            program = spell(draft.function)
            if fit := self.fits.get(program) or self._try(
                program, draft.function, bits, find.lesson
            ):
                shorter = evolve(fit, bits=bits, lesson=find.lesson) if bits < fit.bits else fit
                self.fits[program], self._ranking = shorter, None
                return

    def confirm(self, count: int) -> None:
        """Make sure of the best few programs, and drop any that turn out wrong."""
        while fit := next(
            (f for f in self.ranking()[:count] if f.program not in self.confirmed), None
        ):
            miss = self._first_miss(fit.program, self.sandbox(fit.python), self.examples.pairs)
            if miss is None:
                self.confirmed.add(fit.program)
                continue
            self.sample.insert(0, miss)
            wrong = [
                key for key, each in self.fits.items() if not self.sandbox(each.python).gives(miss)
            ]
            self.fits, self._ranking = {k: v for k, v in self.fits.items() if k not in wrong}, None

    def sandbox(self, python: str) -> Sandbox:
        return Sandbox(python, self.searcher.workers.check)

    def _try(self, program: str, function: Function, bits: float, lesson: Lesson) -> Fit | None:
        python, before = self.searcher.python(function, self.sample[0].inputs), self.spent
        sandbox = self.sandbox(python)
        if self._first_miss(program, sandbox, self.sample):
            return None
        whole, work = len(self.examples.pairs) <= SAMPLE, self.spent - before
        steps = min(PROBE_STEPS + 4 * work, STEPS) if whole else STEPS
        outputs: list[Value | None] = []
        for inputs in self.probes:
            # Later terms would only run out of steps too.
            stuck = sandbox.left < 0 and self.examples.terms is not None
            outputs.append(None if stuck else sandbox(inputs, steps))
        if whole:
            self.confirmed.add(program)
        return Fit(program, python, bits, tuple(outputs), work, lesson)

    def _first_miss(
        self, program: str, sandbox: Sandbox, pairs: Sequence[Example]
    ) -> Example | None:
        """A program that misses is run on to the end only while it may still be the nearest."""
        nearest = self.partial.matched if self.partial else 0
        allowed = min(len(pairs) - nearest - 1, 8 + len(pairs) // 2)
        misses = []
        for example in pairs:
            right = sandbox.gives(example)
            self.spent += sandbox.spent
            if not right:
                misses.append(example)
                if (
                    len(misses) > allowed
                    or sandbox.left < 0
                    or (self.fits and pairs is self.sample)
                ):
                    return misses[0]
        if misses:
            matched, first = len(pairs) - len(misses), misses[0]
            self.partial = Partial(
                program, sandbox.source, matched, len(pairs), first, sandbox(first.inputs)
            )
        return misses[0] if misses else None

    def ranking(self) -> list[Fit]:
        """The shortest program for each behaviour, by Solomonoff's weight: the sum of 2^-bits.

        A program that fails on a probe is counted with one that has a value there and is otherwise
        the same.
        """
        if self._ranking is None:
            self._ranking = self._rank()
        return self._ranking

    def _rank(self) -> list[Fit]:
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
