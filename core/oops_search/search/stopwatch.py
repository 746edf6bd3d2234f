"""The clock of a run, which counts only the time of searching."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter


class Stopwatch:
    """It can be held, once and for at most `patience` seconds, while a run catches up."""

    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._started = perf_counter()
        self._held: float | None = None
        self._held_until: float | None = None

    def read(self) -> float:
        if self._held_until and perf_counter() > self._held_until:
            self.hold(False)
        return perf_counter() - self._started if self._held is None else self._held

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For work that is done once and cached, such as a compile."""
        before = perf_counter()
        try:
            yield
        finally:
            self._started += perf_counter() - before

    def hold(self, behind: bool) -> None:
        """Stand still while the run goes over what an earlier one has done."""
        if behind and self._held_until is None:
            self._held, self._held_until = self.read(), perf_counter() + self._patience
        elif not behind and self._held is not None:
            self._started, self._held = perf_counter() - self._held, None
