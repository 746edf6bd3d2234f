"""The verifier of proofs: it holds each theorem against all the open goals at once.

A theorem proves a goal that is an instance of it. It also *reduces* the goal if that is an instance
of its consequent, after one or two antecedents whose instances are lighter tautologies. A formula's
*weight* is its count of symbols, less the arrows that lead to its last consequent.
"""

from collections.abc import Sequence
from functools import lru_cache
from random import Random

import numpy as np

from oops_search import Cells, Journal, Returned, State, shared, table
from oops_symbolic.logic.checker import Formula
from oops_symbolic.logic.detachment import MAX_THEOREM, MAX_THEOREM_VARIABLES
from oops_symbolic.logic.formulas import IMPLIES, MAX_VARIABLES, NOT, columns_of, size

MAX_PREMISES = 2
UNREDUCED = 1 << 40
JOURNAL_ROOM = 1024
SYMBOL, SIZE, IDENTITY, TRUTH, WEIGHT = NODE = range(5)
CELLS = len(NODE)
PLACES = 63
"""The places of a formula's first six levels, numbered as in a heap, are bits of its outline."""


class Goals(State):
    """The journal gets pairs: a goal, and the count of premises that the theorem leaves."""

    returned: Returned
    journal: Journal
    arrows: Cells = table()
    negations: Cells = table()
    """The outline of each goal: the places that have -> and ~."""
    starts: Cells = table()
    nodes: Cells = table()
    """A `NODE` for each symbol of each goal. Equal subformulas have one identity."""
    bars: Cells = table()
    """A theorem is news if the squares of its premises' weights come to less than this."""

    values: Cells = shared(MAX_THEOREM_VARIABLES)
    stack: Cells = shared(MAX_THEOREM + 1)
    limits: Cells = shared(MAX_PREMISES + 2)
    """Where each antecedent's arrow is."""

    def visit(self, theorem: Sequence[int], premises: int) -> None:
        start, arrows, negations, top = self.limits[premises], 0, 0, 1
        self.stack[0] = 1
        for i in range(start, len(theorem)):
            top -= 1
            place = self.stack[top]
            bit, below = (1 << (place - 1), 2 * place) if place <= PLACES else (0, place)
            if theorem[i] == IMPLIES:
                arrows |= bit
                self.stack[top], self.stack[top + 1] = below + 1, below
                top += 2
            elif theorem[i] == NOT:
                negations |= bit
                self.stack[top] = below
                top += 1
        for goal in range(len(self.bars)):
            unmet = (arrows & ~self.arrows[goal]) | (negations & ~self.negations[goal])
            if not unmet and self.matches(theorem, start, goal):
                cost, most = 0, self.nodes[self.starts[goal] + WEIGHT]
                for i in range(premises):
                    weight = self.weigh(theorem, self.limits[i] + 1, self.limits[i + 1])
                    cost += weight * weight if weight < most else UNREDUCED
                if cost < self.bars[goal]:
                    self.journal.record(goal)
                    self.journal.record(premises)

    def matches(self, theorem: Sequence[int], start: int, goal: int) -> bool:
        node, bound = self.starts[goal], 0
        for i in range(start, len(theorem)):
            symbol = theorem[i]
            if symbol < 0:
                if self.nodes[node + SYMBOL] != symbol:
                    return False
                node += CELLS
                continue
            if not bound >> symbol & 1:
                bound |= 1 << symbol
                self.values[symbol] = node
            elif self.nodes[self.values[symbol] + IDENTITY] != self.nodes[node + IDENTITY]:
                return False
            node += CELLS * self.nodes[node + SIZE]
        return True

    def weigh(self, theorem: Sequence[int], start: int, stop: int) -> int:
        """The weight of an antecedent's instance, or a great one if that is no tautology."""
        top = symbols = 0
        for i in range(stop - 1, start - 1, -1):
            symbols += 1
            if theorem[i] >= 0:
                node = self.values[theorem[i]]
                self.stack[top] = self.nodes[node + TRUTH]
                symbols += self.nodes[node + SIZE] - 1
                top += 1
            elif theorem[i] == NOT:
                self.stack[top - 1] = ~self.stack[top - 1]
            else:
                top -= 1
                self.stack[top - 1] |= ~self.stack[top]
        if self.stack[0] != -1:
            return UNREDUCED
        while theorem[start] == IMPLIES:
            start, symbols = end_of(theorem, start + 1), symbols - 1
        if theorem[start] >= 0:
            node = self.values[theorem[start]]
            symbols -= self.nodes[node + SIZE] - self.nodes[node + WEIGHT]
        return symbols


