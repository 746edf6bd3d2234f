"""A verifier that proposes each new result to Python, which judges it."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from oops_search.builtin.binary import Reader
from oops_search.machine.blocks import Returned
from oops_search.machine.parts import Clock, Journal
from oops_search.machine.state import Cells, Reals, State, require, shared, table
from oops_search.machine.verifier import Verifier

MAX_ITEMS = 1000
JOURNAL_ROOM = MAX_ITEMS + 2
MODULUS, MULTIPLIER = (1 << 31) - 1, 48_271
"""A digest is two residues of 31 bits, so that no step of it overflows."""


class Limits(State):
    """The bounds on the cells of a p, and on their count. M is never called outside them."""

    workspace: ClassVar[bool] = True
    least: int = shared()
    most: int = shared()
    shortest: int = shared()
    longest: int = shared()

    def allow(self, items: Sequence[int]) -> bool:
        for item in items:
            if not self.least <= item <= self.most:
                return False
        return self.shortest <= len(items) <= self.longest


class Proposals(State):
    """The journal gets a result's digest, and then its cells."""

    answer: Returned
    journal: Journal
    clock: Clock
    listed: int = shared()
    limits: Limits
    counting: int = shared()
    """If set, a program's result is the number of a p, in the order of the functions below."""
    seen: Cells = table()
    """Digests, each in the slot that it picks. One that is displaced is only proposed again."""
    bounds: Reals = table()
    """For a compiled M: Python wants to hear of the values strictly between these two."""

    def propose(self, items: Sequence[int]) -> bool:
        if not self.limits.allow(items):
            return False
        low = high = len(items) + 1
        for item in items:
            low = (low * MULTIPLIER + item % MODULUS) % MODULUS
            high = (high * 69_621 + item % (MODULUS - 18) + (item >> 61)) % (MODULUS - 18)
        digest = 1 + high * MODULUS + low
        if self.seen[digest % len(self.seen)] == digest:
            return False
        self.journal.record(digest)
        for item in items:
            self.journal.record(item)
        return True


def nth_integer(n: int, least: int, most: int) -> int:
    """From the bound that is nearer to 0, or outward from 0 if that is between them."""
    if least >= 0 or most <= 0:
        return least + n if least >= 0 else most - n
    return (n + 1) // 2 if n % 2 else -(n // 2)


def count_out(n: int, least: int, most: int, shortest: int, out: Any) -> None:
    """Append the items of the nth list. The shorter ones come first."""
    radix = most - least + 1
    while shortest > 0 or n:
        n -= shortest <= 0
        out.append(least + n % radix)
        n, shortest = n // radix, shortest - 1


def is_new(proposals: Proposals) -> bool:
    """The result is within its bounds, and Python has not had it."""
    answer, least, most = proposals.answer, proposals.limits.least, proposals.limits.most
    if proposals.counting and proposals.listed:
        count_out(answer.given, least, most, proposals.limits.shortest, answer.arena)
        answer.given = answer.arena.keep(answer.arena.done())
    elif proposals.counting:
        answer.given = nth_integer(answer.given, least, most)
    if proposals.listed:
        return proposals.propose(answer.arena.open(answer.given))
    return proposals.propose((answer.given,))


def verifier(name: str, judge: Callable[[Proposals], bool]) -> Verifier:
    """In the binary language, a program that has stopped is judged once, and asks for no more."""

    def stops_well(proposals: Proposals, reader: Reader) -> bool:
        if reader.stopped:
            proposals.answer.given = reader.p
            require(judge(proposals))
        return reader.stopped != 0

    return Verifier(name, judge, stops_well)
