"""Writes a program as a Python function, by putting each instruction's recipe in its place."""

import ast
import builtins
import inspect
from collections.abc import Mapping, Sequence
from functools import lru_cache
from types import FunctionType, ModuleType
from typing import Any
from weakref import WeakKeyDictionary

from oops_search.errors import InputError
from oops_search.export.recipes import Recipe, recipe_of_helper, recipes_of
from oops_search.export.tidy import is_leaf, number, tidy
from oops_search.machine.closures import Recursion
from oops_search.machine.dictionary import Dictionary
from oops_search.machine.instruction import Block, Instruction
from oops_search.machine.rules import Kinds
from oops_search.machine.terms import Call, Function, Term, Var, to_function
from oops_search.machine.values import BOOL, INT
from oops_search.machine.words import Definition

Scope = Mapping[Var, ast.expr]
Statements = list[ast.stmt]

_KIN = ("ijklm", "abcdeuvw", "xyztuvw", "ghpq")
"""When a name is taken, the next of its kin stands in."""
_UNCERTAIN = (ast.IfExp, ast.BoolOp, ast.Lambda, ast.ListComp, ast.GeneratorExp, ast.SetComp)
"""What lies inside these may run any number of times."""
_BINDERS = {ast.FunctionDef: "name", ast.arg: "arg"}
"""The nodes that bind a name other than by a `Name`, and the field that has it."""
_solutions = WeakKeyDictionary[Dictionary, dict[str, tuple[set[str], list[str]]]]()
"""Those that have been written, as many programs call the same ones."""
_SELF = Var()
"""In a scope, the function that stands for the nearest recursive block."""


def to_python(dictionary: Dictionary, function: Function, parameters: Sequence[str]) -> str:
    """Self-contained source that defines `f`. No name that a user has written gets into it."""
    imports, functions = _write(dictionary, "f", function, parameters)
    return "\n\n\n".join(filter(None, ["\n".join(sorted(imports)), *functions])) + "\n"


def _write(
    dictionary: Dictionary, name: str, function: Function, parameters: Sequence[str]
) -> tuple[set[str], list[str]]:
    """The imports and the functions that one function needs. It comes last."""
    module = _Module(dictionary, {"f", *parameters})
    body: Statements = []
    scope = {var: ast.Name(name) for var, name in zip(function.variables, parameters, strict=True)}
    body.append(ast.Return(module.write(function.body, scope, body)))
    own = map(tidy, [*module.helpers.values(), _define(name, parameters, body)])
    return module.imports, list(dict.fromkeys([*module.solutions, *own]))


def _solution(dictionary: Dictionary, called: Definition) -> tuple[set[str], list[str]]:
    """An earlier solution as a function of its own. One of numbers remembers its values."""
    if not called.name.isidentifier():  # It comes from a file, and goes into source.
        raise InputError(f"the experience is damaged: {called.name!r} is no name of a solution")
    function = to_function(dictionary.write_out(dictionary.tree(called)), len(called.takes))
    imports, functions = _write(dictionary, called.name, function, parameters_for(called.takes))
    if any(kind.compound for kind in called.takes + called.gives):
        return imports, functions
    return imports | {"import functools"}, [*functions[:-1], f"@functools.cache\n{functions[-1]}"]


def parameters_for(kinds: Kinds) -> list[str]:
    names = {INT: ["n"] if kinds.count(INT) == 1 else list("abcd"), BOOL: list("pqrs")}
    lists, others = ["xs", "ys", "zs", "ws"], list("xyzw")
    return [names.get(kind, lists if kind.compound else others).pop(0) for kind in kinds]


def _define(name: str, parameters: Sequence[str], body: Statements) -> ast.FunctionDef:
    (definition,) = ast.parse(f"def {name}({', '.join(parameters)}): pass").body
    assert isinstance(definition, ast.FunctionDef)
    definition.body = body
    return definition


class _NeedsStatements(Exception):
    """A block has a loop, and the recipe calls it from inside an expression."""


