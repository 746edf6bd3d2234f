"""What the core itself offers, through the same hooks as any plugin."""

from oops_search.builtin import proposals
from oops_search.builtin.binary import binary
from oops_search.builtin.general import general
from oops_search.builtin.integers import integers
from oops_search.builtin.reals import reals
from oops_search.builtin.recursion import arithmetic, recursion
from oops_search.machine.blocks import answer_is_on_top, answer_is_right
from oops_search.machine.instruction import InstructionSet
from oops_search.machine.verifier import Verifier
from oops_search.plugins.hooks import hookimpl
from oops_search.search import targets


@hookimpl
def oops_instruction_sets() -> list[InstructionSet]:
    return [general, integers, arithmetic, recursion, reals, binary]


@hookimpl
def oops_verifiers() -> list[Verifier]:
    output = Verifier("output", answer_is_right, untyped=answer_is_on_top)
    return [output, targets.VERIFIER, proposals.verifier("proposal", proposals.is_new)]
