"""Calls of words in the kernel, the bias, and compression."""

import math
import random
from collections import Counter

import numpy as np
import pytest
from attrs import evolve

from oops_search import Case, Prior, Shortcuts, run
from oops_search.learning.compression import compress
from oops_search.learning.experience import Experience
from oops_search.learning.fitting import count_choices
from oops_search.learning.reach import Reach
from oops_search.learning.records import Lesson, Record
from oops_search.machine.dictionary import Dictionary
from oops_search.machine.instruction import Block
from oops_search.machine.rules import Signature
from oops_search.machine.values import INT, LIST
from oops_search.machine.words import SOLUTION, WORD, Definition
from oops_search.search.alphabet import Alphabet
from oops_search.search.bias import ContextBias
from oops_search.search.edges import FINAL, RETURN
from oops_search.search.grammar import Grammar
from oops_search.search.library import Library
from oops_search.search.loader import Guide
from oops_search.search.replay import run_plain
from oops_search.search.settings import Cost
from oops_search.search.tree import Tree
from support import REGISTRY, TYPED, loader_for, only, random_programs

UNARY = Signature((INT,), (INT,))
RECURSIVE = REGISTRY.language("recursive")


def word(body, takes=(INT,), blocks=(), prefix=WORD):
    return Definition.of(prefix, body, TYPED.key, Signature(takes, (INT,)), blocks)


def guided(guide, prior=None):
    return evolve(loader_for(TYPED, "output", prior=prior), guide=guide)


def plain_value(text, inputs):
    ended = run_plain(loader_for(TYPED, "output", text).load(Case(inputs)), 10**5)
    return ended.machine.answer() if ended.verdict == "solved" else None


def experience_of(bodies, language=TYPED, kind="int -> int"):
    experience = Experience(None, REGISTRY)
    for body in bodies:
        lesson = Lesson("test", language.key, body, kind)
        program = Definition.of(SOLUTION, body, language.key, lesson.signature)
        experience.add(
            [(Record(body, "1,", 1, 1, True, program.name, "", 30.0, 0, lesson, Cost()), program)]
        )
    return experience


def test_the_kernel_runs_words_as_if_they_were_written_out(workers):
    product = word("1 x loop v1 v0 ?1 mul ; end", blocks=(Block((INT,), (INT,)),))
    choice = word(
        "x y lt if ?1 ; x ?2 ; end", (INT, INT), (Block((), (INT,)), Block((INT,), (INT,)))
    )
    nested = word(
        f"x {product.name} v0 {product.name} v1 v0 ?1 ; ; end", blocks=(Block((INT, INT), (INT,)),)
    )
    solutions = [word(f"x {n} add x mul end", prefix=SOLUTION) for n in range(3)]
    known = {each.name: each for each in (product, choice, nested, *solutions)}
    library = Library(TYPED, known.values(), dict.fromkeys(known, 1))
    loader = guided(
        Guide(library), only(TYPED, dict.fromkeys(["x", "v0", "v1", "sub", "2", ";", "end"], 1))
    )
    dictionary, used = Dictionary(TYPED, known), Counter()
    for target in range(-3, 7):
        tree = Tree(loader, [Case([3], target)], Shortcuts(startup=200, equal=False))
        found = [library.spell(each.tokens) for each in workers.phase(tree, 2**34)]
        for text in random.Random(0).sample(found, min(len(found), 150)):
            plain = dictionary.write_out(dictionary.parse(text, (INT,)), solutions=True)
            assert plain_value(str(plain), [3]) == target, text
            used.update(known.keys() & set(text.split()))
    assert min(used[name] for name in known) > 10


def test_a_cached_value_costs_one_step_and_others_are_worked_out(workers):
    slow = word("x 1000 loop v1 ; end", prefix=SOLUTION)
    library = Library(TYPED, [slow], {slow.name: 1}, {slow.name: np.arange(5)})
    loader = guided(Guide(library), only(TYPED, {"x": 1, "end": 1}))

    def calls(n, phase):
        tree = Tree(loader, [Case([n], n)], Shortcuts(startup=0))
        return f"x {slow.name} end" in [library.spell(c.tokens) for c in workers.phase(tree, phase)]

    assert [calls(4, 2**7), calls(5, 2**7), calls(5, 2**16)] == [True, False, True]


def test_branching_does_not_scan_the_solutions_that_it_cannot_afford(workers):
    solutions = [word(f"x {n} add end", prefix=SOLUTION) for n in range(20_000)]
    offered = {each.name: (1 + i) ** -2.0 for i, each in enumerate(solutions)}
    library = Library(TYPED, solutions, offered)
    loader = guided(Guide(library), only(TYPED, {"x": 1, "end": 1}))
    tree, before = Tree(loader, [Case([0], 7)], Shortcuts(startup=0)), workers.effort.candidates
    found = {library.spell(each.tokens): each.probability for each in workers.phase(tree, 2**13)}
    share = offered[solutions[7].name] / sum(offered.values())
    assert found[f"x {solutions[7].name} end"] == pytest.approx(share / 2 / 2)
    assert workers.effort.candidates - before < 2000


