"""The few functions whose compiled form is not their Python body."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.np.arrayobj import populate_array

from oops_search.kernel.access import WORD, Access
from oops_search.kernel.layout import Backtracker, Place, count_bits, lowest_bit
from oops_search.kernel.types import CellsType, Emit, PartType
from oops_search.machine.floats import as_float, bits_of, dot, window
from oops_search.machine.interpreter import HALTED, TIMED_OUT, UNDECIDED, Interpreter
from oops_search.machine.parts import Clock, out_of_time
from oops_search.machine.state import Illegal, Storage, overflow, rarely
from oops_search.machine.values import Builder, bounded, expect_power

Primitive = Callable[..., tuple[Any, Emit]]
"""From the compiler and the argument types to the result type and the code."""

PRIMITIVES: dict[Callable[..., Any], Primitive] = {}
LIST = types.MemoryView(types.int64, 1, "C", readonly=True)
"""Not an array: Numba lets no function return one unless it counts references."""


def primitive(function: Callable[..., Any]) -> Callable[[Primitive], Primitive]:
    return lambda form: PRIMITIVES.setdefault(function, form)


# Numba returns exceptions as status codes. Two codes that the kernel has no other use for say why a
# program has stopped, at no cost; every other code means that it has halted.
def overflow_if(context: Any, builder: Any, condition: Any) -> None:
    with cgutils.if_unlikely(builder, condition):
        context.call_conv.return_exc(builder)


def fault_of(builder: Any, status: Any) -> Any:
    fault = builder.select(status.is_python_exc, WORD(UNDECIDED), WORD(HALTED))
    return builder.select(status.is_stop_iteration, WORD(TIMED_OUT), fault)


def raise_fault(context: Any, builder: Any, fault: Any) -> None:
    overflow_if(context, builder, builder.icmp_signed("==", fault, WORD(UNDECIDED)))
    with builder.if_then(builder.icmp_signed("==", fault, WORD(TIMED_OUT))):
        context.call_conv.return_stop_iteration(builder)
    context.call_conv.return_user_exc(builder, Illegal)


@primitive(overflow)
def _overflow(compiler: Any) -> tuple[Any, Emit]:
    return types.none, lambda context, builder, _: overflow_if(context, builder, cgutils.true_bit)


@primitive(out_of_time)
def _out_of_time(compiler: Any) -> tuple[Any, Emit]:
    def emit(context: Any, builder: Any, values: list[Any]) -> None:
        with builder.if_then(cgutils.true_bit):
            context.call_conv.return_stop_iteration(builder)

    return types.none, emit


@primitive(Interpreter.attempt)
def _attempt(compiler: Any, machine: PartType) -> tuple[Any, Emit]:
    tick = compiler.compile(Interpreter.tick, (machine,))

    def emit(context: Any, builder: Any, values: list[Any]) -> Any:
        status, outcome = context.call_internal_no_propagate(
            builder, tick.fndesc, tick.signature, values
        )
        return builder.select(status.is_ok, outcome, fault_of(builder, status))

    return types.int64, emit


@primitive(Interpreter.switch)
def _switch(compiler: Any, machine: PartType, token: Any) -> tuple[Any, Emit]:
    assert issubclass(machine.concrete, Interpreter)
    handlers = {n: compiler.resolve(f, (machine,)) for n, f in machine.concrete.handlers.items()}
    otherwise = compiler.resolve(machine.concrete.otherwise, (machine, token))

    def emit(context: Any, builder: Any, values: list[Any]) -> Any:
        default, end = builder.append_basic_block(), builder.append_basic_block()
        switch = builder.switch(values[1], default)
        builder.position_at_end(end)
        outcome = builder.phi(WORD)

        def branch(block: Any, call: Emit, arguments: list[Any]) -> Any:
            with builder.goto_block(block):
                outcome.add_incoming(call(context, builder, arguments), builder.block)
                builder.branch(end)
            return block

        branch(default, otherwise[1], values)
        for number, (_, call) in handlers.items():
            switch.add_case(number, branch(builder.append_basic_block(), call, values[:1]))
        return outcome

    return types.int64, emit


@primitive(rarely)
def _rarely(compiler: Any, condition: Any) -> tuple[Any, Emit]:
    def emit(context: Any, builder: Any, values: list[Any]) -> Any:
        bit = ir.IntType(1)
        expect = builder.module.declare_intrinsic(
            "llvm.expect", [bit], ir.FunctionType(bit, [bit] * 2)
        )
        return builder.call(expect, [values[0], bit(0)])

    return types.boolean, emit


@primitive(bounded)
def _bounded(compiler: Any, value: Any) -> tuple[Any, Emit]:
    return value, lambda context, builder, values: values[0]


@primitive(expect_power)
def _expect_power(compiler: Any, x: Any, y: Any) -> tuple[Any, Emit]:
    return types.none, lambda context, builder, values: None


@primitive(lowest_bit)
def _lowest_bit(compiler: Any, word: Any) -> tuple[Any, Emit]:
    return word, lambda context, builder, values: builder.cttz(values[0], ir.IntType(1)(1))


@primitive(count_bits)
def _count_bits(compiler: Any, word: Any) -> tuple[Any, Emit]:
    return word, lambda context, builder, values: builder.ctpop(values[0])


def _by_access(method: Callable[..., Any], result: Any, action: Callable[..., Any]) -> None:
    @primitive(method)
    def form(compiler: Any, part: PartType, *arguments: Any) -> tuple[Any, Emit]:
        return result, lambda context, builder, values: action(
            part.access(context, builder, values[0]), *values[1:]
        )


def _span(access: Access, start: Any, length: Any) -> Any:
    return _view(access, access.layout.places[Builder, "cells"], LIST, start, length)


def _view(access: Access, place: Place, kind: Any, start: Any, length: Any) -> Any:
    builder, size = access.builder, access.length(place)
    access.require(builder.icmp_unsigned("<=", start, size))
    access.require(builder.icmp_unsigned("<=", length, builder.sub(size, start)))
    array = access.context.make_array(kind)(access.context, builder)
    data = builder.bitcast(builder.gep(access.start(place), [start]), array.data.type)
    populate_array(array, data, [length], [WORD(8)], WORD(8), meminfo=None)
    return array._getvalue()


_by_access(Clock.stopped, types.boolean, Access.stopped)
_by_access(Backtracker.enter, types.none, Access.enter)
_by_access(Backtracker.leave, types.none, Access.leave)
_by_access(Backtracker.save, types.none, Access.save)
_by_access(Backtracker.restore, types.none, Access.restore)
_by_access(Builder.span, LIST, _span)


@primitive(Builder.locate)
def _locate(compiler: Any, part: PartType, items: Any) -> tuple[Any, Emit]:
    def emit(context: Any, builder: Any, values: list[Any]) -> Any:
        if not (isinstance(items, types.Buffer) and items.layout == "C"):
            return WORD(-1)
        access, arena = part.access(context, builder, values[0]), part.place("cells")
        assert arena is not None
        data = context.make_array(items)(context, builder, values[1]).data
        origin = builder.ptrtoint(access.address(arena), WORD)
        start = builder.ashr(builder.sub(builder.ptrtoint(data, WORD), origin), WORD(3))
        inside = builder.icmp_unsigned("<=", start, access.length(arena))
        return builder.select(inside, start, WORD(-1))

    return types.int64, emit


@primitive(bits_of)
def _bits_of(compiler: Any, value: Any) -> tuple[Any, Emit]:
    return types.int64, lambda context, builder, values: builder.bitcast(values[0], WORD)


@primitive(as_float)
def _as_float(compiler: Any, cell: Any) -> tuple[Any, Emit]:
    return types.float64, lambda _, builder, values: builder.bitcast(values[0], ir.DoubleType())


@primitive(window)
def _window(compiler: Any, cells: CellsType, start: Any, count: Any) -> tuple[Any, Emit]:
    field = cells.subject.field
    if not (field.real and field.storage in (Storage.SHARED, Storage.TABLE)):
        raise TypeError("a window needs `Reals` that are `shared(n)` or a `table()`")
    kind = types.MemoryView(types.float64, 1, "C")
    return kind, lambda context, builder, values: _view(
        cells.access(context, builder, values[0]), cells.subject, kind, *values[1:]
    )


@primitive(dot)
def _dot(compiler: Any, *windows: Any) -> tuple[Any, Emit]:
    if any(getattr(each, "dtype", None) != types.float64 or each.layout != "C" for each in windows):
        raise TypeError("dot needs two windows")

    def emit(context: Any, builder: Any, values: list[Any]) -> Any:
        pairs = zip(windows, values, strict=True)
        xs, ys = (context.make_array(kind)(context, builder, value) for kind, value in pairs)
        with cgutils.if_unlikely(builder, builder.icmp_signed("!=", xs.nitems, ys.nitems)):
            context.call_conv.return_user_exc(builder, Illegal)
        total, loose = (
            cgutils.alloca_once_value(builder, ir.DoubleType()(0)),
            ["reassoc", "contract"],
        )
        with cgutils.for_range(builder, xs.nitems) as loop:
            x, y = (builder.load(builder.gep(each.data, [loop.index])) for each in (xs, ys))
            product = builder.fmul(x, y, flags=loose)
            builder.store(builder.fadd(builder.load(total), product, flags=loose), total)
        return builder.load(total)

    return types.float64, emit
