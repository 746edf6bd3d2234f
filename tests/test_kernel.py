"""The compiled machine does what the plain one does, and nothing outside its own memory."""

import math
import operator
import random
from collections.abc import Callable

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oops_search import (
    AuxStack,
    Builder,
    Case,
    Cells,
    DataStack,
    InputError,
    InstructionSet,
    List,
    State,
    Verifier,
    cells,
)
from oops_search.machine.bias import Bias
from oops_search.machine.language import END, Language
from oops_search.machine.rules import Signature
from oops_search.machine.values import BOOL, BOOLS, INT, LIST
from oops_search.search.replay import run_compiled, run_plain
from support import CLASSIC, TYPED, loader_for, random_programs, task


def both(loader, case, workers, steps=2000):
    plain = run_plain(loader.load(case), steps)
    return plain, run_compiled(loader.engine, loader.load(case), steps, workers)


def test_random_classic_programs_agree(workers):
    rng = random.Random(1)
    names = list(CLASSIC.numbers)
    verdicts = set()
    for _ in range(1500):
        # Constants in between keep programs alive for long enough to do something.
        words = [rng.choice(names if rng.random() < 0.5 else names[57:63]) for _ in range(14)]
        problem, verifier = rng.choice([("hanoi", "hanoi"), ("ones-twos", "string")])
        loader = loader_for(CLASSIC, verifier, " ".join(words))
        plain, compiled = both(loader, task(problem, rng.randint(1, 3)), workers, 150)
        assert (plain.verdict, plain.steps) == (compiled.verdict, compiled.steps), words
        for part in (DataStack, AuxStack):
            assert plain.machine[part].contents() == compiled.machine[part].contents(), words
        weights = [
            [m[Bias].weight(n) for n in CLASSIC.tokens] for m in (plain.machine, compiled.machine)
        ]
        assert weights[0] == weights[1], words
        verdicts.add(plain.verdict)
    assert verdicts == {"solved", "ended", "illegal", "timed_out"}


@pytest.mark.parametrize("result", [INT, BOOL, LIST, BOOLS])
def test_random_typed_programs_agree(workers, result):
    rng, finished = random.Random(2), 0
    for program in random_programs(Signature((INT, LIST), (result,)), 1200):
        text = TYPED.spell(program)
        n = rng.choice([-3, 0, 1, 2, 3, 5, 7, 12, 2**31, 2**62, -(2**62)])
        items = [rng.randint(-3, 9) for _ in range(rng.randrange(6))]
        case = Case([n, items], [] if result.compound else 0, gives=result)
        plain, compiled = both(loader_for(TYPED, "output", text), case, workers)
        if compiled.verdict != "overflow":
            assert (plain.verdict, plain.steps) == (compiled.verdict, compiled.steps), (text, case)
            if plain.verdict in ("solved", "ended"):
                assert plain.machine.answer() == compiled.machine.answer(), (text, case)
                finished += 1
    assert finished > 300


OPERATIONS = {
    "plus": operator.add,
    "minus": operator.sub,
    "times": operator.mul,
    "over": operator.floordiv,
    "rest": operator.mod,
    "raised": operator.pow,
    "left": operator.lshift,
    "right": operator.rshift,
    "opposite": lambda x, y: -x,
    "size": lambda x, y: abs(x),
    "common": math.gcd,
    "multiple": math.lcm,
    "root": lambda x, y: math.isqrt(x),
    "whole": lambda x, y: int(float(x) * float(y)),
}
arithmetic = InstructionSet("arithmetic", typed=True)
for _name, _body in zip(
    OPERATIONS,
    [
        "x + y",
        "x - y",
        "x * y",
        "x // y",
        "x % y",
        "x ** y",
        "x << y",
        "x >> y",
        "-x",
        "abs(x)",
        "math.gcd(x, y)",
        "math.lcm(x, y)",
        "math.isqrt(x)",
        "int(float(x) * float(y))",
    ],
    strict=True,
):
    _space = {"__name__": __name__, "math": math}
    exec(f"def f(x: int, y: int) -> int: return {_body}", _space)
    arithmetic(_name)(_space["f"])
