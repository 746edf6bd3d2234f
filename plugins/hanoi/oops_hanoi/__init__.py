"""The Towers of Hanoi."""

from collections.abc import Callable

from oops_search import (
    Box,
    Case,
    Cells,
    DataStack,
    Film,
    InstructionSet,
    Journal,
    Machine,
    Painter,
    Problem,
    State,
    Subject,
    Verifier,
    cells,
    hookimpl,
    require,
)

OOPS_API = 1
SIZES = range(1, 33)
FILMED = 4
"""A report shows so many disks."""

hanoi = InstructionSet("hanoi")
pegs = InstructionSet("pegs", typed=True)


class Towers(State):
    """Pegs 1 to 3. A peg is a set of disks, as bits; the lowest bit is the smallest disk."""

    pegs: Cells = cells(4)
    disks: int
    roles: Cells = cells(3)
    """For typed programs: which pegs are now the source, the auxiliary and the destination."""
    journal: Journal

    def move(self, source: int, target: int) -> None:
        require(source != target and target >= 1)
        disk = self.pegs[source] & -self.pegs[source]
        require(disk != 0 and self.pegs[target] & (disk - 1) == 0)
        self.pegs[source] ^= disk
        self.pegs[target] ^= disk
        self.journal.record(4 * source + target)

    def exchange(self, i: int, j: int) -> None:
        self.roles[i], self.roles[j] = self.roles[j], self.roles[i]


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


@pegs()
def move(towers: Towers) -> None:
    """Move a disk from the source to the destination."""
    towers.move(towers.roles[0], towers.roles[2])


@pegs()
def swap_ad(body: Callable[[], int], towers: Towers) -> int:
    """The value of the block, run with the auxiliary and the destination exchanged."""
    towers.exchange(1, 2)
    value = body()
    towers.exchange(1, 2)
    return value


@pegs()
def swap_sa(body: Callable[[], int], towers: Towers) -> int:
    """The value of the block, run with the source and the auxiliary exchanged."""
    towers.exchange(0, 1)
    value = body()
    towers.exchange(0, 1)
    return value


def all_on_last_peg(towers: Towers) -> bool:
    """All the disks are on peg 3."""
    return towers.pegs[3] == towers.disks


def case(n: int) -> Case:
    disks = 2**n - 1
    towers = Towers(pegs=[0, disks, 0, 0], disks=disks, roles=[1, 2, 3])
    # An untyped program has the pegs on its stack, under n.
    return Case(
        inputs=[n], state=[towers, DataStack(size=3, cells=[1, 2, 3])], steps=10**6 + 200 * disks
    )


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


def film(subject: Subject) -> Film:
    """The stored solver at work. Each move lifts a disk, carries it across and lowers it."""
    n = FILMED if subject.solved else min(subject.size, FILMED)
    made, gap = moves(subject.run(n)), 2 * n + 4
    stand = [Box(0, -0.5, 3 * gap, 0.5)]
    stand += (Box((peg + 0.5) * gap - 0.2, -0.5, 0.4, 2 * n + 2.5) for peg in range(3))

    def disk(size: int, peg: int, level: float) -> Box:
        return Box((peg - 0.5) * gap - size - 0.5, 2 * level + 0.1, 2 * size + 1, 1.9, size)

    piles = {1: list(range(n, 0, -1)), 2: [], 3: []}
    disks = {size: disk(size, 1, level) for level, size in enumerate(piles[1])}
    frames = [[*stand, *disks.values()]] * 4
    for source, target in made:
        size = piles[source].pop()
        for peg, level in (source, n + 1.3), (target, n + 1.3), (target, len(piles[target])):
            disks[size] = disk(size, peg, level)
            frames.append([*stand, *disks.values()])
        piles[target].append(size)
    caption = f"The stored solver, run on hanoi:{n}. Moves made: {len(made)}."
    return Film(frames + frames[-1:] * 6, 5, caption)


@hookimpl
def oops_instruction_sets() -> list[InstructionSet]:
    return [hanoi, pegs]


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


@hookimpl
def oops_painters() -> list[Painter]:
    return [Painter("hanoi", film)]
