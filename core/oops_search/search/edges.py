"""The edges of a grammar, and how its states are split so that a bias can see previous tokens."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from oops_search.machine.language import CLOSE
from oops_search.search.bias import NUMBER, ContextBias, Floats, Ints

FINAL, RETURN = SPECIAL = range(2)
"""The state after `end`, and a stand-in for the state that follows the operation's last block."""
DEPTH = 12
EDGES, EDGES_PER_CHOICE = 40_000, 10
"""A bias gets about so many more edges, and a thorough one more again for each of its choices."""


@frozen(eq=False)
class Edges:
    """`symbol` leads from `source` to `target`. If it opens blocks, `resume` follows them."""

    source: Ints
    symbol: Ints
    target: Ints
    resume: Ints

    def select(self, which: NDArray[np.bool_] | Ints) -> "Edges":
        return Edges(self.source[which], self.symbol[which], self.target[which], self.resume[which])

    def normalised(self, weights: Floats) -> Floats:
        """Each edge's share of the weight that leaves its source."""
        shares: Floats = weights / np.bincount(self.source, weights)[self.source]
        return shares


class Refiner:
    """Gives the most travelled states a copy for each history that they are reached with.

    The key of a copy is `state + count * history`. History 0 is none: the state as it was.
    """

    def __init__(
        self,
        edges: Edges,
        prior: Floats,
        names: Sequence[str],
        situations: tuple[list[str], Ints],
        bias: ContextBias,
        domain: str,
    ) -> None:
        self.edges = edges
        self.prior = prior
        self.bias = bias
        self.domain = domain
        self.situations, self.situation = situations
        self.count = len(self.situation)
        self.first = np.searchsorted(edges.source, np.arange(self.count + 1))
        self.columns = bias.columns_of(names)
        suggested = self.columns == bias.columns[NUMBER]
        self.parts = np.where(suggested, 1 / max(suggested.sum(), 1), 1)
        self.closed = bias.following[0, bias.columns[CLOSE.name]]

    def refine(self) -> tuple[Edges, Floats, int]:
        """The new edges, their probabilities, and the count of states."""
        keys = np.union1d(np.arange(self.count), self._travelled())
        edges, chance = self._leaving(keys)

        def numbered(wanted: Ints) -> Ints:
            at = keys.searchsorted(wanted).clip(max=len(keys) - 1)
            return np.where(keys[at] == wanted, at, wanted % self.count)

        target, resume = numbered(edges.target), numbered(edges.resume)
        return Edges(edges.source, edges.symbol, target, resume), chance, len(keys)

    def _travelled(self) -> Ints:
        """Follow the probability from the start, keeping the keys that get most at each depth."""
        budget = EDGES + self.bias.thorough * EDGES_PER_CHOICE * self.bias.total
        width = int(2 * budget * self.count / len(self.prior) / DEPTH)
        keys, kept = np.array([len(SPECIAL)]), []
        mass: NDArray[Any] = np.ones(1)
        for _ in range(DEPTH):
            edges, chance = self._leaving(keys)
            reached = np.concatenate([edges.target, edges.resume])
            real = reached >= len(SPECIAL)
            keys, inverse = np.unique(reached[real], return_inverse=True)
            mass = np.bincount(inverse, np.tile(mass[edges.source] * chance, 2)[real])
            most = np.argsort(-mass, kind="stable")[:width]
            keys, mass = keys[most], mass[most]
            kept.append(keys)
            if not len(keys):
                break
        return np.concatenate(kept)

    def _leaving(self, keys: Ints) -> tuple[Edges, Floats]:
        """The edges of some keys. They lead from a position among those to another key."""
        histories, states = np.divmod(keys, self.count)
        sizes = self.first[states + 1] - self.first[states]
        source = np.repeat(np.arange(len(keys)), sizes)
        which = np.arange(len(source)) + (self.first[states] - sizes.cumsum() + sizes)[source]
        old, span = self.edges.select(which), len(self.situations)
        pairs, pair = np.unique(histories * span + self.situation[states], return_inverse=True)
        a, b = self.bias.rates(
            self.domain,
            [self.situations[n] for n in (pairs % span).tolist()],
            (pairs // span).tolist(),
        )
        column = self.columns[old.symbol]
        cell = pair[source] * a.shape[1] + column
        rates = a.take(cell) * self.prior[which] + b.take(cell) * self.parts[old.symbol]
        history = self.bias.following[histories[source], column]
        edges = Edges(
            source,
            old.symbol,
            old.target + self.count * history * (old.target >= len(SPECIAL)),
            old.resume + self.count * self.closed * (old.resume != FINAL),
        )
        return edges, edges.normalised(rates)
