"""Says where a plugin's code cannot be compiled, and what to change.

It reads bytecode, since a function from a notebook or from `exec` may have no source.
"""

import builtins
import dis
import inspect
import re
import sysconfig
from collections.abc import Callable, Iterator, Sequence
from types import CodeType, ModuleType
from typing import Any

import numpy as np
from numba.core import errors, types

from oops_search.debugging import ADVICE, ENGINE
from oops_search.errors import InputError
from oops_search.machine.misfits import misfit

Function = Callable[..., Any]
MAX_ARRAY_BYTES = 10**6
"""Numba copies no larger global array into the code."""
LIBRARIES = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})

LIST = "it makes a list; use a tuple, a `Builder`, or `cells(n)` in a State"
DICT = "it makes a dict or a set; use a tuple, the bits of an int, or `cells(n)` in a State"
TEXT = "it uses a string; use numbers, such as named int constants"
LOOP = "it has a generator or a comprehension; write a `for` loop"
TRY = "it has a `try` or a `with`; test first with `if`, as any exception halts the program"
CHANCE = "it uses chance or the time, which no replay could repeat; choose values in the `Case`"
FLOAT = "a float is given for an int; divide with `//`, or convert with `int(...)`"
OPERATIONS = {
    "BUILD_LIST": LIST,
    "UNPACK_EX": LIST,
    "BUILD_MAP": DICT,
    "BUILD_CONST_KEY_MAP": DICT,
    "BUILD_SET": DICT,
    "FORMAT_VALUE": TEXT,
    "FORMAT_SIMPLE": TEXT,
    "FORMAT_WITH_SPEC": TEXT,
    "YIELD_VALUE": LOOP,
    "IMPORT_NAME": "it has an `import`; move that to the top of the file",
    "STORE_GLOBAL": "it changes a global, which cannot be undone; make that a field of a State",
}
OPERATIONS["STORE_DEREF"] = OPERATIONS["STORE_GLOBAL"]
BUILTINS = {
    **dict.fromkeys(["list", "sorted", "bytearray"], LIST),
    **dict.fromkeys(["dict", "set", "frozenset"], DICT),
    **dict.fromkeys(["str", "repr", "format", "chr", "ord", "bin", "hex"], TEXT),
    **dict.fromkeys(
        ["any", "all", "map", "filter", "reversed"], "`{}` is not compiled; use a loop"
    ),
    **dict.fromkeys(["print", "breakpoint", "input", "open"], f"remove `{{}}`, or {ADVICE}"),
}
NUMBA = {
    r"<<(.*?)>>": "{}",
    r"Cannot unify .* for '(\w+)": "`{}` has values of two types; give each a variable of its own",
    r"Can't unify return type": "its `return` statements give different types; make them agree",
    r"[gs]etitem\(\w+, float": FLOAT,
    r"\(Cells|type Cells": "cells take only one index at a time; loop over `range(len(...))`",
    r"Int value is too large": "a number does not fit 64 bits; use a smaller one",
    r"returning of array": "it does arithmetic on whole Lists; build the result with a `Builder`",
    r"setitem\(readonly|setitem\(\w*Tuple|immutable": (
        "it changes a List or a global, which are read-only; use a `Builder`, or a State"
    ),
    r"attribute '(\w+)' of type readonly": "a List has no `{}`; index it, and use a `Builder`",
    r"(?:add|mul)\(readonly": "Lists have no arithmetic; use a `Builder`'s `extend`",
    r"(?:eq|ne)\(readonly": "Lists cannot be compared whole; compare their items in a loop",
    r"attribute '(\w+)' of type Module": "`{}` is not compiled; write it as a helper function",
    r"attribute '(\w+)' of type (\w+)": "`.{}` of {} is not compiled; write a helper function",
}


class Mistake(errors.TypingError):
    """Numba gives an error of this class the place of the expression that caused it."""

    def __init__(self, advice: str, loc: Any = None) -> None:
        super().__init__(f"<<{advice}>>", loc)


class BadCall(Mistake):
    """A function of the core or of a library has failed to compile for its caller."""

    def __init__(self, function: Function, error: Exception) -> None:
        name = function.__name__
        if not module_of(function).startswith("oops_search."):
            advice = f"`{name}` is not compiled; write it as a helper function of numbers"
        else:
            advice = _recognise(error) or f"`{name}` cannot be compiled like this: {_gist(error)}"
        super().__init__(advice)


def module_of(function: Function) -> str:
    return function.__module__ or ""


def is_authored(function: Function, callers: Sequence[Function]) -> bool:
    """Whether it is an instruction, a verifier or one of their helpers, and not a library's."""
    own = [f for f in (*callers, function) if not module_of(f).startswith(ENGINE)]
    if function not in own:
        return False
    first, this = (module_of(f).partition(".")[0] for f in (own[0], function))
    return first == this or not function.__code__.co_filename.startswith(LIBRARIES)


def check_code(function: Function, recurs: bool) -> None:
    """Refuse what Numba would not finish with, or would let catch the kernel's own signals."""
    if recurs:
        raise Mistake("it calls itself; write a loop")
    if any(step.opname == "PUSH_EXC_INFO" for step in dis.get_instructions(function)):
        raise Mistake(TRY)


def check_result(function: Function, result: Any) -> None:
    if advice := misfit(function, _sample(result)):
        raise Mistake(advice)


