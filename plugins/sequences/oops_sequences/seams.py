"""Groups of sequences that one search is matched against, and the checks of its matches."""

import logging
import math
from array import array
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

import numpy as np

from oops_search import (
    MAX_VALUE,
    Answer,
    Draft,
    Example,
    Examples,
    Family,
    Find,
    Match,
    Sandbox,
    Searcher,
    Targets,
    spell,
)
from oops_sequences.oeis import terms_of
from oops_sequences.views import views

log = logging.getLogger("oops_search")

MAX_ROW = 64
"""The kernel compares so many terms. The exported code is run on all."""
MIN_ROW = 4
LONG = 10
"""A sequence with so many terms of moderate size can spare its first few for the sake of shifts."""
FEW_STEPS, MOST_STEPS = 200_000, 4_000_000
"""For checking a program on all terms. It grows with the phase, so that checks stay cheap."""
ATTEMPTS = 8
"""A row is given up when so many programs have matched it and then failed on other terms."""


def seams_of(sequences: Mapping[str, str], poll: Callable[[], None]) -> list["Seam"]:
    usual, plain, short = (Seam(sequences, *each) for each in ((3, 60), (3, 1), (1, 1)))
    for count, (name, text) in enumerate(sequences.items()):
        if count % 1000 == 0:
            poll()
        terms = terms_of(text)[:MAX_ROW]
        if terms and not -MAX_VALUE < min(terms) <= max(terms) < MAX_VALUE:
            terms = terms[: next(i for i, term in enumerate(terms) if abs(term) >= MAX_VALUE)]
        if len(terms) >= MIN_ROW:
            (short if len(terms) < LONG else plain if _starts_plainly(terms) else usual).add(
                name, terms
            )
    if left_out := len(sequences) - sum(len(seam.names) for seam in (usual, plain, short)):
        log.info(
            "%s sequences are left out: they lack %d small leading terms.", f"{left_out:,}", MIN_ROW
        )
    return [seam for seam in (usual, plain, short) if seam.names]


def _starts_plainly(terms: Sequence[int]) -> bool:
    """Whether a sequence starts like a parabola or a line.

    So do a great many programs, and each would have to be run for as long as the likeness lasts.
    """
    bends = [
        a - 3 * b + 3 * c - d
        for a, b, c, d in zip(terms, terms[1:], terms[2:], terms[3:10], strict=False)
    ]
    return not (any(bends[:4]) and any(bends[3:]))


def _work(sandbox: Sandbox, terms: Sequence[int], steps: int) -> int | None:
    """The steps that a program takes to give all the terms, if it does within so many."""
    work = 0
    for n, term in enumerate(terms):
        if sandbox([n], steps - work) != term:
            return None
        work += sandbox.spent
    return work


class Seam:
    """Some sequences, with a row for each view of each."""

    def __init__(self, sequences: Mapping[str, str], start: int, share: float) -> None:
        self.sequences = sequences
        self.start = start
        self.share = share
        self.views = views(start)
        self.names: list[str] = []
        self.values, self.lengths = array("q"), array("q")
        self.memo: dict[object, object] = {}
        self.failures = Counter[int]()
        self.too_few: dict[int, int] = {}
        """The steps that a check ran out of. Until there are far more, only quick ones are made."""
        self.work: dict[int, int] = {}
        """The steps of each solved sequence's program."""

    def add(self, name: str, terms: Sequence[int]) -> None:
        self.names.append(name)
        self.values.extend(terms)
        self.lengths.append(len(terms))

    def family(self, poll: Callable[[], None]) -> Family:
        terms, counts = np.array(self.values), np.array(self.lengths)[:, None]
        # The differences lie after the terms, each sequence's at the same place in their half.
        values = np.concatenate([terms, np.diff(terms)])
        places = [view.skipped + view.differences * len(terms) for view in self.views]
        starts = counts.cumsum(axis=0) - counts + places
        lengths = counts - [view.skipped + view.differences for view in self.views]
        self.owners, self.viewed = np.nonzero(lengths >= MIN_ROW)
        chosen = self.owners, self.viewed
        self.targets = Targets(values, starts[chosen], lengths[chosen], poll)
        self.solved = np.zeros(len(self.names), bool)
        inputs = [(self.start + i,) for i in range(counts.max())]
        return Family("closed form", self.share, inputs, self.targets, self.wrap)

    def leave_out(self, known: Collection[str]) -> None:
        self.solved |= [name in known for name in self.names]
        self.targets.retire_all(np.flatnonzero(self.solved[self.owners]))

    def wrap(self, match: Match) -> Iterator[Draft]:
        row = match.hit.row
        return self.views[int(self.viewed[row])].drafts(self._terms(row), match)

    def consider(self, find: Find, searcher: Searcher) -> Iterator[tuple[str, Answer, str]]:
        """The name, the answer and its Python, if a find solves a sequence or does so faster."""
        owner, terms = self.owners[find.row], self._terms(find.row)
        steps = min(max(2 ** int(searcher.reach - 11), FEW_STEPS), MOST_STEPS)
        if steps < 8 * self.too_few.get(owner, 0):
            steps = FEW_STEPS // 4
        # A call, even of the sequence's own answer, would only seem faster, as its values are
        # known.
        seeming = owner in self.work and searcher.dictionary.calls(find.lesson.body)
        for draft in () if seeming else searcher.drafts(find):
            python = searcher.python(draft.function, [0])
            sandbox = Sandbox(python, searcher.workers.check, self.memo)
            work = _work(sandbox, terms, steps)
            if work is not None:
                self.solved[owner] = True
                # A sum of differences gives way to a closed form, if one turns up.
                summed = self.views[self.viewed[find.row]].differences
                for row in range(*self.owners.searchsorted([owner, owner + 1])):
                    if not summed or self.views[self.viewed[row]].differences:
                        self.targets.retire(row)
                # To one sequence it does not matter how many others there were.
                bits = find.bits + draft.bits - math.log2(len(self.names))
                answer = Answer(spell(draft.function), bits, work, find.lesson)
                if work < self.work.get(owner, work + 1):
                    self.work[owner] = work
                    pairs = tuple(Example((n,), term) for n, term in enumerate(terms))
                    searcher.record(
                        self.names[owner], Examples(pairs, tuple(terms)), answer, True, soon=True
                    )
                    yield self.names[owner], answer, python
                return
            if sandbox.left < 0:
                self.too_few[owner] = max(steps, self.too_few.get(owner, 0))
                break
        self.failures[find.row] += 1
        if self.failures[find.row] == ATTEMPTS:
            self.targets.retire(find.row)

    def has_unsolved(self) -> bool:
        return bool(np.any(self.targets.wanted & ~self.solved[self.owners]))

    def _terms(self, row: int) -> list[int]:
        return terms_of(self.sequences[self.names[self.owners[row]]])
