"""Compiles one method of a machine, with all that it calls, into one object file.

Numba types and lowers each function once, into a shared module. LLVM then inlines and optimises the
whole just once, which is several times quicker than doing so at every level of calls.
"""

import inspect
import re
from collections.abc import Callable, Iterator
from types import FunctionType, ModuleType
from typing import Any

from attrs import frozen
from llvmlite import ir as llvm
from numba.core import compiler, ir, ir_utils, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.registry import cpu_target
from numba.core.untyped_passes import InlineClosureLikes

from oops_search.errors import InputError
from oops_search.kernel.access import POINTER, WORD, Access
from oops_search.kernel.arithmetic import BUILTINS, OPERATORS
from oops_search.kernel.layout import Layout
from oops_search.kernel.primitives import PRIMITIVES, fault_of, raise_fault
from oops_search.kernel.types import Emit, PartType, Routine

TRUSTED = ("oops_search.machine.", "oops_search.search.")
"""Modules whose arithmetic is on addresses and counts, and needs no overflow checks."""
RUNTIME = ("numba_", "NRT_", "Py", "_Py")
"""Symbols that exist only where Numba is imported and the GIL is held."""


def build(layout: Layout, entry: Callable[..., int], symbol: str) -> bytes:
    """Object code for `int64 symbol(int64 memory)`, which returns -1 if `entry` raises."""
    with global_compiler_lock:
        return Compiler(layout).build(entry, symbol)


