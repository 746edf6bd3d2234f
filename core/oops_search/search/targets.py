"""Checks a program's outputs against many rows of integers at once, up to scale and shift.

A row matches if it equals a * output + b in every case, for some a and b. Both sides are brought to
one form: less their first value, and over their first difference that is not 0. The rows make a
trie in that form, and the verifier takes one step down it for each case.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from oops_search.kernel.memory import Memory
from oops_search.machine.blocks import Returned
from oops_search.machine.parts import Journal
from oops_search.machine.state import Cells, State, path, shared, table, wrapped
from oops_search.machine.verifier import Verifier

MAX_VALUE = 1 << 40
"""Rows must stay below this. Floats then hold them exactly, and programs have room to work."""
PRECISION = 2.0**20
JOURNAL_ROOM = 3 * 64

Ints = NDArray[np.int64]


class Matcher(State):
    """The trie. A node with just one row under it is a leaf, which is compared with that row."""

    answer: Returned
    journal: Journal
    edges: Cells = table()
    """A hash table, with linear probing, of pairs: the hash of a node and a key, and the child."""
    slots: int = shared()
    nodes: Cells = table()
    """Threes: the wanted rows at or under a node; those that end at it; a leaf's row, or -1."""
    rows: Cells = table()
    """Fours: a row's start among the `values`, its length, first value and first difference."""
    values: Cells = table()

    seen: int = path()
    base: int = path()
    unit: int = path()
    node: int = path()

    def step(self) -> bool:
        """Take in one output, note any rows that end with it, and say whether others go on."""
        value = self.answer.given
        if not -(1 << 52) < value < 1 << 52:
            return False
        if not self.seen:
            self.base = value
        if not self.unit:
            self.unit = value - self.base
        ratio = _ratio(value - self.base, self.unit)
        if abs(ratio) > 2 * MAX_VALUE:
            return False
        key, row = int(ratio * PRECISION), self.nodes[3 * self.node + 2]
        if row < 0:
            self.node = self.child(key)
            if not self.node:
                return False
            row = self.nodes[3 * self.node + 2]
        else:
            wanted = self.values[self.rows[4 * row] + self.seen] - self.rows[4 * row + 2]
            if key != int(_ratio(wanted, self.rows[4 * row + 3]) * PRECISION):
                return False
        self.seen += 1
        alive, ending = self.nodes[3 * self.node], self.nodes[3 * self.node + 1]
        if row >= 0 and self.seen < self.rows[4 * row + 1]:
            ending = 0
        if ending:
            self.journal.record(self.node)
            self.journal.record(self.base)
            self.journal.record(self.unit)
        return alive > ending

    def child(self, key: int) -> int:
        mixed = wrapped(_mix(self.node, key))
        slot = _slot(mixed, self.slots)
        while self.edges[2 * slot] != mixed and self.edges[2 * slot] != 0:
            slot += 1
        return self.edges[2 * slot + 1]


# These two serve the kernel with integers and NumPy with arrays. Both wrap at 64 bits.
def _mix(node: Any, key: Any) -> Any:
    return ((key ^ key >> 29) * 0x2545F4914F6CDD1D + node) * 0x1B873593CC9E2D51 | 1


def _slot(mixed: Any, slots: int) -> Any:
    return (mixed >> 32 & 0x7FFFFFFF) * slots >> 31


def _ratio(difference: int, unit: int) -> float:
    return difference / unit if difference else 0.0


def some_row_goes_on(matcher: Matcher) -> bool:
    return matcher.step()


VERIFIER = Verifier("targets", some_row_goes_on)


@frozen
class Hit:
    """A program matches a row. Its first output is `base`, and its first difference `unit`."""

    row: int
    base: int
    unit: int


