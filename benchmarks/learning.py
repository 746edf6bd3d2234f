"""What learning gains, and how much of that is due to weights, to reuse and to compression.

    python benchmarks/learning.py DATA [PART[:MODE,...][:SECONDS] ...]

DATA is as for solve.py. The modes are all, none, weights, reuse and compression. `mine` leaves its
experience in the folder that KEEP names, if any, where `opening` and `stitch` look for it. The
part `stitch` needs stitch_core.
"""

import json
import os
import random
import resource
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from time import perf_counter

from oops_search import (
    Learner,
    Learning,
    Prior,
    Registry,
    Sandbox,
    Searcher,
    Settings,
    Vocabulary,
    Workers,
    train,
)
from oops_search.examples.reading import read_examples
from oops_search.learning.compression import compress
from oops_search.learning.experience import Experience
from oops_search.solving.solver import Solver
from oops_sequences.mining import mine as mine_file
from oops_sequences.oeis import read_stripped, terms_of

MODES = {
    "all": True,
    "none": False,
    "weights": Learning(reuse=False, compression=False),
    "reuse": Learning(weights=False, compression=False),
    "compression": Learning(weights=False, reuse=False),
}
SCRATCH = tempfile.TemporaryDirectory()
FOLDER = Path(os.environ.get("KEEP", SCRATCH.name))


def settings(mode, seconds, experience=None):
    return Settings(seconds, 2, learning=MODES[mode], experience=experience, fresh=True)


def new_file(name):
    (path := FOLDER / name).unlink(missing_ok=True)
    return path


def recursion(data, modes, seconds=300):
    for mode in modes:
        result = train("recursion", settings(mode, seconds))
        general = [stage.name for stage in result.stages if stage.general]
        outcome = f"{len(general)} of {len(result.stages)} stages" + ", Hanoi too" * (
            "hanoi" in general
        )
        yield f"`recursion`, {mode}", f"{outcome}; {result.seconds:.1f} s; {result.steps:.3g} steps"


def control(data, modes, seconds=300):
    stage = {"problem": "hanoi", "sizes": "3", "instructions": ["arithmetic", "recursion", "pegs"]}
    result = train({"uniform": True, "stage": [stage]}, settings("none", seconds))
    yield (
        "Its last stage alone",
        f"{result.status} in {result.seconds:.0f} s; {result.steps:.3g} steps",
    )


