"""A typed language's rules as a table: the tokens that may follow each state, likeliest first.

A state is a context and the types on its stack. A token's probability is its share of the weight of
the tokens from which a program can still be completed.
"""

from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from itertools import product

import numpy as np
from attrs import frozen

from oops_search.machine.instruction import Operation, Token
from oops_search.machine.language import CLOSE, END, Variable
from oops_search.machine.rules import Context, Kinds, Signature, apply
from oops_search.machine.values import INT
from oops_search.search.bias import ContextBias, Floats, Ints, situation
from oops_search.search.edges import FINAL, RETURN, SPECIAL, Edges, Refiner

MAX_STACK = 4
MAX_VARIABLES = 4
"""A search writes no program with more values on one block's stack, or more variables in scope.

On a full stack, all but one must be integers, or of the first type if there are none. The table
would grow threefold with each step of these limits, and a program that needs more is too long to be
found.
"""

_NONE = -(1 << 40)


@frozen(cache_hash=True)
class Symbol:
    """A token, a shelf of the library, or a number, for which `token` is None."""

    name: str
    token: Token | None
    weight: float
    lead: float = 1
    """The share of its probability that its likeliest member has."""


class Grammar:
    """The rules for some symbols, with their probabilities under the weights or under a bias.

    The edges are sorted by source, then by `reach`, and those of a state start at `first`.

    With lookahead, `best` is the probability of the likeliest way to finish a state's block, and an
    edge's `reach` is the factor by which it lowers the probability of the best whole program. The
    product of the reaches of a program, times the `best` of its first state, is its probability.
    """

    def __init__(
        self,
        signature: Signature,
        symbols: tuple[Symbol, ...],
        penalty: float,
        lookahead: bool,
        bias: ContextBias | None = None,
        domain: str = "",
    ) -> None:
        shapes = [_shape(symbol.token) for symbol in symbols]
        self._states = _states(signature, tuple(dict.fromkeys(shapes)))
        edges = self._states.edges(shapes)
        count, weights = self._states.count, np.array([symbol.weight for symbol in symbols])
        chance = edges.normalised(weights[edges.symbol])
        if bias and len(chance):
            names, situations = [symbol.name for symbol in symbols], self._states.situations
            edges, chance, count = Refiner(edges, chance, names, situations, bias, domain).refine()
        chance *= penalty * np.array([symbol.lead for symbol in symbols])[edges.symbol]
        self.best = _best(edges, chance if lookahead else np.ones(len(chance)), count)
        reach = chance * self.best[edges.target] * self.best[edges.resume] / self.best[edges.source]
        order = np.argsort(2 * edges.source - reach, kind="stable")
        self.edges, self.reach = edges.select(order), reach[order]
        self.first = np.searchsorted(self.edges.source, np.arange(count + 1))

    def start(self, stack: Kinds) -> int:
        """The state at the top of a program."""
        return self._states.number(self._states.contexts[0], stack)


_blank = lru_cache(maxsize=1024)(Operation)


def _shape(token: Token | None) -> Token | None:
    """One token stands for all of its type, so that the same rules serve for any words."""
    if not isinstance(token, Operation):
        return token
    return _blank("", "", token.takes, token.blocks, token.gives)


def _best(edges: Edges, chance: Floats, count: int) -> Floats:
    best = np.zeros(count)
    best[list(SPECIAL)] = 1
    starts = np.flatnonzero(np.diff(edges.source, prepend=-1))
    sources = edges.source[starts]
    while len(sources):
        better = np.maximum.reduceat(chance * best[edges.target] * best[edges.resume], starts)
        if np.array_equal(better, best[sources]):
            break
        best[sources] = better
    return best


