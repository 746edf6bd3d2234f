"""What a search is told, and what it counts."""

import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from attrs import define, evolve, field, frozen

from oops_search.debugging import debugging
from oops_search.durations import seconds
from oops_search.errors import InputError
from oops_search.machine.language import Language

if TYPE_CHECKING:
    from distributed import Client

MAX_WEIGHT = 10**6
MAX_JOBS = 512
DEFAULT_TIME = 30


@frozen
class Prior:
    """How probable each token is before a program shifts the bias.

    `weights` replace the language's own. Each name in `boost` then gains the size of the alphabet.
    Every token multiplies a program's probability by `length_penalty` too; the OOPS slides use 1/2.
    If it is `uniform`, the language's own weights are all taken to be 1.
    """

    weights: Mapping[str, float] = field(factory=dict)
    boost: Sequence[str] = ()
    length_penalty: float = 1
    uniform: bool = False

    def __attrs_post_init__(self) -> None:
        if not 0 < self.length_penalty <= 1:
            raise InputError(f"length_penalty must be above 0 and at most 1: {self.length_penalty}")
        for name, weight in self.weights.items():
            if not (weight == 0 or 1 / MAX_WEIGHT <= weight <= MAX_WEIGHT):
                raise InputError(f"the weight of {name!r} must be 0, or from 1e-6 to 1e6: {weight}")

    def weigh(self, language: Language) -> dict[int, float]:
        """The weight of each token that a search may write, by number."""
        weights = {number: token.weight for number, token in language.tokens.items()}
        weights |= {language.number(str(n)): weight for n, weight in language.constants.items()}
        if self.uniform:
            weights = dict.fromkeys(weights, 1)
        weights |= {language.number(name): weight for name, weight in self.weights.items()}
        for number in map(language.number, self.boost):
            weights[number] = weights.get(number, 0) + len(language.tokens)
        if not any(weights.values()):
            raise InputError("every token has the weight 0")
        if not language.typed and any(weight % 1 for weight in weights.values()):
            raise InputError(f"weights in the language {language.name!r} must be whole numbers")
        return weights

    def dropped(self, language: Language) -> frozenset[str]:
        """The tokens and numbers that a search may not write."""
        return frozenset(language.spell([n]) for n, w in self.weigh(language).items() if not w)


@frozen
class Shortcuts:
    """Departures from the published schedule. None of them loses a solution."""

    startup: int = 1000
    """t0: a token is tried only if P * T >= t + t0."""
    one_case: bool = True
    """A case starts only when the one before is solved. Otherwise cases take turns."""
    feed: bool = True
    """Skip tokens that the stack cannot feed."""
    lookahead: bool = True
    """Skip tokens after which the program cannot afford to reach the verifier."""
    equal: bool = True
    """In a typed language, skip a formula that always equals a likelier one."""
    recheck: bool = True
    """Search for a task only if the latest solver, run as it is, fails it."""


TYPED_STARTUP = 50
"""t0 where most programs are formulas or short loops, each of which may run for t0 steps."""
TEXTBOOK = Shortcuts(
    startup=0, one_case=False, feed=False, lookahead=False, equal=False, recheck=False
)


def _jobs(jobs: int | None) -> int:
    jobs = 1 if debugging() else jobs
    if jobs is not None:
        if not 1 <= jobs <= MAX_JOBS:
            raise InputError(f"jobs must be from 1 to {MAX_JOBS}, not {jobs}")
        return jobs
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@frozen
class Learning:
    """The ways in which one problem may profit from another."""

    weights: bool = True
    """Fit the probabilities of tokens to the solutions."""
    reuse: bool = True
    """Answer a solved problem from memory, and let programs call earlier solutions."""
    compression: bool = True
    """Make words of the pieces that recur in solutions."""


def _learning(learning: Learning | bool) -> Learning:
    return learning if isinstance(learning, Learning) else Learning(learning, learning, learning)


@frozen
class Settings:
    """How to search. By default: with no time limit, on all cores, and with every shortcut.

    `time` is in seconds, or written like "10m". `learning` may be just True or False.
    """

    time: float = field(default=None, converter=seconds)
    jobs: int = field(default=None, converter=_jobs)
    shortcuts: Shortcuts = Shortcuts()
    learning: Learning = field(default=Learning(), converter=_learning)
    experience: str | Path | None = None
    """A file that is read if it exists, and kept up to date."""
    fresh: bool = False
    """Leave out the starter experience."""
    cluster: "str | Client | None" = None
    """A Dask scheduler's address, or a client. Its workers search in place of the threads."""

    def for_one_problem(self, time: float | str | None = None) -> "Settings":
        """The same with this time limit, or else with its own, or else with 30 seconds."""
        own = self.time if math.isfinite(self.time) else DEFAULT_TIME
        return evolve(self, time=own if time is None else time)


class Cost(NamedTuple):
    candidates: int = 0
    steps: int = 0
    seconds: float = 0.0

    def since(self, earlier: "Cost") -> "Cost":
        return Cost._make(now - then for now, then in zip(self, earlier, strict=True))


@define
class Effort:
    """Work done, and work that each shortcut has saved."""

    candidates: int = 0
    """Prefixes that were run."""
    steps: int = 0
    cut_startup: int = 0
    """Prefixes that could have afforded another token but for the start-up charge."""
    cut_one_case: int = 0
    """Cases that were never started, summed over the prefixes that failed."""
    cut_feed: int = 0
    """Tokens that the stack could not feed."""
    cut_lookahead: int = 0
    """Tokens that could not have led to the verifier."""
    cut_equal: int = 0
    """Tokens that would have made a formula equal to a likelier one."""
    cut_recheck: int = 0
    """Tasks that needed no search."""
