"""A robot on a grid, which must follow a path to its end."""

from collections.abc import Callable
from pathlib import Path

from oops_search import (
    Case,
    Cells,
    InstructionSet,
    Machine,
    Problem,
    SequenceFile,
    State,
    Verifier,
    cells,
    hookimpl,
    require,
)

OOPS_API = 1
SIDE = 32
STRIDES = (1, SIDE, -1, -SIDE)
"""From a square to the next one: east, north, west and south."""

moves = InstructionSet("robot", typed=True)


class Robot(State):
    square: int
    heading: int
    goal: int
    floor: Cells = cells(SIDE * SIDE)


@moves(weight=12)
def forward(robot: Robot) -> None:
    """Go one square ahead. A wall halts the program."""
    robot.square += STRIDES[robot.heading]
    require(robot.floor[robot.square])


@moves(weight=12)
def left(robot: Robot) -> None:
    """Turn left."""
    robot.heading = (robot.heading + 1) % 4


@moves(weight=12)
def right(robot: Robot) -> None:
    """Turn right."""
    robot.heading = (robot.heading - 1) % 4


def at_goal(robot: Robot) -> bool:
    return robot.square == robot.goal


def draw(machine: Machine) -> str:
    robot = machine[Robot]
    marks = {square: "." for square in range(SIDE * SIDE) if robot.floor[square]}
    marks |= {robot.goal: "*", robot.square: ">^<v"[robot.heading]}
    starts = sorted({square - square % SIDE for square in marks}, reverse=True)
    rows = (" ".join(marks.get(start + x, " ") for x in range(SIDE)) for start in starts)
    return "\n".join(row.rstrip() for row in rows)


def maze(name: str, doc: str, path: Callable[[int], str]) -> Problem:
    def case(n: int) -> Case:
        floor, square = [1] + [0] * (SIDE * SIDE - 1), 0
        for direction in path(n):
            square += STRIDES["ENWS".index(direction)]
            floor[square] = 1
        return Case(inputs=[n], state=[Robot(floor=floor, goal=square)])

    language = "arithmetic+recursion+robot"
    return Problem(name, doc, case, range(1, SIDE - 1), language, "at-goal", lead=4, draw=draw)


@hookimpl
def oops_instruction_sets() -> list[InstructionSet]:
    return [moves]


@hookimpl
def oops_verifiers() -> list[Verifier]:
    return [Verifier("at-goal", at_goal)]


@hookimpl
def oops_problems() -> list[Problem]:
    return [
        maze("corridor", "Go n squares east.", lambda n: "E" * n),
        maze("stairs", "Go east and north, n times.", lambda n: "EN" * n),
        maze("corner", "Go n squares east, then n north.", lambda n: "E" * n + "N" * n),
    ]


@hookimpl
def oops_sequences() -> list[SequenceFile]:
    return [SequenceFile("robot", Path(__file__).with_name("robot.toml"))]
