"""A name for a kernel that changes whenever anything that goes into it does."""

import hashlib
import inspect
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType

import numpy as np
from importlib_metadata import version
from llvmlite import binding

from oops_search.kernel.layout import Layout
from oops_search.machine.state import links_of


def fingerprint(essence: str) -> str:
    """Of a kernel as this host compiles it."""
    host = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    tools = sys.version, version("numba"), binding.get_process_triple()
    return hashlib.sha256(repr((essence, tools, host)).encode()).hexdigest()[:32]


def essence_of(layout: Layout) -> str:
    """Of what a kernel does. It is the same on any host with this minor version of Python."""
    digest = hashlib.sha256()
    for source in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(source.read_bytes())
    walk = _Walk()
    for part in layout.parts:
        concrete = layout.concrete(part)
        links = {name: layout.parts.index(link) for name, link in links_of(concrete).items()}
        places = {name: place for (owner, name), place in layout.places.items() if owner is part}
        digest.update(repr((links, places)).encode())
        for name, member in inspect.getmembers_static(concrete):
            if isinstance(member, FunctionType) or not name.startswith("__"):
                digest.update(repr([name, *walk.describe(member, ())]).encode())
    return digest.hexdigest()[:32]


def meaning(value: object) -> str:
    """A hash that changes with a function's code, or with anything that the code refers to."""
    return hashlib.sha256(repr([*_Walk().describe(value, ())]).encode()).hexdigest()[:16]


class _Walk:
    """Describes a value as Numba would see it: a function with all that its names refer to."""

    def __init__(self) -> None:
        self.seen: dict[object, int] = {}

    def describe(self, value: object, names: tuple[str, ...]) -> Iterator[object]:
        value = getattr(value, "py_func", value)
        if isinstance(value, FunctionType | ModuleType | type):
            # Of a module or a class, only the attributes that the code names can matter.
            key = value if isinstance(value, FunctionType) else (value, names)
            known = key in self.seen
            yield self.seen.setdefault(key, len(self.seen)), value.__name__
            if not known:
                yield from self._inside(value, names)
        elif isinstance(value, CodeType):
            yield value.co_code, value.co_names, value.co_argcount, value.co_exceptiontable
            yield from self._each(value.co_consts, names)
        elif isinstance(value, tuple):
            yield type(value).__name__, getattr(value, "_fields", len(value))
            yield from self._each(value, names)
        elif isinstance(value, dict):
            yield from self._each(value.items(), names)
        elif isinstance(value, np.ndarray):
            yield value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest()
        elif isinstance(value, frozenset):
            yield sorted(map(repr, value))
        elif not isinstance(value, staticmethod | classmethod | property):
            yield re.sub(r" at 0x\w+>$", "", repr(value))

    def _inside(
        self, value: FunctionType | ModuleType | type, names: tuple[str, ...]
    ) -> Iterator[object]:
        if isinstance(value, FunctionType):
            names = tuple(_names(value.__code__))
            closure = [cell.cell_contents for cell in value.__closure__ or ()]
            yield value.__module__
            yield from self._each([value.__code__, value.__defaults__, *closure], names)
        space = value.__globals__ if isinstance(value, FunctionType) else vars(value)
        if value is not np:  # Numba has its own forms of NumPy's functions.
            for name in names:
                if name in space:
                    yield name
                    yield from self.describe(space[name], names)

    def _each(self, values: Iterable[object], names: tuple[str, ...]) -> Iterator[object]:
        for value in values:
            yield from self.describe(value, names)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
