"""`solve`: searches until more searching could no longer change the answer."""

import math
import os
from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import closing, suppress
from pathlib import Path
from textwrap import shorten

from attrs import evolve

from oops_search.errors import InputError
from oops_search.examples.model import Examples
from oops_search.examples.reading import read_examples
from oops_search.learning.learner import Learner
from oops_search.learning.records import Answer, spell_examples
from oops_search.plugins.framings import Draft, Framing
from oops_search.plugins.registry import Plugin
from oops_search.results import Progress, Status
from oops_search.search.levin import TimeUp, Workers
from oops_search.search.settings import Settings
from oops_search.solving.judge import Fit
from oops_search.solving.recall import Recall
from oops_search.solving.report import Report
from oops_search.solving.searcher import Searcher
from oops_search.solving.solution import Solution
from oops_search.solving.strands import DIRECT, Find
from oops_search.solving.vocabulary import Vocabulary

MAX_NEXT = 1000
MAX_TOP = 100
CLOSE_BITS = 5
RIVAL_BITS = 8
"""How much longer than the shortest a program may be: when that is convincing, and when not."""
QUICK_BITS = 23
PATIENT_BITS = 30
"""Searching to these lengths takes hundredths of a second, and tenths."""
FINDS_PER_PHASE = 40
FITS_PER_PHASE = 6
"""More new finds or fits than these, in one phase of one search, are a flood."""
RIVAL_STEPS = 5_000_000
"""When checks have cost so much, the examples are ample, and only a shorter program is checked."""
CHECK_PHASE = 2**11
"""A step of exported code takes about as long as a search with this T."""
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
    data, settings = read_examples(examples, offset), (settings or Settings()).for_one_problem(time)
    vocabulary = Vocabulary.choose(language, add, drop, weights, plugins)
    with (
        Learner(settings, vocabulary.registry) as learner,
        Workers(settings, on_progress) as workers,
    ):
        searcher = Searcher(vocabulary, workers, learner)
        searcher.resume("solve", data)
        solver = Solver(data, searcher, next, top)
        solution = solver.solve()
        # Time may run out while rivals of a convincing answer are looked for.
        workers.stopped &= solution.status is not Status.SOLVED or top is not None
        if settings.experience is not None:
            solver.record(_title(examples, data), data, solution.status is Status.SOLVED)
            learner.finish(solution.seconds)
        return solution


def _title(source: object, examples: Examples) -> str:
    """The name of the file, or else the start of the examples."""
    if isinstance(source, str | Path) and os.path.isfile(source):  # noqa: PTH113 (it may be any text)
        return Path(source).name
    return shorten(spell_examples(examples)[:200].replace(",", " "), 40, placeholder=" ...")


class Solver:
    """Decides which finds are worth checking, and when to stop."""

    def __init__(
        self, examples: Examples, searcher: Searcher, ahead: int = 0, top: int | None = None
    ) -> None:
        self.examples = examples
        self.searcher = searcher
        self.top = top
        self.report = Report(examples, searcher, ahead, top)
        self.judge = self.report.judge
        self.recall = Recall(examples, searcher)
        self.seen: set[object] = set()

    def solve(self) -> Solution:
        try:
            with suppress(TimeUp):
                self._search()
            return self.report.solution()
        except KeyboardInterrupt:
            with self.searcher.workers.limited(0):
                return evolve(self.report.solution(), status=Status.INTERRUPTED)

    def record(self, name: str, examples: Examples, solved: bool) -> None:
        """Keep the best program, if there is one that is right on all these examples."""
        for best in self.judge.ranking()[:1]:
            if best.program in self.judge.confirmed and not self._is_stored(best, examples, solved):
                answer = Answer(best.program, best.bits, best.work, best.lesson)
                self.searcher.record(name, examples, answer, solved)

    def _is_stored(self, fit: Fit, examples: Examples, solved: bool) -> bool:
        """Whether it is, under any name."""
        definitions = self.searcher.dictionary.definitions
        return any(
            record.size >= len(examples.pairs)
            and record.solved >= solved
            and definitions[record.program].body == fit.program
            for record, _ in self.searcher.learner.recall(examples)
        )

    def _search(self) -> None:
        direct = Framing(DIRECT, 1, self.examples.pairs, lambda function: [Draft(function)])
        recall = self.recall
        for record in recall.within:
            self.judge.consider(recall.find(record, direct), math.inf)
            self.judge.confirm(1)
            ranking, same = self.judge.ranking(), record.size == len(self.examples.pairs)
            answered = record.solved and ranking and (same or not self.report.doubt(ranking))
            if answered and not self.top:
                return
        framers = self.searcher.registry.framers
        framings = [framing for framer in framers for framing in framer.frame(self.examples)]
        framings += () if self.judge.fits else recall.prolongations(self.judge)
        # These were chosen by examples beyond ours, so a search must still look for rivals.
        for record in recall.beyond:
            self.judge.consider(recall.find(record, direct), math.inf)
        flooded = set()
        for searches in self.searcher.rounds([direct, *framings]):
            if self._is_settled():
                self.judge.confirm(self.report.shown())
                if self._is_settled():
                    return
            for key, search in searches.items():
                # With a convincing program in hand, a search that floods can only add longer ones.
                spent = key in flooded and self.report.beats_chance(self.judge.shortest)
                if not spent and not self._weigh(search):
                    flooded.add(key)
                    self.report.complete = min(self.report.complete, self.searcher.reach)

    def _weigh(self, search: Generator[Find, None, None]) -> bool:
        """Check a search's new finds. False if one fits and a flood of others was cut short."""
        judge, fits, finds = self.judge, len(self.judge.fits), 0
        if len(self.seen) > MAX_SEEN:
            self.seen.clear()
        with closing(search):
            for find in map(self.recall.charged, search):
                if find.key in self.seen:
                    continue
                if self._matters(find):
                    self.seen.add(find.key)
                    judge.consider(find, self._horizon())
                    self.searcher.workers.afford(judge.spent * CHECK_PHASE)
                finds += bool(judge.fits)
                room = (1 + (self.top or 0) // 4) * (
                    1 if self.report.beats_chance(judge.shortest) else 4
                )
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
        if not self.report.beats_chance(shortest):
            return shortest + RIVAL_BITS
        return shortest + (CLOSE_BITS if self.judge.spent < RIVAL_STEPS else 0)

    def _is_settled(self) -> bool:
        ranking, reach = self.judge.ranking(), self.searcher.reach
        if len(ranking) < (self.top or 1):
            return False
        if self.report.doubt(ranking) is None:
            return reach >= min(self._horizon(), QUICK_BITS)
        # The doubt could be lifted by a program that beats the data, if there is none yet.
        hope = 0 if self.report.beats_chance(ranking[0].bits) else self.report.data_bits
        return reach >= min(self._horizon(), max(PATIENT_BITS, hope))
