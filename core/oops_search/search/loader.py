"""A loader: all that a machine is given besides its case."""

from functools import cached_property
from typing import TYPE_CHECKING

from attrs import field, frozen

from oops_search.machine.bias import Bias
from oops_search.machine.machine import Case, Machine, Store
from oops_search.machine.verifier import Verifier
from oops_search.search.bias import ContextBias
from oops_search.search.library import Library
from oops_search.search.settings import Prior

if TYPE_CHECKING:
    from oops_search.search.engine import Engine


@frozen(eq=False)
class Guide:
    """What has been learned, in the form that a typed search uses."""

    library: Library
    bias: ContextBias | None = None
    share: float = 1
    """Of each phase. The starting prior has the rest."""
    paced: bool = True
    """Whether that is its share of the candidates too."""
    first_bits: int = 0
    """It is not worth setting up for a search that reaches only shorter programs."""


@frozen(eq=False)
class Loader:
    """Makes machines that are about to run the code at `start`."""

    engine: "Engine"
    verifier: Verifier
    store: Store
    start: int
    prior: Prior = field(factory=Prior)
    guide: Guide | None = None
    domain: str = ""
    """Where the guide's bias is to think that it is."""

    @cached_property
    def library(self) -> Library:
        return self.guide.library if self.guide else Library(self.engine.language)

    @cached_property
    def weights(self) -> dict[int, float]:
        return self.prior.weigh(self.engine.language)

    def load(self, case: Case) -> Machine:
        machine = Machine(self.engine.blueprint, self.verifier, self.store, self.start, case)
        if not self.engine.language.typed:
            machine[Bias].begin([int(weight) for weight in self.weights.values()])
        return machine
