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
from numba.core.typed_passes import NopythonTypeInference
from numba.core.untyped_passes import InlineClosureLikes

from oops_search.errors import InputError
from oops_search.kernel import refusals
from oops_search.kernel.access import POINTER, WORD, Access
from oops_search.kernel.arithmetic import BUILTINS, CONVERSIONS, OPERATORS, about_to_convert
from oops_search.kernel.layout import Layout
from oops_search.kernel.primitives import PRIMITIVES, fault_of, raise_fault
from oops_search.kernel.refusals import module_of
from oops_search.kernel.types import Emit, PartType, Routine, check_assignment
from oops_search.machine import dispatch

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
        self.open: list[tuple[Callable[..., Any], tuple[Any, ...]]] = []
        """The functions that are being compiled, each called by the one before."""
        self.authored: list[Callable[..., Any]] = []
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
        declared = re.findall(r"^declare .*?@(\w+)\(", self.library.get_llvm_str(), re.MULTILINE)
        needed = [name for name in declared if name.startswith(RUNTIME)]
        if needed or self.library.has_dynamic_globals:
            raise refusals.needs_python(self.authored, needed)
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
        key = function, arguments
        if key not in self.compiled:
            callers = [caller for caller, _ in self.open]
            authored = refusals.is_authored(function, callers)
            self.open.append(key)
            try:
                self.compiled[key] = (self._check if authored else self._lower)(*key)
            except Exception as error:
                # Numba wraps an error again at each caller. The innermost author is the cause.
                if self.failure is None and (authored or not callers):
                    self.failure = refusals.explain(function, error)
                raise self.failure or refusals.BadCall(function, error) from error
            finally:
                self.open.pop()
        return self.compiled[key]

    def _check(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        """Lower an author's function, and refuse what Numba would get wrong or let through."""
        refusals.check_code(function, recurs=self.open.count((function, arguments)) > 1)
        result = self._lower(function, arguments)
        if any(module_of(caller) == dispatch.__name__ for caller, _ in self.open[-2:-1]):
            refusals.check_result(function, result.signature.return_type)
        self.authored.append(function)
        return result

    def _lower(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        checked = not module_of(function).startswith(TRUSTED)
        flags = compiler.Flags()
        flags.nrt, flags.forceinline, flags.boundscheck = False, True, True
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        flags.error_model = "python" if checked else "numpy"
        pipeline = _Pipeline(self.typing, self.target, self.library, arguments, None, flags, {})
        pipeline.state.metadata["link"] = _Linker(self, checked)
        return pipeline.compile_extra(function)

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
                yield (callee := self._assign(statement, self._constant(operation, loc)))
                statement.value = ir.Expr.call(callee.target, self._operands(value), (), loc)
            elif self._converts(function, value):
                yield (callee := self._assign(statement, self._constant(about_to_convert, loc)))
                yield (
                    fit := self._assign(statement, ir.Expr.call(callee.target, value.args, (), loc))
                )
                value.args = [fit.target]
            elif helper := self._helper(_named(function, value)):
                statement.value = self._constant(helper, loc)
        yield statement

    def _assign(self, before: Any, value: Any) -> Any:
        return ir.Assign(value, before.target.scope.redefine("$checked", before.loc), before.loc)

    def _converts(self, function: Any, value: Any) -> bool:
        if not (self.checked and getattr(value, "op", None) == "call" and len(value.args) == 1):
            return False
        callee = _named(function, ir_utils.guard(ir_utils.get_definition, function, value.func))
        return any(callee is each for each in CONVERSIONS)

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
        own = isinstance(value, FunctionType) and not module_of(value).startswith("numpy")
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


@register_pass(mutates_CFG=False, analysis_only=True)
class _Assignments(FunctionPass):
    """Numba asks a type about the attribute that is set, but not about the value."""

    _name = "oops_search_assignments"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            for each in block.find_insts(ir.SetAttr):
                if isinstance(part := state.typemap[each.target.name], PartType):
                    check_assignment(part, each.attr, state.typemap[each.value.name], each.loc)
        return False


class _Pipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_Link, InlineClosureLikes)
        passes.add_pass_after(_Assignments, NopythonTypeInference)
        passes.finalize()
        return [passes]
