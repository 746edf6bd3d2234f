"""Training sequences as people write them."""

import pytest

from oops_search import InputError
from oops_search.durations import seconds
from oops_search.training.sequence import read_sequence

STAGE = '[[stage]]\nproblem = "hanoi"\n'


def read(tmp_path, registry, content):
    path = tmp_path / "mine.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_sequence(path, registry).stages


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [('"1..3"', (1, 2, 3)), ('" 1 .. 2 , 5"', (1, 2, 5)), ("4", (4,)), ("[2, 4]", (2, 4))],
)
def test_sizes(tmp_path, registry, sizes, expected):
    assert read(tmp_path, registry, f"{STAGE}sizes = {sizes}")[0].sizes == expected


def test_a_file_saved_on_windows(tmp_path, registry):
    content = f'{STAGE}sizes = "1..2"\n'.replace("\n", "\r\n").encode("utf-8-sig")
    assert read(tmp_path, registry, content)[0].sizes == (1, 2)


def test_a_stage_adds_to_the_keys_at_the_top(tmp_path, registry):
    top = 'boost = ["c1"]\nlength_penalty = 0.5\ntime = "1m"\nweights = {add = 2, mul = 3}\n'
    (stage,) = read(tmp_path, registry, f'{top}{STAGE}boost = ["c2"]\nweights = {{add = 5}}')
    weights = stage.prior.weigh(stage.language)
    assert [weights[stage.language.number(n)] for n in ("c1", "c2", "add", "mul")] == [74, 74, 5, 3]
    assert (stage.prior.length_penalty, stage.time) == (0.5, 60)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "'stage' is missing"),
        ("stage = []", r"no \[\[stage\]\]"),
        ("[[stage]\n", "not valid TOML.*line 1"),
        (STAGE.encode("utf-16"), "UTF-8"),
        ("#" * 2_000_000, "at most 1 MB"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ('[stage]\nproblem = "hanoi"', "stage must be a list"),
        ('[[stages]]\nproblem = "hanoi"', "did you mean 'stage'"),
        ('[[stage]]\nproblm = "hanoi"', "stage 1: unknown key 'problm'; did you mean 'problem'"),
        ('[[stage]]\nproblem = "hanoy"', "did you mean 'hanoi'"),
        (f'language = "clasic"\n{STAGE}', "did you mean 'classic'"),
        (f'instructions = ["hanoi", "genral"]\n{STAGE}', "did you mean 'general'"),
        (f'instructions = ["general", "integers"]\n{STAGE}', "needs an untyped language"),
        (f'instructions = ["hanoi", "hanoi"]\n{STAGE}', "'mvdsk' is in both"),
        (f'language = "classic"\ninstructions = ["hanoi"]\n{STAGE}', "not both"),
        (f'{STAGE}boost = ["bostq"]', "did you mean 'boostq'"),
        (f'{STAGE}boost = "dec"', "boost must be a list"),
        (f"{STAGE}weights = {{dec = -1}}", "weight of 'dec'"),
        (f"{STAGE}weights = {{dec = nan}}", "weight of 'dec'"),
        (f"{STAGE}weights = {{dec = 0.5}}", "whole numbers"),
        (f"{STAGE}weights = {{dec = true}}", "weights.dec must be a number"),
        (f"{STAGE}length_penalty = 2", "length_penalty"),
        (f'{STAGE}sizes = "1..1000000"', "sizes from 1 to 32, not 1000000"),
        (f'{STAGE}sizes = "1..32"', "larger one for testing"),
        (f'{STAGE}sizes = "5..1"', "upward"),
        (f'{STAGE}sizes = "1-5"', '"1..30"'),
        (f"{STAGE}sizes = []", "empty"),
        (f'{STAGE}time = "soon"', "90s"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_faults_are_named(tmp_path, registry, content, cause):
    with pytest.raises(InputError, match=f"mine.toml: .*{cause}"):
        read(tmp_path, registry, content)


@pytest.mark.parametrize(
    ("text", "expected"), [("90s", 90), ("10m", 600), ("2h", 7200), ("1.5", 1.5), ("250 ms", 0.25)]
)
def test_durations(text, expected):
    assert seconds(text) == expected
