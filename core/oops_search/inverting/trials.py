"""The trials of `invert` and `maximize`: algorithms that read x, and the p that each returns."""

import logging
import math
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing, suppress
from numbers import Integral
from typing import Any

import numpy as np
from attrs import evolve, field, frozen

from oops_search.builtin.binary import Reader
from oops_search.builtin.proposals import (
    JOURNAL_ROOM,
    MAX_ITEMS,
    Limits,
    Proposals,
    count_out,
    nth_integer,
)
from oops_search.errors import InputError
from oops_search.inverting.inquiry import Found, Givens, Inquiry
from oops_search.inverting.oracles import NAME, WORDS, Oracle, Shape
from oops_search.kernel.fingerprint import meaning
from oops_search.learning.learner import Learner
from oops_search.machine.blocks import Returned
from oops_search.machine.floats import bits_of
from oops_search.machine.language import Language
from oops_search.machine.machine import Case, Machine, Store
from oops_search.machine.rules import check
from oops_search.machine.state import State
from oops_search.machine.values import FLOAT, INT, LIST, Kind, Value, kind_of
from oops_search.machine.words import SOLUTION
from oops_search.plugins.registry import Plugin, Registry
from oops_search.search.levin import Workers
from oops_search.search.loader import Loader
from oops_search.search.replay import Verdict, run_plain
from oops_search.search.settings import Prior
from oops_search.search.tree import fits

log = logging.getLogger("oops_search")

PATIENCE = 30_000
"""M is compiled once Python has called it so often. Most searches end sooner than a compile."""
PATIENT_BITS = 24
PYTHON_BITS = 7
"""A p that Python counts out costs about as much as a search that reaches so many bits."""
MAX_RADIX = 256
SLOTS = 1 << 20
STEPS = 10**7
"""An algorithm gets so many when the user runs it."""


def as_input(x: object) -> Value | None:
    """x as an algorithm reads it, if it can: text is a list of code points."""
    if isinstance(x, bool | Integral):
        return x if isinstance(x, bool) else int(x)
    if isinstance(x, float):
        return float(x) if math.isfinite(x) else None
    if isinstance(x, str):
        return tuple(map(ord, x))
    if isinstance(x, Sequence) and all(isinstance(item, Integral) for item in x):
        return tuple(map(int, x))
    return None


@frozen(eq=False)
class Algorithm:
    """A program that reads x and returns p, or just a p. Called on an x, it gives p or None."""

    program: str
    _trials: "Trials" = field(repr=False)
    _constant: tuple[int, ...] | None = field(default=None, repr=False)

    def __call__(self, x: object = None) -> Any:
        cells = self._constant
        cells = self._trials.run(self.program, x, STEPS) if cells is None else cells
        return None if cells is None else self._trials.oracle.shape.make(cells)

    def __str__(self) -> str:
        return self.program


@frozen
class Trial:
    """A p, as its `cells`; M(p); and the program that gave it, unless it was counted out."""

    cells: tuple[int, ...]
    value: Any
    found: Found | None


