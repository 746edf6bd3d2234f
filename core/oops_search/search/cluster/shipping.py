"""Gets data to each worker once. Of a large table that changes, only the changed cells follow."""

import hashlib
import pickle
import warnings
from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple
from uuid import uuid4
from weakref import WeakValueDictionary, finalize

import numpy as np
from distributed import Client, Future
from numpy.typing import NDArray

from oops_search.search.cluster.remote import Held
from oops_search.search.tree import Tree, image_of

LARGE = 1 << 15
"""Tables of fewer bytes travel together."""
RECENT = 32
"""The data of so many phases stays on the workers, in case a new tree has some of the same."""


class Parcel:
    """Some data, which the workers keep for as long as this exists.

    It goes as a task: scattered data would be lost with the workers that have it.
    """

    def __init__(self, client: Client, pickled: bytes) -> None:
        self.client = client
        self._pickled = pickled
        self._source: Future[bytes] | None = None
        self._held: dict[str, Future[Held]] = {}

    def at(self, worker: str) -> "Future[Held]":
        """Each worker has a result of its own, as Dask would drop a mere replica between tasks."""
        submit = self.client.submit
        if self._source is None:
            with warnings.catch_warnings(action="ignore", category=UserWarning):  # Of its size.
                near = {"workers": [worker], "allow_other_workers": True}
                self._source = submit(bytes, self._pickled, key=key_for("data"), **near)
            self._pickled = b""
        if worker not in self._held:
            self._held[worker] = submit(Held, self._source, key=key_for("hold"), workers=[worker])
        return self._held[worker]

    def release(self) -> None:
        for future in filter(None, [self._source, *self._held.values()]):
            future.release()


def key_for(kind: str) -> str:
    return f"oops-{kind}-{uuid4().hex}"


class Patch(NamedTuple):
    version: int
    cells: NDArray[np.intp]
    parcel: Parcel


class Mirror:
    """A large table as the workers know it: as it first was, and some patches, oldest first."""

    def __init__(self, shipper: "Shipper", table: NDArray[Any]) -> None:
        self.name = uuid4().hex
        self.known = table.copy()
        self.base = shipper.parcel(self.known)
        self.patches: list[Patch] = []

    def update(self, shipper: "Shipper", table: NDArray[Any]) -> None:
        cells = np.flatnonzero(table.view(np.int64) != self.known.view(np.int64))
        if len(cells):
            self.known.put(cells, table.take(cells))
            patches = self.patches.copy()
            version = patches[-1].version + 1 if patches else 1
            # Each is under half the size of the one before, so they are few, and seldom sent again.
            while patches and len(patches[-1].cells) <= 2 * len(cells):
                cells = np.union1d(cells, patches.pop().cells)
            parcel = shipper.parcel((cells, self.known.take(cells)))
            self.patches = [*patches, Patch(version, cells, parcel)]


class Cargo(NamedTuple):
    """A tree's memory at one moment."""

    image: Parcel
    small: Parcel
    large: dict[int, tuple[Parcel, str, list[Patch]]]

    def at(self, worker: str) -> Iterator[object]:
        """The arguments for `remote.search`."""
        yield from (self.image.at(worker), self.small.at(worker))
        yield {
            home: (base.at(worker), name, [(p.version, p.parcel.at(worker)) for p in patches])
            for home, (base, name, patches) in self.large.items()
        }


class Shipper:
    def __init__(self, client: Client) -> None:
        self.client = client
        self._parcels: WeakValueDictionary[bytes, Parcel] = WeakValueDictionary()
        self._mirrors: dict[int, Mirror] = {}
        self._recent: deque[Cargo] = deque(maxlen=RECENT)

    def parcel(self, value: object) -> Parcel:
        """The same for the same content."""
        pickled = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
        digest = hashlib.sha256(pickled).digest()
        return self._parcels.setdefault(digest, Parcel(self.client, pickled))

    def cargo(self, tree: Tree, before: Cargo | None = None) -> Cargo:
        """Within a phase only tables change, so the rest is as it was `before`."""
        small, large = {}, {}
        for place, table in tree.memory.tables.items():
            if table.nbytes < LARGE:
                small[place.home] = table
            else:
                mirror = self._mirror(table)
                large[place.home] = mirror.base, mirror.name, mirror.patches
        image = before.image if before else self.parcel(image_of(tree.memory))
        cargo = Cargo(image, self.parcel(small), large)
        if not before:
            self._recent.append(cargo)
        return cargo

    def close(self) -> None:
        for parcel in [*self._parcels.values()]:
            parcel.release()
        self._mirrors.clear()
        self._recent.clear()

    def _mirror(self, table: NDArray[Any]) -> Mirror:
        if mirror := self._mirrors.get(id(table)):
            mirror.update(self, table)
        else:
            mirror = self._mirrors[id(table)] = Mirror(self, table)
            finalize(table, self._mirrors.pop, id(table), None)
        return mirror
