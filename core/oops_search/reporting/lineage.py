"""Which words and solutions build on which, as a graph that reads from left to right."""

from collections import defaultdict
from itertools import islice
from statistics import fmean
from typing import NamedTuple

from oops_search.reporting.entries import Entries

MAX_NODES = 30
MAX_CALLED = 14


class Node(NamedTuple):
    """`row` counts from the middle of its column."""

    entry: int
    name: str
    text: str
    is_word: bool
    users: int
    column: int
    row: float


class Lineage(NamedTuple):
    """`linked` is how many entries use another or are used, whether or not they are drawn.

    `called` has the entry, name and count of callers of the most called solutions.
    """

    nodes: list[Node]
    edges: list[tuple[Node, Node]]
    linked: int
    called: list[tuple[int, str, int]]


def lay_out(entries: Entries) -> Lineage:
    users = defaultdict[int, list[int]](list)
    for user, uses in enumerate(entries.uses):
        for used in uses:
            users[used].append(user)
    linked = users.keys() | {user for user, uses in enumerate(entries.uses) if uses}
    ranked = sorted(linked, key=lambda entry: (-len(users.get(entry, ())), entry))
    chosen = linked if len(linked) <= MAX_NODES else _choose(entries, users, ranked)
    columns = _columns({entry: entries.uses[entry] & chosen for entry in sorted(chosen)})
    nodes: dict[int, Node] = {}

    def pull(entry: int) -> float:
        """A node stands near those that it uses, so that few edges cross."""
        return fmean([nodes[used].row for used in entries.uses[entry] & nodes.keys()] or [0])

    for column, members in enumerate(columns):
        for row, entry in enumerate(sorted(members, key=pull)):
            about = entries.name(entry), entries.text(entry), entries.is_word(entry)
            middle = (len(members) - 1) / 2
            nodes[entry] = Node(entry, *about, len(users[entry]), column, row - middle)
    edges = [(nodes[u], nodes[n]) for n in nodes for u in sorted(entries.uses[n] & chosen)]
    solutions = (entry for entry in ranked if users.get(entry) and not entries.is_word(entry))
    called = [(n, entries.name(n), len(users[n])) for n in islice(solutions, MAX_CALLED)]
    return Lineage(list(nodes.values()), edges, len(linked), called)


def _choose(entries: Entries, users: dict[int, list[int]], ranked: list[int]) -> set[int]:
    """The most used words and solutions in turn, each with a neighbour so that none is alone."""
    ranks = {entry: rank for rank, entry in enumerate(ranked)}
    words = [entry for entry in ranked if entries.is_word(entry)]
    solutions = [entry for entry in ranked if not entries.is_word(entry)]
    turns = {entry: turn for kind in (words, solutions) for turn, entry in enumerate(kind)}
    chosen: set[int] = set()
    for entry in sorted(ranked, key=turns.__getitem__):
        neighbours = {*users.get(entry, ()), *entries.uses[entry]}
        chosen |= {entry, min(neighbours & chosen or neighbours, key=ranks.__getitem__)}
        if len(chosen) >= MAX_NODES - 1:
            break
    return chosen


def _columns(waiting: dict[int, set[int]]) -> list[list[int]]:
    """Each entry comes after those that it uses. Lessons may call each other, so some cannot."""
    columns = []
    while waiting:
        ready = [entry for entry, uses in waiting.items() if uses.isdisjoint(waiting)]
        columns.append(ready or [min(waiting)])
        for entry in columns[-1]:
            del waiting[entry]
    return columns
