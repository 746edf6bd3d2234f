"""`solve`: searches until more searching could no longer change the answer."""

import math
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import closing, suppress

from attrs import evolve

from oops_search.errors import InputError
from oops_search.examples.model import Examples
from oops_search.examples.reading import read_examples
from oops_search.plugins.framings import Draft, Framing
from oops_search.plugins.registry import Plugin
from oops_search.results import Progress, Status
from oops_search.search.levin import TimeUp, Workers
from oops_search.search.settings import Settings
from oops_search.solving.judge import Fit, Judge, table_probes
from oops_search.solving.searcher import DIRECT, Find, Searcher
from oops_search.solving.solution import Explanation, Solution, applied
from oops_search.solving.trust import MARGIN, data_bits
from oops_search.solving.vocabulary import Vocabulary

DEFAULT_TIME = 30
MAX_NEXT = 1000
MAX_TOP = 100
RIVALS = 4
"""How many programs an uncertain answer shows."""
AGREEMENT = 0.8
"""The least weight that a `solved` answer has among its rivals."""
CLOSE_BITS = 5
RIVAL_BITS = 8
"""How much longer than the shortest a program may be: when that is convincing, and when not."""
QUICK_BITS = 23
PATIENT_BITS = 30
"""Searching to these lengths takes hundredths of a second, and tenths."""
FINDS_PER_PHASE = 40
FITS_PER_PHASE = 6
RIVAL_STEPS = 5_000_000
"""When checks have cost so much, the examples are ample, and only a shorter program is checked."""
MAX_SEEN = 100_000


def solve(
    examples: object,
    settings: Settings | None = None,
    *,
    time: float | str | None = None,
    offset: int | None = None,
    next: int = 5,
    top: int | None = None,
    language: str = "typed",
    add: Iterable[str | int] = (),
    drop: Iterable[str | int] = (),
    weights: Mapping[str, float] | None = None,
    plugins: Iterable[Plugin] = (),
    on_progress: Callable[[Progress], None] = lambda progress: None,
) -> Solution:
    """Find a program for a sequence or a table: text, a path, a list, an array, or pairs.

    `next` is how many further terms to give, and `top` how many distinct programs to look for.
    `add` names instruction sets and numbers, and `drop` those or instructions. The time limit is
    `time`, or that of the `settings`, or 30 seconds.
    """
    if not 0 <= next <= MAX_NEXT:
        raise InputError(f"the count of next terms must be from 0 to {MAX_NEXT}, not {next}")
    if top is not None and not 1 <= top <= MAX_TOP:
        raise InputError(f"the count of programs must be from 1 to {MAX_TOP}, not {top}")
    data, settings = read_examples(examples, offset), settings or Settings()
    vocabulary = Vocabulary.choose(language, add, drop, weights, plugins)
    if time is not None or settings.time == math.inf:
        settings = evolve(settings, time=DEFAULT_TIME if time is None else time)
    with Workers(settings, on_progress) as workers:
        return Solver(data, Searcher(vocabulary, workers), next, top).solve()