class _Module:
    def __init__(self, dictionary: Dictionary, taken: set[str]) -> None:
        self.dictionary = dictionary
        self.taken = taken
        self.imports: set[str] = set()
        self.helpers: dict[Recipe, ast.FunctionDef] = {}
        self.solutions: list[str] = []

    def write(self, term: Term, scope: Scope, before: Statements) -> ast.expr:
        """The term as an expression, with any statements that it needs added to `before`."""
        if not isinstance(term, Call):
            return scope[term] if isinstance(term, Var) else number(term)
        instruction = self.dictionary.lookup(term.name)
        values = [self.write(argument, scope, before) for argument in term.arguments]
        if isinstance(instruction, Definition):
            written = _solutions.setdefault(self.dictionary, {})
            if term.name not in written:
                written[term.name] = _solution(self.dictionary, instruction)
            imports, functions = written[term.name]
            self.imports |= imports
            self.solutions += functions
            return ast.Call(ast.Name(instruction.name), values, [])
        assert isinstance(instruction, Instruction)
        if Recursion in instruction.parts:
            return ast.Call(self.recursive(term, scope, before), values, [])
        *neat, plain = recipes_of(instruction)
        if not (term.blocks or plain.is_expression):
            return ast.Call(self.helper(instruction.function.__name__, plain), values, [])
        parameters = instruction.parameters.items()
        blocks = dict(
            zip((n for n, p in parameters if isinstance(p, Block)), term.blocks, strict=True)
        )
        given = dict(zip((n for n in plain.parameters if n not in blocks), values, strict=True))
        for recipe in neat:
            taken, own = set(self.taken), Statements()
            try:
                result = _Inliner(self, recipe, scope, blocks, strict=True).inline(given, own)
            except _NeedsStatements:
                self.taken = taken
            else:
                before += own
                return result
        return _Inliner(self, plain, scope, blocks, strict=False).inline(given, before)

    def recursive(self, term: Call, scope: Scope, before: Statements) -> ast.expr:
        """The function that a term calls: one for its block, or without a block the nearest."""
        for block in term.blocks:
            name, parameter, own = self.fresh("g"), self.fresh("k"), Statements()
            scope = {**scope, _SELF: ast.Name(name), block.variables[0]: ast.Name(parameter)}
            own.append(ast.Return(self.write(block.body, scope, own)))
            before.append(_define(name, [parameter], own))
        if _SELF not in scope:
            raise InputError(f"{term.name!r} is outside any block that it could run")
        return scope[_SELF]

    def fresh(self, name: str) -> str:
        kin = next(
            (letters[letters.index(name) :] for letters in _KIN if name in list(letters)), [name]
        )
        options = (*kin, *(f"{name}{n}" for n in range(2, len(self.taken) + 3)))
        chosen = next(o for o in options if o not in self.taken and not hasattr(builtins, o))
        self.taken.add(chosen)
        return chosen

    def helper(self, name: str, recipe: Recipe) -> ast.expr:
        if recipe not in self.helpers:
            definition = self.helpers[recipe] = _define(
                self.fresh(name.rstrip("_")), recipe.parameters, []
            )
            inliner = _Inliner(self, recipe, {}, {}, strict=False)
            definition.body = inliner.statements(recipe.body)
        return ast.Name(self.helpers[recipe].name)

    def refer(self, name: str, value: Any) -> ast.expr:
        """An expression for one of a recipe's global names."""
        if isinstance(value, FunctionType):
            return self.helper(name, recipe_of_helper(value))
        if isinstance(value, ModuleType):
            self.imports.add(f"import {value.__name__}")
            return ast.Name(value.__name__)
        if inspect.isbuiltin(value):
            return ast.Attribute(self.refer("", ModuleType(value.__module__)), value.__name__)
        return ast.parse(repr(value), mode="eval").body


