"""The language of a model's terms, and its verifier. A term is its value at each of some points."""

import math
from typing import Annotated, ClassVar

from oops_search import (
    Cells,
    InstructionSet,
    Journal,
    Kind,
    Reals,
    Returned,
    State,
    dot,
    reals,
    require,
    shared,
    table,
    window,
)
from oops_symbolic.workspace import MAX_ROWS, Workspace

POINTS = 64
ROW = Kind("row")
Row = Annotated[int, ROW]
UNIT = 2.0**52
WEIGHTS = {
    **{"1.0": 6, "+": 10, "-": 10, "*": 16, "/": 10, "negate": 1, "sqr": 6},
    **{"sqrt": 2, "exp": 2, "log": 3, "sin": 2, "cos": 2},
}

rows = InstructionSet("rows", typed=True)


class Rows(Workspace):
    width: ClassVar[int] = POINTS
    cells: Reals = shared(MAX_ROWS * POINTS)


def _lift(name: str) -> None:
    """An instruction of `reals`, at each point."""
    function = reals[name].function

    def constant(work: Rows) -> Row:
        result = work.new()
        zs = work.row(result)
        for i in range(POINTS):
            zs[i] = function()
        return result

    def unary(a: Row, work: Rows) -> Row:
        result = work.new()
        xs, zs = work.row(a), work.row(result)
        require(math.isfinite(function(xs[0]) + function(xs[1])))
        for i in range(POINTS):
            zs[i] = function(xs[i])
        return result

    def binary(a: Row, b: Row, work: Rows) -> Row:
        result = work.new()
        xs, ys, zs = work.row(a), work.row(b), work.row(result)
        for i in range(POINTS):
            zs[i] = function(xs[i], ys[i])
        return result

    lifted = (constant, unary, binary)[len(reals[name].takes)]
    lifted.__doc__ = reals[name].doc
    rows(name, weight=WEIGHTS[name], like=reals[name])(lifted)


for _name in WEIGHTS:
    _lift(_name)


class Questions(State):
    """Each asks what part of a model's residual would go if a term were added to it.

    The journal gets pairs: a question, and that part times `UNIT`.
    """

    returned: Returned
    journal: Journal
    work: Rows
    probes: Reals = table()
    """Rows for each: the squared weights; the residual; an orthonormal basis of the model's terms.

    The last two have the length 1 under the weights, and are multiplied by them.
    """
    starts: Cells = table()
    bars: Reals = table()
    """The part to beat."""
    squares: Reals = shared(POINTS)

    def probe(self, index: int) -> Reals:
        return window(self.probes, index * POINTS, POINTS)


def answers_a_question(questions: Questions) -> bool:
    """The term would improve some model more than any before."""
    term, squares = (
        questions.work.row(questions.returned.given),
        window(questions.squares, 0, POINTS),
    )
    if not dot(term, term) < math.inf:
        return False
    for i in range(POINTS):
        squares[i] = term[i] * term[i]
    for question in range(len(questions.bars)):
        start = questions.starts[question]
        whole, hit = dot(squares, questions.probe(start)), dot(term, questions.probe(start + 1))
        new = whole
        for index in range(start + 2, questions.starts[question + 1]):
            known = dot(term, questions.probe(index))
            new -= known * known
        if new > 1e-11 * whole and hit * hit > questions.bars[question] * new:
            questions.journal.record(question)
            questions.journal.record(int(min(hit * hit / new, 1.0) * UNIT))
    return questions.journal.length > 0
