"""`maximize`: within a time limit, find the p with the highest M(p)."""

import math
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from decimal import Decimal
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from attrs import asdict, field, frozen

from oops_search.errors import InputError
from oops_search.examples.messages import quoted, shortened
from oops_search.inverting.inquiry import LAST_BITS, Inquiry
from oops_search.inverting.oracles import Oracle
from oops_search.inverting.trials import Algorithm, Trial, Trials
from oops_search.learning.learner import Learner
from oops_search.learning.milestones import Milestones
from oops_search.learning.records import Lesson
from oops_search.machine.values import FLOAT, INT
from oops_search.plugins.registry import Plugin
from oops_search.results import Progress, Result
from oops_search.search.levin import TimeUp, Workers
from oops_search.search.settings import Settings

DOMAIN = "maximize"
FIRST_BITS = 8
CLIMB = (4, 4, 4, 4, 3, 3, 1)


@frozen(eq=False)
class Improvement:
    """`algorithm(x)` is `p`, and M(p) is `value`. Its x, if any, is an earlier best p."""

    p: Any
    value: Any
    algorithm: Algorithm | None
    x: Any
    seconds: float


@frozen(kw_only=True)
class Optimum(Result):
    """The best of the `improvements`. It is `solved` if there is one, which proves no maximum."""

    p: Any = None
    value: Any = None
    algorithm: Algorithm | None = None
    x: Any = None
    improvements: tuple[Improvement, ...] = field(repr=False)
    calls: int
    compiled: bool


def maximize(
    M: Callable[[Any], Any],
    settings: Settings | None = None,
    *,
    time: float | str | None = None,
    enough: float = math.inf,
    cost: int = 20,
    within: range | None = None,
    length: int | None = None,
    takes: object = None,
    language: str | None = None,
    plugins: Iterable[Plugin] = (),
    on_improvement: Callable[[Improvement], None] = lambda improvement: None,
    on_progress: Callable[[Progress], None] = lambda progress: None,
) -> Optimum:
    """Search for the p with the highest M(p), until the time is up or M(p) is `enough`.

    Half of each phase goes to algorithms that read the best p so far as their x. Ctrl-C keeps the
    best. M may return -inf for a p that it rejects. The other options are those of `invert`.
    """
    oracle, settings = Oracle(M, takes), (settings or Settings()).for_one_problem(time)
    gives = INT if oracle.returns is int else FLOAT
    trials = Trials(oracle, gives, cost, within, length, language, plugins)
    with Learner(settings, trials.registry) as learner, Workers(settings, on_progress) as workers:
        # The experience has the best p, so what a finished subtree has found is needed no more.
        workers.checkpoint.replays = False
        trials.begin(DOMAIN, None, workers)
        Milestones(learner, workers)  # So that a run with no experience can leave one.
        climb = _Climb(trials, learner, workers, enough, on_improvement)
        with workers.until_stopped():
            climb.search()
        best = asdict(climb.steps[-1], recurse=False) if climb.steps else {}
        return Optimum(
            **best | workers.outcome(bool(best)),
            improvements=tuple(climb.steps),
            calls=len(oracle.values),
            compiled=trials.compiled,
        )


class _Climb:
    def __init__(
        self,
        trials: Trials,
        learner: Learner,
        workers: Workers,
        enough: float,
        on_improvement: Callable[[Improvement], None],
    ) -> None:
        self.trials = trials
        self.learner = learner
        self.workers = workers
        self.enough = enough
        self.on_improvement = on_improvement
        self.steps: list[Improvement] = []

    def search(self) -> None:
        trials = self.trials
        for record, stated in reversed([*self.learner.recall_stated(DOMAIN)]):
            kind, *cells = stated["data"]
            own = (record.name, kind) == (trials.oracle.name, trials.oracle.shape.kind.name)
            if own and trials.allows(cells):
                self._weigh(tuple(cells), None, lambda: None)
        fresh, latest = self._inquiry(None), None
        for bits in range(FIRST_BITS, LAST_BITS):
            if trials.compile(bits, self.workers):
                fresh = self._inquiry(None)
            self._phase(trials.phase(fresh, bits), None)
            self._phase(trials.constants(bits, self.learner, self.workers), None)
            # Shorter phases, each from the latest best p, that together are as long.
            for shorter in CLIMB if self.learner.learning.reuse else ():
                if self.steps and (self.steps[-1], bits - shorter) != latest:
                    latest = self.steps[-1], bits - shorter
                    onward = self._inquiry(latest[0].p)
                    self._phase(trials.phase(onward, bits - shorter), latest[0].p)

    def _inquiry(self, x: object) -> Inquiry:
        return self.trials.inquiry(x, self.learner, self.workers, "")

    def _phase(self, phase: Generator[Trial, None, None], x: object) -> None:
        with closing(phase):
            for trial in phase:
                self._weigh(trial.cells, x, partial(self.trials.algorithm, trial, self.learner))

    def _weigh(
        self, cells: tuple[int, ...], x: object, algorithm: Callable[[], Algorithm | None]
    ) -> None:
        oracle = self.trials.oracle
        value: Any = oracle(cells)
        if not issubclass(type(value), Real | np.bool_ | Decimal):
            p = oracle.shape.make(cells)
            raise InputError(f"M must return a number, but for {p!r} it returned {quoted(value)}")
        if not value > (self.steps[-1].value if self.steps else -math.inf):
            return
        step = Improvement(oracle.shape.make(cells), value, algorithm(), x, self.workers.seconds)
        self.steps.append(step)
        # The kernel compares floats, which cannot tell large integers apart.
        bar = float(min(max(value, -1e308), 1e308))
        self.trials.bounds[0] = bar if abs(bar) < 2**53 else math.nextafter(bar, -math.inf)
        if step.algorithm:
            self._keep(step, cells)
        self.on_improvement(step)
        if value >= self.enough:
            raise TimeUp

    def _keep(self, step: Improvement, cells: tuple[int, ...]) -> None:
        oracle, cost = self.trials.oracle, self.workers.cost
        answer = f"M({shortened(repr(step.p), 200)}) = {step.value}"
        lesson, data = Lesson(DOMAIN, self.trials.plain.key), [oracle.shape.kind.name, *cells]
        self.learner.state(
            oracle.name, f"M(p) >= {step.value}", answer, lesson, data=data, cost=cost
        )
