"""An engine: one language and its verifiers, as a plain machine and as a kernel."""

from collections.abc import Callable, Sequence
from functools import cached_property

from oops_search.debugging import debugging
from oops_search.kernel import native
from oops_search.kernel.fingerprint import essence_of, fingerprint
from oops_search.kernel.layout import SNAPSHOTS, Layout
from oops_search.kernel.memory import Memory
from oops_search.machine.bias import Bias
from oops_search.machine.language import Language
from oops_search.machine.machine import Blueprint, Machine
from oops_search.machine.verifier import Verifier
from oops_search.search.explorer import Cases, Explorer, Growth, Ring
from oops_search.search.plain import PlainKernel
from oops_search.search.typed import Typed
from oops_search.search.weighted import Weighted


class Compiled:
    """The kernel is compiled or loaded when it is first needed.

    It runs the instructions as they are then; a later edit takes effect in a new engine.
    """

    title: str
    layout: Layout
    plain = False
    """Whether the kernel's code runs as it stands, uncompiled."""

    @cached_property
    def essence(self) -> str:
        return essence_of(self.layout)

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.essence)

    @cached_property
    def kernel(self) -> Callable[[Memory], int]:
        if self.plain:
            return PlainKernel()
        call = native.load(self.layout, self.fingerprint, Explorer.explore, self.title)
        return lambda memory: call(memory.address)

    def explore(self, memory: Memory) -> int:
        reason = self.kernel(memory)
        if reason < 0:
            raise RuntimeError("the search has run out of the room that was set aside for it")
        return reason


class Engine(Compiled):
    """It has the language too, which a worker in a cluster does without."""

    def __init__(
        self, language: Language, verifiers: Sequence[Verifier], take_turns: bool = False
    ) -> None:
        self.language, self.title = language, language.name
        self.take_turns = take_turns
        self.plain = debugging()
        self.blueprint = Blueprint(language, verifiers)

    @cached_property
    def layout(self) -> Layout:  # type: ignore[override]
        variants = dict(self.blueprint.variants)
        bias = variants[Bias]
        assert issubclass(bias, Bias)
        variants[Growth] = Typed if self.language.typed else Weighted.sized(bias.mask_words)
        variants[Cases] = Ring if self.take_turns else Cases
        return Layout(Explorer, variants, self.take_turns)

    def memory(self, machines: Sequence[Machine]) -> Memory:
        """The kernel's image of one machine for each case."""
        # A cell is logged at most once an epoch, and each choice point starts one.
        visits = SNAPSHOTS * len(machines) if self.take_turns else SNAPSHOTS + len(machines)
        memory = Memory(self.layout, machines, visits * self.layout.undone_size)
        cases = memory[Cases]
        cases.count = cases.decisive = cases.bar = len(machines)
        return memory
