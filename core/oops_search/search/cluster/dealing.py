"""How an agenda is shared among the threads of a cluster, and what each does with its share."""

import math
from collections import Counter
from collections.abc import Callable

from attrs import frozen

from oops_search.search.agenda import Agenda
from oops_search.search.tree import Candidate, Route, Slice

LONGEST, PER_ROOT = 1.0, 0.15
"""An errand takes up to so many seconds, or so many times the root of the threads.

Its thread is idle for about a hundredth of a second before the next.
"""
SHORTEST, PER_THREAD = 0.015, 0.002
"""And at least so many, or so many for each thread: each takes about that of the scheduler."""
AGE = 1 / 8
"""An errand lasts at most this part of the phase so far, which bounds the wait at its end."""
FEWEST, MOST = 3, 64
GROWTH, DECAY = 1.1, 0.7
"""The subtrees in an errand: more while they prove tiny, and fewer while they come back untouched.

One that waits inside an errand sends other threads further on, and perhaps past the answer.
"""
MAX_PIECES = 64
QUOTA, SPLITTING_QUOTA = 1_000_000, 5000
MAX_FOUND = 200
"""An errand ends with so many candidates. They are likely to change what is wanted."""


@frozen
class Errand:
    """Search some subtrees for about so many seconds, or until there are `pieces` more."""

    routes: list[Route]
    seconds: float
    pieces: int = 0

    def run(self, explore: Callable[[Route, int], Slice], clock: Callable[[], float]) -> Slice:
        routes, counts, end = set(self.routes), Counter[str](), clock() + self.seconds
        found: list[Candidate] = []
        while routes:
            # The shortest route is likely to have the most under it.
            route = min(routes, key=lambda r: (len(r), r)) if self.pieces else min(routes)
            result = explore(route, SPLITTING_QUOTA if self.pieces else QUOTA)
            routes.remove(route)
            routes.update(result.rest)
            found += result.found
            counts.update(result.counts)
            is_split = 0 < self.pieces <= len(routes) - len(self.routes)
            if is_split or len(found) >= MAX_FOUND or clock() >= end:
                break
        return Slice(found, [*routes], dict(counts))


class Dealer:
    def __init__(self, agenda: Agenda) -> None:
        self.agenda = agenda
        self.size: float = FEWEST

    def deal(self, idle: int, threads: int, age: float) -> Errand | None:
        """For one of the `idle` threads, in a phase of this age. Subtrees are split if few wait."""
        waiting = len(self.agenda.waiting)
        count = min(int(self.size), math.ceil(waiting / idle))
        if not (routes := self.agenda.take(count, timeout=0)):
            return None
        shortest = max(SHORTEST, PER_THREAD * threads)
        if waiting < idle + 2 * threads:
            return Errand(routes, shortest, min(4 * threads, MAX_PIECES))
        longest = max(LONGEST, PER_ROOT * math.sqrt(threads))
        return Errand(routes, max(min(AGE * age, longest), shortest))

    def settle(self, errand: Errand, result: Slice) -> None:
        self.agenda.finish(errand.routes, result)
        if not result.rest:
            self.size = min(self.size * GROWTH, MOST)
        elif errand.routes[-1] in result.rest:
            self.size = max(self.size * DECAY, FEWEST)
