"""Starting a plugin, writing one in a notebook, and checking one."""

import os
import subprocess
import sys
import tomllib
from importlib.metadata import distribution

import pytest

from oops_search import InputError, Registry, Settings, check_plugin, new_plugin, run, solve, train
from oops_search.authoring.findings import CHECKS
from support import assert_refused, declare, oops, oops_json

BUNDLED = distribution("oops-search").entry_points.select(group="oops_search").names


def test_a_new_plugin_passes_its_own_tests(tmp_path):
    assert oops("plugins", "new", "tea-cups", cwd=tmp_path).returncode == 0
    root = tmp_path / "tea-cups"
    project = tomllib.loads((root / "pyproject.toml").read_text())["project"]
    ((name, module),) = project["entry-points"]["oops_search"].items()
    command = [sys.executable, "-m", "pytest", "-p", "no:hypothesispytest"]
    done = subprocess.run(command, cwd=root, env=declare(root, name, module), capture_output=True)
    assert b"2 passed" in done.stdout, done.stdout.decode()


@pytest.mark.parametrize("name", ["class", "8-puzzle", "My_World", "json", "1", "true"])
def test_an_odd_name_makes_a_working_plugin(tmp_path, name):
    project, _, domain, *_ = new_plugin(name, tmp_path)
    entries = tomllib.loads(project.read_text())["project"]["entry-points"]["oops_search"]
    assert entries == {name: domain.parent.name}
    assert domain.parent.name.isidentifier()
    assert run("0 x loop v0 pour ;", f"{name}:5", plugins=[domain]).verdict == "solved"
    assert Registry([domain]).sequences[name].path.is_file()


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        *(
            (name, "letters and digits")
            for name in ["", "a b", "../up", "a+b", "é", "a-", "a" * 99]
        ),
        ("hanoi", "a plugin 'hanoi'"),
        ("core", "a plugin 'core'"),
        ("fibonacci", "the problem 'fibonacci'"),
        ("integers", "the instruction set"),
        ("search", "package oops_search"),
        ("Hanoi", "package oops_hanoi"),
    ],
)
def test_a_name_that_cannot_work_is_refused(tmp_path, monkeypatch, name, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=cause):
        new_plugin(name)
    assert not list(tmp_path.iterdir())


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    for folder in (tmp_path, tmp_path / "README.md", tmp_path / "README.md" / "below"):
        with pytest.raises(InputError, match=folder.name):
            new_plugin("fine", folder)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


CELLS = [
    """
from oops_search import *
tally = InstructionSet("tally", typed=True)
""",
    """
class Count(State):
    marks: int
""",
    """
@tally()
def mark(x: int, count: Count) -> int:
    count.marks += x
    return x
""",
    """
def thrice(count: Count) -> bool:
    return count.marks == 0
hookimpl(oops_instruction_sets := lambda: [tally])
hookimpl(oops_verifiers := lambda: [Verifier("thrice", thrice)])
case = lambda n: Case([n], state=[Count(marks=-3 * n)])
hookimpl(oops_problems := lambda: [Problem("thrice", "", case, range(1, 20), "tally", "thrice")])
""",
]


def notebook(*cells, space=None):
    """Run cells that have no source, in a namespace that has no name."""
    space = {} if space is None else space
    for cell in cells:
        exec(cell, space)
    return space


def test_a_notebook_is_a_plugin_and_its_cells_may_run_again():
    def kernel_name():
        registry = Registry([space])
        return registry.engine(registry.language("tally"), []).fingerprint

    space = notebook(*CELLS)
    assert train("thrice", plugins=[space]).stages[0].program == "x mark mark mark end"
    first = kernel_name()
    notebook(*CELLS, CELLS[2], space=space)
    assert kernel_name() == first
    notebook(CELLS[2].replace("+= x", "+= 3 * x"), space=space)
    assert kernel_name() != first
    assert run("x mark", "thrice:4", plugins=[space]).verdict == "solved"
    notebook(*CELLS[1:3], space=space)
    with pytest.raises(InputError, match="thrice: it uses an earlier definition of Count"):
        Registry([space])


def test_an_export_follows_a_helper_that_is_defined_again(monkeypatch):
    monkeypatch.setenv("OOPS_DEBUG", "1")
    cell = '@tally(python="x * FACTOR")\ndef scale(x: int) -> int: return x * FACTOR'
    space = notebook(CELLS[0], cell, "hookimpl(oops_instruction_sets := lambda: [tally])")
    for space["FACTOR"] in (1009, 2003):
        examples = [(n, n * space["FACTOR"]) for n in (3, 10, 4, 77, 21)]
        found = solve(examples, Settings("5s", fresh=True), language="tally", plugins=[space])
        assert (found.program, found(2)) == ("x scale end", 2 * space["FACTOR"])


