"""The `oops` command, as a process."""

import json
import os
import pty
import signal
import subprocess
import sys

import pytest

from support import assert_refused, oops, oops_json

TOWERS = "c3 dec boostq defnp c4 calltp c3 c5 calltp endnp"


@pytest.mark.parametrize(
    ("program", "task", "status", "output"),
    [
        ("c5 fac", "factorial:5", 0, 120),
        (TOWERS, "hanoi:2", 0, [[1, 2], [1, 3], [2, 3]]),
        ("defnp c1 calltp c2 endnp", "ones-twos:3", 0, [1, 1, 1, 2, 2, 2]),
        ("1 x loop v1 v0 mul ; end", "factorial:25", 0, 15511210043330985984000000),
        ("x x mul", "factorial:3", 1, 9),
        ("x 0 div", "factorial:3", 1, None),
        ("mvdsk mvdsk", "hanoi:2", 1, [[1, 3]]),
    ],
)
def test_run(program, task, status, output):
    code, result = oops_json("run", program, task)
    assert (code, result["output"]) == (status, output)
    assert result["status"] == ("not_found" if status else "solved")
    assert result.keys() >= {"seconds", "candidates", "steps", "truncated"}


def test_an_untyped_program_answers_with_the_top_of_its_stack():
    code, result = oops_json("run", "c5 fac", "factorial:5", "--language", "classic")
    assert (code, result["output"], result["steps"]) == (0, 120, 62)


def test_a_program_that_never_ends_is_cut_off():
    code, result = oops_json("run", "ip2ds up pip", "hanoi:3")
    assert (code, result["verdict"]) == (1, "timed_out")


def test_trace_shows_the_stacks_and_the_pegs():
    lines = [
        line.split()
        for line in oops("run", "c1 toD mvdsk", "hanoi:1", "--trace").stdout.splitlines()
    ]
    assert [" ".join(line) for line in lines[:10]] == [
        "1 c1 ds [1 2 3 1 1] Ds []",
        "1 | 1",
        "2 |",
        "3 |",
        "2 toD ds [1 2 3 1] Ds [1]",
        "3 mvdsk ds [1 2 3 1] Ds [1]",
        "1 |",
        "2 |",
        "3 | 1",
        "solved (3 steps)",
    ]


def test_plugins_lists_tokens_and_tasks():
    text = oops("plugins").stdout
    for expected in (
        "task hanoi:1..32",
        "task ones-twos-threes",
        "language classic",
        "calltp endnp",
    ):
        assert expected in text
    assert "Move a disk" in oops("plugins", "--language", "classic").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run", "c1 mvdisk", "hanoi:1"], "did you mean 'mvdsk'"),
        (["run", "c1", "hanoy:1"], "did you mean 'hanoi'"),
        (["run", "c1", "hanoi"], "like hanoi:3"),
        (["run", "c1", "hanoi:1000000"], "from 1 to 32"),
        (["run", "c1", "hanoi:1", "--language", "clasic"], "did you mean 'classic'"),
        (["run", "", "hanoi:1"], "empty"),
        (["run", "x add", "sum:1"], "token 2, 'add', needs [int int] but finds [int]"),
        (["run", "v0", "sum:1"], "variable"),
        (["run", "0 x loop v0", "sum:1"], "block"),
        (["run", "x", "sum:1", "--plugin", "nowhere.py"], "no file nowhere.py"),
        (["train", "papr"], "did you mean 'paper'"),
        (["train", "nowhere.toml"], "no such file"),
        (["train", "paper", "--time", "soon"], "90s"),
        (["train", "paper", "--jobs", "0"], "jobs"),
        (["plugins", "--language", "tyepd"], "did you mean 'typed'"),
    ],
)
def test_bad_input(arguments, cause):
    assert_refused(oops(*arguments), cause)


def test_time_stops_the_run_and_prints_what_was_found():
    code, result = oops_json("train", "paper", "--time", "0.5s", "--jobs", "1")
    assert (code, result["status"]) == (1, "not_found")
    assert result["stages"][0]["program"].startswith("defnp")
    assert not any(stage["general"] for stage in result["stages"])


@pytest.mark.parametrize("cue", ["ones-twos:2", "Compiling"])
def test_ctrl_c_prints_what_was_found(cue, tmp_path):
    env = os.environ | ({"OOPS_CACHE_DIR": str(tmp_path)} if cue == "Compiling" else {})
    command = [sys.executable, "-m", "oops_search", "train", "paper", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, env=env, **pipes) as process:
        assert any(cue in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate(timeout=60)
    result = json.loads(output)
    assert (process.returncode, result["status"]) == (130, "interrupted")
    assert bool(result["stages"][0]["program"]) == (cue != "Compiling")
    assert "Traceback" not in errors


def test_progress_is_live_on_a_terminal():
    reader, terminal = pty.openpty()
    command = [sys.executable, "-m", "oops_search", "train", "paper", "--time", "1s"]
    env = os.environ | {"TERM": "xterm"}
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=terminal, env=env, check=False)
    shown = os.read(reader, 1 << 16).decode()
    os.close(reader)
    os.close(terminal)
    for expected in ("phase T=2^", "steps/s", "ones-twos:1  defnp", "\x1b["):
        assert expected in shown


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "oops_search", "--help"],
        capture_output=True,
        text=True,
    )
    assert "train" in done.stdout
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert not imported & {"numpy", "numba", "llvmlite", "rich.console"}