class Solver:
    def __init__(
        self, examples: Examples, searcher: Searcher, ahead: int = 0, top: int | None = None
    ) -> None:
        self.examples = examples
        self.searcher = searcher
        self.ahead = ahead
        self.top = top
        self.data_bits = data_bits(examples)
        terms = dict(enumerate(examples.terms or (), examples.offset))
        self.unknown = [index for index, term in terms.items() if term is None]
        self.after = 1 + max(terms.keys() - self.unknown, default=0)
        """The index after the last known term."""
        # Rivals are told apart by the same terms, however many are asked for.
        indices = sorted({*self.unknown[:5], *range(self.after, self.after + 5)})
        probes = [(index,) for index in indices] if terms else table_probes(examples.pairs)
        self.judge = Judge(examples, probes, searcher)
        self.seen: set[object] = set()

    def solve(self) -> Solution:
        try:
            with suppress(TimeUp):
                self._search()
            return self._solution()
        except KeyboardInterrupt:
            with self.searcher.workers.limited(0):
                return evolve(self._solution(), status=Status.INTERRUPTED)

    def _search(self) -> None:
        direct = Framing(DIRECT, 1, self.examples.pairs, lambda function: [Draft(function)])
        framers = self.searcher.registry.framers
        framings = [framing for framer in framers for framing in framer.frame(self.examples)]
        flooded = set()
        for searches in self.searcher.rounds([direct, *framings]):
            if self._is_settled():
                self.judge.confirm(self._shown())
                if self._is_settled():
                    return
            for key, search in searches.items():
                # With a convincing program in hand, a search that floods can only add longer ones.
                spent = key in flooded and self._beats_chance(self.judge.shortest)
                if not spent and not self._weigh(search):
                    flooded.add(key)

    def _weigh(self, search: Generator[Find, None, None]) -> bool:
        """Check a search's new finds. False if one fits and a flood of others was cut short."""
        judge, fits, finds = self.judge, len(self.judge.fits), 0
        if len(self.seen) > MAX_SEEN:
            self.seen.clear()
        with closing(search):
            for find in search:
                if find.key not in self.seen and self._matters(find):
                    self.seen.add(find.key)
                    judge.consider(find, self._horizon())
                finds += bool(judge.fits)
                room = (1 + (self.top or 0) // 4) * (1 if self._beats_chance(judge.shortest) else 4)
                if finds > room * FINDS_PER_PHASE or len(judge.fits) - fits > room * FITS_PER_PHASE:
                    return False
        return True

    def _matters(self, find: Find) -> bool:
        return not self.judge.fits if find.partial else find.bits < self._horizon()

    def _horizon(self) -> float:
        """The length past which a further program would not change what is reported."""
        shortest = self.judge.shortest
        if self.top:
            ranking = self.judge.ranking()
            shortest = ranking[self.top - 1].bits if len(ranking) >= self.top else math.inf
        if not self._beats_chance(shortest):
            return shortest + RIVAL_BITS
        return shortest + (CLOSE_BITS if self.judge.spent < RIVAL_STEPS else 0)

    def _is_settled(self) -> bool:
        ranking, reach = self.judge.ranking(), self.searcher.reach
        if len(ranking) < (self.top or 1):
            return False
        if self._doubt(ranking) is None:
            return reach >= min(self._horizon(), QUICK_BITS)
        # The doubt could be lifted by a program that beats the data, if there is none yet.
        hope = 0 if self._beats_chance(ranking[0].bits) else self.data_bits
        return reach >= min(self._horizon(), max(PATIENT_BITS, hope))

    def _beats_chance(self, bits: float) -> bool:
        return self.data_bits - bits >= MARGIN

    def _shown(self) -> int:
        ranking = self.judge.ranking()
        return self.top or (RIVALS if ranking and self._doubt(ranking) else 1)

    def _doubt(self, ranking: Sequence[Fit]) -> str | None:
        best = ranking[0]
        if not self._beats_chance(best.bits):
            return "chance could explain that, so give more examples"
        if best.weight < AGREEMENT:
            return "but other programs fit too and disagree with it, so give more examples"
        if self.examples.terms is None and None in best.outputs:
            inputs = self.judge.probes[best.outputs.index(None)]
            return f"but {applied(inputs, None)}, so give an example like that"
        return None

    def _solution(self) -> Solution:
        ranking, workers, reach = self.judge.ranking(), self.searcher.workers, self.searcher.reach
        empty = Solution(
            status=Status.NOT_FOUND,
            seconds=workers.seconds,
            candidates=workers.effort.candidates,
            steps=workers.effort.steps,
            data_bits=self.data_bits,
            reach=reach,
            reason=f"none of {workers.effort.candidates:,} candidates fits; "
            f"the search covered programs of up to {reach:.0f} bits in {workers.seconds:.1f} s",
            partial=None if ranking else self.judge.partial,
            examples=len(self.examples.pairs),
        )
        if not ranking:
            return empty
        best, doubt = ranking[0], self._doubt(ranking)
        if best.program not in self.judge.confirmed:
            doubt = f"but there was time to check it on only {len(self.judge.sample)} examples"
        elif doubt and len(ranking) == 1:
            doubt += f"; no rival of up to {reach:.0f} bits fits"
        rivals = [fit for fit in ranking[1 : self._shown()] if fit.program in self.judge.confirmed]
        shown = [self._explain(fit, best) for fit in (best, *rivals)]
        lengths = f"a program of {best.bits:.0f} bits explains {self.data_bits:.0f} bits of data"
        return evolve(
            empty,
            status=Status.UNCERTAIN if doubt else Status.SOLVED,
            reason=f"{lengths}; {doubt}" if doubt else lengths,
            program=best.program,
            python=best.python,
            bits=best.bits,
            next=shown[0].next,
            missing=self._terms(best, self.unknown) if self.unknown else None,
            programs=tuple(shown),
        )

    def _explain(self, fit: Fit, best: Fit) -> Explanation:
        plain = Explanation(
            program=fit.program, python=fit.python, bits=fit.bits, weight=fit.weight
        )
        if self.examples.terms is not None:
            terms = self._terms(fit, range(self.after, self.after + self.ahead))
            return evolve(plain, next=list(terms.values()))
        triples = zip(self.judge.probes, fit.outputs, best.outputs, strict=True)
        return evolve(plain, differs=next(((x, y) for x, y, other in triples if y != other), None))

    def _terms(self, fit: Fit, indices: Iterable[int]) -> dict[int, int | None]:
        """Those that were not probes are worked out now, as far as the time allows."""
        terms: dict[int, int | None] = dict.fromkeys(indices)
        known = dict(zip(self.judge.probes, fit.outputs, strict=True))
        sandbox = self.judge.sandbox(fit.python)
        for index in terms:
            with suppress(TimeUp):
                new = (index,) not in known and sandbox.left >= 0
                term = sandbox([index]) if new else known.get((index,))
                terms[index] = term if isinstance(term, int) else None
        return terms
