"""`new_plugin`: an installable package to start from."""

import re
from importlib.util import find_spec
from pathlib import Path
from string import Template

from oops_search.errors import InputError
from oops_search.plugins.registry import Registry

MAX_NAME = 30
FILES = {
    "pyproject.toml": "pyproject",
    "README.md": "readme",
    "$package/__init__.py": "domain",
    "$package/$name.toml": "sequence",
    "tests/test_$package.py": "test",
}
"""Each file, and its template."""


def new_plugin(name: str, folder: str | Path | None = None) -> list[Path]:
    """Write a plugin into a new or empty folder, by default `name`, and list its files."""
    # With this prefix, even a keyword or a number makes a name that can be imported.
    package = "oops_" + name.lower().replace("-", "_")
    _check_name(name, package)
    root, written = Path(folder or name), []
    try:
        if root.exists() and (not root.is_dir() or any(root.iterdir())):
            raise InputError(f"{root} exists and is not an empty folder; choose another --folder")
        for pattern, template in FILES.items():
            text = (Path(__file__).with_name("template") / f"{template}.txt").read_text("utf-8")
            path, text = (
                Template(t).substitute(name=name, package=package) for t in (pattern, text)
            )
            written.append(root / path)
            written[-1].parent.mkdir(parents=True, exist_ok=True)
            written[-1].write_text(text, "utf-8")
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from None
    return written


def _check_name(name: str, package: str) -> None:
    if not re.fullmatch(r"[A-Za-z0-9]+([-_][A-Za-z0-9]+)*", name) or len(name) > MAX_NAME:
        raise InputError(
            f"a plugin's name is up to {MAX_NAME} ASCII letters and digits, "
            f"with single - or _ between them, not {name!r}"
        )
    registry = Registry()
    if name in (*registry.plugins, *registry.broken):
        raise InputError(f"there is a plugin {name!r} already; choose another name")
    for catalog in registry.catalogs.values():
        if name in catalog.names():
            raise InputError(
                f"the plugin {catalog.owner(name)!r} has the {catalog.what} {name!r} already; "
                "choose another name"
            )
    if find_spec(package):
        raise InputError(f"the package {package} is installed already; choose another name")
