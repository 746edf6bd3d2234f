"""Levin search, the Optimal Ordered Problem Solver and training sequences.

Every public name is here. Each is imported when first used, so that `oops --help` is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from oops_search.api import *  # noqa: F403


def __getattr__(name: str) -> Any:
    if name.startswith("_") and name != "__all__":
        raise AttributeError(name)
    return getattr(import_module("oops_search.api"), name)


def __dir__() -> list[str]:
    return list(__getattr__("__all__"))
