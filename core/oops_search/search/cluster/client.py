"""A run's connection to a Dask cluster: which workers it has, and whether they have the kernel.

The coroutines run in the Dask client's event loop.
"""

import asyncio
import logging
import pkgutil
from collections.abc import Callable, Coroutine, Iterator
from concurrent import futures
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from time import perf_counter
from typing import Any, TypeVar, cast

from distributed import Client, KilledWorker
from distributed.comm import CommClosedError

from oops_search.errors import ClusterError, InputError
from oops_search.search.agenda import Agenda
from oops_search.search.cluster import remote
from oops_search.search.cluster.recipes import Recipe
from oops_search.search.cluster.shift import CENSUS, POLL, Shift, either
from oops_search.search.cluster.shipping import Parcel, Shipper, key_for
from oops_search.search.engine import Engine
from oops_search.search.tree import Tree

log = logging.getLogger("oops_search")
T = TypeVar("T")

CONNECT, SILENCE = 10, 60
"""Seconds to wait for the scheduler: at first, and for any later answer."""
THRIFT = 10
"""A look for changes in the tables comes after so many times as long as the last one took."""


class Crew:
    """The workers that have been asked to compile one kernel, and what they have answered."""

    def __init__(self, recipe: Parcel) -> None:
        self.recipe = recipe
        self.answers: dict[str, asyncio.Task[str | None]] = {}
        self.ready: dict[str, int] = {}
        """The threads of each that is present and has the kernel."""
        self.compiling = False
        self.refusal: str | None = None
        """Set if every worker that is present has been refused."""


