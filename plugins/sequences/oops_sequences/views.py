"""Closed forms: the rows of a sequence that a function of n might match, and how to use a match."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from attrs import frozen

from oops_search import Draft, Function, Match, Term, call, plus


@frozen
class View:
    """Term i of the sequence, or of its first `differences`, is g(i + shift).

    The search tries g on `start`, `start + 1`, ..., so a row leaves out the terms before that.
    """

    differences: bool
    shift: int
    start: int

    @property
    def skipped(self) -> int:
        return self.start - self.shift

    def row(self, terms: Sequence[int]) -> Sequence[int]:
        return ([b - a for a, b in pairwise(terms)] if self.differences else terms)[self.skipped :]

    def drafts(self, terms: Sequence[int], match: Match) -> Iterator[Draft]:
        """The formula for all terms, then for all but the first, which is often an exception."""
        fitted = match.fit(self.row(terms))

        def formula(i: Term) -> Term:
            return fitted.function(plus(i, self.shift))

        if self.differences:
            total = Function.of(
                lambda n: call(
                    "loop", terms[0], n, lambda a, i: call("add", a, formula(plus(i, -1)))
                )
            )
            yield Draft(total, [*fitted.constants, terms[0]])
            return
        yield Draft(Function.of(formula), fitted.constants)
        if self.skipped:
            patched = Function.of(
                lambda n: call("if", call("eq", n, 0), lambda: terms[0], lambda: formula(n))
            )
            yield Draft(patched, [*fitted.constants, terms[0]])


def views(start: int) -> list[View]:
    return [View(d, shift, start) for d in (False, True) for shift in range(start + 1)]
