"""Where a plugin's instructions can be tried: in which languages, and on which cases."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from random import Random

import numpy as np
from attrs import evolve, frozen

from oops_search.authoring.findings import Tally
from oops_search.debugging import ENGINE, place_of, spell_error
from oops_search.errors import InputError
from oops_search.machine.instruction import Instruction, InstructionSet
from oops_search.machine.language import Language
from oops_search.machine.machine import Case, Machine, Store
from oops_search.machine.state import State, Storage, fields_of
from oops_search.machine.values import BOOL, FLOAT, INT, LIST, Value
from oops_search.plugins.offers import Problem
from oops_search.plugins.registry import Registry
from oops_search.training.sequence import Stage, read_sequence

NUMBERS = (0, 1, 2, 3, 5, 7, 12, -1, -3, 2**31, 2**62)


@frozen
class Trial:
    """Cases of one signature for a language's programs, which must do without the `barred`.

    With no cases, the language is only compiled.
    """

    language: Language
    cases: Sequence[Case]
    problem: Problem | None = None
    barred: frozenset[str] = frozenset()

    @property
    def verifier(self) -> str:
        return self.problem.verifier if self.problem else "output"

    def name(self, case: Case) -> str:
        return f"{self.problem.name}:{case.number}" if self.problem else f"inputs {case.inputs}"


def instructions_of(each: InstructionSet) -> list[Instruction]:
    return [token for token in each.tokens if isinstance(token, Instruction)]


def own_parts(parts: Iterable[type[State]]) -> set[type[State]]:
    """Those that are no part of the machine itself."""
    return {part for part in parts if not part.__module__.startswith(ENGINE)}


def lacks_tables(instruction: Instruction, cases: Sequence[Case]) -> bool:
    """Whether it reads tables that none of the cases fills, which leaves it nothing to work on."""
    unset = own_parts(instruction.parts) - {type(given) for case in cases for given in case.state}
    return any(f.storage is Storage.TABLE for part in unset for f in fields_of(part).values())


class Planner:
    """Lists a plugin's trials, and notes the faults of its tasks on the way."""

    def __init__(self, registry: Registry, plugin: str, tally: Tally) -> None:
        self.registry, self.plugin, self.tally = registry, plugin, tally
        self.trials: list[Trial] = []

    def plan(self) -> list[Trial]:
        registry, plugin = self.registry, self.plugin
        for problem in (problems := registry.problems.of(plugin)):
            with self._testing(f"the problem {problem.name!r}"):
                self._add(registry.language(problem.language), registry.problems[problem.name])
        for sequence in registry.sequences.of(plugin):
            with self._testing(f"the sequence {sequence.name!r}"):
                for stage in read_sequence(sequence.name, registry).stages:
                    if isinstance(stage, Stage) and (
                        stage.problem in problems or not self._has(stage.language)
                    ):
                        self._add(stage.language, stage.problem)
        for spec in registry.languages.of(plugin):
            with self._testing(f"the language {spec.name!r}"):
                if not self._has(language := registry.language(spec.name)):
                    self._invent(language, [t for s in language.sets for t in instructions_of(s)])
        for each in registry.instruction_sets.of(plugin):
            with self._testing(f"the instruction set {each.name!r}"):
                self._cover(registry.instruction_sets[each.name])
        for maker in registry.exercises.of(plugin):
            with self._testing(f"the exercises {maker.name!r}"):
                self._repeat(f"the exercises {maker.name!r}", lambda: maker.make(Random(0)))  # noqa: B023
        return self.trials

    @contextmanager
    def _testing(self, subject: str) -> Iterator[None]:
        fault = None
        try:
            yield
        except InputError as error:
            fault = f"{subject}: {error}"
        except Exception as error:
            place = place_of(
                error, lambda module: not module.startswith(("oops_search.", "contextlib"))
            )
            fault = f"{place or subject}: {spell_error(error)}"
        self.tally.note("tasks", subject, fault)

    def _repeat(self, subject: str, make: Callable[[], object]) -> None:
        fault = f"{subject} is different each time; draw from a seeded `random.Random`"
        self.tally.note("determinism", subject, None if make() == make() else fault)

    def _has(self, language: Language) -> bool:
        return any(trial.language.sets == language.sets for trial in self.trials)

    def _add(self, language: Language, problem: Problem) -> None:
        if any(t.problem is problem and t.language.sets == language.sets for t in self.trials):
            return
        lead = problem.lead if problem.lead in problem.sizes else problem.sizes[0]
        cases = [problem.task(size) for size in dict.fromkeys([lead, *problem.sizes[:3]])]
        self._repeat(f"the task {problem.name}:{lead}", lambda: _contents(problem.task(lead)))
        blueprint = self.registry.engine(language, [problem.verifier]).blueprint
        verifier, store = self.registry.verifiers[problem.verifier], Store.of(language)
        for case in [*problem.tests(lead), *cases]:
            if case.signature != cases[0].signature:
                raise InputError(f"the sizes {lead} and {case.number} have values of other types")
            machine = Machine(blueprint, verifier, store, store.free, case)
        for show in filter(None, (problem.output, problem.draw)):
            json.dumps(show(machine))
        self.trials.append(Trial(language, cases, problem, _unfed(language, cases)))

    def _cover(self, each: InstructionSet) -> None:
        """Try a set on the problems that have its state, and on invented cases."""
        instructions = instructions_of(each)
        language = next((t.language for t in self.trials if each in t.language.sets), None)
        if language is None:
            language = self._host(each)
            parts = {part for token in instructions for part in token.parts if not part.passive}
            for problem in self.registry.problems.of(self.plugin):
                if parts & self.registry.verifiers[problem.verifier].watches:
                    self._add(language, problem)
        if not any(each in trial.language.sets for trial in self.trials):
            self._invent(language, instructions)
        elif language.typed and (stateless := [t for t in instructions if not own_parts(t.parts)]):
            # A blank State may be one that its instructions were never meant for.
            self._invent(language, stateless, {t.name for t in instructions if t not in stateless})

    def _host(self, each: InstructionSet) -> Language:
        """A language that has the set: a named one, or one with the core's where they can meet."""
        named = [spec.name for spec in self.registry.languages if each.name in spec.instructions]
        made = [["integers", each.name], [each.name, "general"]][:: 1 if each.typed else -1]
        kinds = {kind for token in instructions_of(each) for kind in token.takes + token.gives}
        apart = kinds and kinds.isdisjoint([INT, BOOL, LIST])
        for name in named if apart else (*named, *made):
            with suppress(InputError):
                return self.registry.language(name)
        return self.registry.language([each.name])

    def _invent(
        self, language: Language, wanted: Sequence[Instruction], barred: Iterable[str] = ()
    ) -> None:
        rng, taken = Random(0), {kind for token in wanted for kind in token.takes}
        left_out = _unfed(language, []).union(barred)
        inputs: list[list[Value]] = [[n, rng.randint(0, 4)] for n in NUMBERS * 3]
        for i, each in enumerate(inputs if language.typed else ()):
            each += [[rng.randint(-3, 9) for _ in range(i % 6)]] * (LIST in taken)
            each += [round(rng.uniform(-2, 5), 2)] * (FLOAT in taken)
        results = (t.gives[-1] if t.gives else INT for t in wanted if t.name not in left_out)
        for cases in [[Case(each, gives=k) for each in inputs] for k in dict.fromkeys(results)] or [
            []
        ]:
            self.trials.append(Trial(language, cases, barred=left_out))


def _unfed(language: Language, cases: Sequence[Case]) -> frozenset[str]:
    tokens = (token for each in language.sets for token in instructions_of(each))
    return frozenset(token.name for token in tokens if lacks_tables(token, cases))


def _contents(case: Case) -> object:
    states = [{name: np.asarray(v).tolist() for name, v in vars(s).items()} for s in case.state]
    return repr((evolve(case, state=()), states))
