"""The OOPS paper's experiment, measured beside a textbook implementation in C.

    python benchmarks/paper.py PATH/TO/textbook [PART ...]

Run it on a quiet machine. It prints a table; `search` takes about five minutes, nearly all in C.
"""

import json
import math
import os
import random
import re
import resource
import statistics
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from time import perf_counter

from oops_search import TEXTBOOK, AuxStack, DataStack, Prior, Registry, Settings
from oops_search.machine.machine import Store
from oops_search.search.engine import Engine
from oops_search.search.levin import TimeUp, Workers
from oops_search.search.loader import Loader
from oops_search.search.replay import run_compiled
from oops_search.search.tree import Tree

REGISTRY = Registry()
CLASSIC = REGISTRY.language("classic")
BOOSTS = {"ones-twos": "c1 c2 by2 dec boostq", "hanoi": "c3 c4 c5 by2 dec boostq"}
TOWERS = "defnp c4 calltp c3 c5 calltp endnp"
COUNTS = re.compile(r"prefixes (\S+) instructions \S+ steps (\S+) seconds \S+ steps/s (\S+)")


def loader(problem, program="", frozen=(), take_turns=False):
    engine = Engine(CLASSIC, REGISTRY.verifiers_for(CLASSIC, []), take_turns)
    store = Store.of(CLASSIC)
    for text in frozen:
        store = store.freeze(CLASSIC.parse(text))
    verifier = REGISTRY.verifiers[REGISTRY.problems[problem].verifier]
    prior = Prior(boost=BOOSTS[problem].split())
    return Loader(engine, verifier, store.extend(CLASSIC.parse(program)), store.free, prior)


def find(problem, sizes, settings, last_phase=float("inf")):
    """A fresh search for one solver. Returns it, the last phase finished, and the workers."""
    shortcuts, finished = settings.shortcuts, 0
    cases = [REGISTRY.problems[problem].task(size) for size in sizes]
    tree = Tree(loader(problem, take_turns=not shortcuts.one_case), cases, shortcuts)
    with Workers(settings) as workers, suppress(TimeUp):
        for phase in workers.phases(shortcuts.startup):
            with closing(workers.phase(tree, phase)) as candidates:
                if found := next(candidates, None):
                    return CLASSIC.spell(found.tokens), phase, workers.seconds, workers.effort
            if (finished := phase) >= last_phase:
                break
    return None, finished, workers.seconds, workers.effort


def command(*arguments, **options):
    """The wall time of `oops`, and what it printed."""
    started = perf_counter()
    line = [sys.executable, "-m", "oops_search", *arguments]
    done = subprocess.run(line, capture_output=True, text=True, check=True, **options)
    return perf_counter() - started, done.stdout


def median(measure, runs=3):
    return statistics.median(measure() for _ in range(runs))


def in_c(baseline, *arguments):
    return subprocess.run([baseline, *arguments], capture_output=True, text=True).stdout


def start(baseline):
    short = ("run", TOWERS, "hanoi:12")
    with tempfile.TemporaryDirectory() as cache:
        env = os.environ | {"OOPS_CACHE_DIR": cache}
        yield "First compile, with the run", f"{command(*short, env=env)[0]:.1f} s"
        yield "Start with a cached kernel", f"{median(lambda: command(*short, env=env)[0]):.2f} s"
    yield "`oops --help`", f"{median(lambda: command('--help')[0]):.2f} s"


def train(baseline):
    command("train", "factorial")
    yield "`oops train factorial`", f"{median(lambda: command('train', 'factorial')[0]):.2f} s"
    command("run", TOWERS, "hanoi:12")
    runs = [command("train", "paper", "--fresh", "--jobs", "2", "--json") for _ in range(3)]
    assert all(stage["general"] for _, text in runs for stage in json.loads(text)["stages"])
    yield "`oops train paper --fresh`", f"{statistics.median(seconds for seconds, _ in runs):.1f} s"
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    yield "Peak memory of any command so far", f"{peak:.0f} MB"


