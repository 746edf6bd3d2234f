"""Keeps every thread of a cluster busy with one phase, as workers come and go.

Each task is tied to its worker, which has the kernel and the tables. If that worker leaves, the
subtrees go back on the agenda.
"""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from time import perf_counter
from typing import TYPE_CHECKING

from oops_search.search.agenda import Agenda
from oops_search.search.cluster import remote
from oops_search.search.cluster.dealing import Dealer, Errand
from oops_search.search.tree import Slice, Tree

if TYPE_CHECKING:
    from oops_search.search.cluster.client import Cluster, Crew

CENSUS, POLL = 0.25, 0.02
"""Seconds between looks at which workers there are, and at what another thread is to change."""


class Shift:
    """The cluster's work on one phase."""

    def __init__(
        self, cluster: "Cluster", crew: "Crew", tree: Tree, phase: float, agenda: Agenda
    ) -> None:
        self.cluster, self.crew = cluster, crew
        self.tree, self.phase, self.agenda = tree, phase, agenda
        self.cargo = cluster.shipper.cargo(tree)
        self.failure: Exception | None = None
        self._dealer = Dealer(agenda)
        self._begun = perf_counter()
        self._idle = self._threads = 0
        self._turn, self._returned = asyncio.Lock(), asyncio.Event()

    async def run(self) -> None:
        serving: dict[str, list[asyncio.Task[None]]] = {}
        try:
            while True:
                ready = self.crew.ready
                self._threads = sum(ready.values())
                for worker in serving.keys() - ready.keys():
                    _cancel(serving.pop(worker))
                for worker in ready.keys() - serving.keys():
                    threads = (self._serve(worker) for _ in range(ready[worker]))
                    serving[worker] = [*map(asyncio.create_task, threads)]
                await asyncio.sleep(CENSUS / 2)
        finally:
            _cancel([task for tasks in serving.values() for task in tasks])

    async def _serve(self, worker: str) -> None:
        """Keep one thread busy."""
        while True:
            errand = await self._next()
            result = Slice([], errand.routes, {})
            try:
                result = await self._send(worker, errand)
            except InterruptedError:
                pass  # The worker is leaving.
            except Exception as error:
                self.failure = self.failure or error
                self.agenda.close()
            finally:
                self._dealer.settle(errand, result)
                self._returned.set()

    async def _next(self) -> Errand:
        self._idle += 1
        try:
            async with self._turn:
                while True:
                    age = perf_counter() - self._begun
                    if errand := self._dealer.deal(self._idle, self._threads, age):
                        return errand
                    self._returned.clear()
                    await either(self._returned, POLL)
        finally:
            self._idle -= 1

    def _send(self, worker: str, errand: Errand) -> Awaitable[Slice]:
        setting = remote.Setting(self.tree.outline, self.tree.memory.trail_cells, self.phase)
        data = self.crew.recipe.at(worker), *self.cargo.at(worker)
        return self.cluster.run(worker, remote.search, errand, setting, *data)


def _cancel(tasks: list[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()


async def either(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
