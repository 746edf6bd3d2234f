"""Lists of integers."""

from oops_search import Builder, InstructionSet, List, hookimpl

OOPS_API = 1

lists = InstructionSet("lists", typed=True)


@lists(weight=3)
def upto(n: int, out: Builder) -> List:
    """1, 2, ..., n."""
    for i in range(1, n + 1):
        out.append(i)
    return out.done()


@hookimpl
def oops_instruction_sets() -> list[InstructionSet]:
    return [lists]
