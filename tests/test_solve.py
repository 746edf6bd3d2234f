"""`solve`, from Python and as a command."""

import json
import math
import random
from itertools import accumulate

import numpy as np
import pytest

from oops_search import TEXTBOOK, InputError, Settings, run, solve
from support import assert_refused, oops, oops_json

RNG = random.Random(0)
LISTS = [[RNG.randint(0, 20) for _ in range(RNG.randint(3, 8))] for _ in range(16)]
PAIRS = [(k * RNG.randint(1, 30), k * RNG.randint(1, 30)) for k in range(1, 17)]


def recur(first, step, count=18):
    terms = list(first)
    while len(terms) < count:
        terms.append(step(terms))
    return terms


@pytest.mark.parametrize(
    "terms",
    [
        [math.factorial(n) for n in range(30)],
        [math.comb(2 * n, n) // (n + 1) for n in range(13)],
        [(n * (n + 1) // 2) ** 2 for n in range(14)],
        [137 * n * n - 4000 for n in range(14)],
        [10**30 + 7 * 3**n for n in range(14)],
        [(-2) ** n for n in range(14)],
        [99, *(n**3 for n in range(1, 16))],
        recur([3, 7], lambda a: 2 * a[-1] + a[-2]),
        recur([0, 0, 1], lambda a: a[-1] + a[-2] + a[-3]),
        recur([5], lambda a: 19 * a[-1] + 23),
        recur([2], lambda a: a[-1] ** 2 + 1, 12),
        recur([1], lambda a: a[len(a) // 2] + len(a), 30),
        list(accumulate(math.isqrt(n) for n in range(30))),
        [n for n in range(200) if n.bit_count() == 3][:35],
    ],
    ids=lambda terms: " ".join(map(str, terms[:5]))[:30],
)
def test_sequences(terms):
    solution = solve(terms[:-5], time=60)
    assert (solution.status, solution.next) == ("solved", terms[-5:])
    assert [solution(n) for n in range(len(terms))] == terms
    assert solution.bits < solution.data_bits


@pytest.mark.parametrize(
    ("inputs", "function"),
    [
        (LISTS, sum),
        (LISTS, sorted),
        (LISTS, lambda xs: [3 * x + 41 for x in xs]),
        (LISTS, lambda xs: [x for x in xs if x % 3]),
        (LISTS, lambda xs: [x > 12 for x in xs]),
        (LISTS, lambda xs: [*xs[1:], 17]),
        (LISTS, lambda xs: max(xs) - min(xs)),
        (LISTS, lambda xs: list(accumulate(xs))),
        (PAIRS, math.gcd),
        (PAIRS, lambda a, b: a * a - b),
        (list(zip(LISTS, [1, 2, 3, 2] * 4, strict=True)), lambda xs, n: xs[n:][::-1]),
        (
            [-40, 5, 100, 37, 21, 0, 74, -13, 18, 62, 250, 46, 80, 11, 99, 53],
            lambda c: 18 * c + 320,
        ),
    ],
)
def test_tables(inputs, function):
    arguments = [each if isinstance(each, tuple) else (each,) for each in inputs]
    solution = solve([(each, function(*each)) for each in arguments[:12]], time=60)
    assert solution.status == "solved"
    assert repr([solution(*each) for each in arguments]) == repr(
        [function(*each) for each in arguments]
    )
    assert solution.next is None


def test_the_program_is_one_that_the_machine_runs():
    for terms, task in [
        ("0 1 1 2 3 5 8 13 21 34", "fibonacci:90"),
        ("0 1 5 14 30 55 91", "sum-of-squares:50"),
    ]:
        assert run(solve(terms).program, task).status == "solved"


def test_arrays_go_in_and_exact_integers_come_out():
    solution = solve(2 ** np.arange(10))
    assert solution(np.int64(100)) == 2**100


@pytest.mark.parametrize("offset", [-3, 1, 2000])
def test_an_offset(offset):
    solution = solve("1 2 6 24 120 720 5040", offset=offset, next=2)
    assert (solution(offset), solution(offset + 3), solution.next) == (1, 24, [40320, 362880])


def test_unknown_terms():
    solution = solve("1 2 ? 24 120 720 ?")
    assert (solution.missing, solution.next[0]) == ({2: 6, 6: 5040}, 5040)


def test_few_terms_leave_rivals():
    solution = solve("1 2 4")
    assert solution.status == "uncertain"
    assert {8, 7} <= {each.next[0] for each in solution.programs}
    weights = [each.weight for each in solution.programs]
    assert weights == sorted(weights, reverse=True)
    assert 0.5 < sum(weights) <= 1


def test_rivals_that_disagree_make_ample_data_uncertain():
    solution = solve([(sorted(xs), max(xs) * 1000) for xs in LISTS])
    best, rival = solution.programs[:2]
    assert solution.data_bits > 2 * solution.bits
    assert solution.status == "uncertain" or best.weight >= 0.8
    assert solution(*rival.differs[0]) != rival.differs[1]


def test_top_gives_distinct_programs():
    programs = solve("1 2 4 8", top=6).programs
    assert len({tuple(each.next) for each in programs}) == 6
    for each in programs:
        exec(each.python, space := {})
        assert [space["f"](n) for n in range(4)] == [1, 2, 4, 8]


@pytest.mark.parametrize("seed", range(12))
def test_noise_is_never_solved(seed):
    rng = random.Random(seed)
    noise = [rng.randint(0, [1, 9, 1000][seed % 3]) for _ in range(5 + seed)]
    tasks = [noise, sorted(noise), list(zip(LISTS, noise, strict=False))]
    assert solve(tasks[seed // 4], time=0.4).status != "solved"


def test_a_typo_leaves_a_partial_match_and_advice():
    terms = [n * n for n in range(14)]
    terms[11] += 1
    solution = solve(terms, time=1)
    assert (solution.status, solution.program, solution.partial.matched) == ("not_found", None, 13)
    assert "f(11) = 121; the example has 122" in str(solution)
    assert "--weight" in str(solution)
    assert solution.reach > 15
    with pytest.raises(ValueError, match="no program"):
        solution(3)


def test_an_example_that_the_kernel_never_sees_still_counts():
    terms = [3**n for n in range(70)]
    terms[65] += 1
    assert solve(terms, time=1).status == "not_found"


def test_a_rare_example_among_many_is_not_lost():
    solution = solve([(n, min(n, 1000)) for n in [*range(0, 999, 3), 1000, 1003, 5000]], add=[1000])
    assert (solution(998), solution(77777)) == (998, 1000)


def test_a_table_in_which_nothing_fits_64_bits():
    pairs = [(a * 10**25 + 1, b * 10**22 + 7) for a, b in PAIRS]
    assert solve([((a, b), a * b) for a, b in pairs])(3, 4) == 12


def test_many_terms_in_and_many_out():
    solution = solve([n * n + 1 for n in range(10_000)], next=1000)
    assert (solution.status, solution.next[-1]) == ("solved", 10_999**2 + 1)


def test_a_program_that_fails_a_late_example_is_dropped():
    solution = solve([n % 500 for n in range(600)], time=1, drop=["mod", "div"])
    assert (solution.status, solution.partial.matched) == ("not_found", 500)


def test_lists_of_booleans_stay_booleans():
    flags = [[x > 9 for x in xs] for xs in LISTS]
    assert repr(solve([(each, [*each, True]) for each in flags])([False])) == "[False, True]"


def test_the_answer_is_the_same_for_any_jobs():
    answers = [solve("1 3 8 21", Settings(jobs=jobs)).programs for jobs in (1, 2, 5)]
    assert answers[0] == answers[1] == answers[2]


def test_the_textbook_schedule_solves_too():
    assert solve("0 1 4 9 16 25 36 49", Settings(60, shortcuts=TEXTBOOK)).next[0] == 64


def test_instructions_can_be_dropped_and_weighted():
    terms = [2**n for n in range(12)]
    assert "pow" in solve(terms).program
    assert not {"pow", "loop"} & {*solve(terms, drop=["pow", "loop"]).program.split()}
    assert solve(terms, weights={"pow": 100}).bits < solve(terms).bits
    assert "dec" not in solve("1 1 2 3 5 8 13 21 34 55", offset=1, drop="dec").program
    with pytest.raises(InputError, match="did you mean 'comb'"):
        solve(terms, drop=["combb"])


def test_a_plugins_instruction_can_be_added(tmp_path):
    plugin = tmp_path / "collatz.py"
    plugin.write_text(
        "from oops_search import InstructionSet, hookimpl\n"
        "collatz = InstructionSet('collatz')\n"
        "@collatz(weight=8)\n"
        "def hail(n: int) -> int:\n"
        "    return 3 * n + 1 if n % 2 else n // 2\n"
        "@hookimpl\n"
        "def oops_instruction_sets():\n"
        "    return [collatz]\n"
    )
    terms = "27 82 41 124 62 31 94 47 142 71 214 107"
    options = ["--plugin", plugin, "--language", "integers", "--add", "collatz"]
    code, result = oops_json("solve", terms, *options)
    assert (code, result["next"][:2]) == (0, [322, 161])
    assert "hail" in result["program"]


def test_a_notebook_shows_text_not_markup():
    html = solve([(xs, [x for x in xs if x < 6]) for xs in LISTS])._repr_html_()
    assert "def f(xs)" in html
    assert html.count("<") == 2


def test_the_command(tmp_path):
    export = tmp_path / "f.py"
    code, result = oops_json(
        "solve", "-1, -4, -9, -16, -25, -36, -49, ...", "--export", export, "--fresh"
    )
    assert (code, result["status"], result["next"]) == (0, "solved", [-64, -81, -100, -121, -144])
    assert result.keys() >= {"seconds", "candidates", "steps", "program", "bits", "data_bits"}
    assert export.read_text() == result["python"]


def test_the_command_reads_files_words_and_standard_input(tmp_path):
    table = tmp_path / "examples.csv"
    table.write_text("a;b;gcd\n" + "".join(f"{a};{b};{math.gcd(a, b)}\n" for a, b in PAIRS))
    assert "math.gcd" in oops("solve", table).stdout
    assert "next     -4, -6\n" in oops("solve", *range(10, -4, -2), "--next", 2).stdout
    assert (
        "sum(xs)"
        in oops(
            "solve", "-", input=json.dumps([{"input": xs, "output": sum(xs)} for xs in LISTS])
        ).stdout
    )


def test_uncertain_and_not_found_exit_with_1():
    assert oops_json("solve", "1 2 4")[0] == 1
    code, result = oops_json("solve", "81 3 977 12 4056 7 7 19 220 5", "--time", "0.3s")
    assert (code, result["status"], result["python"]) == (1, "not_found", None)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["1 2.5 3"], "2.5"),
        ([""], "empty"),
        (["nowhere.csv"], "nowhere.csv"),
        (["1 2 3", "--nxt", "3"], "did you mean '--next'"),
        (["1 2 3", "--next", "99999"], "1000"),
        (["1 2 3", "--top", "0"], "from 1"),
        (["1 2 3", "--weight", "add"], "comb=30"),
        (["1 2 3", "--drop", "end"], "needs 'end'"),
        (["1 2 3", "--add", "lsts"], "did you mean 'lists'"),
        (["1 2 3", "--language", "classic"], "untyped"),
        (["1 2 3", "--export", "no/folder/f.py"], "cannot be written"),
    ],
)
def test_bad_input(arguments, cause):
    assert_refused(oops("solve", *arguments), cause)


def test_an_export_never_overwrites_the_examples(tmp_path):
    table = tmp_path / "terms.txt"
    table.write_text("1 2 3")
    assert_refused(oops("solve", table, "--export", table), "is an input")
    assert table.read_text() == "1 2 3"
