"""Debug mode, and finding a plugin's own line in an exception."""

import os
import traceback
from collections.abc import Callable

VARIABLE = "OOPS_DEBUG"
ADVICE = f"set {VARIABLE}=1 to run it as ordinary Python"
ENGINE = ("oops_search.machine.", "oops_search.search.", "oops_search.kernel.")


def debugging() -> bool:
    """Whether nothing is to be compiled, so that `print` and `pdb` work in instructions."""
    return os.environ.get(VARIABLE, "") not in ("", "0")


def place_of(error: BaseException, wanted: Callable[[str], bool]) -> str | None:
    """`file:line: in function`, for the innermost frame whose module's name is wanted."""
    places = [
        f"{frame.f_code.co_filename}:{line}: in {frame.f_code.co_name}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if wanted(frame.f_globals.get("__name__", ""))
    ]
    return places[-1] if places else None


def spell_error(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")
