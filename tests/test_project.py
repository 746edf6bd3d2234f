"""The shape of the project: which way imports point, and that it installs."""

import ast
import inspect
import json
import shlex
import shutil
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

import oops_search
from oops_search.plugins import hooks
from test_docs import TUTORIAL, blocks

ROOT = Path(__file__).parents[1]
CORE = ROOT / "core" / "oops_search"
PLUGINS = sorted(path.parent for path in ROOT.glob("plugins/*/*/__init__.py"))
LAYERS = [
    "errors database debugging durations results examples",
    "machine",
    "kernel export",
    "search",
    "plugins builtin",
    "learning",
    "training solving inverting running listing inspecting",
    "reporting authoring",
    "api __init__",
    "cli __main__",
]
FOR_COMMANDS = [
    ("oops_search.cli", "options"),
    ("oops_search.cli", "output"),
    ("oops_search.cli.display", "Display"),
]


def imports(path):
    """Each (module, name) that a file imports."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from ((node.module, alias.name) for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from ((alias.name, None) for alias in node.names)


def layer(name):
    (index,) = (i for i, names in enumerate(LAYERS) if name in names.split())
    return index


def test_imports_in_the_core_point_one_way():
    for path in CORE.rglob("*.py"):
        own = layer(path.relative_to(CORE).parts[0].removesuffix(".py"))
        for module, _ in imports(path):
            package, inner, *_ = *module.split("."), "__init__"
            assert package not in [plugin.name for plugin in PLUGINS], path
            assert package != "oops_search" or layer(inner) <= own, (path, module)


@pytest.mark.parametrize("plugin", PLUGINS, ids=lambda path: path.name)
def test_plugins_use_only_public_names(plugin):
    for module, name in (pair for path in plugin.rglob("*.py") for pair in imports(path)):
        if module.startswith("oops_"):
            public = module == "oops_search" and name in oops_search.__all__
            public |= (module, name) in FOR_COMMANDS
            assert public or module.startswith(plugin.name), (module, name)


def test_every_hook_is_documented():
    page = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    names = [name for name, _ in inspect.getmembers(hooks) if name.startswith("oops_")]
    assert len(names) >= 5
    assert all(f"`{name}`" in page for name in names)


class Scratch:
    """A virtual environment of its own, in a folder of its own."""

    def __init__(self, folder):
        self.folder = folder
        venv.create(folder / "env")

    def call(self, *command, status=0):
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    def pip(self, *arguments):
        self.call(sys.executable, "-m", "pip", "--python", "env/bin/python", *arguments)

    def oops(self, *arguments, status=0):
        return self.call(self.folder / "env/bin/oops", *arguments, status=status)

    def train(self, *arguments):
        return json.loads(self.oops("train", *arguments, "--json"))


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """An environment that has the project's wheel."""
    scratch = Scratch(tmp_path_factory.mktemp("installed"))
    scratch.call(sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT)
    scratch.pip("install", "--no-compile", *scratch.folder.glob("*.whl"))
    return scratch


def test_a_wheel_and_a_git_url_install_and_train(installed):
    assert installed.train("factorial")["stages"][0]["general"]
    assert "pyproject.toml" in installed.oops("plugins", "new", "fresh")
    if (ROOT / ".git").exists():
        installed.pip("uninstall", "--yes", "oops-search")
        installed.pip("install", "--no-compile", f"git+{ROOT.as_uri()}")
        assert installed.train("factorial")["stages"][0]["general"]


def test_the_example_installs_profits_from_experience_and_uninstalls(installed):
    (wheel,) = installed.folder.glob("*.whl")
    assert not [name for name in zipfile.ZipFile(wheel).namelist() if "robot" in name]
    installed.pip("install", ROOT / "plugins" / "example")
    for block in blocks("console", [TUTORIAL]):
        command, _, shown = block.partition("\n")
        assert installed.oops(*shlex.split(command)[2:], status=1) == shown
    assert "skipped  effects" not in installed.oops("plugins", "check", "robot")

    # This file holds what `oops train recursion` learns.
    shutil.copy(ROOT / "tests" / "format-1.db", installed.folder / "my.db")
    alone, taught = installed.train("robot"), installed.train("robot", "--experience", "my.db")
    assert alone["steps"] > 20 * taught["steps"]
    for stage in taught["stages"]:
        assert any("factorial" in use["sources"] for use in stage["uses"])

    installed.pip("uninstall", "--yes", "oops-robot")
    installed.oops("train", "robot", status=2)
