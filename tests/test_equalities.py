"""Pruning of equal formulas loses no function."""

import pytest
from attrs import evolve

from oops_search import Case, InstructionSet, Settings, Shortcuts, Verifier
from oops_search.machine.blocks import Returned
from oops_search.machine.language import Language
from oops_search.search.alphabet import Alphabet
from oops_search.search.levin import Workers
from oops_search.search.replay import run_plain
from support import REGISTRY, TYPED, candidates, loader_for, only

own = InstructionSet("own", typed=True)


@own(weight=10)
def mean(x: int, y: int) -> int:
    return (x + y) // 2


@own(weight=10)
def flip(x: int) -> int:
    return x ^ 1


def anything(answer: Returned) -> bool:
    return answer.given == answer.given


SMALL = Language("small", [REGISTRY.instruction_sets["integers"], own])
NAMES = ["x", "y", "1", "2", "add", "sub", "mul", "inc", "neg", "max", "mean", "flip"]
LOADER = loader_for(
    SMALL, Verifier("anything", anything), prior=only(SMALL, dict.fromkeys(NAMES, 10) | {"end": 50})
)


def programs(workers, phase, equal):
    return candidates(workers, LOADER, [Case([3, 5], 0)], phase, Shortcuts(equal=equal))


def behaviour(program):
    whole = evolve(LOADER, store=LOADER.store.extend(program))
    points = [(0, 0), (1, 4), (-7, 2), (12, 31), (5, -3)]
    return tuple(run_plain(whole.load(Case(point, 0)), 99).machine.answer() for point in points)


def test_every_function_is_still_found():
    with Workers(Settings()) as workers:
        everything = programs(workers, 2e8, equal=False)
        assert workers.effort.cut_equal == 0
        kept, later = programs(workers, 2e8, equal=True), programs(workers, 1e10, equal=True)
    assert len(kept) < len(everything) / 2 < workers.effort.cut_equal
    assert kept.items() <= everything.items()
    assert set(map(behaviour, everything)) <= set(map(behaviour, later))


@pytest.mark.parametrize(
    ("pruned", "kept"),
    [
        ("x 1 mul", "x"),
        ("x 1 add", "x inc"),
        ("x neg neg", "x"),
        ("x x max", "x"),
        ("x y neg add", "x y sub"),
        ("x y inc mul", "y inc x mul"),
        ("x flip flip", "x"),
        ("x x mean", "x"),
        ("y x mean", "x y mean"),
    ],
)
def test_rules_come_from_the_instructions_own_code(workers, pruned, kept):
    found = programs(workers, 1e9, equal=True)
    assert (SMALL.parse(f"{pruned} end") in found, SMALL.parse(f"{kept} end") in found) == (
        False,
        True,
    )


def test_the_rules_of_typed_hold_on_other_probes():
    alphabet = Alphabet(loader_for(TYPED, "output"))
    equalities, checker = list(alphabet.prover().equalities()), alphabet.prover(seed=7, probes=2000)
    assert len(equalities) > 1000
    assert [each for each in equalities if not checker.confirms(*each)] == []


def test_nothing_is_pruned_where_tokens_have_effects():
    language = REGISTRY.language(["integers", "symbols"])
    assert not Alphabet(loader_for(language, "string")).redundant().any()
