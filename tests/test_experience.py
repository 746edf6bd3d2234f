"""Experience files: what they keep, what is gained by them, and what is refused."""

import json
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from types import ModuleType

import pytest
from attrs import evolve

from oops_search import (
    INT,
    Case,
    Function,
    InputError,
    Learner,
    Lesson,
    Problem,
    Settings,
    call,
    compress,
    hookimpl,
    make_starter,
    run,
    show,
    solve,
    train,
)
from oops_search.export.writer import to_python
from oops_search.machine.dictionary import Dictionary
from oops_search.machine.words import Definition
from oops_sequences.mining import mine
from support import REGISTRY, TYPED, assert_refused, oops, oops_json

CATALAN = "1 1 2 5 14 42 132 429 1430 4862"
CLASSIC = {"boost": ["c1", "defnp", "calltp", "endnp"], "language": "classic"}
PLUGIN = """
from oops_search import InstructionSet, hookimpl
extra = InstructionSet("extra", typed=True)

@extra(weight=30)
def scramble(n: int) -> int:
    return {}

@hookimpl
def oops_instruction_sets():
    return [extra]
"""


@pytest.fixture
def kept(tmp_path):
    return Settings(experience=tmp_path / "kept.db", fresh=True)


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    path = tmp_path_factory.mktemp("sample") / "sample.db"
    train("recurrences", Settings(experience=path))
    solve(CATALAN, Settings(experience=path, fresh=True))
    return path


def execute(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement).fetchall()


def test_recursion_is_invented_and_solves_hanoi(tmp_path):
    code, result = oops_json("train", "recursion", "--experience", tmp_path / "r.db")
    hanoi = result["stages"][-1]
    assert (code, hanoi["name"], hanoi["general"]) == (0, "hanoi", True)
    assert any("def" in use["body"] and "factorial" in use["sources"] for use in hanoi["uses"])
    assert len(run(hanoi["program"], "hanoi:15").output) == 2**15 - 1
    code, again = oops_json("train", "recursion", "--experience", tmp_path / "r.db")
    assert (code, again["candidates"]) == (0, 0)
    assert [s["program"] for s in again["stages"]] == [s["program"] for s in result["stages"]]


def test_a_solved_problem_is_answered_at_once_and_more_examples_too(kept):
    first = solve(CATALAN, kept)
    for terms, offset in [(CATALAN, 0), (f"{CATALAN} 16796 58786", 0), (CATALAN, 3)]:
        again = solve(terms, kept, offset=offset)
        assert (again.status, again.candidates, again.bits) == ("solved", 0, first.bits)
        assert again(offset + 12) == 208012
    assert solve(CATALAN, evolve(kept, learning=False)).candidates > 0


def test_examples_that_refute_an_answer_continue_from_it(kept):
    def pairs(inputs):
        return [(xs, min(sum(x * x for x in xs if x % 2), 500)) for xs in inputs]

    rng = random.Random(0)
    small, large = ([[rng.randint(1, top) for _ in range(5)] for _ in range(12)] for top in (9, 25))
    old = solve(pairs(small), kept)
    new = solve(pairs(small + large), kept)
    assert (old.status, new.status) == ("solved", "solved")
    assert (old([31, 2]), new([31, 2]), new([3, 2])) == (961, 500, 9)


def test_an_earlier_solution_is_called_and_exported(kept):
    catalan = solve(CATALAN, kept)
    terms = [catalan(catalan(n % 5)) + n for n in range(14)]
    found = solve(terms, evolve(kept, time=60))
    assert found.status == "solved"
    assert found(19) == catalan(14) + 19
    (stored,) = show(kept.experience, show(kept.experience)["solutions"][-1]["name"])["solutions"]
    assert [use["sources"] for use in stored["uses"]] == [(CATALAN,)]


def test_memory_does_not_make_a_chance_fit_convincing(kept):
    assert [solve("3 1 4 1 5", kept, time=2).status for _ in range(3)] == ["uncertain"] * 3