def search(baseline):
    report = in_c(baseline, "find", "strings", "4", "5").splitlines()
    _, steps, rate = map(float, COUNTS.search(report[-1]).groups())
    runs = [find("ones-twos", [4, 5], Settings(jobs=1)) for _ in range(3)]
    assert all(report[-1].startswith(program) for program, *_ in runs)
    ours = statistics.median(seconds for _, _, seconds, _ in runs)
    yield (
        "Finding the 1ⁿ2ⁿ solver",
        f"{ours:.2f} s against {steps / rate:.0f} s: {steps / rate / ours:.0f}×",
    )

    # The first phase that the baseline reports.
    phase = 2.0 ** round(math.log2(float(report[0].split()[1])))
    prefixes, steps, rate = map(float, COUNTS.search(report[0]).groups())
    settings = Settings(jobs=1, shortcuts=TEXTBOOK)
    runs = sorted(
        (find("ones-twos", [5, 4], settings, phase)[2:] for _ in range(3)), key=lambda r: r[0]
    )
    seconds, effort = runs[1]
    ours = effort.steps / seconds
    yield "`--textbook` steps/s", f"{ours:.3g} against {rate:.3g}: {ours / rate:.1f}×"
    yield "The same, prefixes", f"{effort.candidates:.4g} against {prefixes:.4g}"
    yield (
        "The same, time",
        f"{seconds:.1f} s against {steps / rate:.1f} s: {steps / rate / seconds:.1f}×",
    )


def hanoi(baseline):
    solver = loader("hanoi", TOWERS)

    def rate(disks):
        with Workers(Settings(jobs=1)) as workers:
            machine = solver.load(REGISTRY.problems["hanoi"].task(disks))
            ended = run_compiled(solver.engine, machine, 10**12, workers)
            assert ended.verdict == "solved"
            return ended.steps / workers.seconds

    theirs = median(lambda: float(COUNTS.search(in_c(baseline, "run", "hanoi", "24", TOWERS))[3]))
    ours = median(lambda: rate(24))
    yield "Hanoi on 24 disks, steps/s", f"{ours:.3g} against {theirs:.3g}: {ours / theirs:.1f}×"
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    ours = rate(30)
    growth = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024
    yield "Hanoi on 30 disks", f"{ours:.3g} steps/s; peak memory grew by {growth:.0f} MB"


def threads(baseline):
    one, two = (
        median(lambda jobs=jobs: find("hanoi", [3], Settings(jobs=jobs), 2.0**44)[2])
        for jobs in (1, 2)
    )
    yield "Two threads against one", f"{two:.2f} s against {one:.2f} s: {one / two:.2f}×"


def control(baseline):
    program, phase, seconds, effort = find("hanoi", [3, 1, 2], Settings(time=60, jobs=2))
    found = program or f"nothing up to T = {phase:.2g}"
    yield "Hanoi without 1ⁿ2ⁿ", f"{found}, in {seconds:.0f} s and {effort.steps:.2g} steps"


def agreement(baseline, count=20_000):
    """Random programs must end with the same verdict and, unless they halt, the same stacks."""
    rng, names, compared = random.Random(0), list(CLASSIC.numbers), 0
    engine = loader("hanoi").engine
    with Workers(Settings(jobs=1)) as workers:
        for _ in range(count):
            pools = (
                names if rng.random() < 0.45 else names[57:63] for _ in range(rng.randint(1, 14))
            )
            program, size = " ".join(map(rng.choice, pools)), rng.randint(1, 3)
            problem, theirs, frozen = rng.choice(
                [
                    ("ones-twos", "strings", []),
                    ("hanoi", "hanoi", ["defnp 2toD", "defnp c1 calltp c2 endnp"]),
                ]
            )
            machine = loader(problem, program, frozen).load(REGISTRY.problems[problem].task(size))
            ended = run_compiled(engine, machine, 10**6, workers)
            if ended.verdict == "timed_out":
                continue
            verdict, ds, aux, _ = in_c(baseline, "run", theirs, str(size), program).splitlines()
            assert (verdict == "solved") == (ended.verdict == "solved"), program
            if ended.verdict != "illegal":
                stacks = [[int(cell) for cell in line.split()[1:]] for line in (ds, aux)]
                assert stacks == [machine[DataStack].contents(), machine[AuxStack].contents()], (
                    program
                )
                compared += 1
    yield "Agreement with the baseline", f"{count:,} random programs; the stacks of {compared:,}"


PARTS = {part.__name__: part for part in (start, train, hanoi, threads, search, control, agreement)}

if __name__ == "__main__":
    if len(sys.argv) < 2 or not PARTS.keys() >= set(sys.argv[2:]):
        sys.exit(f"{__doc__}\nThe parts: {', '.join(PARTS)}")
    for name in sys.argv[2:] or PARTS:
        for what, figure in PARTS[name](sys.argv[1]):
            print(f"| {what} | {figure} |", flush=True)