class _States:
    def __init__(self, signature: Signature, tokens: Sequence[Token | None]) -> None:
        self.tokens = tokens
        self.stacks = {stack: i for i, stack in enumerate(_stacks(signature, tokens))}
        top = Context(signature.takes, signature.gives)
        self.contexts = [top]
        self._offsets = {top: len(SPECIAL)}
        self._after = cache(self._tabulate)
        self._usual = np.array([self._after(top.effect(token)) for token in tokens]).T
        self._special = [
            (column, token)
            for column, token in enumerate(tokens)
            if token in (CLOSE, END)
            or (isinstance(token, Variable) and token.local)
            or (isinstance(token, Operation) and token.blocks)
        ]

    @property
    def count(self) -> int:
        return len(SPECIAL) + len(self.contexts) * len(self.stacks)

    def number(self, context: Context, stack: Kinds = ()) -> int:
        if context not in self._offsets:
            self._offsets[context] = self.count
            self.contexts.append(context)
        return self._offsets[context] + self.stacks[stack]

    @cached_property
    def situations(self) -> tuple[list[str], Ints]:
        """The distinct ones, and the number of each state's."""
        named = cache(
            lambda nested, goal: [situation(Context((), goal, nested), s) for s in self.stacks]
        )
        each = [""] * len(SPECIAL) + [
            name for c in self.contexts for name in named(c.nested, c.goal)
        ]
        numbers = {name: i for i, name in enumerate(dict.fromkeys(each))}
        return list(numbers), np.array([numbers[name] for name in each])

    def edges(self, symbols: Sequence[Token | None]) -> Edges:
        """Those from which a program can still be completed. Each symbol is one of the tokens."""
        return _edges(self._live[:, :, [self.tokens.index(symbol) for symbol in symbols]])

    @cached_property
    def _live(self) -> Ints:
        # Contexts are discovered while this runs.
        target, resume = tables = np.hstack([self._tables(context) for context in self.contexts])
        edges = _edges(tables)
        live = _best(edges, np.ones(len(edges.symbol)), self.count) > 0
        target[~(live[target.clip(0)] & live[resume.clip(0)])] = _NONE
        return tables

    def _tabulate(self, effect: Signature | None) -> Ints:
        """For each stack, the one that an effect leaves, or a very negative number."""
        afters = (apply(effect, stack) if effect else None for stack in self.stacks)
        return np.array(
            [_NONE if after is None else self.stacks.get(after, _NONE) for after in afters]
        )

    def _tables(self, context: Context) -> Ints:
        """The target and the resume of each symbol on each stack."""
        offset = self.number(context)
        target, resume = tables = np.stack([self._usual + offset, np.full_like(self._usual, FINAL)])
        for column, token in self._special:
            if isinstance(token, Variable):
                target[:, column] = self._after(context.effect(token)) + offset
            elif isinstance(token, Operation):
                room = MAX_VARIABLES - len(context.variables)
                fits = all(len(block.takes) <= room for block in token.blocks)
                resume[:, column] = target[:, column]
                inside = self.number(context.inside(token)) if fits else _NONE
                target[resume[:, column] >= 0, column] = inside
            elif (token is CLOSE) == context.nested:
                last = RETURN if context.nested else FINAL
                following = self.number(context.following) if context.following else last
                target[self.stacks[context.goal], column] = following
        return tables


_states = lru_cache(maxsize=16)(_States)


def _edges(tables: Ints) -> Edges:
    target, resume = tables
    source, symbol = np.nonzero(exists := target >= 0)
    return Edges(source + len(SPECIAL), symbol, target[exists], resume[exists])


def _stacks(signature: Signature, tokens: Sequence[Token | None]) -> list[Kinds]:
    instructions = [token for token in tokens if isinstance(token, Operation)]
    taken = dict.fromkeys(kind for instruction in instructions for kind in instruction.takes)
    stacks = [stack for n in range(MAX_STACK + 1) for stack in product(taken, repeat=n)]
    usual = INT if INT in taken else next(iter(taken), INT)
    stacks = [
        stack for stack in stacks if len(stack) < MAX_STACK or stack.count(usual) >= MAX_STACK - 1
    ]
    # A value that nothing takes can still be a result.
    goals = [signature.gives, *(block.gives for each in instructions for block in each.blocks)]
    return list(dict.fromkeys(stacks + [goal[:n] for goal in goals for n in range(len(goal) + 1)]))