def test_misleading_experience_costs_a_bounded_factor(kept):
    plain = solve("0 1 3 2 6 7 5 4 12 13 15 14 10 11 9 8", Settings(fresh=True))
    for k in range(2, 8):
        solve([sum(i**k for i in range(n)) for n in range(12)], kept)
    misled = solve("0 1 3 2 6 7 5 4 12 13 15 14 10 11 9 8", kept)
    assert misled.next == plain.next
    assert misled.bits <= plain.bits + 1 + 1e-6
    assert misled.candidates < 4 * plain.candidates


def test_a_faster_solver_replaces_a_slower_one_and_not_the_reverse(kept):
    def stored(**weights):
        stage = {"problem": "sum", "sizes": "1..6", "weights": weights}
        train({"stage": [stage]}, evolve(kept, learning=False))
        (solution,) = show(kept.experience)["solutions"]
        return solution["program"]

    loops = dict.fromkeys(
        ["sigma", "loop", "loop2", "loop3", "pair", "upto", "range", "recurse", "table", "comb"], 0
    )
    slow = stored()
    fast = stored(**loops)
    assert fast != slow and "mul" in fast
    assert stored() == fast


def test_mined_sequences_are_kept_and_answered_at_once(tmp_path, kept):
    rows = {f"A{k}": [k * n**k + n % 2 for n in range(30)] for k in (2, 3)}
    path = tmp_path / "stripped"
    path.write_text("".join(f"{name} ,{','.join(map(str, row))},\n" for name, row in rows.items()))
    first, again = mine(path, kept), mine(path, kept)
    assert (first.solved, again.candidates) == (2, 0)
    assert [each.as_dict() for each in again.found] == [each.as_dict() for each in first.found]
    found = solve(rows["A3"], kept)
    assert (found.status, found.candidates, found(40)) == ("solved", 0, 3 * 40**3)


def test_classic_code_keeps_its_addresses_and_order_between_runs(kept):
    stages = [
        {"problem": "ones", "sizes": "1..4"},
        {"problem": "ones-twos", "sizes": "1..4", "boost": ["c2"]},
    ]
    whole = train(CLASSIC | {"stage": stages}).stages
    train(CLASSIC | {"stage": stages[:1]}, kept)
    for resumed in ([stages[1]], stages):
        last = train(CLASSIC | {"stage": resumed}, kept).stages[-1]
        assert (last.program, last.frozen) == (whole[1].program, whole[1].frozen)
    assert whole[0].program in whole[1].frozen


def test_stages_in_no_order_come_back_to_what_was_too_hard(tmp_path):
    def inner(n):
        return n * n // 3 ^ n

    tasks = {"outer": [inner(inner(n)) for n in range(40)], "inner": [inner(n) for n in range(40)]}
    for name, terms in tasks.items():
        (tmp_path / name).write_text(" ".join(map(str, terms)))
    sequence = {"stage": [{"examples": str(tmp_path / name)} for name in tasks], "ordered": False}
    outer, _ = train(sequence, Settings(time=100, fresh=True)).stages
    assert outer.general
    assert [use.sources for use in outer.uses] == [("inner",)]


def test_show_and_compress(sample, tmp_path):
    path = shutil.copy(sample, tmp_path)
    assert "factorial:  " in oops("show", path).stdout
    explained = oops("show", path, CATALAN).stdout
    assert "def f(n):" in explained and "candidates" in explained
    assert_refused(oops("show", path, "factorail"), "did you mean 'factorial'")
    code, result = oops_json("compress", path)
    assert code == 0 and result["after"] <= result["before"]
    assert oops_json("show", path)[1]["plugins"]["factorial"] == REGISTRY.version("factorial")
    for command in ("show", "compress"):
        assert_refused(oops(command, tmp_path / "none.db"), "no such file")
    assert not (tmp_path / "none.db").exists()


def test_compress_learns_from_what_was_stored_without_learning(kept):
    for k in range(2, 7):
        inputs = [[n, 3 * n % 7, 9 - n, 4, n % 2] for n in range(12)]
        solve([(xs, sorted(set(xs))[::-1] * k) for xs in inputs], evolve(kept, learning=False))
    before, result, after = show(kept.experience), compress(kept.experience), show(kept.experience)
    assert before["tokens"] == result.before > result.after == after["tokens"]
    assert [word["name"] for word in after["words"]] == list(result.words)
    assert [s["program"] for s in after["solutions"]] == [s["program"] for s in before["solutions"]]
    assert after["weights"] and not before["weights"]


