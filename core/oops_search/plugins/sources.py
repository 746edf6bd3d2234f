"""Plugins that are not installed."""

import sys
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from oops_search.errors import InputError
from oops_search.export import recipes

FILE_PREFIX = "oops_plugin_"
Plugin = str | Path | ModuleType | Mapping[str, Any]
"""The path of a Python file; a module; or the `globals()` of a script or a notebook."""


def name_of(plugin: Plugin) -> str:
    if isinstance(plugin, Mapping):
        return str(plugin.get("__name__", "__main__"))
    return plugin.__name__ if isinstance(plugin, ModuleType) else Path(plugin).stem


def load(plugin: Plugin) -> ModuleType:
    if isinstance(plugin, str | Path):
        return _run(Path(plugin))
    # A helper may have been defined again since an instruction that calls it was last exported.
    recipes.recipes_of.cache_clear()
    recipes.recipe_of_helper.cache_clear()
    if isinstance(plugin, ModuleType):
        return plugin
    module = ModuleType(name_of(plugin))
    vars(module).update(plugin)
    return module


def _run(path: Path) -> ModuleType:
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    module = ModuleType(FILE_PREFIX + path.stem)
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    # Not imported: Python's bytecode cache can miss an edit made within the same second.
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module