class _Inliner:
    """Copies one recipe, with arguments for its parameters and new names for its variables."""

    def __init__(
        self,
        module: _Module,
        recipe: Recipe,
        scope: Scope,
        blocks: Mapping[str, Function],
        strict: bool,
    ) -> None:
        self.module = module
        self.recipe = recipe
        self.scope = scope
        self.blocks = blocks
        self.strict = strict
        self.names: dict[str, ast.expr] = {}

    def inline(self, given: Mapping[str, ast.expr], before: Statements) -> ast.expr:
        recipe = self.recipe
        for name, value in given.items():
            if name in recipe.assigned or not (_is_simple(value) or _runs_once(name, recipe)):
                value = self.bind(name, value, before)
            self.names[name] = value
        local = {name: self.module.fresh(name) for name in sorted(recipe.assigned - {*given, "_"})}
        self.names |= {name: ast.Name(new) for name, new in local.items()}
        *body, last = self.statements(recipe.body)
        if recipe.is_expression and not body:
            self.module.taken -= {*local.values()}
        if isinstance(last, ast.Return) and last.value and not any(map(_returns, body)):
            before += body
            return last.value
        before.append(_define(name := self.module.fresh("g"), [], [*body, last]))
        return ast.Call(ast.Name(name), [], [])

    def bind(self, name: str, value: ast.expr, before: Statements) -> ast.expr:
        variable = ast.Name(self.module.fresh(name))
        before.append(ast.Assign([variable], value))
        return variable

    def statements(self, body: Statements) -> Statements:
        copies: Statements = []
        for statement in body:
            copies.append(
                self.copy(statement, copies, certain=not isinstance(statement, ast.While))
            )
        return copies

    def copy(self, node: Any, before: Statements, certain: bool) -> Any:
        """`certain` says that the node runs just once after `before`, which may then grow."""
        if type(node) is ast.Name:
            if node.id in self.recipe.globals:
                return self.module.refer(node.id, self.recipe.globals[node.id])
            return self.names.get(node.id, node)
        if type(node) is list:
            if node and isinstance(node[0], ast.stmt):
                return self.statements(node)
            return [self.copy(item, before, certain) for item in node]
        if is_leaf(node):
            return node
        if type(node) is ast.Call and (block := self.blocks.get(getattr(node.func, "id", ""))):
            return self.block(block, self.copy(node.args, before, certain), before, certain)
        certain = certain and not isinstance(node, _UNCERTAIN)
        parts = {name: self.copy(getattr(node, name), before, certain) for name in node._fields}
        if key := _BINDERS.get(type(node)):
            parts[key] = getattr(self.names.get(parts[key]), "id", parts[key])
        return type(node)(**parts)

    def block(
        self, block: Function, values: list[ast.expr], before: Statements, certain: bool
    ) -> ast.expr:
        own: Statements = []
        taken = set(self.module.taken)
        result = self.module.write(block.body, self.within(block, values), own)
        if certain or not own:
            before += own
            return result
        if self.strict:
            raise _NeedsStatements
        self.module.taken, own = taken | {h.name for h in self.module.helpers.values()}, []
        name, parameters = self.module.fresh("g"), [self.module.fresh("x") for _ in values]
        inner = self.within(block, [ast.Name(parameter) for parameter in parameters])
        own.append(ast.Return(self.module.write(block.body, inner, own)))
        before.append(_define(name, parameters, own))
        return ast.Call(ast.Name(name), values, [])

    def within(self, block: Function, values: Sequence[ast.expr]) -> Scope:
        return {**self.scope, **dict(zip(block.variables, values, strict=True))}


def _is_simple(value: ast.expr) -> bool:
    """Whether an expression is as clear, and as quick, to repeat as a name would be."""
    if isinstance(value, ast.BinOp) and isinstance(value.op, ast.Add | ast.Sub):
        return isinstance(value.left, ast.Name) and isinstance(value.right, ast.Constant)
    return isinstance(getattr(value, "operand", value), ast.Name | ast.Constant)


@lru_cache(maxsize=4096)
def _runs_once(name: str, recipe: Recipe) -> bool:
    """Whether the statements have just one use of a name, outside any loop or function."""

    def uses(node: ast.AST) -> int:
        """A use that may be repeated counts as two."""
        if isinstance(node, ast.Name):
            return int(node.id == name)
        total = sum(map(uses, ast.iter_child_nodes(node)))
        loop = getattr(node, "generators", [node])[0]
        if isinstance(loop, ast.For) or loop is not node:
            return 2 * total - uses(loop.iter)
        return 2 * total if isinstance(node, ast.While | ast.FunctionDef | ast.Lambda) else total

    return sum(map(uses, recipe.body)) <= 1


def _returns(node: ast.AST) -> bool:
    inner = () if isinstance(node, ast.FunctionDef | ast.expr) else ast.iter_child_nodes(node)
    return isinstance(node, ast.Return) or any(map(_returns, inner))
