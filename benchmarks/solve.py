"""`solve` on outside task sets.

    python benchmarks/solve.py DATA [PART ...]

DATA holds lists/list_tasks.json (DreamCoder's list tasks) and, from the OEIS, oeis/stripped.gz and
oeis/core_ids.txt. The part `sympy` needs SymPy. SECONDS_EACH in the environment changes the
time for a task, which is 10 s. STARTER lets `solve` use the starter experience. A line for each
task goes to standard error, and the figures to standard output.
"""

import json
import multiprocessing
import os
import random
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from math import factorial, gcd
from pathlib import Path
from time import perf_counter

from oops_search import Sandbox, Settings, solve
from oops_sequences.oeis import read_stripped, terms_of

SECONDS = float(os.environ.get("SECONDS_EACH", 10))


def attempt(name, shown, everything, seconds=SECONDS):
    """The status of a search from what is shown, and whether it is right on everything."""
    solution = solve(shown, Settings(time=seconds, jobs=2, fresh="STARTER" not in os.environ))
    f = solution.python and Sandbox(solution.python)
    frozen = [[tuple(v) if isinstance(v, list) else v for v in pair] for pair in everything]
    right = bool(f) and all(f([x], 10**8) == y for x, y in frozen)
    print(
        name, solution.status, right, f"{solution.seconds:.2f}", solution.program, file=sys.stderr
    )
    return solution.status, right


def tally(title, outcomes):
    counts = Counter(outcomes)
    right = sum(count for (_, correct), count in counts.items() if correct)
    yield title, f"{right} of {counts.total()}"
    wrong = counts["solved", False]
    yield (
        "... `solved` but wrong on what was not shown",
        f"{wrong} of {wrong + counts['solved', True]}",
    )


def lists(data):
    tasks = json.loads((data / "lists" / "list_tasks.json").read_text())
    pairs = {task["name"]: [(e["i"], e["o"]) for e in task["examples"]] for task in tasks}
    yield from tally("List tasks", (attempt(name, p[:10], p) for name, p in pairs.items()))


def core_sequences(data):
    sequences = read_stripped(data / "oeis" / "stripped.gz")
    ids = (data / "oeis" / "core_ids.txt").read_text().split()
    return {name: terms_of(sequences[name]) for name in ids}