def overwrite(path, old, new):
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new))


SPOILERS = {
    "text": (lambda path: path.write_text("1 2 3\n" * 500), "is not an experience"),
    "one byte": (lambda path: path.write_text("1"), "is not an experience"),
    "other database": (
        lambda path: execute(path, "PRAGMA application_id = 0"),
        "is not an experience",
    ),
    "newer": (lambda path: execute(path, "PRAGMA user_version = 99"), "newer format 99"),
    "cut short": (lambda path: path.write_bytes(path.read_bytes()[:20_000]), "is damaged"),
    "changed": (lambda path: overwrite(path, b" comb ", b" pair "), "is damaged"),
    "not UTF-8": (lambda path: overwrite(path, b" comb ", b" \xff\xfe\xfd\xfc "), "is damaged"),
    "no table": (lambda path: execute(path, "DROP TABLE choices"), "is damaged"),
    "weights": (lambda path: execute(path, "UPDATE choices SET count = 9"), "is damaged"),
    "no program": (lambda path: execute(path, "DELETE FROM programs"), "is damaged"),
}


@pytest.mark.parametrize(("spoil", "cause"), SPOILERS.values(), ids=SPOILERS)
def test_a_bad_file_is_refused_and_left_as_it_was(sample, tmp_path, spoil, cause):
    path = Path(shutil.copy(sample, tmp_path))
    spoil(path)
    content = path.read_bytes()
    for use in (show, compress, lambda path: solve("1 2 3 4", Settings(experience=path))):
        with pytest.raises(InputError, match=cause):
            use(path)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (content, [path])


def test_a_file_that_cannot_be_made_is_refused_before_the_search(tmp_path):
    assert_refused(oops("solve", "1 2 3", "--experience", tmp_path / "no" / "x.db"), "x.db")
    assert_refused(oops("solve", "1 2 3", "--experience", tmp_path), tmp_path.name)


def test_a_missing_plugin_and_a_changed_meaning_are_noticed(tmp_path, kept):
    plugin = tmp_path / "mine.py"
    plugin.write_text(PLUGIN.format("n * 37 % 101"))
    options = {"language": "arithmetic+extra", "plugins": [plugin]}
    terms = [n * 37 % 101 for n in range(20)]
    assert "scramble" in solve(terms, kept, **options).program
    content = kept.experience.read_bytes()
    with pytest.raises(InputError, match="'extra' of the plugin 'mine', which is missing"):
        solve("1 2 3", kept)
    for change in (
        PLUGIN.format("n * 38 % 101"),
        PLUGIN.format("n > 0").replace("-> int", "-> bool"),
    ):
        plugin.write_text(change)
        with pytest.raises(InputError, match="the meaning of 'scramble' has changed"):
            solve(terms, kept, **options)
    assert kept.experience.read_bytes() == content
    plugin.write_text(PLUGIN.format("37 * n % 101"))
    assert solve(terms, kept, **options).candidates == 0


def mining(tmp_path, label, scales, *options):
    rows = (
        f"A{k} ,{''.join(f'{k * n * n + n % (2 + k % 3)},' for n in range(20))}\n" for k in scales
    )
    (path := tmp_path / label).write_text("".join(rows))
    command = [
        "mine",
        path,
        "--experience",
        tmp_path / "shared.db",
        "--jobs",
        1,
        "--json",
        *options,
    ]
    return subprocess.Popen(
        [sys.executable, "-m", "oops_search", *map(str, command)],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )


def test_runs_that_share_a_file_lose_nothing(tmp_path):
    runs = [mining(tmp_path, f"part{i}", range(1 + i, 90, 3), "--time", 4) for i in range(3)]
    counts = [json.loads(each.communicate()[0])["solved"] for each in runs]
    assert min(counts) > 0
    assert len(show(tmp_path / "shared.db")["solutions"]) == sum(counts)


