"""All of the kernel's raw memory access, as LLVM instructions. Every index is checked here."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils

from oops_search.kernel import layout as at
from oops_search.kernel.layout import Layout, Place
from oops_search.machine.state import Storage

WORD = ir.IntType(64)
POINTER = WORD.as_pointer()


class Access:
    """Emits reads and writes of the machine whose record is at `record`."""

    def __init__(self, layout: Layout, context: Any, builder: Any, record: Any) -> None:
        self.layout = layout
        self.context = context
        self.builder = builder
        self.record = record

    def read(self, place: Place, index: Any = None) -> Any:
        if place.slot is not None:
            value = self.slot(place.slot)
        else:
            value = self._load(self.address(place, index), _region(place))
        return self.builder.bitcast(value, ir.DoubleType()) if place.field.real else value

    def write(self, place: Place, index: Any, value: Any) -> None:
        value = self.builder.bitcast(value, WORD)
        if place.slot is not None:
            self.set_slot(place.slot, value)
            return
        address = self.address(place, index)
        if place.field.storage is Storage.CELL:
            self._log(address, _region(place))
        self._store(address, value, _region(place))

    def length(self, place: Place) -> Any:
        if place.field.storage is Storage.TABLE:
            return self._load(self._in(at.MEMORY, place.home + 1), "header")
        return WORD(place.field.size)

    def start(self, place: Place) -> Any:
        """The address of a field's first cell."""
        home = self.address(place)
        if place.field.storage is Storage.TABLE:
            return self.builder.inttoptr(self._load(home, "header"), POINTER)
        return home

    def address(self, place: Place, index: Any = None) -> Any:
        if index is None:
            return self._in(at.BLOCK if place.per_case else at.MEMORY, place.home)
        self.require(self.builder.icmp_unsigned("<", index, self.length(place)))
        return self.builder.gep(self.start(place), [index])

    def require(self, condition: Any) -> None:
        with cgutils.if_unlikely(self.builder, self.builder.not_(condition)):
            self.context.call_conv.return_user_exc(self.builder, IndexError)

    def slot(self, slot: int) -> Any:
        return self._load(self.builder.gep(self.record, [WORD(slot)]), "record")

    def set_slot(self, slot: int, value: Any) -> None:
        self._store(self.builder.gep(self.record, [WORD(slot)]), value, "record")

    def stopped(self) -> Any:
        flag = self.builder.load_atomic(self._in(at.MEMORY, at.STOP), "monotonic", 8)
        self._tag(flag, "header")
        return self.builder.icmp_unsigned("!=", flag, WORD(0))

    def open(self, memory: Any) -> None:
        """Fill the record from memory, on the way into the kernel."""
        self.set_slot(at.MEMORY, memory)
        self.set_slot(at.TRAIL, self._load(self._in(at.MEMORY, at.TRAIL_START), "header"))
        self.set_slot(at.EPOCH, self._load(self._in(at.MEMORY, at.LAST_EPOCH), "header"))
        self._next_epoch()
        self._fetch(Storage.PATH, Storage.SHARED)
        self.enter(WORD(0))

    def close(self) -> None:
        self._store(self._in(at.MEMORY, at.LAST_EPOCH), self.slot(at.EPOCH), "header")
        self._flush(Storage.PATH, Storage.SHARED)

    def enter(self, case: Any) -> None:
        blocks = self._load(self._in(at.MEMORY, at.BLOCKS), "header")
        offset = self.builder.mul(case, WORD(8 * self.layout.block_size))
        self.set_slot(at.BLOCK, self.builder.add(blocks, offset))
        self._fetch(Storage.REGISTER)

    def leave(self) -> None:
        self._flush(Storage.REGISTER)

    def save(self, snapshot: Any) -> None:
        for slot, address in self._snapshot(snapshot).items():
            self._store(address, self.slot(slot), "snapshot")

    def restore(self, snapshot: Any) -> None:
        builder, saved = self.builder, self._snapshot(snapshot)
        mark = self._load(saved[at.TRAIL], "snapshot")
        with cgutils.for_range_slice(builder, self.slot(at.TRAIL), mark, WORD(-16), inc=False) as (
            top,
            _,
        ):
            entry = builder.inttoptr(top, POINTER)
            cell, old = (self._load(builder.gep(entry, [WORD(i)]), "trail") for i in (-2, -1))
            builder.store(old, builder.inttoptr(cell, POINTER))  # Untagged: it may be any cell.
        for slot, address in saved.items():
            self.set_slot(slot, self._load(address, "snapshot"))
        self._next_epoch()

    def _log(self, address: Any, region: str) -> None:
        builder, epoch = self.builder, self.slot(at.EPOCH)
        stamp = builder.gep(address, [WORD(self.layout.undone_size)])
        stale = builder.icmp_unsigned("!=", self._load(stamp, "stamp"), epoch)
        # Cases that take turns get a few steps to an epoch, so there most writes are first ones.
        with builder.if_then(stale, likely=None if self.layout.take_turns else False):
            self._store(stamp, epoch, "stamp")
            self._store(self._in(at.TRAIL, 0), builder.ptrtoint(address, WORD), "trail")
            self._store(self._in(at.TRAIL, 1), self._load(address, region), "trail")
            self.set_slot(at.TRAIL, builder.add(self.slot(at.TRAIL), WORD(16)))

    def _next_epoch(self) -> None:
        self.set_slot(at.EPOCH, self.builder.add(self.slot(at.EPOCH), WORD(1)))

    def _snapshot(self, snapshot: Any) -> dict[int, Any]:
        builder, layout = self.builder, self.layout
        undone = [slot for slot, _ in layout.in_record(Storage.REGISTER, Storage.PATH)]
        offset = builder.mul(snapshot, WORD(layout.snapshot_size))
        start = builder.gep(self._in(at.MEMORY, len(at.HEADER)), [offset])
        slots = [at.BLOCK, at.TRAIL, *undone]
        return {slot: builder.gep(start, [WORD(i)]) for i, slot in enumerate(slots)}

    def _fetch(self, *storages: Storage) -> None:
        for slot, place in self.layout.in_record(*storages):
            self.set_slot(slot, self._load(self.address(place), "home"))

    def _flush(self, *storages: Storage) -> None:
        for slot, place in self.layout.in_record(*storages):
            self._store(self.address(place), self.slot(slot), "home")

    def _in(self, base: int, offset: int) -> Any:
        return self.builder.gep(self.builder.inttoptr(self.slot(base), POINTER), [WORD(offset)])

    def _load(self, address: Any, region: str) -> Any:
        return self._tag(self.builder.load(address), region)

    def _store(self, address: Any, value: Any, region: str) -> None:
        self._tag(self.builder.store(value, address), region)

    def _tag(self, access: Any, region: str) -> Any:
        """Tell LLVM that accesses to different regions never overlap."""
        node = self.builder.module.add_metadata
        kind = node([region, node(["machine"]), WORD(0)])
        access.set_metadata("tbaa", node([kind, kind, WORD(0)]))
        return access


def _region(place: Place) -> str:
    return f"{place.field.storage.name} {place.home}"
