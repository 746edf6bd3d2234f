"""The Towers of Hanoi."""

from oops_search import (
    Case,
    Cells,
    DataStack,
    InstructionSet,
    Journal,
    Machine,
    Problem,
    State,
    Verifier,
    cells,
    hookimpl,
    require,
)

OOPS_API = 1
SIZES = range(1, 33)

hanoi = InstructionSet("hanoi")


class Towers(State):
    """Pegs 1 to 3. A peg is a set of disks, as bits; the lowest bit is the smallest disk."""

    pegs: Cells = cells(4)
    disks: int
    journal: Journal

    def move(self, source: int, target: int) -> None:
        require(source != target and target >= 1)
        disk = self.pegs[source] & -self.pegs[source]
        require(disk != 0 and self.pegs[target] & (disk - 1) == 0)
        self.pegs[source] ^= disk
        self.pegs[target] ^= disk
        self.journal.record(4 * source + target)


@hanoi()
def mvdsk(ds: DataStack, towers: Towers) -> None:
    """Move a disk from peg ds[b+1] to peg ds[b+3]."""
    towers.move(ds[ds.base + 1], ds[ds.base + 3])


@hanoi("xAD")
def exchange_auxiliary_and_destination(a: int, d: int, n: int) -> tuple[int, int, int]:
    """Swap the second and third cells from the top."""
    return d, a, n


@hanoi("xSA")
def exchange_source_and_auxiliary(s: int, a: int, d: int, n: int) -> tuple[int, int, int, int]:
    """Swap the third and fourth cells from the top."""
    return a, s, d, n


def all_on_last_peg(towers: Towers) -> bool:
    """All the disks are on peg 3."""
    return towers.pegs[3] == towers.disks


def case(n: int) -> Case:
    disks = 2**n - 1
    towers = Towers(pegs=[0, disks, 0, 0], disks=disks)
    return Case(inputs=[1, 2, 3, n], state=[towers], steps=10**6 + 200 * disks)


def unseen(trained: int) -> range:
    """Each further disk doubles the work, so a large solver is tested on just two more."""
    return range(trained + 1, max(trained + 3, 11))


def moves(machine: Machine) -> list[list[int]]:
    return [list(divmod(entry, 4)) for entry in machine[Journal].contents()]


def draw(machine: Machine) -> str:
    towers = machine[Towers]
    largest_first = range(towers.disks.bit_length(), 0, -1)
    rows = (
        [f"{peg} |", *(str(disk) for disk in largest_first if towers.pegs[peg] >> disk - 1 & 1)]
        for peg in (1, 2, 3)
    )
    return "\n".join(map(" ".join, rows))


@hookimpl
def oops_instruction_sets() -> list[InstructionSet]:
    return [hanoi]


@hookimpl
def oops_verifiers() -> list[Verifier]:
    return [Verifier("hanoi", all_on_last_peg)]


@hookimpl
def oops_problems() -> list[Problem]:
    problem = Problem(
        "hanoi",
        "Move n disks from peg 1 to peg 3.",
        case,
        SIZES,
        language="classic",
        verifier="hanoi",
        lead=3,
        unseen=unseen,
        output=moves,
        draw=draw,
    )
    return [problem]
