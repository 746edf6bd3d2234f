"""The distribution over an untyped program's next token, which the program itself may shift."""

import sys
from collections.abc import Iterable, Sequence
from typing import ClassVar

from oops_search.machine.parts import Clock, Code
from oops_search.machine.state import Cells, State, cells, require, shared, variant, wrapped

SPARE_PATTERNS = 20
MAX_TOTAL = 10**9


def mask(tokens: Iterable[int], words: int) -> list[int]:
    """A set of tokens as the bits of some signed 64-bit words."""
    bits = sum(1 << token for token in tokens).to_bytes(8 * words, sys.byteorder)
    return memoryview(bits).cast("q").tolist()


class Bias(State):
    """Search patterns: rows of token weights, each led by its total."""

    code: Code
    clock: Clock
    mask_words: ClassVar[int] = 0
    row: int
    """Where the current pattern starts."""
    spares: int
    weights: Cells = cells(0)
    light: int = shared()
    heavy: Cells = cells(0)
    """The tokens that may weigh more than `light`, so that branching need not scan the others."""
    settled: int
    """Cleared by every shift, so that the search knows to look at the weights again."""
    idle: int = shared()
    """Set when a program runs apart from the frozen programs that it was found among."""

    @staticmethod
    def sized(alphabet: int) -> type["Bias"]:
        words = alphabet // 64 + 1
        weights = cells((SPARE_PATTERNS + 1) * (alphabet + 1))
        return variant(Bias, mask_words=words, weights=weights, heavy=cells(words))

    def begin(self, weights: Sequence[int]) -> None:
        """Set the first pattern. Not for compiled code."""
        self.light = min(weight for weight in weights if weight)
        self.weights.fill([sum(weights), *weights])
        heavy = (token for token, weight in enumerate(weights, 1) if weight > self.light)
        self.heavy.fill(mask(heavy, self.mask_words))

    def weight(self, token: int) -> int:
        return self.weights[self.row + token]

    def total(self) -> int:
        return self.weights[self.row]

    def add(self, token: int, amount: int) -> None:
        """Change one token's weight in the current pattern."""
        require(1 <= token <= self.code.alphabet and self.weight(token) + amount >= 0)
        self.weights[self.row + token] += amount
        self.weights[self.row] += amount
        self.heavy[token >> 6] |= wrapped(1 << (token & 63))
        self.settled = 0

    def boost(self, program: int) -> None:
        """Add the size of the alphabet to the weight of each token of a frozen program."""
        code = self.code
        if self.idle and program > code.frozen:
            return
        addresses = code.addresses(program)
        self.clock.charge(len(addresses))
        for address in addresses:
            self.add(code.tokens[address], code.alphabet)
        require(self.total() < MAX_TOTAL)

    def store(self) -> None:
        """Keep a copy of the current pattern."""
        width = self.code.alphabet + 1
        require(self.spares < SPARE_PATTERNS)
        self.clock.charge(width - 1)
        self.spares += 1
        self.settled = 0
        for i in range(width):
            self.weights[self.spares * width + i] = self.weights[self.row + i]

    def select(self, pattern: int) -> None:
        require(0 <= pattern <= self.spares)
        self.row = pattern * (self.code.alphabet + 1)
        self.settled = 0