ARITHMETIC = Language("arithmetic", [arithmetic])
EDGES = [2**63 - 1, -(2**63), 2**62, 2**32, 3037000499**2 - 1, 3037000500, -3037000500, 63, 64, 65]
WORDS = st.integers(-5, 5) | st.sampled_from(EDGES) | st.integers(-(2**63), 2**63 - 1)


@settings(max_examples=1500)
@given(st.sampled_from(list(OPERATIONS)), WORDS, WORDS)
def test_integers_never_wrap(workers, name, x, y):
    y = y % 70 if name in ("raised", "left") else y
    loader = loader_for(ARITHMETIC, "output", f"x y {name} end")
    ended = run_compiled(loader.engine, loader.load(Case([x, y], 0)), 100, workers)
    try:
        exact = OPERATIONS[name](x, y)
    except (ZeroDivisionError, ValueError):
        assert ended.verdict == "illegal"
        return
    if -(2**63) <= exact < 2**63:
        assert ended.machine.answer() == exact or (ended.verdict, exact) == ("overflow", -(2**63))
    else:
        assert ended.verdict == "overflow"


class Box(State):
    slots: Cells = cells(4)


def never(box: Box) -> bool:
    return box.slots[0] == 12345


wild = InstructionSet("wild", typed=True)


@wild()
def poke(i: int, box: Box) -> int:
    box.slots[i] = 1
    return box.slots[i]


@wild()
def peek(xs: List, i: int) -> int:
    return xs[i]


@wild()
def forge(handle: int, out: Builder) -> List:
    return out.open(handle)


@wild()
def backwards(xs: List) -> List:
    return xs[::-1]


@wild()
def join(xs: List, f: Callable[[int], List], out: Builder) -> List:
    for x in xs:
        out.extend(f(x))
    return out.done()


WILD, NEVER = Language("wild", [wild]), Verifier("never", never)


@pytest.mark.parametrize("index", [-(2**62), -5, 4, 5, 2**40, 2**62])
@pytest.mark.parametrize("program", ["y poke end", "x y peek end"])
def test_an_index_out_of_range_halts(workers, program, index):
    loader = loader_for(WILD, NEVER, program)
    verdicts = [ended.verdict for ended in both(loader, Case([[1, 2, 3, 4], index]), workers)]
    assert verdicts == ["illegal", "illegal"]


@pytest.mark.parametrize("handle", [-1, 2**23, 2**60])
def test_a_forged_list_halts(workers, handle):
    loader = loader_for(WILD, NEVER, "x forge end")
    assert (
        run_compiled(loader.engine, loader.load(Case([handle], [])), 99, workers).verdict
        == "illegal"
    )


def test_a_block_can_build_lists_while_its_instruction_does(workers):
    loader = loader_for(WILD, NEVER, "x join x backwards join x ; backwards ; end")
    for ended in both(loader, Case([[1, 2]], []), workers):
        assert ended.machine.answer() == [2, 1] * 4


def test_a_long_run_does_not_grow_the_trail(workers):
    loader = loader_for(CLASSIC, "hanoi", "defnp c4 calltp c3 c5 calltp endnp")
    memory = loader.engine.memory([loader.load(task("hanoi", 16))])
    assert memory.trail.size < 10**6
    ended = run_compiled(loader.engine, loader.load(task("hanoi", 16)), 10**8, workers)
    assert ended.verdict == "solved"
    assert ended.steps > 2 * memory.trail.size


def test_code_that_cannot_be_compiled_is_named(workers):
    odd = InstructionSet("odd", typed=True)

    @odd()
    def spell(x: int) -> int:
        return len({x: np.nan}.items())

    loader = loader_for(Language("odd", [odd]), "output", f"x spell {END.name}")
    with pytest.raises(InputError, match=r"test_kernel.py:\d+: spell cannot be compiled") as error:
        run_compiled(loader.engine, loader.load(Case([1], 1)), 10, workers)
    assert "\n" not in str(error.value)
