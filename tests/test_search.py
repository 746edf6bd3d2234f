"""The promises of Levin search, and that the shortcuts keep them."""

import itertools
import random

import numpy as np
import pytest
from attrs import evolve

from oops_search import TEXTBOOK, AuxStack, Case, InputError, Prior, Settings, Shortcuts, Verifier
from oops_search.machine.blocks import Returned
from oops_search.machine.interpreter import SOLVED
from oops_search.machine.rules import check
from oops_search.search import levin
from oops_search.search.levin import TimeUp, Workers
from oops_search.search.replay import run_plain
from oops_search.search.roles import NEUTRAL, roles_of
from oops_search.search.tree import Tree
from support import (
    CLASSIC,
    REGISTRY,
    TYPED,
    brute_force,
    candidates,
    grow,
    loader_for,
    only,
    small_language,
    task,
)

STRINGS = Prior(boost=["c1", "c2", "by2", "dec", "boostq"])
FEW = (
    "1toD 2toD toD delD boostq incQ decQ pushpat setpat c0 c1 c2 dec up ex add def dof rt0 ret qot"
)
FEW += " bsf pip ip2ds exec oldf fac fac2 defnp calltp endnp"


def random_setting(seed):
    """A few tokens of `classic` with uneven weights, among frozen programs that boosts can use."""
    rng = random.Random(seed)
    weights = {name: rng.choice([1, 1, 3, 20]) for name in rng.sample(FEW.split(), 5)}
    weights |= {"1toD": rng.choice([1, 4]), "c1": 10, "boostq": rng.choice([0, 10])}
    prior = evolve(only(CLASSIC, weights), length_penalty=rng.choice([1, 1, 0.75]))
    frozen = [" ".join(rng.choices(["1toD", "toD", "c1", "boostq", "ret"], k=rng.randint(1, 4)))]
    cases = [task("ones", n) for n in rng.sample([1, 2], rng.randint(1, 2))]
    return loader_for(CLASSIC, "string", frozen=frozen, prior=prior), cases


@pytest.mark.parametrize("seed", range(20))
def test_each_shortcut_finds_what_brute_force_finds(workers, seed):
    loader, cases = random_setting(seed)
    phase, startup = 29989.0, 50
    expected = brute_force(loader, cases, phase, startup)
    for feed, lookahead in itertools.product([False, True], repeat=2):
        shortcuts = Shortcuts(startup=startup, feed=feed, lookahead=lookahead)
        found = candidates(workers, loader, cases, phase, shortcuts)
        assert list(found) == list(expected)
        assert found == pytest.approx(expected)


def test_the_settings_above_have_solvers(workers):
    shortcuts = Shortcuts(startup=50)
    counts = [len(candidates(workers, *random_setting(s), 29989.0, shortcuts)) for s in range(20)]
    assert sum(count > 0 for count in counts) > len(counts) / 3


@pytest.mark.parametrize("frozen", [[], ["2toD"], ["boostq 1toD 1toD", "defnp 2toD c1"]])
def test_shortcuts_lose_nothing_in_the_whole_language(frozen):
    loader, cases = (
        loader_for(CLASSIC, "string", frozen=frozen, prior=STRINGS),
        [task("ones-twos", 1)],
    )
    with Workers(Settings()) as plain, Workers(Settings()) as quick:
        expected = candidates(plain, loader, cases, 2e10, Shortcuts(feed=False, lookahead=False))
        assert candidates(quick, loader, cases, 2e10) == expected
    assert len(expected) > 20
    assert quick.effort.candidates < plain.effort.candidates / 3
    assert min(quick.effort.cut_feed, quick.effort.cut_lookahead, quick.effort.cut_startup) > 0
    assert plain.effort.cut_feed == plain.effort.cut_lookahead == 0


def test_the_startup_charge_and_one_case_only_delay(workers):
    """What the published schedule finds in one phase, the shortcuts find by a later one."""
    prior = only(CLASSIC, dict.fromkeys(["1toD", "toD", "c0", "up", "dec", "defnp", "calltp"], 1))
    cases = [task("ones", 2), task("ones", 1)]
    published = loader_for(CLASSIC, "string", prior=prior, take_turns=True)
    expected = candidates(workers, published, cases, 1e5, TEXTBOOK)
    found = candidates(workers, loader_for(CLASSIC, "string", prior=prior), cases, 1e5 * 500)
    assert len(expected) > 10
    assert expected.keys() <= found.keys()


def test_neutral_tokens_come_back_or_halt():
    rng = random.Random(3)
    roles = roles_of(CLASSIC, REGISTRY.verifiers["hanoi"])
    loader, cases = loader_for(CLASSIC, "hanoi"), [task("hanoi", 1)]
    prelude = CLASSIC.parse("c0 c1 c2 c3 c5 neg def toD qot")
    for token, role in roles.items():
        for _ in range(20 if role == NEUTRAL else 0):
            before = rng.choices(prelude, k=rng.randrange(5))
            assert grow(loader, cases, [*before, token]).outcome != SOLVED


def wrote(aux: AuxStack) -> bool:
    return aux.size > 0


def anything(answer: Returned) -> bool:
    return answer.given == answer.given


def test_untyped_probabilities_sum_to_at_most_one():
    language = small_language(CLASSIC, "1toD c1 up inc incQ decQ pushpat setpat")
    loader = loader_for(language, Verifier("wrote", wrote))
    with Workers(Settings()) as workers:
        found = candidates(workers, loader, [Case([1])], 3e7)
    assert 0.3 < sum(found.values()) <= 1
    assert not any(program[:-1] in found for program in found)
    assert workers.effort.steps <= 3e7


