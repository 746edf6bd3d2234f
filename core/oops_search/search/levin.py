"""Levin search: doubling phases, each shared out among threads and reported in one fixed order."""

import heapq
import math
import sys
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from threading import Condition, Lock
from time import perf_counter
from typing import Self, TypeVar
from weakref import WeakKeyDictionary

from oops_search.kernel.memory import Memory
from oops_search.results import Progress
from oops_search.search.alphabet import Alphabet
from oops_search.search.engine import Engine
from oops_search.search.loader import Loader
from oops_search.search.settings import Cost, Effort, Settings
from oops_search.search.tree import Candidate, Finished, Route, Slice, Tree

T = TypeVar("T")

LONG_QUOTA = 4_000_000
SHORT_QUOTA = 100_000
"""Steps between returns from the kernel: many as a rule, and few when other threads lack work."""
BACKLOG = 1000
"""Threads wait while so many candidates have not been collected."""
HEARTBEAT = 0.1
SWITCH_INTERVAL = 0.0005
"""A thread needs the GIL after each candidate, and would wait 5 ms for one that is checking."""
LAST_PHASE = 1000
"""T doubles so many times, which ends the search of a language that has only so many programs."""


class TimeUp(Exception):
    """The time limit has passed."""


class Workers:
    """The threads, clock and counters of one run. Progress is reported several times a second."""

    def __init__(
        self, settings: Settings, on_progress: Callable[[Progress], None] = lambda progress: None
    ) -> None:
        self.jobs = settings.jobs
        self.shortcuts = settings.shortcuts
        self.on_progress = on_progress
        self.task = ""
        """What to call the current work in a report of progress."""
        self.effort = Effort()
        self._phase = self._reported = 0.0
        self._started = perf_counter()
        self._deadline = settings.time
        self.ration = math.inf
        """A search that comes to a longer phase than this must give way, as if its time were up."""
        self.rationed = False
        """Whether one has had to."""
        # One more, for a replay while a phase holds the others.
        self._pool = ThreadPoolExecutor(settings.jobs + 1, "oops")
        self._workspaces: WeakKeyDictionary[Tree, list[Memory]] = WeakKeyDictionary()

    def __enter__(self) -> Self:
        self._interval = sys.getswitchinterval()
        sys.setswitchinterval(min(self._interval, SWITCH_INTERVAL))
        return self

    def __exit__(self, *failure: object) -> None:
        sys.setswitchinterval(self._interval)
        self._pool.shutdown()

    @property
    def seconds(self) -> float:
        return perf_counter() - self._started

    @property
    def cost(self) -> Cost:
        return Cost(self.effort.candidates, self.effort.steps, self.seconds)

    @contextmanager
    def limited(self, seconds: float) -> Iterator[None]:
        """A time limit within the run's own."""
        outer, self._deadline = self._deadline, min(self._deadline, self.seconds + seconds)
        try:
            yield
        finally:
            self._deadline = outer

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stop the clock for work that is done once and cached, such as a compile."""
        before = perf_counter()
        try:
            yield
        finally:
            self._started += perf_counter() - before

    def load(self, engine: Engine) -> None:
        """Get an engine's kernel from the cache, or compile it."""
        with self.paused():
            _ = engine.kernel

    def prepare(self, loader: Loader) -> None:
        """Get all that a tree needs from the cache, or make it."""
        self.load(loader.engine)
        if loader.engine.language.typed:
            with self.paused():
                Alphabet(loader).redundant(self.shortcuts.equal)

    def check(self) -> None:
        """Report progress, and raise `TimeUp` if it is."""
        seconds, effort = self.seconds, self.effort
        if seconds >= self._reported + HEARTBEAT / 2:
            self._reported = seconds
            self.on_progress(
                Progress(self.task, self._phase, seconds, effort.candidates, effort.steps)
            )
        if seconds >= self._deadline:
            raise TimeUp

    def _wait(self) -> float:
        """Check, and say how long to wait before checking again."""
        self.check()
        return max(min(self._deadline - self.seconds, HEARTBEAT), 0)

    def call(self, memory: Memory, job: Callable[[], T]) -> T:
        """Do one job in the kernel, while this thread watches for Ctrl-C and the deadline."""
        future = self._pool.submit(job)
        try:
            while not wait([future], self._wait()).done:
                pass
        finally:
            memory.stop()
            wait([future])
        return future.result()

    def afford(self, phase: float) -> None:
        """Give way if the ration does not cover this much."""
        if phase > self.ration:
            self.rationed = True
            raise TimeUp

    def phases(self, least: int) -> Iterator[float]:
        """T = 1, 2, 4, ..., from the first above `least`."""
        for k in range(least.bit_length(), LAST_PHASE):
            self.afford(2.0**k)
            yield 2.0**k

    def phase(self, tree: Tree, phase: float) -> Generator[Candidate, None, None]:
        """The candidates of one phase, in the same order for any number of threads.

        Close the iterator to abandon the phase.
        """
        self.load(tree.engine)
        self._phase = phase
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
            while (ready := agenda.collect(self._wait())) is not None:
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
        tree.finished = Finished(phase, agenda.candidates)


class _Agenda:
    """The subtrees of a phase that are not finished. The earliest is always handed out first."""

    def __init__(self, jobs: int, effort: Effort) -> None:
        self.jobs = jobs
        self.effort = effort
        self.waiting: list[Route] = [()]
        self.running: set[Route] = set()
        self.found: list[Candidate] = []
        self.ready: list[Candidate] = []
        self.candidates = 0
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
            self.candidates += result.counts["candidates"]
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
