"""Whole machines: the parts that a language needs, loaded with code and a case."""

from collections.abc import Sequence
from functools import cached_property
from typing import cast

import numpy as np
from attrs import evolve, frozen

from oops_search.errors import InputError
from oops_search.examples.limits import MAX_ARGUMENTS
from oops_search.machine.bias import Bias
from oops_search.machine.blocks import Blocks, Returned, Scope
from oops_search.machine.dispatch import compose
from oops_search.machine.floats import as_cell, as_float
from oops_search.machine.instruction import Instruction
from oops_search.machine.interpreter import Interpreter
from oops_search.machine.language import CLOSE, Language, Program
from oops_search.machine.parts import CODE_CELLS, MAX_FROZEN, Code, DataStack, Journal, Task
from oops_search.machine.rules import Signature
from oops_search.machine.state import (
    Cells,
    Field,
    S,
    State,
    Storage,
    fields_of,
    links_of,
    reachable,
    shared,
    variant,
)
from oops_search.machine.values import (
    BOOL,
    BOOLS,
    EXACT_ARENA_CELLS,
    FLOAT,
    INT,
    LIST,
    Builder,
    Kind,
    Value,
    kind_of,
)
from oops_search.machine.verifier import Verifier

MAX_GROWTH = 128
"""The most tokens that one search adds to the code."""


@frozen
class Case:
    """One task. An untyped program finds the `inputs` on `ds`; a typed one, in x, y, z and w.

    `state` gives starting values to the domain's own parts. A run fails once it has taken more
    than `steps`, except on the case that a search leads with.
    """

    inputs: Sequence[Value] = ()
    output: Value | None = None
    state: Sequence[State] = ()
    steps: int = 1_000_000
    number: int = 0
    grace: int = 0
    """Steps that a search grants a program for having got as far as this case."""
    gives: Kind | None = None
    """The output's type, where the output does not tell."""

    @property
    def signature(self) -> Signature:
        """A typed program returns an integer even where the verifier does not look at it."""
        result = self.gives or (INT if self.output is None else kind_of(self.output))
        return Signature(tuple(map(kind_of, self.inputs)), (result,))


@frozen
class Store:
    """The code so far, from address 1, and the (start, stop) of each numbered frozen program."""

    tokens: Program = ()
    programs: tuple[tuple[int, int], ...] = ()

    @staticmethod
    def of(language: Language) -> "Store":
        store = Store()
        for word in language.words:
            store = store.freeze(language.parse(word.body))
        return store

    @property
    def free(self) -> int:
        """The first address without a token."""
        return len(self.tokens) + 1

    def extend(self, tokens: Program) -> "Store":
        if self.free + len(tokens) + MAX_GROWTH >= CODE_CELLS:
            raise InputError(f"the machine holds at most {CODE_CELLS} tokens of code")
        return evolve(self, tokens=self.tokens + tokens)

    def number(self, start: int) -> "Store":
        """Give the code from `start` onward the next number."""
        if len(self.programs) == MAX_FROZEN:
            raise InputError(f"the machine holds at most {MAX_FROZEN} frozen programs")
        return evolve(self, programs=(*self.programs, (start, self.free)))

    def listing(self) -> list[Program]:
        """The numbered frozen programs."""
        return [self.tokens[start - 1 : stop - 1] for start, stop in self.programs]

    def freeze(self, program: Program) -> "Store":
        return self.extend(program).number(self.free)