def test_typed_probabilities_sum_to_at_most_one():
    loader = loader_for(REGISTRY.language("integers"), Verifier("anything", anything))
    with Workers(Settings()) as workers:
        found = candidates(workers, loader, [Case([3], 0)], 1e8, Shortcuts(equal=False))
    assert 0.2 < sum(found.values()) <= 1
    assert workers.effort.steps <= 1e8


def test_a_length_penalty_halves_each_token(workers):
    cases = [task("sum", 1)]
    usual = candidates(workers, loader_for(TYPED, "output"), cases, 1e7)
    short = candidates(
        workers, loader_for(TYPED, "output", prior=Prior(length_penalty=0.5)), cases, 1e7
    )
    assert len(short) > 3
    assert short == pytest.approx(
        {program: usual[program] / 2 ** len(program) for program in short}
    )


def test_typed_search_finds_every_well_typed_solver(workers):
    """Against all token strings, filtered by the type checker and the plain machine."""
    names = ["end", ";", "x", "v0", "v1", "1", "add", "loop"]
    loader = loader_for(TYPED, "output", prior=only(TYPED, dict.fromkeys(names, 1)))
    cases = [Case([3], 4), Case([1], 2)]
    expected = set()
    for body in (
        p for n in range(7) for p in itertools.product(map(TYPED.number, names[1:]), repeat=n)
    ):
        program = (*body, TYPED.numbers["end"])
        try:
            check(TYPED, program, cases[0].signature)
        except InputError:
            continue
        whole = evolve(loader, store=loader.store.extend(program))
        if all(run_plain(whole.load(case), 100).verdict == "solved" for case in cases):
            expected.add(program)
    shortcuts = evolve(TEXTBOOK, startup=1000, one_case=True)
    slow = candidates(workers, loader, cases, 1e9, shortcuts)
    quick = candidates(workers, loader, cases, 1e9, evolve(shortcuts, lookahead=True))
    assert quick == pytest.approx(slow)
    assert {program for program in quick if len(program) <= 7} == expected != set()


@pytest.mark.parametrize("seed", range(10))
def test_a_planted_program_is_found_within_the_bound(seed):
    """The total is at most 4 (t + t0) / P steps."""
    rng = random.Random(seed)
    name, string = rng.choice([("ones-twos", "1toD 2toD"), ("twos-ones", "2toD 1toD")])
    planted, cases = CLASSIC.parse(f"up toD {string}"), [task(name, 1)]
    prior = Prior(boost=rng.sample(list(CLASSIC.numbers), 2))
    loader, shortcuts = loader_for(CLASSIC, "string", prior=prior), Shortcuts(rng.choice([1, 1000]))
    grown = grow(loader, cases, planted)
    assert grown.outcome == SOLVED
    tree = Tree(loader, cases, shortcuts)
    with Workers(Settings(jobs=1)) as workers:
        phase = next(t for t in workers.phases(shortcuts.startup) if list(workers.phase(tree, t)))
    bound = (grown.steps + shortcuts.startup) / grown.probability
    assert phase <= 2 * bound
    assert workers.effort.steps <= 4 * bound


@pytest.mark.parametrize("take_turns", [False, True])
@pytest.mark.parametrize("quota", [1000, 10**9])
def test_undo_restores_every_cell(take_turns, quota):
    prior = Prior(boost=["c1", "c3", "boostq", "mvdsk", "toD", "incQ", "pushpat", "def", "endnp"])
    loader = loader_for(CLASSIC, "hanoi", frozen=["defnp xAD"], prior=prior, take_turns=take_turns)
    tree = Tree(
        loader, [task("hanoi", 1), task("hanoi", 2)], TEXTBOOK if take_turns else Shortcuts(1)
    )
    memory = tree.workspace()
    cells, stamps = np.split(memory.blocks[:, : memory.layout.scratch_start], 2, axis=1)
    before = cells.copy()
    result = tree.explore(memory, 1e7, (), quota)
    assert bool(result.rest) == (quota == 1000)
    assert np.count_nonzero(stamps) > 20
    assert np.array_equal(cells, before)


def test_any_number_of_threads_and_any_slicing_give_the_same_answers(monkeypatch):
    loader, cases = loader_for(CLASSIC, "string", prior=STRINGS), [task("ones-twos", 1)]
    results = []
    for jobs, quota in [(1, 10**9), (2, 3000), (5, 700)]:
        monkeypatch.setattr(levin, "LONG_QUOTA", quota)
        with Workers(Settings(jobs=jobs)) as workers:
            results.append(list(candidates(workers, loader, cases, 2e10).items()))
    assert len(results[0]) > 20
    assert results[0] == results[1] == results[2]


def test_programs_that_jump_and_write_code_do_no_harm(workers):
    risky = "pip jmp1 bsf bsjmp exec oldf dof def insn mvn deln insq getq setdp clear neg c999 qot"
    loader = loader_for(CLASSIC, "hanoi", prior=Prior(boost=[*risky.split(), "c1", "c5", "dec"]))
    tree = Tree(loader, [task("hanoi", 5)], Shortcuts(feed=False, lookahead=False))
    before = workers.effort.candidates
    assert not list(workers.phase(tree, 1e12))
    assert workers.effort.candidates - before > 10**6


@pytest.mark.parametrize(
    ("language", "verifier", "given", "case"),
    [
        (CLASSIC, "hanoi", "ip2ds up pip", task("hanoi", 3)),
        (TYPED, "output", "0 x loop 0 x loop v1 ; ;", Case([10**8], 1)),
    ],
)
def test_the_deadline_stops_one_endless_program(language, verifier, given, case):
    tree = Tree(loader_for(language, verifier, given), [case], Shortcuts())
    with Workers(Settings(time=0.2)) as workers, pytest.raises(TimeUp):
        list(workers.phase(tree, 1e30))
