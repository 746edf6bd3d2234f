"""Loads a kernel. A cached one needs LLVM's loader but not Numba, which is slow to import."""

import ctypes
import logging
from collections.abc import Callable
from concurrent.futures import Future
from threading import Lock, Thread
from time import perf_counter

from llvmlite import binding

from oops_search.kernel import cache
from oops_search.kernel.layout import Layout

log = logging.getLogger("oops_search")
_loaded: dict[str, tuple[object, Callable[[int], int]]] = {}
_loading = Lock()
"""The threads of a Dask worker all ask at once, and one compile is to serve them."""


def load(layout: Layout, name: str, entry: Callable[..., int], title: str) -> Callable[[int], int]:
    """`entry` as a native function of a memory's address. It releases the GIL."""
    with _loading:
        if name not in _loaded:
            symbol = f"oops_{name}"
            code = cache.KERNELS.read(name) or _compile(layout, entry, title, name, symbol)
            _loaded[name] = _link(code, symbol)
    return _loaded[name][1]


def _link(code: bytes, symbol: str) -> tuple[object, Callable[[int], int]]:
    """The function, and what must be kept for it to stay in memory."""
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    machine = binding.Target.from_default_triple().create_target_machine(jit=True)
    engine = binding.create_mcjit_compiler(binding.parse_assembly(""), machine)
    engine.add_object_file(binding.ObjectFileRef.from_data(code))
    engine.finalize_object()
    prototype = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)
    return engine, prototype(engine.get_function_address(symbol))


def _compile(
    layout: Layout, entry: Callable[..., int], title: str, name: str, symbol: str
) -> bytes:
    log.info("Compiling the kernel for %s. This happens once.", title)
    started = perf_counter()
    result: Future[bytes] = Future()

    def work() -> None:
        try:
            from oops_search.kernel.compiler import build

            result.set_result(build(layout, entry, symbol))
        except BaseException as error:
            result.set_exception(error)

    # LLVM does not return for seconds at a time. The main thread stays free to hear Ctrl-C.
    Thread(target=work, daemon=True).start()
    code = result.result()
    log.info("Compiled in %.1f s.", perf_counter() - started)
    try:
        cache.KERNELS.write(name, code)
    except OSError as error:
        log.warning("The kernel could not be cached, so the next run compiles again: %s", error)
    return code
