"""The hooks. Nothing that they import needs SymPy."""

from pathlib import Path

from oops_search import InstructionSet, Painter, Problem, SequenceFile, Verifier, hookimpl
from oops_symbolic import painters, strings
from oops_symbolic.equations import algebra, residuals
from oops_symbolic.fitting import rows
from oops_symbolic.integration import duals
from oops_symbolic.logic import detachment, goals

OOPS_API = 1


@hookimpl
def oops_instruction_sets() -> list[InstructionSet]:
    return [strings.symbols, strings.third_symbol, rows.rows, duals.duals, detachment.detachment]


@hookimpl
def oops_verifiers() -> list[Verifier]:
    return [
        Verifier("string", strings.just_the_string_is_written, strings.string_is_written),
        Verifier("root", residuals.is_a_root),
        Verifier("correlation", rows.answers_a_question),
        Verifier("span", duals.widens_the_span),
        Verifier("goals", goals.meets_a_goal),
    ]


@hookimpl
def oops_problems() -> list[Problem]:
    return [*strings.PROBLEMS, *algebra.PROBLEMS]


@hookimpl
def oops_painters() -> list[Painter]:
    return [Painter("fit", painters.curve), Painter("prove", painters.proof)]


@hookimpl
def oops_sequences() -> list[SequenceFile]:
    return [SequenceFile("algebra", Path(algebra.__file__).with_suffix(".toml"))]
