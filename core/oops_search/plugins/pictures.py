"""What a plugin draws for a report. Pictures are plain data, so their labels stay text."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from attrs import frozen

from oops_search.examples.model import Example
from oops_search.machine.machine import Machine


@frozen
class Points:
    xs: Sequence[float]
    ys: Sequence[float]
    label: str = ""


@frozen
class Curve:
    """A line through points, in their order. It has a gap where a value is not finite."""

    xs: Sequence[float]
    ys: Sequence[float]
    label: str = ""


@frozen
class Plot:
    """`x` and `y` name the axes."""

    series: Sequence[Points | Curve]
    x: str = ""
    y: str = ""
    log_y: bool = False
    caption: str = ""


@frozen
class Tree:
    """Nested labels, each with a `note` beside it. Only the root's `caption` is shown."""

    label: str
    children: Sequence["Tree"] = ()
    note: str = ""
    caption: str = ""


class Box(NamedTuple):
    """A rectangle, from its lower left corner. Colour 0 is grey, and 1 to 6 are the page's own."""

    x: float
    y: float
    width: float
    height: float
    colour: int = 0


@frozen
class Film:
    """Every frame lists the same boxes, which glide from one frame to the next.

    A box keeps its first colour. A film of one frame is a still.
    """

    frames: Sequence[Sequence[Box]]
    frames_per_second: float = 4
    caption: str = ""


Picture = Plot | Tree | Film


@frozen(kw_only=True)
class Subject:
    """A stored solution. It has `examples`, or a `statement`, or else its problem is generated.

    `run(n)` runs it on the generated case of size n, and gives the machine as it ends. That raises
    an error unless the case is solved. It was trained up to `size`.
    """

    name: str
    program: str
    solved: bool
    size: int
    run: Callable[[int], Machine]
    examples: Sequence[Example] = ()
    statement: str = ""
    answer: str = ""
    data: Any = None


@frozen
class Painter:
    """Draws the solutions of the generated problem of this `name`, or those of that domain.

    `paint` gives None for one that is not worth a picture.
    """

    name: str
    paint: Callable[[Subject], Picture | None]
