"""`fit` beside pyoperon and gplearn, on the Nguyen problems and the start of the Feynman set.

    python benchmarks/fit.py [SYSTEM[:NOISE] ...]

A SYSTEM is oops, pyoperon or gplearn, and NOISE a part of the data's spread, such as 0.01. Each
gets 200 points and two cores for 10 s, or for SECONDS_EACH. It is judged by its root-mean-square
error, relative to the true values, on 1,000 new points from ranges that are twice as wide. A line
for each problem goes to standard error, and the figures to standard output.

The problems are from Uy et al., "Semantically-based crossover in genetic programming" (2011), and
Udrescu and Tegmark, "AI Feynman" (2020).
"""

import os
import sys
from time import perf_counter

import numpy as np
import sympy

SECONDS = float(os.environ.get("SECONDS_EACH", 10))
BOUNDS = (1e-6, 1e-4, 1e-2)
PROBLEMS = {
    "Nguyen-1": ("x**3 + x**2 + x", {"x": (-1, 1)}),
    "Nguyen-2": ("x**4 + x**3 + x**2 + x", {"x": (-1, 1)}),
    "Nguyen-3": ("x**5 + x**4 + x**3 + x**2 + x", {"x": (-1, 1)}),
    "Nguyen-4": ("x**6 + x**5 + x**4 + x**3 + x**2 + x", {"x": (-1, 1)}),
    "Nguyen-5": ("sin(x**2)*cos(x) - 1", {"x": (-1, 1)}),
    "Nguyen-6": ("sin(x) + sin(x + x**2)", {"x": (-1, 1)}),
    "Nguyen-7": ("log(x + 1) + log(x**2 + 1)", {"x": (0, 2)}),
    "Nguyen-8": ("sqrt(x)", {"x": (0, 4)}),
    "Nguyen-9": ("sin(x) + sin(y**2)", {"x y": (0, 1)}),
    "Nguyen-10": ("2*sin(x)*cos(y)", {"x y": (0, 1)}),
    "Nguyen-11": ("x**y", {"x y": (0, 1)}),
    "Nguyen-12": ("x**4 - x**3 + y**2/2 - y", {"x y": (0, 1)}),
    "I.6.2a": ("exp(-t**2/2)/sqrt(2*pi)", {"t": (1, 3)}),
    "I.6.2": ("exp(-(t/s)**2/2)/(sqrt(2*pi)*s)", {"s t": (1, 3)}),
    "I.6.2b": ("exp(-((t - u)/s)**2/2)/(sqrt(2*pi)*s)", {"s t u": (1, 3)}),
    "I.8.14": ("sqrt((x2 - x1)**2 + (y2 - y1)**2)", {"x1 x2 y1 y2": (1, 5)}),
    "I.9.18": (
        "G*m1*m2/((x2 - x1)**2 + (y2 - y1)**2 + (z2 - z1)**2)",
        {"m1 m2 G x2 y2 z2": (1, 2), "x1 y1 z1": (3, 4)},
    ),
    "I.10.7": ("m/sqrt(1 - v**2/c**2)", {"m": (1, 5), "v": (1, 2), "c": (3, 10)}),
    "I.11.19": ("x1*y1 + x2*y2 + x3*y3", {"x1 x2 x3 y1 y2 y3": (1, 5)}),
    "I.12.1": ("mu*n", {"mu n": (1, 5)}),
    "I.12.2": ("q1*q2*r/(4*pi*e*r**3)", {"q1 q2 e r": (1, 5)}),
    "I.12.4": ("q*r/(4*pi*e*r**3)", {"q e r": (1, 5)}),
    "I.12.5": ("q*f", {"q f": (1, 5)}),
    "I.12.11": ("q*(f + b*v*sin(t))", {"q f b v t": (1, 5)}),
    "I.13.4": ("m*(v**2 + u**2 + w**2)/2", {"m v u w": (1, 5)}),
    "I.13.12": ("G*m1*m2*(1/r2 - 1/r1)", {"m1 m2 r1 r2 G": (1, 5)}),
    "I.14.3": ("m*g*z", {"m g z": (1, 5)}),
    "I.14.4": ("k*x**2/2", {"k x": (1, 5)}),
    "I.15.3x": (
        "(x - u*t)/sqrt(1 - u**2/c**2)",
        {"x": (5, 10), "u t": (1, 2), "c": (3, 20)},
    ),
    "I.15.3t": (
        "(t - u*x/c**2)/sqrt(1 - u**2/c**2)",
        {"x t": (1, 5), "c": (3, 10), "u": (1, 2)},
    ),
    "I.15.1": ("m*v/sqrt(1 - v**2/c**2)", {"m": (1, 5), "v": (1, 2), "c": (3, 10)}),
    "I.16.6": ("(u + v)/(1 + u*v/c**2)", {"c v u": (1, 5)}),
}
LATER = {
    "I.18.4": ("(m1*r1 + m2*r2)/(m1 + m2)", {"m1 m2 r1 r2": (1, 5)}),
    "I.18.12": ("r*f*sin(t)", {"r f": (1, 5), "t": (0, 5)}),
    "I.24.6": ("m*(w**2 + v**2)*x**2/4", {"m w v x": (1, 3)}),
    "I.26.2": ("asin(n*sin(t))", {"n": (0, 0.5), "t": (1, 5)}),
    "I.27.6": ("1/(1/a + n/b)", {"a b n": (1, 5)}),
    "I.29.16": ("sqrt(a**2 + b**2 - 2*a*b*cos(s - t))", {"a b s t": (1, 5)}),
    "I.30.3": ("i*sin(n*t/2)**2/sin(t/2)**2", {"i t n": (1, 3)}),
    "I.32.5": ("q**2*a**2/(6*pi*e*c**3)", {"q a e c": (1, 5)}),
    "I.34.1": ("w/(1 - v/c)", {"c": (3, 10), "v": (1, 2), "w": (1, 5)}),
    "I.34.14": ("w*(1 + v/c)/sqrt(1 - v**2/c**2)", {"c": (3, 10), "v": (1, 2), "w": (1, 5)}),
    "I.37.4": ("a + b + 2*sqrt(a*b)*cos(d)", {"a b d": (1, 5)}),
    "I.39.11": ("p*v/(g - 1)", {"g": (2, 5), "p v": (1, 5)}),
    "I.40.1": ("n*exp(-m*g*x/(k*t))", {"n m x t g k": (1, 5)}),
    "I.41.16": ("h*w**3/(pi**2*c**2*(exp(h*w/(k*t)) - 1))", {"w t h k c": (1, 5)}),
    "I.44.4": ("n*k*t*log(b/a)", {"n k t a b": (1, 5)}),
    "I.50.26": ("x*(cos(w*t) + a*cos(w*t)**2)", {"x w t a": (1, 3)}),
}
"""Later equations of the Feynman set, which `fit` was not developed on. LATER selects them."""


