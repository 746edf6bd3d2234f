"""`invert` and `maximize`, and the binary procedures of Solomonoff's paper."""

import hashlib
import math
import runpy
from collections import Counter
from fractions import Fraction
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from oops_search import (
    TEXTBOOK,
    Case,
    InputError,
    Settings,
    Shortcuts,
    invert,
    maximize,
    show,
)
from oops_search.builtin.binary import Reader
from oops_search.builtin.proposals import JOURNAL_ROOM, Limits, Proposals
from oops_search.inverting import trials
from oops_search.search.tree import Tree
from support import REGISTRY, loader_for

EXAMPLES = Path(__file__).parents[1] / "examples"
BINARY = REGISTRY.language("binary")
PUBLISHED = Shortcuts(startup=0, feed=False, lookahead=False, equal=False)


def test_the_algorithm_reads_x_and_is_tried_first_on_the_next():
    def square(p: int) -> int:
        return p * p

    first = invert(square, 1234567**2)
    assert (first.status, first.p, first.algorithm(81)) == ("solved", 1234567, 9)
    second = invert(square, 10**40)
    assert (second.p, second.candidates, second.calls) == (10**20, 0, 1)
    assert invert(square, 49, Settings(learning=False)).candidates > 0


def test_an_experience_keeps_the_algorithm(tmp_path):
    def make():
        def line(p: int) -> int:
            return 3 * p + 1

        return line

    kept = Settings(experience=tmp_path / "e.db")
    assert invert(make(), 3_000_001, kept).p == 1_000_000
    later = invert(make(), 3 * 10**12 + 1, kept)
    assert (later.p, later.candidates) == (10**12, 0)
    assert show(kept.experience)["solutions"][0]["answer"] == "p = 1000000"


@pytest.mark.parametrize(
    ("p", "bounds"),
    [
        (-4711, {}),
        ("zq", {"within": range(97, 123)}),
        ([True, False, False, True, True, False, True, False, True], {"length": 9}),
    ],
)
def test_a_p_with_no_pattern_is_counted_out(p, bounds):
    def digest(p):
        return hashlib.md5(repr(p).encode()).hexdigest()

    found = invert(digest, digest(p), takes=list[bool] if type(p) is list else type(p), **bounds)
    assert found.p == found.algorithm() == p


@pytest.mark.parametrize(
    ("takes", "M", "x", "p"),
    [
        (list[int], lambda p: p[::-1], [5, 70, 9, 31], [31, 9, 70, 5]),
        (tuple[int, ...], lambda p: p[1:] + p[:1] if len(p) > 9 else p[::-1], (8, 41), (41, 8)),
        (str, lambda p: p[::-1], "hello", "olleh"),
        (bytes, lambda p: p[::-1], b"\xff\x00a", b"a\x00\xff"),
        (int, lambda p: p + 1e12, 1e12 + 500, 500),
        (int, lambda p: 0.1 * p, 0.3, 3),
        (bool, lambda p: "yes" if p else "no", "yes", True),
        (list[bool], lambda p: sum(p) == len(p) == 2, True, [True, True]),
        (float, lambda p: 1e-30 * (p * p - 2), 0, pytest.approx(2**0.5)),
        (float, lambda p: 2 * p + 1, 7.3, pytest.approx(3.15)),
    ],
)
def test_the_types_of_p(takes, M, x, p):
    assert invert(M, x, takes=takes).p == p


def test_python_is_asked_once_for_each_p_and_threads_agree():
    def search(jobs):
        asked = Counter()

        def label(p: int) -> str:
            asked[p] += 1
            return f"{p * 7919 % 10007}"

        found = invert(label, str(737 * 7919 % 10007), Settings(jobs=jobs), within=range(1000))
        assert label(found.p) == str(737 * 7919 % 10007) and not found.compiled
        assert (asked - Counter([found.p])).most_common(1)[0][1] == 1
        assert all(p in range(1000) for p in asked)
        return found.algorithm.program, list(asked)

    assert search(1) == search(2)


def test_a_compiled_m(monkeypatch):
    """One kernel serves all these, as they differ only in x."""
    monkeypatch.setattr(trials, "PATIENCE", 0)

    def scramble(p: int) -> int:
        return 2 * p + 1000 // (p - 41) * 0 + (p % 2 << 70 >> 70)

    def search(x, **options):
        return invert(scramble, x, Settings(learning=False), language="arithmetic", **options)

    # Only the odd p overflow, and Python settles those.
    even, odd = search(24, within=range(41)), search(27, within=range(41))
    assert (even.p, even.compiled, odd.p) == (12, True, 13)
    assert odd.calls < 21 and odd.candidates > 100
    assert search(2 * 3_764, within=range(42, 10**4)).algorithm.program == "3764"
    with pytest.raises(ZeroDivisionError) as raised:
        search(0, within=range(41, 42))
    assert raised.value.__notes__[0].endswith("scramble raised this for p = 41")


