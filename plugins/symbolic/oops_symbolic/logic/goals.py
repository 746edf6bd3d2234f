"""The verifier of proofs: it holds each theorem against all the open goals at once.

A theorem proves a goal that is an instance of it. It also *reduces* the goal if that is an instance
of its consequent, after one or two antecedents whose instances are lighter tautologies. A formula's
*weight* is its count of symbols, less the arrows that lead to its last consequent.

Each goal has a *view* for each count of its own antecedents that are set aside as hypotheses. The
premises of a theorem that meets a view keep those hypotheses.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from oops_search import Cells, Journal, Returned, State, shared, table
from oops_symbolic.logic.checker import Formula
from oops_symbolic.logic.detachment import MAX_THEOREM, MAX_THEOREM_VARIABLES
from oops_symbolic.logic.formulas import IMPLIES, NOT, columns_of, prefix, size, truth

Ints = NDArray[np.int64]
MAX_PREMISES = 2
UNREDUCED = 1 << 40
JOURNAL_ROOM = 1024
SYMBOL, SIZE, IDENTITY, TRUTH, WEIGHT = NODE = range(5)
CELLS = len(NODE)
GOAL, START, ASSUMED, BURDEN = VIEW = range(4)
VIEW_CELLS = len(VIEW)
PLACES = 63
"""The places of a formula's first six levels, numbered as in a heap, are bits of its outline."""


class Goals(State):
    """The journal gets pairs: a view, and the count of premises that the theorem leaves."""

    returned: Returned
    journal: Journal
    arrows: Cells = table()
    negations: Cells = table()
    """The outline of each view: the places that have -> and ~."""
    views: Cells = table()
    """A `VIEW` each: its goal, its first node, and the truth and the weight of its hypotheses."""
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
        for view in range(len(self.arrows)):
            unmet = (arrows & ~self.arrows[view]) | (negations & ~self.negations[view])
            if not unmet and self.matches(theorem, start, self.views[VIEW_CELLS * view + START]):
                at, cost = VIEW_CELLS * view, 0
                most, assumed = (
                    self.nodes[self.views[at + START] + WEIGHT],
                    self.views[at + ASSUMED],
                )
                for i in range(premises):
                    weight = self.weigh(theorem, self.limits[i] + 1, self.limits[i + 1], assumed)
                    cost += (weight + self.views[at + BURDEN]) ** 2 if weight < most else UNREDUCED
                if cost < self.bars[self.views[at + GOAL]]:
                    self.journal.record(view)
                    self.journal.record(premises)

    def matches(self, theorem: Sequence[int], start: int, node: int) -> bool:
        bound = 0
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

    def weigh(self, theorem: Sequence[int], start: int, stop: int, assumed: int) -> int:
        """The weight of an antecedent's instance, or a great one if it does not follow."""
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
        if assumed & ~self.stack[0]:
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


def goals_of(
    formulas: Sequence[Formula], bars: Sequence[int]
) -> tuple[Goals, list[tuple[int, int]]]:
    """With the goal of each view, and its count of hypotheses."""
    layouts = list(map(_laid_out, formulas))
    starts = np.cumsum([0, *(len(nodes) for _, nodes in layouts)])
    rows = np.vstack([views for views, _ in layouts])
    owners = [(goal, n) for goal, (views, _) in enumerate(layouts) for n in range(len(views))]
    goals = np.array(owners)[:, 0]
    state = Goals(
        arrows=rows[:, 0].copy(),
        negations=rows[:, 1].copy(),
        views=np.column_stack([goals, starts[goals] + rows[:, 2], rows[:, 3:]]).ravel(),
        nodes=np.concatenate([nodes for _, nodes in layouts]),
        bars=np.array(bars),
    )
    return state, owners


def _columns(formula: Formula) -> list[int]:
    """64 rows of the truth table. Of a larger one, rows in which some part is vital."""
    variables = 1 + max(prefix(formula))
    columns = columns_of(max(variables, 6))
    if variables > 6:
        rows, parts = dict[int, None](), [(formula, (1 << (1 << variables)) - 1)]
        for part, vital in parts:
            for where in (vital & (value := truth(part, columns)), vital & ~value):
                rows |= {} if not where else {where.bit_length() - 1: None}
            if isinstance(part, tuple) and len(part) == 2:
                a, b = part
                parts += [(a, vital & ~truth(b, columns)), (b, vital & truth(a, columns))]
            elif isinstance(part, tuple):
                parts.append((part[0], vital))
        chosen = list(enumerate(rows))[:64]
        columns = [sum((row >> i & 1) << bit for bit, row in chosen) for i in range(variables)]
    return list(np.array(columns, np.uint64).view(np.int64).tolist())


@lru_cache(maxsize=1 << 13)
def _laid_out(formula: Formula) -> tuple[Ints, Ints]:
    """A row for each view, of its outline and the rest of a `VIEW`; and the nodes."""
    nodes: list[list[int]] = []
    identities, columns = dict[Formula, int](), _columns(formula)

    def visit(part: Formula) -> list[int]:
        nodes.append(node := [part, 1, identities.setdefault(part, len(identities)), 0, 1])
        if isinstance(part, int):
            node[TRUTH] = columns[part]
            return node
        first, *second = map(visit, part)
        node[SYMBOL] = IMPLIES if second else NOT
        node[SIZE] = node[WEIGHT] = 1 + first[SIZE]
        node[TRUTH] = ~first[TRUTH]
        for last in second:
            node[SIZE] += last[SIZE]
            node[WEIGHT] += last[WEIGHT] - 1
            node[TRUTH] |= last[TRUTH]
        return node

    visit(formula)
    views, at, assumed, burden = [], 0, -1, 0
    while True:
        views.append([_outline(formula, 2), _outline(formula, 1), CELLS * at, assumed, burden])
        if nodes[at][SYMBOL] != IMPLIES:
            return np.array(views), np.array(nodes).ravel()
        hypothesis, formula = nodes[at + 1], formula[1]
        at, burden = at + 1 + hypothesis[SIZE], burden + hypothesis[SIZE]
        assumed &= hypothesis[TRUTH]


def _outline(formula: Formula, arity: int, place: int = 1) -> int:
    if isinstance(formula, int) or place > PLACES:
        return 0
    below = (_outline(part, arity, 2 * place + i) for i, part in enumerate(formula))
    return sum(below, (len(formula) == arity) << (place - 1))