def sample(formula, ranges, count, wide, rng):
    """A wide range keeps its lower end, unless that is below 0."""
    bounds = {name: span for names, span in ranges.items() for name in names.split()}
    low, high = np.array(list(bounds.values()), float).T
    if wide:
        low, high = np.where(low < 0, [2 * low, 2 * high], [low, 2 * high - low])
    points = rng.uniform(low, high, (count, len(bounds)))
    return list(bounds), points, evaluate(formula, list(bounds), points)


def evaluate(formula, names, points):
    symbols = {name: sympy.Symbol(name) for name in names}
    function = sympy.lambdify(list(symbols.values()), sympy.sympify(formula, symbols))
    return function(*points.T) + np.zeros(len(points))


def oops(names, x, y):
    from oops_search import Settings
    from oops_symbolic import fit

    table = dict(zip([*names, "target"], [*x.T, y], strict=True))
    found = fit(table, Settings(time=SECONDS, jobs=2, fresh=True))
    return found.expression, lambda points: evaluate(found.expression, names, points)


def pyoperon(names, x, y):
    from pyoperon.sklearn import SymbolicRegressor

    model = SymbolicRegressor(
        allowed_symbols="add,sub,mul,div,pow,square,sqrt,exp,log,sin,cos,constant,variable",
        objectives=["r2", "length"],
        optimizer_iterations=5,
        max_length=30,
        generations=10**6,
        max_evaluations=10**12,
        epsilon=1e-12,
        uncertainty=[max(NOISE, 1e-5) * y.std()],
        n_threads=2,
        max_time=round(SECONDS),
        random_state=0,
    ).fit(np.asfortranarray(x), y)
    return model.get_model_string(model.model_, 4, names), model.predict


def gplearn(names, x, y):
    from gplearn.functions import make_function
    from gplearn.genetic import SymbolicRegressor

    exp = make_function(function=lambda v: np.exp(np.minimum(v, 100)), name="exp", arity=1)
    model = SymbolicRegressor(
        function_set=["add", "sub", "mul", "div", "sqrt", "log", "sin", "cos", exp],
        generations=1,
        feature_names=names,
        warm_start=True,
        n_jobs=2,
        random_state=0,
    )
    started = perf_counter()
    while perf_counter() - started < SECONDS:  # It has no time limit of its own.
        model.fit(x, y)
        if model.run_details_["best_fitness"][-1] < 1e-12:
            break
        model.generations += 1
    return str(model), model.predict


def errors(system):
    for seed, (name, (formula, ranges)) in enumerate(
        (LATER if "LATER" in os.environ else PROBLEMS).items()
    ):
        rng = np.random.default_rng([seed, 0])
        names, x, y = sample(formula, ranges, 200, False, rng)
        started = perf_counter()
        text, predict = system(names, x, y + NOISE * y.std() * rng.standard_normal(len(y)))
        seconds = perf_counter() - started
        _, new, true = sample(formula, ranges, 1000, True, rng)
        error = np.linalg.norm(predict(new) - true) / np.linalg.norm(true)
        print(name, f"{error:.1e} {seconds:.1f} s", text[:150], file=sys.stderr, flush=True)
        yield error


if __name__ == "__main__":
    np.seterr(all="ignore")
    everything = [f"{s}:{noise}" for noise in (0, 0.01) for s in ("oops", "pyoperon", "gplearn")]
    for part in sys.argv[1:] or everything:
        name, _, noise = part.partition(":")
        NOISE = float(noise or 0)
        found = np.array(list(errors(globals()[name])))
        counts = ", ".join(f"{np.sum(found < bound)} under {bound:g}" for bound in BOUNDS)
        print(f"{name}, noise {NOISE:g}: of {len(found)}, {counts}", flush=True)
