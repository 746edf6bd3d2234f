"""What is left of one phase, and the order in which its candidates come out."""

import heapq
from collections import deque
from collections.abc import Sequence
from threading import Condition, Lock
from typing import NamedTuple

from oops_search.search.settings import Effort
from oops_search.search.tree import Candidate, Route, Slice

BACKLOG = 1000
"""No work is handed out while so many candidates wait for the caller."""


class Standing(NamedTuple):
    """How far a phase has got: its unfinished subtrees, and what the others have come to."""

    routes: Sequence[Route] = ((),)
    found: Sequence[Candidate] = ()
    candidates: int = 0
    steps: int = 0


UNBEGUN = Standing()


class Agenda:
    """The subtrees of a phase that are not finished. The earliest are always handed out first."""

    def __init__(self, effort: Effort, standing: Standing = UNBEGUN) -> None:
        self.effort = effort
        self.waiting = sorted(standing.routes)
        self.running: set[Route] = set()
        self.found = sorted(standing.found)
        self.ready: deque[Candidate] = deque()
        """Those that nothing can precede any more. Each stays until the caller is done with it."""
        self.candidates, self.steps = standing.candidates, standing.steps
        self.closed = False
        lock = Lock()
        self.work, self.news = Condition(lock), Condition(lock)
        with lock:
            self._release()

    def take(self, count: int = 1, timeout: float | None = None) -> list[Route]:
        """Up to so many subtrees, in order. None if the phase is closed, or the wait is over."""
        with self.work:
            self.work.wait_for(lambda: self.closed or self._has_work(), timeout)
            if self.closed or not self._has_work():
                return []
            routes = [heapq.heappop(self.waiting) for _ in range(min(count, len(self.waiting)))]
            self.running.update(routes)
            return routes

    def finish(self, routes: Sequence[Route], result: Slice) -> None:
        with self.work:
            for name, amount in result.counts.items():
                setattr(self.effort, name, getattr(self.effort, name) + amount)
            # A kernel that has been stopped may have cut a program short.
            if self.closed:
                return
            self.candidates += result.counts.get("candidates", 0)
            self.steps += result.counts.get("steps", 0)
            self.running.difference_update(routes)
            for subtree in result.rest:
                heapq.heappush(self.waiting, subtree)
            for candidate in result.found:
                heapq.heappush(self.found, candidate)
            self._release()

    def first(self, timeout: float) -> Candidate | None:
        """The next candidate, unless the wait ends or the phase does."""
        with self.news:
            self.news.wait_for(lambda: self.ready or self.closed, timeout)
            return self.ready[0] if self.ready else None

    def consume(self) -> None:
        """The caller is done with the `first`."""
        with self.work:
            self.ready.popleft()
            if len(self.ready) == BACKLOG - 1:
                self.work.notify_all()

    def is_over(self) -> bool:
        with self.work:
            return self.closed and not self.ready

    def standing(self) -> Standing:
        """Without the candidates that are consumed."""
        with self.work:
            routes, found = [*self.running, *self.waiting], [*self.ready, *self.found]
            return Standing(routes, found, self.candidates, self.steps)

    def close(self) -> None:
        with self.work:
            self.closed = True
            self.work.notify_all()
            self.news.notify()

    def _has_work(self) -> bool:
        return bool(self.waiting) and len(self.ready) < BACKLOG

    def _release(self) -> None:
        self.closed = not (self.running or self.waiting)
        if self.found:
            front = min([*self.running, *self.waiting[:1]], default=None)
            while self.found and (front is None or self.found[0].route < front):
                self.ready.append(heapq.heappop(self.found))
        self.work.notify_all()
        if self.ready or self.closed:
            self.news.notify()
