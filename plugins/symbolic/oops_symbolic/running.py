"""What the four commands have in common: a named run, and a formula as its result."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from attrs import frozen
from threadpoolctl import threadpool_limits

from oops_search import (
    Learner,
    Plugin,
    Progress,
    Registry,
    Result,
    Settings,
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


@frozen
class Run:
    learner: Learner
    workers: Workers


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