class Trials:
    """The search for one M. A compiled M passes on only the values between the `bounds`."""

    def __init__(
        self,
        oracle: Oracle,
        gives: Kind | None,
        cost: int,
        within: range | None,
        length: int | None,
        language: str | None,
        plugins: Iterable[Plugin],
    ) -> None:
        shape = oracle.shape
        _check(shape, cost, within, length)
        self.oracle = oracle
        self.registry = registry = Registry([*plugins, oracle.plugin(cost, gives)])
        self.plain = registry.language(language or ("reals" if shape.kind == FLOAT else "typed"))
        if not self.plain.typed and ("binary" not in self.plain.key or shape.kind != INT):
            raise InputError("the language must be typed, or `binary` for a p that is an int")
        self.whole: Language = self.plain
        if self.plain.typed:
            self.whole = registry.language([*(each.name for each in self.plain.sets), NAME])
        self.compiled = False
        self.counted = 0
        self.numerals: Inquiry | None = None
        self.compilable = oracle.compilable and gives is not None
        self.bounds = np.array([-math.inf, math.inf])
        self.seen = np.zeros(SLOTS, np.int64)
        allowed = within or shape.within
        self.within = range(max(allowed[0], shape.within[0]), min(allowed.stop, shape.within.stop))
        self.lengths = range(MAX_ITEMS + 1) if length is None else range(length, length + 1)
        self.limits = Limits(
            least=self.within[0],
            most=self.within[-1],
            shortest=self.lengths[0],
            longest=self.lengths[-1],
        )

    def begin(self, command: str, x: object, workers: Workers) -> None:
        workers.task = self.oracle.name
        task = meaning(self.oracle.function), x, self.within, self.lengths
        workers.resume(command, task, [self.registry.engine(self.plain, ["proposal"])])

    def inquiry(self, x: object, learner: Learner, workers: Workers, domain: str) -> Inquiry:
        case = self._case(x, state := self._state(counting=False))
        if not (fits(case) and all(abs(getattr(each, "x", 0)) < 2**63 for each in case.state)):
            case = self._case(None, state)
        language, verifier = (self.whole, NAME) if self.compiled else (self.plain, "proposal")
        return Inquiry(
            learner, workers, language.name, verifier, [case], domain=domain, journal=JOURNAL_ROOM
        )

    def constants(
        self, bits: int, learner: Learner, workers: Workers
    ) -> Generator[Trial, None, None]:
        """The algorithms that ignore x and spell out a p. No language of formulas has them short.

        With M in the kernel they are a tree of digits, and otherwise Python counts.
        """
        shape, within = self.oracle.shape, self.within
        if not {"mul", "add"} <= self.plain.numbers.keys() or shape.kind not in (INT, LIST):
            return
        if shape.kind == LIST and within.stop - within.start > MAX_RADIX:
            return
        if self.compiled:
            digits = {f"{SOLUTION}{d}": (1.0, f"x 16 mul {d} add end") for d in range(16)}
            nothing = dict.fromkeys([*self.whole.numbers, *map(str, self.whole.constants)], 0.0)
            self.numerals = self.numerals or Inquiry(
                learner,
                workers,
                self.whole.name,
                NAME,
                [Case(state=[self._state(counting=True), self.limits], gives=INT)],
                prior=Prior(nothing | {"0": 1, "end": 1}),
                givens=Givens(INT, digits, 3, (INT,)),
                journal=JOURNAL_ROOM,
            )
            with closing(self.phase(self.numerals, bits + 2)) as trials:
                yield from (evolve(trial, found=None) for trial in trials)
            return
        while self.counted < 2 ** (bits - PYTHON_BITS):
            workers.check()
            cells: list[int] = []
            if shape.kind == LIST:
                count_out(self.counted, within[0], within[-1], self.lengths[0], cells)
            else:
                cells.append(nth_integer(self.counted, within[0], within[-1]))
            if self.allows(cells):
                yield Trial(tuple(cells), self.oracle(tuple(cells)), None)
            elif shape.kind == LIST or abs(cells[0]) > max(-within.start, within.stop):
                return
            self.counted += 1

    def _state(self, counting: bool) -> Proposals:
        return Proposals(
            listed=self.oracle.shape.kind.compound,
            counting=counting,
            seen=self.seen,
            bounds=self.bounds,
        )

    def compile(self, bits: float, workers: Workers) -> bool:
        """Move M into the kernel if the search has come far enough, and say whether it has."""
        if not self.compilable or (len(self.oracle.values) < PATIENCE and bits < PATIENT_BITS):
            return False
        self.compilable = False
        try:
            workers.load(self.registry.engine(self.whole, [NAME]))
        except InputError as error:
            log.info("M stays in Python: %s", error)
            return False
        self.compiled = True
        return True

    def phase(self, inquiry: Inquiry, bits: float) -> Generator[Trial, None, None]:
        with closing(inquiry.phase(bits)) as finds:
            for found in finds:
                digest, cells = found.journal[0], found.journal[1:]
                self.seen[digest % SLOTS] = digest
                inquiry.workers.check()
                yield Trial(cells, self.oracle(cells), found)

    def algorithm(self, trial: Trial, learner: Learner) -> Algorithm:
        if (found := trial.found) is None:
            return Algorithm(repr(self.oracle.shape.make(trial.cells)), self, trial.cells)
        if not self.plain.typed:
            return Algorithm(found.program, self)
        dictionary = learner.experience.dictionary(self.whole.key)
        return Algorithm(str(dictionary.write_out(found.formula, solutions=True)), self)

    def run(self, program: str, x: object, steps: int) -> tuple[int, ...] | None:
        """The cells of the p that a program returns for x, if it is allowed. They are exact."""
        language, case = self.whole, self._case(x)
        engine, store = self.registry.engine(language, ["proposal"]), Store.of(language)
        with suppress(InputError):  # It may have been found for another type of x.
            tokens = language.parse(program)
            if language.typed:
                check(language, tokens, case.signature)
            verifier = self.registry.verifiers["output" if language.typed else "proposal"]
            machine = Loader(engine, verifier, store.extend(tokens), store.free).load(case)
            verdict = run_plain(machine, steps).verdict
            if verdict is Verdict.SOLVED if language.typed else machine[Reader].stopped:
                return self._allowed(machine)
        return None

    def _allowed(self, machine: Machine) -> tuple[int, ...] | None:
        value = machine.answer() if self.whole.typed else machine[Returned].given
        assert value is not None
        if isinstance(value, int | float):
            cells: tuple[int, ...] = (bits_of(value) if isinstance(value, float) else int(value),)
        else:
            cells = tuple(value)
        return cells if self.allows(cells) else None

    def allows(self, cells: Sequence[int]) -> bool:
        inside = self.within == WORDS or all(cell in self.within for cell in cells)
        return inside and len(cells) in self.lengths

    def _case(self, x: object, *state: State) -> Case:
        read, state = as_input(x), (*state, self.limits)
        if not self.plain.typed:
            return Case(state=[*state, Reader(x=read if isinstance(read, int) else 0)])
        if self.oracle.shape.kind == FLOAT and isinstance(read, int) and abs(read) < 2**1000:
            read = float(read)
        usable = read is not None and (kind_of(read) == FLOAT) == (self.oracle.shape.kind == FLOAT)
        inputs = [read] if usable and read is not None else []
        return Case(inputs, state=state, gives=self.oracle.shape.kind)


def _check(shape: Shape, cost: int, within: range | None, length: int | None) -> None:
    if not (isinstance(cost, int) and 1 <= cost <= 10**12):
        raise InputError(f"the cost of M must be a whole number of steps from 1 to 10^12: {cost}")
    if within is not None:
        if not (isinstance(within, range) and within and within.step == 1) or shape.kind == FLOAT:
            raise InputError("`within` bounds integers, and is a range such as range(1, 100)")
        if within.start >= shape.within.stop or within.stop <= shape.within.start:
            raise InputError(f"no p of this type is within {within}")
    if length is not None and not (
        shape.kind.compound and isinstance(length, int) and 0 <= length <= MAX_ITEMS
    ):
        raise InputError(f"`length` is for a p that has items, and at most {MAX_ITEMS}")
