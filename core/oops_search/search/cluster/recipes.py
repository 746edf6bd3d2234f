"""How a kernel's code gets to a worker, and how the worker knows that it has the same.

What is installed is only named, and must match. All else is sent: a single-file plugin, a module
made in memory, and whatever of the user's own code those refer to.
"""

import hashlib
import io
import pickle
import sys
import sysconfig
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, get_type_hints

import cloudpickle
from attrs import frozen
from importlib_metadata import entry_points

from oops_search.errors import InputError
from oops_search.kernel.fingerprint import meaning
from oops_search.kernel.layout import Layout
from oops_search.search.engine import Compiled, Engine

PROJECT = "oops_search"


class Mismatch(Exception):
    """A worker cannot make the same kernel. The message says why, with the worker as subject."""


@frozen
class Recipe:
    """`packages` has what to call each installed one that the kernel needs, and its digest."""

    title: str
    python: str
    packages: dict[str, tuple[str, str | None]]
    pickled: bytes

    @staticmethod
    def of(engine: Engine) -> "Recipe":
        layout, file = engine.layout, io.BytesIO()
        with ExitStack() as stack:
            pickler = _Pickler(file, stack)
            try:
                pickler.dump((layout.root, layout.variants, layout.take_turns))
            except (pickle.PicklingError, TypeError) as error:
                raise InputError(f"the plugins' code cannot be sent to a worker: {error}") from None
        # A plugin's sources do not show what it takes from other packages, or from its machine.
        pickle.dump([(title, each, meaning(each)) for each, title in pickler.named.items()], file)
        packages = {name: (title, _sources(name)) for name, title in pickler.needed.items()}
        return Recipe(engine.title, _python(), packages, file.getvalue())

    def engine(self) -> Compiled:
        if self.python != _python():
            raise Mismatch(f"has Python {_python()}, and this run has {self.python}")
        for name, (title, digest) in self.packages.items():
            if (own := _sources(name)) != digest:
                raise Mismatch(f"has different code for {title}" if own else f"lacks {title}")
        file, engine = io.BytesIO(self.pickled), Compiled()
        try:
            parts, named = pickle.load(file), pickle.load(file)
        except (ImportError, AttributeError) as error:
            raise Mismatch(f"cannot load the plugins' code: {error}") from None
        for title, function, digest in named:
            if meaning(function) != digest:
                raise Mismatch(f"has different code for {function.__name__} of {title}")
        engine.title, engine.layout = self.title, Layout(*parts)
        return engine


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO, stack: ExitStack) -> None:
        super().__init__(file)
        self.stack = stack
        plugins = entry_points(group=PROJECT)
        self.titles = {e.module.partition(".")[0]: f"the plugin {e.name!r}" for e in plugins}
        self.titles[PROJECT] = "oops-search itself"
        self.needed = {PROJECT: self.titles[PROJECT]}
        self.named: dict[object, str] = {}

    def reducer_override(self, value: Any) -> Any:
        if not isinstance(value, FunctionType | type | ModuleType):
            return super().reducer_override(value)
        name = value.__name__ if isinstance(value, ModuleType) else value.__module__ or ""
        package, module = name.partition(".")[0], sys.modules.get(name)
        copied = cloudpickle.list_registry_pickle_by_value()
        if package in self.titles:
            self.needed[package] = self.titles[package]
        elif module and _is_local(module) and name not in copied:
            cloudpickle.register_pickle_by_value(module)
            self.stack.callback(cloudpickle.unregister_pickle_by_value, module)
        if super().reducer_override(value) is not NotImplemented:
            _resolve_annotations(value)
        elif isinstance(value, FunctionType) and package in self.titles and package != PROJECT:
            self.named[value] = self.titles[package]
        return super().reducer_override(value)


def _resolve_annotations(value: Any) -> None:
    """Those that are strings would mean nothing apart from their module."""
    written = getattr(value, "__annotations__", {})
    if any(isinstance(each, str) for each in written.values()):
        with suppress(NameError):
            hints = get_type_hints(value, include_extras=True)
            value.__annotations__ = {name: hints[name] for name in written}


def _is_local(module: ModuleType) -> bool:
    """Whether it is the user's own, and not Python's or a library's."""
    if not (file := getattr(module, "__file__", None)):
        return module.__spec__ is None and module.__name__ not in sys.builtin_module_names
    path = Path(file)
    installed = {"site-packages", "dist-packages"} & {*path.parts}
    return not (installed or path.is_relative_to(sysconfig.get_path("stdlib")))


def _python() -> str:
    return f"{sys.version_info.major}.{sys.version_info.minor}"


def _sources(package: str) -> str | None:
    """A digest of the Python files of an installed package or module, if it is there."""
    if not (spec := find_spec(package)):
        return None
    folders = spec.submodule_search_locations or ()
    paths = [path for folder in folders for path in sorted(Path(folder).rglob("*.py"))]
    digest = hashlib.sha256()
    for path in paths or [Path(str(spec.origin))]:
        digest.update(path.read_bytes())
    return digest.hexdigest()
