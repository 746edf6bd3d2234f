"""Small rewrites that a reviewer would ask for. None changes what a function returns."""

import ast
from collections.abc import Callable
from typing import Any

_OPPOSITES = {ast.Eq: ast.NotEq, ast.Lt: ast.GtE, ast.Gt: ast.LtE, ast.In: ast.NotIn}
_OPPOSITES |= {opposite: original for original, opposite in _OPPOSITES.items()}
_MIRRORS = {ast.Eq: ast.Eq, ast.Lt: ast.Gt}
_CONSUMERS = ("sum", "min", "max", "sorted", "enumerate", "zip", "math.prod", "dict.fromkeys")
"""Functions that take any iterable."""
_BRANCHES = {
    kind
    for kind in vars(ast).values()
    if isinstance(kind, type) and issubclass(kind, ast.AST) and kind._fields
}
_BRANCHES -= {ast.Name, ast.Constant}


def number(n: int) -> ast.expr:
    """As the parser would have it: a negative constant would be printed without its brackets."""
    return ast.UnaryOp(ast.USub(), ast.Constant(-n)) if n < 0 else ast.Constant(n)


def tidy(function: ast.FunctionDef) -> str:
    return ast.unparse(_rewritten(_rewritten(function, _tidied), _unbracketed))


def _rewritten(node: ast.AST, rule: Callable[[Any], ast.AST]) -> ast.AST:
    """Apply a rule from the bottom up. Unlike the slower `ast` visitors, it skips leaves."""
    parts = vars(node)
    for name, part in parts.items():
        if type(part) is list:
            parts[name] = [item if is_leaf(item) else _rewritten(item, rule) for item in part]
        elif not is_leaf(part):
            parts[name] = _rewritten(part, rule)
    return rule(node)


def is_leaf(node: object) -> bool:
    return type(node) not in _BRANCHES


def _mentions(name: str, *nodes: ast.AST) -> bool:
    return any(getattr(inner, "id", None) == name for node in nodes for inner in ast.walk(node))


def _is_consumer(callee: ast.expr) -> bool:
    return (callee.id if isinstance(callee, ast.Name) else ast.unparse(callee)) in _CONSUMERS


def _lazily(node: ast.expr) -> ast.expr:
    match node:
        case ast.Call(ast.Name("list"), [inner]):
            return inner
    return node


def _addend(node: ast.expr) -> tuple[ast.expr, int] | None:
    match node:
        case ast.BinOp(left, ast.Add() | ast.Sub() as sign, ast.Constant(int(n))):
            return left, n if isinstance(sign, ast.Add) else -n
    return None


def _tidied(node: ast.AST) -> ast.AST:
    if isinstance(node, ast.expr):
        return _expression(node)
    if isinstance(node, ast.For | ast.comprehension):
        node.iter = _lazily(node.iter)
    return _statement(node)


def _expression(node: ast.expr) -> ast.expr:
    if (outer := _addend(node)) and (inner := _addend(outer[0])):
        n = outer[1] + inner[1]
        sign = ast.Add() if n > 0 else ast.Sub()
        return ast.BinOp(inner[0], sign, ast.Constant(abs(n))) if n else inner[0]
    match node:
        case ast.BinOp(left, ast.Add(), ast.UnaryOp(ast.USub(), right)):
            return _expression(ast.BinOp(left, ast.Sub(), right))
        case ast.BinOp(ast.Constant() as constant, ast.Add(), right) if not _is_number(right):
            return _expression(ast.BinOp(right, ast.Add(), constant))
        case ast.BinOp(ast.Name() as left, ast.Mult(), ast.Constant() as constant):
            return ast.BinOp(constant, ast.Mult(), left)
        case ast.UnaryOp(ast.Not(), ast.Compare(left, [test], right)) if type(test) in _OPPOSITES:
            return ast.Compare(left, [_OPPOSITES[type(test)]()], right)
        case ast.Compare(left, [test], [right]) if _is_number(left) and type(test) in _MIRRORS:
            return ast.Compare(right, [_MIRRORS[type(test)]()], [left])
        case ast.Call(ast.Name("range"), [ast.Constant(0), stop]):
            return ast.Call(ast.Name("range"), [stop], [])
        case ast.Call(callee, [ast.ListComp(item, loops)]) if _is_consumer(callee):
            return ast.Call(callee, [ast.GeneratorExp(item, loops)], [])
        case ast.Call(callee, arguments) if _is_consumer(callee):
            return ast.Call(callee, list(map(_lazily, arguments)), [])
        case ast.ListComp(item, [ast.comprehension(ast.Name(name), source, [])]) if not _mentions(
            name, item
        ):
            return ast.ListComp(item, [ast.comprehension(ast.Name("_"), source, [], 0)])
    return node


def _statement(node: ast.AST) -> ast.AST:
    match node:
        case ast.Assign([ast.Name(name) as target], ast.BinOp(left, sign, right)):
            if isinstance(sign, ast.Mult) and getattr(right, "id", None) == name:
                left, right = right, left
            if getattr(left, "id", None) == name:
                return ast.AugAssign(target, sign, right)
        case ast.For(ast.Name(name), source, body) if not _mentions(name, *body):
            match source:
                case ast.Call(ast.Name("range") as callee, [ast.Constant(int(start)), stop]):
                    length = _expression(ast.BinOp(stop, ast.Sub(), ast.Constant(start)))
                    source = ast.Call(callee, [length], [])
            return ast.For(ast.Name("_"), source, body, [])
    return node


def _unbracketed(node: ast.AST) -> ast.AST:
    """Spells out the places where `ast.unparse` would add brackets that people leave out."""
    match node:
        case ast.Assign(_, ast.Tuple([_, _, *_]) as values):
            node.value = ast.Name(ast.unparse(values)[1:-1])
        case ast.Call(_, [ast.GeneratorExp() as items], []):
            node.args = [ast.Name(ast.unparse(items)[1:-1])]
    if isinstance(node, ast.stmt):
        node.lineno = 0  # `ast.unparse` asks for one.
    return node


def _is_number(node: ast.expr) -> bool:
    return isinstance(getattr(node, "operand", node), ast.Constant)
