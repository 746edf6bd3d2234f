"""Writes a language's `step` method from the signatures of its instructions."""

from collections.abc import Iterable, Iterator, Sequence
from textwrap import indent
from typing import Any

from oops_search.machine import interpreter
from oops_search.machine.blocks import LAST_WORD, Blocks, Returned, Scope
from oops_search.machine.closures import Closures
from oops_search.machine.control import Control
from oops_search.machine.floats import as_cell, as_float
from oops_search.machine.instruction import Block, Instruction, Token, Word
from oops_search.machine.language import CLOSE, END, LITERAL, Language, Variable
from oops_search.machine.parts import Clock, Code, DataStack, Task
from oops_search.machine.state import State, outlined, rarely, require, variant
from oops_search.machine.values import BOOL, FLOAT, Builder, Kind, bounded
from oops_search.machine.verifier import Verifier


def compose(language: Language, verifiers: Sequence[Verifier]) -> type[interpreter.Interpreter]:
    """The interpreter of one language. Names from plugins never enter the source as text."""
    writer = _Writer(language, [verifier.adapted(language.typed) for verifier in verifiers])
    source = writer.source()
    methods: dict[str, Any] = {}
    exec(compile(source, "<dispatch>", "exec"), writer.namespace, methods)
    handlers = {number: methods.pop(f"perform_{number}") for number in writer.direct}
    for number, token in writer.direct.items():
        # Inlining these gains no speed, and doubles the time of a compile.
        if language.typed and isinstance(token, Instruction) and (token.blocks or token.parts):
            outlined(handlers[number])
    return variant(
        interpreter.Interpreter,
        typed=language.typed,
        close=language.numbers[CLOSE.name] if language.typed else 0,
        handlers=handlers,
        __annotations__={name: part for part, name in writer.parts.items()},
        **methods,
    )


def _suite(head: str, body: Iterable[str]) -> str:
    return head + "\n" + indent("\n".join(body), "    ")


