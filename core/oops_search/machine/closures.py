"""Calls in a typed language: of a learned word, of the block that fills its hole, and of `self`."""

from typing import ClassVar

from oops_search.machine.blocks import ARITY, BLOCKS, KNOWN, START, VALUES, Blocks, Scope, Words
from oops_search.machine.control import MAX_CALLS
from oops_search.machine.interpreter import RUNNING, Interpreter
from oops_search.machine.parts import Code, DataStack
from oops_search.machine.state import State, outlined, register, require

CLOSURE_CELLS = 3


class Closures(State):
    """A closure lies in the scope, just above the variables that its blocks can see.

    It holds the address of the first block, and the scope's base and frame.
    """

    passive: ClassVar[bool] = True
    machine: Interpreter
    code: Code
    ds: DataStack
    scope: Scope
    blocks: Blocks
    words: Words

    @outlined
    def call(self) -> int:
        """Perform the word or the hole that has just been fetched."""
        code, ds, scope, words = self.code, self.ds, self.scope, self.words
        token = code.fetch(code.ip - 1)
        start, known = words.get(token, START), words.get(token, KNOWN)
        if known and 0 <= ds.top() < known:
            ds.push(words.values[words.get(token, VALUES) + ds.pop()])
        elif start >= 0:
            self.enter(scope.frame - CLOSURE_CELLS, start, words.get(token, ARITY))
        else:
            address, base, frame = code.ip, scope.base, scope.frame
            closure = self.capture(address)
            scope.frame = scope.size
            self.bind(words.get(token, ARITY))
            scope.base, code.ip = scope.size, start
            self.machine.run_block()
            scope.size, scope.base, scope.frame = closure, base, frame
            code.ip = self.blocks.skip(address, words.get(token, BLOCKS))
        return RUNNING

    def capture(self, address: int) -> int:
        scope = self.scope
        scope.push(address)
        scope.push(scope.base)
        scope.push(scope.frame)
        return scope.size - CLOSURE_CELLS

    def enter(self, closure: int, block: int, count: int) -> None:
        """Run one of a closure's blocks on so many values from the stack."""
        code, scope = self.code, self.scope
        address, size, base, frame = code.ip, scope.size, scope.base, scope.frame
        scope.base, scope.frame = size, scope.cells[closure + 2]
        for i in range(scope.cells[closure + 1], closure):
            scope.push(scope.cells[i])
        self.bind(count)
        code.ip = self.blocks.skip(scope.cells[closure], block)
        self.machine.run_block()
        code.ip, scope.size, scope.base, scope.frame = address, size, base, frame

    def bind(self, count: int) -> None:
        ds = self.ds
        ds.size -= count
        for i in range(count):
            self.scope.push(ds.cells[ds.size + i])


class Recursion(State):
    """Lets a block of one integer call itself."""

    passive: ClassVar[bool] = True
    closures: Closures
    closure: int = register()
    depth: int = register()

    def start(self, n: int) -> int:
        """Run the block of the running instruction."""
        outer, self.closure = self.closure, self.closures.capture(self.closures.blocks.first)
        result = self.again(n)
        self.closures.scope.size, self.closure = self.closure, outer
        return result

    def again(self, n: int) -> int:
        """Run the block that was started last."""
        require(self.closure > 0 and self.depth < MAX_CALLS)
        self.depth += 1
        self.closures.ds.push(n)
        self.closures.enter(self.closure, 0, 1)
        self.depth -= 1
        return self.closures.ds.pop()
