"""Lists of integers."""

from oops_lists.exercises import pipeline
from oops_lists.framings import frame
from oops_lists.instructions import lists
from oops_search import Exercises, Framer, InstructionSet, hookimpl

OOPS_API = 1


@hookimpl
def oops_instruction_sets() -> list[InstructionSet]:
    return [lists]


@hookimpl
def oops_framers() -> list[Framer]:
    return [Framer("lists", frame)]


@hookimpl
def oops_exercises() -> list[Exercises]:
    return [Exercises("lists", pipeline)]