def lists(data, modes, seconds=10, uniform=False):
    """Each test starts from the same experience, so that no family helps itself."""
    tasks = json.loads((data / "lists" / "list_tasks.json").read_text())
    family = {task["name"]: task["name"].split(" with ")[0] for task in tasks}
    families = sorted(set(family.values()))
    taught = set(random.Random(int(os.environ.get("SEED", 0))).sample(families, len(families) // 2))
    pairs = {task["name"]: [(e["i"], e["o"]) for e in task["examples"]] for task in tasks}
    stages = []
    for number, name in enumerate(name for name in pairs if family[name] in taught):
        path = Path(SCRATCH.name, f"{number}.json")
        path.write_text(json.dumps([{"input": x, "output": y} for x, y in pairs[name]]))
        stages.append({"examples": str(path)})
    registry = Registry()
    vocabulary = Vocabulary.of(registry, registry.language("typed"), Prior(uniform=uniform))
    tests = [name for name in pairs if family[name] not in taught]

    def steps_of(mode):
        learned, steps = new_file(f"lists-{mode}.db"), {}
        if MODES[mode]:
            train(
                {"stage": stages, "ordered": False, "time": seconds, "uniform": uniform},
                settings(mode, None, learned),
            )
        for name in tests:
            copy = shutil.copy(learned, new_file("copy.db")) if MODES[mode] else None
            chosen = settings(mode, seconds, copy)
            with Learner(chosen, registry) as learner, Workers(chosen) as workers:
                searcher = Searcher(vocabulary, workers, learner)
                found = Solver(read_examples(pairs[name][:10]), searcher).solve()
            f = found.python and Sandbox(found.python)
            frozen = [
                [tuple(v) if isinstance(v, list) else v for v in pair] for pair in pairs[name]
            ]
            if f and all(f([x]) == y for x, y in frozen):
                steps[name] = found.steps
            print(
                mode,
                name,
                name in steps,
                found.status,
                found.steps,
                found.bits,
                found.program,
                sep="\t",
                file=sys.stderr,
            )
        return steps

    plain = steps_of("none")
    yield (
        f"List tasks of {len(families) - len(taught)} new families, none",
        f"{len(plain)} of {len(tests)} right",
    )
    for mode in (mode for mode in modes if mode != "none"):
        steps = steps_of(mode)
        both = sorted(steps.keys() & plain.keys())
        total = sum(plain[name] for name in both) / sum(steps[name] for name in both)
        mean = statistics.geometric_mean(plain[name] / max(steps[name], 1) for name in both)
        yield (
            f"... {mode}",
            f"{len(steps)} right; steps on the {len(both)} that both solve: "
            f"without learning over with, {total:.2f} in all, {mean:.2f} in the geometric mean",
        )


def uniform(data, modes, seconds=10):
    """The same without the language's hand-set weights, as in a new domain."""
    return lists(data, modes, seconds, uniform=True)


def mine(data, modes, seconds=600):
    """A seeded sample of the results is run again, unmetered, on all its terms."""
    path = data / "oeis" / "stripped.gz"
    for mode in modes:
        marks = [1200, 600, 180]
        history = {}

        def note(progress, marks=marks, history=history):
            if marks and progress.seconds >= marks[-1]:
                history[marks.pop()] = progress.task.split()[0]
            if int(progress.seconds) % 30 == 0 and progress.seconds % 1 < 0.15:
                print(progress, file=sys.stderr)

        result = mine_file(
            path, settings(mode, seconds, new_file(f"mine-{mode}.db")), on_progress=note
        )
        sequences = read_stripped(path)
        for each in random.Random(0).sample(result.found, min(result.solved, 500)):
            exec(each.python, space := {})
            terms = terms_of(sequences[each.id])
            assert [space["f"](n) for n in range(len(terms))] == terms, each
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        earlier = "".join(f"; {count} after {mark} s" for mark, count in history.items())
        yield f"`mine` for {seconds:g} s, {mode}", f"{result.solved:,}{earlier}; {peak:.0f} MB"


OPENING = """
import os, sys, oops_search
def note(progress):
    if progress.candidates:
        os._exit(0)
oops_search.solve(sys.argv[1], oops_search.Settings(experience=sys.argv[2]), on_progress=note)
"""


def opening(data, modes, seconds=None):
    """From the start of the process to its first candidate, or to an answer from memory."""
    path = shutil.copy(FOLDER / "mine-all.db", new_file("copy.db"))
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("DELETE FROM solutions WHERE rowid > 50000")
        count, _, last = db.execute(
            "SELECT count(*), max(rowid), examples FROM solutions"
        ).fetchone()
    for what, terms in [("search", "81 3 977 12 4056 7 7 19 220 5"), ("answer one again", last)]:
        times = []
        for _ in range(3):
            started = perf_counter()
            subprocess.run([sys.executable, "-c", OPENING, terms, path], check=True)
            times.append(perf_counter() - started)
        yield f"Open {count:,} solutions and {what}", f"{statistics.median(times):.2f} s"


def stitch(data, modes, seconds=None):
    """Both compress the same programs, and are scored in Stitch's measure: a leaf costs 1."""
    import stitch_core

    def lambdas(node, depth=0):
        if node.variable is not None:
            return f"${node.variable}"
        operands = (
            "(lam " * len(binds or ()) + lambdas(operand) + ")" * len(binds or ())
            for operand, binds in zip(node.operands, node.binds, strict=True)
        )
        return f"({' '.join([node.name, *operands])})" if node.operands else node.name

    def leaves(texts):
        return sum(
            t not in ("lam", ";", "end")
            for text in texts
            for t in text.replace("(", " ").replace(")", " ").split()
        )

    with Experience(FOLDER / "mine-weights.db", Registry(), written=False) as mined:
        records = list({record.lesson: record for record in mined.solved()}.values())
        records = random.Random(0).sample(records, 2000)
        programs = [(record, mined.definitions[record.program]) for record in records]
    with Experience(None, Registry()) as experience:
        experience.add(programs)
        dictionary = experience.dictionary(records[0].lesson.language)
        texts = [
            lambdas(dictionary.parse(r.lesson.body, r.lesson.signature.takes)) for r in records
        ]
        started = perf_counter()
        words = len(compress(experience).words)
        ours = perf_counter() - started, leaves(experience.tokens().elements())
    started = perf_counter()
    found = stitch_core.compress(texts, iterations=words, max_arity=3, threads=1)
    theirs = (
        perf_counter() - started,
        leaves([*found.rewritten, *(a.body for a in found.abstractions)]),
    )
    for name, (taken, size) in [("`compress`", ours), ("stitch_core", theirs)]:
        yield (
            f"{name}: {words} words for 2,000 programs",
            f"{leaves(texts):,} leaves to {size:,} in {taken:.2f} s",
        )


PARTS = {
    part.__name__: part for part in (recursion, control, lists, uniform, mine, opening, stitch)
}

if __name__ == "__main__":
    wanted = [argument.split(":") for argument in sys.argv[2:] or PARTS]
    if len(sys.argv) < 2 or not PARTS.keys() >= {name for name, *_ in wanted}:
        sys.exit(f"{__doc__}\nThe parts: {', '.join(PARTS)}")
    for name, *more in wanted:
        modes = more[0].split(",") if more and more[0] else list(MODES)
        for what, figure in PARTS[name](Path(sys.argv[1]), modes, *map(float, more[1:])):
            print(f"| {what} | {figure} |", flush=True)
