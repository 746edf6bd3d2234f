"""The learned words and earlier solutions that one search may call, laid out for the kernel."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import product

import numpy as np
from attrs import frozen

from oops_search.examples.limits import MAX_ARGUMENTS
from oops_search.kernel.memory import Memory
from oops_search.machine.blocks import Words
from oops_search.machine.instruction import Operation
from oops_search.machine.language import CLOSE, END, LITERAL, Language, Program
from oops_search.machine.parts import Code
from oops_search.machine.words import HOLES, SOLUTION, Definition
from oops_search.search.bias import Ints

_HOLES = list(product(HOLES, range(MAX_ARGUMENTS + 1)))
"""A hole is a token for each count of values that it passes."""


@frozen(eq=False)
class Shelf:
    """One symbol of a grammar: a word, or all the solutions of a type.

    The members are the `count` tokens from `first` on, likeliest first. `lead` is the first one's
    share of the symbol's probability.
    """

    symbol: Operation
    first: int
    count: int
    lead: float
    weight: float | None


def symbol_name(definition: Definition) -> str:
    """What weights know it by. Solutions are too many to be told apart by context."""
    return (
        f"call({definition.type.replace(' ', ',')})" if definition.is_solution else definition.name
    )


class Library:
    """`offered` has a weight for each that a search may write. The other `definitions` serve those.

    `values` has f(0), f(1), ... for some solutions. A call with such an argument costs one step.
    A shelf of solutions has the `weight`, if one is given, and any other that of a usual token.
    """

    def __init__(
        self,
        language: Language,
        definitions: Iterable[Definition] = (),
        offered: Mapping[str, float] = {},
        values: Mapping[str, Ints] = {},
        weight: float | None = None,
    ) -> None:
        self.offered = offered
        self.language = language
        self.values = values
        groups = defaultdict[str | None, list[Definition]](list)
        for each in sorted(definitions, key=lambda each: -offered.get(each.name, 0)):
            groups[symbol_name(each) if each.name in offered else None].append(each)
        self.first = len(language.tokens) + 1 + len(_HOLES)
        self.definitions: list[Definition] = []
        self.shelves: list[Shelf] = []
        self.has_solutions = any(name.startswith(SOLUTION) for name in offered)
        shares = [1.0] * self.first
        for name, members in sorted(groups.items(), key=lambda group: len(group[1]) > 1):
            weights, best = [offered.get(each.name, 1) for each in members], members[0]
            if name:
                symbol = Operation(name, "", best.takes, best.blocks, best.gives)
                lead, own = weights[0] / sum(weights), weight if best.is_solution else None
                self.shelves.append(Shelf(symbol, len(shares), len(members), lead, own))
            self.definitions += members
            shares += (each / weights[0] for each in weights)
        self.has_words = not all(each.is_solution for each in self.definitions)
        self.shares = np.array(shares)
        """For each token, its probability over that of the first on its shelf."""

    def spell(self, program: Program) -> str:
        words = range(self.first, self.first + len(self.definitions))
        return " ".join(
            self.definitions[n - self.first].name if n in words else self.language.spell([n])
            for n in program
        )

    def configure(self, memory: Memory) -> None:
        memory[Code].bodies, memory[Words].entries, memory[Words].values = self._tables

    @cached_property
    def _tables(self) -> tuple[Ints, Ints, Ints]:
        numbers = self.language.numbers | {END.name: self.language.numbers[CLOSE.name]}
        numbers |= {each.name: n for n, each in enumerate(self.definitions, self.first)}
        bodies: list[int] = []
        values = [unknown := np.zeros(0, np.int64)]
        stored = 0
        entries = [(HOLES.index(hole), count, 0, 0, 0) for hole, count in _HOLES]
        for each in self.definitions:
            for hole, block in zip(HOLES, each.blocks, strict=False):
                numbers[hole] = self.first - len(_HOLES) + _HOLES.index((hole, len(block.takes)))
            known = self.values.get(each.name, unknown)
            entries.append((len(bodies), len(each.takes), len(each.blocks), stored, len(known)))
            bodies += [numbers.get(name) or LITERAL + int(name) for name in each.body.split()]
            values.append(known)
            stored += len(known)
        table = np.array(entries, np.int64)
        table[len(_HOLES) :, 0] -= len(bodies)
        return (
            np.array(bodies, np.int64),
            table,
            np.concatenate(values),
        )
