"""A compiled machine's memory, as Python sees it."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oops_search.kernel import layout as at
from oops_search.kernel.layout import Layout, Place
from oops_search.machine.machine import Machine
from oops_search.machine.state import Cells, State, Storage

Words = NDArray[np.int64]


class Memory:
    """The image of some plain machines, which differ only in their cases.

    `memory[Part]` reads and writes that part's shared fields. An `OverflowError` means that a case
    does not fit the kernel.
    """

    def __init__(self, layout: Layout, machines: Sequence[Machine], trail_cells: int) -> None:
        self.layout = layout
        self.trail_cells = trail_cells
        self.tables: dict[Place, NDArray[Any]] = {}
        self.written = layout.scratch_start
        """No block has a starting value past this."""
        self._allocate(len(machines))
        for case, machine in enumerate(machines):
            for place, part, name in self._fields(machine):
                if place.per_case or case == 0:
                    self._pack(place, case, getattr(part, name))
        self._point()

    def __getitem__(self, part: type[State]) -> Any:
        return _Part(self, self.layout.places_of(part))

    @property
    def address(self) -> int:
        return self.words.ctypes.data

    def copy(self) -> "Memory":
        """The same for another thread. Tables are shared."""
        twin = copy.copy(self)
        twin.tables = dict(self.tables)
        twin._allocate(len(self.blocks))
        twin.words[:] = self.words
        twin.blocks[:, : self.written] = self.blocks[:, : self.written]
        twin._point()
        return twin

    def stop(self, wanted: bool = True) -> None:
        """Ask the kernel to return. Any thread may."""
        self.words[at.STOP] = wanted

    def unpack(self, machine: Machine) -> None:
        """Give a plain machine the state of the first case."""
        for place, part, name in self._fields(machine):
            value = self.get(place)
            if place.field.size is not None:
                cells = Cells(len(value))
                cells.written.update(enumerate(value.tolist()))
                value = cells
            setattr(part, name, value)

    def get(self, place: Place) -> Any:
        if place.field.storage is Storage.TABLE:
            return self.tables.get(place, self.words[:0])
        if place.is_word:
            return self.words.item(place.home)
        area = self._area(place, 0)
        return area.item(0) if place.field.size is None else area

    def set(self, place: Place, value: Any) -> None:
        if place.is_word:
            self.words[place.home] = value
        elif place.field.storage is Storage.TABLE:
            table = np.ascontiguousarray(value, np.float64 if place.field.real else np.int64)
            self.tables[place] = table
            self.words[place.home : place.home + 2] = table.ctypes.data, table.size
        elif place.field.size is None:
            self._area(place, 0)[0] = value
        else:
            self._area(place, 0)[: len(value)] = value

    def _allocate(self, cases: int) -> None:
        # The system commits only the pages that get used.
        self.words: Words = np.zeros(self.layout.memory_size, np.int64)
        self.blocks: Words = np.zeros((cases, self.layout.block_size), np.int64)
        self.trail: Words = np.empty(2 * self.trail_cells, np.int64)

    def _point(self) -> None:
        self.words[at.BLOCKS] = self.blocks.ctypes.data
        self.words[at.TRAIL_START] = self.trail.ctypes.data

    def _fields(self, machine: Machine) -> Iterator[tuple[Place, State, str]]:
        for (part, name), place in self.layout.places.items():
            if part in machine.parts:
                yield place, machine[part], name

    def _area(self, place: Place, case: int) -> NDArray[Any]:
        words = self.blocks[case] if place.per_case else self.words
        area = words[place.home : place.home + (place.field.size or 1)]
        return area.view(np.float64) if place.field.real else area

    def _pack(self, place: Place, case: int, value: Any) -> None:
        if isinstance(value, int | float):
            self._area(place, case)[0] = value
        elif place.field.storage is Storage.TABLE:
            self.set(place, np.zeros(len(value)) if isinstance(value, Cells) else value)
        elif isinstance(value, np.ndarray):
            self.set(place, value)
        elif value.written:
            area, last = self._area(place, case), max(value.written)
            if last >= len(area):
                raise OverflowError
            area[list(value.written)] = np.array(list(value.written.values()), area.dtype)
            if place.per_case:
                self.written = max(self.written, place.home + last + 1)


class _Part:
    def __init__(self, memory: Memory, places: Mapping[str, Place]) -> None:
        vars(self).update(_memory=memory, _places=places)

    def __getattr__(self, name: str) -> Any:
        return self._memory.get(self._places[name])

    def __setattr__(self, name: str, value: Any) -> None:
        self._memory.set(self._places[name], value)
