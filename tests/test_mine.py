"""`mine`, on small files in the formats of the OEIS."""

import gzip
import json
import math
import random

import numpy as np
import pytest

from oops_search import InputError, Settings, Targets
from oops_sequences.mining import mine
from support import assert_refused, oops, oops_json

RNG = random.Random(0)
EASY = {
    "A1": [n * n for n in range(40)],
    "A2": [7 * 2**n - 3 for n in range(1, 90)],
    "A3": [math.factorial(n) for n in range(25)],
    "A4": [5, *(n**3 for n in range(1, 30))],
    "A5": [8] * 50,
    "A6": [n * n for n in range(30)],
    "A7": [1, 2, 6, 24, 120, 720],
    "A8": [-(n % 3) for n in range(200)],
}
IMPOSSIBLE = {
    "A10": [RNG.randrange(1000) for _ in range(20)],
    "A11": [2**n + (n == 80) for n in range(90)],
    "A12": [],
}


def stripped(sequences):
    lines = (
        f"{name} ,{''.join(f'{term},' for term in terms)}\n" for name, terms in sequences.items()
    )
    return "# A comment\n" + "".join(lines)


def test_only_sequences_that_match_in_every_term_count(tmp_path):
    path, out = tmp_path / "stripped.gz", tmp_path / "found.jsonl"
    path.write_bytes(gzip.compress(stripped(EASY | IMPOSSIBLE).encode()))
    (tmp_path / "names").write_text("# A comment\nA1 The squares: a(n) = n^2.\n")
    code, result = oops_json("mine", path, "--time", "2s", "--out", out)
    found = [json.loads(line) for line in out.read_text().splitlines()]
    assert (code, result["solved"], [each["id"] for each in found]) == (0, len(EASY), list(EASY))
    assert [each["name"] for each in found[:2]] == ["The squares: a(n) = n^2.", None]
    for each in found:
        exec(each["python"], space := {})
        assert [space["f"](n) for n in range(len(EASY[each["id"]]))] == EASY[each["id"]]


def test_it_stops_when_all_are_solved_with_the_same_programs_for_any_jobs(tmp_path):
    path = tmp_path / "stripped"
    path.write_bytes(
        stripped(EASY).replace(",", ", ").replace("\n", "\r\n\r\n").encode("utf-8-sig")
    )
    one, three = (mine(path, Settings(jobs=jobs)).found for jobs in (1, 3))
    assert len(one) == len(EASY)
    assert one == three


def test_the_trie_files_each_row_under_its_own_prefix():
    rows = [[RNG.randint(0, 2) for _ in range(RNG.randint(1, 6))] for _ in range(300)]
    targets = Targets.of([*rows, *([5 - 3 * value for value in row] for row in rows)])
    assert np.array_equal(targets.homes[:300], targets.homes[300:])
    for i, j in zip(range(300), RNG.sample(range(300), 300), strict=True):
        if targets.homes[i] == targets.homes[j]:
            pattern = [[a == b for a in rows[k] for b in rows[k]] for k in (i, j)]
            assert pattern[0] == pattern[1]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no sequences"),
        (b"A1 ,1,2,\n1,2,3\n", "line 2.*A-number"),
        (b"A1 ,1,2.5,\n", "line 1.*integers"),
        (b"A1 ,1,2,\nA1 ,1,3,\n", "line 2.*other terms"),
        (b"A1 ," + b"1," * 9000, "limit"),
        (gzip.compress(b"A1 ,1,2,"), "name it .gz"),
    ],
    ids=range(6),
)
def test_faults_are_named(tmp_path, content, cause):
    (tmp_path / "stripped").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        mine(tmp_path / "stripped")


def test_bad_input_leaves_the_output_alone(tmp_path):
    (tmp_path / "cut.gz").write_bytes(gzip.compress(stripped(EASY).encode())[:200])
    (out := tmp_path / "found.jsonl").write_text("kept")
    assert_refused(oops("mine", tmp_path / "cut.gz", "--out", out), "cut.gz")
    assert_refused(oops("mine", tmp_path / "nowhere"), "No such file")
    assert out.read_text() == "kept"
