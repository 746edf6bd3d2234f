"""A kernel's memory as plain parts, so that the code of a kernel can run uncompiled.

Fields hold 64 bits, as in the kernel, and a larger value leaves the case undecided. Registers stay
in their homes, and are undone like cells.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any, cast

import numpy as np

from oops_search.kernel import layout as at
from oops_search.kernel.layout import Backtracker, Place
from oops_search.kernel.memory import Memory
from oops_search.machine.parts import Clock
from oops_search.machine.state import Cells, Illegal, S, State, Storage, links_of, variant

UNDONE = (Storage.CELL, Storage.REGISTER, Storage.PATH)


class Trail:
    """`Backtracker`'s plain form. Each snapshot has a log of what was changed after it."""

    def __init__(self) -> None:
        self.case = 0
        self.snapshots: list[tuple[int, dict[tuple[View, int, int], Any]]] = [(0, {})]

    def enter(self, case: int) -> None:
        self.case = case

    def leave(self) -> None:
        pass

    def save(self, snapshot: int) -> None:
        self.snapshots[snapshot:] = [(self.case, {})]

    def restore(self, snapshot: int) -> None:
        while len(self.snapshots) > snapshot:
            self.case, log = self.snapshots.pop()
            for (view, case, index), old in log.items():
                view.areas[case][index] = old
        self.save(snapshot)


class View(Cells):
    """One field of the current case."""

    def __init__(self, memory: Memory, place: Place, trail: Trail) -> None:
        self.trail = trail
        self.undone, self.per_case = place.field.storage in UNDONE, place.per_case
        if place.field.storage is Storage.TABLE:
            self.areas = [memory.get(place).reshape(-1).data] * len(memory.blocks)
        else:
            self.areas = [memory._area(place, case).data for case in range(len(memory.blocks))]
        self.size = len(self.areas[0])

    @property
    def written(self) -> Any:  # type: ignore[override]
        return self.areas[self.trail.case]

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):  # A window.
            return np.asarray(self.written)[index]
        if not 0 <= index < self.size:
            raise Illegal
        return self.areas[self.trail.case][index]

    def __setitem__(self, index: int, value: Any) -> None:
        old, case = self[index], self.trail.case
        if self.undone:
            self.trail.snapshots[-1][1].setdefault((self, case * self.per_case, index), old)
        try:
            self.areas[case][index] = value
        except ValueError:
            raise OverflowError from None

    def __iter__(self) -> Iterator[Any]:
        yield from self.written

    def __repr__(self) -> str:
        return str(list(self))


class Parts:
    """`parts[Part]` is an instance of that part whose fields lie in the memory."""

    def __init__(self, memory: Memory) -> None:
        layout, trail = memory.layout, Trail()
        fields: dict[type[State], dict[str, Any]] = {part: {} for part in layout.parts}
        for (part, name), place in layout.places.items():
            view = View(memory, place, trail)
            fields[part][name] = _number(view) if place.field.size is None else _run(view)
        self.parts = {p: object.__new__(variant(layout.concrete(p), **fields[p])) for p in fields}
        for part, instance in self.parts.items():
            links = links_of(layout.concrete(part))
            vars(instance).update({name: self.parts[link] for name, link in links.items()})
        methods = ("enter", "leave", "save", "restore")
        vars(self[Backtracker]).update({name: getattr(trail, name) for name in methods})
        vars(self[Clock])["stopped"] = partial(memory.words.item, at.STOP)

    def __getitem__(self, part: type[S]) -> S:
        return cast(S, self.parts[part])


def _number(view: View) -> property:
    return property(lambda _: view[0], lambda _, value: view.__setitem__(0, value))


def _run(view: View) -> property:
    return property(lambda _: view)
