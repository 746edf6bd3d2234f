"""`run`: one program on one task, traced if asked."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress

from attrs import field, frozen

from oops_search.errors import InputError
from oops_search.machine.bias import Bias
from oops_search.machine.blocks import Scope
from oops_search.machine.faults import watch
from oops_search.machine.interpreter import Interpreter
from oops_search.machine.language import END, Language, Program
from oops_search.machine.machine import Case, Machine, Store
from oops_search.machine.parts import AuxStack, Clock, DataStack, Journal
from oops_search.machine.rules import check
from oops_search.machine.state import Cells
from oops_search.plugins.offers import Problem
from oops_search.plugins.registry import Plugin, Registry
from oops_search.results import Result, Status
from oops_search.search.levin import TimeUp, Workers
from oops_search.search.loader import Loader
from oops_search.search.replay import Verdict, replay, run_plain
from oops_search.search.settings import Settings

MAX_OUTPUT = 100_000


@frozen
class Step:
    """The machine after a token. A block's tokens come before the instruction that runs them."""

    t: int
    token: str
    stacks: dict[str, list[int]]
    drawing: str | None


@frozen(kw_only=True)
class RunResult(Result):
    verdict: Verdict | None
    """Why the program stopped, unless it was stopped from outside."""
    fault: str | None = None
    """The line of an instruction that stopped it, and how, if it was in plain Python then."""
    output: object = None
    truncated: bool = False
    stacks: dict[str, list[int]] | None = None
    drawing: str | None = None


@frozen(eq=False)
class Apart(Loader):
    """Loads a program that runs apart from any search, and notes why it halts."""

    faults: list[str] = field(factory=list)

    def load(self, case: Case) -> Machine:
        machine = super().load(case)
        watch(machine[Interpreter], self.faults.append)
        machine[Journal].entries = Cells(MAX_OUTPUT + 1)
        if Bias in machine.parts:
            # With no search to bias, a solver should not fail for want of the program it boosts.
            machine[Bias].idle = len(self.store.programs) == len(self.engine.language.words)
        return machine


def run(
    program: str,
    task: str,
    *,
    language: str | None = None,
    frozen: Iterable[str] = (),
    time: float | str | None = None,
    plugins: Iterable[Plugin] = (),
    on_step: Callable[[Step], None] | None = None,
) -> RunResult:
    """Run a program on a task such as `hanoi:5`. `frozen` gives the discovered programs, in order.

    `language` is a name, or names of instruction sets joined by `+`. By default it is the problem's
    own, or else the first that has the program's tokens.
    """
    registry = Registry(plugins)
    problem, case = _task(task, registry)
    spoken = (
        registry.language(language)
        if language
        else _language_of(program, problem.language, registry)
    )
    engine = registry.engine(spoken, [problem.verifier])
    store = Store.of(spoken)
    for text in frozen:
        store = store.freeze(spoken.parse(text))
    store, start = store.extend(_parse(program, spoken, case)), store.free
    loader = Apart(engine, registry.verifiers[problem.verifier], store, start)
    with Workers(Settings(time=time, jobs=1)) as workers:
        try:
            if on_step:
                ended = run_plain(_traced(loader.load(case), problem, on_step), case.steps, workers)
            else:
                ended = replay(loader, case, workers)
        except (TimeUp, KeyboardInterrupt) as stop:
            status = Status.NOT_FOUND if isinstance(stop, TimeUp) else Status.INTERRUPTED
            steps = workers.effort.steps
            return RunResult(
                status=status, seconds=workers.seconds, candidates=1, steps=steps, verdict=None
            )
    machine = ended.machine
    finished = ended.verdict in (Verdict.SOLVED, Verdict.ENDED)
    output = problem.output(machine) if problem.output else machine.answer() if finished else None
    return RunResult(
        status=Status.SOLVED if ended.verdict is Verdict.SOLVED else Status.NOT_FOUND,
        seconds=workers.seconds,
        candidates=1,
        steps=ended.steps,
        verdict=ended.verdict,
        fault=loader.faults[-1] if loader.faults else None,
        output=output[:MAX_OUTPUT] if isinstance(output, list) else output,
        truncated=isinstance(output, list) and len(output) > MAX_OUTPUT,
        stacks=_stacks(machine),
        drawing=problem.draw(machine) if problem.draw else None,
    )


def _task(text: str, registry: Registry) -> tuple[Problem, Case]:
    name, _, size = text.strip().partition(":")
    problem = registry.problems[name]
    if not re.fullmatch(r"\s*-?[0-9]{1,100}", size):
        raise InputError(f"write a task as a problem and a size, like {name}:{problem.lead}")
    return problem, problem.task(int(size))


def _language_of(text: str, usual: str, registry: Registry) -> Language:
    """The problem's own language, unless only another has all the program's tokens."""
    for name in (usual, *registry.languages.names()):
        with suppress(InputError):
            (language := registry.language(name)).parse(text)
            return language
    return registry.language(usual)


def _parse(text: str, language: Language, case: Case) -> Program:
    program = language.parse(text)
    if not program:
        raise InputError("the program is empty")
    if language.typed:
        end = language.numbers[END.name]
        program += () if end in program else (end,)
        check(language, program, case.signature)
    return program


def _stacks(machine: Machine) -> dict[str, list[int]]:
    other = ("variables", Scope) if machine.blueprint.language.typed else ("Ds", AuxStack)
    named = (("ds", DataStack), other)
    return {name: machine[part].contents() for name, part in named if part in machine.parts}


def _traced(machine: Machine, problem: Problem, on_step: Callable[[Step], None]) -> Machine:
    interpreter, language = machine[Interpreter], machine.blueprint.language
    step = interpreter.step

    def traced(token: int) -> int:
        try:
            return step(token)
        finally:
            known = token in language.tokens or language.typed
            name = language.spell([token]) if known else str(token)
            drawing = problem.draw(machine) if problem.draw else None
            on_step(Step(machine[Clock].t, name, _stacks(machine), drawing))

    vars(interpreter)["step"] = traced
    return machine
