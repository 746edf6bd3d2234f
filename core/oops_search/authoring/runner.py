"""Runs random programs in every way that the machine can, and compares what comes of them."""

import math
from collections import Counter
from collections.abc import Mapping
from itertools import islice
from random import Random
from typing import Any, cast

from attrs import evolve

from oops_search.authoring.findings import Tally
from oops_search.authoring.programs import random_programs
from oops_search.authoring.spying import Spy, contents
from oops_search.authoring.trials import Trial, own_parts
from oops_search.debugging import place_of, spell_error
from oops_search.errors import InputError
from oops_search.export.sandbox import Sandbox
from oops_search.export.writer import to_python
from oops_search.machine.dictionary import Dictionary
from oops_search.machine.instruction import Instruction
from oops_search.machine.language import ARGUMENT_NAMES, Program
from oops_search.machine.machine import Case, Machine, Store
from oops_search.machine.parts import AuxStack, DataStack, Journal
from oops_search.machine.state import Cells
from oops_search.machine.terms import to_function
from oops_search.machine.values import FLOAT
from oops_search.plugins.registry import Registry
from oops_search.search.engine import Engine
from oops_search.search.explorer import Budget, Counters, Explorer
from oops_search.search.levin import Workers
from oops_search.search.loader import Loader
from oops_search.search.replay import Replay, Verdict, run_compiled, run_plain
from oops_search.search.settings import Prior

STEPS = 400
JOURNAL_CELLS = 64
FINISHED = (Verdict.SOLVED, Verdict.ENDED)
Seen = Mapping[str, object]


class Runner:
    """Works through one trial."""

    def __init__(self, trial: Trial, registry: Registry, spy: Spy, workers: Workers) -> None:
        self.trial, self.spy, self.workers = trial, spy, workers
        self.tally: Tally = spy.tally
        self.language = language = trial.language
        self.verdicts = Counter[Verdict]()
        verifier, store = registry.verifiers[trial.verifier], Store.of(language)
        engine = registry.engine(language, [trial.verifier])
        engine.plain = False
        prior = Prior(dict.fromkeys(trial.barred, 0), uniform=True)
        self.loader = Loader(engine, verifier, store, store.free, prior)
        if trial.problem:
            verifier = spy.verifier(verifier.adapted(language.typed))
        watched = Engine(spy.language(language), [verifier])
        self.watched = Loader(watched, verifier, store, store.free, prior)

    def run(self, count: int) -> None:
        spy, rng, cases = self.spy, Random(0), self.trial.cases
        compiles = self._compiles()
        if not cases:
            return
        wanted = [lambda t: t in spy.own and t not in spy.finished, lambda t: t in spy.own]
        for program in islice(random_programs(self.loader, cases[0].signature, wanted, rng), count):
            case = rng.choice(cases)
            try:
                plain, again = (self._plain(program, case) for _ in range(2))
            except Exception as error:
                place = place_of(error, lambda module: not module.startswith("oops_search."))
                fault = f"{place or self._title(program, case)}: {spell_error(error)}"
                self.tally.note("effects", place, fault)
                continue
            self.verdicts[plain.verdict] += 1
            self._compare("determinism", program, case, {"at first": plain, "the next time": again})
            if compiles:
                self._in_kernel(program, case, plain)
            if plain.verdict in FINISHED and self.language.typed:
                self._export(program, case, plain.machine)

    def _compiles(self) -> bool:
        try:
            self.workers.load(self.loader.engine)
        except InputError as error:
            self.tally.note("compile", self.language.key, str(error))
            return False
        return True

    def _load(self, loader: Loader, program: Program, case: Case) -> Machine:
        machine = evolve(loader, store=loader.store.extend(program)).load(case)
        machine[Journal].entries = Cells(JOURNAL_CELLS)
        return machine

    def _plain(self, program: Program, case: Case) -> Replay:
        return run_plain(self._load(self.watched, program, case), STEPS)

    def _in_kernel(self, program: Program, case: Case, plain: Replay) -> None:
        engine = self.loader.engine
        compiled = run_compiled(engine, self._load(self.loader, program, case), STEPS, self.workers)
        if compiled.verdict is Verdict.OVERFLOW:
            return
        self._compare("agreement", program, case, {"in Python": plain, "compiled": compiled})
        machine = self._load(self.loader, program, case)
        memory = engine.memory([machine])
        # With less than no room, the explorer grows nothing, but does backtrack before it returns.
        memory[Budget].phase, memory[Explorer].probability, memory[Explorer].room = STEPS, 1, -1
        engine.explore(memory)
        memory[Explorer].room = memory[Counters].steps = 0
        again = run_compiled(engine, machine, STEPS, self.workers, memory)
        self._compare("undo", program, case, {"at first": compiled, "after backtracking": again})

    def _export(self, program: Program, case: Case, machine: Machine) -> None:
        tokens = [t for t in map(self.language.tokens.get, program) if isinstance(t, Instruction)]
        if self.spy.own.isdisjoint(tokens) or not all(map(_is_exported, tokens)):
            return
        dictionary, count = Dictionary(self.language, {}), len(case.inputs)
        tree = dictionary.parse(self.language.spell(program), case.signature.takes)
        try:
            source = to_python(dictionary, to_function(tree, count), ARGUMENT_NAMES[:count])
        except InputError as error:
            self.tally.skip("export", str(error))
            return
        try:
            given: object = Sandbox(source)(cast(Any, case.inputs))
        except Exception as error:
            given = spell_error(error)
        exported, answer = list(given) if isinstance(given, tuple) else given, machine.answer()
        fault = f"{self._title(program, case)} gives {answer}, but its Python gives {exported}"
        self.tally.note("export", self.language.key, None if exported == answer else fault)

    def _compare(
        self, check: str, program: Program, case: Case, runs: Mapping[str, Replay]
    ) -> None:
        (first, one), (second, other) = ((name, _seen(run)) for name, run in runs.items())
        name = next((k for k in {**one, **other} if _differ(one.get(k, 0), other.get(k, 0))), None)
        fault = name and (
            f"{self._title(program, case)}: {name} is {one.get(name, 0)} {first}, "
            f"and {other.get(name, 0)} {second}"
        )
        self.tally.note(check, self.language.key, fault)

    def _title(self, program: Program, case: Case) -> str:
        return f"`{self.language.spell(program)}` on {self.trial.name(case)}"


def _is_exported(token: Instruction) -> bool:
    """Whether `solve` could write it as Python."""
    return token.pure and not own_parts(token.parts) and FLOAT not in token.takes + token.gives


def _differ(a: object, b: object) -> bool:
    """Compiled code may add floats in another order."""
    if isinstance(a, float) and isinstance(b, float):
        return not (math.isclose(a, b) or (math.isnan(a) and math.isnan(b)))
    return a != b


def _seen(run: Replay) -> Seen:
    """All that a later token or a verifier could tell. Nothing follows a halt."""
    if run.verdict not in FINISHED:
        return {"the outcome": run.verdict.value, "the count of steps": run.steps}
    machine = run.machine
    typed = machine.blueprint.language.typed
    parts = [*own_parts(machine.blueprint.parts), *{AuxStack}.intersection(machine.parts)]
    return {
        "the outcome": run.verdict.value,
        "the result": machine.answer() if typed else machine[DataStack].contents(),
        **dict(sorted(contents(machine[part] for part in parts).items())),
        "the journal": machine[Journal].contents(),
        "the count of steps": run.steps,
    }