class Compiler:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.typing = cpu_target.typing_context
        self.target = cpu_target.target_context
        self.library = self.target.codegen().create_library("kernel")
        self.library.enable_object_caching()
        self.compiled: dict[tuple[Any, ...], Any] = {}
        self.outlined: list[tuple[Callable[..., Any], tuple[Any, ...]]] = []
        self.failure: InputError | None = None

    def build(self, entry: Callable[..., int], symbol: str) -> bytes:
        module = self.target.create_module("entries")
        self._define_entry(module, entry, symbol)
        for key in self.outlined:
            self._define_outlined(module, key)
        self.library.add_ir_module(module)
        for function in self.library.get_defined_functions():
            if function.name != symbol:
                function.linkage = "internal"
        self.library.finalize()
        if self.library.has_dynamic_globals:
            raise InputError("an instruction reads a global array of over 1 MB, or a C function")
        for name in re.findall(r"^declare .*?@(\w+)\(", self.library.get_llvm_str(), re.MULTILINE):
            if name.startswith(RUNTIME):
                raise InputError(
                    f"an instruction needs the Python runtime ({name}), which the kernel lacks; "
                    "look for a `print` or a string"
                )
        code: bytes = self.library.serialize_using_object_code()[2][0]
        return code

    def resolve(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[Any, Emit]:
        if function in PRIMITIVES:
            return PRIMITIVES[function](self, *arguments)
        if getattr(function, "outlined", False):
            return types.int64, self._call_outlined((function, arguments))
        result = self.compile(function, arguments)
        return result.signature.return_type, lambda context, builder, values: context.call_internal(
            builder, result.fndesc, result.signature, values
        )

    def compile(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        if (function, arguments) not in self.compiled:
            checked = not function.__module__.startswith(TRUSTED)
            flags = compiler.Flags()
            flags.nrt, flags.forceinline, flags.boundscheck = False, True, True
            flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
            flags.error_model = "python" if checked else "numpy"
            pipeline = _Pipeline(self.typing, self.target, self.library, arguments, None, flags, {})
            pipeline.state.metadata["link"] = _Linker(self, checked)
            try:
                self.compiled[function, arguments] = pipeline.compile_extra(function)
            except Exception as error:
                # Numba wraps an error again at each caller. The innermost one is the cause.
                self.failure = self.failure or _explain(function, error)
                raise self.failure from error
        return self.compiled[function, arguments]

    def _define_entry(self, module: Any, entry: Callable[..., int], symbol: str) -> None:
        result = self.compile(entry, (PartType(self, self.layout.root),))
        function = llvm.Function(module, llvm.FunctionType(WORD, [WORD]), symbol)
        builder = llvm.IRBuilder(function.append_basic_block())
        record = builder.bitcast(
            builder.alloca(llvm.ArrayType(WORD, self.layout.record_size)), POINTER
        )
        access = Access(self.layout, self.target, builder, record)
        access.open(function.args[0])
        status, value = self.target.call_internal_no_propagate(
            builder, result.fndesc, result.signature, [record]
        )
        access.close()
        builder.ret(builder.select(status.is_ok, value, WORD(-1)))

    def _declare_outlined(self, module: Any, key: Any) -> Any:
        """It returns an outcome, or minus a fault. Numba's own convention is slower to call."""
        name = f"outlined_{self.outlined.index(key)}"
        return module.globals.get(name) or llvm.Function(
            module, llvm.FunctionType(WORD, [POINTER]), name
        )

    def _call_outlined(self, key: Any) -> Emit:
        if key not in self.outlined:
            self.outlined.append(key)

        def emit(context: Any, builder: Any, values: list[Any]) -> Any:
            outcome = builder.call(self._declare_outlined(builder.module, key), values)
            with builder.if_then(builder.icmp_signed("<", outcome, WORD(0)), likely=False):
                raise_fault(context, builder, builder.neg(outcome))
            return outcome

        return emit

    def _define_outlined(self, module: Any, key: Any) -> None:
        result, function = self.compile(*key), self._declare_outlined(module, key)
        function.attributes.add("noinline")
        builder = llvm.IRBuilder(function.append_basic_block())
        status, outcome = self.target.call_internal_no_propagate(
            builder, result.fndesc, result.signature, function.args
        )
        builder.ret(builder.select(status.is_ok, outcome, builder.neg(fault_of(builder, status))))


def _explain(function: Callable[..., Any], error: Exception) -> InputError:
    line = getattr(getattr(error, "loc", None), "line", None) or function.__code__.co_firstlineno
    lines = re.sub(r"\x1b\[\d+m", "", str(error)).splitlines()
    reasons = [text.strip() for text in lines if text.strip() and "Failed in" not in text]
    reason = " ".join(reasons[:2] if reasons and reasons[0].endswith(":") else reasons[:1])
    return InputError(
        f"{function.__code__.co_filename}:{line}: {function.__name__} cannot be compiled: {reason}"
    )


@frozen
class _Function:
    """A constant that Numba types as a `Routine`."""

    _numba_type_: Routine


@frozen
class _Linker:
    """Rewrites Numba's IR so that helpers need no decorator and integers never wrap."""

    compiler: Compiler
    checked: bool

    def link(self, function: Any) -> None:
        for block in function.blocks.values():
            block.body = [new for old in block.body for new in self._rewrite(function, old)]
        function._definitions = ir_utils.build_definitions(function.blocks)

    def _rewrite(self, function: Any, statement: Any) -> Iterator[Any]:
        if isinstance(statement, ir.Assign):
            value, loc = statement.value, statement.loc
            if operation := self._operation(value):
                callee = statement.target.scope.redefine("$checked", loc)
                yield ir.Assign(self._constant(operation, loc), callee, loc)
                statement.value = ir.Expr.call(callee, self._operands(value), (), loc)
            elif helper := self._helper(_named(function, value)):
                statement.value = self._constant(helper, loc)
        yield statement

    def _operation(self, value: Any) -> Any:
        if self.checked and getattr(value, "op", None) in ("binop", "inplace_binop", "unary"):
            return OPERATORS.get(value.immutable_fn if value.op == "inplace_binop" else value.fn)
        return None

    def _operands(self, expression: Any) -> list[Any]:
        return [expression.value] if expression.op == "unary" else [expression.lhs, expression.rhs]

    def _helper(self, value: Any) -> Any:
        if inspect.isbuiltin(value):
            return BUILTINS.get(value) if self.checked else None
        value = getattr(value, "py_func", value)
        own = isinstance(value, FunctionType) and not value.__module__.startswith("numpy")
        return value if own else None

    def _constant(self, function: Callable[..., Any], loc: Any) -> Any:
        return ir.Global(function.__name__, _Function(Routine(self.compiler, function)), loc)


def _named(function: Any, value: Any) -> Any:
    """The object that a global name, or an attribute of a module, refers to."""
    if isinstance(value, ir.Global | ir.FreeVar):
        return value.value
    if getattr(value, "op", None) == "getattr":
        owner = _named(function, ir_utils.guard(ir_utils.get_definition, function, value.value))
        if isinstance(owner, ModuleType):
            return getattr(owner, value.attr, None)
    return None


@register_pass(mutates_CFG=False, analysis_only=False)
class _Link(FunctionPass):
    _name = "oops_search_link"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        state.metadata["link"].link(state.func_ir)
        return True


class _Pipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_Link, InlineClosureLikes)
        passes.finalize()
        return [passes]
