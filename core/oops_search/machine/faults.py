"""Why a plain program halted. The machine itself keeps only the fact that it did."""

import traceback
from collections.abc import Callable
from typing import Any

from oops_search.debugging import ENGINE, place_of, spell_error
from oops_search.machine.interpreter import FAULTS, Interpreter
from oops_search.machine.state import Illegal, require


def fault_in(error: BaseException) -> str | None:
    """The line of an instruction or a verifier that an exception came from, and what it was."""
    place = place_of(error, lambda module: not module.startswith(ENGINE))
    if place is None:
        return None
    if not isinstance(error, Illegal):
        return f"{place}: {spell_error(error)}"
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    required = frame.f_code is require.__code__
    return f"{place}: {'a requirement is not met' if required else 'an index is out of range'}"


def _handled(error: BaseException) -> Any:
    """The instruction whose handler has itself raised an exception, if any."""
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    name = frame.f_code.co_name
    return name.startswith("perform_") and frame.f_globals.get(
        name.replace("perform", "instruction")
    )


def watch(interpreter: Interpreter, on_fault: Callable[[str], None]) -> None:
    """Report each exception with which an instruction or a verifier stops a program."""
    tick = interpreter.tick

    def watched() -> int:
        try:
            return tick()
        except Exception as error:
            if isinstance(error, TypeError | ValueError) and (function := _handled(error)):
                place = f"{function.__code__.co_filename}:{function.__code__.co_firstlineno}"
                on_fault(f"{place}: in {function.__name__}: the result does not fit its annotation")
                raise Illegal from error
            if isinstance(error, FAULTS) and (fault := fault_in(error)):
                on_fault(fault)
            raise

    vars(interpreter)["tick"] = watched