class _Writer:
    def __init__(self, language: Language, verifiers: Sequence[Verifier]) -> None:
        self.language = language
        self.verifiers = verifiers
        self.methods: list[str] = []
        tokens = language.tokens.items()
        self.indirect = {n: t for n, t in tokens if isinstance(t, Instruction) and t.performs}
        self.direct = {n: token for n, token in tokens if n not in self.indirect}
        self.parts: dict[type[State], str] = {
            Code: "code",
            DataStack: "ds",
            Clock: "clock",
            Task: "task",
        }
        self.namespace: dict[str, Any] = {
            "__name__": __name__,
            "require": require,
            "rarely": rarely,
            "bounded": bounded,
            "as_cell": as_cell,
            "as_float": as_float,
            **{
                name: getattr(interpreter, name)
                for name in ("RUNNING", "HALTED", "WRONG", "SOLVED")
            },
            **{f"verifier_{i}": verifier.function for i, verifier in enumerate(verifiers)},
        }
        for verifier in verifiers:
            for part in verifier.parameters:
                self.part(part)

    def part(self, part: type[State]) -> str:
        return "self." + self.parts.setdefault(part, f"part_{len(self.parts)}")

    def source(self) -> str:
        for number, token in self.direct.items():
            self.define(f"perform_{number}(self)", self.perform(number, token))
        self.define("otherwise(self, token)", self.otherwise())
        self.define(
            "step(self, token)", [*self.quote(), *self.resolve(), "return self.switch(token)"]
        )
        return "\n\n".join(self.methods)

    def define(self, head: str, body: Iterable[str]) -> None:
        method = _suite(f"def {head}:", ["ds = self.ds", *body])
        self.methods.append(method)

    def otherwise(self) -> Iterator[str]:
        if self.language.typed:
            yield _suite(f"if token <= {LAST_WORD}:", [f"return {self.part(Closures)}.call()"])
            yield f"ds.push(token - {LITERAL})"
        yield "return RUNNING" if self.language.typed else "return HALTED"

    def quote(self) -> Iterator[str]:
        immediate = [
            _suite(f"if token == {number}:", self.perform(number, token))
            for number, token in self.direct.items()
            if isinstance(token, Instruction) and token.immediate
        ]
        if immediate:
            valid = f"require(1 <= token <= {len(self.language.tokens)})"
            body = [*immediate, valid, "ds.push(token)", *self.verify(None), "return RUNNING"]
            yield _suite("if rarely(self.code.quoting != 0):", body)

    def resolve(self) -> Iterator[str]:
        # Not around the main switch: LLVM would hoist work out of all its branches.
        if self.indirect:
            tests = " or ".join(f"token == {n}" for n in self.indirect)
            calls = (_suite(f"if token == {n}:", self.call(n, t)) for n, t in self.indirect.items())
            yield _suite(f"while rarely({tests}):", calls)

    def verify(self, token: Token | None) -> Iterator[str]:
        for i, verifier in enumerate(self.verifiers):
            if token is END if self.language.typed else verifier.notices(token):
                call = f"verifier_{i}({', '.join(map(self.part, verifier.parameters))})"
                yield _suite(f"if self.task.verifier == {i} and {call}:", ["return SOLVED"])

    def perform(self, number: int, token: Token) -> Iterator[str]:
        if isinstance(token, Instruction):
            yield from self.call(number, token)
        elif isinstance(token, Word):
            start = f"self.code.starts[{self.language.words.index(token) + 1}]"
            yield f"{self.part(Control)}.call({start}, {token.arguments:d}, {token.results:d})"
        elif isinstance(token, Variable):
            scope = self.part(Scope)
            place = f"size - {token.index + 1}" if token.local else f"frame + {token.index}"
            yield f"ds.push({scope}.cells[{scope}.{place}])"
        elif token is END:
            yield f"{self.part(Returned)}.given = ds.top()"
        yield from self.verify(token)
        yield "return WRONG" if token is END else "return RUNNING"

    def call(self, number: int, instruction: Instruction) -> Iterator[str]:
        self.namespace[f"instruction_{number}"] = instruction.function
        arguments: list[str] = []
        pops: list[str] = []
        blocks = 0
        for i, parameter in enumerate(instruction.parameters.values()):
            if isinstance(parameter, Kind):
                arguments.append(f"a{i}")
                pops[:0] = self.pop(arguments[-1], parameter)
            elif isinstance(parameter, Block):
                arguments.append(self.block(f"block_{number}_{blocks}", blocks, parameter))
                blocks += 1
            else:
                arguments.append(self.part(parameter))
        yield from pops
        call = f"instruction_{number}({', '.join(arguments)})"
        if instruction.performs:
            yield from (f"token = {call}", "self.clock.charge(1)")
            return
        results = [f"r{i}" for i in range(len(instruction.gives))]
        if blocks:
            finder = self.part(Blocks)
            yield f"outer, {finder}.first = {finder}.first, self.code.ip"
        yield f"{', '.join(results)} = {call}" if results else call
        if blocks:
            yield f"self.code.ip = {finder}.skip({finder}.first, {blocks})"
            yield f"{finder}.first = outer"
        for result, kind in zip(results, instruction.gives, strict=True):
            yield from self.push("ds", result, kind)

    def pop(self, name: str, kind: Kind) -> list[str]:
        if kind.compound:
            return [f"{name} = {self.part(Builder)}.open(ds.pop())"]
        if kind == FLOAT:
            return [f"{name} = as_float(ds.pop())"]
        return [f"{name} = ds.pop()" + (" != 0" if kind == BOOL else "")]

    def push(self, stack: str, name: str, kind: Kind) -> Iterator[str]:
        if kind.compound:
            yield f"{stack}.push({self.part(Builder)}.keep({name}))"
        elif kind == FLOAT:
            yield f"{stack}.push(as_cell(float({name})))"
        else:
            yield f"{stack}.push(bounded(int({name})))"

    def block(self, name: str, position: int, block: Block) -> str:
        """A method that runs a block, for its instruction to call like any function."""
        scope, arena, finder = self.part(Scope), self.part(Builder), self.part(Blocks)
        variables = [f"v{i}" for i in range(len(block.takes))]
        results = [f"r{i}" for i in range(len(block.gives))]
        # The instruction may be part of the way through a list, which the block must not disturb.
        body = [f"start, top = {arena}.start, {arena}.top", f"{arena}.start = top"]
        for variable, kind in zip(variables, block.takes, strict=True):
            body += self.push(scope, variable, kind)
        body += [
            f"self.code.ip = {finder}.skip({finder}.first, {position})",
            "self.run_block()",
            f"{scope}.size -= {len(variables)}",
        ]
        for result, kind in reversed(list(zip(results, block.gives, strict=True))):
            body += self.pop(result, kind)
        if any(kind.compound for kind in block.gives):
            body += [
                f"{arena}.start = {arena}.top",
                f"{arena}.reserve({arena}.span(start, top - start))",
            ]
        else:
            body += [f"{arena}.start, {arena}.top = start, top"]
        body += [f"return {', '.join(results)}"]
        self.define(f"{name}({', '.join(['self', *variables])})", body)
        return f"self.{name}"