def end_of(theorem: Sequence[int], at: int) -> int:
    wanted = 1
    while wanted:
        wanted += (theorem[at] == IMPLIES) - (theorem[at] >= 0)
        at += 1
    return at


def variables_in(theorem: Sequence[int], start: int, stop: int) -> int:
    mask = 0
    for i in range(start, stop):
        if theorem[i] >= 0:
            mask |= 1 << theorem[i]
    return mask


def meets_a_goal(goals: Goals) -> bool:
    """The theorem proves a goal, or reduces one better than any before."""
    theorem = goals.returned.arena.open(goals.returned.given)
    start = longest = 0
    for premises in range(MAX_PREMISES + 1):
        goals.limits[premises] = start
        # The match must settle every variable, and long antecedents seldom have light instances.
        loose = variables_in(theorem, 0, start) & ~variables_in(theorem, start, len(theorem))
        if not loose and 2 * longest < 3 * (len(theorem) - start):
            goals.visit(theorem, premises)
        if theorem[start] != IMPLIES:
            break
        stop = end_of(theorem, start + 1)
        start, longest = stop, max(longest, stop - start - 1)
    return goals.journal.length > 0


def weight_of(formula: Formula) -> int:
    if isinstance(formula, tuple) and len(formula) == 2:
        return size(formula[0]) + weight_of(formula[1])
    return size(formula)


def goals_of(formulas: Sequence[Formula], bars: Sequence[int]) -> Goals:
    arrows, negations, nodes = zip(*map(_laid_out, formulas), strict=True)
    return Goals(
        arrows=np.array(arrows),
        negations=np.array(negations),
        starts=np.cumsum([0, *map(len, nodes)]),
        nodes=np.concatenate(nodes),
        bars=np.array(bars),
    )


_COLUMNS = np.array(
    [*columns_of(6), *(Random(i).getrandbits(64) for i in range(6, MAX_VARIABLES))], np.uint64
).view(np.int64)
"""With over six variables these are a sample of the truth table, and Python checks the rest."""


@lru_cache(maxsize=1 << 13)
def _laid_out(formula: Formula) -> tuple[int, int, "np.ndarray"]:
    nodes: list[list[int]] = []
    outline, identities = {IMPLIES: 0, NOT: 0}, dict[Formula, int]()

    def visit(part: Formula, place: int) -> list[int]:
        nodes.append(node := [part, 1, identities.setdefault(part, len(identities)), 0, 1])
        if isinstance(part, int):
            node[TRUTH] = _COLUMNS.item(part)
            return node
        first, *second = (visit(each, 2 * place + i) for i, each in enumerate(part))
        node[SYMBOL] = IMPLIES if second else NOT
        outline[node[SYMBOL]] |= 1 << (place - 1) if place <= PLACES else 0
        node[SIZE] = node[WEIGHT] = 1 + first[SIZE]
        node[TRUTH] = ~first[TRUTH]
        for last in second:
            node[SIZE] += last[SIZE]
            node[WEIGHT] += last[WEIGHT] - 1
            node[TRUTH] |= last[TRUTH]
        return node

    visit(formula, 1)
    return outline[IMPLIES], outline[NOT], np.array(nodes).ravel()