def _sample(kind: Any) -> object:
    """A value of one of Numba's types."""
    if isinstance(kind, types.BaseTuple):
        return tuple(map(_sample, kind))
    if isinstance(kind, types.Buffer):
        return [_sample(kind.dtype)]
    samples = {types.Boolean: False, types.Integer: 0, types.Float: 0.0}
    samples |= dict.fromkeys([types.NoneType, types.Optional])
    samples |= dict.fromkeys([types.UnicodeType, types.StringLiteral], "")
    return next((value for base, value in samples.items() if isinstance(kind, base)), kind)


def explain(function: Function, error: Exception) -> InputError:
    code, place = function.__code__, getattr(error, "loc", None)
    line = place.line if place and place.filename == code.co_filename else None
    known, suspects = _recognise(error), list(_suspects(function))
    if isinstance(error, Mistake) and line is None:
        return _refusal(function, _first_guarded(code) if known == TRY else None, str(known))
    suspects.sort(key=lambda each: each[1] != LOOP)
    here = [(at, say) for at, say in suspects if line in (at, None) and not (known and say == TEXT)]
    last = (line, f"{_gist(error)}; use only numbers, tuples, loops and helpers")
    if known and not here:
        return _refusal(function, line, known)
    return _refusal(function, *[*here, *suspects, last][0])


def needs_python(functions: Sequence[Function], symbols: Sequence[str]) -> InputError:
    """The error for code that Numba has compiled into calls of its runtime, or of Python's."""
    suspects = [(f, *each) for f in functions for each in _suspects(f)]
    if suspects:
        # A string is often just the message of an exception, which does no harm.
        return _refusal(*min(suspects, key=lambda each: each[2] == TEXT))
    files = ", ".join(sorted({f.__code__.co_filename for f in functions}))
    needed = symbols[0] if symbols else "a C function"
    return InputError(f"an instruction in {files} needs {needed}, which the kernel lacks")


def _refusal(function: Function, line: int | None, advice: str) -> InputError:
    code = function.__code__
    place = f"{code.co_filename}:{line or code.co_firstlineno}"
    return InputError(f"{place}: {function.__name__} cannot be compiled: {advice}")


def _first_guarded(code: CodeType) -> int | None:
    start = dis.Bytecode(code).exception_entries[0].start  # type: ignore[attr-defined]
    return next(line for _, stop, line in code.co_lines() if stop > start)


def _recognise(error: Exception) -> str | None:
    found = ((re.search(pattern, _plain(error)), advice) for pattern, advice in NUMBA.items())
    return next((advice.format(*match.groups()) for match, advice in found if match), None)


def _plain(error: Exception) -> str:
    return re.sub(r"\x1b\[\d+m", "", str(error))


def _gist(error: Exception) -> str:
    if re.search("NRT required|_allocate", str(error)):
        return "it makes a list, a string or an array"
    if call := re.search(r">>> (.*)", _plain(error)):
        return f"there is no {call[1]}"
    lines = (text.strip() for text in _plain(error).splitlines() if "Failed in" not in text)
    return next(filter(None, lines), type(error).__name__).rstrip(".:")


def _suspects(function: Function) -> Iterator[tuple[int | None, str]]:
    """The lines that do something which compiled code cannot, as a rule, each with advice."""
    code = function.__code__
    cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
    space = {**function.__globals__, **{name: cell.cell_contents for name, cell in cells}}
    for step in dis.get_instructions(code):
        line, value = step.positions and step.positions.lineno, step.argval
        advice = OPERATIONS.get(step.opname)
        if step.opname.endswith("_DEREF") and value not in code.co_freevars:
            advice = None
        elif step.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
            advice = _about_name(value, space)
        elif step.opname == "LOAD_CONST" and isinstance(value, str | bytes | frozenset):
            advice = DICT if isinstance(value, frozenset) else TEXT
        elif step.opname in ("LIST_APPEND", "SET_ADD", "MAP_ADD") or (
            isinstance(value, CodeType) and value.co_name.endswith(("comp>", "expr>"))
        ):
            advice = LOOP
        if advice:
            yield line, advice


def _about_name(name: str, space: dict[str, Any]) -> str | None:
    if name not in space:
        if not hasattr(builtins, name):
            return f"`{name}` is not defined"
        return BUILTINS[name].format(name) if name in BUILTINS else None
    value = space[name]
    origin = inspect.getmodule(getattr(value, "__self__", value))
    if origin and origin.__name__ in ("random", "time", "secrets", "numpy.random"):
        return CHANCE
    if isinstance(value, np.ndarray):
        return f"`{name}` is an array of over 1 MB" if value.nbytes > MAX_ARRAY_BYTES else None
    if isinstance(value, str | bytes):
        return TEXT
    if isinstance(value, list | dict | set | frozenset):
        return f"`{name}` is a {type(value).__name__}; make it a tuple of numbers, or a NumPy array"
    if value is np:
        return "it makes an array; use a tuple, a `Builder`, or `cells(n)` in a State"
    if isinstance(value, type) and not issubclass(value, BaseException | tuple):
        return f"it uses the class `{name}`; name a State as a parameter, and use tuples for values"
    plain = (int, float, tuple, type, np.generic, ModuleType, type(None))
    if isinstance(value, plain) or (inspect.isroutine(value) and not hasattr(value, "cache_info")):
        return None
    return f"`{name}` is a {type(value).__name__}; use numbers, tuples and plain functions"