def test_maximize_reports_each_improvement_and_ctrl_c_keeps_the_best():
    heard = []

    def listen(better):
        heard.append(better)
        if len(heard) == 4:
            raise KeyboardInterrupt

    best = maximize(lambda p: -abs(p - 500), takes=int, on_improvement=listen)
    assert (best.status, best.p, best.improvements) == ("interrupted", heard[-1].p, tuple(heard))
    assert all(a.value < b.value for a, b in pairwise(heard))
    assert all(each.algorithm(each.x) == each.p for each in heard)


def test_maximize_climbs_from_its_best_and_from_an_experience(tmp_path):
    def distance(goal, p: int) -> float:
        return -math.inf if p < 0 else -abs(p - goal)

    nearness = partial(distance, 654_321)

    kept = Settings(experience=tmp_path / "e.db")
    assert maximize(nearness, kept, enough=-1000).value >= -1000
    assert maximize(nearness, kept, enough=-1000).candidates == 0


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: invert(lambda p: p, 1), "annotate"),
        (lambda: invert(divmod, 1), "one p"),
        (lambda: invert(abs, 1, takes=dict), "not <class 'dict'>"),
        (lambda: invert(abs, 1, takes=int, cost=0), "cost"),
        (lambda: invert(abs, 1, takes=int, length=3), "length"),
        (lambda: invert(abs, 1, takes=int, within=range(0)), "within"),
        (lambda: invert(abs, 1, takes=int, language="classic"), "typed"),
        (lambda: maximize(str, takes=int), "must return a number"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_the_example_of_low_autocorrelation_finds_the_barker_code(capsys):
    runpy.run_path(EXAMPLES / "low_autocorrelation.py", run_name="__main__")
    signs, _, energy = capsys.readouterr().out.splitlines()[-1].split()
    pulse = [1 if sign == "+" else -1 for sign in signs]
    assert energy == "6" and max(abs(np.correlate(pulse, pulse, "full")[:12])) == 1


def test_the_example_of_the_best_word():
    best_word = runpy.run_path(EXAMPLES / "best_word.py")["best_word"]
    programs = ["x dec self x mul end", "x dec self x add end", "2 x dec self x end", "x inc end"]
    assert best_word(programs, 1) == ("x dec self x", 5)


def phase_of(workers, phase, x=3):
    """Section B's trials for one T, as bits, each with the p that it has stopped on, if any."""
    state = Proposals(seen=np.zeros(1, np.int64), bounds=np.zeros(2))
    case = Case(state=[state, Limits(least=-99, most=99, longest=1), Reader(x=x)])
    tree = Tree(
        loader_for(BINARY, REGISTRY.verifiers["proposal"]), [case], PUBLISHED, journal=JOURNAL_ROOM
    )
    tree.bar = 0
    return {
        BINARY.spell(each.tokens).replace(" ", ""): each.journal[1] if each.journal else None
        for each in workers.phase(tree, phase)
    }


@pytest.mark.parametrize("phase", [2, 16, 2**9, 2**13])
def test_a_phase_tries_a_complete_prefix_set_in_the_order_of_section_b(workers, phase):
    tried = list(phase_of(workers, phase))
    assert set(tried[0]) == {"0"} and set(tried[-1]) == {"1"}
    before = Fraction(0)
    for bits, following in zip(tried, [*tried[1:], None], strict=True):
        assert before == Fraction(int(bits, 2), 2 ** len(bits))  # Lemma 1
        before += Fraction(1, 2 ** len(bits))
        if following:  # The rightmost 0 becomes 1, and the machine is then fed zeros.
            assert following.rstrip("0") == bits.rstrip("1")[:-1] + "1"
    assert before == 1


def test_a_phase_has_every_program_that_stops_in_time(workers):
    words = {"00": lambda p: 2 * p, "01": lambda p: p + 1, "100": lambda p: p + 3}
    words["101"] = lambda p: -p

    def programs(bits, p):
        if (len(bits) + 2) * 2 ** (len(bits) + 2) <= 2**14:
            yield bits + "11", p
            for word, change in words.items():
                yield from programs(bits + word, change(p))

    stopped = {bits: p for bits, p in phase_of(workers, 2**14).items() if p is not None}
    assert dict(programs("", 0)).items() <= stopped.items() and len(stopped) > 30


@pytest.mark.parametrize(("p", "code"), [(1, "0111"), (-6, "1000010111"), (13, "10000000111")])
def test_the_time_bound_of_section_d(p, code):
    """The code takes a step for each bit."""
    settings = Settings(shortcuts=TEXTBOOK, jobs=1, learning=False)
    found = invert(lambda q: 3 * (q == p), 3, settings, takes=int, language="binary")
    assert found.p == found.algorithm(3) == p
    assert 0 < found.steps < 2 ** (len(code) + 1) * len(code)


def test_appendix_two_finds_what_any_quick_algorithm_would():
    settings = Settings(shortcuts=TEXTBOOK, jobs=1, learning=False)
    best = maximize(lambda p: -abs(p - 11), settings, takes=int, enough=0, language="binary")
    code = "01" + "00" + "00" + "01" + "00" + "01" + "11"
    assert best.p == 11 and best.steps < 2 ** (len(code) + 1) * len(code)
