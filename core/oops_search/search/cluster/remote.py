"""What runs on a Dask worker. All that it keeps hangs on Dask's results, and goes with them."""

import pickle
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from threading import Event, Lock, Thread
from time import perf_counter
from typing import Any

from attrs import frozen
from distributed import get_worker
from numpy.typing import NDArray

from oops_search.errors import InputError
from oops_search.kernel.memory import Memory
from oops_search.search.cluster.dealing import Errand
from oops_search.search.cluster.recipes import Mismatch
from oops_search.search.engine import Compiled
from oops_search.search.tree import Outline, Slice, Trunk

WATCH = 0.1


@frozen
class Setting:
    """What an errand needs besides the parcels."""

    outline: Outline
    trail_cells: int
    phase: float


class Held:
    """A worker's own copy of a parcel, with what has been made of it."""

    def __init__(self, pickled: bytes) -> None:
        self.value = pickle.loads(pickled)
        self._lock = Lock()
        self._engine: Compiled | None = None
        self._patched: dict[str, tuple[int, NDArray[Any]]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Held, (pickle.dumps(self.value),)

    def engine(self) -> Compiled:
        """That of a recipe."""
        with self._lock:
            self._engine = self._engine or self.value.engine()
            return self._engine

    def table(self, mirror: str, patches: Sequence[tuple[int, "Held"]]) -> Any:
        """A table, at least as new as the last of these versions."""
        if not patches:
            return self.value
        with self._lock:
            reached, table = self._patched.get(mirror) or (0, self.value.copy())
            for version, patch in patches:
                if version > reached:
                    table.put(*patch.value)
                    reached = version
            self._patched[mirror] = reached, table
            return table


def prepare(recipe: Held) -> str | None:
    """Compile the kernel, or say why this worker will not do."""
    try:
        _ = recipe.engine().kernel
    except Mismatch as mismatch:
        return str(mismatch)
    except InputError as error:
        return f"cannot compile the kernel: {error}"
    return None


def search(
    errand: Errand,
    setting: Setting,
    recipe: Held,
    image: Held,
    small: Held,
    large: dict[int, Sequence[Any]],
) -> Slice:
    """The tables, `small` and `large`, are by their places in memory."""
    engine = recipe.engine()
    tables = small.value | {home: held.table(*rest) for home, (held, *rest) in large.items()}
    memory = Memory(engine.layout, [], setting.trail_cells)
    memory.words[:], memory.blocks = image.value
    memory.written = memory.blocks.shape[1]
    for place in engine.layout.places.values():
        if not place.per_case and place.home in tables:
            memory.set(place, tables[place.home])
    trunk = Trunk(engine, memory, setting.outline)
    with _watched(trunk.workspace()) as workspace:
        return errand.run(partial(trunk.explore, workspace, setting.phase), perf_counter)


@contextmanager
def _watched(memory: Memory) -> Iterator[Memory]:
    """Dask cannot stop a task that nobody wants any more, and one program may run for hours."""
    worker, over, stopped = get_worker(), Event(), Event()
    task = worker.state.tasks[worker.get_current_task()]

    def watch() -> None:
        while not over.wait(WATCH):
            if task.state == "cancelled" or worker.status.name in ("closing", "closed"):
                stopped.set()
                memory.stop()

    Thread(target=watch, daemon=True).start()
    try:
        yield memory
    finally:
        over.set()
    if stopped.is_set():
        raise InterruptedError("the search was called off")
