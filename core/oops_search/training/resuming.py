"""What makes a training run the one that it is, and its state between two stages as plain data."""

from collections.abc import Iterable, Sequence
from typing import Any

from attrs import evolve, frozen

from oops_search.learning.records import Lesson
from oops_search.learning.uses import Use
from oops_search.machine.machine import Store
from oops_search.machine.rules import Signature
from oops_search.machine.values import Kind
from oops_search.results import Status
from oops_search.search.engine import Engine
from oops_search.search.levin import Workers
from oops_search.training.attempts import StageResult
from oops_search.training.oops import Oops, Solver
from oops_search.training.sequence import ExamplesStage, Stage

SAMPLED = 100
"""A generator is known by its first so many tasks, its last, and its tests."""


@frozen(repr=False)
class _Task:
    """A stage less its time limit, which may change from run to run."""

    stage: Stage | ExamplesStage

    def __repr__(self) -> str:
        if isinstance(stage := self.stage, ExamplesStage):
            return repr((stage.name, stage.examples))
        problem, sizes = stage.problem, stage.sizes
        cases = [*map(problem.task, (*sizes[:SAMPLED], sizes[-1])), *problem.tests(sizes[-1])]
        content = [
            (c.inputs, c.output, c.steps, [vars(s).values() for s in c.state]) for c in cases
        ]
        return repr((stage.name, sizes, problem.lead, problem.verifier, _written(content)))


def _written(value: Any) -> object:
    """Integers in hex, as Python refuses to write a huge one in decimal."""
    if isinstance(value, Iterable):
        return [*map(_written, value)]
    return hex(value) if isinstance(value, int) else value


def name_run(
    workers: Workers, stages: Sequence[Stage | ExamplesStage], ordered: bool, engines: list[Engine]
) -> None:
    priors = [s.prior if isinstance(s, Stage) else s.vocabulary.prior for s in stages]
    order = [engine.language for engine in engines].index
    task = ordered, [(_Task(stage), order(stage.language)) for stage in stages]
    workers.resume("train", task, engines, priors)


def result_from(fields: dict[str, Any]) -> StageResult:
    result = StageResult(**fields)
    uses = (Use(**use | {"sources": tuple(use["sources"])}) for use in fields["uses"])
    return evolve(
        result,
        status=Status(result.status),
        frozen=tuple(result.frozen),
        uses=tuple(uses),
        tested=tuple(result.tested),
    )


def state_of(oops: Oops | None) -> object:
    """All that it carries from one problem to the next."""
    return oops and (oops.store, oops.solver)


def restore(oops: Oops, state: Any) -> None:
    store, solver = state
    oops.store = _store(store)
    if solver:
        kinds = (tuple(Kind(**kind) for kind in side) for side in solver["signature"].values())
        oops.solver = Solver(
            _store(solver["store"]),
            solver["start"],
            solver["probability"],
            Signature(*kinds),
            Lesson(*solver["lesson"]),
            _store(solver["after"]),
        )


def _store(fields: dict[str, Any]) -> Store:
    return Store(tuple(fields["tokens"]), tuple(map(tuple, fields["programs"])))
