"""Growth in a typed language: only well-typed tokens come next, and a block waits for its `;`."""

from functools import lru_cache

import numpy as np

from oops_search.kernel.layout import SNAPSHOTS
from oops_search.kernel.memory import Memory
from oops_search.machine.rules import Signature
from oops_search.machine.state import Cells, Reals, State, path, rarely, shared, table
from oops_search.search.alphabet import Alphabet
from oops_search.search.edges import FINAL, RETURN
from oops_search.search.explorer import Growth
from oops_search.search.grammar import Grammar
from oops_search.search.loader import Loader
from oops_search.search.settings import Shortcuts

FIRST = 3
"""The position of the first new token. Before it come a value that is prolonged, and margins."""
POSITIONS = FIRST + SNAPSHOTS
EDGE_BITS = 32
RANK_BITS = 20
"""The members of a symbol cost a little more by their rank, which puts any two in order."""


class Formulas(State):
    """For each position, the formula that ends there, as far as `Alphabet.redundant` needs it.

    A position is written before it is read and never by a later token, so this needs no undo.
    """

    arities: Cells = table()
    costs: Cells = table()
    redundant: Cells = table()
    known: int = shared()
    words: int = shared()

    heads: Cells = shared(POSITIONS)
    starts: Cells = shared(POSITIONS)
    spent: Cells = shared(POSITIONS)
    """The cost of all the tokens so far."""

    def note(self, position: int, symbol: int, member: int) -> None:
        start = position
        for _ in range(self.arities[symbol]):
            start = self.starts[start - 1]
        self.starts[position], self.heads[position] = start, min(symbol, self.known)
        self.spent[position] = self.spent[position - 1] + (self.costs[symbol] << RANK_BITS) + member

    def close(self, position: int, opener: int) -> None:
        self.starts[position], self.heads[position] = self.starts[opener], self.heads[opener]

    def row(self, top: int) -> int:
        """Where the mask of the symbols that are redundant after this position starts."""
        below = self.starts[top] - 1
        excess = self.spent[top] - 2 * self.spent[below] + self.spent[self.starts[below] - 1]
        greater = 2 * excess + (self.heads[top] > self.heads[below]) > 0
        return ((self.heads[below] * (self.known + 1) + self.heads[top]) * 2 + greater) * self.words


class Typed(Growth):
    """Walks a `Grammar`. A child is one of its edges, and which member of the edge's symbol."""

    formulas: Formulas
    first: Cells = table()
    symbols: Cells = table()
    targets: Cells = table()
    resumes: Cells = table()
    reaches: Reals = table()
    tokens: Cells = table()
    members: Cells = table()
    shares: Reals = table()
    """See `Library.shares`."""
    shelved: int = shared()
    """The symbols from this one on may have several members."""

    origin: int = shared()
    """A position's address, less the position."""
    position: int = path()
    state: int = path()
    opener: int = path()
    """The position of the token whose block is being written, or 0."""
    outer: Cells = shared(POSITIONS)
    after: Cells = shared(POSITIONS)
    """At an opener's position: the opener around it, and the state that follows its blocks."""

    def branch(self, p: float, top: int) -> int:
        need = self.budget.need(p)
        first, stop = self.first[self.state], self.first[self.state + 1]
        row, edge, start = self.formulas.row(self.position), first, top
        while edge < stop and self.reaches[edge] >= need:
            symbol = self.symbols[edge]
            self.choices[top], self.chances[top] = edge, p * self.reaches[edge]
            top += 1 - (self.formulas.redundant[row + (symbol >> 6)] >> (symbol & 63) & 1)
            if rarely(symbol >= self.shelved):
                more = self.later_members(edge, p, need, top)
                top, start = top + more, start + more
            edge += 1
        self.counters.cut_equal += edge - first - (top - start)
        self.counters.cut_lookahead += stop - edge
        return top

    def later_members(self, edge: int, p: float, need: float, top: int) -> int:
        """List those after the first that the budget allows, and count them."""
        symbol = self.symbols[edge]
        for member in range(1, self.members[symbol]):
            reach = self.reaches[edge] * self.shares[self.tokens[symbol] + member]
            if reach < need:
                return member - 1
            self.choices[top], self.chances[top] = edge | member << EDGE_BITS, p * reach
            top += 1
        return self.members[symbol] - 1

    def append(self, choice: int) -> None:
        edge, member = choice & ((1 << EDGE_BITS) - 1), choice >> EDGE_BITS
        symbol, position = self.symbols[edge], self.position + 1
        self.position, self.state = position, self.targets[edge]
        self.code.tokens[self.last()] = self.tokens[symbol] + member
        self.formulas.note(position, symbol, member)
        if self.resumes[edge] != FINAL:
            self.outer[position], self.after[position] = self.opener, self.resumes[edge]
            self.opener = position
        elif self.state == RETURN:
            self.formulas.close(position, self.opener)
            self.state, self.opener = self.after[self.opener], self.outer[self.opener]
        if not self.opener:
            self.code.frontier = self.last()

    def last(self) -> int:
        return self.origin + self.position


def configure(memory: Memory, loader: Loader, signature: Signature, shortcuts: Shortcuts) -> float:
    """Prepare to grow the loader's code, and return the probability to start from."""
    alphabet = Alphabet(loader)
    rules = (signature, alphabet.symbols, loader.prior.length_penalty, shortcuts.lookahead)
    if loader.guide and loader.guide.bias:
        grammar = _biased_grammar(*rules, loader.guide.bias, loader.domain)
    else:
        grammar = _grammar(*rules)
    loader.library.configure(memory)
    growth, edges = memory[Typed], grammar.edges
    growth.first, growth.reaches, growth.tokens = grammar.first, grammar.reach, alphabet.numbers
    growth.symbols, growth.targets, growth.resumes = edges.symbol, edges.target, edges.resume
    growth.members, growth.shares = alphabet.members, loader.library.shares
    growth.shelved = next(
        (i for i, n in enumerate(alphabet.members) if n > 1), len(alphabet.members)
    )
    growth.position, growth.origin = FIRST - 1, loader.store.free - FIRST
    growth.state = grammar.start(signature.gives if loader.start < loader.store.free else ())

    formulas = memory[Formulas]
    formulas.redundant = alphabet.redundant(shortcuts.equal)
    formulas.known, formulas.words = alphabet.known, alphabet.words
    formulas.costs = alphabet.costs
    # Only a program of pure instructions is a formula.
    formulas.arities = np.multiply(alphabet.arities, alphabet.pure)
    # A prolonged value is greater than any other, so no rule asks for it to move.
    formulas.heads, formulas.starts = [alphabet.known] * FIRST, [1, 1, 2]
    formulas.spent = [0, 0, 1 << 50]
    return float(grammar.best[growth.state])


_grammar = lru_cache(maxsize=16)(Grammar)
_biased_grammar = lru_cache(maxsize=2)(Grammar)
"""These can be large, and are outdated by the next thing learned."""
