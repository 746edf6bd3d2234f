"""Lays out a plot as SVG, in a size that does not grow with its data."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby, repeat
from typing import NamedTuple

from attrs import frozen
from markupsafe import Markup

from oops_search.plugins.pictures import Curve, Plot, Points
from oops_search.reporting.markup import draw

WIDTH, HEIGHT = 452, 255
"""Of the area between the axes."""
COLOURS = 6
TICKS = 6
GRAIN = 3
"""Of a series' points in a square of this side, one is drawn."""
MAX_CORNERS = 3000
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")

Pair = tuple[float, float]


@frozen
class Marks(Points):
    """Points that lead to the page's `entries`."""

    entries: Sequence[int] = ()


class Layer(NamedTuple):
    label: str
    colour: int
    path: str
    dots: list[tuple[float, float, int | None]]


class Axis:
    """It spans the `values`, which on a `log` axis are logarithms already."""

    def __init__(self, values: Sequence[float], length: int, log: bool = False) -> None:
        low, high = min(values, default=0), max(values, default=1)
        if math.isclose(low, high, rel_tol=1e-12):
            low, high = low - (abs(low) / 10 or 1), high + (abs(high) / 10 or 1)
        margin = (high - low) / 25
        self.low, self.high, self.length = low - margin * bool(low), high + margin, length
        least = (self.high - self.low) / TICKS
        if log or all(value.is_integer() for value in values):
            least = max(least, 1)
            if log:
                self.low, self.high = math.floor(self.low), math.ceil(self.high)
        power = 10.0 ** math.floor(math.log10(least))
        self.step = next(n * power for n in (1, 2, 5, 10) if n * power >= least)
        self.log = log

    def place(self, value: float) -> float:
        """What lies far outside is brought nearer, which keeps a line to it drawable."""
        part = (value - self.low) / (self.high - self.low)
        return round(self.length * min(max(part, -100), 100), 1)

    def ticks(self) -> Iterator[tuple[float, str]]:
        for n in range(math.ceil(self.low / self.step), math.floor(self.high / self.step) + 1):
            yield self.place(n * self.step), self._label(n * self.step)

    def _label(self, value: float) -> str:
        if self.log:
            return "10" + str(round(value)).translate(_RAISED) if value else "1"
        finest = math.floor(math.log10(self.step))
        largest = math.floor(math.log10(max(-self.low, self.high)))
        if finest >= -4 and largest < 6:
            return f"{value:,.{max(-finest, 0)}f}"
        return f"{value:.{max(largest - finest, 0) + 1}g}"


def draw_plot(plot: Plot, filled: bool = False) -> Markup:
    """If it is `filled`, all series have one colour, and the area under a curve has it too."""
    data = [list(_pairs(series, plot.log_y)) for series in plot.series]
    every = [pair for pairs in data for pair in pairs if pair]
    heights = [y for _, y in every]
    dotted = (pairs for s, pairs in zip(plot.series, data, strict=True) if isinstance(s, Points))
    if not filled and (seen := [pair[1] for pairs in dotted for pair in pairs if pair]):
        # A curve with a pole would flatten the points that it is meant to fit.
        low, high = min(seen), max(seen)
        heights = [y for y in heights if low - (high - low) / 2 <= y <= high + (high - low) / 2]
    across, up = Axis([x for x, _ in every], WIDTH), Axis(heights, HEIGHT, plot.log_y)
    layers = []
    for number, (series, pairs) in enumerate(zip(plot.series, data, strict=True)):
        places = [p and (across.place(p[0]), round(HEIGHT - up.place(p[1]), 1)) for p in pairs]
        colour = 1 if filled else 1 + number % COLOURS
        if isinstance(series, Curve):
            layers.append(Layer(series.label, colour, _path(places), []))
        else:
            layers.append(Layer(series.label, colour, "", _dots(series, places)))
    return draw("plot.html", plot=plot, across=across, up=up, layers=layers, filled=filled)


def _pairs(series: Points | Curve, log: bool) -> Iterator[Pair | None]:
    """None for a point that has no place on the axes."""
    for x, y in zip(series.xs, series.ys, strict=True):
        if x is None or y is None or not (math.isfinite(x) and math.isfinite(y)):
            yield None
        elif log:
            yield (float(x), math.log10(y)) if y > 0 else None
        else:
            yield float(x), float(y)


def _path(places: Sequence[Pair | None]) -> str:
    distinct = [place for place, _ in groupby(places)]
    kept = distinct[: -1 : 1 + len(distinct) // MAX_CORNERS] + distinct[-1:]
    runs = (filter(None, run) for drawn, run in groupby(kept, bool) if drawn)
    return "".join("M" + "L".join(f"{x:g} {y:g}" for x, y in run) for run in runs)


def _dots(series: Points, places: Sequence[Pair | None]) -> list[tuple[float, float, int | None]]:
    entries = series.entries if isinstance(series, Marks) else repeat(None)
    squares = {
        (place[0] // GRAIN, place[1] // GRAIN): (*place, entry)
        for place, entry in zip(places, entries, strict=False)
        if place
    }
    return list(squares.values())
