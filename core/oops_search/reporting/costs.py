"""When problems were solved, and at what cost.

A record has no date. Its cost runs from the start of its search, which may have served others too.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from markupsafe import Markup

from oops_search.learning.records import Record
from oops_search.plugins.pictures import Curve, Plot
from oops_search.reporting.plots import COLOURS, Marks, draw_plot

MAX_BARS = 16
MAX_MARKED = 200
"""The curve of the problems solved has a mark for each, up to so many."""


class Bar(NamedTuple):
    entry: int
    record: Record
    colour: int
    length: float


def share_a_search(records: Sequence[Record]) -> bool:
    """Whether adding up the costs might count some work twice.

    One search's counters rise together, as those of a few searches may by chance, and finds that
    come at once have the very same counts.
    """
    costs = [r.cost for r in records if r.cost.candidates and not r.is_generated]
    twins = any(a[:2] == b[:2] for a, b in pairwise(costs))
    rising = all(a.seconds <= b.seconds and a.steps <= b.steps for a, b in pairwise(sorted(costs)))
    return twins or (rising and len(costs) > MAX_BARS)


class Costs:
    def __init__(self, records: Sequence[Record]) -> None:
        self.records = records
        self.shared = share_a_search(records)
        seconds = [record.cost.seconds for record in records]
        self.times = seconds if self.shared else list(accumulate(seconds))
        self.seconds = max(self.times, default=0)
        self.candidates = (max if self.shared else sum)([0, *(r.cost.candidates for r in records)])
        domains = Counter(record.lesson.domain for record in records)
        named = domains.most_common(COLOURS - (len(domains) > COLOURS))
        self._colours = {domain: colour for colour, (domain, _) in enumerate(named, 1)}

    def timeline(self) -> Markup:
        solved = (n for n, record in enumerate(self.records) if record.solved)
        entries = sorted(solved, key=self.times.__getitem__)
        times, counts = [self.times[n] for n in entries], range(1, len(entries) + 1)
        corners = [0, *(t for t in times for _ in range(2)), self.seconds]
        series: list[Curve | Marks] = [Curve(corners, [n // 2 for n in range(len(corners))])]
        if len(entries) <= MAX_MARKED:
            series.append(Marks(times, counts, "", entries))
        x = "seconds since its search began" if self.shared else "seconds of search"
        return draw_plot(Plot(series, x, "problems solved"), filled=True)

    def bars(self) -> list[Bar]:
        """One for each record, if they are few. Lengths are logarithmic, and at most 1."""
        if len(self.records) > MAX_BARS:
            return []
        logs = [math.log1p(record.cost.steps) for record in self.records]
        return [
            Bar(n, r, self._colours.get(r.lesson.domain, COLOURS), logs[n] / max(*logs, 1))
            for n, r in enumerate(self.records)
        ]

    def by_order(self) -> Markup:
        return self._scatter(lambda number: number + 1, "problems, as they were stored")

    def by_length(self) -> Markup:
        """A stated problem may have no length."""
        return self._scatter(lambda n: self.records[n].bits or math.nan, "length in bits")

    def _scatter(self, x_of: Callable[[int], float], x: str) -> Markup:
        groups: dict[str | None, list[int]] = {domain: [] for domain in self._colours}
        for number, record in enumerate(self.records):
            domain = record.lesson.domain
            groups.setdefault(domain if domain in self._colours else None, []).append(number)
        steps = [record.cost.steps for record in self.records]
        series = [
            Marks([*map(x_of, entries)], [steps[n] for n in entries], domain or "others", entries)
            for domain, entries in groups.items()
        ]
        return draw_plot(Plot(series, x, "steps", log_y=True))
