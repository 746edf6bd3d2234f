"""Finds, by testing the instructions, which small formulas always equal a likelier one.

A formula is pruned if it is greater than an equal one in a Knuth-Bendix order whose weights are the
tokens' costs in bits. That order holds in any context and has no endless descent, so the least
formula for each function is never pruned.
"""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import permutations, product

from attrs import frozen

from oops_search.machine.instruction import Instruction, Token
from oops_search.machine.interpreter import FAULTS
from oops_search.machine.machine import Machine
from oops_search.machine.parts import Clock, OutOfTime
from oops_search.machine.values import BOOL, FLOAT, INT, LIST, Builder, Kind, Value, bounded

PROBES = 400
MANY_PROBES = 8000
"""For a formula that nearly always has one value, as it may differ from another only rarely."""
PROBE_STEPS = 400
MAX_PROBE = 10**6
PROBED = (INT, BOOL, LIST, FLOAT)
TYPICAL_TOTAL = 200
"""A typical total weight of the tokens that may come next, for turning weights into costs."""


def cost_of(weight: float) -> int:
    """In sixteenths of a bit."""
    return max(round(16 * math.log2(TYPICAL_TOTAL / weight)), 1)


@frozen(cache_hash=True)
class Hole:
    """Stands for any formula of a type."""

    kind: Kind
    index: int


@frozen
class Unknown:
    """A result that was not worked out, because an instruction might choke on so large a value."""

    symbol: int
    arguments: tuple[object, ...]


class Rough(float):
    """Equal to the floats that differ from it only by rounding."""

    def __hash__(self) -> int:
        return hash(f"{self + 0:.7e}")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rough) and hash(self) == hash(other)


Formula = Hole | tuple[int, tuple["Formula", ...]]
"""A hole, or a symbol with its arguments."""
Column = tuple[Value | Unknown | None, ...]
"""A formula's value on each probe. None is a failure."""


@frozen
class Rules:
    """`(symbol, below, top)` bans a symbol on values that those two symbols made. None is any."""

    banned: set[tuple[int, int | None, int | None]]
    commutative: set[int]
    doubled: set[int]
    """The symbols that are banned on two copies of one variable or number."""


