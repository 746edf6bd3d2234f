"""Token probabilities that depend on the context, estimated from the choices in solutions.

In a context, a token's rate is how often it was taken, out of the times that it could have been.
Each rate is drawn toward that of a wider context, and the widest toward the prior. So a token that
was never on offer, such as a new domain's, keeps its prior probability.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oops_search.machine.language import CLOSE
from oops_search.machine.rules import Context, Kinds

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
History = tuple[str, ...]
Key = tuple[str | None, str | None, History]

ORDER = 3
"""So many previous tokens count."""
NUMBER = "#"
"""Stands for any number that the examples suggested."""
DOUBT = 5.0
"""A wider context counts as so many choices, for each token that the narrower one has seen."""
FLOOR = 1 / 16
"""The least part of its prior that a token keeps, after few choices. It falls as they grow."""
CHOICES_PER_CONTEXT = 25_000
"""Out of so many choices, a context must have one to be worth its row in the tables."""


class Choice(NamedTuple):
    """In some domain, a solution had `token` out of the `menu`, after the `history`."""

    domain: str
    situation: str
    history: str
    menu: str
    token: str


Choices = Mapping[Choice, float]
"""How often each was made."""


def merged(parts: Iterable[Choices]) -> Choices:
    total = defaultdict[Choice, float](float)
    for choice, count in (pair for part in parts for pair in part.items()):
        total[choice] += count
    return total


def situation(context: Context, stack: Kinds) -> str:
    """The types on the stack, and those that it must come to hold."""
    goal = (kind.name for kind in context.goal)
    return " ".join([*(kind.name for kind in stack), ";" if context.nested else "end", *goal])


def remember(history: History, name: str) -> History:
    """A grammar's table cannot see back into a block that has closed."""
    return (name,) if name == CLOSE.name else (*history, name)[-ORDER:]


def _contexts(domain: str, situation: str, history: History) -> list[Key | None]:
    """From the widest to the narrowest."""
    last = [history[-n:] if len(history) >= n else None for n in range(1, ORDER + 1)]
    return [
        (None, None, ()),
        (None, situation, ()),
        (domain, situation, ()),
        (None, None, last[0]) if last[0] else None,
        *((None, situation, tokens) if tokens else None for tokens in last),
        (domain, situation, last[0]) if last[0] else None,
    ]


class ContextBias:
    """The rates of the symbols that have these `names`. `emphasis` is what the user adds to them.

    A grammar takes longer to apply a `thorough` one, and follows it further into programs.
    """

    def __init__(
        self,
        choices: Choices,
        names: Sequence[str],
        emphasis: Mapping[str, float] = {},
        thorough: bool = False,
    ) -> None:
        self.columns = {name: i for i, name in enumerate(dict.fromkeys([*names, NUMBER]))}
        self.total = sum(choices.values())
        self.thorough = thorough
        self.rows: dict[Key | None, int] = {None: 0}
        self._count(choices)
        for name, factor in emphasis.items():
            if name in self.columns:
                self.taken[:, self.columns[name]] *= factor
        self._link({key[2] for key in self.rows if key})
        self._chain = cache(self._rows_of)

    def columns_of(self, names: Iterable[str]) -> Ints:
        return np.array([self.columns.get(name, self.columns[NUMBER]) for name in names])

    def rates(
        self, domain: str, situations: Sequence[str], histories: Sequence[int]
    ) -> tuple[Floats, Floats]:
        """For each pair and symbol, a and b such that its rate is a * prior + b."""
        chains = np.array(
            [self._chain(domain, *p) for p in zip(situations, histories, strict=True)]
        )
        a = np.ones((len(chains), len(self.columns)), np.float32)
        b = np.zeros_like(a)
        for rows in chains.T:
            kept = self.kept[rows]
            a *= kept
            b *= kept
            b += self.taken[rows]
        floor = FLOOR / (1 + self.total / 1000) ** 0.5
        return floor + (1 - floor) * a, (1 - floor) * b

    def _rows_of(self, domain: str, situation: str, history: int) -> list[int]:
        """Two contexts that have seen the very same choices are evidence only once."""
        rows = [self.rows.get(k, 0) for k in _contexts(domain, situation, self.histories[history])]
        seen = [self._evidence[row] for row in rows]
        return [row if seen.index(seen[i]) == i else 0 for i, row in enumerate(rows)]

    def _count(self, choices: Choices) -> None:
        """Tabulate each context as a step from the wider one: rate = kept * rate + taken."""
        keys: dict[Key | None, int] = {None: 0}
        menus: dict[str, int] = {}

        @cache
        def number(domain: str, situation: str, history: str) -> list[int]:
            contexts = _contexts(domain, situation, tuple(history.split()))
            return [keys.setdefault(key, len(keys)) for key in contexts]

        rows = np.array([number(*choice[:3]) for choice in choices]).T
        menu = np.array([menus.setdefault(choice.menu, len(menus)) for choice in choices])
        token = np.array([self.columns.get(choice.token, -1) for choice in choices])
        # A choice of what this search lacks says nothing about the rest.
        counts = np.array(list(choices.values())) * (token >= 0)
        weights = np.broadcast_to(counts, rows.shape).ravel()
        ample = np.bincount(rows.ravel(), weights) > self.total // CHOICES_PER_CONTEXT
        ample[0] = False
        renumbered = np.cumsum(ample) * ample
        self.rows |= {key: row for key, row in zip(keys, renumbered.tolist(), strict=True) if row}
        rows = renumbered[rows]

        def tally(columns: Ints, width: int) -> NDArray[np.float32]:
            cells = np.bincount((rows * width + columns).ravel(), weights, len(self.rows) * width)
            cells[:width] = 0
            return cells.reshape(-1, width).astype(np.float32)

        marks = np.broadcast_to(np.sqrt(np.arange(len(counts)) + 2) * counts, rows.shape).ravel()
        self._evidence = [0, *np.bincount(rows.ravel(), marks)[1:].tolist()]
        listed = [set(text.split()) for text in menus]
        offers = np.array([[name in each for name in self.columns] for each in listed], np.float32)
        taken, offered = tally(token.clip(0), len(self.columns)), tally(menu, len(menus)) @ offers
        doubt = DOUBT * np.maximum((taken > 0).sum(axis=1, keepdims=True, dtype=np.float32), 1)
        self.kept, self.taken = doubt / (offered + doubt), taken / (offered + doubt)

    def _link(self, seen: set[History]) -> None:
        """`following` has, for a history and a symbol, the longest history that they end with."""
        pieces = {h[i:j] for h in seen for i in range(len(h)) for j in range(i + 1, len(h) + 1)}
        known = (h for h in pieces if all(name in self.columns for name in h))
        self.histories: list[History] = sorted({(), *known}, key=lambda h: (len(h), h))
        numbers = {history: i for i, history in enumerate(self.histories)}
        self.following = np.zeros((len(numbers), len(self.columns)), np.int64)
        for history in self.histories[1:]:
            self.following[numbers[history[:-1]], self.columns[history[-1]]] = numbers[history]
        for i, history in enumerate(self.histories[1:], 1):
            row, shorter = self.following[i], self.following[numbers[history[1:]]]
            np.copyto(row, shorter, where=row == 0)
