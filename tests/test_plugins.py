"""Plugins as they are really found: by entry point, or as a file."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

from oops_search import Registry, run
from oops_search.kernel import cache
from support import CLASSIC, assert_refused, declare, oops, oops_json

HEAD = "from oops_search import *\n"
BROKEN = {
    "missing": ("import no_such_module", "ModuleNotFoundError"),
    "syntax": ("def f(:", "SyntaxError"),
    "exits": ("raise SystemExit(3)", "SystemExit"),
    "raises": (f"{HEAD}@hookimpl\ndef oops_problems():\n    return 1 / 0", "raises.py:4"),
    "misspelt": (f"{HEAD}@hookimpl\ndef oops_problem(): return []", "unknown hook 'oops_problem'"),
    "wrong": (f"{HEAD}@hookimpl\ndef oops_problems(): return ['hanoi']", "must list Problem"),
    "future": ("OOPS_API = 99", "API 99"),
    "empty": ("", "no function marked"),
    "untyped": (f"{HEAD}s = InstructionSet('s')\n@s()\ndef f(x): return x", "annotate x of f"),
}


def install(folder, name, source):
    (folder / f"{name}.py").write_text(source)
    return declare(folder, name, name)


def test_broken_plugins_are_reported_and_the_others_work(tmp_path):
    for name, (source, _) in BROKEN.items():
        env = install(tmp_path, name, source)
    status, listing = oops_json("plugins", env=env)
    errors = {plugin["name"]: plugin["error"] for plugin in listing["broken"]}
    assert (status, errors.keys()) == (0, BROKEN.keys())
    for name, (_, cause) in BROKEN.items():
        assert cause in errors[name]
    done = oops("run", "mvdsk", "hanoi:1", env=env)
    assert done.returncode == 0
    assert done.stderr.count("is broken") == len(BROKEN)


def test_a_repeated_name_fails_only_the_run_that_needs_it(tmp_path):
    rival = f"{HEAD}@hookimpl\ndef oops_problems(): return [Problem('hanoi', '', Case, range(3))]"
    env = install(tmp_path, "aaa", rival)
    assert_refused(oops("run", "mvdsk", "hanoi:1", env=env), "'aaa' and 'hanoi' both offer")
    assert oops("run", "x", "sum:1", env=env).returncode == 0


def test_token_numbers_do_not_depend_on_what_else_is_there(tmp_path):
    path = tmp_path / "extra.py"
    path.write_text(PLUGIN.format(body="x", helper="x"))
    assert Registry([path]).language("classic").numbers == CLASSIC.numbers


PLUGIN = f"""{HEAD}
OFFSET = 0
extra = InstructionSet("extra", typed=True)

def helper(x):
    return {{helper}}

@extra()
def bump(x: int) -> int:
    return {{body}}

@hookimpl
def oops_instruction_sets():
    return [extra]
"""


def in_kernel(path):
    """A loop too long for plain Python, which ends with `bump` of 1."""
    program = "0 50000 loop 1 bump ;"
    return run(program, "sum:1", language="integers+extra", plugins=[path]).output


def test_an_edit_never_runs_a_stale_kernel(tmp_path):
    path = tmp_path / "extra.py"
    edits = [
        (PLUGIN.format(body="helper(x) + OFFSET", helper="x + 1"), 2),
        (PLUGIN.format(body="helper(x) - OFFSET", helper="x + 2"), 3),
        (PLUGIN.format(body="helper(x) - OFFSET", helper="x + 3"), 4),
        (PLUGIN.format(body="helper(x) - OFFSET", helper="x + 3").replace("= 0", "= 9"), -5),
    ]
    for source, expected in edits + edits[:1]:
        path.write_text(source)
        assert in_kernel(path) == expected


def test_an_edit_to_a_helper_in_another_module_is_noticed(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    path = tmp_path / "extra.py"
    path.write_text("import tools\n" + PLUGIN.format(body="tools.outer(x)", helper="x"))
    for step in (10, 20):
        tools = f"def inner(x): return x + {step}\ndef outer(x): return inner(x)"
        (tmp_path / "tools.py").write_text(tools)
        assert in_kernel(path) == 1 + step
        del sys.modules["tools"]


def test_the_cache_survives_two_first_compiles_at_once_and_a_damaged_entry(tmp_path):
    env = os.environ | {"OOPS_CACHE_DIR": str(tmp_path)}

    def compiles():
        done = oops("run", "0 50000 loop v0 ;", "sum:1", "--language", "integers", env=env)
        assert "output: 50000" in done.stdout
        return "Compiling" in done.stderr

    with ThreadPoolExecutor() as pool:
        assert any([*pool.map(lambda _: compiles(), range(2))])
    assert not compiles()
    (entry,) = (tmp_path / "kernels").iterdir()
    entry.write_bytes(entry.read_bytes()[:-100] + bytes(100))
    assert [compiles(), compiles()] == [True, False]


def test_the_cache_is_bounded(tmp_path, monkeypatch):
    monkeypatch.setenv("OOPS_CACHE_DIR", str(tmp_path))
    for n in range(cache.MAX_ENTRIES + 5):
        cache.KERNELS.write(str(n), b"code")
    assert len(list(cache.KERNELS.folder.iterdir())) == cache.MAX_ENTRIES
