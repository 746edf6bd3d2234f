"""`prove`, `integrate` and `train algebra` on outside task sets.

    python benchmarks/symbolic.py DATA [PART ...]

DATA holds principia/pmproofs.txt, and integrals/moses.mac and stewart.mac. The parts are algebra,
principia, principia-alone (with --no-learning), moses and stewart. SECONDS_EACH changes their
time limits. The answers in the files are read only to compare lengths. A line for each integral
goes to standard error, and the figures to standard output.
"""

import multiprocessing
import os
import re
import statistics
import sys
from functools import cache
from pathlib import Path
from random import Random
from time import perf_counter

import sympy

from oops_search import Settings, train
from oops_symbolic import integrate, prove
from oops_symbolic.notation import read


def parse(text, variable):
    reading = read(text, variable)
    return reading.formula, reading.x


def settings(seconds, learning=True):
    time = float(os.environ.get("SECONDS_EACH", seconds))
    return Settings(time=time, jobs=2, fresh=True, learning=learning)


def algebra(data):
    result = train("algebra", settings(120))
    last = result.stages[-1]
    yield "`oops train algebra`", f"{last.status} in {result.seconds:.2f} s: {last.program}"


def principia(data, learning=True):
    path = data / "principia" / "pmproofs.txt"
    result = prove(path, settings(600, learning))
    known = map(int, re.findall(r"; ! (\d+) steps?", path.read_text()))
    pairs = [(len(p.proof), n) for p, n in zip(result.proofs, known, strict=True) if p.proof]
    ratios = [ours / theirs for ours, theirs in pairs]
    yield "Proved", f"{result.proved} of {len(result.proofs)} in {result.seconds:.1f} s"
    yield "Lemmas and derived rules", f"{result.lemmas} and {len(result.rules)}"
    yield "As short as the shortest known", sum(ratio <= 1 for ratio in ratios)
    yield "Length over that: median and most", f"{statistics.median(ratios):.1f}, {max(ratios):.0f}"
    yield "The longest proof", max(pairs)[0]


def principia_alone(data):
    return principia(data, learning=False)


def by_sympy(formula, x, results):
    started = perf_counter()
    answer = sympy.integrate(formula, x)
    results.put((not answer.has(sympy.Integral), perf_counter() - started))


@cache
def sympy_solves(text, variable):
    """A closed form is taken on trust."""
    context = multiprocessing.get_context("fork")
    results = context.Queue()
    process = context.Process(target=by_sympy, args=(*parse(text, variable), results))
    process.start()
    process.join(settings(5).time)
    process.kill()
    return results.get() if process.exitcode == 0 else (False, settings(5).time)


def is_right(answer, text, variable):
    """Apart from the product's own check: a difference quotient, wherever the integrand is real."""
    formula, x = parse(text, variable)
    antiderivative, rng, step = sympy.sympify(answer), Random(1), sympy.Rational(1, 10**15)
    for _ in range(8):
        at = {s: sympy.Rational(rng.randint(-3000, 3000), 997) for s in {x, *formula.free_symbols}}
        wanted = formula.evalf(50, subs=at)
        if wanted.is_real:
            a, b = (antiderivative.evalf(50, subs=at | {x: at[x] + d}) for d in (-step, step))
            if not abs((b - a) / (2 * step) - wanted) < 1e-12 * (1 + abs(wanted)):
                return False
    return True


def integrals(path):
    problems = re.findall(r"^\[([^,]+),(\w+),\d+,", path.read_text(), re.MULTILINE)
    integrate("x*exp(x)", settings(5))  # The compile, and SymPy's own imports for its children.
    sympy.integrate(sympy.sympify("sqrt(x)*log(x) + exp(x)*sin(x) + 1/(x**3 + 1)"))
    rows = []
    for text, variable in problems:
        started = perf_counter()
        answer = integrate(text, settings(5), variable=variable).expression
        seconds = perf_counter() - started
        theirs = sympy_solves(text, variable)
        right = bool(answer) and is_right(answer, text, variable)
        print(right, theirs[0], f"{seconds:.2f}", text, "=>", answer, file=sys.stderr, flush=True)
        rows.append((text, bool(answer), right, seconds, *theirs))
    texts, found, right, seconds, solved, their_seconds = zip(*rows, strict=True)
    yield f"{path.stem}: right", f"{sum(right)} of {len(rows)}; SymPy {sum(solved)}"
    yield "... reported, but wrong", sum(found) - sum(right)
    medians = (statistics.median(each) for each in (seconds, their_seconds))
    yield "... median seconds, ours and SymPy's", ", ".join(f"{each:.3f}" for each in medians)
    yield "... all the seconds", f"{sum(seconds):.0f}, {sum(their_seconds):.0f}"
    only = [text for text, a, b in zip(texts, right, solved, strict=True) if a and not b]
    yield f"... only ours ({len(only)})", "  ".join(only)


def moses(data):
    return integrals(data / "integrals" / "moses.mac")


def stewart(data):
    return integrals(data / "integrals" / "stewart.mac")


if __name__ == "__main__":
    folder, *parts = sys.argv[1:]
    for part in parts or ["algebra", "moses", "stewart", "principia", "principia-alone"]:
        for title, figure in globals()[part.replace("-", "_")](Path(folder)):
            print(f"{title}: {figure}", flush=True)
