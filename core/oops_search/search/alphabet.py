"""The symbols that a typed search may write, and the table of those that would be redundant."""

import hashlib
import logging
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from oops_search.errors import InputError
from oops_search.kernel import cache
from oops_search.machine.instruction import Instruction, Token
from oops_search.machine.language import ARGUMENT_NAMES, LITERAL, Variable
from oops_search.machine.machine import Case
from oops_search.search import equalities
from oops_search.search.equalities import PROBES, Prover, cost_of
from oops_search.search.loader import Loader

log = logging.getLogger("oops_search")
_recent: dict[str, NDArray[np.bool_]] = {}
"""The latest table of bans, by name. Every tree of a run asks for it."""


class Alphabet:
    """Symbols are numbered from 0. The first `known` are the language's own; numbers follow.

    Rules speak only of the language's own symbols, so that one table serves for any numbers.
    """

    def __init__(self, loader: Loader) -> None:
        self.loader = loader
        language = loader.engine.language
        # Of two operands that cost the same, the later symbol goes first. So x comes after y.
        arguments = dict.fromkeys(map(language.number, reversed(ARGUMENT_NAMES)), 0.0)
        weights = {
            number: weight for number, weight in (arguments | loader.weights).items() if weight
        }
        if max(weights) >= 2**63:
            raise InputError("a search can write only numbers of up to 18 digits")
        self.numbers = list(weights)
        self.symbols = tuple((language.tokens.get(number), w) for number, w in weights.items())
        self.known = sum(n in language.tokens or n - LITERAL in language.constants for n in weights)
        # All variables cost the same, so that a search may weigh them as it likes.
        self.costs = [cost_of(t.weight if isinstance(t, Variable) else w) for t, w in self.symbols]
        self.arities = [len(t.takes) if isinstance(t, Instruction) else 0 for t, _ in self.symbols]
        self.words = len(weights) // 64 + 1

    @property
    def pure(self) -> bool:
        return all(token.pure for token, _ in self.symbols if isinstance(token, Instruction))

    def redundant(self, wanted: bool = True) -> NDArray[np.int64]:
        """Masks of the symbols to skip, by the last symbols of the top two values on the stack.

        The axes are: the one below; the top one; whether the top one is greater; the mask's words.
        The index `known` stands for any other symbol.
        """
        table = np.zeros((self.known + 1, self.known + 1, 2, 64 * self.words), bool)
        if wanted and self.pure:
            table[..., : self.known] = self._bans()
        return np.packbits(table, axis=-1, bitorder="little").view("<i8")

    def _bans(self) -> NDArray[np.bool_]:
        about = (
            self.loader.engine.fingerprint,
            self.numbers[: self.known],
            self.costs[: self.known],
        )
        sources = Path(__file__).read_bytes() + Path(equalities.__file__).read_bytes()
        name = hashlib.sha256(repr(about).encode() + sources).hexdigest()[:32]
        if (table := _recent.get(name)) is None:
            table = np.zeros((self.known + 1, self.known + 1, 2, self.known), bool)
            if stored := cache.RULES.read(name):
                table.reshape(-1)[:] = np.unpackbits(
                    np.frombuffer(stored, np.uint8), count=table.size
                )
            else:
                self._derive(table)
                with suppress(OSError):
                    cache.RULES.write(name, np.packbits(table).tobytes())
            _recent.clear()
            _recent[name] = table
        return table

    def _derive(self, table: NDArray[np.bool_]) -> None:
        log.info("Testing which formulas are equal. This happens once for these weights.")
        rules = self.prover().rules()
        for symbol, *heads in rules.banned:
            table[*(slice(None) if head is None else head for head in heads), :, symbol] = True
        table[:, :, 1, list(rules.commutative)] = True
        for leaf, (token, _) in enumerate(self.symbols[: self.known]):
            if token is None or isinstance(token, Variable):
                table[leaf, leaf, :, list(rules.doubled)] = True

    def prover(self, seed: int = 0, probes: int = PROBES) -> Prover:
        pairs = zip(self.symbols[: self.known], self.numbers, strict=False)
        symbols: list[Token | int] = [token or number - LITERAL for (token, _), number in pairs]
        return Prover(symbols, self.costs[: self.known], self.loader.load(Case()), seed, probes)
