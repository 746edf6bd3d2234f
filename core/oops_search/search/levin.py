"""Levin search: doubling phases, each shared out among threads and reported in one fixed order."""

import math
import signal
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, contextmanager
from threading import current_thread, main_thread
from typing import TYPE_CHECKING, Any, Self, TypeVar
from weakref import WeakKeyDictionary

from oops_search.debugging import debugging
from oops_search.errors import ClusterError, InputError
from oops_search.kernel.memory import Memory
from oops_search.results import Progress, Status
from oops_search.search.agenda import Agenda
from oops_search.search.alphabet import Alphabet
from oops_search.search.checkpoint import MILESTONE, Checkpoint
from oops_search.search.engine import Engine
from oops_search.search.loader import Loader
from oops_search.search.settings import Cost, Effort, Prior, Settings
from oops_search.search.stopwatch import Stopwatch
from oops_search.search.tree import Candidate, Finished, Tree

if TYPE_CHECKING:
    from oops_search.search.cluster.client import Cluster

T = TypeVar("T")

LONG_QUOTA = 4_000_000
SHORT_QUOTA = 100_000
"""Steps between returns from the kernel: many as a rule, and few when other threads lack work."""
HEARTBEAT = 0.1
SWITCH_INTERVAL = 0.0005
"""A thread needs the GIL after each candidate, and would wait 5 ms for one that is checking."""
LAST_PHASE = 1000
"""T doubles so many times, which ends the search of a language that has only so many programs."""
LONG_RUN = 60
"""A run that stops short after so many seconds is kept, even if it was given no file."""


class TimeUp(Exception):
    """The time limit has passed."""


def _connect(scheduler: Any) -> "Cluster":
    try:
        from oops_search.search.cluster.client import Cluster
    except ImportError as error:
        raise InputError(f'a cluster needs Dask: pip install ".[cluster]" ({error})') from None
    return Cluster(scheduler)


