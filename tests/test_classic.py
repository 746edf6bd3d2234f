"""The programs and probabilities of the OOPS paper."""

import pytest
from attrs import evolve

from oops_search import TEXTBOOK, Case, DataStack, Prior, Settings, run
from oops_search.machine.interpreter import SOLVED
from oops_search.search.levin import Workers
from oops_search.search.replay import run_plain
from support import CLASSIC, REGISTRY, candidates, grow, loader_for, task

STRINGS = Prior(boost=["c1", "c2", "by2", "dec", "boostq"])
HANOI = Prior(boost=["c3", "c4", "c5", "by2", "dec", "boostq"])
FIRST = "defnp 2toD"
SECOND = f"{FIRST} grt c2 c2 endnp"
ONES_TWOS = "defnp c1 calltp c2 endnp"
TOWERS = "defnp c4 calltp c3 c5 calltp endnp"


def test_token_numbers():
    landmarks = {"1toD": 1, "mvdsk": 3, "bsf": 6, "getq": 16, "def": 27, "ret": 32, "jmp1": 41}
    landmarks |= {"tsk": 57, "c0": 58, "exec": 64, "qot": 65, "fac": 67, "endnp": 73}
    assert {name: CLASSIC.numbers[name] for name in landmarks} == landmarks
    assert len(CLASSIC.tokens) == 73


@pytest.mark.parametrize(
    ("given", "new", "sizes", "probability"),
    [
        ("", FIRST, [1], 5.21e-6),
        (FIRST, "grt c2 c2 endnp", [2], 1.49e-7),
        (SECOND, "boostq delD delD bsf 2toD", [3], 2.30e-8),
        ("", ONES_TWOS, [1, 2, 30, 98], 3.40e-10),
    ],
)
def test_string_solvers(given, new, sizes, probability):
    loader = loader_for(CLASSIC, "string", given, prior=STRINGS)
    grown = grow(loader, [task("ones-twos", n) for n in sizes], CLASSIC.parse(new))
    assert grown.outcome == SOLVED
    assert grown.probability == pytest.approx(probability, rel=0.005)


@pytest.mark.parametrize(
    ("program", "probability"), [(f"c3 dec boostq {TOWERS}", 9.32e-11), (TOWERS, 4.45e-14)]
)
def test_hanoi_solvers(program, probability):
    loader = loader_for(CLASSIC, "hanoi", frozen=[FIRST, ONES_TWOS], prior=HANOI)
    grown = grow(loader, [task("hanoi", n) for n in (3, 1, 2, 6)], CLASSIC.parse(program))
    assert grown.outcome == SOLVED
    assert grown.probability == pytest.approx(probability, rel=0.005)


@pytest.mark.parametrize(
    ("program", "top", "steps"),
    [("c5 fac", 120, 62), ("c5 fac2", 120, 70), ("c2 c5 testexp", 51984, 14), ("c999", 999, 13)],
)
def test_words(program, top, steps):
    ended = run_plain(loader_for(CLASSIC, "hanoi", program).load(task("hanoi", 1)), 1000)
    assert (ended.machine[DataStack].top(), ended.steps) == (top, steps)


@pytest.mark.parametrize(
    ("program", "stack"),
    [
        ("c5 neg c2 div", [-2]),
        ("c1 c2 grt c2 c1 grt", [1, 0]),
        ("c2 c5 powr", [32]),
        ("c1 c2 c3 c0 c1 c3 insn", [1, 1, 2, 3, 2, 3]),
        ("c1 c2 c3 c1 c2 c3 mvn", [1, 1, 2, 3]),
        ("c1 c2 c3 c2 c1 c2 mvn", [2, 3, 3]),
        ("c1 c2 c3 c4 c1 c2 deln", [1, 4]),
        ("c4 c5 c3 c5 findb", [4, 5, 3, 2]),
        ("qot add qot", [8]),
        ("c3 qot inc exec qot exec", [4]),
        ("c4 qot by2 ret qot c4 c1 bsf", [4, 15, 32, 8]),
    ],
)
def test_tokens(program, stack):
    loader = loader_for(CLASSIC, "hanoi", program)
    ended = run_plain(
        loader.load(evolve(task("hanoi", 1), inputs=[], state=task("hanoi", 1).state[:1])), 1000
    )
    assert (ended.verdict, ended.machine[DataStack].contents()) == ("ended", stack)


@pytest.mark.parametrize(
    "program", ["add", "c1 c0 div", "ret", "c999 up mul up mul", "c0 exec", "c0 pip", "fromD"]
)
def test_illegal_operations_halt(program):
    assert run_plain(loader_for(CLASSIC, "hanoi", program).load(Case()), 1000).verdict == "illegal"


def test_the_call_stack_limits_the_true_solver():
    beyond = REGISTRY.problems["ones-twos"].case(99)
    assert (
        run_plain(loader_for(CLASSIC, "string", ONES_TWOS).load(beyond), 10**5).verdict == "illegal"
    )


def test_unseen_strings_must_be_exact():
    """The lax rule lets 1⁷2⁷ pass for any n up to 7."""
    loader = loader_for(CLASSIC, "string", "c0 toD" + " 1toD" * 7 + " 2toD" * 7)
    problem = REGISTRY.problems["ones-twos"]
    assert run_plain(loader.load(problem.task(5)), 100).verdict == "solved"
    verdicts = {case.number: run_plain(loader.load(case), 100).verdict for case in problem.tests(4)}
    assert [size for size, verdict in verdicts.items() if verdict == "solved"] == [7]


def test_hanoi_moves_are_the_optimal_ones():
    def moves(n, source=1, spare=2, target=3):
        if not n:
            return []
        return [
            *moves(n - 1, source, target, spare),
            [source, target],
            *moves(n - 1, spare, source, target),
        ]

    # Five disks run in plain Python, and twelve in the kernel.
    for n in (5, 12):
        result = run(TOWERS, f"hanoi:{n}")
        assert (result.status, result.output, result.truncated) == ("solved", moves(n), False)
    result = run(TOWERS, "hanoi:18")
    assert (result.output, result.truncated) == (moves(18)[:100_000], True)


def test_the_textbook_schedule_keeps_to_levins_bound():
    """This solver takes 8 steps and has P = 1.86e-6, so it is within reach once T = 2²²."""
    loader = loader_for(CLASSIC, "string", prior=STRINGS, take_turns=True)
    with Workers(Settings(jobs=1)) as workers:
        assert not candidates(workers, loader, [task("ones-twos", 1)], 2.0**21, TEXTBOOK)
        found = candidates(workers, loader, [task("ones-twos", 1)], 2.0**22, TEXTBOOK)
    assert CLASSIC.parse("c1 c1 c2 c1 bsf") in found
    effort = workers.effort
    assert effort.cut_startup + effort.cut_feed + effort.cut_lookahead + effort.cut_one_case == 0