def sequence_outcomes(sequences):
    for name, terms in sequences.items():
        yield attempt(name, terms[: 2 * len(terms) // 3], list(enumerate(terms)))


def core(data):
    yield from tally("Core sequences", sequence_outcomes(core_sequences(data)))


def others(data):
    """A seeded sample of the other sequences, for tuning that leaves the core ones unseen."""
    sequences = read_stripped(data / "oeis" / "stripped.gz")
    names = random.Random(0).sample(sorted(sequences.keys() - core_sequences(data).keys()), 150)
    yield from tally(
        "Other sequences", sequence_outcomes({n: terms_of(sequences[n]) for n in names})
    )


def guess_with_sympy(terms, guesser):
    import sympy
    from sympy.concrete.guess import guess, guess_generating_function_rational

    shown = [sympy.Integer(term) for term in terms[: 2 * len(terms) // 3]]
    if guesser == "recurrence":
        coefficients = sympy.SeqPer(
            shown, (sympy.Symbol("n"), 0, len(shown) - 1)
        ).find_linear_recurrence(len(shown))
        while coefficients and len(shown) < len(terms):
            shown.append(sum(c * shown[-1 - i] for i, c in enumerate(coefficients)))
        return shown == terms
    if guesser == "generating function":
        x = sympy.Symbol("x")
        found = guess_generating_function_rational(shown, X=x)
        series = found and sympy.Poly(sympy.series(found, x, 0, len(terms)).removeO(), x)
        return bool(found) and [series.nth(i) for i in range(len(terms))] == terms
    i = sympy.Symbol("i0")
    return any(
        [f.subs(i, n + 1).doit() for n in range(len(terms))] == terms for f in guess(shown[:16])
    )


def sympy(data):
    """SymPy's three guessers share the time that `solve` has, on a core. Any one may be right."""
    import sympy as _  # noqa: F401 (the forks inherit it)

    def child(terms):
        for guesser in ("recurrence", "generating function", "guess"):
            with suppress(Exception):
                if guess_with_sympy(terms, guesser):
                    sys.exit(0)
        sys.exit(1)

    sequences, right = list(core_sequences(data).values()), 0
    for i in range(0, len(sequences), 2):
        fork, deadline = multiprocessing.get_context("fork"), perf_counter() + SECONDS
        processes = [fork.Process(target=child, args=[terms]) for terms in sequences[i : i + 2]]
        for process in processes:
            process.start()
        for process in processes:
            process.join(max(deadline - perf_counter(), 0))
            process.kill()
            process.join()
            right += process.exitcode == 0
    yield "SymPy's guessers on the core sequences", f"{right} of {len(sequences)}"


def command(*arguments):
    started = perf_counter()
    line = [
        sys.executable,
        "-m",
        "oops_search",
        *map(str, arguments),
        "--fresh",
        "--jobs",
        "2",
        "--json",
    ]
    result = json.loads(subprocess.run(line, stdout=subprocess.PIPE, check=False).stdout)
    return result, perf_counter() - started


def quick(data):
    rng = random.Random(0)
    fibonacci = [0, 1]
    while len(fibonacci) < 12:
        fibonacci.append(sum(fibonacci[-2:]))
    some_lists = [[rng.randint(0, 20) for _ in range(rng.randint(2, 7))] for _ in range(10)]
    some_pairs = [[k * rng.randint(1, 12), k * rng.randint(1, 12)] for k in range(1, 11)]
    tasks = {
        "Factorial": [factorial(n) for n in range(10)],
        "Fibonacci": fibonacci,
        "Sums of squares": [sum(i * i for i in range(n + 1)) for n in range(10)],
        "2ⁿ − 1": [2**n - 1 for n in range(10)],
        "gcd": [{"inputs": pair, "output": gcd(*pair)} for pair in some_pairs],
        "List sum": [{"input": xs, "output": sum(xs)} for xs in some_lists],
        "List reverse": [{"input": xs, "output": xs[::-1]} for xs in some_lists],
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "task.json")
        for name, task in tasks.items():
            path.write_text(json.dumps(task))
            runs = [command("solve", path) for _ in range(4)][1:]
            assert all(result["status"] == "solved" for result, _ in runs), runs
            search = statistics.median(result["seconds"] for result, _ in runs)
            yield (
                name,
                f"{search:.2f} s; the whole command {statistics.median(s for _, s in runs):.2f} s",
            )


def random_task(rng):
    count, high = rng.choice([5, 6, 8, 10, 12, 20, 30]), rng.choice([1, 3, 9, 20, 100, 1000, 10**6])

    def numbers(size=count, top=high):
        return [rng.randint(0, top) for _ in range(size)]

    def some_list():
        return numbers(rng.randint(1, 6), max(high, 20))

    inputs = rng.sample(range(100), count)
    return rng.choice(
        [
            numbers,
            lambda: sorted(numbers(top=max(high, 5 * count))),
            lambda: [x - high // 2 for x in numbers()],
            lambda: list(zip(inputs, numbers(), strict=True)),
            lambda: [((x, rng.randint(0, 50)), y) for x, y in zip(inputs, numbers(), strict=True)],
            lambda: [([x, *some_list()], rng.random() < 0.5) for x in inputs],
            lambda: [([x, *some_list()], rng.randint(0, high)) for x in inputs],
            lambda: [([x, *some_list()], some_list()) for x in inputs],
        ]
    )()


def noise(data):
    """A chance fit that counts as `solved` is a short one, so it turns up early or never."""
    rng = random.Random(0)
    statuses = Counter(attempt("noise", random_task(rng), [], seconds=1)[0] for _ in range(200))
    yield (
        "Random sequences and tables reported as `solved`, 1 s each",
        f"{statuses['solved']} of 200",
    )


def memory(data):
    def peak(seconds):
        terms = "81 3 977 12 4056 7 7 19 220 5 61 310"
        line = [sys.executable, "-m", "oops_search", "solve", terms, "--time", str(seconds)]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(line, **quiet) as process:
            return os.wait4(process.pid, 0)[2].ru_maxrss / 1024

    peak(0.1)
    short, long = peak(SECONDS / 2), peak(6 * SECONDS)
    yield (
        f"Memory of `solve` after {SECONDS / 2:g} s and {6 * SECONDS:g} s",
        f"{short:.0f} and {long:.0f} MB",
    )


PARTS = {part.__name__: part for part in (quick, lists, core, others, noise, sympy, memory)}

if __name__ == "__main__":
    if len(sys.argv) < 2 or not PARTS.keys() >= set(sys.argv[2:]):
        sys.exit(f"{__doc__}\nThe parts: {', '.join(PARTS)}")
    for name in sys.argv[2:] or PARTS:
        for what, figure in PARTS[name](Path(sys.argv[1])):
            print(f"| {what} | {figure} |", flush=True)
