"""Room for values that are rows of floats: a term at each of many points."""

from typing import ClassVar

from oops_search import Reals, State, path, require, table, window

MAX_ROWS = 24
"""A program makes at most so many."""


class Workspace(State):
    """A handle from 0 up is one of the task's `parts`, and one below 0 a row that was worked out.

    A subclass has `cells` for those. Rows never change, so backtracking only lowers `made`.
    """

    workspace: ClassVar[bool] = True
    width: ClassVar[int]
    parts: Reals = table()
    cells: Reals
    made: int = path()

    def row(self, handle: int) -> Reals:
        if handle >= 0:
            return window(self.parts, handle * self.width, self.width)
        return window(self.cells, ~handle * self.width, self.width)

    def new(self) -> int:
        require(self.made < MAX_ROWS)
        self.made += 1
        return -self.made