def test_a_script_is_a_plugin(tmp_path):
    script = tmp_path / "script.py"
    script.write_text("".join(CELLS) + "print(train('thrice', plugins=[globals()]).status)")
    env = os.environ | {"OOPS_DEBUG": "1"}
    assert subprocess.check_output([sys.executable, script], env=env, text=True) == "solved\n"


@pytest.mark.parametrize("name", sorted(BUNDLED))
def test_the_bundled_plugins_are_sound(name):
    result = check_plugin(name)
    assert not result.failures, str(result)
    assert "agreement" in [each.check for each in result.findings if each.status == "passed"]


FAULTY = """
import math, random
from pathlib import Path
from oops_search import *

subtle = InstructionSet("subtle", typed=True, constants={-2: 1, 3: 1})
loose = InstructionSet("loose", typed=True, constants={3: 1})
CALLS = [0]

class Box(State):
    visits: int = shared()
    looks: int

class Shelf(State):
    rows: Cells = table()

@subtle()
def visit(box: Box) -> int:
    box.visits += 1
    return box.visits

@subtle()
def is_big(x: int) -> int:
    return int(math.sqrt(x) > 1)

@subtle(python="x + 2")
def succ(x: int) -> int:
    return x + 1

@subtle()
def never(x: int) -> int:
    require(x == 123456)
    return x

@subtle()
def count_rows(shelf: Shelf) -> int:
    return len(shelf.rows)

@loose()
def half(x: int) -> int:
    return x / 2

@loose()
def count(x: int) -> int:
    CALLS[0] += 1
    return CALLS[0]

@loose()
def typo(x: int) -> int:
    print(x)
    return x.lenght

def anything(box: Box) -> bool:
    box.looks += 1
    return True

@hookimpl
def oops_instruction_sets():
    return [subtle, loose]

@hookimpl
def oops_verifiers():
    return [Verifier("anything", anything), Verifier("idle", anything)]

@hookimpl
def oops_problems():
    return [
        Problem("lax", "", lambda n: Case([n]), range(1, 9), "subtle", "anything"),
        Problem("moody", "", lambda n: Case([n], random.getrandbits(60)), range(1, 9), "loose"),
        Problem("lost", "", lambda n: Case([n]), range(1, 9), "subtel"),
        Problem("short", "", lambda n: Case([[0, 1][n]]), range(1, 9), "subtle"),
    ]

@hookimpl
def oops_sequences():
    return [SequenceFile("gone", Path("gone.toml"))]
"""
FINDINGS = [
    ("failed", "tasks", "did you mean 'subtle'"),
    ("failed", "tasks", "IndexError"),
    ("failed", "tasks", "gone.toml"),
    ("failed", "compile", "half cannot be compiled"),
    ("failed", "effects", "half: it is declared to give an int, but can give a float"),
    ("failed", "effects", "in typo: AttributeError"),
    ("failed", "purity", "count names no State"),
    ("failed", "purity", "count uses a global that changes"),
    ("failed", "purity", "is a verifier, yet changes Box.looks"),
    ("failed", "determinism", "moody:1 is different each time"),
    ("failed", "determinism", "count"),
    ("failed", "agreement", "is_big"),
    ("failed", "undo", "visit"),
    ("failed", "export", "succ"),
    ("failed", "verifier", "'anything' took all"),
    ("skipped", "effects", "fills the tables of count_rows"),
    ("skipped", "effects", "result from never"),
    ("skipped", "verifier", "idle"),
]


def test_each_check_fails_on_a_plugin_with_that_fault(tmp_path):
    (tmp_path / "faulty.py").write_text(FAULTY)
    code, result = oops_json("plugins", "check", tmp_path / "faulty.py")
    assert (code, result["status"]) == (1, "failed")
    for status, check, words in FINDINGS:
        found = [f for f in result["findings"] if (f["status"], f["check"]) == (status, check)]
        assert any(words in each["detail"] for each in found), (check, words, found)
    assert {check for status, check, _ in FINDINGS if status == "failed"} == CHECKS.keys()


def test_only_a_plugin_can_be_checked():
    assert_refused(oops("plugins", "check", "hanio"), "did you mean 'hanoi'")
    with pytest.raises(InputError, match="there is no file"):
        check_plugin("nowhere.py")
