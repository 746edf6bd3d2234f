"""An instruction as Python statements: its template, or its own body less the machine's parts."""

import ast
import inspect
import sys
from collections.abc import Callable, Mapping
from functools import lru_cache
from textwrap import dedent
from types import FunctionType, ModuleType
from typing import Any, get_type_hints

from attrs import frozen

from oops_search.errors import InputError
from oops_search.machine.instruction import Instruction
from oops_search.machine.parts import Clock
from oops_search.machine.state import overflow, require
from oops_search.machine.values import Builder, bounded, expect_power


@frozen(eq=False)
class Recipe:
    """Statements that end by returning the value, in terms of `parameters` and global names."""

    parameters: tuple[str, ...]
    body: list[ast.stmt]
    assigned: frozenset[str]
    """The names that the statements bind."""
    globals: Mapping[str, Any]
    """What the other names refer to, apart from builtins."""

    @property
    def is_expression(self) -> bool:
        return len(self.body) == 1 and isinstance(self.body[0], ast.Return)


@lru_cache(maxsize=1024)
def recipes_of(instruction: Instruction) -> list[Recipe]:
    """The ways to write an instruction, the neatest first."""
    function, parameters = instruction.function, instruction.parameters
    names = tuple(name for name, kind in parameters.items() if not isinstance(kind, type))
    recipes = []
    if instruction.python:
        *body, last = ast.parse(dedent(instruction.python)).body
        last = ast.Return(last.value) if isinstance(last, ast.Expr) else last
        recipes.append(_recipe(function, names, [*body, last]))
    if not recipes or instruction.blocks:
        builders = [name for name, kind in parameters.items() if kind is Builder]
        start = ast.parse("\n".join(f"{name} = []" for name in builders)).body
        recipes.append(_recipe(function, names, [*start, *_Unplug(function).body()]))
    return recipes


@lru_cache(maxsize=1024)
def recipe_of_helper(function: Callable[..., Any]) -> Recipe:
    unplug = _Unplug(function)
    names = tuple(
        name for name in inspect.signature(function).parameters if name not in unplug.clocks
    )
    return _recipe(function, names, unplug.body())


def _recipe(
    function: Callable[..., Any], parameters: tuple[str, ...], body: list[ast.stmt]
) -> Recipe:
    nodes = [node for statement in body for node in ast.walk(statement)]
    names = [node for node in nodes if isinstance(node, ast.Name)]
    assigned = {node.id for node in names if not isinstance(node.ctx, ast.Load)}
    assigned |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    assigned |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    space = {**function.__globals__, **inspect.getclosurevars(function).nonlocals}
    free = {}
    for name in sorted({node.id for node in names} - assigned - {*parameters}):
        # A template may use a standard module that the instruction has no need to import.
        if name in space or name in sys.stdlib_module_names:
            free[name] = space[name] if name in space else ModuleType(name)
            if not _is_exportable(free[name]):
                raise InputError(
                    f"{function.__name__} uses {name}, which is not in the standard library; "
                    "give it a `python` template"
                )
    return Recipe(parameters, body, frozenset(assigned), free)


def _is_exportable(value: object) -> bool:
    if isinstance(value, ModuleType):
        return value.__name__ in sys.stdlib_module_names
    return isinstance(value, int | float | tuple | FunctionType) or inspect.isbuiltin(value)


class _Unplug(ast.NodeTransformer):
    """Makes a builder a list, and drops the calls that only charge for time or check a value."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        hints = get_type_hints(function)
        self.builders = {name for name, hint in hints.items() if hint is Builder}
        self.clocks = {"clock"} | {name for name, hint in hints.items() if hint is Clock}

    def body(self) -> list[ast.stmt]:
        try:
            definition = ast.parse(dedent(inspect.getsource(self.function))).body[0]
        except OSError:
            raise InputError(
                f"Python has no source for {self.function.__name__}; give it a `python` template"
            ) from None
        assert isinstance(definition, ast.FunctionDef)
        definition.decorator_list = []
        self.generic_visit(definition)
        return definition.body

    def visit(self, node: ast.AST) -> Any:
        self.generic_visit(node)
        match node:
            case ast.Expr(ast.Constant()):
                return None
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(owner), method))):
                charges = owner in self.clocks or (owner in self.builders and method == "expect")
                return None if charges else node
            case ast.Expr(ast.Call(ast.Name(name))) if self._means(
                name, require, expect_power, overflow
            ):
                return None
            case ast.Call(ast.Attribute(ast.Name(name) as builder, "done" | "items")) if (
                name in self.builders
            ):
                return builder
            case ast.Call(ast.Name(name), [value]) if self._means(name, bounded):
                return value
            case ast.Call():
                node.args = [a for a in node.args if getattr(a, "id", None) not in self.clocks]
            case ast.If(_, [], []):
                return None
            case ast.If() | ast.For() | ast.While() if not node.body:
                node.body = [ast.Pass()]
        return node

    def _means(self, name: str, *functions: Callable[..., Any]) -> bool:
        return any(self.function.__globals__.get(name) is function for function in functions)
