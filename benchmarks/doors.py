"""The time of every command and public function: cold and warm, on small and on large input.

    python benchmarks/doors.py [NAME ...]

Cold is with an empty cache. Warm is the median of three runs, and "in Python" that of three
calls in a process that has made one already. The inputs are made up here, and nothing was tuned on
them.
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from shutil import copy
from time import perf_counter

import oops_search
import oops_symbolic
from oops_search import Settings
from oops_sequences.mining import mine

HANOI = "defnp c4 calltp c3 c5 calltp endnp"
SCRIPT = """import oops_search
def M(p: int) -> int:
    return {body}
print(oops_search.{call})"""


def write(name, lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines))
    return name


def sequences(count):
    rng = random.Random(count)

    def line(number):
        a, b, c, k = (rng.randint(1, 9) for _ in range(4))
        law = rng.choice([lambda n: a * n**2 + b * n, lambda n: c * (k + 1) ** n + n // a])
        return f"A{number:06} ,{','.join(str(law(n) + number) for n in range(14))},"

    return write(f"stripped{count}", map(line, range(1, count + 1)))


def experience(count):
    if not Path(name := f"mined{count}.db").exists():
        mine(sequences(count), Settings(time=20, experience=name))
    return copy(name, "copy.db")


def table(rows):
    rng = random.Random(rows)
    points = [(rng.uniform(1, 4), rng.uniform(1, 4)) for _ in range(rows)]
    return write(f"table{rows}.csv", ["u,v,w", *(f"{u},{v},{u * u / (u + v)}" for u, v in points)])


def chain(links):
    return " -> ".join([*(f"(P{i} -> P{i + 1})" for i in range(links)), f"P0 -> P{links}"])


def command(name, function, *arguments, options=()):
    return ["-m", "oops_search", *name.split(), *arguments, *options], lambda: function(*arguments)


def script(body, call):
    source = SCRIPT.format(body=body, call=call)
    return ["-c", source], lambda: exec(source, {"print": id})


# Each makes, for the scale 1 or 10, the arguments of `python` and a function that does the same.
DOORS = {
    "solve": lambda k: command(
        "solve", oops_search.solve, " ".join(str(n * n + n + 1) for n in range(1, 1 + 10 * k))
    ),
    "mine": lambda k: command(
        "mine", lambda f: mine(f, Settings(time=20)), sequences(100 * k), options=["--time", "20s"]
    ),
    "train": lambda k: command("train", oops_search.train, "sum" if k == 1 else "recurrences"),
    "run": lambda k: command("run", oops_search.run, HANOI, f"hanoi:{2 * k}"),
    "show": lambda k: command("show", oops_search.show, experience(100 * k)),
    "compress": lambda k: command("compress", oops_search.compress, experience(100 * k)),
    "report": lambda k: command("report", oops_search.report, experience(100 * k)),
    "plugins": lambda k: command("plugins", oops_search.list_plugins),
    "plugins check": lambda k: command(
        "plugins check", oops_search.check_plugin, "factorial" if k == 1 else "lists"
    ),
    "equation": lambda k: command(
        "equation", oops_symbolic.equation, " + ".join(f"(x - a)/{i + 2}" for i in range(2 * k))
    ),
    "integrate": lambda k: command(
        "integrate", oops_symbolic.integrate, " + ".join(f"x*cos({i + 2}x)" for i in range(k))
    ),
    "prove": lambda k: command("prove", oops_symbolic.prove, chain(k)),
    "fit": lambda k: command("fit", oops_symbolic.fit, table(100 * k)),
    "invert": lambda k: script("p * p % 1000003", f"invert(M, {(613 * k) ** 2 % 1000003})"),
    "maximize": lambda k: script(f"p * ({90 * k} - p)", f"maximize(M, enough={(45 * k) ** 2})"),
}


def timed(action):
    started = perf_counter()
    result = action()
    return perf_counter() - started, result


def python(arguments, **environment):
    whole = [sys.executable, *arguments]
    done = subprocess.run(whole, capture_output=True, text=True, env=os.environ | environment)
    assert done.returncode == 0, (arguments, done.stdout[-300:], done.stderr[-300:])
    return done


def median(action):
    action()
    return f"{statistics.median(timed(action)[0] for _ in range(3)):.2f} s"


def row(name):
    with tempfile.TemporaryDirectory() as empty:
        arguments = DOORS[name](1)[0]
        seconds, _ = timed(lambda: python(arguments, OOPS_CACHE_DIR=empty))
        cells = [f"{seconds:.1f} s", str(len([*Path(empty).glob("kernels/*")]))]
    for scale in (1, 10):
        arguments, function = DOORS[name](scale)
        cells += [median(lambda a=arguments: python(a)), median(function)]
    return cells


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        print("| | Cold | Compiles | Warm | In Python | Large | In Python |\n" + "| --- " * 7 + "|")
        for name in sys.argv[1:] or DOORS:
            print(f"| `{name}` | {' | '.join(row(name))} |", flush=True)
        print("--help:", median(lambda: python(["-m", "oops_search", "--help"])))
