"""Runs exported source with exact integers and a budget, so that no program can hang the check."""

import ast
import builtins
import math
import re
from collections.abc import Callable, Iterable, Sized
from functools import lru_cache, partial
from types import CodeType, SimpleNamespace
from typing import Any

from oops_search.examples.model import Example, Value, has_flags
from oops_search.machine.interpreter import FAULTS
from oops_search.machine.parts import OutOfTime
from oops_search.machine.state import require
from oops_search.machine.values import EXACT_BITS, bounded, expect_power

STEPS = 2_000_000
"""The default budget of one call, in turns of loops: a fraction of a second."""
STRETCH = 20_000
"""Steps between polls."""
MAX_MEMO = 1 << 19
Memo = dict[object, Any]
_GROWTH = {ast.Mult: "times", ast.Pow: "power", ast.LShift: "shift"}


class Sandbox:
    """The function `f` of some source. A call gives None if it fails or runs out of steps.

    `poll` is called often, and may raise an exception to stop a call. Sandboxes that share a
    `memo` work out each value of an earlier solution only once between them.
    """

    def __init__(
        self, source: str, poll: Callable[[], None] = lambda: None, memo: Memo | None = None
    ) -> None:
        self.source = source
        self.poll = poll
        self.steps = self.left = 0
        space: dict[str, Any] = {"_meter": self, "range": self.range}
        for definition in re.split(r"\n\n\n(?=def |@)", source):
            exec(_compiled(definition), space)
            if memo is not None:
                space["functools"] = SimpleNamespace(cache=partial(_remembered, memo))
        space["math"] = SimpleNamespace(
            **vars(math) | {"comb": self.comb, "prod": self.prod, "lcm": self.lcm}
        )
        self.function: Callable[..., Any] = space["f"]

    def __call__(self, inputs: Iterable[Value], steps: int = STEPS) -> Value | None:
        self.steps = self.left = steps
        self.poll()
        try:
            result = self.function(*(list(v) if isinstance(v, tuple) else v for v in inputs))
            return tuple(result) if isinstance(result, list) else bounded(result)
        except (OutOfTime, RecursionError, *FAULTS):
            return None

    @property
    def spent(self) -> int:
        """By the latest call."""
        return self.steps - self.left

    def gives(self, example: Example) -> bool:
        """Whether the function is right on an example. 1 does not pass for True."""
        output, wanted = self(example.inputs), example.output
        return output == wanted and (not has_flags(wanted) or repr(output) == repr(wanted))

    def spend(self, steps: int = 1) -> bool:
        self.left -= steps
        if self.left % STRETCH < steps:
            self.poll()
        if self.left < 0:
            raise OutOfTime
        return True

    def each(self, items: Iterable[Any]) -> Iterable[Any]:
        if isinstance(items, Sized) and len(items) < STRETCH:
            self.spend(1 + len(items))
            return items
        return (item for item in items if self.spend())

    def range(self, *bounds: int) -> builtins.range:
        numbers = range(*bounds)
        self.spend(len(numbers))
        return numbers

    def times(self, x: Any, y: Any) -> Any:
        if type(x) is list or type(y) is list:
            self.spend(max(0, len(x) * y if type(x) is list else x * len(y)))
            return x * y
        z = x * y
        return z if z.bit_length() <= EXACT_BITS else bounded(z)

    def power(self, x: int, y: int) -> int:
        require(y >= 0)
        expect_power(x, y)
        return bounded(x**y)

    def shift(self, x: int, y: int) -> int:
        return bounded(x * self.power(2, y))

    def lcm(self, *numbers: int) -> int:
        return bounded(math.lcm(*numbers))

    def comb(self, n: int, k: int) -> int:
        expect_power(n, min(k, n - k))
        self.spend(max(0, min(k, n - k)))
        return bounded(math.comb(n, k))

    def prod(self, factors: Iterable[int]) -> int:
        result = 1
        for factor in factors:
            result = bounded(result * factor)
        return result


def _remembered(memo: Memo, function: Callable[..., Any]) -> Callable[..., Any]:
    """A solution's name is a hash of its program."""

    def call(*arguments: object) -> Any:
        if (value := memo.get(key := (name, arguments))) is None:
            if len(memo) >= MAX_MEMO:
                memo.clear()
            value = memo[key] = function(*arguments)
        return value

    name = function.__name__
    return call


@lru_cache(maxsize=1 << 13)
def _compiled(source: str) -> CodeType:
    """Many programs have the same helpers."""
    return compile(ast.fix_missing_locations(_Meter().visit(ast.parse(source))), "<export>", "exec")


def _metered(method: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(
        ast.Attribute(ast.Name("_meter", ast.Load()), method, ast.Load()), [*arguments], []
    )


class _Meter(ast.NodeTransformer):
    """Sends through the sandbox whatever can repeat, or make a value grow quickly."""

    def visit(self, node: ast.AST) -> Any:
        self.generic_visit(node)
        match node:
            case ast.For() | ast.comprehension():
                node.iter = _metered("each", node.iter)
            case ast.While():
                node.test = ast.BoolOp(ast.And(), [_metered("spend"), node.test])
            case ast.BinOp(left, sign, right) if type(sign) in _GROWTH:
                return _metered(_GROWTH[type(sign)], left, right)
            case ast.AugAssign(ast.Name(name) as target, sign, value) if type(sign) in _GROWTH:
                old = ast.Name(name, ast.Load())
                return ast.Assign([target], _metered(_GROWTH[type(sign)], old, value))
        return node
