"""The kernel of debug mode: the explorer as it stands, on the memory of the compiled one."""

import logging
import os
from pathlib import Path

import numpy as np

from oops_search.debugging import VARIABLE
from oops_search.kernel.memory import Memory
from oops_search.kernel.plain import Parts
from oops_search.machine.faults import watch
from oops_search.machine.interpreter import Interpreter
from oops_search.search.explorer import Explorer

log = logging.getLogger("oops_search")
CORE = str(Path(__file__).parents[1]) + os.sep


class PlainKernel:
    """Most programs of a search halt, so each cause in a plugin is logged only the first time."""

    def __init__(self) -> None:
        log.warning("%s is set, so the search runs in plain Python, and slowly.", VARIABLE)
        self.faults: set[str] = set()

    def __call__(self, memory: Memory) -> int:
        parts = Parts(memory)
        watch(parts[Interpreter], self.note)
        # The floats in a window are NumPy's, which would otherwise only warn.
        with np.errstate(all="ignore", divide="raise"):
            return parts[Explorer].explore()

    def note(self, fault: str) -> None:
        place = fault.partition(": in ")[0]
        if place not in self.faults and not place.startswith(CORE):
            self.faults.add(place)
            log.warning("A program halted at %s", fault)
