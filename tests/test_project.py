"""The shape of the project: which way imports point, and that it installs."""

import ast
import inspect
import json
import subprocess
import sys
import venv
from pathlib import Path

import pytest

import oops_search
from oops_search.plugins import hooks

ROOT = Path(__file__).parents[1]
CORE = ROOT / "core" / "oops_search"
PLUGINS = sorted(path.parent for path in ROOT.glob("plugins/*/*/__init__.py"))
LAYERS = [
    "errors durations results examples",
    "machine",
    "kernel export",
    "search",
    "plugins builtin",
    "learning",
    "training solving inverting running listing inspecting",
    "reporting",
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
    page = (ROOT / "docs" / "plugins.md").read_text(encoding="utf-8")
    names = [name for name, _ in inspect.getmembers(hooks) if name.startswith("oops_")]
    assert len(names) >= 5
    assert all(f"`{name}`" in page for name in names)


def test_a_wheel_and_a_git_url_install_and_train(tmp_path):
    def call(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    venv.create(tmp_path / "env")
    python = tmp_path / "env" / "bin" / "python"
    pip = [sys.executable, "-m", "pip", "--python", python]
    call(sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT)
    sources = [
        *tmp_path.glob("*.whl"),
        *([f"git+{ROOT.as_uri()}"] if (ROOT / ".git").exists() else []),
    ]
    for source in sources:
        call(*pip, "install", "--no-compile", source)
        result = json.loads(call(python.with_name("oops"), "train", "factorial", "--json"))
        assert result["stages"][0]["general"]
        call(*pip, "uninstall", "--yes", "oops-search")
