"""Where each field of a compiled machine lives. Everything is counted in 64-bit words.

    record, on the C stack    memory | block | trail | epoch | PATH, REGISTER and SHARED numbers
                               |        |       |
    memory, one a thread  <----+        |       |
        header | snapshots of the record | homes of the record's numbers | arrays | tables
                                        |       |
    block, one a case  <----------------+       |
        homes of registers, cells | a stamp for each | scratch
                                                |
    trail, one a thread  <----------------------+
        address, old value | address, old value | ...

The record never leaves the C stack, so LLVM keeps what it can of it in machine registers. A table
is an address and a length. A cell goes on the trail only if its stamp is not the current epoch,
which changes at each choice point; so a long run does not grow the trail.
"""

from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import count

from attrs import evolve, frozen

from oops_search.machine.machine import MAX_GROWTH
from oops_search.machine.state import Field, State, Storage, Variants, fields_of, reachable

MEMORY, BLOCK, TRAIL, EPOCH = POINTERS = range(4)
"""The first slots of the record."""
STOP, BLOCKS, TRAIL_START, LAST_EPOCH = HEADER = range(4)
"""The first words of memory."""
SNAPSHOTS = MAX_GROWTH + 1


class Backtracker(State):
    """Changes cases, and goes back to a choice point. See `kernel.access` and `kernel.plain`."""

    def enter(self, case: int) -> None:
        """Make a case the current one."""
        raise NotImplementedError

    def leave(self) -> None:
        """Put the current case's registers in its block, where Python can read them."""
        raise NotImplementedError

    def save(self, snapshot: int) -> None:
        raise NotImplementedError

    def restore(self, snapshot: int) -> None:
        """Undo all that has happened since the snapshot was saved."""
        raise NotImplementedError


def lowest_bit(word: int) -> int:
    return (word & -word).bit_length() - 1


def count_bits(word: int) -> int:
    return (word % 2**64).bit_count()


@frozen(cache_hash=True)
class Place:
    """A field's home in memory or in the block, and its slot in the record if it has one."""

    field: Field
    home: int
    slot: int | None

    # Python reads and writes dozens of fields for each candidate.
    @cached_property
    def per_case(self) -> bool:
        return self.field.storage in (Storage.CELL, Storage.REGISTER, Storage.SCRATCH)

    @cached_property
    def is_word(self) -> bool:
        return self.field.size is None and not (self.per_case or self.field.real)


class Layout:
    """The places of all fields that `root` can reach.

    When cases `take_turns`, registers are ordinary cells, so that a change of case is one pointer.
    """

    def __init__(self, root: type[State], variants: Variants, take_turns: bool) -> None:
        self.root = root
        self.take_turns = take_turns
        self.variants = variants
        self.parts = tuple(reachable([root], variants))
        self.fields = {
            (part, name): evolve(field, storage=Storage.CELL)
            if take_turns and field.storage is Storage.REGISTER
            else field
            for part in self.parts
            for name, field in fields_of(self.concrete(part)).items()
        }
        self.places: dict[tuple[type[State], str], Place] = {}
        self._slots = count(len(POINTERS))
        self.undone_size = self._place([Storage.REGISTER, Storage.CELL], 0)
        self.scratch_start = 2 * self.undone_size
        self.block_size = self._place([Storage.SCRATCH], self.scratch_start)
        undone = (Storage.REGISTER, Storage.PATH)
        self.snapshot_size = 2 + sum(field.storage in undone for field in self.fields.values())
        start = len(HEADER) + SNAPSHOTS * self.snapshot_size
        self.memory_size = self._place([Storage.PATH, Storage.SHARED, Storage.TABLE], start)
        self.record_size = next(self._slots)
        self._named: dict[type[State], dict[str, Place]] = {}

    def concrete(self, part: type[State]) -> type[State]:
        return self.variants.get(part, part)

    def declared(self, part: type[State]) -> type[State]:
        """The part that `part` is, or stands in for."""
        return next(base for base in part.__mro__ if base in self.parts)

    def places_of(self, part: type[State]) -> Mapping[str, Place]:
        if part not in self._named:
            own = self.declared(part)
            self._named[part] = {key[1]: at for key, at in self.places.items() if key[0] is own}
        return self._named[part]

    def in_record(self, *storages: Storage) -> list[tuple[int, Place]]:
        places = (place for place in self.places.values() if place.field.storage in storages)
        return [(place.slot, place) for place in places if place.slot is not None]

    def _place(self, storages: Iterable[Storage], home: int) -> int:
        # Small fields first: they share cache lines, and their offsets make short instructions.
        for key, field in sorted(self.fields.items(), key=lambda item: item[1].size or 0):
            if field.storage in storages:
                held = field.size is None and field.storage not in (Storage.CELL, Storage.SCRATCH)
                self.places[key] = Place(field, home, next(self._slots) if held else None)
                home += 2 if field.storage is Storage.TABLE else field.size or 1
        return home