class Prover:
    """Tests formulas of up to two instructions. A symbol is a token, or a number."""

    def __init__(
        self,
        symbols: Sequence[Token | int],
        costs: Sequence[int],
        machine: Machine,
        seed: int = 0,
        probes: int = PROBES,
    ) -> None:
        self.costs = costs
        self.machine = machine
        self.numbers = {i: n for i, n in enumerate(symbols) if isinstance(n, int)}
        self.operations: Mapping[int, Instruction] = {
            i: token
            for i, token in enumerate(symbols)
            if isinstance(token, Instruction)
            and len(token.takes) <= 2
            and not token.blocks
            and {*token.takes} <= {*PROBED}
            and token.parts <= {Clock, Builder}
        }
        self.seed = seed
        self.probes = probes
        self._thorough = partial(Prover, symbols, costs, machine, seed + 1, MANY_PROBES)
        self.column = cache(self._column)
        self._apply = cache(self._call)

    def rules(self) -> Rules:
        patterns = dict(self._patterns())
        rules = Rules(set(), set(), set())
        for formula, _ in self.equalities(patterns):
            if (ban := patterns[formula]) is None:
                rules.doubled.add(formula[0])
            else:
                rules.banned.add(ban)
        for symbol, (a, b) in self._binary():
            if self.column((symbol, (a, b))) == self.column((symbol, (b, a))):
                rules.commutative.add(symbol)
        return rules

    def equalities(
        self, patterns: Mapping[tuple[int, tuple[Formula, ...]], object] | None = None
    ) -> Iterator[tuple[tuple[int, tuple[Formula, ...]], Formula | None]]:
        """Each useless pattern, with a lesser formula that equals it wherever it has a value."""
        patterns = patterns or dict(self._patterns())
        atoms: list[Formula] = [Hole(kind, i) for kind in PROBED for i in range(3)]
        atoms += [(symbol, ()) for symbol in self.numbers]
        atoms += [(symbol, ()) for symbol in self._makers(FLOAT) if not self._takes(symbol)]
        classes = defaultdict(list)
        for formula in dict.fromkeys(f for pattern in patterns for f in _renamings(pattern)):
            classes[self._kind(formula), self.column(formula)].append(formula)
        thorough = self._thorough()
        for pattern in patterns:
            kind, column = self._kind(pattern), self.column(pattern)
            simple = (a for a in atoms if self._kind(a) == kind and _covers(self.column(a), column))
            equal = (*simple, *classes[kind, column])
            lesser = next((other for other in equal if self._greater(pattern, other)), None)
            values = Counter(value for value in column if value is not None)
            if lesser or not values:
                varied = values.total() - max(values.values(), default=0) > self.probes / 4
                if varied or not _holes(pattern) or thorough.confirms(pattern, lesser):
                    yield pattern, lesser

    def confirms(self, pattern: Formula, lesser: Formula | None) -> bool:
        whole = self.column(lesser) if lesser else (None,) * self.probes
        return _covers(whole, self.column(pattern))

    def _binary(self) -> Iterator[tuple[int, tuple[Hole, Hole]]]:
        for symbol, operation in self.operations.items():
            if len(operation.takes) == 2 and len({*operation.takes}) == 1:
                yield symbol, (Hole(operation.takes[0], 0), Hole(operation.takes[0], 1))

    def _patterns(
        self,
    ) -> Iterator[
        tuple[tuple[int, tuple[Formula, ...]], tuple[int, int | None, int | None] | None]
    ]:
        """Formulas that the search can recognise from the last symbols of their arguments."""
        for symbol, (a, _) in self._binary():
            yield (symbol, (a, a)), None
        for symbol, operation in self.operations.items():
            for heads in product(*([None, *self._makers(kind)] for kind in operation.takes)):
                inner = [self._takes(head) for head in heads if head is not None]
                if heads and (len(inner) < 2 or not any(inner)):
                    holes = Counter[Kind]()

                    def hole(kind: Kind, holes: Counter[Kind] = holes) -> Hole:
                        holes[kind] += 1
                        return Hole(kind, holes[kind] - 1)

                    arguments = tuple(
                        hole(kind) if head is None else (head, tuple(map(hole, self._takes(head))))
                        for head, kind in zip(heads, operation.takes, strict=True)
                    )
                    yield (symbol, arguments), (symbol, heads[0] if heads[1:] else None, heads[-1])

    def _makers(self, kind: Kind) -> list[int]:
        return [s for s in (*self.numbers, *self.operations) if self._kind((s, ())) == kind]

    def _takes(self, symbol: int) -> tuple[Kind, ...]:
        return () if symbol in self.numbers else self.operations[symbol].takes

    def _kind(self, formula: Formula) -> Kind:
        if isinstance(formula, Hole):
            return formula.kind
        return INT if formula[0] in self.numbers else self.operations[formula[0]].gives[0]

    def _column(self, formula: Formula) -> Column:
        if isinstance(formula, Hole):
            rng = random.Random(f"{self.seed} {formula.kind.name} {formula.index}")
            return tuple(_probe(formula.kind, i, rng) for i in range(self.probes))
        symbol, arguments = formula
        if symbol in self.numbers:
            return (self.numbers[symbol],) * self.probes
        return tuple(map(self._apply, [symbol] * self.probes, *map(self.column, arguments)))

    def _call(self, symbol: int, *values: Value | Unknown | None) -> Value | Unknown | None:
        if None in values:
            return None
        if any(
            isinstance(v, Unknown) or (isinstance(v, int) and abs(v) > MAX_PROBE) for v in values
        ):
            return Unknown(symbol, values)
        operation, machine, given = self.operations[symbol], self.machine, iter(values)
        machine[Clock].t, machine[Clock].limit = 0, PROBE_STEPS
        machine[Builder].start = machine[Builder].top = 0
        arguments = (
            machine[p] if isinstance(p, type) else next(given)
            for p in operation.parameters.values()
        )
        try:
            result = operation.function(*arguments)
            if operation.gives == (FLOAT,):
                return Rough(result) if math.isfinite(result) else None
            return tuple(result) if operation.gives[0].compound else bounded(result)
        except (OutOfTime, *FAULTS):
            return None

    def _greater(self, s: Formula, t: Formula) -> bool:
        if isinstance(s, Hole) or s == t or Counter(_holes(t)) - Counter(_holes(s)):
            return False
        if isinstance(t, Hole):
            return True
        # A hole that t lacks would only add to the cost of s.
        if (ours := (self._cost(s), s[0])) != (theirs := (self._cost(t), t[0])):
            return ours > theirs
        # Last arguments first, which prefers (a + b) + c and so a shallow stack.
        return next(
            self._greater(a, b) for a, b in zip(s[1][::-1], t[1][::-1], strict=True) if a != b
        )

    def _cost(self, formula: Formula) -> int:
        if isinstance(formula, Hole):
            return min(self.costs)
        return self.costs[formula[0]] + sum(map(self._cost, formula[1]))


def _probe(kind: Kind, index: int, rng: random.Random) -> Value:
    """Mostly small values, among which coincidences such as a = b are common."""
    low, high = [(0, 3), (-2, 6), (0, 12), (-12, 40), (1, 130), (0, 1)][index % 6]
    if kind == FLOAT:
        return Rough(rng.uniform(low, high) / (1 if high < 10 else 10))
    if kind == LIST:
        return tuple(rng.randint(low, high) for _ in range(rng.choice([0, 1, 1, 2, 3, 4, 6, 12])))
    return rng.random() < 0.5 if kind == BOOL else rng.randint(low, high)


def _covers(whole: Column, partial: Column) -> bool:
    return all(b is None or a == b for a, b in zip(whole, partial, strict=True))


def _holes(formula: Formula) -> list[Hole]:
    return [formula] if isinstance(formula, Hole) else [h for a in formula[1] for h in _holes(a)]


def _renamings(formula: Formula) -> Iterator[Formula]:
    """The formula with its holes in every order."""

    def rename(part: Formula, names: Mapping[Hole, Hole]) -> Formula:
        if isinstance(part, Hole):
            return names[part]
        return part[0], tuple(rename(argument, names) for argument in part[1])

    holes = list(dict.fromkeys(_holes(formula)))
    for order in permutations(holes):
        if all(old.kind == new.kind for old, new in zip(holes, order, strict=True)):
            yield rename(formula, dict(zip(holes, order, strict=True)))