class Targets:
    """Rows, each a run of `values` of length 1 or more, whose items belong to cases 0, 1, 2, ...

    A million rows take seconds to set up. `poll` is called meanwhile, and may raise an exception.
    """

    def __init__(
        self, values: Ints, starts: Ints, lengths: Ints, poll: Callable[[], None] = lambda: None
    ) -> None:
        self.values = values
        self.rows = np.column_stack([starts, lengths, values[starts], np.zeros_like(starts)])
        self.homes = np.zeros_like(starts)
        """For each row, the node at which it ends, or its leaf."""
        self._find_units()
        self._grow_trie(poll)
        self._by_home = np.argsort(self.homes, kind="stable")
        self._homes_in_order = self.homes[self._by_home]
        self.wanted = np.ones(len(starts), bool)

    @staticmethod
    def of(rows: Sequence[Sequence[int]]) -> "Targets":
        lengths = np.array([len(row) for row in rows], np.int64)
        values = np.array([value for row in rows for value in row], np.int64)
        return Targets(values, np.cumsum(lengths) - lengths, lengths)

    def configure(self, memory: Memory) -> None:
        matcher = memory[Matcher]
        matcher.edges, matcher.slots = self._edges, self._slots
        matcher.nodes, matcher.rows, matcher.values = self._nodes, self.rows, self.values

    def hits(self, journal: Sequence[int]) -> Iterator[Hit]:
        """The rows that a candidate's journal names, as long as they are still wanted."""
        for i in range(0, len(journal), 3):
            node, base, unit = journal[i : i + 3]
            first, stop = self._homes_in_order.searchsorted([node, node + 1])
            for row in self._by_home[first:stop].tolist():
                if self.wanted[row]:
                    yield Hit(row, base, unit)

    def retire(self, row: int) -> None:
        """Stop looking for a row. A running search notices, and so spares its later candidates."""
        if self.wanted[row]:
            self.wanted[row] = False
            node = self.homes.item(row)
            self._nodes[node, 1] -= 1
            while node:
                self._nodes[node, 0] -= 1
                node = self._parents.item(node)

    def retire_all(self, rows: Ints) -> None:
        """The same for many different rows, much sooner."""
        rows = rows[self.wanted[rows]]
        self.wanted[rows] = False
        nodes = self.homes[rows]
        np.subtract.at(self._nodes[:, 1], nodes, 1)
        while len(nodes := nodes[nodes != 0]):
            np.subtract.at(self._nodes[:, 0], nodes, 1)
            nodes = self._parents[nodes]

    def _find_units(self) -> None:
        starts, lengths, bases, units = self.rows.T
        flat = np.arange(len(starts))
        for i in range(1, lengths.max()):
            flat = flat[(lengths[flat] > i) & (units[flat] == 0)]
            units[flat] = self.values[starts[flat] + i] - bases[flat]

    def _grow_trie(self, poll: Callable[[], None]) -> None:
        starts, lengths, bases, units = self.rows.T
        hashes, parents, counts, leaves = [[np.array([n], np.int64)] for n in (0, 0, 0, -1)]
        active, size = np.arange(len(starts)), 1
        for i in range(lengths.max()):
            poll()
            active = active[lengths[active] > i]
            differences = self.values[starts[active] + i] - bases[active]
            keys = (differences / np.where(differences, units[active], 1) * PRECISION).astype(
                np.int64
            )
            mixed = _mix(self.homes[active], keys)
            unique, first, inverse, count = np.unique(
                mixed, return_index=True, return_inverse=True, return_counts=True
            )
            hashes.append(unique)
            parents.append(self.homes[active[first]])
            counts.append(count)
            leaves.append(np.where(count == 1, active[first], -1))
            self.homes[active] = size + inverse
            active, size = active[count[inverse] > 1], size + len(unique)
        self._parents = _drain(parents)
        self._nodes = np.empty((size, 3), np.int64)
        self._nodes[:, 0] = _drain(counts)
        self._nodes[:, 1] = np.bincount(self.homes, minlength=size)
        self._nodes[:, 2] = _drain(leaves)
        self._hash_edges(_drain(hashes)[1:])

    def _hash_edges(self, hashes: Ints) -> None:
        self._slots = 2 * len(hashes)
        order = np.argsort(_slot(hashes, self._slots))
        hashes = hashes[order]
        # In order of slot, each entry goes to its own or to the one after the last entry's.
        places = np.maximum.accumulate(_slot(hashes, self._slots) - np.arange(len(hashes)))
        places += np.arange(len(hashes))
        self._edges = np.zeros((max(self._slots, places[-1] + 1) + 1, 2), np.int64)
        self._edges[places, 0], self._edges[places, 1] = hashes, order + 1


def _drain(pieces: list[Ints]) -> Ints:
    """Join the pieces and let go of them, as they can fill hundreds of megabytes."""
    whole = np.concatenate(pieces)
    pieces.clear()
    return whole
