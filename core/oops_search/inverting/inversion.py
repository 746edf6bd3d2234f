"""`invert`: given a machine M and a value x, find p with M(p) = x."""

import math
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, suppress
from itertools import islice
from numbers import Real
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from attrs import frozen

from oops_search.examples.messages import shortened
from oops_search.inverting.inquiry import LAST_BITS
from oops_search.inverting.oracles import Oracle
from oops_search.inverting.trials import Algorithm, Trials, as_input
from oops_search.learning.learner import Learner
from oops_search.learning.records import Lesson
from oops_search.machine.blocks import TOLERANCE
from oops_search.machine.floats import as_float, bits_of
from oops_search.machine.values import FLOAT, kind_of
from oops_search.plugins.registry import Plugin
from oops_search.results import Progress, Result
from oops_search.search.levin import Workers
from oops_search.search.settings import Settings

DOMAIN = "invert"
REMEMBERED = 16
LAG = 2
ROUNDING = 4
"""In units of the last place: how far M may miss x, where p is no float and has no small step."""
RETRY_STEPS = 200_000
_earlier: WeakKeyDictionary[object, list[str]] = WeakKeyDictionary()
"""For each M that is still alive, its latest algorithms."""


@frozen(kw_only=True)
class Inversion(Result):
    """`algorithm(x)` is `p`. M was called `calls` times from Python, and perhaps `compiled`."""

    p: Any = None
    algorithm: Algorithm | None = None
    calls: int
    compiled: bool


def invert(
    M: Callable[[Any], Any],
    x: object,
    settings: Settings | None = None,
    *,
    time: float | str | None = None,
    cost: int = 20,
    within: range | None = None,
    length: int | None = None,
    takes: object = None,
    language: str | None = None,
    plugins: Iterable[Plugin] = (),
    on_progress: Callable[[Progress], None] = lambda progress: None,
) -> Inversion:
    """Find an algorithm that reads x, may call M, and returns a p with M(p) = x.

    The algorithms that have inverted M before are tried first. M's annotation, or `takes`, gives
    the type of p. Its integers are `within` a range, and a list has a `length`, if these are given.
    A call of M in the kernel is charged `cost` steps. The time limit is 30 seconds by default.
    """
    oracle, settings = Oracle(M, takes), (settings or Settings()).for_one_problem(time)
    read = as_input(x)
    is_number = isinstance(read, int | float) and abs(read) < 2**63
    gives = kind_of(read) if is_number and read is not None else None
    if gives and (oracle.returns is float or oracle.shape.kind == FLOAT):
        gives = FLOAT
    trials = Trials(oracle, gives, cost, within, length, language, plugins)
    if gives:
        assert isinstance(read, int | float)
        slack = 2 * TOLERANCE * (abs(read) or 1)
        trials.bounds[:] = read - slack, read + slack
    algorithm, p = None, None
    with Learner(settings, trials.registry) as learner, Workers(settings, on_progress) as workers:
        trials.begin(DOMAIN, x, workers)
        with workers.until_stopped(), closing(_attempts(trials, x, learner, workers)) as attempts:
            for algorithm, cells in islice(attempts, 1):
                p = oracle.shape.make(cells)
                _remember(trials, x, p, algorithm, learner, workers)
        return Inversion(
            **workers.outcome(algorithm is not None),
            p=p,
            algorithm=algorithm,
            calls=len(oracle.values),
            compiled=trials.compiled,
        )


def _attempts(
    trials: Trials, x: object, learner: Learner, workers: Workers
) -> Generator[tuple[Algorithm, tuple[int, ...]], None, None]:
    """The algorithms that succeed, with the cells of their p."""
    for program in _recalled(trials.oracle, learner):
        cells = trials.run(program, x, RETRY_STEPS)
        if cells is not None and _inverts(trials.oracle, cells, x):
            yield Algorithm(program, trials), cells
    inquiry = trials.inquiry(x, learner, workers, DOMAIN)
    for bits in range(1, LAST_BITS):
        if trials.compile(bits, workers):
            inquiry = trials.inquiry(x, learner, workers, DOMAIN)
        # The constants lag, so that an algorithm that would serve for other x too comes first.
        for phase in (trials.phase(inquiry, bits), trials.constants(bits - LAG, learner, workers)):
            with closing(phase):
                for trial in phase:
                    if _inverts(trials.oracle, trial.cells, x):
                        yield trials.algorithm(trial, learner), trial.cells


def _recalled(oracle: Oracle, learner: Learner) -> Iterator[str]:
    stored = [s["data"] for r, s in learner.recall_stated(DOMAIN) if r.name == oracle.name]
    with suppress(TypeError):  # Not every callable can be a weak key.
        stored += _earlier.get(oracle.function, []) if learner.learning.reuse else []
    return iter([*dict.fromkeys(reversed(stored))][:REMEMBERED])


def _remember(
    trials: Trials, x: object, p: object, algorithm: Algorithm, learner: Learner, workers: Workers
) -> None:
    oracle, program = trials.oracle, algorithm.program
    with suppress(TypeError):
        others = [each for each in _earlier.get(oracle.function, []) if each != program]
        _earlier[oracle.function] = [*others, program][-REMEMBERED:]
    if learner.experience.lasting:
        statement = f"{oracle.name}(p) = {shortened(repr(x), 200)}"
        lesson, answer = Lesson(DOMAIN, trials.plain.key), f"p = {shortened(repr(p), 200)}"
        learner.state(oracle.name, statement, answer, lesson, data=program, cost=workers.cost)


def _inverts(oracle: Oracle, cells: tuple[int, ...], x: Any) -> bool:
    """A float may be off by rounding, which is far less than a small step in p would make it."""
    value = oracle(cells)
    if not (isinstance(value, float) and issubclass(type(x), Real) and abs(x) < 1e308):
        return _equal(value, x)
    miss = abs(value - float(x))
    if not miss or oracle.shape.kind != FLOAT:
        return miss <= ROUNDING * math.ulp(x)
    nearby = (bits_of(as_float(cells[0]) * (1 - 1e-5)),)
    return miss <= TOLERANCE * (abs(float(x)) or 1) and 1e4 * miss < abs(oracle(nearby) - x)


def _equal(value: Any, x: Any) -> bool:
    if isinstance(value, np.ndarray) or isinstance(x, np.ndarray):
        return np.array_equal(value, x)
    if isinstance(value, list | tuple) and isinstance(x, list | tuple):
        return list(value) == list(x)
    return bool(value == x)
