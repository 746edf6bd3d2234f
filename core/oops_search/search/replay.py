"""Runs a finished program on one case: in plain Python, or in the kernel if that is slow."""

import sys
from enum import StrEnum

from attrs import frozen

from oops_search.kernel.memory import Memory
from oops_search.machine import interpreter
from oops_search.machine.interpreter import Interpreter
from oops_search.machine.machine import Case, Machine
from oops_search.machine.parts import Clock
from oops_search.search.engine import Engine
from oops_search.search.explorer import Budget, Counters, Explorer
from oops_search.search.levin import Workers
from oops_search.search.loader import Loader

PLAIN_STEPS = 20_000
"""Plain Python takes some hundredths of a second for so many steps."""
PYTHON_FRAMES = 5000
"""Room for the deepest recursion that the machine allows."""


class Verdict(StrEnum):
    SOLVED = "solved"
    ENDED = "ended"
    ILLEGAL = "illegal"
    TIMED_OUT = "timed_out"
    OVERFLOW = "overflow"


_VERDICTS = {
    interpreter.SOLVED: Verdict.SOLVED,
    interpreter.WANTS_TOKEN: Verdict.ENDED,
    interpreter.WRONG: Verdict.ENDED,
    interpreter.HALTED: Verdict.ILLEGAL,
    interpreter.TIMED_OUT: Verdict.TIMED_OUT,
    interpreter.UNDECIDED: Verdict.OVERFLOW,
}


@frozen
class Replay:
    """How a run ended, and the machine as it was then."""

    verdict: Verdict
    steps: int
    machine: Machine


def run_plain(machine: Machine, steps: int, workers: Workers | None = None) -> Replay:
    """Run with exact integers."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), PYTHON_FRAMES))
    clock = machine[Clock]
    clock.limit = steps
    if workers:
        vars(clock)["stopped"] = workers.check
    return Replay(_VERDICTS[machine[Interpreter].run()], clock.t, machine)


def run_compiled(
    engine: Engine, machine: Machine, steps: int, workers: Workers, memory: Memory | None = None
) -> Replay:
    """Run in the kernel, as the search of a tree that has no room to grow."""
    try:
        memory = memory or engine.memory([machine])
    except OverflowError:
        return Replay(Verdict.OVERFLOW, 0, machine)
    memory[Budget].phase, memory[Explorer].probability = steps, 1
    workers.load(engine)
    try:
        workers.call(memory, lambda: engine.explore(memory))
    finally:
        workers.effort.steps += memory[Counters].steps
    memory.unpack(machine)
    return Replay(_VERDICTS[memory[Explorer].outcome], memory[Counters].steps, machine)


def replay(loader: Loader, case: Case, workers: Workers) -> Replay:
    """Run a loader's code for as many steps as the case allows."""
    steps = case.steps
    if loader.engine.plain:
        return run_plain(loader.load(case), steps, workers)
    result = run_plain(loader.load(case), min(steps, PLAIN_STEPS))
    if result.verdict is Verdict.TIMED_OUT and steps > PLAIN_STEPS:
        result = run_compiled(loader.engine, loader.load(case), steps, workers)
        if result.verdict is Verdict.OVERFLOW:
            result = run_plain(loader.load(case), steps, workers)
    return result
