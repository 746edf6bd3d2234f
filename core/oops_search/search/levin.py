"""Levin search: doubling phases, each shared out among threads and reported in one fixed order."""

import heapq
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from threading import Condition, Lock
from time import perf_counter
from types import TracebackType
from typing import Self, TypeVar
from weakref import WeakKeyDictionary

from oops_search.kernel.memory import Memory
from oops_search.search.settings import Effort, Settings
from oops_search.search.tree import Candidate, Route, Slice, Tree

T = TypeVar("T")

LONG_QUOTA = 4_000_000
SHORT_QUOTA = 100_000
"""Steps between returns from the kernel: long as a rule, and short when others are short of work."""
BACKLOG = 1000
"""Threads wait while so many candidates have not been collected."""
HEARTBEAT = 0.1
LAST_PHASE = 1000
"""T doubles so many times, which ends the search of a language that has only so many programs."""


class TimeUp(Exception):
    """The time limit has passed."""


def phases(startup: int) -> Iterator[float]:
    """T = 2, 4, 8, ..., from the first that can pay the start-up charge."""
    return (2.0**k for k in range(max(startup.bit_length(), 1), LAST_PHASE))


class Workers:
    """The threads, clock and counters of one run. `pulse` is called several times a second."""

    def __init__(self, settings: Settings, pulse: Callable[[], None] = lambda: None) -> None:
        self.jobs = settings.jobs
        self.pulse = pulse
        self.effort = Effort()
        self.started = perf_counter()
        self.deadline = self.started + settings.time
        self._pool = ThreadPoolExecutor(settings.jobs, "oops")
        self._workspaces: WeakKeyDictionary[Tree, list[Memory]] = WeakKeyDictionary()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: type[BaseException] | BaseException | TracebackType | None) -> None:
        self._pool.shutdown()

    @property
    def seconds(self) -> float:
        return perf_counter() - self.started

    def excuse(self, preparation: Callable[[], T]) -> T:
        """Do something, such as compiling, whose time does not count as search."""
        before = perf_counter()
        try:
            return preparation()
        finally:
            self.started += (spent := perf_counter() - before)
            self.deadline += spent

    def check(self) -> float:
        """Raise `TimeUp` if it is, or return how long to wait before checking again."""
        self.pulse()
        if (left := self.deadline - perf_counter()) <= 0:
            raise TimeUp
        return min(left, HEARTBEAT)

    def call(self, memory: Memory, job: Callable[[], T]) -> T:
        """Do one job in the kernel, while this thread watches for Ctrl-C and the deadline."""
        future = self._pool.submit(job)
        try:
            while not wait([future], self.check()).done:
                pass
        finally:
            memory.stop()
            wait([future])
        return future.result()

    def phase(self, tree: Tree, phase: float) -> Iterator[Candidate]:
        """The candidates of one phase, in the same order for any number of threads.

        Close the iterator to abandon the phase.
        """
        self.excuse(lambda: tree.engine.kernel)
        self.check()
        if tree not in self._workspaces:
            self._workspaces[tree] = [tree.workspace() for _ in range(self.jobs)]
        memories, agenda = self._workspaces[tree], _Agenda(self.jobs, self.effort)

        def work(memory: Memory) -> None:
            try:
                while job := agenda.take():
                    agenda.finish(job[0], tree.explore(memory, phase, *job))
            finally:
                agenda.close()

        futures: list[Future[None]] = []
        try:
            futures += (self._pool.submit(work, memory) for memory in memories)
            while (ready := agenda.collect(self.check())) is not None:
                yield from ready
        finally:
            agenda.close()
            for memory in memories:
                memory.stop()
            wait(futures)
            for memory in memories:
                memory.stop(False)
        for future in futures:
            future.result()

    def search(self, tree: Tree) -> Iterator[Candidate]:
        """The candidates of every phase in turn. A later phase finds the earlier ones again."""
        for phase in phases(tree.startup):
            yield from self.phase(tree, phase)


class _Agenda:
    """The subtrees of a phase that are not finished. The earliest is always handed out first."""

    def __init__(self, jobs: int, effort: Effort) -> None:
        self.jobs = jobs
        self.effort = effort
        self.waiting: list[Route] = [()]
        self.running: set[Route] = set()
        self.found: list[Candidate] = []
        self.ready: list[Candidate] = []
        self.closed = False
        lock = Lock()
        self.work, self.news = Condition(lock), Condition(lock)

    def take(self) -> tuple[Route, int] | None:
        with self.work:
            self.work.wait_for(lambda: self.closed or (self.waiting and len(self.ready) < BACKLOG))
            if self.closed:
                return None
            route = heapq.heappop(self.waiting)
            self.running.add(route)
            hungry = len(self.waiting) < self.jobs - 1
            return route, SHORT_QUOTA if hungry else LONG_QUOTA

    def finish(self, route: Route, result: Slice) -> None:
        with self.work:
            for name, amount in result.counts.items():
                setattr(self.effort, name, getattr(self.effort, name) + amount)
            if self.closed:
                return
            self.running.remove(route)
            for subtree in result.rest:
                heapq.heappush(self.waiting, subtree)
            if result.found:
                heapq.heappush(self.found, result.found)
            front = min([*self.running, *self.waiting[:1]], default=None)
            while self.found and (front is None or self.found[0].route < front):
                self.ready.append(heapq.heappop(self.found))
            self.closed = front is None
            self.work.notify_all()
            if self.ready or self.closed:
                self.news.notify()

    def collect(self, timeout: float) -> list[Candidate] | None:
        """The candidates that nothing can precede any more, or None when the phase is over."""
        with self.news:
            self.news.wait_for(lambda: self.ready or self.closed, timeout)
            ready, self.ready = self.ready, []
            if len(ready) >= BACKLOG:
                self.work.notify_all()
            return ready if ready or not self.closed else None

    def close(self) -> None:
        with self.work:
            self.closed = True
            self.work.notify_all()
            self.news.notify()
