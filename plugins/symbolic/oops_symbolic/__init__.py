"""Problems about symbols."""

from oops_search import InstructionSet, Problem, Verifier, hookimpl
from oops_symbolic import strings

OOPS_API = 1


@hookimpl
def oops_instruction_sets() -> list[InstructionSet]:
    return [strings.symbols, strings.third_symbol]


@hookimpl
def oops_verifiers() -> list[Verifier]:
    return [Verifier("string", strings.just_the_string_is_written, strings.string_is_written)]


@hookimpl
def oops_problems() -> list[Problem]:
    return strings.PROBLEMS
