"""What plugins offer besides instruction sets and verifiers."""

from collections.abc import Callable, Sequence
from pathlib import Path

from attrs import evolve, field, frozen

from oops_search.errors import InputError
from oops_search.machine.machine import Case, Machine


@frozen
class LanguageSpec:
    """A language: the names of its instruction sets, which may come from any plugins, in order."""

    name: str
    instructions: tuple[str, ...] = field(converter=tuple)
    doc: str = ""


@frozen(eq=False)
class Problem:
    """A task generator: `case(n)` is the task of size n, for n in `sizes`.

    A search starts each program on the case of size `lead`, which should be quick to run and hard to
    pass by luck. `unseen(n)` gives the cases that test a solver trained up to size n; by default,
    the sizes that `larger_sizes` picks. `output` and `draw` say what a machine has done, as JSON data
    and as text.
    """

    name: str
    doc: str
    case: Callable[[int], Case]
    sizes: range
    language: str = "typed"
    verifier: str = "output"
    lead: int = 1
    unseen: Callable[[int], Sequence[Case]] | None = None
    output: Callable[[Machine], object] | None = None
    draw: Callable[[Machine], str] | None = None

    def task(self, size: int) -> Case:
        self.check(size)
        return evolve(self.case(size), number=size)

    def check(self, size: int) -> None:
        if size not in self.sizes:
            raise InputError(
                f"{self.name} has sizes from {self.sizes[0]} to {self.sizes[-1]}, not {size}"
            )

    def tests(self, trained: int) -> Sequence[Case]:
        """Cases larger than any that a search up to size `trained` has seen."""
        if self.unseen:
            return self.unseen(trained)
        return [self.task(size) for size in larger_sizes(trained, self.sizes)]


def larger_sizes(trained: int, sizes: range) -> list[int]:
    """The next five sizes, and two that are much larger, as far as there are any."""
    larger = sizes[sizes.index(trained) + 1 :]
    picks = [*range(5), 10 + trained // 2, 20 + trained]
    return sorted({larger[min(pick, len(larger) - 1)] for pick in picks}) if larger else []


@frozen
class SequenceFile:
    """A training sequence that `oops train NAME` finds."""

    name: str
    path: Path
