"""Ways to explain a sequence: a closed form, a recurrence, or a test for its members."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

from attrs import evolve

from oops_search import (
    Draft,
    Example,
    Examples,
    Family,
    Framing,
    Function,
    Targets,
    call,
    plus,
    reduced,
)
from oops_sequences.views import views

MAX_ROW = 40
MAX_HISTORY = 24
MAX_MEMBERS = 200
"""A test for members is tried on so many consecutive numbers."""
Terms = Sequence[int | None]


def frame(examples: Examples) -> Iterator[Framing | Family]:
    """Each framing counts the terms from 0, whatever the sequence's own offset."""
    if (terms := examples.terms) is None:
        return
    known = [term for term in terms[: (*terms, None).index(None)] if term is not None]
    framings = [*_closed_forms(terms, known, examples.offset), *_recurrences(terms, known)]
    for framing in (*framings, *_history(known), *_members(known)):
        yield evolve(framing, wrap=partial(_from_offset, framing.wrap, examples.offset))


def _from_offset(
    wrap: Callable[[Any], Iterable[Draft]], offset: int, found: Any
) -> Iterator[Draft]:
    def moved(counted: Function) -> Function:
        return Function.of(lambda n: counted(plus(n, -offset)))

    return (evolve(draft, function=moved(draft.function)) for draft in wrap(found))


def _closed_forms(terms: Terms, known: Sequence[int], offset: int) -> Iterator[Framing | Family]:
    start = min(len(known) // 4, 3)
    rows = {view: reduced(view.row(known[:MAX_ROW])) for view in views(start) if view.row(known)}
    if usable := [view for view, row in rows.items() if len(row) >= 5]:
        yield Family(
            "closed form",
            3,
            [(n,) for n in range(start, start + MAX_ROW)][: max(map(len, rows.values()))],
            Targets.of([rows[view] for view in usable]),
            lambda match: usable[match.hit.row].drafts(known[:MAX_ROW], match),
        )
    # The direct search has the sequence's own offset, but that is often only a guess.
    shift = 0 if offset else 1
    pairs = [Example((i + shift,), term) for i, term in enumerate(terms) if term is not None]
    yield Framing(
        f"counted from {shift}",
        1,
        pairs,
        lambda g: [Draft(Function.of(lambda n: g(plus(n, shift))))],
        scaled=0 if usable else 0.25,
    )


def _recurrences(terms: Terms, known: Sequence[int]) -> Iterator[Framing]:
    """The search is given the earlier terms, so it need not find the first ones or run the loop."""
    for order in range(min(3, len(known)), 0, -1):
        windows = ((i, terms[i - order : i + 1][::-1]) for i in range(order, len(terms)))
        complete = ((i, [term for term in window if term is not None]) for i, window in windows)
        pairs = [Example((i, *w[1:]), w[0]) for i, w in complete if len(w) > order]
        if len(pairs) > order:
            break
    else:
        return

    def loop(step: Function, k: int) -> Draft:
        """The loop keeps k terms, oldest first, and counts from 1 to make term k."""
        body = Function.of(lambda *v: step(plus(v[-1], k - 1), *v[-2::-1]), k + 1)
        name = ("loop", "loop2", "loop3")[k - 1]
        return Draft(Function.of(lambda n: call(name, *known[:k], n, body)), known[:k])

    def wrap(step: Function) -> Iterator[Draft]:
        # A longer loop than the step needs lets the first terms be exceptions.
        needed = max([1, *filter(step.uses, range(order + 1))])
        return (loop(step, k) for k in range(needed, order + 1))

    yield Framing("recurrence", 4, pairs, wrap, {"x": 16, "y": 24, "z": 16, "w": 4}, scaled=0.5)


def _history(known: Sequence[int]) -> Iterator[Framing]:
    if len(known) >= 8:
        pairs = [
            Example((tuple(known[:i]), i), term) for i, term in enumerate(known[:MAX_HISTORY]) if i
        ]
        yield Framing(
            "history",
            1,
            pairs,
            lambda g: [
                Draft(
                    Function.of(lambda n: call("table", known[0], n, g)),
                    known[:1],
                )
            ],
            {"x": 48},
            scaled=0,
        )


def _members(known: Sequence[int]) -> Iterator[Framing]:
    if len(known) < 5 or any(a >= b for a, b in pairwise(known)) or known[-1] > 10**6:
        return
    first, members = known[0], set(known)
    numbers = range(first, min(known[-1] + 1, first + MAX_MEMBERS))

    def wrap(test: Function) -> Iterator[Draft]:
        yield Draft(Function.of(lambda n: call("nth", first, n, test)), [first])
        # The first term is often a member only by convention.
        rest = Function.of(lambda n: call("nth", known[1], plus(n, -1), test))
        yield Draft(
            Function.of(lambda n: call("if", call("eq", n, 0), lambda: first, lambda: rest(n))),
            known[:2],
        )

    if not members >= set(numbers):
        yield Framing("members", 1, [Example((k,), k in members) for k in numbers[1:]], wrap)
