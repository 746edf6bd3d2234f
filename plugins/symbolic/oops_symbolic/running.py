"""What the four commands have in common: a run that may end in time, or with Ctrl-C."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from attrs import define, frozen
from threadpoolctl import threadpool_limits

from oops_search import (
    Learner,
    Plugin,
    Progress,
    Registry,
    Result,
    Settings,
    Status,
    TimeUp,
    Workers,
)


@frozen(kw_only=True)
class Formula(Result):
    """`sympy.sympify` reads the `expression`, which is None if there is none."""

    statement: str
    """The problem as it was read."""
    expression: str | None

    def __str__(self) -> str:
        return f"{self.expression or 'nothing was found'}\n\nread as  {self.statement}"


@define
class Run:
    learner: Learner
    workers: Workers
    interrupted: bool = False

    @contextmanager
    def until_stopped(self) -> Iterator[None]:
        """The time limit and Ctrl-C end this block, and no more."""
        try:
            yield
        except TimeUp:
            pass
        except KeyboardInterrupt:
            self.interrupted = True

    def outcome(self, solved: bool) -> dict[str, Any]:
        """The fields of a `Result`."""
        status = Status.SOLVED if solved else Status.NOT_FOUND
        return {"status": Status.INTERRUPTED if self.interrupted else status} | (
            self.workers.cost._asdict()
        )


@contextmanager
def running(
    domain: str,
    task: object,
    engine: tuple[str, str],
    settings: Settings,
    plugins: Iterable[Plugin],
    on_progress: Callable[[Progress], None],
) -> Iterator[Run]:
    """`engine` is the names of a language and a verifier."""
    registry, (language, verifier) = Registry(plugins), engine
    with (
        # The matrices are small, and idle BLAS threads would spin on the cores of the search.
        threadpool_limits(1, "blas"),
        Learner(settings, registry) as learner,
        Workers(settings, on_progress) as workers,
    ):
        workers.task = domain
        workers.resume(domain, task, [registry.engine(registry.language(language), [verifier])])
        yield Run(learner, workers)
