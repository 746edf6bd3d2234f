"""The speed of a plugin's instructions, beside that of the built-in ones with the same meaning.

    python benchmarks/plugin.py

The plugin is a single file, loaded as `--plugin` would. It is written as an author might, with a
helper and a global constant. Both languages have the same tokens and weights, so they do the same
steps. Runs alternate, on one thread, and the best of each is kept. The status is 1 if the plugin is
more than 10% slower.
"""

import sys
import tempfile
from pathlib import Path
from time import process_time

from oops_search import Case, InstructionSet, Registry, Settings, Shortcuts, Workers
from oops_search.machine.language import Language
from oops_search.machine.machine import Store
from oops_search.search.loader import Loader
from oops_search.search.replay import run_compiled
from oops_search.search.tree import Tree

RUNS = 7
TOKENS = "add sub mul mod inc double loop"
PLUGIN = """
from collections.abc import Callable
from oops_search import Clock, InstructionSet, hookimpl

ONE = 1
mine = InstructionSet("mine", typed=True, constants={1: 8, 2: 10})

def plus(a, b):
    return a + b

@mine(weight=24)
def add(x: int, y: int) -> int:
    return plus(x, y)

@mine(weight=16)
def sub(x: int, y: int) -> int:
    return x - y

@mine(weight=24)
def mul(x: int, y: int) -> int:
    return x * y

@mine(weight=8)
def mod(x: int, y: int) -> int:
    return x % y

@mine(weight=8)
def inc(x: int) -> int:
    return plus(x, ONE)

@mine(weight=6)
def double(x: int) -> int:
    return plus(x, x)

@mine(weight=8)
def loop(value: int, times: int, body: Callable[[int, int], int], clock: Clock) -> int:
    clock.charge(times)
    for i in range(times):
        value = body(value, i + ONE)
    return value

@hookimpl
def oops_instruction_sets():
    return [mine]
"""


def loader(registry, language, program=""):
    engine, store = registry.engine(language, ["output"]), Store().extend(language.parse(program))
    return Loader(engine, registry.verifiers["output"], store, 1)


def long_run(registry, language, workers):
    program = loader(registry, language, "1 x loop v1 double v0 add v0 mul inc 2 sub y mod ; end")
    machine = program.load(Case([20_000_000, 1009], 0))
    return run_compiled(program.engine, machine, 10**10, workers).steps


def search(registry, language, workers):
    before = workers.effort.steps
    tree = Tree(loader(registry, language), [Case([7], 1_000_003_919)], Shortcuts(startup=50))
    list(workers.phase(tree, 2.0**41))
    return workers.effort.steps - before


def main():
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "mine.py")).write_text(PLUGIN)
        registry = Registry([path])
    builtin = InstructionSet("builtin", typed=True, constants={1: 8, 2: 10})
    builtin.borrow(registry.instruction_sets["integers"], TOKENS)
    languages, worst = [Language("builtin", [builtin]), registry.language("mine")], 0
    print("| Work | Steps | Built in, steps/s | Plugin, steps/s | Plugin's time |")
    print("| --- | --- | --- | --- | --- |")
    with Workers(Settings(jobs=1)) as workers:
        for title, work in [("One long program", long_run), ("A phase of search", search)]:
            (steps,) = {work(registry, language, workers) for language in languages}
            times = {language: [] for language in languages}
            for language in languages * RUNS:
                started = process_time()
                work(registry, language, workers)
                times[language].append(process_time() - started)
            ours, theirs = map(min, times.values())
            rates = f"{steps / ours:.3g} | {steps / theirs:.3g}"
            print(f"| {title} | {steps:.3g} | {rates} | {theirs / ours:.1%} |")
            worst = max(worst, theirs / ours)
    return worst > 1.1


if __name__ == "__main__":
    sys.exit(main())
