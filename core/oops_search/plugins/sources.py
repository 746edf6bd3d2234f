"""Plugins that are not installed, and the faults of a plugin that show only in its classes."""

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from oops_search.errors import InputError
from oops_search.export import recipes
from oops_search.machine.instruction import Instruction, InstructionSet
from oops_search.machine.state import Field, State, fields_of, is_part, reachable
from oops_search.machine.verifier import Verifier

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


def check_states(module: ModuleType, offers: Iterable[object]) -> None:
    """Refuse a `State` that is declared wrongly, or that a later one has replaced."""
    for offer in offers:
        if isinstance(offer, InstructionSet):
            for token in offer.tokens:
                if isinstance(token, Instruction):
                    _check_user(module, token.function, token.parts)
        elif isinstance(offer, Verifier):
            _check_user(module, offer.function, reachable(offer.parameters, {}))


def _check_user(module: ModuleType, function: Any, parts: Iterable[type[State]]) -> None:
    for part in parts:
        if fault := _fault(module, part):
            code = function.__code__
            raise InputError(
                f"{code.co_filename}:{code.co_firstlineno}: {function.__name__}: {fault}"
            )


def _fault(module: ModuleType, part: type[State]) -> str | None:
    latest = getattr(module, part.__qualname__, part)
    if latest is not part and is_part(latest) and latest.__module__ == part.__module__:
        return f"it uses an earlier definition of {part.__name__}; run its own definition again"
    try:
        fields = fields_of(part)
    except TypeError as error:
        return f"{error}; starting values go in the `Case`"
    bare = [name for name, v in vars(part).items() if isinstance(v, Field) and name not in fields]
    return f"{part.__name__}.{bare[0]} needs an annotation, such as `Cells`" if bare else None
