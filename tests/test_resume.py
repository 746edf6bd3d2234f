"""Runs that are stopped, killed or let down by their disk, and then go on."""

import ctypes
import logging
import os
import random
import resource
import shlex
import shutil
import signal
import sqlite3
import subprocess
import sys
import tomllib
from contextlib import closing, suppress

import numpy as np
import pytest
from attrs import evolve

from loopback import wait_until
from oops_search import Case, Prior, Settings, Shortcuts, Targets, show, solve, train
from oops_search.search import checkpoint, levin, targets
from oops_search.search.levin import Workers
from oops_search.search.tree import Tree
from oops_sequences.mining import mine
from support import CLASSIC, REGISTRY, TYPED, assert_refused, loader_for, oops, oops_json, task

STRINGS = Prior(boost=["c1", "c2", "by2", "dec", "boostq"])
PHASE = 2e11
NOISE = "83 12 907 455 31 764 218 590 47 333"
PLUGIN = """
from oops_search import Case, Problem, hookimpl

@hookimpl
def oops_problems():
    return [Problem("hard", "", lambda n: Case([n], 7919 * n**5 % {}), range(1, 99), lead=50)]
"""


@pytest.fixture
def kept(tmp_path, caplog):
    caplog.set_level(logging.INFO, "oops_search")
    return Settings(experience=tmp_path / "kept.db", fresh=True)


def progress_in(path):
    with closing(sqlite3.connect(path)) as db, suppress(sqlite3.OperationalError):
        return db.execute("SELECT * FROM progress").fetchall()
    return []


def strings():
    return Tree(loader_for(CLASSIC, "string", prior=STRINGS), [task("ones-twos", 1)], Shortcuts())


def search(settings, tree, phase=PHASE, stop=None):
    """As any caller does, with no thought of resuming. Ctrl-C comes after `stop` candidates."""
    found = []
    with (
        Workers(settings) as workers,
        suppress(KeyboardInterrupt),
        closing(workers.phase(tree, phase)) as candidates,
    ):
        for candidate in candidates:
            if len(found) == stop:
                signal.raise_signal(signal.SIGINT)
            found.append(candidate)
    return found, workers.effort.candidates


@pytest.fixture(scope="module")
def unbroken():
    return search(Settings(), strings())


