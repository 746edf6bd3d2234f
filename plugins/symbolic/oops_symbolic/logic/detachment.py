"""The language of proofs: three axioms, and the rule D."""

from collections.abc import Sequence
from typing import Annotated, ClassVar

from oops_search import Builder, Cells, InstructionSet, Kind, State, require, shared, table
from oops_symbolic.logic.formulas import IMPLIES, NOT

THEOREM = Kind("theorem", compound=True)
Theorem = Annotated[Sequence[int], THEOREM]
"""In Polish notation. Variables are numbered from 0, as they first appear."""
MAX_THEOREM = 400
MAX_THEOREM_VARIABLES = 60
ROOM = 2 * MAX_THEOREM

detachment = InstructionSet("detachment", typed=True)


class Unifier(State):
    """Both premises lie side by side, and a subformula is known by where it starts."""

    workspace: ClassVar[bool] = True
    out: Builder
    symbols: Cells = shared(ROOM)
    ends: Cells = shared(ROOM + 1)
    values: Cells = shared(2 * MAX_THEOREM_VARIABLES)
    """The subformula that each variable stands for, or -1."""
    names: Cells = shared(2 * MAX_THEOREM_VARIABLES)
    stack: Cells = shared(4 * ROOM)

    def load(self, theorem: Sequence[int], start: int, first: int) -> None:
        """Its variables get the numbers from `first` on."""
        for i in range(start + len(theorem) - 1, start - 1, -1):
            symbol = theorem[i - start]
            if symbol >= 0:
                symbol += first
                self.values[symbol] = self.names[symbol] = -1
                self.ends[i] = i + 1
            else:
                self.ends[i] = self.ends[i + 1] if symbol == NOT else self.ends[self.ends[i + 1]]
            self.symbols[i] = symbol

    def meant(self, at: int) -> int:
        while self.symbols[at] >= 0 and self.values[self.symbols[at]] >= 0:
            at = self.values[self.symbols[at]]
        return at

    def unify(self, a: int, b: int) -> None:
        self.stack[0], self.stack[1], top = a, b, 2
        while top:
            self.out.clock.charge(1)
            top -= 2
            a, b = self.meant(self.stack[top]), self.meant(self.stack[top + 1])
            if self.symbols[a] >= 0 or self.symbols[b] >= 0:
                if self.symbols[a] < 0:
                    a, b = b, a
                if self.symbols[a] != self.symbols[b]:
                    self.bind(self.symbols[a], b, top)
            elif a != b:
                require(self.symbols[a] == self.symbols[b])
                self.stack[top], self.stack[top + 1] = a + 1, b + 1
                top += 2
                if self.symbols[a] == IMPLIES:
                    self.stack[top], self.stack[top + 1] = self.ends[a + 1], self.ends[b + 1]
                    top += 2

    def bind(self, variable: int, value: int, floor: int) -> None:
        """The variable must not occur in the value."""
        self.stack[floor], top = value, floor + 1
        while top > floor:
            self.out.clock.charge(1)
            top -= 1
            at = self.stack[top]
            for i in range(at, self.ends[at]):
                symbol = self.symbols[i]
                require(symbol != variable)
                if symbol >= 0 and self.values[symbol] >= 0:
                    self.stack[top] = self.values[symbol]
                    top += 1
        self.values[variable] = value

    def write(self, at: int) -> None:
        self.stack[0], top, named, length = at, 1, 0, 0
        while top:
            top -= 1
            at = self.meant(self.stack[top])
            symbol = self.symbols[at]
            if symbol >= 0:
                if self.names[symbol] < 0:
                    self.names[symbol] = named
                    named += 1
                symbol = self.names[symbol]
            else:
                if symbol == IMPLIES:
                    self.stack[top] = self.ends[at + 1]
                    top += 1
                self.stack[top] = at + 1
                top += 1
            length += 1
            require(length <= MAX_THEOREM and named <= MAX_THEOREM_VARIABLES)
            self.out.append(symbol)


class Lemmas(State):
    """Theorems, each after its length."""

    workspace: ClassVar[bool] = True
    cells: Cells = table()


@detachment("D", weight=60)
def detach(major: Theorem, minor: Theorem, unifier: Unifier) -> Theorem:
    """From A -> B and a theorem that unifies with A, the most general B."""
    require(major[0] == IMPLIES)
    unifier.load(major, 0, 0)
    unifier.load(minor, len(major), MAX_THEOREM_VARIABLES)
    unifier.unify(1, len(major))
    unifier.write(unifier.ends[1])
    return unifier.out.done()


@detachment(weight=6)
def ax1(out: Builder) -> Theorem:
    """P -> (Q -> P)."""
    out.extend((IMPLIES, 0, IMPLIES, 1, 0))
    return out.done()


@detachment(weight=6)
def ax2(out: Builder) -> Theorem:
    """(P -> (Q -> R)) -> ((P -> Q) -> (P -> R))."""
    out.extend((IMPLIES, IMPLIES, 0, IMPLIES, 1, 2, IMPLIES, IMPLIES, 0, 1, IMPLIES, 0, 2))
    return out.done()


@detachment(weight=6)
def ax3(out: Builder) -> Theorem:
    """(~P -> ~Q) -> (Q -> P)."""
    out.extend((IMPLIES, IMPLIES, NOT, 0, NOT, 1, IMPLIES, 1, 0))
    return out.done()


@detachment(weight=0)
def lemma(at: Annotated[int, Kind("place")], lemmas: Lemmas, out: Builder) -> Theorem:
    """A theorem that has been proved, which a call of its proof looks up."""
    for i in range(at + 1, at + 1 + lemmas.cells[at]):
        out.append(lemmas.cells[i])
    return out.done()