def test_a_solution_is_in_the_file_as_soon_as_it_is_reported(tmp_path):
    path = tmp_path / "killed.db"
    command = [sys.executable, "-m", "oops_search", "train", "recursion", "--experience", path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        line = next(line for line in process.stderr if line.startswith("powers-of-two:6 "))
        process.send_signal(signal.SIGKILL)
    solutions = show(path)["solutions"]
    assert [each["status"] for each in solutions] == ["solved"] * 3 + ["uncertain"]
    assert solutions[-1]["program"] in line


def test_the_starter_has_no_answers_and_fresh_leaves_it_out(tmp_path):
    result = make_starter(tmp_path / "small.db", count=3)
    for path in (tmp_path / "small.db", REGISTRY.languages["typed"].starter):
        assert not execute(path, "SELECT * FROM programs WHERE name LIKE 's%'")
        assert not execute(path, "SELECT * FROM solutions")
        assert execute(path, "SELECT * FROM choices")
    assert len(result.stages) == 6
    with pytest.raises(InputError, match="will not be overwritten"):
        make_starter(tmp_path / "small.db")
    usual, fresh, unlearned = (
        solve(CATALAN, s).bits for s in (Settings(), Settings(fresh=True), Settings(learning=False))
    )
    assert usual != fresh == unlearned


def test_a_rationed_stage_is_not_solved_until_all_its_examples_are_checked(tmp_path):
    (tmp_path / "t.csv").write_text(
        "".join(f"{n},{n**3 % 7 + n + (n == 150)}\n" for n in range(400))
    )
    sequence = {"stage": [{"examples": str(tmp_path / "t.csv")}], "ordered": False}
    (stage,) = train(sequence, Settings(time=2, fresh=True)).stages
    assert stage.status == "not_found"


def test_a_refuted_solver_gives_way_even_to_a_slower_one(kept):
    plugin = ModuleType("local")
    problem = Problem("capped", "", lambda n: Case([n], min(n, 60)), range(200), lead=4)
    plugin.oops_problems = hookimpl(lambda: [problem])
    for sizes, general in [("1..4", "x end"), ("58..70", "x 60 min end")]:
        stage = {"problem": "capped", "sizes": sizes, "weights": {"60": 5}}
        train({"stage": [stage]}, kept, plugins=[plugin])
        (stored,) = show(kept.experience, plugins=[plugin])["solutions"]
        assert (stored["status"], sorted(stored["program"].split())) == (
            "solved",
            sorted(general.split()),
        )


def test_no_output_overwrites_the_experience(tmp_path):
    path = tmp_path / "new.db"
    assert_refused(oops("solve", "1 2 3", "--experience", path, "--export", path), "overwritten")


def test_a_file_of_format_1_opens_whole(tmp_path):
    """The file is never made again: it stands for what users have stored."""
    kept = Settings(experience=shutil.copy(Path(__file__).with_name("format-1.db"), tmp_path))
    shown = show(kept.experience)
    assert (len(shown["solutions"]), len(shown["words"])) == (15, 2)
    assert solve(CATALAN, kept).candidates == 0
    for sequence in ("recursion", CLASSIC | {"stage": [{"problem": "ones", "sizes": "1..4"}]}):
        result = train(sequence, kept)
        assert (result.status, result.candidates) == ("solved", 0)


def test_a_commit_that_is_interrupted_is_made_again(tmp_path, monkeypatch):
    def interrupt(*_):
        monkeypatch.undo()
        raise KeyboardInterrupt

    with Learner(Settings(experience=tmp_path / "e.db", fresh=True), REGISTRY) as learner:
        monkeypatch.setattr(learner.experience.storage, "put_needs", interrupt)
        with pytest.raises(KeyboardInterrupt):
            learner.state("sum", "1 + 1", "2", Lesson("test", "integers"))
    assert [each["answer"] for each in show(tmp_path / "e.db")["solutions"]] == ["2"]


def test_a_name_in_a_file_never_becomes_code():
    name = "s_a(k=print()):pass#"
    called = Definition(name, "", (INT,), (), (INT,), "x inc end", TYPED.key)
    with pytest.raises(InputError, match="damaged"):
        to_python(Dictionary(TYPED, {name: called}), Function.of(lambda n: call(name, n)), ["n"])