class Cluster:
    def __init__(self, scheduler: str | Client) -> None:
        self._owned = not isinstance(scheduler, Client)
        self.client = scheduler if isinstance(scheduler, Client) else _connect(scheduler)
        if self.client.status != "running" or self.client.asynchronous:
            raise InputError("the cluster's Client must be running, and not be asynchronous")
        self.address = self.client.scheduler.address
        self.shipper = Shipper(self.client)
        self._crews: dict[Engine, Crew] = {}
        self._told: set[str] = set()
        self._news = asyncio.Event()
        self._census = self._start(self._count())

    def close(self) -> None:
        self._census.cancel()
        for crew in self._crews.values():
            for answer in [*crew.answers.values()]:
                self.client.loop.add_callback(answer.cancel)
        self.shipper.close()
        if self._owned:
            # If it is still trying to reconnect, Dask logs the end of that as an error.
            dask_log, silent = logging.getLogger("distributed.client"), logging.Filter("nothing")
            dask_log.addFilter(silent)
            with suppress(TimeoutError):
                self.client.close(CONNECT)
            dask_log.removeFilter(silent)

    def enlist(
        self,
        engine: Engine,
        check: Callable[[], None],
        paused: Callable[[], AbstractContextManager[None]],
    ) -> None:
        """Wait for the first worker to have an engine's kernel. The clock stops for a compile."""
        if engine not in self._crews:
            with paused():
                self._crews[engine] = crew = Crew(self.shipper.parcel(Recipe.of(engine)))
            self.client.loop.add_callback(self._news.set)
            while not crew.ready:
                check()
                self.verify(crew)
                with paused() if crew.compiling else nullcontext():
                    futures.wait([self._census], POLL)

    def verify(self, crew: Crew) -> None:
        if self._census.done():
            self._census.result()
        if crew.refusal:
            raise InputError(f"no worker can take part: {crew.refusal}")

    @contextmanager
    def searching(
        self, tree: Tree, phase: float, agenda: Agenda
    ) -> Iterator[Callable[[bool], None]]:
        """Call what it gives often, and say whether a candidate was read since the last time."""
        crew = self._crews[tree.engine]
        shift = Shift(self, crew, tree, phase, agenda)
        stale, due = False, 0.0

        def attend(consumed: bool) -> None:
            nonlocal stale, due
            self.verify(crew)
            stale |= consumed
            if stale and (started := perf_counter()) >= due:
                shift.cargo, stale = self.shipper.cargo(tree, shift.cargo), False
                due = perf_counter() + max(POLL, THRIFT * (perf_counter() - started))

        running = self._start(shift.run())
        try:
            yield attend
        finally:
            agenda.close()
            running.cancel()
        if shift.failure:
            raise shift.failure if self.client.status == "running" else self._lost()

    async def run(self, worker: str, function: Callable[..., T], *arguments: object) -> T:
        key = key_for(function.__name__)
        future = self.client.submit(function, *arguments, key=key, workers=[worker])
        # Dask fetches results in batches, and to cancel one wait would cancel them all.
        outcome = asyncio.gather(future, return_exceptions=True)
        try:
            (result,) = await asyncio.shield(outcome)
            if isinstance(result, BaseException):
                raise result
            return cast(T, result)
        except (futures.CancelledError, CommClosedError):
            raise self._lost() from None
        except KilledWorker:
            raise ClusterError(f"the worker {worker} dies whenever it is given work") from None
        finally:
            future.release()

    def _start(self, work: Coroutine[Any, Any, None]) -> futures.Future[None]:
        return asyncio.run_coroutine_threadsafe(work, self.client.loop.asyncio_loop)

    def _lost(self) -> ClusterError:
        return ClusterError(f"the connection to the scheduler at {self.address} has been lost")

    async def _count(self) -> None:
        """Follow which workers there are, for as long as the scheduler is there."""
        manned = True
        while True:
            self._news.clear()
            present = await self._ask()
            if manned and not present:
                log.info("Waiting for a worker to join the scheduler at %s.", self.address)
            manned = bool(present)
            for crew in [*self._crews.values()]:
                self._muster(crew, present)
            await either(self._news, CENSUS)

    async def _ask(self) -> dict[str, int]:
        """The threads of each worker. Dask would go on trying a lost scheduler for a long time."""
        answer, end = asyncio.ensure_future(self.client.nthreads()), perf_counter() + SILENCE
        try:
            while not (await asyncio.wait([answer], timeout=CENSUS))[0]:
                if self.client.status != "running" or perf_counter() > end:
                    raise self._lost()
            return dict(answer.result())
        except (OSError, RuntimeError):
            raise self._lost() from None
        finally:
            answer.cancel()

    def _muster(self, crew: Crew, present: dict[str, int]) -> None:
        for worker in crew.answers.keys() - present.keys():
            if worker in crew.ready:
                log.info("The worker %s has left, and others will do its subtrees.", worker)
            crew.answers.pop(worker).cancel()
        for worker in present.keys() - crew.answers.keys():
            crew.answers[worker] = asyncio.create_task(self._prepare(crew, worker))
        answers = {worker: each.result() for worker, each in crew.answers.items() if each.done()}
        ready = {worker: present[worker] for worker, fault in answers.items() if not fault}
        crew.compiling = len(answers) < len(present)
        faults = [f"the worker {worker} {fault}" for worker, fault in answers.items() if fault]
        crew.refusal = faults[0] if faults and len(faults) == len(present) else None
        for fault in faults if ready else ():
            if fault not in self._told:
                self._told.add(fault)
                log.warning("Left out: %s.", fault)
        crew.ready = ready

    async def _prepare(self, crew: Crew, worker: str) -> str | None:
        try:
            # A worker dies of a task whose function it cannot import, so Python's own goes first.
            await self.run(worker, pkgutil.resolve_name, f"{remote.__name__}:__name__")
            return await self.run(worker, remote.prepare, crew.recipe.at(worker))
        except ClusterError:
            raise
        except Exception as error:
            return f"cannot run oops-search: {' '.join(str(error).split())}"
        finally:
            self._news.set()


def _connect(address: str) -> Client:
    if not (isinstance(address, str) and address.strip()):  # Dask would start a cluster of its own.
        raise InputError("a cluster is a scheduler's address, such as tcp://head:8786, or a Client")
    try:
        return Client(address, timeout=CONNECT, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"no Dask scheduler can be reached at {address}: {error}") from None
