"""Exported Python does what the machine does, and reads as a person would write it."""

import ast
import random
import sys
from collections.abc import Callable

import pytest

from oops_search import Builder, Case, Clock, InputError, InstructionSet, Sandbox, spell
from oops_search.export.writer import to_python
from oops_search.machine.dictionary import Dictionary
from oops_search.machine.instruction import Instruction
from oops_search.machine.language import Language
from oops_search.machine.rules import Signature
from oops_search.machine.syntax import parse
from oops_search.machine.terms import to_function
from oops_search.machine.values import BOOL, BOOLS, INT, LIST
from oops_search.search.replay import run_plain
from support import REGISTRY, TYPED, loader_for, random_programs


def export(text, parameters=("n",), language=TYPED):
    dictionary = Dictionary(language, {})
    tree = dictionary.parse(text, (INT,) * len(parameters))
    return to_python(dictionary, to_function(tree, len(parameters)), parameters)


def test_random_programs_export_faithfully():
    rng, used = random.Random(0), set()
    for result in (INT, BOOL, LIST, BOOLS):
        for program in random_programs(Signature((INT, LIST), (result,)), 1200, seed=1):
            text = TYPED.spell(program)
            source = export(text, ["n", "xs"])
            sandbox, loader = Sandbox(source), loader_for(TYPED, "output", text)
            exec(source, space := {})
            for _ in range(4):
                n, xs = rng.randint(-2, 9), [rng.randint(-2, 9) for _ in range(rng.randrange(6))]
                case = Case([n, xs], [] if result.compound else 0, gives=result)
                ended = run_plain(loader.load(case), 3000)
                if ended.verdict in ("solved", "ended"):
                    expected, given = ended.machine.answer(), list(xs)
                    assert repr(space["f"](n, given)) == repr(expected), (text, source, n, xs)
                    assert given == xs, source
                    assert sandbox([n, tuple(xs)]) == (
                        tuple(expected) if result.compound else expected
                    )
                    used |= {*text.split()}
    assert used >= {t.name for t in TYPED.tokens.values() if isinstance(t, Instruction)}


def test_exports_need_only_the_standard_library():
    for program in random_programs(Signature((INT, LIST), (INT,)), 300):
        tree = ast.parse(export(TYPED.spell(program), ["n", "xs"]))
        imported = {node.names[0].name for node in ast.walk(tree) if isinstance(node, ast.Import)}
        assert imported <= sys.stdlib_module_names


def test_a_tree_spells_an_equal_program():
    for program in random_programs(Signature((INT, LIST), (LIST,)), 300):
        assert (
            TYPED.parse(
                spell(to_function(parse(TYPED.spell(program), (INT, LIST), TYPED.named.get), 2))
            )
            == program
        )


@pytest.mark.parametrize(
    ("program", "body"),
    [
        ("x inc inc double end", "return 2 * (n + 2)"),
        ("-1 x pow end", "return (-1) ** n"),
        ("x x 1 sub sub end", "return n - (n - 1)"),
        ("2 x lt not int end", "return int(n <= 2)"),
        ("x upto map v0 square ; sum end", "return sum(x ** 2 for x in range(1, n + 1))"),
        ("1 x loop v0 v1 mul ; end", "a = 1|for i in range(1, n + 1):|    a *= i|return a"),
        (
            "0 1 x loop2 v2 v1 add ; end",
            "a = 0|b = 1|for _ in range(n):|    a, b = b, a + b|return a",
        ),
        (
            "x sigma 1 v0 loop v1 double ; ; end",
            "total = 0|for k in range(n + 1):|    a = 1|    for _ in range(k):|        a *= 2"
            "|    total += a|return total",
        ),
    ],
)
def test_how_exports_read(program, body):
    assert export(program).splitlines() == [
        "def f(n):",
        *(f"    {line}" for line in body.split("|")),
    ]


LIMIT = 7
own = InstructionSet("own")


def clamp(n):
    return min(n, LIMIT)


@own()
def first_above(n: int, f: Callable[[int], int]) -> int:
    for i in range(20):
        if f(i) > n:
            return clamp(i)
    return -1


@own()
def twice_if_odd(n: int, f: Callable[[int], int]) -> int:
    return f(f(n)) if n % 2 else n


def halvings(n: int, out: Builder, clock: Clock) -> None:
    while n:
        clock.charge(1)
        out.append(n)
        n //= 2


@own()
def depth(n: int, out: Builder, clock: Clock) -> int:
    halvings(n, out, clock)
    return len(out.done())


@own()
def foreign(n: int) -> int:
    return int(pytest.approx(n).expected)


OWN = Language("own", [REGISTRY.instruction_sets["integers"], own])


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        ("x first_above v0 square ; inc end", [2, 3, 3, 3, 4]),
        ("x depth end", [0, 1, 2, 2, 3]),
        ("x twice_if_odd 0 v0 loop v1 2 add ; ; end", [0, 4, 2, 12, 4]),
    ],
)
def test_a_plugins_instruction_needs_no_template(program, expected):
    exec(export(program, language=OWN), space := {})
    assert [space["f"](n) for n in range(5)] == expected


def test_an_instruction_that_needs_another_library_is_named():
    with pytest.raises(InputError, match="foreign uses pytest"):
        export("x foreign end", language=OWN)


@pytest.mark.parametrize(
    "program",
    [
        "0 0 nth v0 0 lt ; end",
        "2 x loop v1 v1 inc lcm ; end",
        "x x pow x pow x pow end",
        "2 x loop v1 square ; end",
        "x 6 pow upto len end",
        "x 6 pow x 5 pow comb end",
        "x single x 6 pow repeat len end",
        "x sigma x sigma x sigma 1 ; ; ; end",
        "0 x recurse v0 ; v0 ; end",
    ],
)
def test_the_sandbox_gives_up_on_what_would_hang(program):
    assert Sandbox(export(program))([1000], 100_000) is None