def test_a_phase_goes_on_from_its_middle_with_any_number_of_threads(kept, unbroken, caplog):
    expected, whole = unbroken
    rng, efforts = random.Random(0), []
    for stop in [*sorted(rng.sample(range(len(expected) // 2), 4)), None]:
        found, effort = search(evolve(kept, jobs=rng.randint(1, 3)), strings(), stop=stop)
        assert found == expected[:stop]
        assert bool(progress_in(kept.experience)) == (stop is not None)
        efforts.append(effort)
    assert efforts[-1] < whole <= sum(efforts) < 1.3 * whole
    assert caplog.text.count("Resuming") == 4


def test_a_record_is_bounded_and_a_damaged_one_is_done_again(kept, unbroken, caplog, monkeypatch):
    monkeypatch.setattr(checkpoint, "MAX_REPLAYED", 5)
    for damage in (False, True):
        search(kept, strings(), stop=len(unbroken[0]) - 1)
        if damage:
            with closing(sqlite3.connect(kept.experience)) as db, db:
                db.execute("UPDATE progress SET state = substr(state, 1, 50)")
        found, effort = search(kept, strings())
        assert found == unbroken[0] and effort > unbroken[1] / 2
        assert ("is damaged" in caplog.text) == damage


def test_a_record_serves_only_the_same_tables(kept):
    def tree(row):
        cases = [Case([n], steps=2000) for n in range(5)]
        tree = Tree(loader_for(TYPED, "targets"), cases, Shortcuts(50), 5, targets.JOURNAL_ROOM)
        Targets.of([row]).configure(tree.memory)
        return tree

    squares, cubes = [0, 1, 4, 9, 16], [0, 1, 8, 27, 64]
    search(kept, tree(squares), 2**24, stop=3)
    assert search(kept, tree(cubes), 2**24) == search(Settings(), tree(cubes), 2**24)
    assert progress_in(kept.experience)


def test_the_clock_stands_still_while_a_run_catches_up(kept, unbroken):
    search(kept, strings(), stop=3)
    with Workers(kept) as workers, closing(workers.phase(strings(), PHASE)) as candidates:
        times = [(next(candidates), workers.seconds)[1] for _ in range(3)]
        assert len(set(times)) == 1
        assert [*candidates] and workers.seconds > times[0]


def outcome(result):
    return [evolve(stage, seconds=0, steps=0) for stage in result.stages]


RECURSION = tomllib.loads(REGISTRY.sequences["recursion"].path.read_text())
SEQUENCES = {
    "typed": RECURSION | {"stage": RECURSION["stage"][:3]},
    "classic": {
        "language": "classic",
        "boost": ["c1", "defnp", "calltp", "endnp"],
        "stage": [
            {"problem": "ones", "sizes": "1..4"},
            {"problem": "ones-twos", "sizes": "1..4", "boost": ["c2"]},
        ],
    },
}


@pytest.mark.parametrize("sequence", SEQUENCES.values(), ids=SEQUENCES)
@pytest.mark.parametrize("interval", [0, 1000])
def test_training_ends_the_same_from_whatever_a_kill_leaves(kept, monkeypatch, sequence, interval):
    """The file is ahead of the checkpoint by a solution, or by all of them."""
    remains = []

    def copy(solver):
        remains.append(shutil.copy(kept.experience, f"{kept.experience}.{len(remains)}"))

    def stored(path):
        return [(each["name"], each["status"], each["program"]) for each in show(path)["solutions"]]

    monkeypatch.setattr(checkpoint, "INTERVAL", interval)
    monkeypatch.setattr(checkpoint, "THRIFT", 1)
    expected = train(sequence, kept, on_solver=copy)
    assert expected.status == "solved" and len(remains) > 3
    for path in random.Random(interval).sample(remains, 3):
        assert outcome(train(sequence, evolve(kept, experience=path))) == outcome(expected)
        assert stored(path) == stored(kept.experience)
        assert not progress_in(path)


def test_a_killed_command_resumes_and_says_so(kept):
    command = ["train", "paper", "--experience", kept.experience]
    with subprocess.Popen([sys.executable, "-m", "oops_search", *command]) as process:
        wait_until(lambda: kept.experience.exists() and len(progress_in(kept.experience)) > 1)
        process.kill()
    before = progress_in(kept.experience)
    done = oops(*command, "--time", 0.2)
    assert "Resuming" in done.stderr and "the same command continues it" in done.stderr
    assert progress_in(kept.experience) != before


def test_a_changed_run_says_why_it_cannot_go_on_and_overwrites_nothing(kept, tmp_path, caplog):
    def attempt(modulus=10007, settings=kept, **keys):
        caplog.clear()
        (tmp_path / "hard.py").write_text(PLUGIN.format(modulus))
        sequence = {"stage": [{"problem": "hard", "sizes": "50"} | keys]}
        train(sequence, evolve(settings, time=0.1), plugins=[tmp_path / "hard.py"])
        return caplog.text

    attempt()
    before = progress_in(kept.experience)
    assert "differs in its task." in attempt(sizes="51")
    assert "differs in its task." in attempt(10009)
    assert "differs in its language." in attempt(length_penalty=0.9)
    assert "differs in its options." in attempt(settings=evolve(kept, learning=False))
    assert {*before} < {*progress_in(kept.experience)}
    assert "Resuming" in attempt()


def test_changed_plugin_code_is_named_as_the_cause(kept, caplog):
    for other in ([], ["string"]):
        with Workers(kept) as workers:
            workers.resume("invent", "a task", [REGISTRY.engine(TYPED, other)])
            next(phase := workers.phase(strings(), PHASE))
            phase.close()
            workers.stopped = True
    assert "`invent`" in caplog.text and "differs in its plugin code (" in caplog.text


def test_what_other_runs_have_solved_since_is_used(kept, caplog):
    def stop(solver):
        raise KeyboardInterrupt

    sequence = {"stage": [{"problem": "factorial", "sizes": "1..8"}]}
    assert train(sequence, kept, on_solver=stop).status == "interrupted"
    train("factorial", kept)
    again = train(sequence, kept)
    assert (again.status, again.candidates) == ("solved", 0)
    assert "Another run has added solutions" in caplog.text


@pytest.mark.parametrize("learning", [True, False])
def test_mining_goes_on_where_it_was_even_without_a_file(tmp_path, caplog, monkeypatch, learning):
    rows = [[n**k + n % 3 * j for n in range(20)] for k in (2, 3) for j in range(4)]
    rows.append(np.random.default_rng(0).integers(0, 1000, 20))
    lines = (f"A{i} ,{','.join(map(str, row))},\n" for i, row in enumerate(rows))
    (path := tmp_path / "stripped").write_text("".join(lines))

    def until(phase, settings):
        def watch(progress):
            if progress.phase >= phase:
                raise KeyboardInterrupt

        return mine(path, evolve(settings, learning=learning, fresh=True), on_progress=watch)

    monkeypatch.setattr(levin, "LONG_RUN", 0)
    monkeypatch.setattr(levin, "HEARTBEAT", 0)  # So it stops just as that phase begins.
    first = until(2**31, Settings())
    kept = Settings(experience=caplog.records[-1].kept)
    again = until(2**31, kept)
    assert again.candidates < first.candidates / 10
    assert [each.program for each in again.found] == [each.program for each in first.found] != []
    assert until(2**32, kept).reach > again.reach == first.reach


def test_a_long_run_without_a_file_prints_the_command_that_continues_it(tmp_path):
    script = "from oops_search import cli, search; import oops_search.search.levin as levin; "
    command = [sys.executable, "-c", script + "levin.LONG_RUN = 1.0; cli.main()", "train", "paper"]
    env = os.environ | {"OOPS_DATA_DIR": str(tmp_path / "my data")}
    subprocess.run([*command, "--time", "0.1"], env=env, capture_output=True)
    assert not any(tmp_path.iterdir())
    done = subprocess.run([*command, "--time", "1.2"], env=env, capture_output=True, text=True)
    name, *arguments = shlex.split(done.stderr.partition("To continue it: ")[2])
    assert (name, arguments[-3:]) == ("oops", ["paper", "--time", "1.2"])
    assert [each["name"] for each in show(*tmp_path.glob("*/*.db"))["solutions"]] == ["ones-twos"]
    assert "Resuming" in oops(*arguments).stderr


def as_a_user():
    """Root may write anywhere, unless it gives up that capability."""
    if os.geteuid() == 0:
        pr_capbset_drop, cap_dac_override = 24, 1
        assert ctypes.CDLL(None).prctl(pr_capbset_drop, cap_dac_override) == 0


def test_a_read_only_folder_is_refused_before_the_search(kept):
    solve("1 4 9 16 25 36 49 64", kept)
    content, folder = kept.experience.read_bytes(), kept.experience.parent
    folder.chmod(0o555)
    try:
        done = oops("solve", NOISE, "--experience", kept.experience, preexec_fn=as_a_user)
        assert_refused(done, "kept.db", "its folder is read-only")
        assert oops("show", kept.experience, preexec_fn=as_a_user).returncode == 0
    finally:
        folder.chmod(0o755)
    assert kept.experience.read_bytes() == content


def test_a_full_disk_gets_a_message_and_harms_nothing(kept):
    solve("1 4 9 16 25 36 49 64", kept)
    before, size = show(kept.experience), kept.experience.stat().st_size

    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    options = ["--experience", kept.experience]
    done = oops("train", "paper", *options, "--time", 0.001, preexec_fn=no_room)
    assert done.returncode == 1 and done.stderr.count("progress could not be saved") == 1
    cubes = " ".join(str(n**3) for n in range(1500))
    assert_refused(oops("solve", cubes, *options, preexec_fn=no_room), "the disk has room")
    assert show(kept.experience) == before
    assert oops_json("solve", cubes, *options)[0] == 0