class Workers:
    """The threads or cluster of one run, with its clock, its counters and its checkpoint.

    Progress is reported several times a second.
    """

    def __init__(
        self, settings: Settings, on_progress: Callable[[Progress], None] = lambda progress: None
    ) -> None:
        self.settings = settings
        self.jobs = settings.jobs
        self.shortcuts = settings.shortcuts
        self.on_progress = on_progress
        self.task = ""
        """What to call the current work in a report of progress."""
        self.effort = Effort()
        self._phase = self._reported = 0.0
        self._clock = Stopwatch(max(settings.time, LONG_RUN))
        self.paused = self._clock.paused
        self._deadline = settings.time
        self.ration = math.inf
        """A search that comes to a longer phase than this must give way, as if its time were up."""
        self.rationed = False
        """Whether one has had to."""
        # One more, for a replay while a phase holds the others.
        self._pool = ThreadPoolExecutor(settings.jobs + 1, "oops")
        self._workspaces: WeakKeyDictionary[Tree, list[Memory]] = WeakKeyDictionary()
        self._cluster: Cluster | None = None
        self.checkpoint = Checkpoint(settings)
        self.stopped = False
        """Whether the run has been cut short, so that there is something to continue."""
        self.interrupted = False
        self.long_run: float = LONG_RUN

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            stack.callback(self._pool.shutdown)
            stack.callback(self.checkpoint.close)
            if self.settings.cluster is not None and not debugging():
                with self.paused():
                    self._cluster = stack.enter_context(closing(_connect(self.settings.cluster)))
            stack.callback(sys.setswitchinterval, interval := sys.getswitchinterval())
            sys.setswitchinterval(min(interval, SWITCH_INTERVAL))
            # Callers make a result of Ctrl-C, wherever it strikes, so it has to be overheard.
            usual = signal.getsignal(signal.SIGINT)
            if callable(usual) and current_thread() is main_thread():
                signal.signal(signal.SIGINT, lambda *event: self._interrupt(usual, *event))
                stack.callback(signal.signal, signal.SIGINT, usual)
            self._exit = stack.pop_all()
        return self

    def __exit__(self, kind: object, failure: BaseException | None, trace: object) -> None:
        with self._exit:
            if self.stopped or failure:
                lost = isinstance(failure, ClusterError)
                self.checkpoint.leave(lost or self.seconds > self.long_run)
            else:
                self.checkpoint.finish()
                if self.checkpoint.owed:
                    self.checkpoint.leave(self.seconds > self.long_run)

    def _interrupt(self, handler: Callable[..., object], *event: object) -> None:
        self.stopped = True
        handler(*event)

    def resume(
        self, command: str, task: object, engines: Iterable[Engine], priors: Iterable[Prior] = ()
    ) -> None:
        """Name the run, before its first phase. The `repr` of the task must tell it from others.

        A run without a name resumes too, but cannot say what has changed when it does not.
        """
        settings, engines = self.settings, [*engines]

        def describe() -> dict[str, object]:
            return {
                "task": task,
                "language": ([(e.language.key, *e.language.numbers) for e in engines], [*priors]),
                "plugin code (or that of oops-search or Python)": [
                    engine.essence for engine in engines
                ],
                "options": (settings.shortcuts, settings.learning, settings.fresh),
            }

        self.checkpoint.name(command, describe)
        self._clock.hold(bool(self.checkpoint.earlier - {MILESTONE}))

    @property
    def seconds(self) -> float:
        return self._clock.read()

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

    @contextmanager
    def until_stopped(self) -> Iterator[None]:
        """The time limit and Ctrl-C end this block, and no more."""
        try:
            yield
        except TimeUp:
            pass
        except KeyboardInterrupt:
            self.interrupted = True

    def outcome(self, solved: bool) -> dict[str, Any]:
        """The fields of a `Result`."""
        status = Status.SOLVED if solved else Status.NOT_FOUND
        return {"status": Status.INTERRUPTED if self.interrupted else status, **self.cost._asdict()}

    def check(self) -> None:
        """Report progress, save it if that is due, and raise `TimeUp` if it is."""
        seconds, effort = self.seconds, self.effort
        if seconds >= self._reported + HEARTBEAT / 2:
            self._reported = seconds
            try:
                self.on_progress(
                    Progress(self.task, self._phase, seconds, effort.candidates, effort.steps)
                )
            except BaseException:
                self.stopped = True
                raise
        self.checkpoint.tick()
        if seconds >= self._deadline:
            if seconds >= self.settings.time:
                self.stopped = True
            else:
                self.checkpoint.owe()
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
        """The candidates of one phase, in the same order for any number of threads or workers.

        Close the iterator to abandon the phase.
        """
        self.load(tree.engine)
        if self._cluster:
            self._cluster.enlist(tree.engine, self.check, self.paused)
        self._phase = phase
        self.check()
        with ExitStack() as stack:
            recording, cluster = None, None
            if not tree.is_brief(phase):
                recording = stack.enter_context(self.checkpoint.recording(tree, phase, self.effort))
                cluster = self._cluster
                self._clock.hold(recording.resumed)
            agenda = recording.agenda if recording else Agenda(self.effort)
            search = cluster.searching if cluster else self._searching
            attend = None if agenda.closed else stack.enter_context(search(tree, phase, agenda))
            while not agenda.is_over():
                if recording and not agenda.ready:
                    self._clock.hold(False)
                if candidate := agenda.first(self._wait()):
                    yield candidate
                    if recording:
                        self.checkpoint.consume(recording, candidate)
                    agenda.consume()
                if attend:
                    attend(candidate is not None)
        tree.finished = Finished(phase, agenda.candidates, agenda.steps)

    @contextmanager
    def _searching(self, tree: Tree, phase: float, agenda: Agenda) -> Iterator[None]:
        """Have the threads work on an agenda."""
        if tree not in self._workspaces:
            self._workspaces[tree] = [tree.workspace() for _ in range(self.jobs)]
        memories = self._workspaces[tree]

        def work(memory: Memory) -> None:
            try:
                while routes := agenda.take():
                    quota = SHORT_QUOTA if len(agenda.waiting) < self.jobs - 1 else LONG_QUOTA
                    agenda.finish(routes, tree.explore(memory, phase, routes[0], quota))
            finally:
                agenda.close()

        futures: list[Future[None]] = []
        try:
            futures += (self._pool.submit(work, memory) for memory in memories)
            yield
        finally:
            agenda.close()
            for memory in memories:
                memory.stop()
            wait(futures)
            for memory in memories:
                memory.stop(False)
        for future in futures:
            future.result()
