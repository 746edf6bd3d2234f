"""The hooks."""

from oops_search import Exercises, Framer, InstructionSet, hookimpl
from oops_sequences.exercises import sequence
from oops_sequences.framings import frame
from oops_sequences.instructions import sequences

OOPS_API = 1


@hookimpl
def oops_instruction_sets() -> list[InstructionSet]:
    return [sequences]


@hookimpl
def oops_framers() -> list[Framer]:
    return [Framer("sequences", frame)]


@hookimpl
def oops_exercises() -> list[Exercises]:
    return [Exercises("sequences", sequence)]