class Blueprint:
    """Which parts the machine for a language and its verifiers is made of."""

    def __init__(self, language: Language, verifiers: Sequence[Verifier]) -> None:
        self.language = language
        self.verifiers = tuple(verifiers)
        alphabet = len(language.tokens)
        self.variants: dict[type[State], type[State]] = {
            Interpreter: compose(language, verifiers),
            Code: variant(Code, alphabet=alphabet, words=len(language.words)),
            Blocks: variant(Blocks, nesting=shared(alphabet + 1)),
            Bias: Bias.sized(alphabet),
        }
        extra = (Returned,) if language.typed else (Bias,)
        self.parts = tuple(reachable([Interpreter, Journal, *extra], self.variants))

    def check(self, case: Case) -> None:
        """Refuse a case that this machine cannot take."""
        language, signature = f"the language {self.language.name!r}", case.signature
        for given in case.state:
            if type(given) not in self.parts:
                raise InputError(f"nothing in {language} uses the task's {type(given).__name__}")
        if self.language.typed:
            if len(case.inputs) > MAX_ARGUMENTS:
                raise InputError(f"{language} takes at most {MAX_ARGUMENTS} arguments")
        elif {LIST, FLOAT} & {*signature.takes, *signature.gives}:
            raise InputError(f"{language} is untyped, and has no lists or floats")

    @cached_property
    def nesting(self) -> list[int]:
        """See `Blocks.nesting`."""
        return [
            len(token.blocks) if isinstance(token, Instruction) else -(token is CLOSE)
            for token in self.language.tokens.values()
        ]


class Machine:
    """A plain machine, with exact integers, about to run the code at `start` on a case."""

    def __init__(
        self, blueprint: Blueprint, verifier: Verifier, store: Store, start: int, case: Case
    ) -> None:
        self.blueprint = blueprint
        self.case = case
        self.parts = {part: blueprint.variants.get(part, part)() for part in blueprint.parts}
        for instance in self.parts.values():
            for name, link in links_of(type(instance)).items():
                setattr(instance, name, self.parts[link])
            for name, declared in fields_of(type(instance)).items():
                setattr(instance, name, _blank(declared))
        task = self[Task]
        task.number, task.grace, task.steps = case.number, case.grace, min(case.steps, 2**60)
        task.verifier = blueprint.verifiers.index(verifier)
        self._load_code(store, start)
        self._load_case(case)

    def __getitem__(self, part: type[S]) -> S:
        return cast(S, self.parts[part])

    def _load_code(self, store: Store, start: int) -> None:
        code = self[Code]
        code.tokens.written.update(enumerate(store.tokens, 1))
        code.ip, code.frontier, code.frozen = start, store.free - 1, len(store.programs)
        for number, (first, stop) in enumerate(store.programs, 1):
            code.starts[number], code.stops[number] = first, stop

    def _load_case(self, case: Case) -> None:
        self.blueprint.check(case)
        for given in case.state:
            for name, value in vars(given).items():
                is_table = fields_of(type(given))[name].storage is Storage.TABLE
                if is_table or isinstance(value, int | float):
                    setattr(self[type(given)], name, value)
                else:
                    getattr(self[type(given)], name).fill(value)
        if Builder in self.parts:
            self[Builder].cells = Cells(EXACT_ARENA_CELLS)
        if self.blueprint.language.typed:
            self[Blocks].nesting.written.update(enumerate(self.blueprint.nesting, 1))
            scope = self[Scope]
            scope.cells.fill(map(self.encode, case.inputs))
            scope.base = scope.size = MAX_ARGUMENTS
        else:
            for value in case.inputs:
                self[DataStack].push(self.encode(value))
        if case.output is not None and Returned in self.parts:
            self[Returned].known = 1
            self[Returned].expected = self.encode(case.output)
            self[Returned].compound = kind_of(case.output).compound
            self[Returned].real = isinstance(case.output, float)

    def encode(self, value: Value) -> int:
        if isinstance(value, int | float):
            return int(value) if isinstance(value, int) else as_cell(value)
        return self[Builder].keep(value)

    def answer(self) -> Value | None:
        """What a typed program has returned, or what an untyped one has on top of the stack."""
        ds = self[DataStack]
        return self.decode(ds.top(), self.case.signature.gives[0]) if ds.size else None

    def decode(self, cell: int, kind: Kind) -> Value:
        if kind.compound:
            return list(map(bool if kind == BOOLS else int, self[Builder].open(cell)))
        return bool(cell) if kind == BOOL else as_float(cell) if kind == FLOAT else cell


def _blank(declared: Field) -> object:
    if declared.size is None:
        return 0
    has_windows = declared.real and declared.storage is Storage.SHARED
    return np.zeros(declared.size) if has_windows else Cells(declared.size)
