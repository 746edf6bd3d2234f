"""What plugins offer besides instruction sets and verifiers."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from random import Random

from attrs import evolve, frozen

from oops_search.errors import InputError
from oops_search.examples.model import Examples
from oops_search.machine.machine import Case, Machine
from oops_search.plugins.framings import Family, Framing


@frozen
class LanguageSpec:
    """A language: the names of its instruction sets, which may come from any plugins, in order.

    `starter` is an experience that searches from examples begin with, unless they are `fresh`.
    """

    name: str
    instructions: Sequence[str]
    doc: str = ""
    starter: Path | None = None


@frozen(eq=False)
class Problem:
    """A task generator: `case(n)` is the task of size n, for n in `sizes`.

    A search starts each program on the case of size `lead`, which should be quick to run and hard
    to pass by luck. A solver trained up to size n is tested on the sizes `unseen(n)`, by default
    the next five and two much larger ones; `strict` makes those cases, if their rule is harsher.
    `output` and `draw` say what a machine has done, as JSON data and as text.
    """

    name: str
    doc: str
    case: Callable[[int], Case]
    sizes: range
    language: str = "typed"
    verifier: str = "output"
    lead: int = 1
    unseen: Callable[[int], Iterable[int]] | None = None
    strict: Callable[[int], Case] | None = None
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

    def tests(self, trained: int) -> list[Case]:
        """Cases larger than any that a search up to size `trained` has seen, smallest first."""
        larger = self.sizes[self.sizes.index(trained) + 1 :]
        if self.unseen:
            sizes = {size for size in self.unseen(trained) if size in larger}
        else:
            picks = [*range(5), 10 + trained // 2, 20 + trained] if larger else []
            sizes = {larger[min(pick, len(larger) - 1)] for pick in picks}
        return [evolve((self.strict or self.case)(size), number=size) for size in sorted(sizes)]


@frozen
class Framer:
    """`frame` looks at some examples, and suggests searches that may explain them."""

    name: str
    frame: Callable[[Examples], Iterable[Framing | Family]]


@frozen
class Exercises:
    """`make` invents a task for a starter experience to learn from, as `solve` would take it."""

    name: str
    make: Callable[[Random], object]


@frozen
class SequenceFile:
    """A training sequence that `oops train NAME` finds."""

    name: str
    path: Path
