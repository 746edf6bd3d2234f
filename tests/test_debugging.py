"""Debug mode runs the same search, uncompiled, and lets an author see inside it."""

import os

import pytest
from attrs import asdict

from oops_search import TEXTBOOK, Prior, Settings, Shortcuts, Targets, Workers, run, solve
from oops_search.kernel import native
from oops_search.search.tree import Tree
from support import CLASSIC, TYPED, assert_refused, engine_for, loader_for, oops, task

DEBUG = {"OOPS_DEBUG": "1"}
PLUGIN = """from oops_search import *
noisy = InstructionSet("noisy", typed=True, constants={{0: 1}})

class Row(State):
    lit: Cells = cells(3)

@noisy()
def grow(x: int, row: Row) -> int:
    {body}
    return x + 1

def case(n):
    return Case([n], n + 2, [Row({start})])

@hookimpl
def oops_instruction_sets():
    return [noisy]

@hookimpl
def oops_problems():
    return [Problem("noisy", "", case, range(1, 20), "noisy")]
"""


@pytest.fixture
def plugin(tmp_path):
    def write(body, start="lit=[7, 8]"):
        (tmp_path / "noisy.py").write_text(PLUGIN.format(body=body, start=start))
        return tmp_path / "noisy.py"

    return write


def debug(*arguments, **options):
    return oops(*arguments, env=os.environ | DEBUG, **options)


@pytest.mark.parametrize(
    ("language", "verifier", "problem", "shortcuts", "phase", "boost"),
    [
        (CLASSIC, "string", "ones", Shortcuts(startup=5), 2e5, "1toD incQ c5"),
        (CLASSIC, "string", "ones", TEXTBOOK, 5e3, "1toD"),
        (TYPED, "targets", "sum", Shortcuts(startup=5, equal=False), 2e5, ""),
        (TYPED, "output", "sum", Shortcuts(startup=5, equal=False), 1e6, ""),
    ],
)
def test_the_plain_search_is_the_compiled_one(
    monkeypatch, language, verifier, problem, shortcuts, phase, boost
):
    def search():
        prior, turns = Prior(boost=boost.split()), not shortcuts.one_case
        loader = loader_for(language, verifier, prior=prior, take_turns=turns)
        tree = Tree(loader, [task(problem, 1), task(problem, 2)], shortcuts, journal=9)
        if verifier == "targets":
            Targets.of([[1, 3], [4, 4]]).configure(tree.memory)
        with Workers(Settings(jobs=1)) as workers:
            found = [(each.tokens, each.probability) for each in workers.phase(tree, phase)]
        return found, asdict(workers.effort)

    found, effort = search()
    assert found
    assert effort["candidates"] > 200
    engine = engine_for(language, not shortcuts.one_case)
    monkeypatch.setattr(engine, "plain", True)
    monkeypatch.delitem(vars(engine), "kernel")
    monkeypatch.setattr(native, "load", None)
    assert search() == (found, effort)


def test_solve_compiles_nothing(monkeypatch):
    monkeypatch.setenv("OOPS_DEBUG", "1")
    monkeypatch.setattr(native, "load", None)
    terms = " ".join(str(n * n) for n in range(12))
    assert solve(terms, Settings(fresh=True), language="arithmetic")(99) == 9801


def test_print_works_in_a_search_and_each_halt_is_shown_once(plugin):
    path = plugin("print('grow', x, row.lit); 1 // x")
    done = debug("train", "noisy", "--plugin", path)
    assert "grow 1 [7, 8, 0]" in done.stdout
    assert "x grow grow end" in done.stdout
    assert done.stderr.count(f"{path}:9: in grow: ZeroDivisionError") == 1
    assert "Compiling" not in done.stderr


def test_pdb_stops_inside_a_search(plugin):
    path = plugin("row.lit[0] == 7 and x == 2 and breakpoint()")
    done = debug("train", "noisy", "--plugin", path, input="p x * 1111\n" + "c\n" * 1000)
    assert (done.returncode, "(Pdb) 2222" in done.stdout) == (0, True)


def test_a_long_run_stays_in_python(plugin, monkeypatch, capsys):
    monkeypatch.setenv("OOPS_DEBUG", "1")
    program, path = "0 8000 loop v1 grow ;", plugin("print(x)")
    assert run(program, "noisy:1", language="integers+noisy", plugins=[path]).output == 8000
    assert capsys.readouterr().out.split() == list(map(str, range(8000)))


@pytest.mark.parametrize(
    ("body", "fault"),
    [
        ("row.lit[x + 2] = 1", "9: in grow: an index is out of range"),
        ("require(x > 1)", "9: in grow: a requirement is not met"),
        ("assert x > 1, 'too small'", "9: in grow: AssertionError: too small"),
        ("return None", "7: in grow: the result does not fit its annotation"),
    ],
)
def test_a_run_says_which_line_halted_it(plugin, body, fault):
    result = run("x grow", "noisy:1", plugins=[path := plugin(body)])
    assert (result.verdict, result.fault) == ("illegal", f"{path}:{fault}")


def test_a_bug_in_a_plugin_is_one_line_or_in_debug_mode_a_traceback(plugin):
    path = plugin("x.lenght")
    assert_refused(oops("run", "x grow", "noisy:1", "--plugin", path), f"{path}:9", "lenght")
    assert "Traceback" in debug("train", "noisy", "--plugin", path).stderr
    path = plugin("pass", start="lamps=[1]")
    assert_refused(oops("train", "noisy", "--plugin", path), f"{path}:13", "no field 'lamps'")
