"""A typed language's rules as a table: the tokens that may follow each state, likeliest first.

A state is a context and the types on its stack. A token's probability is its share of the weight of
the tokens from which a program can still be completed.
"""

from collections.abc import Sequence
from functools import cache
from itertools import product

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from oops_search.machine.instruction import Instruction, Token
from oops_search.machine.language import CLOSE, END
from oops_search.machine.rules import Context, Kinds, Signature, apply

MAX_STACK = 4
MAX_VARIABLES = 5
"""A search writes no program with more values on one block's stack, or more variables in scope."""

FINAL, RETURN = SPECIAL = range(2)
"""The state after `end`, and a stand-in for the state that follows the instruction's last block."""

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]


@frozen(eq=False)
class Edges:
    """`symbol` leads from `source` to `target`. If it opens blocks, `resume` follows them."""

    source: Ints
    symbol: Ints
    target: Ints
    resume: Ints

    def select(self, which: NDArray[np.bool_] | Ints) -> "Edges":
        return Edges(self.source[which], self.symbol[which], self.target[which], self.resume[which])


class Grammar:
    """The rules for some symbols: tokens with their weights, and None for each number.

    The edges are sorted by source, then by `reach`, and those of a state start at `first`.

    With lookahead, `best` is the probability of the likeliest way to finish a state's block, and an
    edge's `reach` is the factor by which it lowers the probability of the best whole program. The
    product of the reaches of a program, times the `best` of its first state, is its probability.
    """

    def __init__(
        self,
        signature: Signature,
        symbols: tuple[tuple[Token | None, float], ...],
        penalty: float,
        lookahead: bool,
    ) -> None:
        self._states = states = _States(signature, [token for token, _ in symbols])
        edges = states.edges()
        live = _best(edges, np.ones(len(edges.symbol)), states.count) > 0
        edges = edges.select(live[edges.target] & live[edges.resume])
        weight = np.array([weight for _, weight in symbols])[edges.symbol]
        chance = penalty * weight / np.bincount(edges.source, weight)[edges.source]
        self.best = _best(edges, chance, states.count) if lookahead else live.astype(float)
        reach = chance * self.best[edges.target] * self.best[edges.resume] / self.best[edges.source]
        order = np.lexsort((-reach, edges.source))
        self.edges, self.reach = edges.select(order), reach[order]
        self.first = np.searchsorted(self.edges.source, np.arange(states.count + 1))

    def start(self, stack: Kinds) -> int:
        """The state at the top of a program."""
        return self._states.number(self._states.contexts[0], stack)


def _best(edges: Edges, chance: Floats, count: int) -> Floats:
    best = np.zeros(count)
    best[list(SPECIAL)] = 1
    sources, starts = np.unique(edges.source, return_index=True)
    while len(sources):
        better = np.maximum.reduceat(chance * best[edges.target] * best[edges.resume], starts)
        if np.array_equal(better, best[sources]):
            break
        best[sources] = better
    return best


class _States:
    def __init__(self, signature: Signature, tokens: Sequence[Token | None]) -> None:
        self.signature = signature
        self.tokens = tokens
        instructions = [token for token in tokens if isinstance(token, Instruction)]
        taken = dict.fromkeys(kind for instruction in instructions for kind in instruction.takes)
        goals = [signature.gives, *(b.gives for each in instructions for b in each.blocks)]
        # A value that nothing takes can only be a result.
        stacks = [stack for n in range(MAX_STACK + 1) for stack in product(taken, repeat=n)]
        stacks = list(
            dict.fromkeys(stacks + [goal[:n] for goal in goals for n in range(len(goal) + 1)])
        )
        self.stacks = {stack: i for i, stack in enumerate(stacks)}
        self.contexts = [Context(signature.takes)]
        self._offsets = {self.contexts[0]: len(SPECIAL)}
        self._after = cache(self._tabulate)

    @property
    def count(self) -> int:
        return len(SPECIAL) + len(self.contexts) * len(self.stacks)

    def number(self, context: Context, stack: Kinds = ()) -> int:
        if context not in self._offsets:
            self._offsets[context] = self.count
            self.contexts.append(context)
        return self._offsets[context] + self.stacks[stack]

    def edges(self) -> Edges:
        # Contexts are discovered while this runs.
        tables = [self._edges_in(context) for context in self.contexts]
        return Edges(*map(np.concatenate, zip(*tables, strict=True)))

    def _tabulate(self, effect: Signature | None) -> Ints:
        """For each stack, the one that an effect leaves, or -1."""
        afters = (apply(effect, stack) if effect else None for stack in self.stacks)
        return np.array([-1 if after is None else self.stacks.get(after, -1) for after in afters])

    def _edges_in(self, context: Context) -> tuple[Ints, Ints, Ints, Ints]:
        offset = self.number(context)
        after = np.array([self._after(context.effect(token)) for token in self.tokens])
        target = np.where(after < 0, -1, after + offset)
        resume = np.full_like(target, FINAL)
        goal = self.stacks.get(context.blocks[0].gives if context.blocks else self.signature.gives)
        for row, token in enumerate(self.tokens):
            if token is (CLOSE if context.blocks else END) and goal is not None:
                following = context.following()
                last = RETURN if context.blocks else FINAL
                target[row, goal] = self.number(following) if following else last
            elif isinstance(token, Instruction) and token.blocks:
                inside = context.inside(token)
                fits = all(len(inside.outside + b.takes) <= MAX_VARIABLES for b in token.blocks)
                resume[row] = target[row]
                target[row, after[row] >= 0] = self.number(inside) if fits else -1
        stack, row_of = np.nonzero(target.T >= 0)
        return stack + offset, row_of, target[row_of, stack], resume[row_of, stack]
