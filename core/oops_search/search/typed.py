"""Growth in a typed language: only well-typed tokens come next, and a block waits for its `;`."""

from functools import lru_cache

from oops_search.kernel.layout import SNAPSHOTS
from oops_search.kernel.memory import Memory
from oops_search.machine.rules import Signature
from oops_search.machine.state import Cells, Reals, path, shared, table
from oops_search.search.explorer import Growth
from oops_search.search.grammar import FINAL, RETURN, Grammar
from oops_search.search.loader import Loader
from oops_search.search.settings import Shortcuts


class Typed(Growth):
    """Walks a `Grammar`. A child is one of its edges."""

    first: Cells = table()
    tokens: Cells = table()
    targets: Cells = table()
    resumes: Cells = table()
    reaches: Reals = table()

    origin: int = shared()
    """The address before the first new token."""
    length: int = path()
    state: int = path()
    opener: int = path()
    """The position of the token whose block is being written, or 0."""
    # Indexed by an opener's position. Nothing on the path can overwrite these, so they need no
    # undo.
    outer: Cells = shared(SNAPSHOTS)
    after: Cells = shared(SNAPSHOTS)

    def branch(self, p: float, top: int) -> int:
        need = self.budget.floor() / p
        edge, stop = self.first[self.state], self.first[self.state + 1]
        while edge < stop and self.reaches[edge] >= need:
            self.choices[top], self.chances[top] = edge, p * self.reaches[edge]
            top += 1
            edge += 1
        self.counters.cut_lookahead += stop - edge
        return top

    def append(self, choice: int) -> None:
        self.length += 1
        self.code.tokens[self.last()] = self.tokens[choice]
        self.state = self.targets[choice]
        if self.resumes[choice] != FINAL:
            self.outer[self.length], self.after[self.length] = self.opener, self.resumes[choice]
            self.opener = self.length
        elif self.state == RETURN:
            self.state, self.opener = self.after[self.opener], self.outer[self.opener]
        if not self.opener:
            self.code.frontier = self.last()

    def last(self) -> int:
        return self.origin + self.length


def configure(memory: Memory, loader: Loader, signature: Signature, shortcuts: Shortcuts) -> float:
    """Prepare to grow the loader's code, and return the probability to start from."""
    weights, penalty = tuple(loader.weights.items()), loader.prior.length_penalty
    grammar = _grammar(loader.engine.language, signature, weights, penalty, shortcuts.lookahead)
    growth, edges = memory[Typed], grammar.edges
    growth.first, growth.reaches = grammar.first, grammar.reach
    growth.tokens, growth.targets, growth.resumes = edges.token, edges.target, edges.resume
    growth.origin = loader.store.free - 1
    growth.state = grammar.start(signature.gives if loader.start < loader.store.free else ())
    return float(grammar.best[growth.state])


_grammar = lru_cache(maxsize=16)(Grammar)
