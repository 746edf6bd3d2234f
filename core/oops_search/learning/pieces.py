"""Finds the pieces, with or without holes, that would shorten a set of programs most.

A pattern grows from its root, one node at a time, and keeps the sites that it still matches. It is
dropped once even the whole of all its sites could not save enough: the branch and bound of Bowers
et al., "Top-Down Synthesis for Library Learning" (2023).
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from oops_search.machine.instruction import Block
from oops_search.machine.language import ARGUMENT_NAMES
from oops_search.machine.rules import Kinds
from oops_search.machine.syntax import THEN, Node
from oops_search.machine.words import HOLES
from oops_search.search.grammar import MAX_VARIABLES

MAX_VALUES = 3
MAX_NODES = 24
MAX_VISITS = 2_000_000
"""A search for pieces gives the best so far after looking at so many sites."""


class Piece(NamedTuple):
    """The body of a word, and about how many tokens it would save, its own length included."""

    gain: int
    body: Node
    takes: Kinds
    blocks: tuple[Block, ...]


class Facts(NamedTuple):
    size: int
    free: int
    """A bit for each block variable that the tree uses and does not bind."""
    pure: bool


class Spot(NamedTuple):
    """A position in a pattern: the variables bound on the way to it, if it is inside a block."""

    bound: Kinds | None

    def within(self, binds: Kinds | None) -> "Spot":
        return self if binds is None else Spot((self.bound or ()) + binds)

    @property
    def depth(self) -> int:
        return len(self.bound or ())


class Analyst:
    """Knows the trees that it has seen by their identity."""

    def __init__(self, is_pure: Callable[[str], bool]) -> None:
        self.is_pure = is_pure
        self._known: dict[int, tuple[Facts, Node]] = {}

    def facts(self, node: Node) -> Facts:
        if known := self._known.get(id(node)):
            return known[0]
        size, pure = own_size(node), self.is_pure(node.name)
        free = 0 if node.variable is None else 1 << node.variable
        for operand, binds in zip(node.operands, node.binds, strict=True):
            inner = self.facts(operand)
            size, pure = size + inner.size, pure and inner.pure
            free |= inner.free >> len(binds or ())
        self._known[id(node)] = facts, _ = Facts(size, free, pure), node
        return facts

    def as_value(self, node: Node, spot: Spot) -> Node | None:
        """The tree as it would stand before the word, if working it out there changes nothing.

        It must not have effects. From inside a block, which may never run, it must not even fail.
        """
        _, free, pure = self.facts(node)
        if not (pure and node.gives) or free & ((1 << spot.depth) - 1):
            return None
        if spot.bound is None:
            return node
        if node.operands:
            return None
        return (
            node if node.variable is None else node._replace(name=f"v{node.variable - spot.depth}")
        )


def own_size(node: Node) -> int:
    """The tokens of a node itself: its name, and the `;` of each block."""
    return (node.name != THEN) + len(node.binds) - node.binds.count(None)


class _Site(NamedTuple):
    program: int
    pending: tuple[Node, ...]
    values: tuple[Node, ...]
    saved: int
    left: int
    """The size of what is pending."""


class _Pattern(NamedTuple):
    nodes: tuple[Node, ...]
    """In preorder. Those with operands still to come have `binds` and no `operands`."""
    spots: tuple[Spot, ...]
    takes: Kinds
    blocks: tuple[Block, ...]
    size: int


def best_pieces(programs: Sequence[Node], analyst: Analyst, least: int, most: int) -> list[Piece]:
    """At `most` so many, best first, each with a gain of at `least` so much."""
    best: list[tuple[int, int, Piece]] = []
    order, visits = count(), 0

    def grow(pattern: _Pattern, sites: list[_Site]) -> None:
        nonlocal visits
        bar = max(least, best[0][0] + 1) if len(best) == most else least
        hope = sum(max(site.saved + site.left, 0) for site in sites) - pattern.size
        if hope < bar or sites[0].program == sites[-1].program or visits > MAX_VISITS:
            return
        visits += len(sites)
        if not pattern.spots:
            piece = Piece(hope, _assemble(iter(pattern.nodes)), pattern.takes, pattern.blocks)
            keep = heapq.heapreplace if len(best) == most else heapq.heappush
            keep(best, (hope, -next(order), piece))
        elif len(pattern.nodes) < MAX_NODES:
            for grown, matching in _refinements(pattern, sites, analyst):
                grow(grown, matching)

    sites = [
        _Site(number, (node,), (), -1, analyst.facts(node).size)
        for number, program in enumerate(programs)
        for node in subtrees(program)
        if node.operands
    ]
    for pattern, matching in _heads(_Pattern((), (Spot(None),), (), (), 1), sites):
        grow(pattern, matching)
    return [piece for *_, piece in sorted(best, reverse=True)]


def subtrees(node: Node) -> Iterator[Node]:
    yield node
    for operand in node.operands:
        yield from subtrees(operand)


def _refinements(
    pattern: _Pattern, sites: list[_Site], analyst: Analyst
) -> Iterable[tuple[_Pattern, list[_Site]]]:
    """The ways to fill the next spot: a node, a value that is new or repeated, or a block."""
    heads = _heads(pattern, sites)
    if len(heads) == 1 and len(heads[0][1]) == len(sites) and not sites[0].pending[0].operands:
        return heads  # The same leaf everywhere: a hole could only do worse.
    nodes, (spot, *spots), takes, blocks, size = pattern
    gives = sites[0].pending[0].gives
    values, filled = defaultdict[int, list[_Site]](list), []
    for program, (node, *pending), given, saved, left in sites:
        length, rest = analyst.facts(node).size, tuple(pending)
        if (value := analyst.as_value(node, spot)) is not None:
            for index in (i for i, each in enumerate(given) if each == value):
                values[index].append(_Site(program, rest, given, saved + length, left - length))
            values[len(given)].append(_Site(program, rest, (*given, value), saved, left - length))
        filled.append(_Site(program, rest, given, saved - 1, left - length))
    for index in sorted(values.keys() - {MAX_VALUES}):
        more = gives if index == len(takes) else ()
        leaf = Node(ARGUMENT_NAMES[index], gives)
        heads.append(
            (_Pattern((*nodes, leaf), tuple(spots), takes + more, blocks, size + 1), values[index])
        )
    if (
        len(values[len(takes)]) < len(sites)
        and len(blocks) < len(HOLES)
        and spot.depth <= MAX_VARIABLES
    ):
        bound = spot.bound or ()
        passed = tuple(Node(f"v{len(bound) - 1 - i}", (kind,)) for i, kind in enumerate(bound))
        hole = Node(HOLES[len(blocks)], gives, passed, (None,) * len(bound))
        with_hole = (*blocks, Block(bound, gives))
        heads.append(
            (
                _Pattern((*nodes, hole), tuple(spots), takes, with_hole, size + 1 + len(bound)),
                filled,
            )
        )
    return heads


def _heads(pattern: _Pattern, sites: list[_Site]) -> list[tuple[_Pattern, list[_Site]]]:
    """The next spot with each node that some site has there, the commonest first."""
    (spot, *spots), groups = pattern.spots, defaultdict[object, list[_Site]](list)
    for site in sites:
        node = site.pending[0]
        groups[node.name or tuple(operand.gives for operand in node.operands)].append(site)
    grown = []
    for group in sorted(groups.values(), key=len, reverse=True):
        node = group[0].pending[0]
        free = node.variable is not None and node.variable >= spot.depth
        if len(group) > 1 and not free and node.name not in (*ARGUMENT_NAMES, *HOLES):
            own, inner = own_size(node), (*map(spot.within, node.binds), *spots)
            nodes = (*pattern.nodes, node._replace(operands=()))
            matching = [
                _Site(program, pending[0].operands + pending[1:], values, saved + own, left - own)
                for program, pending, values, saved, left in group
            ]
            grown.append(
                (pattern._replace(nodes=nodes, spots=inner, size=pattern.size + own), matching)
            )
    return grown


def _assemble(nodes: Iterator[Node]) -> Node:
    node = next(nodes)
    return node._replace(operands=node.operands or tuple(_assemble(nodes) for _ in node.binds))
