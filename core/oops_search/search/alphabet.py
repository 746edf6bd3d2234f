"""The symbols that a typed search may write, and the table of those that would be redundant."""

import hashlib
import logging
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from statistics import median

import numpy as np
from numpy.typing import NDArray

from oops_search.errors import InputError
from oops_search.kernel import cache
from oops_search.machine.instruction import Instruction, Operation, Token
from oops_search.machine.language import ARGUMENT_NAMES, LITERAL, Variable
from oops_search.machine.machine import Case
from oops_search.search import equalities
from oops_search.search.equalities import PROBES, Prover, cost_of
from oops_search.search.grammar import Symbol
from oops_search.search.loader import Loader

log = logging.getLogger("oops_search")
_recent: dict[tuple[str, int], NDArray[np.int64]] = {}
"""The latest masks, by their name and width. Every tree of a run asks for them."""
MAX_RECENT = 8


class Alphabet:
    """Symbols are numbered from 0: the `known` ones of the language, numbers, and then shelves.

    Rules speak only of the language's own symbols, so that one table serves for any others.
    """

    def __init__(self, loader: Loader) -> None:
        self.loader = loader
        language, shelves = loader.engine.language, loader.library.shelves
        # Of two operands that cost the same, the later symbol goes first. So x comes after y.
        arguments = dict.fromkeys(map(language.number, reversed(ARGUMENT_NAMES)), 0.0)
        weights = {
            number: weight for number, weight in (arguments | loader.weights).items() if weight
        }
        if max(weights) >= 2**63:
            raise InputError("a search can write only numbers of up to 18 digits")
        self.known = sum(n in language.tokens or n - LITERAL in language.constants for n in weights)
        usual = median(list(weights.values())[: self.known])
        self.numbers = [*weights, *(shelf.first for shelf in shelves)]
        self.members = [1] * len(weights) + [shelf.count for shelf in shelves]
        self.symbols = (
            *(Symbol(language.spell([n]), language.tokens.get(n), w) for n, w in weights.items()),
            *(Symbol(s.symbol.name, s.symbol, s.weight or usual, s.lead) for s in shelves),
        )
        tokens = [symbol.token for symbol in self.symbols]
        # All variables cost the same, so that a search may weigh them as it likes.
        self.costs = [
            cost_of(s.token.weight if isinstance(s.token, Variable) else s.weight)
            for s in self.symbols
        ]
        self.arities = [len(t.takes) if isinstance(t, Operation) else 0 for t in tokens]
        self.pure = all(token.pure for token in tokens if isinstance(token, Instruction))
        self.words = len(tokens) // 64 + 1

    def redundant(self, wanted: bool = True) -> NDArray[np.int64]:
        """Masks of the symbols to skip, by the last symbols of the top two values on the stack.

        The axes are: the one below; the top one; whether the top one is greater; the mask's words.
        The index `known` stands for any other symbol.
        """
        shape = (self.known + 1, self.known + 1, 2)
        if not (wanted and self.pure) or self.loader.engine.plain:
            return np.zeros((*shape, self.words), np.int64)
        about = (
            self.loader.engine.fingerprint,
            self.numbers[: self.known],
            self.costs[: self.known],
        )
        name = hashlib.sha256(repr(about).encode() + _sources()).hexdigest()[:32]
        if (masks := _recent.get((name, self.words))) is None:
            bans = np.frombuffer(cache.RULES.read(name) or self._store(name), np.uint8)
            masks = np.zeros((*shape, self.words), "<i8")
            masks.view(np.uint8)[..., : (self.known + 7) // 8] = bans.reshape(*shape, -1)
            if len(_recent) == MAX_RECENT:
                _recent.clear()
            _recent[name, self.words] = masks
        return masks

    def _store(self, name: str) -> bytes:
        table = np.zeros((self.known + 1, self.known + 1, 2, self.known), bool)
        self._derive(table)
        packed = np.packbits(table, axis=-1, bitorder="little").tobytes()
        with suppress(OSError):
            cache.RULES.write(name, packed)
        return packed

    def _derive(self, table: NDArray[np.bool_]) -> None:
        log.info("Testing which formulas are equal. This happens once for these weights.")
        rules = self.prover().rules()
        for symbol, *heads in rules.banned:
            table[*(slice(None) if head is None else head for head in heads), :, symbol] = True
        table[:, :, 1, list(rules.commutative)] = True
        for leaf, each in enumerate(self.symbols[: self.known]):
            if each.token is None or isinstance(each.token, Variable):
                table[leaf, leaf, :, list(rules.doubled)] = True

    def prover(self, seed: int = 0, probes: int = PROBES) -> Prover:
        pairs = zip(self.symbols[: self.known], self.numbers, strict=False)
        symbols: list[Token | int] = [
            getattr(each.token, "like", None) or each.token or number - LITERAL
            for each, number in pairs
        ]
        return Prover(symbols, self.costs[: self.known], self.loader.load(Case()), seed, probes)


@lru_cache(maxsize=1)
def _sources() -> bytes:
    return hashlib.sha256(
        Path(__file__).read_bytes() + Path(equalities.__file__).read_bytes()
    ).digest()
