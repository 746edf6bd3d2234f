"""The two-token language of Solomonoff's procedures: a program is the bits that a machine reads.

The reference machine holds one integer, p, which starts at 0, and reads a prefix code:

    00  double p    01  add 1    100  add x    101  negate p    11  stop
"""

from oops_search.machine.instruction import InstructionSet
from oops_search.machine.state import State

binary = InstructionSet("binary")


class Reader(State):
    """`bits` are those of the unfinished code word, and `count` is how many there are."""

    x: int
    p: int
    bits: int
    count: int
    stopped: int

    def read(self, bit: int) -> None:
        bits, count = 2 * self.bits + bit, self.count + 1
        if count == 1 or (count == 2 and bits == 0b10):
            self.bits, self.count = bits, count
            return
        self.bits = self.count = 0
        if bits == 0b00:
            self.p *= 2
        elif bits == 0b01:
            self.p += 1
        elif bits == 0b100:
            self.p += self.x
        elif bits == 0b101:
            self.p = -self.p
        else:
            self.stopped = 1


@binary("0")
def zero(reader: Reader) -> None:
    """Give the reference machine a 0."""
    reader.read(0)


@binary("1")
def one(reader: Reader) -> None:
    """Give the reference machine a 1."""
    reader.read(1)
