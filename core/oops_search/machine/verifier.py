"""Verifiers: functions of the machine's parts that say whether a case is solved."""

from collections.abc import Callable

from attrs import frozen

from oops_search.machine.instruction import Instruction, Token, parameters_of
from oops_search.machine.parts import DataStack
from oops_search.machine.state import State, reachable


@frozen
class Verifier:
    """Says whether a case is solved, and changes nothing.

    A typed program is judged when it ends. An untyped one has solved the case the moment that
    `function` holds, or `untyped` if that is given.
    """

    name: str
    function: Callable[..., bool]
    untyped: Callable[..., bool] | None = None

    def __attrs_post_init__(self) -> None:
        if len(self.parameters) != len(parameters_of(self.function)):
            raise TypeError(f"each parameter of the verifier {self.name!r} must be a State")

    def adapted(self, typed: bool) -> "Verifier":
        return self if typed or not self.untyped else Verifier(self.name, self.untyped)

    @property
    def parameters(self) -> list[type[State]]:
        return [p for p in parameters_of(self.function).values() if isinstance(p, type)]

    @property
    def watches(self) -> frozenset[type[State]]:
        return frozenset(part for part in reachable(self.parameters, {}) if not part.passive)

    def notices(self, token: Token | None) -> bool:
        """Whether performing `token` can change the verdict. None is a push on the data stack."""
        parts = token.parts if isinstance(token, Instruction) else frozenset()
        return bool(self.watches & (parts | {DataStack}))