def bits(text, bias=None, domain="test"):
    alphabet = Alphabet(loader_for(TYPED, "output"))
    grammar = Grammar(UNARY, alphabet.symbols, 1, False, bias, domain)
    names, state, returns, total = [s.name for s in alphabet.symbols], grammar.start(()), [], 0
    for name in text.split():
        first, stop = grammar.first[state : state + 2]
        assert grammar.reach[first:stop].sum() == pytest.approx(1)
        edge = first + list(grammar.edges.symbol[first:stop]).index(names.index(name))
        total, state = total - math.log2(grammar.reach[edge]), grammar.edges.target[edge]
        if grammar.edges.resume[edge] != FINAL:
            returns.append(grammar.edges.resume[edge])
        elif state == RETURN:
            state = returns.pop()
    return total


def bias_from(*lessons, language=TYPED):
    lessons = [Lesson(domain, language.key, body, "int -> int") for domain, body in lessons]
    choices = count_choices(lessons, Dictionary(language, {}), [])
    return ContextBias(choices, [*TYPED.numbers, *map(str, TYPED.constants)])


def test_the_bias_sees_previous_tokens_and_the_domain():
    ends = ["end", "inc end", "dec end", "double end", "x add end"]
    bias = bias_from(
        *(("test", f"x {pair} {end}") for pair in ("square isqrt", "abs neg") for end in ends),
        *(("other", f"x 2 comb {end}") for end in ends),
    )
    for seen, swapped in [("square isqrt", "square neg"), ("abs neg", "abs isqrt")]:
        assert bits(f"x {seen} end", bias) + 1 < bits(f"x {swapped} end", bias)
        assert bits(f"x {seen} end", bias) + 5 < bits(f"x {seen} end")
    assert bits("x 2 comb end", bias, "other") + 0.5 < bits("x 2 comb end", bias, "test")


def test_a_token_that_was_never_on_offer_is_not_taken_for_useless():
    bias = bias_from(*(("test", f"x {'inc ' * n}end") for n in range(8)), language=RECURSIVE)
    unoffered, spurned = (
        bits(f"x {name} end", bias) - bits(f"x {name} end") for name in ("square", "dec")
    )
    assert unoffered + 1 < spurned


def test_compression_finds_holes_and_words_build_on_words():
    fillings = ["v0", "v0 inc", "v0 x add", "v0 double", "v0 v0 mul", "x v0 comb"]
    products = [f"1 x loop v1 {filling} mul ;" for filling in fillings]
    tails = ["end", "inc end", "x div end", "x add end"]
    shifted = [
        f"1 x {n} add loop v1 v0 square inc mul ; 2 div {tail}" for n, tail in enumerate(tails)
    ]
    with experience_of(
        [*(f"{p} {tail}" for p in products for tail in tails[:2]), *shifted]
    ) as experience:
        result = compress(experience)
        words = experience.words
        assert result.after == experience.tokens().total() < 0.7 * result.before
        assert any(each.blocks and "loop" in each.body for each in words)
        assert any(WORD in each.body for each in words)
        assert compress(experience).words == ()


@pytest.mark.parametrize("seed", range(3))
def test_rewritten_programs_are_shorter_and_the_same_when_written_out(seed):
    programs = random_programs(Signature((INT, LIST), (INT,)), 400, seed)
    with experience_of(map(TYPED.spell, programs), kind="int list* -> int") as experience:
        result, dictionary = compress(experience), experience.dictionary(TYPED.key)
        assert result.words and result.after < result.before
        for record in experience.records.values():
            written = dictionary.write_out(dictionary.parse(record.lesson.body, (INT, LIST)))
            assert str(written) == record.name


def test_no_value_that_may_fail_or_has_effects_is_moved_out_of_its_place():
    guarded = [
        f"x ifpos {value} 1 add double double ; 0 ; end"
        for value in ("x dec", "x inc", "x x mul", "x double")
    ]
    ordered = [
        f"1toD 2toD 1toD 1toD x {effects} inc inc inc end"
        for effects in ("1toD", "2toD", "move", "2toD 2toD")
    ]
    for bodies in (guarded, ordered):
        with experience_of(bodies, RECURSIVE) as experience:
            assert compress(experience).words
            assert any(each.blocks for each in experience.words)


def test_a_word_carries_over_to_the_languages_that_have_its_instructions():
    with experience_of(["x inc double end", "x square end", "x 7 add end"]) as experience:
        names = [record.program for record in experience.records.values()]

        def usable(language, dropped=()):
            return [Reach(experience, language, dropped).has(name) for name in names]

        assert usable(RECURSIVE) == [True, False, True]
        assert usable(TYPED, ["inc"]) == [False, True, True]
        assert usable(REGISTRY.language("classic")) == [False] * 3


@pytest.mark.parametrize(
    ("program", "task", "verdict"),
    [
        ("x def v0 ifpos 1toD v0 dec self 2toD ; 0 ; ;", "ones-twos:98", "solved"),
        (
            "x def v0 ifpos v0 def v1 dec ; self v0 mul ; 1 ; ;",
            "factorial:20",
            "solved",
        ),
        ("x self", "sum:3", "illegal"),
        ("x def v0 self ;", "sum:3", "illegal"),
    ],
)
def test_recursion(program, task, verdict):
    assert run(program, task).verdict == verdict


def test_uniform_weights():
    assert set(Prior(uniform=True).weigh(TYPED).values()) == {1}
